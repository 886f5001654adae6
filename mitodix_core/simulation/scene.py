"""What to simulate."""

from __future__ import annotations

from dataclasses import dataclass


@dataclass(frozen=True)
class Scene:
    """A simulated experiment. Lengths are in pixel widths and times in minutes."""

    shape: tuple[int, ...] = (256, 256)  # (y, x) or (z, y, x)
    z_step: float = 1.0
    frames: int = 24
    cells: int = 20  # in the first frame; with `shape`, this sets the crowding
    radius: float = 10.0
    seed: int = 0
    crypt: bool = False  # a 2D ring of touching cells, with a membrane channel before the nuclear

    interval: float = 30.0
    cycle: float = 24 * 60.0  # math.inf: no cell divides
    wave: float | None = None  # the time at which nine cells in ten divide together
    speed: float = 0.25  # radii that a cell wanders along each axis in 30 minutes
    fading: float = 0.0  # above 0: a reporter that leaves the nucleus this long before anaphase
    asymmetry: float = 0.0  # the larger daughter gets (1 + asymmetry) / 2 of the mother
    asymmetric: float = 1.0  # share of divisions that have that asymmetry
    tripolar: float = 0.0  # share of divisions into three
    arrested: float = 0.0  # share of cells that enter mitosis and stay there
    dying: float = 0.0  # share of cells that break into fragments, in interphase
    delay: float = 0.0  # that a drug adds to a typical mitosis
    slipping: float = 0.0  # share of mitoses that end with no division
    dying_in_mitosis: float = 0.0  # and of those that end in death

    noise: float = 0.05  # standard deviation, as a share of a typical nucleus's brightness
    bleaching: float = 1.0  # brightness of the last frame relative to the first
    jumps: float = 0.0  # radii by which the stage jumps, in every fourth frame

    # Mask errors: the chance for each cell in each frame.
    merged: float = 0.0  # shares a label with a close neighbour
    cut: float = 0.0  # has two labels
    missing: float = 0.0  # has none
    specks: float = 0.0  # comes with a small false mask

    @property
    def aspect(self) -> tuple[float, ...]:
        """The step along each axis: the `spacing` to detect with."""
        return (self.z_step, 1.0, 1.0)[-len(self.shape) :]


CRYPT = Scene(
    (288, 288),
    frames=40,
    cells=75,
    crypt=True,
    interval=15,
    cycle=1500,
    speed=0.35,
    asymmetry=0.35,
    asymmetric=0.4,
    noise=0.25,
)
