"""Printing results."""

from __future__ import annotations

from typing import Iterable, Sequence


def print_table(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print a Markdown table, a row as soon as it is measured."""
    print(f"\n## {title}\n\n| {' | '.join(header)} |\n|{'---|' * len(header)}")
    for row in rows:
        cells = (f"{value:.3f}" if isinstance(value, float) else str(value) for value in row)
        print(f"| {' | '.join(cells)} |", flush=True)
