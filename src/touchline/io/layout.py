"""Matching a row of headers to a format declaration."""

import tomllib
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from importlib import resources

from touchline.core.declaration import Declaration
from touchline.core.errors import RecordingError
from touchline.io.quantities import ACCEL, GYRO, QUANTITIES, Quantity

_OTHER_SPELLINGS = {
    "player": ["player_name", "athlete", "name", "player_id"],
    "lat": ["latitude"],
    "lon": ["longitude", "lng"],
    "heart_rate_bpm": ["heart_rate", "hr"],
}
_PLAIN = Declaration(
    {name: [name, *_OTHER_SPELLINGS.get(name, [])] for name in QUANTITIES if name != "group"},
    requires=[],
)
_PAIRS = (("lat", "lon"), ("x_m", "y_m"))
_MEASUREMENTS = ("lat", "x_m", "speed_m_s", "heart_rate_bpm", ACCEL[0])


@dataclass(frozen=True)
class Column:
    index: int
    header: str
    quantity: Quantity


@dataclass(frozen=True)
class Layout:
    """Which column holds each quantity, by its standard name."""

    format: str
    declaration: Declaration
    columns: dict[str, Column]
    headers: tuple[str, ...]


@lru_cache(maxsize=4096)
def header_key(header: str) -> str:
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", header).casefold()))


@cache
def built_in_formats() -> dict[str, Declaration]:
    files = sorted((resources.files("touchline.io") / "formats").iterdir(), key=lambda file: file.name)
    return {
        file.name.removesuffix(".toml"): Declaration(**tomllib.loads(file.read_text("utf-8")))
        for file in files
    }


def match_layout(headers: Sequence[str], own_formats: Mapping[str, Declaration]) -> Layout | None:
    """The user's own format that fits best, else the built-in one. None if these are no known headers."""
    keys = [header_key(header) for header in headers]
    plain = _columns(_PLAIN, headers, keys)
    for formats in (own_formats, {"plain": _PLAIN, **built_in_formats()}):
        fitting = []
        for name, declaration in formats.items():
            if _is_met(declaration, keys):
                declared = _columns(declaration, headers, keys)
                taken = {column.index for column in declared.values()}
                # A `player` column added by hand to a vendor's export still counts.
                columns = {q: c for q, c in plain.items() if c.index not in taken} | declared
                # Two axes of three say nothing, but are no reason to refuse the rest.
                for axes in (ACCEL, GYRO):
                    if not set(axes) <= columns.keys():
                        columns = {q: c for q, c in columns.items() if q not in axes}
                timed = declaration.rate_hz or "time" in columns or "time_s" in columns
                if timed and any(quantity in columns for quantity in _MEASUREMENTS):
                    fitting.append(Layout(name, declaration, columns, tuple(headers)))
        if fitting:
            return max(fitting, key=lambda layout: len(layout.columns))
    return None


def check_layout(layout: Layout) -> None:
    """Refuse a layout that could only be read by guessing."""
    for group in _PAIRS:
        present = [layout.columns[name].header for name in group if name in layout.columns]
        missing = [name for name in group if name not in layout.columns]
        if present and missing:
            raise RecordingError(
                f"has the column {present[0]!r} but none for {missing[0]}. Export it with both."
            )
    keys = [header_key(header) for header in layout.headers]
    for column in layout.columns.values():
        if keys.count(keys[column.index]) > 1:
            raise RecordingError(f"has two columns called {column.header!r}. Remove or rename one.")


def _is_met(declaration: Declaration, keys: Sequence[str]) -> bool:
    if declaration.requires is not None:
        return all(header_key(header) in keys for header in declaration.requires)
    return all(any(header_key(h) in keys for h in declaration.headers(name)) for name in declaration.columns)


def _columns(declaration: Declaration, headers: Sequence[str], keys: Sequence[str]) -> dict[str, Column]:
    columns: dict[str, Column] = {}
    for name in declaration.columns:
        for key in map(header_key, declaration.headers(name)):
            if key in keys:
                index, quantity = keys.index(key), QUANTITIES[name]
                columns.setdefault(quantity.name, Column(index, headers[index].strip(), quantity))
    return columns
