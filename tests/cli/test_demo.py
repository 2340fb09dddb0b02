import json

import numpy as np
import polars as pl
import pytest

import touchline
from touchline.turns.score import match_times, score_turns


def test_the_demo_finds_what_it_simulated(demo):
    results, out = demo
    truth = json.loads((out / "recordings/truth.json").read_text())
    assert (len(results.players), results.refused) == (14, [])
    assert {item.format for item in results.inputs} >= {
        "statsports-basic",
        "statsports-extended",
        "catapult-openfield",
    }
    events = {name: results.events.filter(player=name) for name in truth}
    assert (
        score_turns([(events[n].filter(kind="turn"), pl.DataFrame(truth[n]["turns"])) for n in truth]).f1
        > 0.95
    )

    sprints = [
        (events[n].filter(kind="sprint")["time_s"].to_numpy(), np.array(truth[n]["sprints_s"])) for n in truth
    ]
    matched = sum(len(match_times(found, known, 1)[0]) for found, known in sprints)
    assert 2 * matched / sum(len(found) + len(known) for found, known in sprints) > 0.95


def test_the_demo_does_not_write_over_other_files(folder):
    folder.add("mine", "01.csv")
    with pytest.raises(touchline.OutputError, match="not the demo's"):
        touchline.demo(folder.path)
