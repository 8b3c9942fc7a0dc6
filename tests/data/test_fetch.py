"""The download, against a loopback server in GitHub's shape."""

import gzip
import hashlib
import threading
from collections import Counter, defaultdict
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pandas as pd
import pytest
from tiny_match import TinyMatch

import passchoice as pc
from passchoice.cli import main
from passchoice.data import fetch

POINTER = "version https://git-lfs.github.com/spec/v1\noid sha256:{}\nsize {}\n"
TRACKING = "/media/matches/2/2_tracking_extrapolated.jsonl"
EVENTS = "/raw/matches/2/2_dynamic_events.csv"


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked[self.path] += 1
        faults = self.server.faults[self.path]
        fault = faults.pop(0) if faults else None
        body = self.server.files[self.path]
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
