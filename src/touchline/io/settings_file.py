"""Reading `club.toml` and `session.toml`."""

import copy
import re
import tomllib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from touchline.core.errors import SettingsError
from touchline.core.names import name_key
from touchline.core.settings import Settings
from touchline.core.thresholds import DEFAULT_PRESET, PRESETS
from touchline.io.limits import MAX_SETTINGS_BYTES
from touchline.io.settings_rules import suggestion, tidied, validated
from touchline.io.text import decode

SETTINGS_FILES = ("club.toml", "session.toml")
Layer = dict[str, Any]


def load_settings(
    paths: Sequence[Path], session: Path | None = None, given: Mapping[str, Any] | None = None
) -> Settings:
    """The preset, overridden by `club.toml`, then `session.toml`, then what the caller gives."""
    folders = [path if path.is_dir() else path.parent for path in map(Path.resolve, paths)]
    session = session or _only(_file_in(folder, "session.toml") for folder in folders)
    club = _only(_nearest(folder, "club.toml") for folder in folders)
    club = club or (_nearest(session.resolve().parent, "club.toml") if session else None)
    layers = [(str(path), _read(path)) for path in (club, session) if path]

    merged: Layer = {}
    settings = Settings()
    # Each layer is checked as it is added, so that an error names the file at fault.
    for where, layer in [*layers, ("the call", dict(given or {}))]:
        if layer:
            merged = _overlaid(merged, tidied(layer))
            preset = str(merged.get("preset", DEFAULT_PRESET)).casefold()
            if preset not in PRESETS:
                raise SettingsError(f"{where}: there is no preset {preset!r}. {suggestion(preset, PRESETS)}")
            whole = _overlaid({"thresholds": asdict(PRESETS[preset])}, merged)
            if set(merged) == {"preset"}:  # nothing else to check, so the validator need not load
                settings = Settings(thresholds=PRESETS[preset])
            else:
                settings = validated(whole, where)
            settings = replace(settings, preset=preset)
    return settings


def _file_in(folder: Path, name: str) -> Path | None:
    spellings = (
        folder / spelling for spelling in (name, name.capitalize(), name.upper(), name[:-4] + "TOML")
    )
    return next((path for path in spellings if path.is_file()), None)


def _nearest(folder: Path, name: str) -> Path | None:
    return next(filter(None, (_file_in(above, name) for above in (folder, *folder.parents))), None)


def _only(paths: Iterable[Path | None]) -> Path | None:
    found = sorted({path for path in paths if path})
    if len(found) > 1:
        raise SettingsError(f"both {found[0]} and {found[1]} apply. Analyse one session at a time.")
    return found[0] if found else None


def _read(path: Path) -> Layer:
    try:
        with path.open("rb") as stream:
            data = stream.read(MAX_SETTINGS_BYTES + 1)
        if len(data) > MAX_SETTINGS_BYTES:
            raise SettingsError(f"{path}: is over {MAX_SETTINGS_BYTES >> 20} MB, too large for settings.")
        text = decode(data)[0]
        if data.strip() and not text:
            raise SettingsError(f"{path}: is not a text file. Save it as UTF-8.")
        return tomllib.loads(re.sub(r"\r\n?", "\n", text))
    except OSError as error:
        raise SettingsError(f"{path}: cannot be read ({error.strerror}).") from error
    except (ValueError, RecursionError) as error:
        raise SettingsError(
            f'{path}: is not valid TOML: {error}. Put text in "straight quotes"; write times as 15:00:00, '
            "dates as 2026-09-12 and decimals with a point."
        ) from error


def _overlaid(under: Layer, over: Layer) -> Layer:
    merged = copy.deepcopy(under)
    for key, value in over.items():
        if key == "players" and _tables(value) and _tables(merged.get(key)):
            merged[key] = _roster(merged[key], value)
        elif key in ("thresholds", "pitches", "formats") and isinstance(value, dict):
            merged[key] = merged.get(key, {}) | value
        else:
            merged[key] = value
    return merged


def _tables(value: Any) -> bool:
    return isinstance(value, dict) and all(isinstance(table, dict) for table in value.values())


def _roster(club: Layer, today: Layer) -> Layer:
    """Today's aliases add to a player's own, and are taken from whoever usually has them."""
    claimed = {name_key(str(alias)) for player in today.values() for alias in player.get("aliases", [])}
    spelling = {name_key(alias): name for name, player in club.items() for alias in player.get("aliases", [])}
    spelling |= {name_key(name): name for name in club}
    for player in club.values():
        player["aliases"] = [alias for alias in player.get("aliases", []) if name_key(alias) not in claimed]
    for name, changes in today.items():
        player = club.setdefault(spelling.get(name_key(name), name), {})
        player |= changes | {"aliases": [*player.get("aliases", []), *changes.get("aliases", [])]}
    return club
