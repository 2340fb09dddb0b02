"""How noisy a speed is, and so how much it must be smoothed."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from touchline.core.arrays import Floats
from touchline.signal.runs import Runs
from touchline.signal.smooth import gaussian, smooth

_SMOOTHING_S = (0.07, 0.31)
_USUAL_WOBBLE_M_S = (0.012, 0.06)  # at which the least and the most smoothing are used
_MOVING_M_S = 1.0
_ENOUGH_SAMPLES = 5_000


@dataclass(frozen=True)
class Noise:
    """The speed's wobble from sample to sample while moving: its median, and its 90th percentile."""

    usual_m_s: float
    high_m_s: float

    @classmethod
    def of(cls, speed_m_s: Floats, step_s: float, runs: Runs) -> Self:
        wobble = np.abs(speed_m_s - smooth(speed_m_s, gaussian(0.1, step_s), runs))
        wobble = wobble[(speed_m_s > _MOVING_M_S) & np.isfinite(wobble)]
        wobble = wobble[:: len(wobble) // _ENOUGH_SAMPLES | 1]
        return cls(*np.quantile(wobble, [0.5, 0.9])) if len(wobble) else cls(0.0, 0.0)

    @property
    def negligible(self) -> bool:
        return self.usual_m_s <= _USUAL_WOBBLE_M_S[0] and self.high_m_s <= _USUAL_WOBBLE_M_S[1]

    @property
    def smoothing_s(self) -> float:
        """The σ of the smoothing after which the speed can be differentiated.

        Some vendors export speed already filtered and others raw. One filter for both would erase the
        first's efforts or count the second's noise, so it follows the noise that is left.
        """
        return round(float(np.interp(self.usual_m_s, _USUAL_WOBBLE_M_S, _SMOOTHING_S)), 2)
