"""Each metric against a value worked out by hand."""

import numpy as np
import polars as pl
import pytest
from pytest import approx

from touchline.load.metabolic import metabolic_power_w_kg

from support import changed, during, findings, laps, speeds, whole

# A minute each at 1, 3, 5, 6 and 8 m/s: one in each zone.
STAIRS = pl.DataFrame(
    {"time_s": np.arange(3001) / 10, "speed_m_s": np.append(np.repeat([1.0, 3, 5, 6, 8], 600), 8)}
)


def test_zones(folder):
    row = folder.row(STAIRS)
    assert [row[f"zone_{z}_distance_m"] for z in range(1, 6)] == approx([59.95, 180, 300, 360, 480.4])
    assert [row[f"zone_{z}_time_s"] for z in range(1, 6)] == approx([59.95, 60, 60, 60, 60.05])
    assert (row["high_speed_distance_m"], row["sprint_distance_m"]) == approx((840.4, 480.4))
    assert (row["distance_m"], row["distance_m_per_min"]) == approx((1380.35, 276.07))


@pytest.mark.parametrize(
    ("settings", "metres"),
    [
        ({"preset": "rugby"}, 1140.4),
        ({"preset": "soccer-women"}, 840.4),
        ({"thresholds": {"high_speed_m_s": 6.5}}, 480.4),
        ({"preset": "rugby", "thresholds": {"high_speed_km_h": 10}}, 1320.4),
    ],
)
def test_presets_and_thresholds(folder, settings, metres):
    assert folder.row(STAIRS, **settings)["high_speed_distance_m"] == approx(metres)


def test_zones_as_a_share_of_the_players_own_top_speed(folder):
    row = folder.row(STAIRS, players={"Ana": {"top_speed_m_s": 8.5}})
    assert (row["relative_high_speed_distance_m"], row["relative_sprint_distance_m"]) == approx(
        (840.4, 480.4)
    )
    assert row["max_speed_share"] == approx(8 / 8.5, abs=1e-4)


def test_peaks(folder):
    row = folder.row(STAIRS, periods=[{"name": "Start", "start": 0, "end": 150}])
    assert [row[f"peak_{m}min_distance_m"] for m in (1, 3, 5)] == approx([480, 1140.15, 1380.35])
    assert [row[f"peak_{m}min_high_speed_distance_m"] for m in (1, 3, 5)] == approx([480, 840.4, 840.4])
    start = folder.analyse(periods=[{"name": "Start", "start": 0, "end": 150}]).summary.row(1, named=True)
    assert (start["peak_1min_distance_m"], start["peak_3min_distance_m"]) == (approx(240.1), None)


def test_a_peak_does_not_close_up_a_gap(folder):
    assert folder.row(speeds((0, 4), (100, 4)).filter(~during(30.05, 70)))["peak_1min_distance_m"] == approx(
        120
    )


def test_a_sprint_must_last_a_second(folder):
    table = changed(
        speeds((0, 6), (60, 6)), during(10, 10.85) | during(20, 20.95) | during(30, 32.95), speed_m_s=7.5
    )
    sprints = folder.analyse(table).events.filter(kind="sprint")
    assert sprints.select("time_s", "end_s", "peak_speed_m_s", "distance_m").rows() == [
        (20, 20.9, 7.5, 7.5),
        (30, 32.9, 7.5, 22.5),
    ]


def test_top_speed_must_be_held(folder):
    table = speeds((0, 5), (10, 5), (13, 8), (16, 5), (20, 5))
    assert folder.row(table)["max_speed_m_s"] == approx(7.8)
    assert folder.row(table, thresholds={"top_speed_hold_s": 0})["max_speed_m_s"] == approx(8)


# +4 m/s² for 1 s, −2.5 for 1.6 s, +3.5 for 0.4 s inside a gentler rise, then −5 for 1 s.
EFFORTS = speeds(
    (0, 1),
    (10, 1),
    (11, 5),
    (20, 5),
    (21.6, 1),
    (30, 1),
    (31, 2.5),
    (31.4, 3.9),
    (32.4, 6),
    (100, 6),
    (101, 1),
    (200, 1),
)


def test_accelerations_by_the_peak_rule(folder):
    results = folder.analyse(EFFORTS)
    row = whole(results)
    assert (row["accelerations"], row["decelerations"]) == (2, 1)
    assert (row["max_accel_m_s2"], row["max_decel_m_s2"]) == approx((4, 5), abs=0.01)
    assert results.events["time_s"].to_list() == approx([10, 30, 100], abs=0.11)
    assert (row["peak_1min_efforts"], row["peak_3min_efforts"], row["peak_5min_efforts"]) == (2, 3, None)


def test_accelerations_by_the_held_rule(folder):
    row = folder.row(EFFORTS, thresholds={"accel_rule": "held", "decel_m_s2": 2})
    assert (row["accelerations"], row["decelerations"]) == (1, 2)


def test_the_cost_of_running():
    # At a slope of 0.2 the polynomial is 9.006688, and at ±0.45 it is 19.425958 and 4.032315.
    power = metabolic_power_w_kg(np.full(4, 5.0), np.array([0, 1.962, 9, -9]), 1.29)
    costs = np.array([3.6, 9.006688 * 1.04**0.5, 19.425958 * 1.2025**0.5, 4.032315 * 1.2025**0.5])
    assert power == approx(costs * 1.29 * 5, rel=1e-4)


@pytest.mark.parametrize(("speed", "high_m"), [(5.4, 0), (5.6, 560)])
def test_metabolic_power_at_a_steady_speed(folder, speed, high_m):
    row = folder.row(speeds((0, speed), (100, speed)))
    assert (row["metabolic_power_w_kg"], row["energy_kj_kg"]) == approx(
        (4.644 * speed, 0.4644 * speed), rel=1e-4
    )
    assert row["high_metabolic_distance_m"] == approx(high_m)


def test_heart_rate(folder):
    # No reading for a minute, then a minute each at 45, 55, 70 and 95% of 200.
    table = speeds((0, 2), (300, 2)).with_columns(
        heart_rate_bpm=np.append(np.repeat([0, 90, 110, 140, 190], 600), 190)
    )
    row = folder.row(table, players={"Ana": {"max_heart_rate_bpm": 200}})
    assert [row[f"heart_zone_{z}_time_s"] for z in range(1, 6)] == approx([60, 0, 60, 0, 60.05])
    assert row["heart_rate_load"] == approx(1 + 3 + 5, abs=0.005)
    assert (row["mean_heart_rate_bpm"], row["peak_heart_rate_bpm"], row["heart_rate_coverage"]) == approx(
        (132.52, 190, 0.8), abs=0.01
    )

    results = folder.analyse()
    assert whole(results)["heart_rate_load"] is None
    assert "no_max_heart_rate" in findings(results)


def shaking(rate, unit="g", scale=1.0):
    """60 s of 0.5 g at 2 Hz, which travels 2 g a cycle: a load of 2.4."""
    time = np.arange(60 * rate + 1) / rate
    axes = {"x": 0.5 * np.cos(4 * np.pi * time), "y": 0 * time, "z": 0 * time + 1}
    return pl.DataFrame({"time_s": time} | {f"accel_{a}_{unit}": v * scale for a, v in axes.items()})


@pytest.mark.parametrize("table", [shaking(100), shaking(400), shaking(100, "m_s2", 9.80665)])
def test_accelerometer_load(folder, table):
    row = folder.row(table)
    assert (row["accelerometer_load"], row["impacts"], row["distance_m"]) == (approx(2.4, abs=1e-3), 0, None)


def test_impacts_count_once_however_they_ring(folder):
    hits = during(10, 10.025) | during(10.05, 10.065) | during(40, 40.005)
    assert (
        folder.row(changed(changed(shaking(100), hits, accel_y_g=7.0), during(50, 50.1), accel_y_g=4.0))[
            "impacts"
        ]
        == 2
    )


@pytest.mark.parametrize(
    ("table", "reason"), [(shaking(10), "rate_too_low"), (shaking(100, scale=9.81), "accelerometer_unusable")]
)
def test_an_accelerometer_that_cannot_give_load_is_blank(folder, table, reason):
    results = folder.analyse(table)
    assert (whole(results)["accelerometer_load"], whole(results)["impacts"]) == (None, None)
    assert reason in findings(results)


@pytest.mark.parametrize(("rate", "top_speed"), [(1, approx(2, abs=0.02)), (0.25, None)])
def test_a_slow_rate_gives_distance_and_says_what_it_cannot_give(folder, rate, top_speed):
    results = folder.analyse(laps(rate=rate, speed=2, radius=60))
    row = whole(results)
    assert (row["distance_m"], row["max_speed_m_s"]) == (approx(240, rel=0.01), top_speed)
    assert {
        row[name] for name in ("sprints", "accelerations", "max_accel_m_s2", "energy_kj_kg", "turns")
    } == {None}
    assert results.quality.filter(finding="rate_too_low")["detail"].str.contains(f"this is {rate} Hz").all()
    assert results.tracks["accel_m_s2"].count() == 0


def test_distance_can_follow_the_path_although_there_is_a_speed(folder):
    table = laps().with_columns(speed_m_s=3.8)
    assert folder.row(table)["distance_m"] == approx(456)
    for source in ("path", "raw_path"):
        assert folder.row(thresholds={"distance_from": source})["distance_m"] == approx(480, rel=0.001)
