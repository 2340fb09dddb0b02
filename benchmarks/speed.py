"""Times Touchline beside its peers, as whole processes that write everything. Linux and macOS.

python benchmarks/speed.py [--repeats N] [--folder FOLDER] [--large]
"""

import argparse
import multiprocessing
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

PEERS = str(Path(__file__).with_name("peers.py"))
API = "import sys, touchline; touchline.analyse(sys.argv[2:]).write(sys.argv[1])"
_BYTES_A_UNIT = 1 if sys.platform == "darwin" else 1024


def run(command: list[str]) -> tuple[float, float]:
    """Seconds, and peak memory in MB."""
    start = time.perf_counter()
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"failed: {command}")
    return time.perf_counter() - start, usage.ru_maxrss * _BYTES_A_UNIT / 1e6


def compare(job: str, commands: dict[str, list[str]], repeats: int) -> None:
    """Takes the commands in turn, so that a slow spell of the machine falls on all. The first is the peer."""
    rounds = [[run(command) for command in commands.values()] for _ in range(repeats + 1)][1:]
    medians = [statistics.median(seconds for seconds, _ in runs) for runs in zip(*rounds, strict=True)]
    for name, seconds, runs in zip(commands, medians, zip(*rounds, strict=True), strict=True):
        memory = max(megabytes for _, megabytes in runs)
        print(f"| {job} | {name} | {seconds:.2f} | {seconds / medians[0]:.2f} | {memory:.0f} |", flush=True)


def make_inputs(folder: Path, players: int) -> tuple[Path, list[Path]]:
    import inputs

    return inputs.kinexon_match(folder), inputs.statsports_squad(folder, players)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=5)
    parser.add_argument("--folder", type=Path, default=Path(tempfile.gettempdir()) / "touchline-benchmarks")
    parser.add_argument("--large", action="store_true", help="also 88 players at 100 Hz (6.5 GB)")
    options = parser.parse_args()
    options.folder.mkdir(parents=True, exist_ok=True)
    # In another process: a child's peak memory starts from its parent's.
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        match, squad = pool.apply(make_inputs, (options.folder, 88 if options.large else 22))

    python, touchline = sys.executable, str(Path(sys.executable).with_name("touchline"))
    out = str(options.folder / "out")

    def against(peer: str, paths: list[Path]) -> dict[str, list[str]]:
        files = list(map(str, paths))
        return {
            peer: [python, PEERS, peer, *files],
            "command": [touchline, "analyse", *files, "-o", out],
            "API": [python, "-c", API, out, *files],
        }

    print("| Job | Run by | Seconds | Against the first | Peak MB |\n| --- | --- | --- | --- | --- |")
    compare("Start-up", {"python": [python, "-c", ""], "`--help`": [touchline, "--help"]}, options.repeats)
    compare("22 players, 10 Hz Kinexon", against("floodlight", [match]), options.repeats)
    for players in (1, 22, 88) if options.large else (1, 22):
        compare(f"{players} × 100 Hz STATSports", against("polars", squad[:players]), options.repeats)


if __name__ == "__main__":
    main()
