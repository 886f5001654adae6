"""The command line. A module for each command; each imports its work only when it runs."""

from __future__ import annotations

import argparse
import gc
import logging
import os
import signal
import sys
from io import TextIOWrapper
from typing import Callable, NoReturn, Sequence, cast

from ..records.errors import InputError, in_one_line
from ..records.files import VERSION
from . import (
    annotate,
    batch,
    demo,
    detect,
    evaluate,
    inspect,
    install,
    report,
    review,
    simulate,
    train,
)
from .starting import load_libraries


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {message} (see {self.prog} --help)\n")


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command, print its summary and return the exit status."""
    return _run(_parse(arguments))


def _parse(arguments: Sequence[str] | None) -> argparse.Namespace:
    parser = _Parser(prog="mitodix", description="Find cell divisions in time-lapse movies.")
    parser.add_argument("--version", action="version", version=f"mitodix {VERSION}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    modules = demo, inspect, detect, batch, report, review, evaluate
    for module in (*modules, annotate, train, install, simulate):
        name = module.__name__.rpartition(".")[2]
        command = commands.add_parser(name, help=module.__doc__, description=module.__doc__)
        command.set_defaults(run=module.run)
        module.add_arguments(command)
    return parser.parse_args(arguments)


def _run(options: argparse.Namespace, prepare: Callable[[], None] = lambda: None) -> int:
    logging.getLogger("tifffile").setLevel(logging.CRITICAL)  # a bad file gets one line: ours
    try:
        prepare()
        print(options.run(options))
    except (InputError, OSError, MemoryError) as error:
        print(f"mitodix: {in_one_line(error)}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("mitodix: interrupted", file=sys.stderr)
        return 130
    return 0


def program() -> int:
    """Run as a process of its own, which a scheduler or Fiji may ask to stop."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    # BLAS's own threads are never used, and starting them takes time.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    cast(TextIOWrapper, sys.stdout).reconfigure(errors="backslashreplace")  # any path can print
    status = _run(_parse(None), load_libraries)
    gc.freeze()  # or Python would search all that is left for garbage before it ends
    return status
