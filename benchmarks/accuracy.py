"""Measures the figures in docs/accuracy.md.

python benchmarks/accuracy.py [--data FOLDER] [--plot turns.png]

FOLDER holds the real recordings; without it, only the simulated figures are given.
"""

import argparse
import tempfile
from pathlib import Path

import numpy as np
import polars as pl

import touchline
from touchline.core.recording import Fixes
from touchline.simulate.movement import simulate_play
from touchline.simulate.sensors import good_gps, perfect_positions, poor_gps
from touchline.turns.score import score_turns

SEEDS = range(3000, 3020)  # the detectors' constants were chosen on seeds below 10
DURATION_S = 90 * 60
INTEGRATED_M = {
    "fieldwiz_training/02.csv.gz": 2883,
    "fieldwiz_training/07.csv.gz": 5774,
    "fieldwiz_training/13.csv.gz": 2774,
    "fieldwiz_training/22.csv.gz": 5586,
    "fieldwiz_match/20.csv": 487,
    "fieldwiz_match/23.csv.gz": 2885,
    "catapult/*Player A*": 1386.15,
}


def analysed(squad: list[Fixes]) -> touchline.Results:
    with tempfile.TemporaryDirectory() as folder:
        for number, fixes in enumerate(squad):
            pl.DataFrame(fixes.arrays()).write_parquet(Path(folder, f"{number}.parquet"))
        return touchline.analyse(folder)


def totals(results: touchline.Results) -> pl.DataFrame:
    return results.summary.filter(period="all")


def simulated() -> None:
    players = [simulate_play(seed, DURATION_S) for seed in SEEDS]
    rng = np.random.default_rng(SEEDS[0])
    clean = [perfect_positions(player) for player in players]
    good = [good_gps(player, rng) for player in players]
    size = len(clean[0].time_s)
    sensors = {
        "clean positions": clean,
        "10 ms of stamp jitter": [
            Fixes(f.time_s + rng.normal(0, 0.01, size), x_m=f.x_m, y_m=f.y_m) for f in clean
        ],
        "5% of rows dropped": [fixes.take(rng.uniform(size=size) > 0.05) for fixes in clean],
        "good GPS": good,
        "good GPS, positions alone": [Fixes(f.time_s, x_m=f.x_m, y_m=f.y_m) for f in good],
        "poor GPS": [poor_gps(player, rng) for player in players],
    }
    print(f"Simulated: {len(players)} players, {sum(len(player.turns) for player in players)} turns")
    efforts = {}
    for name, squad in sensors.items():
        results = analysed(squad)
        error = totals(results)["distance_m"].to_numpy() / [player.distance_m for player in players] - 1
        efforts[name] = (totals(results)["accelerations"] + totals(results)["decelerations"]).sum()
        turns = results.events.filter(kind="turn")
        score = score_turns([(turns.filter(player=str(n)), player.turns) for n, player in enumerate(players)])
        print(
            f"| {name} | {max(error, key=abs):+.2%} | {score.f1:.3f} | {score.count_error:+.1%} "
            f"| {score.mean_angle_error_deg:.1f}° | {score.side_accuracy:.1%} "
            f"| {efforts[name] / efforts['clean positions']:.0%} |"
        )


def real(data: Path) -> None:
    print("\nReal")
    for pattern, metres in INTEGRATED_M.items():
        ours = totals(touchline.analyse(data.glob(pattern)))["distance_m"].item()
        print(f"| {pattern} | {metres} | {ours:.1f} | {ours / metres - 1:+.2%} |")

    def squad(**settings: object) -> pl.DataFrame:
        return totals(touchline.analyse(data / "fieldwiz_training", settings=settings))

    club = pl.read_csv(data / "fieldwiz_summary.csv").filter(type="practice")
    default, from_positions = squad(), squad(thresholds={"speed_from": "path"})
    held = squad(thresholds={"accel_rule": "held"})
    for name, ours in (("default", default), ("fieldwiz preset", preset := squad(preset="fieldwiz"))):
        error = ours["distance_m"] / club["distance"] / 1000 - 1
        slower = ours["max_speed_m_s"] * 3.6 - club["max_speed"]
        print(f"{name} less the club: distance {error.min():+.1%} to {error.max():+.1%},", end=" ")
        print(f"top speed {slower.min():+.2f} to {slower.max():+.2f} km/h")
    print(f"sprints: preset {preset['sprints'].sum()}, club {club['sprint_over24'].sum():.0f}")
    print(f"mean top acceleration: {default['max_accel_m_s2'].mean():.1f}, club {club['max_acc'].mean():.1f}")
    for ours, theirs in (("accelerations", "acc_3mss"), ("decelerations", "dec_3mss")):
        for name, table in (
            ("speed column", default),
            ("positions alone", from_positions),
            ("held rule", held),
        ):
            rank = pl.select(pl.corr(table[ours], club[theirs], method="spearman")).item()
            print(f"{ours}, {name}: {table[ours].sum()} (club {club[theirs].sum():.0f}), Spearman {rank:.2f}")
        apart = (from_positions[ours] / default[ours] - 1).abs()
        print(
            f"  by player, the two sources differ by a median {apart.median():.0%}, at most {apart.max():.0%}"
        )
    for pattern in ("fieldwiz_match/*", "catapult/*Player A*"):
        for source in ("device", "path"):
            other = totals(
                touchline.analyse(data.glob(pattern), settings={"thresholds": {"speed_from": source}})
            )
            print(f"{pattern}, speed from {source}:", other["accelerations", "decelerations"].sum().row(0))
    for row in totals(touchline.analyse(data / "fieldwiz_match")).iter_rows(named=True):
        minutes = row["duration_s"] / 60
        print(
            f"match {row['player']}: {row['turns']} turns in {minutes:.1f} min,",
            f"{row['turns'] * 90 / minutes:.0f} per 90",
        )


def plot_turns(data: Path, picture: Path) -> None:
    """A random sample of the real matches' turns: the path for 2 s either side, from blue into orange."""
    import matplotlib.pyplot as plt

    results = touchline.analyse(data / "fieldwiz_match")
    turns = results.events.filter(kind="turn").sample(30, seed=0)
    figure, panels = plt.subplots(5, 6, figsize=(15, 12), layout="constrained")
    for panel, turn in zip(panels.flat, turns.iter_rows(named=True), strict=True):
        for first, last in ((-2, 0.01), (-0.01, 2)):
            near = (pl.col("time_s") - turn["time_s"]).is_between(first, last)
            path = results.tracks.filter(near, player=turn["player"])
            panel.plot(path["x_m"] - turn["x_m"], path["y_m"] - turn["y_m"], ".-")
        title = "{angle_deg:.0f}° {side}, {entry_speed_m_s:.1f} to {exit_speed_m_s:.1f} m/s".format(**turn)
        panel.set(title=title, aspect="equal", xlim=(-8, 8), ylim=(-8, 8))
    figure.savefig(picture, dpi=85)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path)
    parser.add_argument("--plot", type=Path)
    options = parser.parse_args()
    simulated()
    if options.data:
        real(options.data)
        if options.plot:
            plot_turns(options.data, options.plot)
