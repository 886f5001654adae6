"""The errors that users are meant to read, and how they are put to them."""

from __future__ import annotations

import re

SETTING = re.compile(r"`([a-z_]+)(?:=([^`]+))?`")


class InputError(ValueError):
    """A file, array or setting that cannot be used. The message names it, and the cause.

    It writes a setting as `name` or `name=value`, and each interface words that in its own way.
    """


class ExportError(InputError):
    """The result is saved, but without one of its exports."""


class Cancelled(Exception):
    """The `progress` iterator ended before the movie did."""


def as_flags(text: str) -> str:
    """Word the settings in a message as the command line has them.

    >>> as_flags("give `frame_base=1` or `skip_checks`")
    'give --frame-base 1 or --skip-checks'
    """
    return SETTING.sub(lambda m: f"--{m[1].replace('_', '-')} {m[2] or ''}".strip(), text)


def in_one_line(error: BaseException) -> str:
    """Return the file and the cause, for the command line."""
    if isinstance(error, InputError):
        text = str(error)
    elif isinstance(error, OSError):
        text = f"{error.filename or 'a temporary file'}: {error.strerror or error}"
    elif isinstance(error, MemoryError):
        text = "out of memory: crop or bin the movie, or use fewer --threads or --workers"
    else:
        text = f"{type(error).__name__}: {error}"
    return as_flags(" ".join(text.splitlines()))
