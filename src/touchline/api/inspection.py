"""`touchline.inspect` and `touchline.read`: what files are, and what is in them."""

import datetime as dt
from dataclasses import dataclass, field
from functools import partial
from typing import Literal

import numpy as np

from touchline.api.analysis import PathLike, Paths, as_paths
from touchline.core.errors import NotARecording, RecordingError, UsageError
from touchline.core.findings import Finding
from touchline.core.recording import Recording
from touchline.core.settings import Settings
from touchline.core.stream import Stream
from touchline.io.reader import read_source
from touchline.io.settings_file import load_settings
from touchline.io.sources import Source, find_sources
from touchline.load.rates import unsupported
from touchline.session.executor import LocalExecutor, Progress
from touchline.session.roster import identify
from touchline.session.shelf import Shelf
from touchline.session.units import clean_unit
from touchline.signal.stamps import typical_step


@dataclass(frozen=True)
class InspectedColumn:
    header: str
    read_as: str
    unit: str


@dataclass(frozen=True)
class InspectedPlayer:
    player: str
    start: str
    duration_s: float
    rates_hz: dict[str, float]
    gaps: int
    gap_s: float
    findings: list[Finding]


@dataclass(frozen=True)
class Inspection:
    """What a file is, and how it will be read."""

    file: str
    status: Literal["readable", "refused", "skipped"]
    reason: str | None = None
    format: str | None = None
    columns: list[InspectedColumn] = field(default_factory=list)
    unused_columns: list[str] = field(default_factory=list)
    players: list[InspectedPlayer] = field(default_factory=list)


def inspect(
    paths: Paths, *, session: PathLike | None = None, progress: Progress | None = None
) -> list[Inspection]:
    """Each file's format, columns and units, and each player's rates, gaps and repairs."""
    sources, settings = _find(paths, session)
    return LocalExecutor(progress).map(partial(_inspect, settings=settings), sources, "Reading")


def read(paths: Paths, *, session: PathLike | None = None) -> list[Recording]:
    """The raw samples in standard units, a recording for each unit in each file."""
    sources, settings = _find(paths, session)
    recordings = []
    for source in sources:
        try:
            recordings += read_source(source, settings.formats).recordings
        except NotARecording:
            continue
        except RecordingError as error:
            raise RecordingError(f"{source.name}: {error}") from error
    return recordings


def _find(paths: Paths, session: PathLike | None) -> tuple[list[Source], Settings]:
    places = as_paths(paths)
    if not (sources := find_sources(places)):
        raise UsageError(f"{', '.join(map(str, places))}: holds no files.")
    return sources, load_settings(places, as_paths(session)[0] if session else None)


def _inspect(source: Source, settings: Settings) -> Inspection:
    try:
        contents = read_source(source, settings.formats)
        names = identify([recording.origin for recording in contents.recordings], settings)
        players = [_player(name, r, settings) for name, r in zip(names, contents.recordings, strict=True)]
    except NotARecording as reason:
        return Inspection(source.name, "skipped", str(reason))
    except RecordingError as reason:
        return Inspection(source.name, "refused", str(reason))
    layout = contents.header.layout
    used = {column.index: column for column in layout.columns.values()}
    return Inspection(
        source.name,
        "readable",
        format=layout.format,
        columns=[
            InspectedColumn(c.header, c.quantity.name, c.quantity.unit) for _, c in sorted(used.items())
        ],
        unused_columns=[
            h.strip() for index, h in enumerate(layout.headers) if index not in used and h.strip()
        ],
        players=players,
    )


def _player(name: str, recording: Recording, settings: Settings) -> InspectedPlayer:
    unit = clean_unit(recording, settings.thresholds, Shelf())
    sensors = unit.sensors()
    rates = {"track": sensors.track.rate_hz} if sensors.track else {}
    streams: dict[str, Stream | None] = {"heart rate": sensors.heart_rate, "inertial": recording.inertial}
    rates |= {sensor: 1 / typical_step(stream.time_s) for sensor, stream in streams.items() if stream}
    dropouts = next((finding for finding in unit.findings if finding.code == "dropouts"), Finding("", ""))
    moment = dt.datetime(1970, 1, 1) + dt.timedelta(
        seconds=0 if unit.clock.kind == "elapsed" else unit.start_s
    )
    start = {
        "utc": f"{moment:%Y-%m-%d %H:%M:%S} UTC",
        "local": f"{moment:%Y-%m-%d %H:%M:%S} local",
        "time_of_day": f"{moment:%H:%M:%S} local, no date",
        "elapsed": f"{unit.start_s:g} s, no clock",
    }[unit.clock.kind]
    return InspectedPlayer(
        name,
        start,
        unit.duration_s,
        {sensor: round(rate, 2) for sensor, rate in rates.items() if np.isfinite(rate)},
        dropouts.count or 0,
        dropouts.duration_s or 0.0,
        unit.findings + (unsupported(sensors.track) if sensors.track else []),
    )
