"""Find the divisions in many movies, and compare them. A rerun does only what has changed."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from dataclasses import replace
from pathlib import Path

from ..records.errors import InputError
from ..records.files import NOT_SAVED
from ..records.settings import Settings
from ..records.words import counted
from .options import add_detection, count, job_of, progress_bar


def add_arguments(parser: ArgumentParser) -> None:
    """Declare the command's arguments."""
    add = parser.add_argument
    add(
        "images",
        metavar="MOVIES",
        help="A folder or quoted pattern of movies, or of results; one file with several "
        "positions; or a table with the columns name, images, labels or points, and your own.",
    )
    add("--out", required=True, metavar="DIR", help="Gets a folder for each movie.")
    add("--labels", help="A folder of masks or, for one file, a file with the same positions.")
    add("--plate-map", type=Path, metavar="FILE", help="CSV or .xlsx: a list of wells, or a grid.")
    add("--control", metavar="COLUMN=VALUE", help="The condition to compare the others with.")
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
    from ..batch.combining import OVERVIEW, SUMMARY, claim_batch
    from ..batch.layout import control_of
    from ..batch.mapping import with_map
    from ..batch.plan import is_done, is_table, plan, stamp
    from ..batch.results import finished
    from ..batch.running import outcomes
    from ..batch.totals import follow_renamed, has_moved, left_behind, unused_reviews, write_totals

    template, source, folder = job_of(options), Path(options.images).absolute(), Path(options.out)
    paths = {name: getattr(template, name) for name in ("out", "labels", "model")}
    template = replace(template, **{k: str(Path(v).absolute()) for k, v in paths.items() if v})
    home, plate_map = Path(template.out), options.plate_map
    Settings(**template.settings)
    check_exports(template.export)
    results = finished(source)
    if results and (template.settings or template.export or template.labels or template.model):
        raise InputError(f"{options.images} holds results and no movies, so no setting can apply")
    planned = results or plan(options.images, template, by_well=bool(plate_map))
    entries, notes = with_map(planned, plate_map)
    control_of([entry.columns for entry in entries], options.control)  # a typo fails at once
    inputs = {path for entry in entries for path in entry.job.inputs}
    claim_batch(folder, [source, *inputs, *filter(None, [plate_map])])
    moved = [entry.name for entry in entries if has_moved(entry)]
    errors = {entry.name: entry.fault for entry in entries if entry.fault}
    follow_renamed(entries, home)
    due = [] if results else [e for e in entries if not e.fault and e.name not in moved]
    stamped = (replace(entry.job, stamp=stamp(entry)) for entry in due)
    jobs = [job for job in stamped if not is_done(job)]
    workers = min(options.workers or cores(), len(jobs)) or 1
    spare = 1 if options.scheduler or options.workers else max(cores() // workers, 1)
    ended = outcomes(jobs, options.scheduler, workers, options.threads or spare)
    steps = zip(ended, progress_bar("movie")(range(len(jobs))))
    errors.update({str(jobs[index].name): error for (index, error), _ in steps if error})
    if not (results or is_table(source)) and (gone := left_behind(entries, home)):
        entries, notes = with_map(planned + gone, plate_map)
        moved += [entry.name for entry in gone]
    blank = {name: "" for entry in entries for name in entry.columns}
    entries = [replace(entry, columns={**blank, **entry.columns}) for entry in entries]
    divisions = write_totals(entries, errors, folder, options.control)
    for words, names in (
        ("counted by their last results, since their files are gone", moved),
        ("reviewed, but the decisions are not in the totals", unused_reviews(entries, home)),
    ):
        notes += [f"{words}: {', '.join(names)}"] * bool(names)
    lacking = [str(job.name) for job in jobs if Path(job.out, NOT_SAVED).exists()]
    if lacking:
        notes.append(f"counted, but an export failed (see {NOT_SAVED}): {', '.join(lacking)}")
    if errors:
        name = next(entry.name for entry in entries if entry.name in errors)
        failed = (
            f"{len(errors)} of {counted(len(entries), 'movie')} failed, listed in "
            f"{folder / SUMMARY}. {name}: {errors[name]}"
        )
        raise InputError("; ".join([failed, *notes]))
    done = (
        f"{counted(divisions, 'division')} in {counted(len(entries), 'movie')} "
        f"({len(entries) - len(jobs)} done before): {folder / OVERVIEW}"
    )
    if lacking:
        raise InputError("; ".join([done, *notes]))
    return "\n".join([done, *notes])
