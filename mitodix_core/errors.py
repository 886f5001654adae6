"""The one error that users are meant to read."""


class InputError(ValueError):
    """A file, array or setting that cannot be used. The message names it, and the cause."""
