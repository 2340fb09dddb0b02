"""Finding a table's header below whatever stands above it, and reading what stands there."""

import csv
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from touchline.core.arrays import Points
from touchline.core.declaration import Declaration
from touchline.core.errors import RecordingError
from touchline.io.layout import Layout, check_layout, header_key, match_layout
from touchline.io.limits import MAX_TITLE_LINES
from touchline.io.quantities import QUANTITIES

SEPARATORS = ",;\t|"
_SAMPLE_ROWS = 60
_SPEED_UNITS = {
    "speed_m_s": r"met(er|re)spersecond|ms",
    "speed_km_h": r"kilomet(er|re)sperhour|kmh|kph",
    "speed_mph": r"milesperhour|mph",
}


@dataclass(frozen=True)
class Header:
    layout: Layout
    separator: str = ","
    line: int = 0  # counted from 1
    decimal_comma: bool = False
    player: str | None = None
    device: str | None = None
    start_s: float | None = None  # Unix time at which the table's seconds are 0
    pitch_corners: Points | None = None


def split_lines(text: str) -> list[str]:
    return re.split(r"\r\n|\r|\n", text)


def split_cells(line: str, separator: str) -> list[str]:
    return next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])


def find_header(head: str, own_formats: Mapping[str, Declaration]) -> Header | None:
    """The first line that is a known header, with the facts in the title rows above it."""
    lines = split_lines(head)
    for index, line in enumerate(lines[:MAX_TITLE_LINES]):
        for separator in (s for s in SEPARATORS if s in line):
            if layout := match_layout(split_cells(line, separator), own_formats):
                check_layout(layout)
                rows = [split_cells(row, separator) for row in lines[index + 1 : -1][:_SAMPLE_ROWS]]
                _check_width(layout, rows, index + 1)
                comma = separator != "," and any(re.fullmatch(r"-?\d+,\d+", c) for row in rows for c in row)
                return _with_title(Header(layout, separator, index + 1, comma), lines[:index])
    return None


def _check_width(layout: Layout, rows: Sequence[Sequence[str]], header_line: int) -> None:
    for line, row in enumerate(rows, header_line + 1):
        if any(cell.strip() for cell in row[len(layout.headers) :]):
            raise RecordingError(
                f"line {line} has {len(row)} values under {len(layout.headers)} headers. If names or "
                "decimals contain the separator, quote them or save the file with semicolons."
            )


def _with_title(header: Header, lines: Sequence[str]) -> Header:
    layout, separator = header.layout, header.separator
    # Excel quotes a title row that holds quotes, and pads every one with separators.
    unquoted = (separator.join(split_cells(line, separator)) if line[:1] == '"' else line for line in lines)
    title = "\n".join(line.rstrip(separator + " ") for line in unquoted)
    facts = {
        fact: found[1].strip(" \t\"'“”,;")
        for fact, pattern in layout.declaration.title.items()
        if (found := re.search(pattern, title, re.IGNORECASE)) and found[1]
    }
    if "speed_unit" in facts and "speed_m_s" in layout.columns:
        layout = _with_speed_unit(layout, facts["speed_unit"])
    return replace(
        header,
        layout=layout,
        player=facts.get("player"),
        device=facts.get("device"),
        start_s=int(facts["start_cs"]) / 100
        if re.fullmatch(r"\d{11,12}", facts.get("start_cs", ""))
        else None,
        pitch_corners=_corners(layout.declaration, [split_cells(line, separator) for line in lines]),
    )


def _with_speed_unit(layout: Layout, unit: str) -> Layout:
    for name, spellings in _SPEED_UNITS.items():
        if re.fullmatch(spellings, header_key(unit)):
            speed = replace(layout.columns["speed_m_s"], quantity=QUANTITIES[name])
            return replace(layout, columns=layout.columns | {"speed_m_s": speed})
    raise RecordingError(f"its title gives speed in {unit!r}. Export it in metres per second or km/h.")


def _corners(declaration: Declaration, rows: Sequence[Sequence[str]]) -> Points | None:
    rows = [row for row in rows if any(cell.strip() for cell in row)]
    wanted = [header_key(name) for name in declaration.corners or []]
    for index, row in enumerate(rows):
        if wanted and [header_key(cell) for cell in row[:2]] == wanted:
            try:
                points = [
                    complex(*(float(c.replace(",", ".")) for c in r[:2])) for r in rows[index + 1 :][:4]
                ]
            except ValueError:
                return None
            return np.array(points) if len(set(points)) == 4 and np.isfinite(points).all() else None
    return None
