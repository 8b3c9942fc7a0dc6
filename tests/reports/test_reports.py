"""Reports, read as a coach and a video tool would read them."""

import json
import re
import shutil

import numpy as np
import pandas as pd
import pytest
from bs4 import BeautifulSoup
from kloppy import sportscode
from kloppy_files import STATSBOMB_MATCH, statsbomb_folder

import passchoice as pc
from passchoice.cli import main
from passchoice.paths import SAMPLE
from passchoice.reports import playlist, saving
from passchoice.reports.decisions import Decisions
from passchoice.reports.team import WITH_BALL, _place

OWN = pc.Settings(values="own")
HOSTILE = "=<b>*A*</b> & `$x$`</script>"


class Report:
    def __init__(self, paths):
        self.html, self.xml, self.csv = self.paths = paths
        self.page = BeautifulSoup(self.html.read_text(encoding="utf-8"), "html.parser")
        self.clips = pd.read_csv(self.csv, dtype={"event_id": str})
        self.codes = sportscode.load(str(self.xml)).codes
        self.pictures = json.loads(re.search("const data = (.*);", self.page.script.text)[1])


def assert_pictures_match_words(report):
    articles = report.page("article")
    assert len(articles) == len(report.clips) == len(report.codes) == len(report.pictures) > 0
    for clip, article, picture in zip(
        report.clips.itertuples(), articles, report.pictures, strict=True
    ):
        assert picture["event_id"] == clip.event_id and picture["name"] in article.text
        for flag, who, value in [
            ("chosen", clip.chosen, clip.chosen_value),
            ("best", clip.better if clip.value_lost else clip.chosen, clip.top_value),
        ]:
            (option,) = [one for one in picture["options"] if one[flag]]
            assert who.endswith(f"({option['number']})") and who.lstrip("'") in article.text
            shown = option["lines"][0].removeprefix("Value ")
            assert shown in article.text
            assert float(shown.replace("−", "-")[:-1]) == pytest.approx(100 * value, abs=0.0051)
        assert ("lost the ball" in article.text) == (picture["played"] == "lost")


@pytest.fixture(scope="module")
def monday(real_data, tmp_path_factory):
    return Report(pc.report(real_data, tmp_path_factory.mktemp("monday"), match="2017461"))


def test_a_match_has_findings_and_eight_clips_for_each_team(monday):
    assert sorted(monday.html.parent.iterdir()) == sorted(monday.paths)
    assert monday.page.h1.text == "Melbourne V FC 0–1 Auckland FC"
    assert [len(one("li")) for one in monday.page.select(".findings")] == [3, 3]
    assert monday.clips.groupby(["team", "kind"]).size().tolist() == [3, 5, 3, 5]
    assert len({code.code for code in monday.codes}) == 4
    assert not monday.clips["completed"].all()
    assert not re.search(r'(src|href)="(?!data:|#)', monday.html.read_text(encoding="utf-8"))
    assert_pictures_match_words(monday)


def test_every_listed_miss_holds_by_values_from_its_own_frame(monday, real_data):
    options = pc.load_options(real_data, OWN).set_index(["match_id", "event_id", "player_id"])
    for clip in monday.clips.query("kind == 'costly decision'").itertuples():
        pair = options.loc[clip.match_id, clip.event_id].loc[
            [clip.top_player_id, clip.target_player_id]
        ]
        assert pair["seconds_since_valued"].eq(0).all()
        assert pair["expected_value"] @ [1, -1] == pytest.approx(clip.value_lost, abs=1e-6)


def test_the_providers_stale_misses_are_not_listed(real_data):
    decisions = Decisions.of(pc.open_dataset(real_data), pc.Settings())
    assert decisions.passes.nlargest(30, "value_lost")["top_valued_ago"].gt(1).sum() > 5
    assert decisions.costliest(decisions.passes, 30)["top_valued_ago"].eq(0).all()


def test_a_miss_that_the_provider_saw_the_other_way_is_not_listed(real_data):
    decisions = Decisions.of(pc.open_dataset(real_data), OWN)
    theirs = pc.load_options(real_data).query("seconds_since_valued == 0")
    theirs = theirs.set_index(["match_id", "event_id", "player_id"])["expected_value"]

    def contradicted(rows):
        better, chosen = (
            theirs.reindex(rows[["match_id", "event_id", who]].itertuples(index=False)).to_numpy()
            for who in ("top_player_id", "target_player_id")
        )
        return better <= chosen

    misses = decisions.passes[~decisions.passes["took_top"]]
    doubtful = misses[contradicted(misses)]
    assert len(doubtful) > 10 and decisions.costliest(doubtful, 5).empty


def test_the_halves_are_back_to_back_by_the_match_files_own_frames(monday):
    # The first half runs from frame 2,510 to 30,210, and the second starts at 39,670.
    frames = monday.clips["frame"]
    seconds = np.where(monday.clips["period"] == 1, frames - 2510, frames - 39670 + 27700) / 10
    assert monday.clips["video_end"].to_numpy() == pytest.approx(seconds + playlist.AFTER, abs=0.11)
    ends = [code.end_timestamp.total_seconds() for code in monday.codes]
    assert ends == sorted(monday.clips["video_end"])
    assert "back to back" in monday.page.footer.text


@pytest.mark.parametrize("subject", [{"player": "verstraete"}, {"team": "Auckland"}])
def test_a_player_and_a_team(real_data, tmp_path, subject):
    report = Report(pc.report(real_data, tmp_path, **subject))
    assert_pictures_match_words(report)
    assert "its own match's video" in report.page.footer.text
    assert not re.search(r"\bnan\b|Template\(", report.page.main.text)


def test_plain_tables_and_stills(real_data, tmp_path):
    tables = Report(pc.report(real_data / "tables", tmp_path, match="J03WMX"))
    stills = Report(pc.report(statsbomb_folder(), tmp_path, match=STATSBOMB_MATCH))
    for report in (tables, stills):
        assert_pictures_match_words(report)
    assert "StatsBomb" in stills.page.footer.text and "SkillCorner" not in tables.page.footer.text


def test_left_is_the_attacks_left(real_data):
    rows = Decisions.of(pc.open_dataset(real_data), OWN).passes
    place = pd.Series(_place(rows["top_x"], rows["top_y"], rows), rows["top_player_id"])
    players = pc.open_dataset(real_data).players
    left_backs = place[place.index.isin(players.query("position == 'LB'")["player_id"])]
    counts = left_backs.map(dict(enumerate(WITH_BALL))).value_counts()
    assert counts["Forward, on the left"] > 5 * counts.get("Forward, on the right", 0)


def test_one_match_with_hostile_names_by_the_command(tmp_path, capsys):
    folder = shutil.copytree(min((SAMPLE / "matches").iterdir()), tmp_path / "data")
    (path,) = folder.glob("*_match.json")
    match = json.loads(path.read_text(encoding="utf-8"))
    for one in [*match["players"], match["home_team"]]:
        one["short_name"] = f"{HOSTILE} {one['id']}"
    path.write_text(json.dumps(match), encoding="utf-8")
    command = ["report", str(folder), "--out", str(out := tmp_path / "out"), "--match"]

    assert main([*command, "9010001", "--kick-offs", "0:30,1:00:00"]) == 0
    report = Report([out / f"match-9010001{ending}" for ending in (".html", ".xml", ".csv")])
    assert HOSTILE in report.page.h1.text and not report.page.main(["b", "script", "code"])
    assert all(code.labels["Passer"].startswith(HOSTILE) for code in report.codes)
    assert report.clips["player_name"].str.startswith(f"'{HOSTILE}").all()
    assert "Simulated" in report.page.main.text and "back to back" not in report.page.footer.text
    clock = report.clips["time"].str.split(":", expand=True).astype(float) @ [60, 1]
    start = np.where(report.clips["period"] == 1, 30, 3600 - 2700)
    assert report.clips["video_end"].to_numpy() == pytest.approx(clock + start + playlist.AFTER)

    assert main([*command, "12"]) == 1 and "9010001" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("texts", "seconds"),
    [
        (["0:35,49:10"], {"": [35, 2950]}),
        (["35", "1:02:10.5"], {"": [35, 3730.5]}),
        (["7 = 0, 2800", "8=5 2900"], {"7": [0, 2800], "8": [5, 2900]}),
    ],
)
def test_kick_offs(texts, seconds):
    assert playlist.read_kick_offs(texts) == seconds


@pytest.mark.parametrize("text", ["", "soon", "-5,10", "49:10,0:35"])
def test_bad_kick_offs(text):
    with pytest.raises(pc.PassChoiceError, match="kick-offs"):
        playlist.read_kick_offs([text])


def save(folder, version):
    return saving.save(folder, "../Ødegaard", f"<p>{version}", {".csv": f"{version}".encode()})


def test_an_unchanged_report_is_replaced(tmp_path):
    save(tmp_path, 1)
    page, table = save(tmp_path, 2)
    assert page == tmp_path / "odegaard.html" and table.read_text() == "2"


@pytest.mark.parametrize("which", [0, 1])
@pytest.mark.parametrize("change", ["edited", "read-only", "link"])
def test_anything_else_is_left_alone(tmp_path, which, change):
    paths = save(tmp_path, 1)
    path = paths[which]
    if change == "edited":
        path.write_bytes(b"my note" + path.read_bytes())
    elif change == "read-only":
        path.chmod(0o444)
    else:
        path.symlink_to(path.rename(tmp_path / "elsewhere"))
    before = [one.read_bytes() for one in paths]
    with pytest.raises(pc.PassChoiceError, match=path.name):
        save(tmp_path, 2)
    assert [one.read_bytes() for one in paths] == before
