"""Speeds that a player cannot have had, and how much smoothing the rest need."""

import numpy as np

from touchline.core.arrays import Floats, Mask
from touchline.signal.runs import Runs, runs_where
from touchline.signal.smooth import gaussian, median_around, smooth

FASTEST_M_S = 12.5  # just over the fastest that anyone has run
_SPIKE_S = 0.3  # shorter than the half second for which a real top speed is held
_SPIKE_M_S = 1.5
_RIDE_S = 3.0
_RIDE_FROM_M_S = 2.0

_SMOOTHING_S = (0.07, 0.31)
_ROUGHNESS_M_S = (0.012, 0.06)  # at which the least and the most smoothing are used
_MOVING_M_S = 1.0


def speed_spikes(speed_m_s: Floats, step_s: float) -> Mask:
    """Readings that are impossible, or that leave their neighbours for under half a second."""
    spikes = (speed_m_s < 0) | (speed_m_s > FASTEST_M_S)
    half = min(max(int(_SPIKE_S / step_s + 0.1), 1), len(speed_m_s) - 1)
    tolerance = max(_SPIKE_M_S, 6 * step_s)  # a slow unit sees real changes between two samples
    sudden = np.abs(np.diff(speed_m_s)) > tolerance / 2
    if sudden.any():
        suspects = np.flatnonzero(np.convolve(np.append(sudden, False), np.ones(2 * half + 1))[half:-half])
        spikes[suspects] |= np.abs(speed_m_s[suspects] - median_around(speed_m_s, suspects, half)) > tolerance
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


def smoothing_needed(speed_m_s: Floats, step_s: float, runs: Runs) -> float:
    """The σ, in seconds, of the smoothing after which this speed can be differentiated.

    Some vendors export speed already filtered and others raw. One filter for both would erase the
    first's efforts or count the second's noise, so it follows the noise that is left.
    """
    return round(float(np.interp(_roughness(speed_m_s, step_s, runs), _ROUGHNESS_M_S, _SMOOTHING_S)), 2)


def _roughness(speed_m_s: Floats, step_s: float, runs: Runs) -> float:
    """The usual size of the speed's wobble from sample to sample, while moving."""
    wobble = np.abs(speed_m_s - smooth(speed_m_s, gaussian(0.1, step_s), runs))
    wobble = wobble[(speed_m_s > _MOVING_M_S) & np.isfinite(wobble)]
    return float(np.median(wobble)) if len(wobble) else 0.0
