"""Inputs whose right answers are known by hand."""

import os
from pathlib import Path

import numpy as np
import polars as pl
import pytest

import touchline

ROOT = Path(__file__).parents[1]
TRACKING = ROOT.parent / "shared" / "data" / "tracking"

# At 51.4° N on WGS 84.
METRES_A_DEGREE_NORTH, METRES_A_DEGREE_EAST = 111_255.9, 69_592.5


def lacking(reason):
    """Skip for want of data or a browser, except in CI, where that is a failure."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


def laps(seconds=120, rate=10, speed=4.0, radius=20.0):
    """Steady running round a circle: `speed` × `seconds` metres, with no turn or effort."""
    time = np.arange(round(seconds * rate) + 1) / rate
    place = 50 + 30j + radius * np.exp(1j * speed * time / radius)
    return pl.DataFrame({"time_s": time, "x_m": place.real, "y_m": place.imag})


def speeds(*knots, rate=10):
    """A speed column that runs in straight lines between (time, speed) knots."""
    times, values = np.array(knots, float).T
    time = np.arange(round(times[-1] * rate) + 1) / rate
    return pl.DataFrame({"time_s": time, "speed_m_s": np.interp(time, times, values)})


def in_degrees(table, turn_deg=0.0):
    place = (table["x_m"].to_numpy() + 1j * table["y_m"].to_numpy()) * np.exp(1j * np.radians(turn_deg))
    lat, lon = 51.4 + place.imag / METRES_A_DEGREE_NORTH, -0.2 + place.real / METRES_A_DEGREE_EAST
    return table.drop("x_m", "y_m").with_columns(lat=lat, lon=lon)


def stamped(table, start="2026-09-12T15:00:00", spelling="%Y-%m-%dT%H:%M:%S%.3f"):
    moment = pl.lit(start).str.to_datetime() + pl.duration(milliseconds=(pl.col("time_s") * 1000).round())
    return table.select(moment.dt.strftime(spelling).alias("time"), pl.exclude("time_s"))


def during(start, end):
    return pl.col("time_s").is_between(start, end, "left")


def changed(table, where, **values):
    return table.with_columns(
        **{name: pl.when(where).then(value).otherwise(name) for name, value in values.items()}
    )


def whole(results, player=None):
    rows = results.summary.filter(period="all")
    (row,) = (rows if player is None else rows.filter(player=player)).to_dicts()
    return row


def findings(results):
    return dict(results.quality.select("finding", "count").rows())


class Folder:
    """A session's folder."""

    def __init__(self, path):
        self.path = path
        path.mkdir(exist_ok=True)

    def add(self, content, name="Ana.csv"):
        path = self.path / name
        if isinstance(content, pl.DataFrame):
            content = content.write_csv()
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def analyse(self, content=None, **settings):
        if content is not None:
            self.add(content)
        return touchline.analyse(self.path, settings=settings)

    def row(self, content=None, **settings):
        return whole(self.analyse(content, **settings))
