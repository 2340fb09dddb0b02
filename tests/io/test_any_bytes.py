"""Damaged input gives results or one of the product's errors, never a traceback."""

import contextlib

import numpy as np
import polars as pl
import pytest

import touchline
from touchline.session.units import UNFORESEEN

from support import in_degrees, laps, stamped

RUN = laps(8).with_columns(speed_m_s=4.0, heart_rate_bpm=150, player=pl.lit("A"))
IMU = laps(1, rate=100).with_columns(accel_x_g=pl.col("x_m").sin(), accel_y_g=0.0, accel_z_g=1.0)
SAMPLES = [table.write_csv(float_precision=6) for table in (RUN, stamped(in_degrees(RUN)), IMU)]
JUNK = [
    "",
    "inf",
    "-inf",
    "NaN",
    "1e308",
    "-1e30",
    "0",
    "-1",
    "1e-300",
    '"',
    "é",
    "\0",
    "99:99:99",
    "0001-01-01T00:00:00",
    "1e12",
]


def damaged(rng):
    rows = [line.split(",") for line in SAMPLES[rng.integers(3)].splitlines()]
    rows = rows[: rng.choice([2, 3, 4, 6, 12, 200])]
    for _ in range(rng.integers(1, 5)):
        column, junk, first = rng.integers(len(rows[0])), rng.choice(JUNK), rng.integers(1, len(rows))
        for row in rows[first : first + rng.choice([1, 3, 200]) : rng.choice([1, 2])]:
            row[column] = junk
    text = "\n".join(map(",".join, rows)).encode()
    return text[: rng.integers(len(text))] if rng.uniform() < 0.2 else text


@pytest.mark.parametrize("seed", range(4))
def test_damaged_files(folder, tmp_path, seed):
    rng, analysed = np.random.default_rng(seed), 0
    for _ in range(40):
        (inspection,) = touchline.inspect(folder.add(damaged(rng)))
        assert UNFORESEEN not in (inspection.reason or "")
        with contextlib.suppress(touchline.RecordingError):
            results = folder.analyse()
            results.write(tmp_path / "out")
            assert (results.summary["max_speed_m_s"].fill_null(0) <= 12.5).all()
            assert results.summary["coverage"].fill_null(0).is_between(0, 1).all()
            analysed += 1
    assert analysed > 10
