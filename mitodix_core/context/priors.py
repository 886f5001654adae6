"""What nuclei and their masks do in any movie, in radii and log ratios."""

from __future__ import annotations

import numpy as np

from .densities import Student

REGIMES = ("calm", "reshaping", "restless")
FORMS = ("division", "odd", "uneven")

PRIOR_RATES = {
    "division": np.array(0.01),  # for each cell and frame
    "form": np.array([0.9, 0.07, 0.03]),  # for each division
    "split": np.array(0.003),
    "merge": np.array(0.003),
    "lapse": np.array(0.01),  # the user's masks lose a nucleus, or find it again
    "gap": np.array([1, 0.003, 0.001, 0.001]),  # by the number of frames skipped
    "fork_gap": np.array([1, 0.03, 0.02, 0.02]),
    "regime": np.array([[0.85, 0.1, 0.05], [0.4, 0.1, 0.5]]),  # inside the frame, and at its edge
    "appear": np.array([0.003, 0.1, 0.1]),  # whole nuclei, those at the edge, slight things
    "leave": np.array([0.003, 0.1, 0.1]),
    "kind": np.array([1, 0.1, 0.1, 0.3]),  # that a body of each kind is real
}


def prior_densities(ndim: int) -> dict[str, dict[str, Student]]:
    """Return, for each explanation, a density over each change that it involves."""

    def about_zero(shift: float | None = None, **scales: float) -> dict[str, Student]:
        found = {name: Student(0, scale, pinned=True) for name, scale in scales.items()}
        return {**found, "shift": Student(0, shift, ndim, pinned=True)} if shift else found

    return {
        # Most cells hardly change between frames.
        "calm": about_zero(shift=0.25, mass=0.06, size=0.06),
        # Some round up for mitosis or spread out after it, and keep their marker.
        "reshaping": about_zero(shift=0.4, mass=0.05, size=0.3),
        # A few cross the edge, or have a poor mask.
        "restless": about_zero(shift=0.5, mass=0.25, size=0.3),
        # Daughters lie to either side of their mother, and each gets half of her.
        "division": {
            **about_zero(shift=0.4, unequal_mass=0.15, unequal_size=0.2),
            "mass": Student(0, 0.12),
            "size": Student(0, 0.3),
            "apart": Student(np.log(2), 0.3),
        },
        # Unequal daughters still add up to their mother, and are equally bright.
        "uneven": {
            **about_zero(shift=0.4, mass=0.1, unequal_mass=1.0, unequal_level=0.2),
            "size": Student(0, 0.3),
            "apart": Student(np.log(2), 0.3),
        },
        # Some divide abnormally, or out of the focal plane.
        "odd": {
            **about_zero(shift=0.5, mass=0.35, size=0.4, unequal_mass=0.6, unequal_size=0.5),
            "apart": Student(np.log(2), 0.3),
        },
        # Two things that one mask can hold are in contact, and of any size.
        "touching": {
            **about_zero(unequal_mass=0.8, unequal_size=0.6),
            "contact": Student(-0.1, 0.2),
        },
    }
