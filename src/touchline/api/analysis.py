"""`touchline.analyse`."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from touchline.api.results import Results
from touchline.core.errors import UsageError
from touchline.core.settings import Settings
from touchline.io.settings_file import load_settings
from touchline.io.sources import Source, find_sources
from touchline.session.analysis import analyse_session
from touchline.session.executor import LocalExecutor, Progress

PathLike = str | os.PathLike[str]
Paths = PathLike | Iterable[PathLike]


def analyse(
    paths: Paths,
    *,
    session: PathLike | None = None,
    preset: str | None = None,
    settings: Mapping[str, Any] | None = None,
    progress: Progress | None = None,
) -> Results:
    """Analyse the files or folders of one session.

    Args:
        paths: A file or folder, or several.
        session: A `session.toml` to use in place of the one beside the recordings.
        preset: `soccer-men`, `soccer-women`, `rugby` or `fieldwiz`, in place of the settings' own.
        settings: Keys as in `session.toml`, which override the files.
        progress: Called with what is being done, how many pieces are finished, and how many there are.

    A recording that cannot be used is listed in `refused`, and the rest are analysed.

    Raises:
        RecordingError: Every recording was refused.
        UsageError: A path does not exist or holds no recording, or a setting is wrong.
    """
    sources, chosen = find_session(
        paths, session, {**(settings or {}), **({"preset": preset} if preset else {})}
    )
    return Results(**vars(analyse_session(sources, chosen, LocalExecutor(progress))))


analyze = analyse


def find_session(
    paths: Paths, session: PathLike | None, given: Mapping[str, Any] | None = None
) -> tuple[list[Source], Settings]:
    """The files that may be recordings, and the settings that apply to them."""
    places = [Path(path) for path in ([paths] if isinstance(paths, str | os.PathLike) else paths)]
    found = find_sources(places)
    if not (sources := [source for source in found if not source.is_settings]):
        raise UsageError(f"{', '.join(map(str, places)) or 'the call'}: holds no recording.")
    return sources, load_settings(places, found, Path(session) if session else None, given)
