"""Turns counted by angle band and side."""

import numpy as np
import polars as pl

from touchline.core.events import Events
from touchline.core.track import Track
from touchline.load.running import Totals
from touchline.signal.cells import Cells

BANDS_DEG = ((45, 90), (90, 135), (135, 180))
SIDES = ("left", "right")
COUNT_COLUMNS = (
    "turns",
    *(f"turns_{side}" for side in SIDES),
    *(f"turns_{low}_{high}{side}" for low, high in BANDS_DEG for side in ("", "_left", "_right")),
)


def band() -> pl.Expr:
    """An event's band, as `45_90`. Blank for other events, and for a turn under 45°."""
    angle = pl.col("angle_deg")
    return pl.coalesce(
        pl.when(angle >= low).then(pl.lit(f"{low}_{high}")) for low, high in reversed(BANDS_DEG)
    )


class TurnCounts:
    def __init__(self, turns: Events, track: Track, cells: Cells) -> None:
        self._cells, self._placed = cells, np.isfinite(track.position_m.real)
        self._time_s = turns["time_s"].to_numpy()
        sides, bands = turns["side"].to_numpy(), turns.select(band()).to_series().to_numpy()
        self._members = {"turns": np.ones(len(turns), bool)} | {f"turns_{s}": sides == s for s in SIDES}
        for name in (f"{low}_{high}" for low, high in BANDS_DEG):
            self._members[f"turns_{name}"] = bands == name
            self._members |= {f"turns_{name}_{s}": (bands == name) & (sides == s) for s in SIDES}

    def totals(self, start_s: float, end_s: float) -> Totals:
        samples, seconds = self._cells.within(start_s, end_s)
        if (placed_s := seconds[self._placed[samples]].sum()) <= 0:
            return {}  # with no position in the window, the count is unknown
        rows = slice(*np.searchsorted(self._time_s, [start_s, end_s]))
        counts = {name: int(members[rows].sum()) for name, members in self._members.items()}
        return {"turn_coverage": min(placed_s / (end_s - start_s), 1.0), **counts}
