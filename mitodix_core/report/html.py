"""One self-contained page from the templates in `assets`."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Any, Sequence

ASSETS = Path(__file__).with_name("assets")


def page_bytes(template: str, assets: Sequence[str], data: dict[str, Any]) -> bytes:
    """Return the page. All the user's text is in `data`, which scripts show as text alone."""
    names = "style.css", template, *assets
    style, body, code = (
        "".join(
            (ASSETS / name).read_text(encoding="utf-8") for name in names if name.endswith(kind)
        )
        for kind in (".css", ".html", ".js")
    )
    safe = json.dumps(data, allow_nan=False, separators=(",", ":")).replace("<", "\\u003c")
    policy = (
        "default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src 'unsafe-inline'"
    )
    return (
        '<!doctype html>\n<html lang="en">\n<meta charset="utf-8">\n'
        '<meta name="viewport" content="width=device-width">\n'
        f'<meta http-equiv="Content-Security-Policy" content="{policy}">\n'
        f'<link rel="icon" href="data:,">\n<title>Mitodix</title>\n<style>\n{style}</style>\n{body}'
        f'<script id="data" type="application/json">{safe}</script>\n'
        f'<script>\n"use strict";\n{code}</script>\n</html>\n'
    ).encode()
