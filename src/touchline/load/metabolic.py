"""Metabolic power, after Osgnach 2010: accelerating on the flat costs what running uphill does."""

import numpy as np

from touchline.core.arrays import Floats

_GRAVITY_M_S2 = 9.81
_STEEPEST = 0.45  # the slopes on which the cost was measured
_COST_J_KG_M = (155.4, -30.4, -43.3, 46.3, 19.5, 3.6)  # by falling powers of the slope


def metabolic_power_w_kg(speed_m_s: Floats, accel_m_s2: Floats, terrain_factor: float) -> Floats:
    slope = np.clip(accel_m_s2 / _GRAVITY_M_S2, -_STEEPEST, _STEEPEST)
    cost = np.polyval(np.array(_COST_J_KG_M, slope.dtype), slope)
    return cost * np.sqrt(slope * slope + 1) * terrain_factor * speed_m_s
