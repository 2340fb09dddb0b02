"""The one table reader: a file and the format declarations in, a recording for each unit out."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import cast

import numpy as np
import polars as pl
import xxhash

from touchline.core.arrays import Floats
from touchline.core.errors import NotARecording, RecordingError
from touchline.core.findings import counted
from touchline.core.names import name_key
from touchline.core.recording import DAY_S, Clock, Leg, Origin, Recording
from touchline.io.cells import CellReader
from touchline.io.header import Header
from touchline.io.layout import Column
from touchline.io.limits import MAX_PLAYERS, MAX_ROWS
from touchline.io.quantities import GYRO, TEXT
from touchline.io.sources import Source
from touchline.io.stamps import StampReader, seconds_into_day
from touchline.io.streams import Streams
from touchline.io.tables import Formats, Table, Witness, open_tables

_UNIX_TIMES_S = (1e9, 4e9)  # 2001 to 2096: seconds in this range are a date, not an elapsed time
_LONGEST_S = 5e10  # further from 1970 than this is no time that a calendar can hold
_NAMING = ("player", "device", "group")


@dataclass(frozen=True)
class FileContents:
    header: Header
    recordings: list[Recording]
    fingerprint: str  # of the contents once unpacked, so renaming or zipping a file does not change it


def read_source(source: Source, formats: Formats, gyroscope: bool = True) -> FileContents:
    """Raises `NotARecording` for a file to skip, and `RecordingError` for one that cannot be used."""
    if source.earlier_result:
        raise NotARecording("earlier results")
    with source.open() as stream:
        tables = open_tables(source, stream, formats)
        recordings, digest = [], xxhash.xxh3_128()
        for table in tables:
            name = table.sheet if table.sheet and len(tables) > 1 else source.inner_name.stem
            recordings += _TableReader(table, gyroscope).read(source.name, name, digest.update)
    return FileContents(tables[0].header, recordings, f"xxh3-128:{digest.hexdigest()}")


class _TableReader:
    def __init__(self, table: Table, gyroscope: bool) -> None:
        self._table, self._header = table, table.header
        layout = table.header.layout
        self._columns: dict[str, Column] = {
            name: column for name, column in layout.columns.items() if gyroscope or name not in GYRO
        }
        self._stamps: StampReader | None = None
        self._local_time: tuple[float, str] | None = None
        self._rows = self._untimed_rows = 0
        self._last_player = ""

    def read(self, file: str, default_name: str, witness: Witness) -> list[Recording]:
        cells = CellReader(self._header, self._columns)
        units: dict[tuple[str, str], Streams] = defaultdict(Streams)
        for block in self._table.blocks(cells, witness):
            for unit, rows in self._by_unit(self._timed(block)):
                units[unit].add({name: rows[name].to_numpy() for name in rows.columns if name not in TEXT})
            if len(units) > MAX_PLAYERS or self._rows > MAX_ROWS:
                raise RecordingError(f"holds over {MAX_PLAYERS:,} players or {MAX_ROWS:,} rows. Split it.")
        findings = cells.findings() + (self._stamps.findings if self._stamps else [])
        if self._stamps and self._untimed_rows > self._rows:
            raise self._stamps.complaint()
        if not units:
            raise RecordingError("has a header but no player's rows. Export it again.")
        findings += counted(
            "rows_without_time", "Rows with no readable time are left out.", self._untimed_rows
        )

        recordings = []
        for (player, device), streams in units.items():
            stamps, fixes, heart_rate, inertial = streams.finish(
                self._stamps.unwrapped if self._stamps else lambda t: t
            )
            origin = self._origin(file, default_name, player, device, alone=len(units) == 1)
            start, end = float(stamps.min()), float(stamps.max())
            corners = self._header.pitch_corners
            recordings.append(
                Recording(origin, self._clock(stamps), start, end, fixes, heart_rate, inertial, corners)
            )
        recordings[0] = replace(recordings[0], findings=findings)  # these are the file's: count them once
        return recordings

    def _timed(self, block: pl.DataFrame) -> pl.DataFrame:
        """The rows that have a time, with it in `time_s`."""
        if self._rows == 0 and self._stamps is None and _keeps_time_by_stamps(block):
            self._stamps = StampReader(self._columns["time"].header, self._header.layout.declaration.utc)
        if self._stamps:
            time_s = self._stamps.read(block["time"])
        elif "time_s" in block:
            time_s = block["time_s"].to_numpy()
        else:
            block = block.filter(~_is_blank(block))
            time_s = (self._rows + np.arange(len(block))) / (
                self._header.layout.declaration.rate_hz or np.nan
            )
        if self._header.start_s is not None and not self._stamps:
            time_s = time_s + self._header.start_s
        if not (timed := np.abs(time_s) < _LONGEST_S).all():
            untimed = block.filter(~timed)
            self._untimed_rows += len(untimed.filter(~_is_blank(untimed)))
            block, time_s = block.filter(timed), time_s[timed]
        self._rows += len(block)
        if self._local_time is None and "local_time" in block and len(block):
            self._local_time = (float(time_s[0]), str(block["local_time"][0]))
        return block.with_columns(time_s=time_s)

    def _by_unit(self, block: pl.DataFrame) -> Iterator[tuple[tuple[str, str], pl.DataFrame]]:
        naming = [name for name in _NAMING if name in block]
        ignored = {name_key(group) for group in self._header.layout.declaration.ignore_groups}
        if block.is_empty():
            return
        if naming == ["player"] and block["player"].has_nulls():  # a name typed once, above its rows
            block = block.with_columns(
                pl.col("player").cast(pl.String).forward_fill().fill_null(self._last_player)
            )
        self._last_player = _cell(block.tail(1), "player") if "player" in block else ""
        alone = all(block[name].eq_missing(block[name].head(1)).all() for name in naming)
        for rows in [block] if alone else block.drop("time", "local_time", strict=False).partition_by(naming):
            player, device, group = (_cell(rows, name) for name in _NAMING)
            if name_key(group if "group" in block else player) not in ignored:
                yield (player, device), rows

    def _origin(self, file: str, default_name: str, player: str, device: str, alone: bool) -> Origin:
        leg = re.fullmatch(r"(.+)[._-](left|right)", default_name, re.IGNORECASE)
        stem = leg[1] if leg else default_name
        device = device or self._header.device or ""
        name = player or self._header.player or (stem if alone else device or f"{stem} (unnamed)")
        others = tuple(other for other in (stem if alone else "", device) if other)
        return Origin(
            file, self._header.layout.format, name, others, cast(Leg, leg[2].lower()) if leg else None
        )

    def _clock(self, stamps: Floats) -> Clock:
        if self._stamps and self._stamps.clock:
            return self._stamps.clock
        if not _UNIX_TIMES_S[0] < stamps[len(stamps) // 2] < _UNIX_TIMES_S[1]:
            return Clock("elapsed")
        if self._local_time and (local_s := seconds_into_day(self._local_time[1])) is not None:
            quarter_hours = round((local_s - self._local_time[0]) % DAY_S / 900)
            return Clock("utc", 900.0 * (quarter_hours - 96 * (quarter_hours > 52)))  # UTC−11 to UTC+13
        return Clock("utc")


def _keeps_time_by_stamps(block: pl.DataFrame) -> bool:
    """With both, a clock time beats a count of seconds, unless it has been cut to whole seconds."""
    if "time" not in block or "time_s" not in block:
        return "time" in block
    stamps = block["time"].head(100).cast(pl.String)
    return bool(stamps.str.contains(r":\d\d[.,]\d*[1-9]").any()) or block["time_s"].count() == 0


def _is_blank(block: pl.DataFrame) -> pl.Expr:
    return pl.all_horizontal(pl.col(block.columns).cast(pl.String).str.strip_chars().fill_null("") == "")


def _cell(rows: pl.DataFrame, name: str) -> str:
    value = rows[name][0] if name in rows else None
    return "" if value is None else "".join(filter(str.isprintable, " ".join(str(value).split())))
