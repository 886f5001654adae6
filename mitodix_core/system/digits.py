"""Whole columns of numbers as text, the same that `str` gives for each, but ten times as fast."""

from __future__ import annotations

from typing import Sequence

import numpy as np

from ..records.arrays import Array

DECIMALS = 9  # enough for six significant digits, down to where `str` takes to exponents
SMALLEST, LARGEST = 1e-4, 2**32 - 1
ROWS_AT_ONCE = 10_000  # no power of two: turning such a table over would defeat the cache


def number_lines(columns: Sequence[tuple[Array, Array]]) -> bytes:
    """Return lines of numbers with commas between. A column is its values, and which are known.

    Floats must be rounded to six significant digits, or to whole numbers.

    >>> known = np.array([True, False])
    >>> number_lines([(np.array([7, 0]), known), (np.array([1.0, -0.025]), known | True)])
    b'7,1.0\\n,-0.025\\n'
    """
    blocks = []
    for start in range(0, len(columns[0][0]), ROWS_AT_ONCE):
        rows, places = slice(start, start + ROWS_AT_ONCE), []
        for values, known in columns:
            text = _characters(values[rows]) * known[rows]
            places += [text, np.full((1, text.shape[1]), ord(","), np.uint8)]
        places[-1][:] = ord("\n")
        blocks.append(np.concatenate(places).T.tobytes().translate(None, b"\0"))
    return b"".join(blocks)


def _characters(values: Array) -> Array:
    """Return bytes (place, value), with 0 in each place that a value does not need."""
    size = abs(values.astype(float))
    if size.max() > LARGEST or ((size > 0) & (size < SMALLEST)).any():
        texts = np.array([str(value) for value in values.tolist()], "S")
        return texts[:, None].view(np.uint8).T
    whole, negative = size.astype(np.uint32), np.signbit(values)
    places = [negative * np.uint8(ord("-"))] if negative.any() else []
    places += _trimmed(_digits(whole, len(str(whole.max()))))
    if values.dtype.kind == "f":
        fraction = np.rint((size - whole) * 10**DECIMALS).astype(np.uint32)
        places.append(np.full(len(values), ord("."), np.uint8))
        places += _trimmed(_digits(fraction, DECIMALS)[::-1])[::-1]
    return np.array(places)


def _digits(numbers: Array, count: int) -> list[Array]:
    """Return the digits of each number, from the highest place."""
    digits = []
    for _ in range(count):
        tens = numbers // 10
        digits.append((numbers - tens * 10).astype(np.uint8))
        numbers = tens
    return digits[::-1]


def _trimmed(digits: list[Array]) -> list[Array]:
    """Return them as characters, without the zeros that come first. The last digit always stays."""
    begun, places = np.zeros(len(digits[0]), bool), []
    for digit in digits[:-1]:
        begun |= digit > 0
        if begun.any():
            places.append((digit + ord("0")) * begun)
    return [*places, digits[-1] + ord("0")]
