import datetime as dt

import polars as pl
import pytest
from pytest import approx

from touchline.session import shelf

from support import changed, during, findings, in_degrees, laps, speeds, stamped, whole

TIME = pl.col("time_s")
RUN = in_degrees(laps(240))
ROSTER = {"Ana Silva": {"aliases": ["07", "12"]}}


def test_a_vest_swapped_at_half_time_is_one_player(folder):
    folder.add(stamped(RUN.filter(TIME <= 100)), "7.csv")
    folder.add(stamped(RUN.filter(TIME >= 140)), "12.csv")
    row = folder.row(players=ROSTER)
    assert (row["player"], row["duration_s"]) == ("Ana Silva", 240)
    assert (row["distance_m"], row["coverage"]) == approx((800, 200 / 240), rel=0.003)


def test_a_swapped_vest_that_was_left_switched_on(folder):
    still = {"lat": 51.4, "lon": -0.2, "speed_m_s": 0.0}
    folder.add(stamped(changed(RUN.with_columns(speed_m_s=4.0), TIME >= 120, **still)), "07.csv")
    folder.add(stamped(changed(RUN.with_columns(speed_m_s=4.0), TIME < 120, **still)), "12.csv")
    assert folder.row(players=ROSTER)["distance_m"] == approx(960, rel=0.003)


def test_one_name_on_two_sensors_in_one_file(folder):
    table = laps(240).select(
        **{
            "ts in ms": TIME * 1000,
            "sensor id": (TIME > 120).cast(int),
            "full name": pl.lit("Ana"),
            "x in m": "x_m",
            "y in m": "y_m",
        }
    )
    assert folder.row(table)["distance_m"] == approx(960, rel=0.003)


def test_spellings_of_one_name_are_one_player(folder):
    folder.add(RUN.filter(TIME <= 120).with_columns(player=pl.lit("Zoë Ng")), "a.csv")
    folder.add(RUN.filter(TIME > 120).with_columns(player=pl.lit("ZOE\u0308  NG")), "b.csv")
    assert whole(folder.analyse(), "Zoë Ng")["distance_m"] == approx(960, rel=0.003)


def test_the_same_export_in_another_time_zone_counts_once(folder):
    named = RUN.with_columns(player=pl.lit("Ana"))
    folder.add(stamped(named, "2026-09-12T15:00:00", "%Y-%m-%dT%H:%M:%S%.3f+01:00"), "a.csv")
    folder.add(stamped(named, "2026-09-12T16:00:00", "%Y-%m-%dT%H:%M:%S%.3f+02:00"), "b.csv")
    results = folder.analyse()
    assert (whole(results)["distance_m"], whole(results)["duration_s"]) == approx((960, 240), rel=0.003)
    assert "overlap" in findings(results)


def test_sensors_in_separate_files_join(folder):
    folder.add(RUN, "07.csv")
    folder.add(pl.DataFrame({"time_s": range(241), "heart_rate_bpm": 150}), "12.csv")
    row = folder.row(players=ROSTER)
    assert (row["distance_m"], row["mean_heart_rate_bpm"]) == approx((960, 150), rel=0.003)


@pytest.mark.parametrize(
    ("other", "cause"),
    [
        (stamped(in_degrees(laps(240, radius=5))), "moving otherwise"),
        (stamped(RUN, "2026-09-14T15:00:00"), "another day"),
    ],
)
def test_a_second_file_that_cannot_be_the_same_player_is_refused(folder, other, cause):
    folder.add(stamped(RUN), "07.csv")
    folder.add(other, "12.csv")
    results = folder.analyse(players=ROSTER)
    assert whole(results)["distance_m"] == approx(960, rel=0.003)
    assert [(message[:7], cause in message) for message in results.refused] == [("12.csv:", True)]
    assert [item.status for item in results.inputs] == ["used", "refused"]


def test_a_utc_offset_is_kept_and_used(folder):
    burst = speeds((0, 1), (10, 1), (11, 5), (60, 5))
    folder.add(stamped(burst, "2026-09-12T15:00:00", "%Y-%m-%dT%H:%M:%S%.3f+02:00"), "A.csv")
    folder.add(stamped(burst, "2026-09-12T13:00:30", "%Y-%m-%dT%H:%M:%S%.3fZ"), "B.csv")
    assert folder.analyse().events.select("time_s", "time").rows() == [
        (9.9, "2026-09-12T15:00:09.900+02:00"),
        (39.9, "2026-09-12T15:00:39.900+02:00"),
    ]
    assert folder.analyse(time_zone="Europe/London").events["time"][0] == "2026-09-12T14:00:09.900+01:00"


def test_players_who_start_either_side_of_midnight(folder):
    folder.add(stamped(RUN, "2026-09-12T23:59:00", "%H:%M:%S%.3f"), "A.csv")
    folder.add(stamped(RUN, "2026-09-13T00:01:00", "%H:%M:%S%.3f"), "B.csv")
    results = folder.analyse(periods=[{"name": "Late", "start": dt.time(23, 59, 30), "end": dt.time(0, 2)}])
    assert results.summary.filter(period="Late")["duration_s"].to_list() == [150, 60]


def test_a_squad_too_large_for_memory_gives_the_same_results(folder, monkeypatch, tmp_path):
    for n in range(3):
        folder.add(in_degrees(laps(speed=2 + n)).with_columns(heart_rate_bpm=150), f"{n}.csv")
    in_memory = folder.analyse()
    monkeypatch.setattr(shelf, "_IN_MEMORY_BYTES", 100_000)
    shelved = folder.analyse()
    assert shelved.summary.equals(in_memory.summary)
    assert pl.read_parquet(shelved.write(tmp_path / "out").with_name("tracks.parquet")).equals(
        in_memory.tracks
    )


def test_leaving_early_lowers_duration_and_a_dropout_lowers_coverage(folder):
    folder.add(RUN.filter(TIME <= 120), "Early.csv")
    folder.add(RUN.filter(~during(60.05, 120)), "Patchy.csv")
    rows = folder.analyse().summary.filter(period="all").select("duration_s", "coverage").rows()
    assert rows == [(120, 1), (240, 0.75)]


def test_a_stray_file_from_last_week_moves_nothing(folder):
    folder.add(stamped(RUN), "A.csv")
    folder.add(stamped(RUN.head(600), "2026-09-05T15:00:00"), "0ld.csv")
    results = folder.analyse(periods=[{"name": "Start", "start": 0, "end": 60}])
    assert results.summary.filter(period="Start")["player", "duration_s"].rows() == [("0ld", 0), ("A", 60)]
    assert results.quality.filter(finding="another_day")["file"].to_list() == ["0ld.csv"]


@pytest.mark.parametrize("slow_first", [False, True])
def test_a_slow_copy_does_not_blank_a_fast_recording(folder, slow_first):
    folder.add(stamped(RUN[::10]), "07.csv" if slow_first else "12.csv")
    folder.add(stamped(RUN), "12.csv" if slow_first else "07.csv")
    row = folder.row(players=ROSTER)
    assert (row["distance_m"], row["accelerations"], row["turns"]) == (approx(960, rel=0.003), 0, 0)


def test_turns_have_their_own_coverage(folder):
    folder.add(speeds((0, 4), (59.9, 4)), "07.csv")
    folder.add(RUN.filter(TIME >= 60), "12.csv")
    row = folder.row(players=ROSTER)
    assert (row["coverage"], row["turn_coverage"], row["turns"]) == approx((1, 0.75, 0), abs=0.001)


def test_a_substitute_whose_vest_died_is_blank_and_stops_nothing(folder):
    folder.add(RUN.head(600), "Sub.csv")
    results = folder.analyse(RUN, players={"Sub": {"on": 120}})
    assert [whole(results, name)["distance_m"] for name in ("Ana", "Sub")] == [approx(960, rel=0.003), None]
    assert "no_recording" in findings(results)
