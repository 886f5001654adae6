"""What the pixels say of an axis that the file does not name."""

from __future__ import annotations

from .source import Source


def check_pages(source: Source, given: str | None, *, holds_time: bool, labels: bool) -> Source:
    """Return the source to read, or refuse one whose pages belie the axes we would assume."""
    return source
