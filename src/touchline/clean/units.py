"""Catching a column whose unit is not what its header says."""

import numpy as np

from touchline.clean.speeds import FASTEST_M_S
from touchline.core.arrays import Floats, Points
from touchline.core.errors import RecordingError
from touchline.core.findings import Finding
from touchline.signal.runs import runs_where

_MOVING_M_S = 1.0
_READING_M_S = 0.2
_LEAST_EVIDENCE, _LEAST_SHARE = 5, 0.03  # seconds of movement, and their share of all
_CLOSE = 0.15


def reconcile_units(
    time_s: Floats, points: Points, speed_m_s: Floats, step_s: float, in_degrees: bool
) -> tuple[Points, Floats, list[Finding]]:
    """Positions and speed in metres and m/s. Each is the other's witness; alone, a wrong one is refused."""
    fixed = np.flatnonzero(np.isfinite(points))
    seconds = fixed[:: max(1, round(len(fixed) / len(points) / step_s))]
    path = np.abs(np.diff(points[seconds])) / np.diff(time_s[seconds])
    device = (speed_m_s[seconds[1:]] + speed_m_s[seconds[:-1]]) / 2
    # Only what is kept up for three seconds is evidence: a spike or a standing player's wander is not.
    kept_up = np.minimum(path, np.minimum(np.roll(path, 1), np.roll(path, -1)))
    moving = kept_up > _MOVING_M_S
    compared = moving & (device > _READING_M_S)
    enough = compared.sum() >= max(_LEAST_EVIDENCE, _LEAST_SHARE * len(path))
    ratio = float(np.median(device[compared] / path[compared])) if enough else np.nan

    def near(factor: float) -> bool:
        return abs(ratio / factor - 1) < _CLOSE

    if not in_degrees and np.count_nonzero(kept_up > FASTEST_M_S) > max(0.3 * moving.sum(), 2):
        for unit, metres in (("centimetres", 0.01), ("millimetres", 0.001)):
            if near(metres):
                detail = f"Against the speed column, x and y are in {unit}; they are read so."
                return points * metres, speed_m_s, [Finding("unit_corrected", detail)]
        raise RecordingError(
            f"its x and y move at {np.median(path[moving]):.0f} m/s, so they are not metres or the time "
            "is not seconds. Name the columns for their units, such as x_cm and y_cm."
        )
    if near(3.6) or near(1 / 3.6):
        detail = f"Against the positions, speed is in {'km/h' if ratio > 1 else 'm/s'}; it is read so."
        return points, speed_m_s * (1 / 3.6 if ratio > 1 else 3.6), [Finding("unit_corrected", detail)]
    if not 0.7 < ratio < 1.4:
        if _too_fast_to_be_m_s(speed_m_s, step_s):
            raise RecordingError(
                f"its speed is often over {FASTEST_M_S} m/s, so it is not in the unit that its header says. "
                "Name the column for its unit, such as speed_km_h."
            )
        if np.isfinite(ratio):
            detail = f"The speed column is {ratio:.2f} times the speed of the positions. Check both units."
            return points, speed_m_s, [Finding("speed_disagrees", detail)]
    return points, speed_m_s, []


def _too_fast_to_be_m_s(speed_m_s: Floats, step_s: float) -> bool:
    """A player in km/h passes the limit often, and gradually. Spikes are sudden, and a ride is one spell."""
    spells = runs_where(speed_m_s > FASTEST_M_S)
    spells = spells[(spells.lengths * step_s >= 0.5) & (speed_m_s[spells.start - 1] > 0.7 * FASTEST_M_S)]
    return (
        len(spells) >= 3
        or spells.lengths.sum() > 0.3 * np.count_nonzero(speed_m_s > _MOVING_M_S)
        or bool(np.mean(speed_m_s > FASTEST_M_S) > 0.5)
    )
