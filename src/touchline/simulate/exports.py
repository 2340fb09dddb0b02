"""Simulated samples, written as each vendor's software writes them."""

import datetime as dt
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl

from touchline.core.arrays import Floats
from touchline.core.recording import Fixes, HeartRate, Inertial


@dataclass(frozen=True)
class Export:
    """One player's samples. Times count from `start`, a local time with its zone."""

    player: str
    start: dt.datetime
    fixes: Fixes
    heart_rate: HeartRate | None = None
    inertial: Inertial | None = None

    def table(self) -> pl.DataFrame:
        bpm = self.heart_rate.bpm if self.heart_rate else np.zeros(len(self.fixes.time_s))
        return pl.DataFrame(self.fixes.arrays()).with_columns(bpm=pl.Series(bpm).cast(pl.Int32))

    def clock(self, spelling: str, zone: dt.tzinfo | None = None) -> pl.Expr:
        start = self.start.astimezone(zone or self.start.tzinfo).replace(tzinfo=None)
        return (start + pl.duration(milliseconds=(pl.col("time_s") * 1000).round())).dt.strftime(spelling)


def write_statsports_basic(export: Export, path: Path) -> None:
    columns = {
        "Player Id": pl.lit(1000),
        " Player Display Name": pl.lit(export.player),
        " Time": export.clock("%H:%M:%S%.3f").str.head(-1),
        " Elapsed Time (s)": (pl.col("time_s") - pl.col("time_s").first()).round(1),
        " Lat": pl.col("lat").round(8),
        " Lon": pl.col("lon").round(8),
        "  Speed km/h": (pl.col("speed_m_s") * 3.6).round(2),
        " Instantaneous Acceleration Impulse": _impulse(),
        " Heart Rate (bpm)": pl.col("bpm"),
    }
    with path.open("wb") as stream:
        stream.write((",".join(columns) + "\r\n").encode())
        export.table().select(**columns).write_csv(stream, include_header=False, line_terminator=",\r\n")


def write_statsports_extended(export: Export, path: Path) -> None:
    """Ten rows for each fix."""
    imu = export.inertial
    if imu is None or imu.gyro_deg_s is None:
        raise ValueError("the extended layout needs an accelerometer and a gyroscope")
    columns = {
        "Player Display Name": pl.lit(export.player),
        "Time": export.clock("%H:%M:%S%.3f").str.head(-2),
        "Lat": pl.col("lat").round(8),
        "Lon": pl.col("lon").round(8),
        "Speed (m/s)": pl.col("speed_m_s").round(6),
        "Heart Rate (bpm)": pl.col("bpm"),
        "Hacc": pl.lit(0),
        "Hdop": pl.lit(0.4),
        "Quality of Signal": pl.lit(337),
        "No. of Satellites": pl.lit(19),
        "Instantaneous Acceleration Impulse": _impulse(),
    }
    inertial: dict[str, Floats] = {
        f"Accl {axis}": values.round(6) for axis, values in zip("XYZ", imu.accel_g, strict=True)
    }
    inertial |= {
        f"Gyro {a}": values.round(2) for a, values in zip(("Yro X", "Y", "Z"), imu.gyro_deg_s, strict=True)
    }
    export.table().select(**columns)[np.arange(len(imu.time_s)) // 10].with_columns(**inertial).write_csv(
        path
    )


def write_catapult_openfield(export: Export, path: Path) -> None:
    title = [
        f"# OpenField Export : {export.start:%d/%m/%Y %H:%M:%S}",
        f"# Reference time : {export.start.astimezone(dt.UTC):%d/%m/%Y %H:%M:%S} UTC",
        f"# CentisecTime : {round(export.start.timestamp() * 100)}",
        "# DeviceId : 2000",
        "# Speed Units : Meters Per Second",
        "# Distance Units : Meters",
        '# Period: "Session"',
        f'# Athlete: "{export.player}"',
    ]
    columns = {
        "Timestamp": export.clock("%d/%m/%Y %H:%M:%S"),
        "Seconds": pl.col("time_s").round(2),
        "Velocity": pl.col("speed_m_s").round(2),
        "Acceleration": (pl.col("speed_m_s").diff().fill_null(0) * 10).round(2),
        "Odometer": (pl.col("speed_m_s").cum_sum() / 10).round(2),
        "Latitude": pl.col("lat").round(7),
        "Longitude": pl.col("lon").round(7),
        "Heart Rate": pl.col("bpm"),
        "Player Load": pl.lit(0),
    }
    with path.open("wb") as stream:
        stream.write("".join(f"{line}\n" for line in title).encode())
        export.table().select(**columns).write_csv(stream)


def write_kinexon(players: Mapping[str, Fixes], path: Path) -> None:
    """Everyone in one file, a row for each sensor and instant."""
    tables = [
        pl.DataFrame(fixes.arrays()).select(
            **{
                "ts in ms": (pl.col("time_s") * 1000).round().cast(pl.Int64),
                "sensor id": pl.lit(30_000 + number),
                "mapped id": pl.lit(2_000 + number),
                "number": pl.lit(number),
                "full name": pl.lit(name),
                "league id": pl.lit(1_000_000 + number),
                "group id": pl.lit(1 + number % 2),
                "group name": pl.lit("Home" if number % 2 else "Away"),
                "x in m": pl.col("x_m").round(3),
                "y in m": pl.col("y_m").round(3),
                "z in m": pl.lit(1.6),
            }
        )
        for number, (name, fixes) in enumerate(players.items(), 1)
    ]
    pl.concat(tables).sort("ts in ms", maintain_order=True).write_csv(path)


def _impulse() -> pl.Expr:
    return (pl.col("speed_m_s").diff().fill_null(0).abs() * 10).round(6)
