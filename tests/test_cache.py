import dataclasses
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pandas as pd
import pytest
from tiny_match import TinyMatch

import passchoice as pc
from passchoice import cache, keys, passes
from passchoice.data import reading
from passchoice.models import boosting
from passchoice.paths import replacing


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("PASSCHOICE_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture
def match(tmp_path, monkeypatch):
    """A match that has been read once, with a count of the times that its files are read."""
    match, extract = TinyMatch(), reading._read_one
    match.folder, match.reads = match.write(tmp_path / "data"), 0

    def counted(*arguments):
        match.reads += 1
        return extract(*arguments)

    monkeypatch.setattr(reading, "_read_one", counted)
    match.passes = pc.load_passes(match.folder)
    return match


def test_a_new_threshold_reads_no_file_and_the_data_folder_is_never_written(match):
    passes = pc.load_passes(match.folder, pc.Settings(lane_width=8, definition="published"))
    assert (match.reads, passes.lane_defenders[0]) == (1, 2)
    assert len(list(match.folder.iterdir())) == 3


@pytest.mark.skipif(os.name == "nt", reason="Windows keeps no change time")
def test_an_edit_that_keeps_the_size_and_the_date_is_noticed(match):
    before = match.events_path.stat()
    match.events_path.write_text(match.events_path.read_text().replace("0.05", "0.07"))
    os.utime(match.events_path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert pc.load_passes(match.folder).ptr[0] == 0.06


def test_changed_code_reads_again(match, monkeypatch, tmp_path):
    (tmp_path / "data" / "extract.py").write_text("# new")
    monkeypatch.setattr(keys, "PACKAGE", tmp_path)
    monkeypatch.setattr(cache, "code_digest", cache.code_digest.__wrapped__)
    pc.load_passes(match.folder)
    (tmp_path / "data" / "extract.py").write_text("# newer")
    pc.load_passes(match.folder)
    assert match.reads == 3


@pytest.mark.parametrize(
    "damage",
    [
        lambda b: b"",
        lambda b: b[:36],
        lambda b: b[:-50],
        lambda b: b[:-200] + bytes([b[-200] ^ 1]) + b[-199:],
    ],
)
def test_a_damaged_entry_is_made_again(match, folder, damage):
    (entry,) = (folder / "matches").iterdir()
    entry.write_bytes(damage(entry.read_bytes()))
    for _ in range(2):
        pd.testing.assert_frame_equal(pc.load_passes(match.folder), match.passes)
    assert match.reads == 2


def test_a_cache_that_cannot_be_written_costs_only_time(match, monkeypatch):
    monkeypatch.setenv("PASSCHOICE_CACHE", str(match.match_path / "under a file"))
    pd.testing.assert_frame_equal(pc.load_passes(match.folder), match.passes)
    cache.share_fits()
    assert remembered_total([])(match.passes[["ptr"]]) == 0.04


def test_several_readers_at_once(match, monkeypatch, tmp_path):
    monkeypatch.setenv("PASSCHOICE_CACHE", str(tmp_path / "empty"))
    with ThreadPoolExecutor(6) as pool:
        assert all(
            table.equals(match.passes) for table in pool.map(pc.load_passes, [match.folder] * 12)
        )
    assert len(list((tmp_path / "empty" / "matches").iterdir())) == 1


def test_an_interrupted_write_leaves_the_old_file(tmp_path):
    (tmp_path / "kept").write_text("old")
    with pytest.raises(KeyboardInterrupt), replacing(tmp_path / "kept") as draft:
        draft.write_text("half")
        raise KeyboardInterrupt
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def remembered_total(calls):
    def total(table, scale=1):
        calls.append(scale)
        return table.to_numpy().sum() * scale

    total.__module__ = "passchoice.example"
    return cache.remembered(total)


def test_fits_are_shared_by_content_and_only_in_a_chapter(folder):
    calls, table = [], pd.DataFrame({"a": [1, 2]})
    total = remembered_total(calls)
    assert total(table) == 3 and not folder.exists()
    cache.share_fits()
    assert [total(table), total(table.copy(), scale=1), total(table, 2), total(table + 1)] == [
        3,
        3,
        6,
        5,
    ]
    assert calls == [1, 1, 2, 1]


@pytest.mark.parametrize(
    "edit",
    [
        lambda patch: patch.setattr(boosting, "MOST_TREES", 3),
        lambda patch: patch.setitem(boosting.PARAMETERS, "max_depth", 1),
        lambda patch: patch.setattr(boosting, "boost", lambda *_: None),
        lambda patch: patch.setattr(boosting.Boosted, "predict", boosting.boost),
    ],
    ids=["constant", "inside a dict", "function", "method"],
)
def test_an_edit_in_a_running_notebook_fits_again(edit):
    calls, table = [], pd.DataFrame({"a": [1, 2]})
    total = remembered_total(calls)
    cache.share_fits()
    total(table)
    with pytest.MonkeyPatch.context() as patch:
        edit(patch)
        total(table)
    total(table)
    assert len(calls) == 2


def test_a_chapters_pass_table_is_made_once_and_stays_the_callers_own(match, monkeypatch):
    made, concat = [], pd.concat
    monkeypatch.setattr(pd, "concat", lambda *a, **k: made.append(1) or concat(*a, **k))
    dataset = pc.open_dataset(match.folder)
    cache.share_fits()
    mine = pc.load_passes(dataset)
    mine.loc[0, "ptr"] = 9
    made.clear()
    assert pc.load_passes(dataset).equals(match.passes) and not made
    assert pc.load_passes(dataset, pc.Settings(lane_width=8)).lane_defenders[0] == 2
    doubled = dataset.options.assign(xthreat=2 * dataset.options.xthreat)
    assert (
        pc.load_passes(dataclasses.replace(dataset, options=doubled)).ptr[0]
        == 2 * match.passes.ptr[0]
    )
    monkeypatch.setattr(passes, "COLUMNS", ["ptr"])
    assert list(pc.load_passes(dataset)) == ["ptr"]


def test_a_users_own_function_is_never_remembered():
    scales = [1]

    def apply(rule):
        return rule()

    apply.__module__ = "passchoice.example"
    cache.share_fits()
    for scales[0] in (1, 2):
        assert cache.remembered(apply)(lambda: scales[0]) == scales[0]


def test_every_process_names_the_helpers_code_alike():
    code = "from passchoice import keys; print(keys.digest(keys.as_loaded(*keys._parts())))"
    other = subprocess.check_output([sys.executable, "-c", code], text=True)
    assert other.strip() == cache.digest(keys.as_loaded(*keys._parts()))


def test_keys_see_subfolders_and_stored_models(tmp_path, monkeypatch):
    monkeypatch.setattr(keys, "PACKAGE", tmp_path)
    (tmp_path / "values/fitted").mkdir(parents=True)
    seen = set()
    for name in ("fitted/threat.json", "fitted/threat.py", "fitted/threat.pyc"):
        (tmp_path / "values" / name).write_text("1")
        seen.add(cache.code_digest.__wrapped__(*keys._parts()))
    assert len(seen) == 2


posix = pytest.mark.skipif(os.name == "nt", reason="Windows has no permission bits")


@posix
def test_the_cache_is_closed_to_other_users(folder):
    cache.write("matches/a", "key", 1)
    assert [path.stat().st_mode & 0o077 for path in [folder, *folder.rglob("*")]] == [0, 0, 0]
    (folder / "matches").chmod(0o755)  # as the first release left it
    assert cache.read("matches/a", "key") == 1
    assert (folder / "matches").stat().st_mode & 0o077 == 0


@posix
@pytest.mark.parametrize(
    ("name", "mode"), [("matches/a", 0o620), ("matches/a", 0o602), ("", 0o777)]
)
def test_what_others_can_write_is_never_loaded(folder, name, mode):
    cache.write("matches/a", "key", "theirs")
    (folder / name).chmod(mode)
    assert cache.read("matches/a", "key") is None
    cache.write("matches/a", "key", "ours")
    assert cache.read("matches/a", "key") == "ours"


@posix
def test_another_users_entry_is_never_loaded(monkeypatch):
    cache.write("matches/a", "key", "theirs")
    somebody_else = os.geteuid() + 1
    monkeypatch.setattr(os, "geteuid", lambda: somebody_else)
    assert cache.read("matches/a", "key") is None
