"""Reading and cleaning one file, and keeping only what the session needs of it."""

from dataclasses import dataclass, field
from typing import Literal

from touchline.clean.recording import CleanFixes, clean_fixes, clean_heart_rate
from touchline.clean.stamps import order_stamps
from touchline.core.arrays import Points
from touchline.core.errors import NotARecording, RecordingError
from touchline.core.findings import Finding
from touchline.core.recording import Clock, HeartRate, Origin, Recording
from touchline.core.settings import Settings
from touchline.core.thresholds import Thresholds
from touchline.core.track import Track
from touchline.io.reader import read_source
from touchline.io.sources import Source
from touchline.load.body import BodyLoad, is_still, measure_body_load
from touchline.signal.geodesy import Frame


@dataclass
class Unit:
    """One device's cleaned recording. Its streams' times count from `start_s`, which is on `clock`."""

    origin: Origin
    clock: Clock
    start_s: float
    duration_s: float
    track: Track | None
    heart_rate: HeartRate | None
    body: BodyLoad | None
    frame: Frame | None
    pitch_corners: Points | None
    findings: list[Finding]


@dataclass(frozen=True)
class Input:
    """What became of a file."""

    file: str
    status: Literal["used", "refused", "skipped"]
    reason: str | None = None
    format: str | None = None
    fingerprint: str | None = None


@dataclass(frozen=True)
class Prepared:
    input: Input
    units: list[Unit] = field(default_factory=list)
    refusals: list[str] = field(default_factory=list)  # of single players, in a file that holds others


def prepare(source: Source, settings: Settings) -> Prepared:
    try:
        return _prepare(source, settings)
    except NotARecording as reason:
        return Prepared(Input(source.name, "skipped", str(reason)))
    except RecordingError as reason:
        return Prepared(Input(source.name, "refused", str(reason)))


def _prepare(source: Source, settings: Settings) -> Prepared:
    contents = read_source(source, settings.formats, gyroscope=False)
    units, refusals, several = [], [], len(contents.recordings) > 1
    while contents.recordings:  # let go of each player's raw samples as soon as they are cleaned
        recording = contents.recordings.pop(0)
        try:
            units.append(clean_unit(recording, settings.thresholds))
        except RecordingError as reason:
            refusals.append(f"{recording.origin.player}: {reason}" if several else str(reason))
    if not units:
        raise RecordingError(refusals[0])
    used = Input(source.name, "used", None, contents.header.layout.format, contents.fingerprint)
    return Prepared(used, units, refusals)


def clean_unit(recording: Recording, thresholds: Thresholds) -> Unit:
    recording = order_stamps(recording)
    start, findings = recording.start_s, list(recording.findings)
    duration = round(recording.end_s - start, 6)

    fixes = CleanFixes(None, None, [])
    if recording.fixes:
        fixes = clean_fixes(recording.fixes.shifted(-start), thresholds, duration)
        findings += fixes.findings
    heart_rate = body = None
    if recording.heart_rate:
        heart_rate, found = clean_heart_rate(recording.heart_rate.shifted(-start))
        findings += found
    if recording.inertial and recording.origin.leg:
        detail = (
            "Accelerometer load and impacts are blank: they are defined for a unit on the trunk, not the leg."
        )
        findings.append(Finding("leg_worn", detail))
    elif recording.inertial and not (fixes.never_moved and is_still(recording.inertial)):
        body, found = measure_body_load(recording.inertial, thresholds.impact_g)
        body = body and body.shifted(-start)
        findings += found

    return Unit(
        recording.origin,
        recording.clock,
        start,
        duration,
        fixes.track,
        heart_rate,
        body,
        fixes.frame,
        recording.pitch_corners,
        findings,
    )
