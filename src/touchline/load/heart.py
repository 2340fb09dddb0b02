"""Heart-rate load."""

import numpy as np

from touchline.core.recording import HeartRate
from touchline.load.running import Totals
from touchline.signal.cells import Cells
from touchline.signal.stamps import typical_step

_MAX_GAP_S = 5.0  # a pulse changes slowly, and straps drop beats


class HeartLoad:
    def __init__(self, heart: HeartRate, zones: tuple[float, ...], max_bpm: float | None) -> None:
        self._bpm = heart.bpm
        self._edges_bpm = np.sort(zones) * max_bpm - 1e-6 if max_bpm else None
        self._cells = Cells.around(heart.time_s, max(_MAX_GAP_S, min(2.5 * typical_step(heart.time_s), 60)))

    def totals(self, start_s: float, end_s: float) -> Totals:
        rows, seconds = self._cells.within(start_s, end_s)
        covered_s, bpm = seconds.sum(), self._bpm[rows]
        if covered_s <= 0:
            return {}
        totals: Totals = {
            "heart_rate_coverage": min(covered_s / (end_s - start_s), 1.0),
            "mean_heart_rate_bpm": (bpm * seconds).sum() / covered_s,
            "peak_heart_rate_bpm": float(bpm.max()),
        }
        if self._edges_bpm is not None:
            by_zone = np.bincount(np.searchsorted(self._edges_bpm, bpm), seconds, len(self._edges_bpm) + 1)[
                1:
            ]
            totals |= {f"heart_zone_{zone}_time_s": time for zone, time in enumerate(by_zone, 1)}
            # Edwards' training impulse: minutes in each zone times the zone's number.
            totals["heart_rate_load"] = (by_zone * np.arange(1, len(by_zone) + 1)).sum() / 60
        return totals
