"""All that the command line, CellProfiler and Fiji call. `mitodix_core` has what users need."""

from ..analysis.evaluation import evaluate
from ..analysis.histories import histories
from ..analysis.plots import save_score
from ..exports import check_exports
from ..store.folder import claim_outputs
from ..store.ownership import read_record
from ..store.tables import saved_table
from ..system.extras import require
from ..system.names import folder_name
from ..system.parallel import cores
from .annotation import annotate
from .detection import detect
from .folders import apply_review, take_up_review, write_again
from .inspection import inspect
from .job import Job
from .result import Result, load
from .session import Session

__all__ = [
    "Job",
    "Result",
    "Session",
    "annotate",
    "apply_review",
    "check_exports",
    "claim_outputs",
    "cores",
    "detect",
    "evaluate",
    "folder_name",
    "histories",
    "inspect",
    "load",
    "read_record",
    "require",
    "save_score",
    "saved_table",
    "take_up_review",
    "write_again",
]
