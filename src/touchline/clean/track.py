"""From the samples worth believing to a track: gaps bridged, then velocity, speed and acceleration."""

from dataclasses import dataclass

import numpy as np

from touchline.clean.screening import Screened, too_fast
from touchline.clean.speeds import FASTEST_M_S, rides, smoothing_needed
from touchline.clean.stamps import gap_limit
from touchline.core.arrays import NOWHERE, Floats, Mask, Points
from touchline.core.findings import Finding, counted
from touchline.core.thresholds import Thresholds
from touchline.core.track import Track
from touchline.signal.resample import bridge_curve, bridge_line, fill_times
from touchline.signal.runs import runs_where
from touchline.signal.smooth import derivative, gaussian, low_pass, smooth_with_slope
from touchline.signal.stamps import typical_step

_HIGHEST_RATE_HZ = 100  # more says nothing new about a person's path, and costs its square to filter
_RUNNING_M_S = 2.0
_SLOW_STEP_S = 0.3


@dataclass(frozen=True)
class _Path:
    position_m: Points
    velocity_m_s: Points
    raw_speed_m_s: Floats
    bridged: Mask
    rate_hz: float


def build_track(rows: Screened, thresholds: Thresholds) -> tuple[Track | None, list[Finding]]:
    fixed, measured = np.isfinite(rows.points), np.isfinite(rows.speed_m_s)
    known = rows.time_s[fixed | measured]
    step = typical_step(known)
    if np.isnan(step):
        return None, []
    if (every := round(1 / step / _HIGHEST_RATE_HZ)) > 1:
        known, step = known[::every], step * every
    max_gap = gap_limit(step, thresholds.max_gap_s)
    time_s = fill_times(known, step, max_gap)
    joined = np.diff(time_s) <= max_gap

    path = _path(time_s, step, joined, rows, fixed, thresholds)
    # Across two slow steps a velocity cuts the corner; the steps themselves do not.
    path_speed = np.abs(path.velocity_m_s if step < _SLOW_STEP_S else path.raw_speed_m_s)
    impossible = rides(path_speed, step) | (path_speed > FASTEST_M_S)
    path_speed[impossible] = np.nan
    speed, findings = path_speed, []
    if measured.sum() > 1:
        device = bridge_line(time_s, rows.time_s[measured], rows.speed_m_s[measured], max_gap)
        # Some units write 0 when they lose the speed but keep the position.
        stalled = runs_where((device == 0) & (path_speed > _RUNNING_M_S))
        lacking = np.isnan(device) | stalled[stalled.spans(time_s) > 1].mask(len(time_s))
        speed = np.where(lacking, path_speed, device)
        borrowed = lacking & np.isfinite(speed)
        detail = "Where the speed column has no reading, speed is taken from positions."
        findings += counted("speed_from_positions", detail, len(runs_where(borrowed)), borrowed.sum() * step)
    findings += too_fast(impossible & np.isnan(speed), step)

    runs = runs_where(np.isfinite(speed), joined)
    runs = runs[runs.lengths > 1]
    if not len(runs):
        return None, findings
    sigma = thresholds.accel_smoothing_s
    if sigma is None:
        sigma = smoothing_needed(speed if measured.sum() > 1 else path.raw_speed_m_s, step, runs)
    source = "the device" if measured.sum() > 1 else "positions"
    detail = f"{1 / step:.3g} Hz; speed from {source}, smoothed by {sigma:g} s for acceleration."

    rate = {"speed": speed, "path": path_speed, "raw_path": path.raw_speed_m_s}[thresholds.distance_from]
    speed_m_s = speed.astype(np.float32)
    track = Track(
        time_s,
        path.position_m,
        path.velocity_m_s.astype(np.complex64),
        speed_m_s,
        derivative(speed, time_s, gaussian(sigma, step), runs).astype(np.float32),
        speed_m_s if rate is speed else np.where(np.isfinite(rate), rate, speed).astype(np.float32),
        path.bridged,
        rate_hz=1 / step,
        position_rate_hz=path.rate_hz,
        max_gap_s=max_gap,
    )
    findings += [Finding("method", detail), *_bridges(known, step, max_gap)]
    return track.take(runs.mask(len(time_s))), findings


def _path(
    time_s: Floats, step_s: float, joined: Mask, rows: Screened, fixed: Mask, thresholds: Thresholds
) -> _Path:
    fix_times, shift = rows.time_s[fixed], rows.shift_m[fixed]
    fix_step = typical_step(fix_times)
    if np.isnan(fix_step):
        nowhere = np.full(len(time_s), NOWHERE)
        return _Path(nowhere, nowhere, nowhere.real, np.zeros(len(time_s), bool), 0.0)
    max_gap = gap_limit(fix_step, thresholds.max_gap_s)
    travelled = bridge_curve(time_s, fix_times, rows.points[fixed] - shift, fix_step, max_gap)
    runs = runs_where(np.isfinite(travelled), joined)
    position, velocity = smooth_with_slope(
        travelled, time_s, low_pass(thresholds.path_cutoff_hz, step_s), runs
    )
    if shift.any():
        position += np.interp(time_s, fix_times, shift)

    along = np.append(0, np.nancumsum(np.abs(np.diff(travelled))))
    raw_speed = derivative(along, time_s, np.ones(1), runs)
    lapses = np.append(np.diff(fix_times), 0)
    in_gap = np.flatnonzero(lapses > 2.5 * fix_step)
    marks = np.zeros(len(time_s) + 1, np.int8)
    marks[np.searchsorted(time_s, fix_times[in_gap], "right")] += 1
    marks[np.searchsorted(time_s, fix_times[in_gap + 1])] -= 1
    return _Path(position, velocity, raw_speed, np.cumsum(marks[:-1]) > 0, 1 / fix_step)


def _bridges(known_s: Floats, step_s: float, max_gap_s: float) -> list[Finding]:
    steps = np.diff(known_s)
    short = steps[(steps >= 1.5 * step_s) & (steps <= max_gap_s)]
    detail = f"Gaps of up to {max_gap_s:.3g} s are bridged."
    return counted("gaps_bridged", detail, len(short), float((short - step_s).sum()))
