"""One self-contained page from the templates in `assets`."""

from __future__ import annotations

import json
from base64 import b64encode
from pathlib import Path
from typing import Any, Iterable, Iterator, Sequence

ASSETS = Path(__file__).with_name("assets")


def page_bytes(template: str, assets: Sequence[str], data: dict[str, Any]) -> bytes:
    """Return the page. All the user's text is in `data`, which scripts show as text alone."""
    return b"".join(page_parts(template, assets, data))


def page_parts(
    template: str,
    assets: Sequence[str],
    data: dict[str, Any],
    images: Iterable[tuple[str, bytes]] | None = None,
) -> Iterator[bytes]:
    """Yield the page. Named `images` join the data in base64, one at a time to spare memory."""
    names = "style.css", template, *assets
    style, body, code = (
        "".join(
            (ASSETS / name).read_text(encoding="utf-8") for name in names if name.endswith(kind)
        )
        for kind in (".css", ".html", ".js")
    )
    policy = (
        "default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src 'unsafe-inline'"
    )
    yield (
        '<!doctype html>\n<html lang="en">\n<meta charset="utf-8">\n'
        '<meta name="viewport" content="width=device-width">\n'
        f'<meta http-equiv="Content-Security-Policy" content="{policy}">\n'
        f'<link rel="icon" href="data:,">\n<title>Mitodix</title>\n<style>\n{style}</style>\n{body}'
        '<script id="data" type="application/json">'
    ).encode()
    if images is None:
        yield _json(data)
    else:
        yield _json(data)[:-1] + b',"images":{'
        for number, (name, file) in enumerate(images):
            yield b'%b%b:"%b"' % (b"," * bool(number), _json(name), b64encode(file))
        yield b"}}"
    yield f'</script>\n<script>\n"use strict";\n{code}</script>\n</html>\n'.encode()


def _json(data: Any) -> bytes:
    return json.dumps(data, allow_nan=False, separators=(",", ":")).replace("<", "\\u003c").encode()
