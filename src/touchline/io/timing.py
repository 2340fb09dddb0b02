"""When each row of a table was recorded, from whichever of its columns and title rows tell."""

import numpy as np
import polars as pl

from touchline.core.arrays import Floats
from touchline.core.errors import RecordingError
from touchline.core.findings import Finding
from touchline.core.recording import DAY_S, Clock
from touchline.io.header import Header
from touchline.io.stamps import StampReader, seconds_into_day

_UNIX_TIMES_S = (1e9, 4e9)  # 2001 to 2096: seconds in this range are a date, not an elapsed time
_ANCHOR_ROWS = 2_000  # enough to see a stamp that is cut to the minute tick over


class Timing:
    """A table may have stamps, a count of seconds, both, or only a rate.

    With both, stamps that have fractions of a second are used. Otherwise the seconds give the steps,
    and the stamps only say when they began.
    """

    def __init__(self, header: Header) -> None:
        self._header, self._declaration = header, header.layout.declaration
        column = header.layout.columns.get("time")
        self._stamps = StampReader(column.header if column else "", self._declaration.utc)
        self._by_stamps: bool | None = None
        self._rows = 0
        self._utc_offset_s: float | None = None

    @property
    def findings(self) -> list[Finding]:
        return self._stamps.findings

    def complaint(self) -> RecordingError | None:
        """Why most rows have no time, where the stamps are the cause."""
        return self._stamps.complaint() if self._by_stamps else None

    def seconds(self, block: pl.DataFrame, blank: pl.Expr) -> Floats:
        """For each row; NaN where it has no time."""
        if self._by_stamps is None:
            self._by_stamps = "time" in block and ("time_s" not in block or _are_fine(block))
        if self._by_stamps:
            return self._stamps.read(block["time"])
        if "time_s" in block:
            time_s = block["time_s"].to_numpy()
        else:
            samples = ~block.select(blank).to_series().to_numpy()
            count = self._rows + np.cumsum(samples)
            self._rows += int(samples.sum())
            time_s = np.where(samples, (count - 1) / (self._declaration.rate_hz or np.nan), np.nan)
        return time_s if self._header.start_s is None else time_s + self._header.start_s

    def anchor(self, rows: pl.DataFrame) -> float:
        """What to add to one unit's seconds, given its first rows."""
        if self._by_stamps or "time" not in rows:
            return 0.0
        first_s = rows["time_s"][0]
        if _is_unix_time(first_s):  # the stamps are local, so they tell the time zone
            if (local_s := seconds_into_day(rows["time"][0] or "")) is not None:
                quarter_hours = round((local_s - first_s) % DAY_S / 900)
                self._utc_offset_s = 900.0 * (quarter_hours - 96 * (quarter_hours > 52))  # UTC−11 to +13
            return 0.0
        rows = rows.head(_ANCHOR_ROWS)
        try:
            ahead = self._stamps.read(rows["time"]) - rows["time_s"].to_numpy()
        except RecordingError:
            return 0.0
        return float(np.nan_to_num(np.fmax.reduce(ahead)))  # a cut stamp is never late

    def unwrapped(self, time_s: Floats) -> Floats:
        return self._stamps.unwrapped(time_s)

    def clock(self, time_s: Floats) -> Clock:
        if self._stamps.clock:
            return self._stamps.clock
        return (
            Clock("utc", self._utc_offset_s) if _is_unix_time(time_s[len(time_s) // 2]) else Clock("elapsed")
        )


def _is_unix_time(seconds: float) -> bool:
    return _UNIX_TIMES_S[0] < seconds < _UNIX_TIMES_S[1]


def _are_fine(block: pl.DataFrame) -> bool:
    whole_with_fraction = r"\d:\d\d:\d\d[.,]\d*[1-9]"
    return (
        bool(block["time"].head(100).str.contains(whole_with_fraction).any()) or not block["time_s"].count()
    )
