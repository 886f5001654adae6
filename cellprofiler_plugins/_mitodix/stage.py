"""The base of the three modules: settings, measurements and the link to the modules above."""

from __future__ import annotations

from dataclasses import fields
from typing import Any, ClassVar, Sequence

from cellprofiler_core.constants.measurement import MCA_AVAILABLE_POST_GROUP
from cellprofiler_core.module import Module
from cellprofiler_core.setting import ValidationError
from cellprofiler_core.setting.choice import Choice
from cellprofiler_core.setting.subscriber import LabelSubscriber
from cellprofiler_core.setting.text import Text

from mitodix_core import InputError, Settings
from mitodix_core.records.errors import SETTING
from mitodix_core.records.settings import METHODS

from .movie import Movie

CATEGORY = "Mitosis"
STAGES = ("DetectMitosisCandidates", "PairDaughters", "SelectMitoticEvents")
OWN_PROMPTS = {
    "channel": "Select the image",
    "labels": "Select the nuclei or cells",
    "channels": "Select the other images",
    "skip_checks": "Skip the input checks?",
}
FIELDS = {field.name: field for field in fields(Settings)}


class Stage(Module):
    """One of the three modules. Those that name the same objects work on one `Movie`."""

    category = "Object Processing"
    module_name: ClassVar[str]
    # Fields of `Settings`, with their prompts. Saved pipelines depend on this order.
    prompts: ClassVar[dict[str, str]] = {}
    # Features with their column types, and whether the end of the movie changes them.
    object_features: ClassVar[dict[str, str]] = {}
    image_features: ClassVar[dict[str, str]] = {}
    settled_late: ClassVar[bool] = False

    movie: Movie | None = None  # held by the first of the three

    def create_settings(self) -> None:
        self.objects_name = LabelSubscriber(
            OWN_PROMPTS["labels"],
            "Nuclei",
            doc="Choose the objects in which to find divisions: the same in all three modules.",
        )
        self.options = {name: _option(name, prompt) for name, prompt in self.prompts.items()}

    def settings(self) -> list[Any]:
        return [self.objects_name, *self.options.values()]

    def volumetric(self) -> bool:
        return True

    def is_aggregation_module(self) -> bool:
        """One worker must see a whole movie."""
        return True

    def chosen(self) -> dict[str, Any]:
        """Return this module's share of the core's settings."""
        values = {}
        for name, option in self.options.items():
            try:
                if option.value.strip():
                    values[name] = FIELDS[name].metadata["parse"](option.value.strip())
                    Settings(**values)
            except ValueError as error:
                cause = str(error).replace(f"`{name}`", "it")
                cause = cause if isinstance(error, InputError) else "it must be a number"
                raise ValidationError(f"{option.text}: {cause}", option) from None
        return values

    def partners(self, pipeline: Any) -> list[Stage]:
        """Return the pipeline's Mitodix modules on these objects, in order."""
        return [
            module
            for module in pipeline.modules()
            if module.module_name in STAGES and module.objects_name.value == self.objects_name.value
        ]

    def validate_module(self, pipeline: Any) -> None:
        objects = self.objects_name
        above = [m.module_name for m in self.partners(pipeline) if m.module_num < self.module_num]
        if self.module_name in above:
            raise ValidationError(f"{objects.value} has a {self.module_name} already", objects)
        for name in STAGES[: STAGES.index(self.module_name)]:
            if name not in above:
                raise ValidationError(
                    f"{self.module_name} needs a {name} module above it, on {objects.value}",
                    objects,
                )
        self.chosen()

    def prepare_run(self, workspace: Any) -> bool:
        """A headless run does not validate by itself."""
        self.validate_module(workspace.pipeline)
        return True

    def run(self, workspace: Any) -> None:
        """Word the settings in the core's errors as the modules show them."""
        try:
            self.run_cycle(workspace)
        except InputError as error:
            stages = self.partners(workspace.pipeline)
            prompts = {**OWN_PROMPTS, **{k: v for m in stages for k, v in m.prompts.items()}}
            worded = SETTING.sub(lambda m: f'"{prompts.get(m[1], m[1])}"', str(error))
            raise InputError(worded) from None

    def run_cycle(self, workspace: Any) -> None:
        """Do this module's work on one image set."""
        raise NotImplementedError

    def current_movie(self, workspace: Any) -> Movie:
        """Return the movie, which the first module has brought up to this cycle."""
        movie = self.partners(workspace.pipeline)[0].movie
        if movie is None or movie.current != workspace.measurements.image_set_number:
            raise InputError(f"run {STAGES[0]} on this image set before {self.module_name}")
        return movie

    def record(self, workspace: Any, numbers: Sequence[int], values: dict[str, list[Any]]) -> None:
        """Store features: for each of these image sets, its objects' values or the image's."""
        declared = {column[:2] for column in self.columns(workspace.pipeline)}
        for feature, own in values.items():
            owner = "Image" if feature in self.image_features else self.objects_name.value
            if (key := (owner, self._qualified(owner, feature))) in declared:
                # In one write: `add_measurement` would number every frame's objects again.
                workspace.measurements.hdf5_dict[(*key, numbers)] = own

    def columns(self, pipeline: Any) -> list[tuple[str, str, str]]:
        """Return the owner, name and type of each measurement."""
        owners = (self.objects_name.value, self.object_features), ("Image", self.image_features)
        return [
            (owner, self._qualified(owner, feature), kind)
            for owner, features in owners
            for feature, kind in features.items()
        ]

    def get_measurement_columns(self, pipeline: Any) -> list[tuple[Any, ...]]:
        when = {MCA_AVAILABLE_POST_GROUP: self.settled_late}
        return [(*column, when) for column in self.columns(pipeline)]

    def get_categories(self, pipeline: Any, object_name: str) -> list[str]:
        return sorted({category for category, _ in self._parts(pipeline, object_name)})

    def get_measurements(self, pipeline: Any, object_name: str, category: str) -> list[str]:
        return [rest for own, rest in self._parts(pipeline, object_name) if own == category]

    def _parts(self, pipeline: Any, owner: str) -> list[list[str]]:
        return [name.split("_", 1) for own, name, _ in self.columns(pipeline) if own == owner]

    def _qualified(self, owner: str, feature: str) -> str:
        return f"{CATEGORY}_{feature}" + f"_{self.objects_name.value}" * (owner == "Image")


def _option(name: str, prompt: str) -> Any:
    default, about = FIELDS[name].default, FIELDS[name].metadata["help"]
    if name == "method":
        return Choice(prompt, METHODS, doc=about)
    if default is None:
        return Text(prompt, "", doc=f"{about} It may be left empty.")
    return Text(prompt, str(default), doc=about)
