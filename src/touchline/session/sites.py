"""One metric frame for a squad, laid along its pitch."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from touchline.clean.pitch import Pitch
from touchline.core.arrays import Points
from touchline.core.findings import Finding
from touchline.core.settings import Settings
from touchline.core.track import Track
from touchline.session.units import Unit
from touchline.signal.geodesy import Frame

_SAME_GROUND_M = 3_000.0
_SAMPLE_PLACES = 6_000
_ON_PITCH_SHARE = 0.3
_SIZES_M = {"rugby": (100.0, 70.0)}
_USUAL_SIZE_M = (105.0, 68.0)


@dataclass(frozen=True)
class Site:
    """Where some of the players were. Their tracks and the pitch share one frame."""

    pitch: Pitch
    frame: Frame | None  # None: a system's own x and y, kept as they are


@dataclass(frozen=True)
class Placement:
    """How one unit's coordinates become its site's. Over a pitch, that is a turn and a shift."""

    site: Site
    turn: complex = 1 + 0j
    shift_m: complex = 0j

    def moved(self, track: Track) -> Track:
        return replace(
            track,
            position_m=track.position_m * self.turn + self.shift_m,
            velocity_m_s=track.velocity_m_s * self.turn,
        )


def place_units(units: Sequence[Unit], settings: Settings) -> tuple[list[Placement | None], list[Finding]]:
    """A placement for each unit that has positions. A session has one site, unless files are far apart."""
    grounds: list[list[int]] = []
    for index, unit in enumerate(units):
        if len(unit.places_m):
            ground = next((g for g in grounds if _same_ground(units[g[0]].frame, unit.frame)), None)
            if ground is None:
                grounds.append(ground := [])
            ground.append(index)

    placements: dict[int, Placement] = {}
    findings = []
    for ground in grounds:
        placements |= zip(ground, _place([units[index] for index in ground], settings), strict=True)
        if (site := placements[ground[0]].site).pitch.estimated:
            remedy = "Give its corners in club.toml to place it exactly."
            if settings.pitches:
                remedy = "The squad was on none of the pitches in club.toml."
            detail = "The pitch is estimated from where the squad moved. " + (remedy if site.frame else "")
            findings.append(Finding("pitch_estimated", detail.strip()))
    if len(grounds) > 1:
        detail = "Files are from different grounds or systems, so x and y do not compare between them."
        findings.append(Finding("several_frames", detail))
    return [placements.get(index) for index in range(len(units))], list(dict.fromkeys(findings))


def _same_ground(one: Frame | None, other: Frame | None) -> bool:
    if one is None or other is None:
        return one is other
    return abs(one.place_of(other, other.anchor) - one.anchor) < _SAME_GROUND_M


def _place(units: Sequence[Unit], settings: Settings) -> list[Placement]:
    # Of the files that give corners, the longest ties its x and y to the Earth most exactly.
    cornered = max(
        (u for u in units if u.pitch_corners is not None), key=lambda u: u.duration_s, default=None
    )
    corners = cornered.pitch_corners if cornered else None
    first = (cornered or units[0]).frame
    if first is None:
        site = Site(_pitch([unit.places_m for unit in units], corners, None, settings), None)
        return [Placement(site)] * len(units)

    frame = first if cornered else Frame(first.lat, first.lon)
    own = [first if cornered and np.all(u.pitch_corners == corners) else u.frame or first for u in units]
    places = [frame.project(*theirs.locate(unit.places_m)) for unit, theirs in zip(units, own, strict=True)]
    pitch = _pitch(places, corners, frame, settings)
    along = frame.moved(pitch.corner, pitch.direction)
    site = Site(replace(pitch, corner=0j, direction=1 + 0j), along)
    turns = [theirs.axis / along.axis for theirs in own]
    return [
        Placement(site, turn, along.place_of(theirs, theirs.anchor) - theirs.anchor * turn)
        for theirs, turn in zip(own, turns, strict=True)
    ]


def _pitch(places: list[Points], corners: Points | None, frame: Frame | None, settings: Settings) -> Pitch:
    """The club's pitch that the squad was on; else the one in the files; else an estimate."""
    points = np.concatenate(places)
    points = points[:: len(points) // _SAMPLE_PLACES + 1]
    if frame and settings.pitches:
        known = (
            Pitch.from_corners(frame.project(*np.array(p.corners).T), name)
            for name, p in settings.pitches.items()
        )
        best = max(known, key=lambda pitch: (pitch.holds(points).mean(), pitch.holds(points, 0).mean()))
        if best.holds(points).mean() >= _ON_PITCH_SHARE:
            return best
    if corners is not None:
        return Pitch.from_corners(corners)
    return Pitch.estimated_from(points, _SIZES_M.get(settings.preset, _USUAL_SIZE_M), own_axes=frame is None)
