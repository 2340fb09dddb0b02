"""Peak demands: the most of something in any window of a given length."""

import numpy as np

from touchline.core.arrays import Floats

PEAK_MINUTES = (1, 3, 5)


class RollingTotal:
    """How much a running total rises over the window that begins at each of its times."""

    def __init__(self, curve: tuple[Floats, Floats], window_s: float) -> None:
        self._times, self._totals = curve
        self._window_s = window_s
        self._rises = np.interp(self._times + window_s, *curve) - self._totals

    def peak(self, start_s: float, end_s: float) -> float:
        """The largest rise over a window that lies within `start_s` to `end_s`."""
        starts = np.array([start_s, max(end_s - self._window_s, start_s)])
        at_ends = np.diff(np.interp([starts, starts + self._window_s], self._times, self._totals), axis=0)
        return float(self._rises[slice(*np.searchsorted(self._times, starts))].max(initial=at_ends.max()))


def most_events_in_window(time_s: Floats, window_s: float) -> int:
    """`time_s` is sorted."""
    return int((np.searchsorted(time_s, time_s + window_s) - np.arange(len(time_s))).max(initial=0))
