"""Joining a player's recordings: halves in two files, a swapped vest, the same export twice."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import TypeVar

import numpy as np

from touchline.core.arrays import Floats
from touchline.core.errors import RecordingError
from touchline.core.findings import Finding
from touchline.core.recording import HeartRate
from touchline.core.settings import PlayerSettings
from touchline.core.stream import Stream
from touchline.core.track import Track
from touchline.load.body import BodyLoad
from touchline.session.sites import Site
from touchline.session.units import Unit

S = TypeVar("S", bound=Stream)

_BLOCK_S = 10.0  # where recordings overlap, the one being worn is chosen afresh this often
_MOVING_M_S = 0.8
_TOGETHER_M = 6.0  # two receivers on one body
_CONFLICT_SHARE = 0.3


@dataclass
class Player:
    """All of one player's streams, on the session's clock."""

    name: str
    settings: PlayerSettings
    start_s: float = np.inf
    end_s: float = -np.inf
    track: Track | None = None
    heart_rate: HeartRate | None = None
    body: BodyLoad | None = None
    site: Site | None = None
    files: list[str] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)

    def add(self, unit: Unit, start_s: float, site: Site | None) -> None:
        """Raises `RecordingError`, and adds nothing, if the unit cannot be this player's too."""
        track = unit.track and unit.track.shifted(start_s)
        findings = list(unit.findings)
        if self.track and track:
            if site and self.site and site is not self.site:
                raise RecordingError(
                    f"is from another ground or system than {self.files[0]}, which is also {self.name}'s. "
                    "Analyse them apart, or give one to another name under aliases."
                )
            if (shared_s := _overlap_s(self.track, track)) > 1:
                self._refuse_conflict(self.track, track, same_moment=unit.clock.kind != "elapsed")
                detail = "Covers the same time as another of this player's recordings. That time counts once."
                findings.append(Finding("overlap", detail, 1, shared_s))
        self.track = _join(self.track, track, lambda t: t.speed_m_s / t.rate_hz)
        self.heart_rate = _join(
            self.heart_rate, unit.heart_rate and unit.heart_rate.shifted(start_s), lambda h: h.bpm
        )
        self.body = _join(self.body, unit.body and unit.body.shifted(start_s), lambda b: b.load)
        self.site = self.site or site
        self.start_s, self.end_s = (
            min(self.start_s, start_s),
            max(self.end_s, round(start_s + unit.duration_s, 6)),
        )
        self.files.append(unit.origin.file)
        self.findings += [replace(finding, player=self.name, file=unit.origin.file) for finding in findings]

    def _refuse_conflict(self, ours: Track, theirs: Track, same_moment: bool) -> None:
        rows = np.minimum(np.searchsorted(ours.time_s, theirs.time_s - 1e-3), len(ours.time_s) - 1)
        both = np.abs(ours.time_s[rows] - theirs.time_s) < ours.max_gap_s / 2
        rows, speed, place = rows[both], theirs.speed_m_s[both], theirs.position_m[both]
        moving = np.array([ours.speed_m_s[rows], speed]) > _MOVING_M_S
        unlike_m, unlike_m_s = (_TOGETHER_M, 1.5) if same_moment else (0.5, 0.1)
        differ = (np.abs(ours.position_m[rows] - place) > unlike_m) | (
            np.abs(ours.speed_m_s[rows] - speed) > unlike_m_s
        )
        if np.count_nonzero(differ & moving.all(axis=0)) > _CONFLICT_SHARE * np.count_nonzero(
            moving.any(axis=0)
        ):
            remedy = "If they are two players, tell them apart by name or under aliases"
            raise RecordingError(
                f"shows {self.name} moving otherwise than {self.files[0]} does at the same times. "
                + (
                    f"{remedy}."
                    if same_moment
                    else f"{remedy}; if two periods, let the time run on between files."
                )
            )


def _overlap_s(one: Stream, other: Stream) -> float:
    return float(min(one.time_s[-1], other.time_s[-1]) - max(one.time_s[0], other.time_s[0]))


def _join(ours: S | None, theirs: S | None, activity: Callable[[S], Floats]) -> S | None:
    """Both streams as one. Where they overlap, the clearly more active is the one that was worn."""
    if ours is None or theirs is None:
        return ours or theirs
    if (shared_s := _overlap_s(ours, theirs)) >= 0:
        start = max(ours.time_s[0], theirs.time_s[0])
        blocks = int(shared_s // _BLOCK_S) + 1
        block = [
            np.where(
                (s.time_s >= start) & (s.time_s <= start + shared_s), (s.time_s - start) // _BLOCK_S, blocks
            )
            .clip(max=blocks)
            .astype(np.intp)
            for s in (ours, theirs)
        ]
        active = [
            np.bincount(b, activity(s) + 1e-3, blocks + 1) for b, s in zip(block, (ours, theirs), strict=True)
        ]
        worn = active[1] > 1.2 * active[0]
        ours = ours.take((block[0] == blocks) | ~worn[block[0]])
        theirs = theirs.take((block[1] == blocks) | worn[block[1]])
    return ours.merged(theirs)
