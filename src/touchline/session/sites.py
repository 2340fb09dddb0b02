"""One metric frame for a squad, laid along its pitch."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from touchline.clean.pitch import Pitch
from touchline.core.arrays import Points
from touchline.core.findings import Finding
from touchline.core.settings import Settings
from touchline.session.units import Unit
from touchline.signal.geodesy import Frame

_SAME_GROUND_M = 3_000.0
_SAMPLE_POINTS = 6_000
_PLAYING_M_S = 1.5  # standing and walking happen anywhere; running, on the pitch
_ON_PITCH_SHARE = 0.3
_SIZES_M = {"rugby": (100.0, 70.0)}
_USUAL_SIZE_M = (105.0, 68.0)


@dataclass(frozen=True)
class Site:
    """Where some of the players were. Their tracks and the pitch share one frame."""

    pitch: Pitch
    frame: Frame | None  # None: a system's own x and y, kept as they are


def place_units(units: Sequence[Unit], settings: Settings) -> tuple[list[Site | None], list[Finding]]:
    """Moves each unit's track into its site's frame. A session has one site, unless files are far apart."""
    grounds: list[list[int]] = []
    for index, unit in enumerate(units):
        if unit.track and unit.track.position_rate_hz:
            ground = next((g for g in grounds if _same_ground(units[g[0]].frame, unit.frame)), None)
            if ground is None:
                grounds.append(ground := [])
            ground.append(index)

    sites: list[Site | None] = [None] * len(units)
    findings = []
    for ground in grounds:
        members = [units[index] for index in ground]
        site = _site(members, settings)
        for index in ground:
            _move(units[index], site.frame)
            sites[index] = site
        if site.pitch.estimated:
            remedy = "Give its corners in club.toml to place it exactly."
            if settings.pitches:
                remedy = "The squad was on none of the pitches in club.toml."
            detail = "The pitch is estimated from where the squad moved. " + (remedy if site.frame else "")
            findings.append(Finding("pitch_estimated", detail.strip()))
    if len(grounds) > 1:
        detail = "Files are from different grounds or systems, so x and y do not compare between them."
        findings.append(Finding("several_frames", detail, len(grounds)))
    return sites, list(dict.fromkeys(findings))


def _same_ground(one: Frame | None, other: Frame | None) -> bool:
    if one is None or other is None:
        return one is other
    return bool(
        abs(one.project(np.array([other.lat]), np.array([other.lon]))[0] - one.anchor) < _SAME_GROUND_M
    )


def _site(units: Sequence[Unit], settings: Settings) -> Site:
    # The longest recording ties its x and y to the Earth most exactly.
    cornered = max(
        (u for u in units if u.pitch_corners is not None), key=lambda u: u.duration_s, default=None
    )
    frame = units[0].frame and Frame(units[0].frame.lat, units[0].frame.lon)
    if cornered:
        frame = cornered.frame
        for unit in units:
            if np.all(unit.pitch_corners == cornered.pitch_corners):
                unit.frame = frame
    points = np.concatenate(
        [_into(frame, unit, _sample(unit, _SAMPLE_POINTS // len(units) + 1)) for unit in units]
    )

    pitch = None
    if frame is not None:
        known = [
            Pitch.from_corners(frame.project(*np.array(p.corners).T), name)
            for name, p in settings.pitches.items()
        ]
        shares = [(pitch.holds(points).mean(), pitch.holds(points, 0).mean()) for pitch in known]
        if known and max(shares)[0] >= _ON_PITCH_SHARE:
            pitch = known[shares.index(max(shares))]
    if pitch is None and cornered and cornered.pitch_corners is not None:
        pitch = Pitch.from_corners(cornered.pitch_corners)
    pitch = pitch or Pitch.estimated_from(
        points, _SIZES_M.get(settings.preset, _USUAL_SIZE_M), own_axes=frame is None
    )
    if frame is None:
        return Site(pitch, None)
    return Site(replace(pitch, corner=0j, direction=1 + 0j), frame.moved(pitch.corner, pitch.direction))


def _sample(unit: Unit, count: int) -> Points:
    assert unit.track is not None
    placed = np.isfinite(unit.track.position_m.real)
    playing = placed & (unit.track.speed_m_s > _PLAYING_M_S)
    rows = np.flatnonzero(playing if playing.any() else placed)
    return unit.track.position_m[rows[:: len(rows) // count + 1]]


def _into(frame: Frame | None, unit: Unit, points: Points) -> Points:
    return frame.project(*unit.frame.locate(points)) if frame and unit.frame else points


def _move(unit: Unit, frame: Frame | None) -> None:
    if frame and unit.frame and unit.track:
        # Over a pitch, one flat frame is a turn and a shift of another.
        turn = unit.frame.axis / frame.axis
        pivot = np.array([unit.frame.anchor])
        unit.track = replace(
            unit.track,
            position_m=unit.track.position_m * turn + (_into(frame, unit, pivot) - pivot * turn),
            velocity_m_s=unit.track.velocity_m_s * turn,
        )
        unit.frame = frame
