"""Faults that other tools have got wrong. Two minutes of laps at 4 m/s are 480 m."""

import numpy as np
import polars as pl
import pytest
from pytest import approx

import touchline
from touchline.simulate.movement import simulate_play
from touchline.simulate.sensors import perfect_positions

from support import changed, during, findings, in_degrees, laps, speeds, stamped, whole

TIME = pl.col("time_s")
ENERGY_KJ_KG = 3.6 * 1.29 * 480 / 1000


def assert_untouched(row, distance=480, rel=0.003):
    assert row["distance_m"] == approx(distance, rel=rel)
    assert row["max_speed_m_s"] == approx(4, abs=0.15)
    assert row["energy_kj_kg"] == approx(ENERGY_KJ_KG * distance / 480, rel=0.02)
    assert (row["sprints"], row["accelerations"], row["decelerations"], row["turns"]) == (0, 0, 0, 0)


def test_one_stamp_a_millisecond_late(folder):
    assert_untouched(folder.row(changed(laps(), TIME == 50, time_s=50.001)))


@pytest.mark.parametrize("jitter_s", [0.002, 0.01])
def test_jitter(folder, jitter_s):
    results = folder.analyse(
        laps().with_columns(TIME + np.random.default_rng(1).uniform(-jitter_s, jitter_s, 1201))
    )
    assert_untouched(whole(results))
    assert findings(results)["jitter"] > 100


@pytest.mark.parametrize(("jitter_s", "within"), [(0.002, 0.1), (0.01, 0.2)])
def test_jitter_does_not_smooth_efforts_away(folder, jitter_s, within):
    table = pl.DataFrame(perfect_positions(simulate_play(1004, 900)).arrays())
    clean = folder.row(table)["decelerations"]
    jittered = folder.row(table.with_columns(TIME + np.random.default_rng(1).normal(0, jitter_s, len(table))))
    assert jittered["decelerations"] == approx(clean, rel=within)
    assert clean > 15


def test_truly_uneven_samples_keep_their_own_times(folder):
    uneven = laps(rate=100)[np.cumsum(np.random.default_rng(1).integers(7, 14, 1150))]
    assert_untouched(folder.row(uneven), 4 * (uneven["time_s"][-1] - uneven["time_s"][0]))


def test_sensors_20_ms_apart(folder):
    rows = [laps().with_columns(TIME + 0.02 * n, player=pl.lit(f"P{n}")) for n in range(3)]
    results = folder.analyse(pl.concat(rows).sort("time_s"))
    for n in range(3):
        assert_untouched(whole(results, f"P{n}"))


@pytest.mark.parametrize("rate", [5, 18, 30, 60, 100, 500])
def test_any_rate_with_millisecond_stamps(folder, rate):
    assert_untouched(folder.row(laps(rate=rate).with_columns(TIME.round(3))))


@pytest.mark.parametrize("first", [0, 4])
def test_stamps_cut_to_whole_seconds(folder, first):
    results = folder.analyse(laps()[first:1200].with_columns(TIME.floor()))
    assert_untouched(whole(results), 0.4 * (1199 - first))
    assert whole(results)["duration_s"] == approx(119.9 - first / 10)
    assert findings(results)["repeated_stamps"] == 1080 - first


def test_whole_second_stamps_keep_the_rows_of_a_steady_speed(folder):
    row = folder.row(speeds((0, 3), (60, 3))[:600].with_columns(TIME.floor()))
    assert (row["distance_m"], row["accelerations"]) == (approx(3 * 59.9), 0)


def test_a_gap_followed_by_a_repeated_stamp(folder):
    assert_untouched(folder.row(changed(laps(), TIME == 50, time_s=50.1)))


def test_repeated_rows_count_once(folder):
    results = folder.analyse(pl.concat([laps(), laps()]))
    assert_untouched(whole(results))
    assert findings(results)["repeated_rows"] == 1201


def test_row_order_does_not_matter(folder):
    ordered = folder.analyse(laps())
    shuffled = folder.analyse(laps().sample(fraction=1, shuffle=True, seed=1))
    assert shuffled.summary.equals(ordered.summary)
    assert findings(shuffled)["disordered_stamps"] > 500


@pytest.mark.parametrize("blank", [False, True])
def test_five_percent_of_rows_lost(folder, blank):
    lost = pl.Series(np.random.default_rng(2).uniform(size=1201) < 0.05).scatter([0, 1200], False)
    results = folder.analyse(changed(laps(), lost, x_m=None, y_m=None) if blank else laps().filter(~lost))
    assert_untouched(whole(results))
    assert results.quality.filter(finding="gaps_bridged")["duration_s"].item() == approx(lost.sum() / 10)


@pytest.mark.parametrize("with_speed", [False, True])
def test_a_long_gap_stays_a_gap(folder, with_speed):
    table = laps().with_columns(speed_m_s=4.0) if with_speed else laps()
    results = folder.analyse(table.filter(~during(40.05, 70)))
    row = whole(results)
    assert_untouched(row, 360)
    assert (row["duration_s"], row["coverage"], row["distance_m_per_min"]) == approx(
        (120, 0.75, 240), rel=0.003
    )
    assert results.quality.filter(finding="dropouts").select("count", "duration_s").row(0) == (1, 30)
    assert results.tracks.filter(during(40.05, 70)).is_empty()


@pytest.mark.parametrize(
    ("at", "seconds", "metres"), [(50, 0.05, 50), (50, 1.45, 4), (0, 0.05, 50), (120, 1, 50)]
)
def test_a_position_spike(folder, at, seconds, metres):
    results = folder.analyse(changed(laps(), during(at, at + seconds), x_m=pl.col("x_m") + metres))
    assert_untouched(whole(results))
    assert findings(results)["position_jumps"] == 1


def test_a_lasting_shift_is_not_distance(folder):
    results = folder.analyse(changed(laps(), TIME >= 50, x_m=pl.col("x_m") + 5))
    assert_untouched(whole(results))
    assert results.tracks["x_m"][-1] == approx(laps()["x_m"][-1] + 5, abs=0.05)


@pytest.mark.parametrize("with_speed", [False, True])
@pytest.mark.parametrize("degrees", [False, True])
def test_zeros_for_a_second(folder, degrees, with_speed):
    table = in_degrees(laps()) if degrees else laps()
    table = table.with_columns(speed_m_s=4.0) if with_speed else table
    results = folder.analyse(changed(table, during(50, 51), **dict.fromkeys(table.columns[1:], 0.0)))
    assert_untouched(whole(results))
    assert findings(results)["no_fix"] == 10


def test_a_player_may_stand_at_the_origin(folder):
    table = speeds((0, 0), (10, 0), (12, 2), (20, 2)).select(
        "time_s", x_m=pl.col("speed_m_s").cum_sum() / 10, y_m=0.0
    )
    row = folder.row(table)
    assert (row["coverage"], row["distance_m"]) == approx((1, 18), rel=0.01)


@pytest.mark.parametrize("junk_s", [20, 200])
@pytest.mark.parametrize("junk", [(0.0, 0.0), (22.5, 114.1), (51.42, -0.2)])
def test_fixes_before_lock(folder, junk, junk_s):
    table = in_degrees(laps(120 + junk_s)).with_columns(speed_m_s=4.0)
    table = changed(table, junk_s > TIME, lat=junk[0], lon=junk[1], speed_m_s=1.7e-109)
    for source in ("device", "path"):
        row = folder.row(table, thresholds={"speed_from": source})
        assert_untouched(row)
        assert row["coverage"] == approx(120 / (120 + junk_s), abs=0.002)


def test_a_frozen_position_is_a_dropout(folder):
    stuck = laps().row(400, named=True)
    results = folder.analyse(changed(laps(), during(40, 50), x_m=stuck["x_m"], y_m=stuck["y_m"]))
    assert_untouched(whole(results), 440)
    assert findings(results)["frozen_fixes"] == 1


def test_a_position_pinned_while_standing_is_no_dropout(folder):
    walk = pl.when(TIME < 60).then(TIME.clip(0, 20)).otherwise(TIME - 38.5)
    row = folder.row(laps().select("time_s", x_m=walk + 5, y_m=9.0))
    assert (row["coverage"], row["distance_m"]) == approx((1, 80), rel=0.003)


@pytest.mark.parametrize(("spike", "seconds"), [(9.0, 0.05), (11.0, 0.25), (40.0, 0.95), (-1.0, 0.05)])
def test_a_speed_spike(folder, spike, seconds):
    results = folder.analyse(
        changed(laps().with_columns(speed_m_s=4.0), during(50, 50 + seconds), speed_m_s=spike)
    )
    assert_untouched(whole(results))
    assert findings(results)["speed_spikes"] == 1


@pytest.mark.parametrize("rise_s", [0.1, 3])
def test_a_real_half_second_top_speed_survives(folder, rise_s):
    table = speeds((0, 5), (20 - rise_s, 5), (20, 10.4), (20.4, 10.4), (20.4 + rise_s, 5), (40, 5))
    assert folder.row(table)["max_speed_m_s"] == approx(10.4)


def test_a_ride_in_a_vehicle_is_left_out(folder):
    results = folder.analyse(
        speeds((0, 3), (600, 3), (602, 0), (620, 0), (635, 20), (700, 20), (715, 0), (730, 0))
    )
    assert whole(results)["distance_m"] == approx(1803, abs=5)
    assert (whole(results)["sprints"], findings(results)["too_fast"]) == (0, 1)


@pytest.mark.parametrize("nothing", [None, 0.0])
def test_a_player_with_no_data_is_blank(folder, nothing):
    absent = laps().with_columns(player=pl.lit("B"), x_m=pl.lit(nothing, float), y_m=pl.lit(nothing, float))
    results = folder.analyse(pl.concat([laps().with_columns(player=pl.lit("A")), absent]))
    row = whole(results, "B")
    assert {name for name, value in row.items() if value is not None} == {
        "player",
        "period",
        "duration_s",
        "coverage",
    }
    assert row["coverage"] == 0
    assert "no_data" in results.quality.filter(player="B")["finding"]


def test_centimetres_by_name(folder):
    assert_untouched(folder.row(laps().select("time_s", x_cm=pl.col("x_m") * 100, y_cm=pl.col("y_m") * 100)))


def test_centimetres_called_metres_are_refused(folder):
    with pytest.raises(touchline.RecordingError, match="x_cm"):
        folder.analyse(laps().with_columns(pl.col("x_m", "y_m") * 100))


@pytest.mark.parametrize(("scale", "speed"), [(100, 4.0), (1, 14.4)])
def test_a_wrong_unit_is_settled_by_the_other_column(folder, scale, speed):
    results = folder.analyse(laps().with_columns(pl.col("x_m", "y_m") * scale, speed_m_s=speed))
    assert_untouched(whole(results))
    assert "unit_corrected" in findings(results)


@pytest.mark.parametrize(
    "table", [speeds((0, 14), (60, 14)), speeds(*((10 * n, 14 if n % 9 == 4 else 4) for n in range(40)))]
)
def test_km_h_called_m_s_with_no_witness_is_refused(folder, table):
    with pytest.raises(touchline.RecordingError, match="speed_km_h"):
        folder.analyse(table)


def test_a_speed_column_of_zeros_gives_way_to_positions(folder):
    assert_untouched(folder.row(laps().with_columns(speed_m_s=0.0)))


@pytest.mark.parametrize("with_speed", [False, True])
@pytest.mark.parametrize("between", ["blank", "repeated"])
def test_fixes_among_faster_rows(folder, between, with_speed):
    fixes = laps().with_columns(speed_m_s=4.0) if with_speed else laps()
    rows = fixes[np.arange(12_001) // 10].with_columns(time_s=np.arange(12_001) / 100)
    if between == "blank":
        rows = changed(rows, pl.int_range(pl.len()) % 10 > 0, **dict.fromkeys(fixes.columns[1:]))
    results = folder.analyse(rows)
    assert_untouched(whole(results))
    assert len(results.tracks) == 1201


@pytest.mark.parametrize("spelling", ["%H:%M:%S%.3f", "%Y-%m-%dT%H:%M:%S%.3f", "%M:%S%.3f"])
def test_across_midnight(folder, spelling):
    row = folder.row(stamped(laps(), "2026-09-12T23:59:00", spelling))
    assert_untouched(row)
    assert row["duration_s"] == approx(120)


def test_a_stamp_from_before_the_clock_was_set(folder):
    results = folder.analyse(stamped(changed(laps(), TIME == 0, time_s=-1e9)))
    assert (whole(results)["duration_s"], findings(results)["stray_stamps"]) == (approx(119.9), 1)


def test_two_players_with_no_names_are_refused(folder):
    with pytest.raises(touchline.RecordingError, match="player column"):
        folder.analyse(pl.concat([laps(), laps(radius=10)]).sort("time_s", maintain_order=True))


def test_a_clock_that_restarts_is_refused(folder):
    with pytest.raises(touchline.RecordingError, match="starts again"):
        folder.analyse(pl.concat([speeds((0, 1), (60, 3)), speeds((0, 2.5), (60, 4))]))


@pytest.mark.parametrize("seed", [1001, 1002, 1003])
def test_distance_on_simulated_play(folder, seed):
    movement, rng = simulate_play(seed, 900), np.random.default_rng(seed)
    table = pl.DataFrame(perfect_positions(movement).arrays())
    assert folder.row(table)["distance_m"] == approx(movement.distance_m, rel=0.003)
    jittered = table.with_columns(TIME + rng.normal(0, 0.01, len(table)))
    for faulty in (jittered, table.filter(rng.uniform(size=len(table)) > 0.05)):
        assert folder.row(faulty)["distance_m"] == approx(movement.distance_m, rel=0.01)


@pytest.mark.parametrize("zeros", [during(60, 121), during(50, 50.55), during(50, 53)])
def test_a_speed_that_stalls_at_zero_while_the_player_runs_on(folder, zeros):
    assert_untouched(folder.row(changed(laps().with_columns(speed_m_s=4.0), zeros, speed_m_s=0.0)))


def test_a_leap_in_speed_that_the_positions_do_not_show(folder):
    assert_untouched(folder.row(changed(laps().with_columns(speed_m_s=4.0), during(50, 51), speed_m_s=11.4)))


def test_spikes_in_a_slow_walk_are_not_a_wrong_unit(folder):
    spikes = during(100, 101) | during(300, 301) | during(400, 401)
    row = folder.row(changed(laps(600, speed=0.8), spikes, x_m=pl.col("x_m") + 50))
    assert row["distance_m"] == approx(480, rel=0.003)


def test_a_wandering_position_does_not_overrule_a_standing_speed(folder):
    wander = np.random.default_rng(4).normal(0, 0.12, (2, 6001)).cumsum(axis=1)
    row = folder.row(laps(600).with_columns(x_m=wander[0] + 50, y_m=wander[1] + 50, speed_m_s=0.03))
    assert (row["distance_m"] or 18) == approx(18)


def test_sharp_corners_in_clean_positions_are_not_cut(folder):
    row = folder.row(laps().select("time_s", x_m=5 + ((TIME * 4) % 40 - 20).abs(), y_m=9.0))
    assert (row["distance_m"], row["accelerations"], row["turns"]) == (approx(480), 0, 23)


@pytest.mark.parametrize(("rows", "stamp"), [(1, -1500), (300, -54_000)])
def test_first_rows_stamped_long_before_the_rest(folder, rows, stamp):
    table = changed(in_degrees(laps(150)), rows / 10 > TIME, time_s=stamp, lat=0.0, lon=0.0)
    row = folder.row(stamped(table, spelling="%H:%M:%S%.3f"))
    assert (row["duration_s"], row["coverage"]) == approx((150 - rows / 10, 1))


def test_one_sensor_stopping_early_does_not_cut_the_others(folder):
    imu = {f"accel_{axis}_g": pl.when(TIME < 600).then(1.0) for axis in "xyz"}
    assert folder.row(speeds((0, 3), (5400, 3)).with_columns(**imu))["distance_m"] == approx(16_200)
