"""Run by CellProfiler's Python: writes what its editor would show of each pipeline in a folder."""

import json
import sys
from pathlib import Path
from types import SimpleNamespace

from cellprofiler_core import preferences

preferences.set_headless()
preferences.set_plugin_directory(sys.argv[1])

from cellprofiler_core.pipeline import Pipeline  # noqa: E402
from cellprofiler_core.setting import ValidationError  # noqa: E402
from cellprofiler_core.utilities.java import start_java, stop_java  # noqa: E402


def shown(file):
    pipeline, own = Pipeline(), {"settings": [], "faults": [], "offered": []}
    pipeline.load(str(file))
    for module in pipeline.modules():
        if hasattr(module, "partners"):
            module.on_activated(SimpleNamespace(pipeline=pipeline))
            own["settings"] += [setting.text for setting in module.visible_settings()]
            own["offered"] += module.get_measurements(pipeline, "Nuclei", "Mitosis")
            try:
                module.test_valid(pipeline)
            except ValidationError as error:
                own["faults"].append(error.message)
    return {**own, "last": module.module_name}


folder = Path(sys.argv[2])
start_java()
try:
    found = {file.stem: shown(file) for file in folder.glob("*.cppipe")}
    (folder / "shown.json").write_text(json.dumps(found))
finally:
    stop_java()
