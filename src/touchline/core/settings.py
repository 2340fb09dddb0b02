"""What `club.toml` and `session.toml` say. Nothing here is required."""

import datetime as dt
from dataclasses import dataclass, field
from typing import Literal

from touchline.core.declaration import Declaration
from touchline.core.thresholds import DEFAULT_PRESET, Thresholds

# A local clock time, with or without a date, or seconds from the session's first sample.
Moment = float | dt.time | dt.datetime
_LONGEST_S = 2 * 86_400


def _check_seconds(*moments: Moment | None) -> None:
    if any(isinstance(moment, int | float) and abs(moment) > _LONGEST_S for moment in moments):
        raise ValueError("a number counts seconds from the session's first sample, and this is days away")


@dataclass(frozen=True)
class PlayerSettings:
    aliases: tuple[str, ...] = ()
    position: str | None = None
    top_speed_m_s: float | None = None
    max_heart_rate_bpm: float | None = None
    on: Moment | None = None
    off: Moment | None = None

    def __post_init__(self) -> None:
        if self.top_speed_m_s is not None and not 2 <= self.top_speed_m_s <= 13:
            raise ValueError("top_speed_m_s must be from 2 to 13; for km/h write top_speed_km_h")
        if self.max_heart_rate_bpm is not None and not 100 <= self.max_heart_rate_bpm <= 250:
            raise ValueError("max_heart_rate_bpm must be from 100 to 250")
        _check_seconds(self.on, self.off)

    @property
    def has_times(self) -> bool:
        return self.on is not None or self.off is not None

    @property
    def is_goalkeeper(self) -> bool:
        return (self.position or "").casefold().replace(" ", "") in {"goalkeeper", "gk", "keeper", "goalie"}


@dataclass(frozen=True)
class PitchSettings:
    corners: tuple[tuple[float, float], ...]

    def __post_init__(self) -> None:
        if len(set(self.corners)) != 4 or not all(abs(a) <= 90 and abs(b) <= 180 for a, b in self.corners):
            raise ValueError("corners must be four different [latitude, longitude] pairs, in degrees")


@dataclass(frozen=True)
class PeriodSettings:
    name: str
    start: Moment
    end: Moment
    swap_ends: bool | None = None  # None: in a match's second half

    def __post_init__(self) -> None:
        _check_seconds(self.start, self.end)


@dataclass(frozen=True)
class Settings:
    name: str | None = None
    kind: Literal["training", "match"] | None = None  # None: training, unless the play looks like two halves
    simulated: bool = False  # the report then says so
    date: dt.date | None = None
    time_zone: str | None = None
    preset: str = DEFAULT_PRESET
    thresholds: Thresholds = field(default_factory=Thresholds)
    periods: tuple[PeriodSettings, ...] = ()
    players: dict[str, PlayerSettings] = field(default_factory=dict)
    pitches: dict[str, PitchSettings] = field(default_factory=dict)
    formats: dict[str, Declaration] = field(default_factory=dict)
