"""Where the pitch lies: from its corners, or from where a squad moved."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from touchline.core.arrays import Mask, Points

_EDGE_QUANTILES = (0.005, 0.995)  # those who fetch the ball or leave for the tunnel are not the pitch's edge
_SQUARE_DEG = 10  # a system's own axes this close to the estimate are more likely right than it is


@dataclass(frozen=True)
class Pitch:
    """A rectangle from `corner`, `length_m` along `direction` and `width_m` to the left of it."""

    corner: complex
    direction: complex
    length_m: float
    width_m: float
    name: str | None = None
    estimated: bool = False

    @classmethod
    def from_corners(cls, corners: Points, name: str | None = None) -> Self:
        """The corners may come in any order."""
        centre = corners.mean()
        ring = corners[np.argsort(np.angle(corners - centre))]
        sides = ((ring[1] - ring[0] + ring[2] - ring[3]) / 2, (ring[2] - ring[1] + ring[3] - ring[0]) / 2)
        short, long = sorted(sides, key=abs)
        return cls._around(centre, float(np.angle(long)), abs(long), abs(short), name, estimated=False)

    @classmethod
    def estimated_from(cls, points: Points, size_m: tuple[float, float], own_axes: bool) -> Self:
        """A pitch of the given size, laid along the smallest rectangle that holds the movement."""
        angles = np.radians(np.arange(0, 90, 3.0))
        best = angles[np.argmin(_boxes(points, angles)[1])]
        angles = best + np.radians(np.arange(-2.5, 3, 0.5))
        best = angles[np.argmin(_boxes(points, angles)[1])]
        square = np.pi / 2 * round(best / (np.pi / 2))
        if own_axes and abs(best - square) < np.radians(_SQUARE_DEG):
            best = square
        (low, high), _ = _boxes(points, np.array([best]))
        centre, extent = (low[0] + high[0]) / 2 * np.exp(1j * best), high[0] - low[0]
        angle = best + np.pi / 2 * (extent.imag > extent.real)
        return cls._around(centre, angle, *size_m, name=None, estimated=True)

    @classmethod
    def _around(
        cls, centre: complex, angle: float, length: float, width: float, name: str | None, estimated: bool
    ) -> Self:
        # Of the two ways to face along a pitch, always the one nearer to +x, or north if that is a tie.
        direction = complex(np.exp(1j * (np.pi / 2 - (np.pi / 2 - angle + 1e-6) % np.pi + 1e-6)))
        corner = complex(centre - direction * complex(length, width) / 2)
        return cls(corner, direction, float(length), float(width), name, estimated)

    @property
    def corners(self) -> Points:
        size = np.array([0, self.length_m, complex(self.length_m, self.width_m), 1j * self.width_m])
        return self.corner + self.direction * size

    def onto(self, points: Points) -> Points:
        """Metres along and across the pitch, from its corner."""
        return (points - self.corner) / self.direction

    def holds(self, points: Points, margin_m: float = 5.0) -> Mask:
        off = self.onto(points) - complex(self.length_m, self.width_m) / 2
        return (np.abs(off.real) < self.length_m / 2 + margin_m) & (
            np.abs(off.imag) < self.width_m / 2 + margin_m
        )


def _boxes(points: Points, angles: np.ndarray) -> tuple[Points, np.ndarray]:
    """For each angle, the low and high corner of the box around the points, and its area."""
    turned = points * np.exp(-1j * angles)[:, None]
    edges = np.quantile(turned.real, _EDGE_QUANTILES, axis=1) + 1j * np.quantile(
        turned.imag, _EDGE_QUANTILES, axis=1
    )
    extent = edges[1] - edges[0]
    return edges, (extent.real + 1) * (extent.imag + 1)
