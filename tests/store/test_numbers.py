import numpy as np
import pytest

from mitodix_core.system import digits
from mitodix_core.system.columns import csv_bytes, rows_of


@pytest.mark.parametrize("rows", [0, 1, 3000])
def test_a_table_of_numbers_is_written_as_python_writes_each(rows, monkeypatch):
    monkeypatch.setattr(digits, "ROWS_AT_ONCE", 700)
    random = np.random.default_rng(0)
    odd = [0, -0.0, np.nan, np.inf, 1e-4, 9.999996, 999999.5, -0.5, 2**32 - 1, 100]
    columns = {
        **{f"e{n}": random.normal(size=rows) * 10.0**n for n in range(-14, 20)},
        "odd": random.choice(odd, rows),
        "single": random.random(rows, np.float32) + 1,
        "small": random.uniform(1e-4, 1e-3, rows),
        "whole": random.choice([np.nan, 0, -3, 1000], rows),
        "signed": random.integers(-(2**31), 2**31, rows),
        "huge": random.integers(0, 2**63, rows),
        "none": np.full(rows, np.nan),
    }
    lines = [["" if v is None else str(v) for v in row.values()] for row in rows_of(columns)]
    written = csv_bytes(columns).decode().split("\n")
    assert written == [*map(",".join, [columns, *lines]), ""]
