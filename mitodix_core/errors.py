"""The one error that users are meant to read, and how faults are put to them."""


class InputError(ValueError):
    """A file, array or setting that cannot be used. The message names it, and the cause."""


def in_one_line(error: BaseException) -> str:
    """Return the file and the cause."""
    if isinstance(error, InputError):
        text = str(error)
    elif isinstance(error, OSError):
        text = f"{error.filename or 'a temporary file'}: {error.strerror or error}"
    elif isinstance(error, MemoryError):
        text = "out of memory: crop or bin the movie, or use fewer --threads or --workers"
    else:
        text = f"{type(error).__name__}: {error}"
    return " ".join(text.splitlines())
