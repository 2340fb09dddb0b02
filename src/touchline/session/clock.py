"""One clock for a session whose files keep different ones."""

import datetime as dt
from collections.abc import Sequence
from dataclasses import dataclass
from zoneinfo import ZoneInfo

import numpy as np
import polars as pl

from touchline.core.arrays import Floats, Mask
from touchline.core.errors import SettingsError
from touchline.core.findings import Finding
from touchline.core.recording import DAY_S
from touchline.core.settings import Moment, Settings
from touchline.session.units import Unit
from touchline.signal.stamps import past_the_wrap

_EPOCH = dt.datetime(1970, 1, 1)
_ANOTHER_SESSION_S = 12 * 3600.0


@dataclass(frozen=True)
class SessionClock:
    """Turns seconds from the session's first sample into local time, and back."""

    origin_s: float | None  # seconds since 1970; None if no file has a clock
    zone: dt.tzinfo | None  # None: the clock is local, and nothing says where
    dated: bool
    span_s: tuple[float, float]  # of the recordings that overlap most; others may be from another day

    def at(self, time_s: float) -> dt.datetime | None:
        """Local time. Its date means nothing unless `dated`."""
        return None if self.origin_s is None else local_time(self.origin_s + time_s, self.zone)

    def seconds(self, moment: Moment, what: str) -> float:
        if not isinstance(moment, dt.time | dt.datetime):
            return moment
        middle = self.at(sum(self.span_s) / 2)
        if middle is None or self.origin_s is None:
            raise SettingsError(
                f"{what} is a clock time, but the files have no clock. Give seconds from the first sample."
            )
        origin_s = self.origin_s
        if isinstance(moment, dt.datetime) and self.dated:
            return round(_instant(moment, self.zone) - origin_s, 6)
        time = moment.timetz() if isinstance(moment, dt.datetime) else moment
        days = (dt.datetime.combine(middle.date() + dt.timedelta(shift), time) for shift in (-1, 0, 1))
        options = (round(_instant(day, self.zone) - origin_s, 6) for day in days)
        return min(options, key=lambda seconds: abs(seconds - sum(self.span_s) / 2))

    def spell(self, time_s: pl.Expr) -> pl.Expr:
        """ISO 8601, with as much as is known of the date and the offset."""
        start = self.at(self.span_s[0])
        if start is None or self.origin_s is None:
            return pl.lit(None, pl.String)
        offset_s = (start.utcoffset() or dt.timedelta()).total_seconds()
        local = ((time_s + self.origin_s + offset_s) * 1000).round().cast(pl.Int64).cast(pl.Datetime("ms"))
        if not self.dated:
            return local.dt.strftime("%H:%M:%S%.3f")
        return local.dt.strftime("%Y-%m-%dT%H:%M:%S%.3f" + start.isoformat(timespec="seconds")[19:])


def align_clocks(units: Sequence[Unit], settings: Settings) -> tuple[SessionClock, Floats, Mask]:
    """The session's clock; when on it each unit started; and which units are of the main session."""
    kinds = np.array([unit.clock.kind for unit in units])
    starts = np.array([unit.start_s for unit in units])
    zone = _zone(units, settings)
    dated = np.isin(kinds, ("utc", "local"))
    for i in np.flatnonzero(kinds == "local"):
        starts[i] = _instant(local_time(starts[i], None), zone)

    if (daily := kinds == "time_of_day").any():
        times = starts[daily] % DAY_S
        if dated.any():
            near = local_time(np.quantile(starts[dated], 0.5, method="lower"), zone).replace(tzinfo=None)
            times += DAY_S * np.rint(((near - _EPOCH).total_seconds() - times) / DAY_S)
        else:
            midnight = dt.datetime.combine(settings.date, dt.time()) if settings.date else _EPOCH
            times = past_the_wrap(times, DAY_S) + (midnight - _EPOCH).total_seconds()
        zones = (_own_zone(unit) for unit, is_daily in zip(units, daily, strict=True) if is_daily)
        starts[daily] = [
            _instant(local_time(t, None).replace(tzinfo=own), zone)
            for t, own in zip(times, zones, strict=True)
        ]

    for wraps_s in {unit.clock.wraps_s for unit in units if unit.clock.wraps_s}:
        wrapping = np.array([unit.clock.wraps_s == wraps_s for unit in units])
        starts[wrapping] = past_the_wrap(starts[wrapping], wraps_s)

    clocked, durations = kinds != "elapsed", np.array([unit.duration_s for unit in units])
    main = np.ones(len(units), bool)
    for group in (clocked, ~clocked):
        main[group] = _largest_group(starts[group], durations[group])
    # A stray file from another day must not move the session's zero.
    origin = float(starts[main & clocked].min()) if clocked.any() else 0.0
    starts = np.round(starts - np.where(clocked, origin, starts[main & ~clocked].min(initial=np.inf)), 6)
    ends = starts + durations
    span = (float(starts[main].min()), float(ends[main].max()))
    return (
        SessionClock(origin if clocked.any() else None, zone, bool(dated.any() or settings.date), span),
        starts,
        main,
    )


def clock_findings(units: Sequence[Unit], settings: Settings, clock: SessionClock) -> list[Finding]:
    """What had to be assumed to put the files on one clock."""
    kinds = {unit.clock.kind for unit in units}
    findings = []
    if "elapsed" in kinds and len(kinds) > 1:
        detail = "Some files have no clock. They are taken to start with the others."
        findings.append(Finding("clock_assumed", detail))
    if clock.zone is dt.UTC:
        moments: list[Moment | None] = [m for p in settings.periods for m in (p.start, p.end)]
        moments += [m for p in settings.players.values() for m in (p.on, p.off)]
        matters = kinds & {"local", "time_of_day"} or any(
            isinstance(m, dt.time | dt.datetime) for m in moments
        )
        detail = "Clock times are taken as UTC. For local time, set time_zone in club.toml."
        findings.append(Finding("clock_assumed" if matters else "utc", detail))
    return findings


def _zone(units: Sequence[Unit], settings: Settings) -> dt.tzinfo | None:
    """As set; else the offset that the files give; else UTC if they are in it."""
    if settings.time_zone:
        return ZoneInfo(settings.time_zone)
    in_utc = any(unit.clock.kind == "utc" for unit in units)
    return next(filter(None, map(_own_zone, units)), dt.UTC if in_utc else None)


def _own_zone(unit: Unit) -> dt.tzinfo | None:
    offset_s = unit.clock.utc_offset_s
    return None if offset_s is None else dt.timezone(dt.timedelta(seconds=offset_s), "as in the files")


def local_time(seconds: float, zone: dt.tzinfo | None) -> dt.datetime:
    naive = _EPOCH + dt.timedelta(seconds=float(seconds))
    return naive.replace(tzinfo=dt.UTC).astimezone(zone) if zone else naive


def _instant(moment: dt.datetime, zone: dt.tzinfo | None) -> float:
    """Without a zone, the files' clock and the user's are the same local one, whatever offset is written."""
    return moment.replace(tzinfo=(moment.tzinfo or zone) if zone else dt.UTC).timestamp()


def _largest_group(starts: Floats, durations: Floats) -> Mask:
    if not len(starts):
        return np.zeros(0, bool)
    near = np.abs(starts[:, None] - starts) <= _ANOTHER_SESSION_S
    return near[np.argmax(near @ (durations + 1))]
