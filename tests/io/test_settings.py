import zipfile

import pytest

import touchline
from touchline.api.analysis import find_session

from support import laps

CLUB = """
preset = "rugby"
[thresholds]
high_speed_m_s = 5.5
[players."Player One"]
aliases = ["07"]
position = "wing"
[players."Player Two"]
aliases = [12]
"""


def test_the_session_overrides_the_club_which_overrides_the_preset(folder):
    folder.add(laps(5))
    (folder.path.parent / "club.toml").write_text(CLUB)
    folder.add('[thresholds]\nimpact_g = 8\n[players."player one"]\naliases = ["12"]', "session.toml")
    settings = find_session(folder.path, None)[1]
    limits = settings.thresholds
    assert (limits.sprint_m_s, limits.high_speed_m_s, limits.impact_g) == (7, 5.5, 8)
    assert [(p.aliases, p.position) for p in settings.players.values()] == [
        (("07", "12"), "wing"),
        ((), None),
    ]
    assert find_session(folder.path, None, {"preset": "soccer-women"})[
        1
    ].thresholds.sprint_m_s == pytest.approx(23 / 3.6)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_settings_as_an_editor_saves_them(folder, encoding):
    folder.add(laps(5))
    folder.add('Name = "Entraînement à Genève"\r\nKIND = "Match"\r\n'.encode(encoding), "session.toml")
    settings = find_session(folder.path, None)[1]
    assert (settings.name, settings.kind) == ("Entraînement à Genève", "match")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('timezone = "UTC"', "unknown key 'timezone'. Did you mean 'time_zone'"),
        ("[thresholds]\nhigh_speed = 5", "in thresholds. Did you mean 'high_speed_m_s'"),
        ("high_speed_m_s = 5", r"belongs under \[thresholds\]"),
        ('[players.A]\npositon = "x"', "in players.A. Did you mean 'position'"),
        ('[players.A]\nkind = "match"', "belongs at the top"),
        ('preset = "rugbi"', "Did you mean 'rugby'"),
        ('time_zone = "Europe/Londn"', "Did you mean 'Europe/London'"),
        ("[thresholds]\nsprint_m_s = 25", "for km/h write sprint_km_h"),
        ("[thresholds]\nsprint_m_s = nan", "sprint_m_s"),
        ('[thresholds]\nsprint_m_s = "fast"', "thresholds.sprint_m_s"),
        ("thresholds = 3", "thresholds"),
        ("players = 3", "players"),
        ('[[periods]]\nname = "A"\nstart = 0', "periods.1.end: Field required"),
        ('[[periods]]\nname = "A"\nstart = "noon"\nend = 9', "periods.1.start: write a clock time"),
        ('[[periods]]\nname = "All"\nstart = 0\nend = 9', "is taken"),
        ("[pitches.a]\ncorners = [[1, 2]]", "four different"),
        ("[players.A]\naliases = [7]\n[players.B]\naliases = ['07']", "alias of both"),
        ('[formats.x.columns]\nspeed = "v"', "no column 'speed'"),
        ("name = “Round 12”", "not valid TOML.*line 1"),
    ],
)
def test_a_wrong_setting_names_the_file_and_the_remedy(folder, text, message):
    folder.add(text, "session.toml")
    with pytest.raises(touchline.SettingsError, match=f"session.toml: .*{message}"):
        folder.analyse(laps(5))


def test_settings_inside_an_archive_apply(tmp_path):
    with zipfile.ZipFile(tmp_path / "day.zip", "w") as archive:
        archive.writestr("day/Ana.csv", laps().write_csv())
        archive.writestr("day/Session.toml", "[players.Ana]\non = 60")
    assert touchline.analyse(tmp_path / "day.zip").summary["duration_s"][0] == 60
