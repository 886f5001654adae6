"""One self-contained page from the templates in `assets`."""

from __future__ import annotations

import json
from base64 import b64encode
from pathlib import Path
from typing import Any, Iterable, Sequence

ASSETS = Path(__file__).with_name("assets")


def page_bytes(
    template: str,
    assets: Sequence[str],
    data: dict[str, Any],
    images: Iterable[tuple[str, bytes]] | None = None,
) -> bytes:
    """Return the page. All the user's text is in `data`, which scripts show as text alone.

    Named `images` join it in base64. That needs no escaping, which would take long at their size.
    """
    names = "style.css", template, *assets
    style, body, code = (
        "".join(
            (ASSETS / name).read_text(encoding="utf-8") for name in names if name.endswith(kind)
        )
        for kind in (".css", ".html", ".js")
    )
    safe = [_json(data)]
    if images is not None:
        pairs = (b'%b:"%b"' % (_json(name), b64encode(file)) for name, file in images)
        safe = [b'{"images":{', b",".join(pairs), b"},", safe[0][1:]]
    policy = (
        "default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src 'unsafe-inline'"
    )
    head = (
        '<!doctype html>\n<html lang="en">\n<meta charset="utf-8">\n'
        '<meta name="viewport" content="width=device-width">\n'
        f'<meta http-equiv="Content-Security-Policy" content="{policy}">\n'
        f'<link rel="icon" href="data:,">\n<title>Mitodix</title>\n<style>\n{style}</style>\n{body}'
        '<script id="data" type="application/json">'
    )
    tail = f'</script>\n<script>\n"use strict";\n{code}</script>\n</html>\n'
    return b"".join([head.encode(), *safe, tail.encode()])


def _json(data: Any) -> bytes:
    return json.dumps(data, allow_nan=False, separators=(",", ":")).replace("<", "\\u003c").encode()
