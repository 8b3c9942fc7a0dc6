"""Files as people really keep them give the same pass table as clean ones."""

import gzip
import json
import random
import shutil

import pandas as pd
import pytest
from tiny_match import A, B, TinyMatch, a_pass, option

import passchoice as pc
from passchoice.data.tracking import read_frames


@pytest.fixture
def match(tmp_path):
    tie = a_pass(option(A, 0.0297), option(B, 0.0297, chosen=True), period=2)
    match = TinyMatch(
        a_pass(), a_pass(option(A, 0.05)), tie, a_pass(one_touch=True), shift=(1.25, 2.5)
    )
    match.folder = match.write(tmp_path / "data")
    match.expected = pc.load_passes(match.folder)
    return match


def assert_unchanged(match, folder=None):
    pd.testing.assert_frame_equal(
        pc.load_passes(folder or match.folder), match.expected, check_exact=True
    )


def csv(events, **options):
    return events.to_csv(**{"index": False, "lineterminator": "\n"} | options)


SAVED = {
    "semicolons and decimal commas": lambda e: csv(e, sep=";", decimal=","),
    "quoted decimal commas": lambda e: csv(e, decimal=","),
    "tabs": lambda e: csv(e, sep="\t"),
    "byte-order mark": lambda e: "\ufeff" + csv(e),
    "CRLF": lambda e: csv(e, lineterminator="\r\n"),
    "CR": lambda e: csv(e, lineterminator="\r"),
    "R": lambda e: (
        csv(e, na_rep="NA", index=True, quoting=2).replace("True", "TRUE").replace("False", "FALSE")
    ),
    "flags as numbers": lambda e: csv(e).replace("True", "1").replace("False", "0"),
    "index column": lambda e: csv(e, index=True),
    "rows re-sorted": lambda e: csv(e.sample(frac=1, random_state=0)),
    "columns reversed": lambda e: csv(e[e.columns[::-1]]),
    "more columns": lambda e: csv(e.assign(**{f"new_{n}": "a,\nb" for n in range(28)})),
    "empty rows": lambda e: csv(e).replace("\n", "\n\n,,,\n" + "," * (e.shape[1] - 1) + "\n"),
    "ids as decimals": lambda e: csv(
        e.astype(dict.fromkeys(["match_id", "player_id", "frame_end"], float))
    ),
    "seventeen digits": lambda e: csv(e, float_format="%.17g"),
    "header case": lambda e: csv(e.rename(columns=str.upper)),
    "title above": lambda e: "sep=,\nRound 3, home match\n\n" + csv(e),
    "rows pasted twice": lambda e: csv(e) + csv(e),
}


@pytest.mark.parametrize("save", SAVED.values(), ids=SAVED)
def test_events_as_saved(match, save):
    match.events_path.write_bytes(save(match.events).encode())
    assert_unchanged(match)


def test_events_saved_in_a_windows_encoding(match):
    match.events_path.write_bytes(csv(match.events.assign(player_name="Müller")).encode("cp1252"))
    assert_unchanged(match)


def lines(frames, **options):
    return "\n".join(json.dumps(frame, **options) for frame in frames)


TRACKING = {
    "compact": lambda f: lines(f, separators=(",", ":")),
    "spaced": lambda f: lines(f, separators=(" , ", " : ")),
    "keys reversed": lambda f: lines(dict(reversed(frame.items())) for frame in f),
    "blank lines and CRLF": lambda f: "\r\n" + lines(f).replace("\n", "\r\n\r\n") + "\n\n",
    "shuffled": lambda f: lines([f[0], *random.Random(0).sample(f[1:-1], len(f) - 2), f[-1]]),
    "array": json.dumps,
    "indented array with a byte-order mark": lambda f: (
        "\ufeff" + json.dumps(f, indent=2, sort_keys=True)
    ),
}


@pytest.mark.parametrize("save", TRACKING.values(), ids=TRACKING)
def test_tracking_as_saved(match, save):
    match.tracking_path.write_bytes(save(match.frames).encode())
    assert_unchanged(match)


def test_picked_frames_equal_a_full_decode(tmp_path):
    rng = random.Random(1)
    numbers = [n for n in range(7, 9000) if not 4000 < n < 4100]
    frames = [
        {
            "frame": n,
            "player_data": [{"x": rng.random(), "y": 0.0, "player_id": p} for p in range(n % 4)],
        }
        for n in numbers
    ]
    (tmp_path / "t.jsonl").write_text(lines(frames))
    wanted = set(rng.sample(range(10_000), 2000))
    expected = [
        [frame["frame"], player["player_id"], player["x"], 0.0]
        for frame in frames
        for player in frame["player_data"]
        if frame["frame"] in wanted
    ]
    found = read_frames(tmp_path / "t.jsonl", wanted)
    assert found[["frame", "player_id", "x", "y"]].to_numpy().tolist() == expected


def licensed_copy(match, folder):
    names = {
        "dynamic_events/match_77_events.csv.gz": match.events_path.read_bytes(),
        "match_data/match_77_data.json.gz": match.match_path.read_bytes(),
        "tracking/Match_77_Tracking.JSON.gz": json.dumps(match.frames).encode(),
    }
    for name, content in names.items():
        (folder / name).parent.mkdir(parents=True)
        (folder / name).write_bytes(gzip.compress(content))
    return folder


def test_the_licensed_layout_gzipped(match, tmp_path):
    assert_unchanged(match, licensed_copy(match, tmp_path / "season [2023]"))


def test_the_same_match_in_two_places_is_counted_once(match):
    licensed_copy(match, match.folder / "backup")
    assert_unchanged(match)


def test_two_different_copies_are_not_guessed_between(match):
    TinyMatch().write(match.folder / "older release")
    with pytest.raises(pc.DataError, match=r"twice, and the copies differ.*older release"):
        pc.load_passes(match.folder)


def test_links_are_followed_but_not_in_circles(match, tmp_path):
    season = tmp_path / "season"
    season.mkdir()
    try:
        (season / "linked").symlink_to(match.folder, target_is_directory=True)
        (season / "loop").symlink_to(season, target_is_directory=True)
    except OSError:
        pytest.skip("this account cannot make links")
    assert_unchanged(match, season)


def test_names_in_any_script_and_any_pitch(tmp_path):
    match = TinyMatch()
    match.match["players"][0]["short_name"] = "손흥민 Ørsted محمد"
    match.match |= {"pitch_length": 100.5, "pitch_width": 64}
    row = pc.load_passes(match.write(tmp_path)).iloc[0]
    assert (row.player_name, row.pitch_length) == ("손흥민 Ørsted محمد", 100.5)


def test_a_real_match_after_a_european_spreadsheet(real_data, tmp_path):
    source = sorted((real_data / "matches").iterdir())[0]
    for file in source.iterdir():
        shutil.copyfile(file, tmp_path / file.name)
    (path,) = tmp_path.glob("*.csv")
    events = pd.read_csv(path, low_memory=False).sort_values("player_name")
    events["time_end"] = "32:36.9"
    events.to_csv(path, sep=";", decimal=",", na_rep="NA", encoding="utf-8-sig")
    pd.testing.assert_frame_equal(
        pc.load_passes(tmp_path), pc.load_passes(source), check_exact=True
    )


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_block_may_end_anywhere_in_a_line(tmp_path, monkeypatch, newline):
    players = [[{"player_id": 7, "x": number, "y": 0}] for number in range(10)]
    lines = [json.dumps({"frame": n, "player_data": one}) for n, one in enumerate(players)]
    (path := tmp_path / "tracking.jsonl").write_bytes(newline.join(lines).encode())
    for block in range(1, 3 * len(lines[0])):
        monkeypatch.setattr("passchoice.data.tracking.BLOCK", block)
        assert read_frames(path, [0, 3, 4, 9])["x"].tolist() == [0, 3, 4, 9]
