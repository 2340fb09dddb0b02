"""The stretch of time that each sample stands for. Totals are sums over these."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from touchline.core.arrays import Floats, Mask
from touchline.signal.runs import Runs, runs_where


@dataclass(frozen=True)
class Cells:
    """Each sample reaches half-way to its neighbours, and not at all into a gap."""

    begin_s: Floats
    end_s: Floats
    joined: Mask

    @classmethod
    def around(cls, time_s: Floats, max_gap_s: float) -> Self:
        steps = np.diff(time_s)
        joined = steps <= max_gap_s
        half = np.where(joined, steps / 2, 0.0)
        begin, end = time_s.copy(), time_s.copy()
        begin[1:] -= half
        end[:-1] += half
        return cls(begin, end, joined)

    def within(self, start_s: float, end_s: float) -> tuple[slice, Floats]:
        """The samples that reach into a window, and the seconds that each has there."""
        rows = slice(np.searchsorted(self.end_s, start_s, "right"), np.searchsorted(self.begin_s, end_s))
        return rows, np.minimum(self.end_s[rows], end_s) - np.maximum(self.begin_s[rows], start_s)

    def durations(self, runs: Runs) -> Floats:
        return self.end_s[runs.last] - self.begin_s[runs.start]

    def spells(self, condition: Mask, at_least_s: float, step_s: float) -> Runs:
        """Runs in which a condition holds for a least time, give or take jitter in the stamps."""
        runs = runs_where(condition, self.joined)
        return runs[self.durations(runs) >= at_least_s - step_s / 4]

    def integral(self, rate: Floats) -> tuple[Floats, Floats]:
        """Times, and the running total of a rate at them: a curve to interpolate."""
        total = np.cumsum(rate * (self.end_s - self.begin_s))
        resumes = np.append(0, np.flatnonzero(~self.joined) + 1)
        carried = np.append(0.0, total[resumes[1:] - 1])
        return np.insert(self.end_s, resumes, self.begin_s[resumes]), np.insert(total, resumes, carried)
