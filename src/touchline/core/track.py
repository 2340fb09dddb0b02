"""A player's cleaned movement."""

from dataclasses import dataclass, replace
from typing import Self

from touchline.core.arrays import Floats, Mask, Points
from touchline.core.stream import Stream


@dataclass(frozen=True)
class Track(Stream):
    """Samples in time order. Short gaps are filled; a step over `max_gap_s` is a gap, and stays one.

    Speed is known at every sample. Position and velocity are NaN where there was no fix.
    """

    position_m: Points
    velocity_m_s: Points  # from positions
    speed_m_s: Floats  # the device's where it has one, else from positions
    accel_m_s2: Floats  # the rate of change of speed
    distance_rate_m_s: Floats  # what distance is the integral of: the speed, unless a setting says the path
    bridged: Mask  # position filled in, not measured
    rate_hz: float
    position_rate_hz: float  # 0 without positions
    max_gap_s: float

    def merged(self, other: Self) -> Self:
        # The whole supports only what its slowest part does.
        return replace(
            super().merged(other),
            rate_hz=min(self.rate_hz, other.rate_hz),
            position_rate_hz=min(filter(None, (self.position_rate_hz, other.position_rate_hz)), default=0.0),
            max_gap_s=max(self.max_gap_s, other.max_gap_s),
        )
