"""Train a model on annotated divisions, for tissue that cannot be segmented."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from contextlib import ExitStack
from pathlib import Path

from ..records.errors import InputError
from ..records.settings import Settings
from .options import add_reading, add_settings, add_tables, chosen_settings, count, progress_bar


def add_arguments(parser: ArgumentParser) -> None:
    """Declare the command's arguments."""
    add = parser.add_argument
    parser.epilog = "Without --channel, the model looks at all channels."
    add(
        "images",
        metavar="IMAGES",
        help="A movie, or a CSV with the columns images, divisions, labels.",
    )
    add("--divisions", metavar="CSV", help="Some of the movie's divisions, as in events.csv.")
    add("--labels", help="Label images. They are optional, and give the cells' shapes.")
    add("--out", type=Path, required=True, metavar="FILE", help="The model's file.")
    add("--trees", type=count, metavar="N", help="Default: 8.")
    add("--depth", type=count, metavar="N", help="Of a tree. Default: 19.")
    add("--features", type=count, metavar="N", help="The most tried at a split. Default: 500.")
    add("--threads", type=count, metavar="N", help="Default: the number of cores.")
    add_settings(parser, only=["radius", "pixel_size", "spacing", "seed"])
    add_reading(parser)
    add_tables(parser)


def run(options: Namespace) -> str:
    """Train, save and return the summary line."""
    from ..forest import Annotated, Growth, train
    from ..forest.model import check_model_path
    from ..readers import open_labels, open_movie
    from ..readers.divisions import read_divisions
    from ..readers.movie import ALL
    from ..readers.movie_list import TABLES, read_movie_list

    rows = [{name: getattr(options, name) for name in ("images", "divisions", "labels")}]
    if options.images.lower().endswith(TABLES):
        listed = read_movie_list(
            Path(options.images), ["images", "divisions"], ["labels", "position", "channel"]
        )
        rows = [one.known for one in listed]
    elif not options.divisions:
        raise InputError("give the annotated divisions with --divisions")
    sizes = {name: n for name in ("trees", "depth", "features") if (n := getattr(options, name))}
    check_model_path(options.out)
    with ExitStack() as files:
        movies = []
        for row in rows:
            images = open_movie(
                row["images"],
                channel=row.get("channel") or options.channel or ALL,
                position=row.get("position", options.position),
                axes=options.axes,
                allow_gaps=options.allow_gaps,
            )
            settings = Settings.of(files.enter_context(images).scale, chosen_settings(options))
            labels = (
                files.enter_context(open_labels(row["labels"], images))
                if row.get("labels")
                else None
            )
            divisions = read_divisions(
                Path(row["divisions"]),
                frame_base=options.frame_base,
                units=options.units,
                settings=settings,
                lone_mothers=True,
            )
            movies.append(Annotated(images, divisions, labels, images.channel_count or 1))
        model = train(
            movies,
            Growth(**sizes),
            radius=settings.radius,
            seed=settings.seed,
            threads=options.threads,
            progress=progress_bar("forest"),
        )
    model.save(options.out)
    found = model.validation
    note = f" (too low: only about {found['annotated_share']:.0%} of the divisions seem annotated)"
    return (
        f"Trained on {found['divisions']} divisions. Precision-recall AUC {found['pr_auc']:.3f}, "
        f"cross-validated over {found['over']}{note * (found['annotated_share'] < 0.8)}: "
        f"{options.out}"
    )
