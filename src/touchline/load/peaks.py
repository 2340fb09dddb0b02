"""Peak demands: the most of something in any window of a given length."""

import numpy as np

from touchline.core.arrays import Floats

PEAK_MINUTES = (1, 3, 5)


def most_in_window(curve: tuple[Floats, Floats], start_s: float, end_s: float, window_s: float) -> float:
    """The largest rise of a running total over a window that lies within `start_s` to `end_s`."""
    times, totals = curve
    last = max(end_s - window_s, start_s)
    inner = slice(*np.searchsorted(times, [start_s, last]))
    rises = np.interp(times[inner] + window_s, times, totals) - totals[inner]
    ends = np.interp([start_s, start_s + window_s, last, last + window_s], times, totals)
    return float(max(rises.max(initial=0), ends[1] - ends[0], ends[3] - ends[2]))


def most_events_in_window(time_s: Floats, window_s: float) -> int:
    """`time_s` is sorted."""
    return int((np.searchsorted(time_s, time_s + window_s) - np.arange(len(time_s))).max(initial=0))
