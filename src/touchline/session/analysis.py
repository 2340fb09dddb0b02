"""The main job, from start to finish."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import polars as pl

from touchline.core.errors import RecordingError, UsageError
from touchline.core.findings import Finding
from touchline.core.names import natural_order
from touchline.core.settings import PlayerSettings, Settings
from touchline.io.sources import Source
from touchline.session.clock import SessionClock, align_clocks, clock_findings
from touchline.session.executor import Executor
from touchline.session.measure import Measured, measure
from touchline.session.periods import Period, find_periods, given_periods
from touchline.session.players import Player
from touchline.session.roster import absentees, identify
from touchline.session.sites import place_units
from touchline.session.tables import events_table, quality_table, summary_table
from touchline.session.units import Input, Unit, prepare


@dataclass(frozen=True)
class Analysis:
    """One session's results."""

    summary: pl.DataFrame
    events: pl.DataFrame
    quality: pl.DataFrame
    tracks: pl.DataFrame
    periods: list[Period]
    inputs: list[Input]
    settings: Settings
    clock: SessionClock
    players: list[Measured]

    @property
    def refused(self) -> list[str]:
        """A message for each recording that could not be used."""
        rows = self.quality.filter(pl.col("finding") == "refused")
        return [f"{file}: {detail}" for file, detail in rows.select("file", "detail").rows()]

    @property
    def skipped(self) -> list[str]:
        """The files that are no recording."""
        return [item.file for item in self.inputs if item.status == "skipped"]

    @property
    def is_match(self) -> bool:
        return self.settings.kind == "match" or any(period.swap_ends for period in self.periods)


def analyse_session(sources: Sequence[Source], settings: Settings, executor: Executor) -> Analysis:
    inputs, units, findings = _read(sources, settings, executor)
    clock, players, found = _assemble(units, settings)
    findings += found
    used = {file for player in players for file in player.files}
    reasons = {finding.file: finding.detail for finding in findings if finding.code == "refused"}
    inputs = [
        replace(item, status="refused", reason=reasons[item.file])
        if item.status == "used" and item.file not in used
        else item
        for item in inputs
    ]

    if settings.periods:
        periods, found = given_periods(settings, clock)
        findings += found
    else:
        present = (p.track for p in players if p.track and clock.span_s[0] <= p.start_s <= clock.span_s[1])
        periods = find_periods(list(present), clock.span_s, settings.kind)

    work = partial(measure, periods=periods, clock=clock, thresholds=settings.thresholds)
    measured = executor.map(work, players, "Measuring")
    return Analysis(
        summary_table([row for player in measured for row in player.rows], settings.thresholds),
        events_table((player.events for player in measured), clock),
        quality_table([*findings, *(finding for player in measured for finding in player.findings)]),
        pl.concat((player.track for player in measured), rechunk=False),
        periods,
        inputs,
        settings,
        clock,
        measured,
    )


def _read(
    sources: Sequence[Source], settings: Settings, executor: Executor
) -> tuple[list[Input], list[Unit], list[Finding]]:
    files = executor.map(partial(prepare, settings=settings), sources, "Reading")
    inputs = [file.input for file in files]
    findings = [Finding(item.status, item.reason, file=item.file) for item in inputs if item.reason]
    findings += [
        Finding("refused", reason, file=file.input.file) for file in files for reason in file.refusals
    ]
    units = [unit for file in files for unit in file.units]
    if not units:
        if refused := [f"{item.file}: {item.reason}" for item in inputs if item.status == "refused"]:
            raise RecordingError("\n".join(refused))
        skipped = f" Skipped: {', '.join(item.file for item in inputs[:10])}." if inputs else ""
        raise UsageError(f"found no recording to analyse.{skipped} docs/formats.md lists what can be read.")
    return inputs, units, findings


def _assemble(units: list[Unit], settings: Settings) -> tuple[SessionClock, list[Player], list[Finding]]:
    """Puts the units on one clock and in one frame, and gives each to its player.."""
    names = identify([unit.origin for unit in units], settings)
    clock, starts, main = align_clocks(units, settings)
    findings = clock_findings(units, settings, clock) + absentees(names, settings)
    sites, found = place_units(units, settings)
    findings += found

    players: dict[str, Player] = {}
    for index in sorted(range(len(units)), key=lambda i: (not main[i], starts[i])):
        unit, name, start = units[index], names[index], float(starts[index])
        if settings.date:
            unit.findings = [finding for finding in unit.findings if finding.code != "ambiguous_date"]
        player = players.setdefault(name, Player(name, settings.players.get(name, PlayerSettings())))
        try:
            if not main[index] and player.files and not player.start_s <= start <= player.end_s + 3600:
                raise RecordingError(
                    f"is from another day than {name}'s {player.files[0]}. Analyse each session apart."
                )
            player.add(unit, start, sites[index])
        except RecordingError as reason:
            findings.append(Finding("refused", str(reason), player=name, file=unit.origin.file))
        else:
            if not main[index]:
                detail = "Recorded over 12 hours from the rest. Is it from another session?"
                findings.append(Finding("another_day", detail, player=name, file=unit.origin.file))
        unit.track = unit.heart_rate = unit.body = None
    return clock, [players[name] for name in sorted(players, key=natural_order)], findings
