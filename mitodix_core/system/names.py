"""Users' names for movies, as folders."""

from __future__ import annotations

import re

# What makes a path, or is barred on Windows. The last is the first letter of a device's name.
UNSAFE = re.compile(r'[%\\/:*?"<>|\0-\x1f]|^\.|[. ]$|^(?=(con|prn|aux|nul|com\d|lpt\d)$).', re.I)


def folder_name(name: str) -> str:
    """Escape a name, so that it is no path and different names stay different.

    >>> folder_name("../A 1")
    '%2E.%2FA 1'
    """
    return UNSAFE.sub(lambda match: f"%{ord(match[0]):02X}", name) or "%"
