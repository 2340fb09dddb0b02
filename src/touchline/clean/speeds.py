"""Speeds that a player cannot have had."""

import numpy as np

from touchline.core.arrays import Floats, Mask
from touchline.signal.runs import Runs, near_steps, runs_joined, runs_where
from touchline.signal.smooth import median_around

FASTEST_M_S = 12.5  # just over the fastest that anyone has run
_SPIKE_S = 0.3  # shorter than the half second for which a real top speed is held
_SPIKE_M_S = 1.5
_RIDE_S = 3.0
_RIDE_FROM_M_S = 2.0

_SUDDEN_M_S2 = 25.0  # over twice what anyone can brake at
_GLITCH_S = 2.0
STOPPED_M_S = 0.01
_RUNNING_M_S = 2.0
_UNSEEN_M_S = 5.0  # a real burst shows in the positions, however they blur it
# Under a reading of 0, this much running, or this far at a walk, is more than a standing player's wander.
_STALL_S, _STALL_SHARE = 5.0, 0.03
_STALL_M, _WALKING_M_S = 6.0, 1.0


def speed_spikes(speed_m_s: Floats, step_s: float) -> Mask:
    """Readings that are impossible, leave their neighbours for under half a second, or blink to 0."""
    spikes = (speed_m_s < 0) | (speed_m_s > FASTEST_M_S)
    half = min(max(int(_SPIKE_S / step_s + 0.1), 1), len(speed_m_s) - 1)
    tolerance = max(_SPIKE_M_S, 6 * step_s)  # a slow unit sees real changes between two samples
    sudden = np.abs(np.diff(speed_m_s)) > tolerance / 2
    if sudden.any():
        suspects = np.flatnonzero(near_steps(sudden, half))
        spikes[suspects] |= np.abs(speed_m_s[suspects] - median_around(speed_m_s, suspects, half)) > tolerance
        glitches = _glitches(speed_m_s, step_s)
        spikes |= glitches[glitches.reduce(np.maximum, speed_m_s) < STOPPED_M_S].mask(len(spikes))
    return spikes


def rides(speed_m_s: Floats, step_s: float) -> Mask:
    """Spells in a vehicle: faster than anyone runs, with the speeding up and slowing down around that."""
    too_fast = runs_where(speed_m_s > FASTEST_M_S)
    sustained = too_fast[too_fast.lengths * step_s > _RIDE_S].mask(len(speed_m_s))
    if not sustained.any():
        return sustained
    spells = runs_where(speed_m_s > _RIDE_FROM_M_S)
    share = spells.reduce(np.add, sustained.astype(float)) / spells.lengths
    return spells[share > 0.25].mask(len(speed_m_s)) | sustained


def contradicted(device_m_s: Floats, path_m_s: Floats, step_s: float) -> Mask:
    """Where the positions show that the device's speed has stalled at 0, or leapt with no one moving."""
    zeros = runs_where(device_m_s < STOPPED_M_S)
    running_s = zeros.reduce(np.add, (path_m_s > _RUNNING_M_S) * step_s)
    seconds, metres = zeros.lengths * step_s, zeros.reduce(np.add, np.nan_to_num(path_m_s) * step_s)
    stalls = zeros[
        (running_s >= np.maximum(_STALL_S, _STALL_SHARE * seconds))
        | (metres > np.maximum(_STALL_M, _WALKING_M_S * seconds))
    ]
    leaps = _glitches(device_m_s, step_s)
    leaps = leaps[leaps.reduce(np.add, device_m_s - path_m_s) > _UNSEEN_M_S * leaps.lengths]
    return stalls.mask(len(device_m_s)) | leaps.mask(len(device_m_s))


def _glitches(speed_m_s: Floats, step_s: float) -> Runs:
    """Brief stretches that both begin and end with a change that no one could make."""
    pieces = runs_joined(~(np.abs(np.diff(speed_m_s)) > _SUDDEN_M_S2 * max(step_s, 0.1)))
    inside = (pieces.start > 0) & (pieces.stop < len(speed_m_s))
    return pieces[inside & (pieces.lengths * step_s <= _GLITCH_S)]
