import numpy as np
import polars as pl
import pytest
from pytest import approx

from touchline.simulate.movement import Role, simulate_play
from touchline.simulate.sensors import perfect_positions

from support import findings, in_degrees, laps

CORNERS = pl.DataFrame({"x_m": [0.0, 105, 0, 105], "y_m": [0.0, 68, 68, 0]})  # not in ring order


@pytest.mark.parametrize("turn_deg", [0, 35, -70])
def test_corners_give_the_frame_and_the_squad_chooses_the_pitch(folder, turn_deg):
    pitches = {
        "next door": {"corners": in_degrees(CORNERS.with_columns(pl.col("y_m") + 80), turn_deg).rows()},
        "stadium": {"corners": in_degrees(CORNERS, turn_deg).rows()},
    }
    results = folder.analyse(in_degrees(laps(), turn_deg), pitches=pitches)
    assert results.tracks["x_m", "y_m"].to_numpy() == approx(laps()["x_m", "y_m"].to_numpy(), abs=0.02)
    assert results.players[0].site.pitch.name == "stadium"
    assert "pitch_estimated" not in findings(results)


def test_without_corners_the_pitch_is_estimated_and_says_so(folder):
    homes = [complex(x, y) for x in (15, 52, 90) for y in (14, 54)]
    truth = [
        pl.DataFrame(perfect_positions(simulate_play(n, 900, Role(home))).arrays())
        for n, home in enumerate(homes)
    ]
    for n, table in enumerate(truth):
        folder.add(in_degrees(table, 40), f"{n}.csv")
    results = folder.analyse()
    assert (
        np.abs(results.tracks["x_m", "y_m"].to_numpy() - pl.concat(truth)["x_m", "y_m"].to_numpy()).max() < 8
    )
    assert "pitch_estimated" in findings(results)


def test_a_systems_own_coordinates_are_kept(folder):
    assert folder.analyse(laps()).tracks["x_m"].to_numpy() == approx(laps()["x_m"].to_numpy(), abs=0.01)


def test_mirrored_axes_are_put_right_by_latitude_and_longitude(folder):
    table = in_degrees(laps()).hstack(laps().select("x_m", y_m=-pl.col("y_m")))
    tracks = folder.analyse(table, pitches={"p": {"corners": in_degrees(CORNERS).rows()}}).tracks
    assert tracks["x_m", "y_m"].to_numpy() == approx(laps()["x_m", "y_m"].to_numpy(), abs=0.02)


def test_a_pitch_on_the_180th_meridian(folder):
    table = in_degrees(laps()).with_columns((pl.col("lon") + 0.1993 + 360) % 360 - 180)
    assert table["lon"].min() < -179 < 179 < table["lon"].max()
    assert folder.row(table)["distance_m"] == approx(480, rel=0.003)
