"""`touchline.analyse`."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from touchline.api.results import Results
from touchline.io.settings_file import load_settings
from touchline.io.sources import find_sources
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
    places = as_paths(paths)
    sources = find_sources(places)
    given = {**(settings or {}), **({"preset": preset} if preset else {})}
    chosen = load_settings(places, as_paths(session)[0] if session else None, given)
    return Results(**vars(analyse_session(sources, chosen, LocalExecutor(progress))))


analyze = analyse


def as_paths(paths: Paths) -> list[Path]:
    return [Path(path) for path in ([paths] if isinstance(paths, str | os.PathLike) else paths)]
