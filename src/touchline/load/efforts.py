"""Sprints, accelerations and decelerations."""

import numpy as np

from touchline.core.arrays import Floats
from touchline.core.events import Events, events_of
from touchline.core.thresholds import Thresholds
from touchline.core.track import Track
from touchline.signal.cells import Cells
from touchline.signal.runs import Runs

_CHANGING_M_S2 = 0.3  # below this, speed is steady: without a floor, noise would stretch every spell
_ROUNDING = 1e-3  # so that exactly the threshold counts


def find_sprints(track: Track, cells: Cells, thresholds: Thresholds) -> Events:
    """Spells at or above sprint speed that last at least the hold time."""
    spells = cells.spells(
        track.speed_m_s >= thresholds.sprint_m_s, thresholds.sprint_hold_s, 1 / track.rate_hz
    )
    return _efforts("sprint", spells, track, cells)


def find_accelerations(track: Track, cells: Cells, thresholds: Thresholds) -> Events:
    return _speed_changes("acceleration", track.accel_m_s2, thresholds.accel_m_s2, track, cells, thresholds)


def find_decelerations(track: Track, cells: Cells, thresholds: Thresholds) -> Events:
    return _speed_changes("deceleration", -track.accel_m_s2, thresholds.decel_m_s2, track, cells, thresholds)


def _speed_changes(
    kind: str, change: Floats, least: float, track: Track, cells: Cells, thresholds: Thresholds
) -> Events:
    """Spells of changing speed that last long enough, and reach the threshold or hold it."""
    least -= _ROUNDING
    floor = least if thresholds.accel_rule == "held" else min(_CHANGING_M_S2, least)
    spells = cells.spells(change >= floor, thresholds.accel_duration_s, 1 / track.rate_hz)
    peaks = spells.reduce(np.maximum, change)
    return _efforts(kind, spells[peaks >= least], track, cells, peaks[peaks >= least])


def _efforts(kind: str, spells: Runs, track: Track, cells: Cells, peak_m_s2: Floats | None = None) -> Events:
    place = track.position_m[spells.start]
    return events_of(
        kind,
        time_s=track.time_s[spells.start],
        end_s=track.time_s[spells.last],
        x_m=place.real,
        y_m=place.imag,
        entry_speed_m_s=track.speed_m_s[spells.start],
        exit_speed_m_s=track.speed_m_s[spells.last],
        peak_speed_m_s=spells.reduce(np.maximum, track.speed_m_s),
        peak_accel_m_s2=np.full(len(spells), np.nan) if peak_m_s2 is None else peak_m_s2,
        distance_m=spells.reduce(np.add, track.distance_rate_m_s * (cells.end_s - cells.begin_s)),
    )
