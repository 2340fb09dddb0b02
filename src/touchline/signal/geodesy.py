"""Flat metric frames on the Earth."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from touchline.core.arrays import Floats, Points

# WGS 84
_EQUATOR_M = 6_378_137.0
_ECCENTRICITY_SQUARED = 6.694_379_990_14e-3


@dataclass(frozen=True)
class Frame:
    """Metres on a plane that touches the Earth at (`lat`, `lon`), where the frame reads `anchor`.

    `axis` is the direction of x as east + i·north. Lengths are right to 0.03% within a kilometre.
    """

    lat: float
    lon: float
    anchor: complex = 0j
    axis: complex = 1 + 0j

    @classmethod
    def amid(cls, lat: Floats, lon: Floats) -> Self:
        """A frame of east and north at one of the given places, in the thick of them."""
        middle = np.argpartition(lat, len(lat) // 2)[len(lat) // 2]
        return cls(float(lat[middle]), float(lon[middle]))

    def _metres_a_degree(self) -> tuple[float, float]:
        lat = np.radians(self.lat)
        flattening = 1 - _ECCENTRICITY_SQUARED * np.sin(lat) ** 2
        east = _EQUATOR_M * np.cos(lat) / np.sqrt(flattening)
        north = _EQUATOR_M * (1 - _ECCENTRICITY_SQUARED) / flattening**1.5
        return float(np.radians(east)), float(np.radians(north))

    def project(self, lat: Floats, lon: Floats) -> Points:
        east, north = self._metres_a_degree()
        flat = _wrapped(lon - self.lon) * east + 1j * ((lat - self.lat) * north)
        return flat * (1 / self.axis) + self.anchor

    def locate(self, points: Points) -> tuple[Floats, Floats]:
        """Latitude and longitude."""
        east, north = self._metres_a_degree()
        flat = (points - self.anchor) * self.axis
        return self.lat + flat.imag / north, _wrapped(self.lon + flat.real / east)

    def place_of(self, other: "Frame", point: complex) -> complex:
        """Where a point of another frame is in this one."""
        return complex(self.project(*other.locate(np.array([point])))[0])

    def moved(self, origin: complex, direction: complex) -> Self:
        """The frame whose (0, 0) and x axis are the given point and direction of this one."""
        return replace(self, anchor=(self.anchor - origin) / direction, axis=self.axis * direction)


def _wrapped(degrees: Floats) -> Floats:
    # Fiji plays rugby on both sides of the 180th meridian.
    return degrees - 360 * np.rint(degrees / 360)
