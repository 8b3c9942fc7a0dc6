"""Bad input gets one message with the file, the cause and the remedy."""

import gzip
import json
import re

import pytest
from tiny_match import TinyMatch, a_pass

import passchoice as pc
from passchoice.cli import main
from passchoice.data import tracking

POINTER = "version https://git-lfs.github.com/spec/v1\noid sha256:ab\nsize 9\n"


def thirty_passes(**options):
    passes = [a_pass(period=1 if number < 18 else 2) for number in range(30)]
    return TinyMatch(*passes, **{"shift": (20, 15)} | options)


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def cut(path, content=None):
    content = content or path.read_bytes()
    path.write_bytes(content[: len(content) * 2 // 3])


def retrack(match, frames):
    match.tracking_path.write_text("\n".join(map(json.dumps, frames)))


def flipped(frame):
    players = [player | {"x": -player["x"], "y": -player["y"]} for player in frame["player_data"]]
    return frame | {"player_data": players}


# name: (what goes wrong, the file that is named, what the message says)
FAULTS = {
    "LFS pointer": (lambda m: m.tracking_path.write_text(POINTER), "tracking", "git lfs pull"),
    "empty": (lambda m: m.events_path.write_text(""), "events", "is empty"),
    "cut tracking": (lambda m: cut(m.tracking_path), "tracking", "cut off"),
    "cut at a line": (lambda m: retrack(m, m.frames[:600]), "tracking", "cut off"),
    "cut array": (
        lambda m: cut(m.tracking_path, json.dumps(m.frames).encode()),
        "tracking",
        "cut off",
    ),
    "cut gzip": (
        lambda m: cut(m.tracking_path, gzip.compress(m.tracking_path.read_bytes())),
        "tracking",
        "cut-off",
    ),
    "cut events": (
        lambda m: m.events_path.write_text(m.events_path.read_text()[:-30]),
        "events",
        "cut off",
    ),
    "cut match": (lambda m: cut(m.match_path), "match", "cut off"),
    "version 2 tracking": (
        lambda m: m.tracking_path.write_text('[{"frame": 120, "data": [{"trackable_object": 5}]}]'),
        "tracking",
        "version 3",
    ),
    "missing file": (lambda m: m.tracking_path.unlink(), "tracking", "has no tracking file"),
    "missing column": (
        lambda m: edit(m.events_path, ",xthreat,", ",xt,"),
        "events",
        "no column xthreat",
    ),
    "UTF-16": (lambda m: m.events.to_csv(m.events_path, encoding="utf-16"), "events", "UTF-8"),
    "percentages": (lambda m: edit(m.events_path, ",0.9,", ",90,"), "events", "from 0 to 1"),
    "odd flag": (lambda m: edit(m.events_path, "True", "WAHR"), "events", "'wahr'.*Write True"),
    "odd number": (lambda m: edit(m.events_path, ",2.0,", ",2 s,"), "events", "duration"),
    "filtered": (
        lambda m: m.events.query("player_id != 3").to_csv(m.events_path),
        "events",
        "filtered",
    ),
    "unknown position": (
        lambda m: edit(m.match_path, '"RB"', '"SW"'),
        "match",
        "unknown position 'SW'.*LCB",
    ),
    "renamed": (lambda m: edit(m.match_path, '"id": 77', '"id": 78'), "match", "holds match 78"),
    "no side for a period": (
        lambda m: m.match_path.write_text(
            json.dumps(m.match | {"home_team_side": ["left_to_right"]})
        ),
        "match",
        "period 2",
    ),
    "flipped": (lambda m: retrack(m, map(flipped, m.frames)), "tracking", "median 50 m.*flipped"),
    "one half flipped": (
        lambda m: retrack(m, [flipped(f) if f["period"] == 2 else f for f in m.frames]),
        "tracking",
        "period 2.*flipped",
    ),
    "other players": (
        lambda m: edit(m.tracking_path, '"player_id": ', '"player_id": 9'),
        "tracking",
        "only 0 of the 30",
    ),
    "other frames": (
        lambda m: edit(m.tracking_path, '"frame": ', '"frame": 99'),
        "tracking",
        "another match or release",
    ),
}


@pytest.mark.parametrize(("spoil", "file", "message"), FAULTS.values(), ids=FAULTS)
def test_the_message_names_the_file_and_the_cause(tmp_path, capsys, spoil, file, message):
    match = thirty_passes()
    folder, out = match.write(tmp_path / "data"), tmp_path / "passes.csv"
    spoil(match)
    out.write_text(earlier := "match_id,event_id,lane_defenders,ptr,suboptimal,excluded\n")
    assert main(["passes", str(folder), "--out", str(out)]) == 1
    error = capsys.readouterr().err
    assert getattr(match, f"{file}_path").name in error
    assert re.search(message, error)
    assert out.read_text() == earlier


def test_folders_without_matches(tmp_path):
    with pytest.raises(pc.DataError, match=r"(?s)holds no matches.*<id>_dynamic_events\.csv"):
        pc.load_passes(tmp_path)
    with pytest.raises(pc.DataError, match="does not exist"):
        pc.load_passes(tmp_path / "typo")
    (tmp_path / "structured_data.json").write_text("[]")
    with pytest.raises(pc.DataError, match="2020 format"):
        pc.load_passes(tmp_path)


def test_every_bad_match_is_reported_and_skipped_only_on_request(tmp_path):
    matches = [TinyMatch(match_id=match_id) for match_id in (1, 2, 3, 4)]
    for match in matches:
        match.write(tmp_path)
    matches[0].match_path.unlink()
    matches[2].tracking_path.write_text(POINTER)
    with pytest.raises(pc.DataError, match=r"(?s)2 of the 4.*- 1: .*- 3: .*--skip-bad"):
        pc.load_passes(tmp_path)
    dataset = pc.open_dataset(tmp_path, skip_bad=True)
    assert (list(dataset.files), list(dataset.skipped)) == ([2, 4], [1, 3])


@pytest.mark.parametrize(
    ("start", "filler"),
    [(b"", b"\n"), (b"", b"0"), (b"[", b" ")],
    ids=["lines", "one line", "array"],
)
def test_a_gzip_that_expands_without_end_is_refused(tmp_path, monkeypatch, start, filler):
    monkeypatch.setattr(tracking, "MAX_BYTES", 20_000_000)
    match = TinyMatch()
    match.write(tmp_path)
    match.tracking_path.write_bytes(gzip.compress(start) + gzip.compress(filler * 10**6) * 5000)
    with pytest.raises(pc.DataError, match="holds more than"):
        pc.load_passes(tmp_path)


def test_an_oversized_file_is_refused_unread(tmp_path):
    match = TinyMatch()
    match.write(tmp_path)
    with open(match.match_path, "ab") as file:
        file.truncate(11_000_000)
    with pytest.raises(pc.DataError, match="more than 10 MB"):
        pc.load_passes(tmp_path)
