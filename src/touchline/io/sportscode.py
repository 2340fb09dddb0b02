"""Events as a Sportscode timeline, which Nacsport and LongoMatch also import."""

import datetime as dt
import re
from html import escape
from pathlib import Path

import polars as pl

_LEAD_S = 2.0  # seen before and after each event, so that a clip shows how it came about
_NOT_XML = re.compile("[^\t\n\r -\ud7ff\ue000-\ufffd\U00010000-\U0010ffff]")


def write_timeline(events: pl.DataFrame, start: dt.datetime | None, path: Path) -> None:
    """A row for each player, and an instance for each event, labelled with its kind, side and angle.

    `events` has a `band` column for turns. Times count from `start`, the session's first sample.
    """
    names = {name: escape(_NOT_XML.sub("", name)) for name in events["player"].unique(maintain_order=True)}
    instances = (
        events.filter(pl.col("time_s") >= 0)
        .sort("time_s", maintain_order=True)
        .select(
            pl.format(
                "<instance><ID>{}</ID><start>{}</start><end>{}</end><code>{}</code>{}{}{}</instance>",
                pl.int_range(1, pl.len() + 1),
                (pl.col("time_s") - _LEAD_S).clip(0).round(2),
                (pl.coalesce("end_s", "time_s") + _LEAD_S).round(2),
                pl.col("player").replace_strict(names, return_dtype=pl.String),
                _label("Event", "kind"),
                _label("Side", "side"),
                _label("Angle", "band"),
            )
        )
    )
    lines = ['<?xml version="1.0" encoding="UTF-8"?>', "<file>"]
    if start is not None and start.tzinfo is not None:
        stamp = f"{start:%Y-%m-%d %H:%M:%S}.{start.microsecond // 10_000:02} {start:%z}"
        lines.append(f"<SESSION_INFO><start_time>{stamp}</start_time></SESSION_INFO>")
    lines += ["<ALL_INSTANCES>", *instances.to_series(), "</ALL_INSTANCES>", "<ROWS>"]
    lines += [
        f"<row><code>{name}</code><R>28000</R><G>48000</G><B>38000</B></row>" for name in names.values()
    ]
    path.write_text("\n".join([*lines, "</ROWS>", "</file>\n"]), encoding="utf-8")


def _label(group: str, column: str) -> pl.Expr:
    return pl.format(f"<label><group>{group}</group><text>{{}}</text></label>", column).fill_null("")
