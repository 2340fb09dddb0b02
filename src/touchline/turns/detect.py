"""Finding turns in a track, with no training.

A turn swings the velocity from one steady value to another. The part of that swing which is not a
change of speed peaks at the apex, is zero in a straight stop or start, and, unlike the rate of turn,
does not blow up when the player is slow. Each peak is measured between the steady legs either side.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from touchline.core.arrays import NOWHERE, Floats, Ints, Mask, Points
from touchline.core.events import Events, events_of
from touchline.core.thresholds import Thresholds
from touchline.core.track import Track
from touchline.signal.resample import resampled
from touchline.signal.runs import Runs, runs_joined, runs_where
from touchline.signal.smooth import gaussian, smooth

# Every system is brought to one rate, so that their counts compare. Lengths below are in its samples.
_STEP_S = 0.1
_SMOOTHING_S = 0.12
_LAG = 3  # the swing is taken from this far before a sample to this far after
_APART = 5  # the closest that two apexes can be
_REACH = 20  # the furthest from its apex that a swing can begin or end
_LEG = 7  # of steady running either side, averaged for the entry and the exit
_QUICK = 8  # half of the second and a half in which the direction must change
_RUN_UP = 10  # the player must still be running this close to the apex

_LEAST_SWING_M_S2 = 2.0  # above what GPS wander makes, and half of a gentle real turn
_VALLEY = 0.8  # between two turns, the swing falls to this share of the lesser
_SWING_ENDS = 0.4  # the share of its peak acceleration at which a swing has ended
_STILL_CURVING = 0.6
_LEAST_EXIT_M_S = 1.0  # slower is a stop, and has no direction
_ARC_RADIUS_M = (5.5, 9.0)  # tighter is a turn and wider an arc; between, an arc is one that keeps curving
_KEEPS_CURVING = 0.5


@dataclass(frozen=True)
class _Motion:
    """The track at an even 10 Hz, with enough NaN around each run that no window reaches the next."""

    time_s: Floats
    velocity: Points
    steady: Points  # the velocity, smoothed
    swing: Floats  # m/s², positive to the left

    @cached_property
    def rate(self) -> Floats:
        """Of turning, in radians a second."""
        return self.swing / np.maximum(np.abs(self.steady), _LEAST_EXIT_M_S / 2)


def find_turns(track: Track, thresholds: Thresholds) -> Events:
    """Each turn's apex, angle, side and speeds."""
    motion = _motion(track)
    apexes, peaks = _apexes(motion, _peaks(np.abs(motion.swing)))
    swings = _swings(motion, peaks)
    entry, leaving = _legs(motion, swings)

    change = np.angle(leaving * entry.conj())
    left = swings.reduce(np.add, motion.swing) > 0
    # A loop that comes round past a full reversal would otherwise read as a turn the other way.
    looped = (left != (change > 0)) & (np.abs(change) > 0.75 * np.pi)
    angle_deg = np.where(looped, 180.0, np.degrees(np.abs(change)))
    left = np.where(looped, left, change > 0)

    turns = (
        (angle_deg > thresholds.turn_angle_deg)
        & (_quick_angle_deg(motion, apexes) > 0.9 * min(thresholds.turn_angle_deg, 45))
        & (np.abs(entry) >= thresholds.turn_entry_m_s)
        & (np.abs(leaving) >= min(_LEAST_EXIT_M_S, thresholds.turn_entry_m_s))
        & _ran_into(track, motion, apexes, thresholds.turn_entry_m_s)
        & ~_is_arc(motion, apexes)
    )
    apex_s = motion.time_s[_half_way(motion, swings, entry, leaving)]
    apex_s = np.where(np.isnan(apex_s), motion.time_s[apexes], apex_s)
    rows = np.minimum(np.searchsorted(track.time_s, apex_s - 1e-6), len(track.time_s) - 1)
    margins = [
        angle_deg / thresholds.turn_angle_deg,
        np.abs(entry) / thresholds.turn_entry_m_s,
        np.abs(motion.swing[apexes]) / _LEAST_SWING_M_S2,
    ]
    # A half at any of the limits, 1 when half as much again as all of them; halved if the apex was not seen.
    confidence = np.clip(np.min(margins, axis=0) - 0.5, 0.5, 1) * np.where(track.bridged[rows], 0.5, 1)
    return events_of(
        "turn",
        time_s=apex_s,
        end_s=np.fmax(motion.time_s[swings.last], apex_s),
        x_m=track.position_m[rows].real,
        y_m=track.position_m[rows].imag,
        side=np.where(left, "left", "right").tolist(),
        angle_deg=angle_deg,
        entry_speed_m_s=np.abs(entry),
        exit_speed_m_s=np.abs(leaving),
        confidence=confidence,
    ).filter(turns)


def _motion(track: Track) -> _Motion:
    time_s, channels = resampled(track.time_s, track.velocity_m_s[None], _STEP_S, track.max_gap_s)
    velocity: Points = channels[0]
    edges = np.concatenate([[0], np.flatnonzero(np.diff(time_s) > 1.5 * _STEP_S) + 1, [len(time_s)]])
    padding = np.repeat(edges, _REACH + 2 * _LEG)
    time_s, velocity = np.insert(time_s, padding, np.nan), np.insert(velocity, padding, NOWHERE)
    steady = smooth(velocity, gaussian(_SMOOTHING_S, _STEP_S), runs_where(np.isfinite(velocity)))
    # |Δv|² = (Δ|v|)² + 2(|v₀||v₁| − v₀·v₁): the second term is what turning adds.
    both = steady[2 * _LAG :] * steady[: -2 * _LAG].conj()
    size = np.sqrt(2 * np.maximum(np.abs(both) - both.real, 0)) / (2 * _LAG * _STEP_S)
    return _Motion(time_s, velocity, steady, np.pad(np.nan_to_num(np.copysign(size, both.imag)), _LAG))


def _peaks(size: Floats) -> Ints:
    """Local maxima that a valley separates from any higher neighbour."""
    inner = size[1:-1]
    peaks = np.flatnonzero((inner >= size[:-2]) & (inner > size[2:]) & (inner >= _LEAST_SWING_M_S2)) + 1
    while len(peaks) > 1:
        heights = size[peaks]
        valleys = np.minimum.reduceat(size, peaks)[:-1]
        same = (np.diff(peaks) < _APART) | (valleys > _VALLEY * np.minimum(heights[1:], heights[:-1]))
        if not same.any():
            break
        falls = heights[1:] <= heights[:-1]
        peaks = peaks[~(np.append(same & ~falls, False) | np.append(False, same & falls))]
    return peaks


def _apexes(motion: _Motion, peaks: Ints) -> tuple[Ints, Runs]:
    """Each turn's apex, and its first and last peak.

    A player who slows right down through one rounded turn makes two peaks, and turns fastest between them.
    """
    if len(peaks) < 2:
        return peaks, Runs(peaks, peaks + 1)
    between = (peaks[:-1] + peaks[1:]) // 2
    rate = motion.rate
    ends = np.minimum(rate[between] / rate[peaks[:-1]], rate[between] / rate[peaks[1:]])
    turns = runs_joined((np.diff(peaks) <= _REACH) & (ends > _VALLEY))
    first, last = peaks[turns.start], peaks[turns.last]
    return (first + last) // 2, Runs(first, last + 1)


def _around(values: np.ndarray, rows: Ints, first: int, last: int) -> np.ndarray:
    """For each row, the values from offset `first` to `last`, in that order."""
    way = 1 if last >= first else -1
    return values[rows[:, None] + np.arange(first, last + way, way)]


def _swings(motion: _Motion, peaks: Runs) -> Runs:
    """The samples over which the acceleration at each turn's peaks keeps up."""
    accel = np.gradient(motion.steady)
    ends = []
    for way, peak in ((-1, peaks.start), (1, peaks.last)):
        push = (motion.steady[peak + _LAG] - motion.steady[peak - _LAG])[:, None] / (2 * _LAG)
        along = (_around(accel, peak, way, way * _REACH) * push.conj()).real
        # In a rounded turn the push comes round with the player, but the rate of turning keeps up.
        curving = _around(motion.rate, peak, way * 2, way * (_REACH + 1)) / motion.rate[peak, None]
        ended = ~((along > _SWING_ENDS * np.abs(push) ** 2) | (curving > _STILL_CURVING))
        ended[:, -1] = True
        ends.append(peak + way * (1 + np.argmax(ended, axis=1)))
    first, last = ends
    for i in np.flatnonzero(last[:-1] > first[1:]):  # one runs into the next: they part at the calmest point
        one, next_one = peaks.last[i], peaks.start[i + 1]
        calmest = one + np.argmin(np.abs(motion.swing[one:next_one]))
        last[i] = first[i + 1] = np.clip(calmest, max(first[i + 1], one), min(last[i], next_one))
    return Runs(first, last + 1)


def _legs(motion: _Motion, swings: Runs) -> tuple[Points, Points]:
    """The mean velocity before and after each swing, short of the swings either side."""
    rests = swings.start[1:] - swings.last[:-1]

    def mean(edge: Ints, way: int, room: Ints) -> Points:
        leg = _around(motion.velocity, edge, -way, way * (_LEG + 1))
        known = np.isfinite(leg) & (np.arange(_LEG + 3) <= room[:, None] + 2)
        return np.where(known, leg, 0).sum(axis=1) / np.maximum(known.sum(axis=1), 1)

    size = len(swings)
    return mean(swings.start, -1, np.append(_LEG, rests)[:size]), mean(
        swings.last, 1, np.append(rests, _LEG)[:size]
    )


def _half_way(motion: _Motion, swings: Runs, entry: Points, leaving: Points) -> Ints:
    """The sample at which the direction of travel is as near the exit's as the entry's."""
    back = np.exp(-1j * np.angle(entry)) - np.exp(-1j * np.angle(leaving))
    rows = np.minimum(swings.start[:, None] + np.arange(3 * _REACH), swings.last[:, None])
    lean = np.nan_to_num(np.abs((motion.steady[rows] * back[:, None]).real), nan=np.inf)
    return rows[np.arange(len(rows)), np.argmin(lean, axis=1)]


def _quick_angle_deg(motion: _Motion, apexes: Ints) -> Floats:
    """The most that the direction changes within the allowed time around each apex."""
    before, after = _around(motion.steady, apexes, -1, -_QUICK), _around(motion.steady, apexes, 1, _QUICK)
    return np.degrees(np.fmax.reduce(np.abs(np.angle(after * before.conj())), axis=1))


def _ran_into(track: Track, motion: _Motion, apexes: Ints, entry_m_s: float) -> Mask:
    """Not a turn out of a walk, nor positions that wander while the device's own speed says standing."""
    run_up = np.fmax.reduce(np.abs(_around(motion.steady, apexes, -_RUN_UP, 0)), axis=1)
    apex_s = motion.time_s[apexes]
    # Wide, because some devices' speed runs half a second late.
    nearby = Runs(np.searchsorted(track.time_s, apex_s - 2), np.searchsorted(track.time_s, apex_s + 0.5))
    return (run_up >= entry_m_s) & (nearby.reduce(np.maximum, track.speed_m_s) >= 0.85 * entry_m_s)


def _is_arc(motion: _Motion, apexes: Ints) -> Mask:
    swing = motion.swing[apexes]
    radius_m = np.abs(motion.steady[apexes - _LAG] * motion.steady[apexes + _LAG] / swing)
    core = _around(motion.swing, apexes, -_LAG, _LAG).mean(axis=1)
    flanks = [_around(motion.swing, apexes, way * _QUICK, way * 2 * _QUICK).mean(axis=1) for way in (-1, 1)]
    keeps_curving = np.maximum(*(flank * np.sign(swing) for flank in flanks)) > _KEEPS_CURVING * np.abs(core)
    return (radius_m > _ARC_RADIUS_M[1]) | ((radius_m > _ARC_RADIUS_M[0]) & keeps_curving)
