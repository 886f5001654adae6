"""Find the divisions in many movies, and compare them. A rerun does only what has changed."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from dataclasses import replace
from pathlib import Path

from ..records.errors import InputError
from ..records.settings import Settings
from ..records.words import counted
from .options import add_detection, count, job_of, progress_bar


def add_arguments(parser: ArgumentParser) -> None:
    """Declare the command's arguments."""
    add = parser.add_argument
    add(
        "images",
        metavar="MOVIES",
        help="A CSV with the columns name, images, labels or points, and any of your own; "
        "a quoted pattern; or one file with several positions.",
    )
    add("--out", required=True, metavar="DIR", help="Gets a folder for each movie.")
    add("--labels", help="For one file with several positions: a file with the same positions.")
    add("--model", metavar="FILE", help="A forest from mitodix train, for all movies.")
    where = parser.add_mutually_exclusive_group().add_argument
    where("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster.")
    where("--workers", type=count, metavar="N", help="Movies at once. Default: the cores.")
    add(
        "--threads", type=count, metavar="N", help="For each movie. Default: 1, or the spare cores."
    )
    add_detection(parser)


def run(options: Namespace) -> str:
    """Run what is missing, combine all, and return the summary line or raise it."""
    from ..api import check_exports, cores
    from ..batch.combining import OVERVIEW, SUMMARY, claim_batch, combine
    from ..batch.plan import is_done, plan, stamp
    from ..batch.running import outcomes

    template, folder = job_of(options), Path(options.out)
    paths = {name: getattr(template, name) for name in ("out", "labels", "model")}
    template = replace(template, **{k: str(Path(v).absolute()) for k, v in paths.items() if v})
    Settings(**template.settings)
    check_exports(template.export)
    entries = plan(options.images, template)
    if options.labels and len({entry.job.inputs[0] for entry in entries}) > 1:
        raise InputError("--labels serves one file alone: for several, list them in a table")
    claim_batch(folder, [Path(options.images), *(p for entry in entries for p in entry.job.inputs)])
    stamped = (replace(entry.job, stamp=stamp(entry.job)) for entry in entries)
    jobs = [job for job in stamped if not is_done(job)]
    workers = min(options.workers or cores(), len(jobs)) or 1
    spare = 1 if options.scheduler or options.workers else max(cores() // workers, 1)
    ended = outcomes(jobs, options.scheduler, workers, options.threads or spare)
    steps = zip(ended, progress_bar("movie")(range(len(jobs))))
    errors = {str(jobs[index].name): error for (index, error), _ in steps if error}
    divisions = combine(entries, errors, folder)
    if errors:
        name = next(entry.name for entry in entries if entry.name in errors)
        raise InputError(
            f"{len(errors)} of {counted(len(entries), 'movie')} failed, listed in "
            f"{folder / SUMMARY}. {name}: {errors[name]}"
        )
    return (
        f"{counted(divisions, 'division')} in {counted(len(entries), 'movie')} "
        f"({len(entries) - len(jobs)} done before): {folder / OVERVIEW}"
    )
