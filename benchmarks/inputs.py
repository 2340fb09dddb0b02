"""Simulated squads at full size, written once and kept in a folder."""

import datetime as dt
from pathlib import Path

import numpy as np

from touchline.simulate.exports import Export, write_kinexon, write_statsports_extended
from touchline.simulate.movement import simulate_play
from touchline.simulate.sensors import good_gps, heart_strap, on_earth, vest_imu
from touchline.simulate.squad import GROUND

PLAYERS = 22
DURATION_S = 95 * 60
_FIRST_SEED = 500
_START = dt.datetime(2026, 9, 12, 15, tzinfo=dt.UTC)


def kinexon_match(folder: Path) -> Path:
    path = folder / "kinexon.csv"
    if not path.exists():
        seeds = range(_FIRST_SEED, _FIRST_SEED + PLAYERS)
        squad = {
            f"Player {n}": good_gps(simulate_play(n, DURATION_S), np.random.default_rng(n)) for n in seeds
        }
        write_kinexon(squad, path)
    return path


def statsports_squad(folder: Path, players: int = PLAYERS) -> list[Path]:
    paths = [folder / f"statsports-{n:02}.csv" for n in range(players)]
    for seed, path in enumerate(paths, _FIRST_SEED):
        if not path.exists():
            rng, movement = np.random.default_rng(seed), simulate_play(seed, DURATION_S)
            sensors = (
                on_earth(good_gps(movement, rng), GROUND),
                heart_strap(movement, 195),
                vest_imu(movement, rng),
            )
            write_statsports_extended(Export(f"Player {seed}", _START, *sensors), path)
    return paths
