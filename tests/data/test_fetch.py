"""The downloads, against a loopback server in GitHub's shape."""

import gzip
import hashlib
import io
import threading
from collections import Counter, defaultdict
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import quote

import pandas as pd
import pytest
from PIL import Image
from tiny_360 import fixture, ordinary, write_json
from tiny_match import TinyMatch

import passchoice as pc
from passchoice.cli import main
from passchoice.credit import notice
from passchoice.data import fetch, statsbomb
from passchoice.data.statsbomb import published

POINTER = "version https://git-lfs.github.com/spec/v1\noid sha256:{}\nsize {}\n"
TRACKING = "/media/matches/2/2_tracking_extrapolated.jsonl"
EVENTS = "/raw/matches/2/2_dynamic_events.csv"

PAGE = b"\n<!DOCTYPE html><title>503 Backend unavailable</title>"
FRAMES = "/sb/data/three-sixty/2.json"


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked[self.path] += 1
        faults = self.server.faults[self.path]
        fault = faults.pop(0) if faults else None
        if self.path not in self.server.files:
            fault = 404
        is_page = fault in (404, 503, "sign-in", "unlabelled page")
        body = PAGE if is_page else self.server.files[self.path]
        self.send_response(fault if isinstance(fault, int) else 200)
        self.send_header("Content-Length", len(body))
        self.send_header("Content-Type", "text/html" if fault == "sign-in" else "text/plain")
        self.send_header("Retry-After", "0")
        self.end_headers()
        self.wfile.write({"drop": body[: len(body) // 2], "garble": body[::-1]}.get(fault, body))

    def log_message(self, *_):
        pass


@pytest.fixture
def serve(tmp_path, monkeypatch):
    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    server.files, server.asked, server.faults = {}, Counter(), defaultdict(list)
    threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
    monkeypatch.setenv("PASSCHOICE_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    monkeypatch.setattr(fetch, "RAW", f"http://127.0.0.1:{server.server_port}/raw")
    monkeypatch.setattr(fetch, "MEDIA", f"http://127.0.0.1:{server.server_port}/media")
    monkeypatch.setattr(published, "RAW", f"http://127.0.0.1:{server.server_port}/sb")
    monkeypatch.setattr(fetch, "FIRST_WAIT", 0)

    def start(folder):
        monkeypatch.setattr(fetch, "MATCH_IDS", sorted(p.name for p in folder.glob("matches/*")))
        for path in folder.glob("matches/*/*"):
            name = path.relative_to(folder).as_posix().removesuffix(".gz")
            body = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
            if "tracking" in name:
                server.files[f"/media/{name}"] = body
                oid = hashlib.sha256(body).hexdigest()
                body = POINTER.format(oid, len(body)).encode()
            server.files[f"/raw/{name}"] = body
        server.folder = folder
        return server

    yield start
    server.shutdown()
    server.server_close()


@pytest.fixture
def server(serve, tmp_path):
    for match_id in (1, 2):
        TinyMatch(match_id=match_id).write(tmp_path / "origin" / "matches" / str(match_id))
    return serve(tmp_path / "origin")


def test_open_downloads_once_and_stores_compressed(server, capsys):
    pd.testing.assert_frame_equal(pc.load_passes("open"), pc.load_passes(server.folder))
    assert "Downloading about 8 MB" in capsys.readouterr().err
    stored = fetch.fetch() / "matches/2/2_tracking_extrapolated.jsonl.gz"
    assert gzip.decompress(stored.read_bytes()) == server.files[TRACKING]
    assert set(server.asked.values()) == {1}


def test_passing_faults_are_retried(server):
    server.faults[TRACKING] += [429, "drop", "garble"]
    server.faults[EVENTS] += ["drop", 503, "sign-in"]
    pd.testing.assert_frame_equal(pc.load_passes("open"), pc.load_passes(server.folder))
    assert server.asked[TRACKING] == server.asked[EVENTS] == 4


@pytest.mark.parametrize(
    ("faults", "message"),
    [
        ([404], "answered 404"),
        ([429] * 4, "in a few minutes"),
        (["garble"] * 4, "hash"),
        (["drop"] * 4, "dropping"),
    ],
)
def test_a_failure_keeps_finished_files_and_nothing_else(server, tmp_path, capsys, faults, message):
    server.faults[TRACKING] += faults
    assert main(["fetch"]) == 1
    assert message in capsys.readouterr().err
    assert len(list((tmp_path / "cache").glob("open-*/matches/*/*"))) == 5
    server.asked.clear()
    assert main(["fetch"]) == 0
    assert set(server.asked) == {TRACKING, TRACKING.replace("media", "raw")}


def test_offline(server, capsys):
    server.shutdown()
    server.server_close()
    assert main(["fetch"]) == 1
    assert "offline" in capsys.readouterr().err


def test_the_real_matches_arrive_whole(serve, real_data):
    serve(real_data)
    pd.testing.assert_frame_equal(pc.load_passes("open"), pc.load_passes(real_data))


@pytest.fixture
def season(serve, tmp_path):
    """Season 5/6, of two matches, and 5/7, which has no 360 frames."""
    origin = tmp_path / "origin"
    for match_id in (1, 2):
        ordinary(match_id).write(origin / "data")
    write_json(origin / "data/matches/5/6.json", [fixture(1), fixture(2)])
    cup = {"competition_id": 5, "competition_name": "Island Cup", "competition_gender": "female"}
    listed = [
        cup | {"season_id": 6, "season_name": "2030", "match_available_360": "2030-07-01T10:00"},
        cup | {"season_id": 7, "season_name": "2026", "match_available_360": None},
    ]
    write_json(origin / "data/competitions.json", listed)
    server = serve(origin)
    for path in origin.rglob("*.json"):
        server.files[f"/sb/{path.relative_to(origin).as_posix()}"] = path.read_bytes()
    return server


def test_a_season_is_downloaded_once_after_its_terms(season, capsys):
    Image.new("RGB", (600, 100), "red").save(logo := io.BytesIO(), "png")
    season.files[f"/sb/{quote(statsbomb.LOGO)}"] = logo.getvalue()
    passes = pc.load_passes("statsbomb:5/6")
    pd.testing.assert_frame_equal(passes, pc.load_passes(season.folder))
    assert capsys.readouterr().err.startswith(published.TERMS)
    assert main(["fetch", "statsbomb:5/6"]) == 0
    assert not capsys.readouterr().err
    assert set(season.asked.values()) == {1}
    dataset = pc.open_dataset("StatsBomb:5/6")
    assert (dataset.source, dataset.name) == ("statsbomb:5/6", "statsbomb-5-6")
    assert dataset.is_private
    assert 'alt="StatsBomb logo"' in notice(dataset)


def test_the_list_shows_the_seasons_with_frames(season, capsys):
    assert main(["fetch", "--list"]) == 0
    shown = capsys.readouterr()
    assert "statsbomb:5/6 Island Cup 2030 women" in " ".join(shown.out.split())
    assert "5/7" not in shown.out
    assert published.TERMS in shown.err


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ("statsbomb:5/7", "with 360 frames: statsbomb:5/6."),
        ("statsbomb:5", "as in statsbomb:43/106"),
        ("statsbomb:../6", "as in statsbomb:43/106"),
    ],
)
def test_an_unknown_season_is_refused(season, capsys, data, message):
    assert main(["fetch", data]) == 1
    assert message in capsys.readouterr().err


@pytest.mark.parametrize(("content", "message"), [(None, "no 360"), (b'[{"ev\0', "corrupt")])
def test_a_match_published_without_usable_frames_is_left_out(season, content, message):
    del season.files[FRAMES]
    if content:
        season.files[FRAMES] = content
    for _ in range(2):
        dataset = pc.open_dataset("statsbomb:5/6")
        assert list(dataset.files) == [1]
        assert message in dataset.skipped[2]
    assert season.asked[FRAMES] == 1
    assert "<img" not in notice(dataset)


@pytest.mark.parametrize("fault", [503, "sign-in", "unlabelled page", "drop"])
def test_an_error_page_is_never_stored(season, tmp_path, capsys, fault):
    season.faults[FRAMES] += [fault] * fetch.ATTEMPTS
    assert main(["fetch", "statsbomb:5/6"]) == 1
    assert "`passchoice fetch statsbomb:5/6`" in capsys.readouterr().err
    assert [path.name for path in tmp_path.glob("cache/**/three-sixty/*")] == ["1.json.gz"]
    assert list(pc.open_dataset("statsbomb:5/6").files) == [1, 2]


def test_a_spoilt_list_is_not_kept(season):
    season.faults["/sb/data/matches/5/6.json"] += ["garble"]
    assert [main(["fetch", "statsbomb:5/6"]) for _ in range(2)] == [1, 0]
