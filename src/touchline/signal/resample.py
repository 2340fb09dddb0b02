"""Putting samples where there were none."""

import numpy as np

from touchline.core.arrays import NOWHERE, Floats, Mask, Points
from touchline.signal.runs import Runs, runs_joined
from touchline.signal.smooth import Values

_SLOPE_S = 0.3  # long enough to average out noise, short enough to be the slope at the gap's edge


def fill_times(time_s: Floats, step_s: float, max_gap_s: float) -> Floats:
    """The same times, with evenly spaced ones added where samples are missing for up to `max_gap_s`."""
    steps = np.diff(time_s)
    parts = np.where(steps <= max_gap_s, np.maximum(np.rint(steps / step_s), 1), 1).astype(np.intp)
    if parts.sum() == len(steps):
        return time_s
    index = np.append(0, np.cumsum(parts))
    return np.interp(np.arange(index[-1] + 1), index, time_s)


def reachable(at_s: Floats, time_s: Floats, max_gap_s: float) -> Mask:
    """Which of the sorted times `at_s` are on a sample or inside a short gap."""
    runs = runs_joined(np.diff(time_s) <= max_gap_s)
    first, last = time_s[runs.start], time_s[runs.last]
    return Runs(np.searchsorted(at_s, first), np.searchsorted(at_s, last, "right")).mask(len(at_s))


def bridge_line(at_s: Floats, time_s: Floats, values: Values, max_gap_s: float) -> Values:
    """Values at other times: a straight line across short gaps, NaN in long ones."""
    if len(at_s) == len(time_s) and np.array_equal(at_s, time_s):
        return values
    bridged: Values = np.interp(at_s, time_s, values)
    bridged[~reachable(at_s, time_s, max_gap_s)] = NOWHERE if np.iscomplexobj(values) else np.nan
    return bridged


def bridge_curve(at_s: Floats, time_s: Floats, points: Points, step_s: float, max_gap_s: float) -> Points:
    """As `bridge_line`, along a cubic that leaves and rejoins the path at the path's own velocity.

    A straight line would put a corner, and so a false acceleration, at each end of a gap.
    """
    bridged = bridge_line(at_s, time_s, points, max_gap_s)
    if len(at_s) == len(time_s):
        return bridged
    left = np.clip(np.searchsorted(time_s, at_s, "right") - 1, 0, len(time_s) - 2)
    inside = np.flatnonzero((at_s > time_s[left]) & np.isfinite(bridged))
    left = left[inside]
    width = time_s[left + 1] - time_s[left]
    chord = points[left + 1] - points[left]
    reach = max(1, round(_SLOPE_S / step_s))

    def bend(near: np.ndarray, far: np.ndarray) -> Points:
        far = np.clip(far, 0, len(time_s) - 1)
        lapse = time_s[far] - time_s[near]
        usable = (lapse != 0) & (np.abs(lapse) <= max_gap_s)
        return np.where(usable, (points[far] - points[near]) * width / np.where(usable, lapse, 1) - chord, 0)

    u = (at_s[inside] - time_s[left]) / width
    bridged[inside] += (
        u * (1 - u) * ((1 - u) * bend(left, left - reach) - u * bend(left + 1, left + 1 + reach))
    )
    return bridged


def resampled(time_s: Floats, channels: Values, step_s: float, max_gap_s: float) -> tuple[Floats, Values]:
    """Each row of `channels` at an even step, within each unbroken run."""
    runs = runs_joined(np.diff(time_s) <= max_gap_s)
    counts = (runs.spans(time_s) / step_s + 1e-3).astype(np.intp) + 1
    place = np.arange(counts.sum()) - np.repeat(np.cumsum(counts) - counts, counts)
    at_s = np.minimum(
        np.repeat(time_s[runs.start], counts) + place * step_s, np.repeat(time_s[runs.last], counts)
    )
    return at_s, np.stack([np.interp(at_s, time_s, values) for values in channels])
