"""Which rows hold a position, and where that is in metres."""

from dataclasses import dataclass

import numpy as np

from touchline.core.arrays import NOWHERE, Floats, Mask, Points
from touchline.core.errors import RecordingError
from touchline.core.recording import Fixes
from touchline.signal.geodesy import Frame
from touchline.signal.runs import runs_joined, runs_where
from touchline.signal.stamps import typical_step

_LEAST_SATELLITES = 4  # fewer cannot give a fix; 0 means "not reported" in STATSports files
_NEAR_ORIGIN_M = 1.5
_LONGEST_HOLD_S = 1.5
_FIT_POINTS = 2_000


@dataclass(frozen=True)
class Positions:
    points: Points  # NaN where there is none
    frame: Frame | None  # None: the points are the file's own x and y
    no_fix: Mask  # rows in which the unit wrote something other than a position


def find_positions(fixes: Fixes) -> Positions:
    """From x and y where the file has them, as they have more digits; else from latitude and longitude."""
    size = len(fixes.time_s)
    no_fix = np.zeros(size, bool)
    if fixes.satellites is not None and (fixes.satellites >= _LEAST_SATELLITES).any():
        no_fix = (fixes.satellites > 0) & (fixes.satellites < _LEAST_SATELLITES)
    has_xy = any(axis is not None and (np.abs(axis) > 0).any() for axis in (fixes.x_m, fixes.y_m))

    on_earth = np.zeros(size, bool)
    if fixes.lat is not None and fixes.lon is not None:
        lat, lon = np.abs(fixes.lat), np.abs(fixes.lon)
        zeros = (lat < 1e-3) & (lon < 1e-3) | (lat == 0) | (lon == 0)
        on_earth = (lat <= 90) & (lon <= 360) & ~zeros & ~no_fix
        if not has_xy and np.count_nonzero((lat > 90) | (lon > 360)) > max(on_earth.sum(), 1):
            raise RecordingError(
                "its latitudes are not degrees. Check that latitude and longitude are not swapped or scaled."
            )
        if on_earth.any() or not has_xy:
            no_fix |= ~on_earth & np.isfinite(lat + lon)
        if not has_xy and on_earth.any():
            frame = Frame.amid(fixes.lat[on_earth], fixes.lon[on_earth])
            points = np.where(on_earth, frame.project(fixes.lat, fixes.lon), NOWHERE)
            return Positions(points, frame, no_fix)

    points = np.full(size, NOWHERE)
    if fixes.x_m is not None and fixes.y_m is not None:
        points.real, points.imag = fixes.x_m, fixes.y_m
        no_fix |= _written_zeros(points)
        points[no_fix | np.isnan(points)] = NOWHERE
    return Positions(points, None, no_fix)


def tie_to_earth(points: Points, fixes: Fixes) -> tuple[Points, Frame | None]:
    """The frame that a file's own x and y are in, fitted to its latitudes and longitudes.

    Mirrored axes are flipped, so that left is left.
    """
    if fixes.lat is None or fixes.lon is None:
        return points, None
    both = np.flatnonzero(
        np.isfinite(points) & (np.abs(fixes.lat) <= 90) & (np.abs(fixes.lon) <= 360) & (fixes.lat != 0)
    )
    both = both[:: len(both) // _FIT_POINTS + 1]
    if not len(both):
        return points, None
    flat = Frame.amid(fixes.lat[both], fixes.lon[both])
    earth = flat.project(fixes.lat[both], fixes.lon[both])
    near = np.abs(earth) < 2_000
    earth, own = earth[near], points[both][near]
    straight, mirrored = (np.vdot(p - p.mean(), earth - earth.mean()) for p in (own, own.conj()))
    if abs(mirrored) > 1.001 * abs(straight):
        points, own, straight = points.conj(), own.conj(), mirrored
    axis = complex(np.exp(1j * np.angle(straight)))
    return points, Frame(flat.lat, flat.lon, complex(own.mean() - earth.mean() / axis), axis)


def held_rows(time_s: Floats, points: Points) -> Mask:
    """Rows that only carry the last fix forward, in a file with more rows than fixes."""
    held = np.zeros(len(points), bool)
    same = points[1:] == points[:-1]
    if np.count_nonzero(same) < 0.4 * len(same):
        return held
    runs = runs_joined(same)
    moves = np.nan_to_num(np.abs(np.diff(points[runs.start]))).clip(max=5.0)
    if np.count_nonzero(moves) < 3:
        return held
    # Weighted by movement, because a player at rest repeats a position for another reason.
    rows_a_fix = int(np.quantile(runs.lengths[:-1], 0.5, weights=moves, method="inverted_cdf"))
    if rows_a_fix < 2 or rows_a_fix * typical_step(time_s) > _LONGEST_HOLD_S:
        return held
    place = np.arange(len(points)) - np.repeat(runs.start, runs.lengths)
    left = np.repeat(runs.lengths, runs.lengths) - place
    return (place > 0) & ((place % rows_a_fix != 0) | (left <= rows_a_fix // 2))


def _written_zeros(points: Points) -> Mask:
    """Runs of (0, 0) that the player did not walk into or out of."""
    zeros = runs_where(points == 0)
    distance = np.abs(np.pad(points, 1, constant_values=NOWHERE))
    nearest = np.fmin(distance[zeros.start], distance[zeros.stop + 1])
    return zeros[~(nearest < _NEAR_ORIGIN_M)].mask(len(points))
