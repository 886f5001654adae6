"""Finds modules that would read, in every cycle, what only a movie's last cycle decides."""

from __future__ import annotations

from typing import Any

from cellprofiler_core.module import Module
from cellprofiler_core.setting import Measurement, ValidationError


def check_readers(pipeline: Any, decider: Any) -> None:
    """Refuse a later module that names one of the decider's measurements, or derives from one."""
    final = {tuple(column[:2]) for column in decider.get_measurement_columns(pipeline)}
    for module in (one for one in pipeline.modules() if one.module_num > decider.module_num):
        if type(module).post_run is not Module.post_run:  # it works at the end, as the exports do
            continue
        cause = (
            f"too early: {decider.module_name} decides that in each movie's last cycle, after "
            f"{module.module_name} has run on all the other frames."
        )
        reader = f"{module.module_name} (module {module.module_num})"
        for setting in module.visible_settings():
            is_choice = isinstance(setting, Measurement)
            if is_choice and (setting.get_measurement_object(), setting.value) in final:
                raise ValidationError(
                    f"{reader} reads {setting.value} {cause} Use a second pass: under "
                    '"Also save" choose roles, and load those as second_pass.cppipe does. Or use '
                    "the provisional measurements of PairDaughters.",
                    decider.objects_name,
                )
        for _, derived, *_ in module.get_measurement_columns(pipeline):
            if derived.endswith(tuple(f"_{owner}_{name}" for owner, name in final)):
                raise ValidationError(
                    f"{reader} makes {derived} {cause} Move it above {decider.module_name}, or "
                    "use a second pass, as second_pass.cppipe does.",
                    decider.objects_name,
                )
