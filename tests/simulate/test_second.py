"""Judgement and nerve are planted in files, and must come back out of the ratings."""

import shutil

import pytest

import passchoice as pc
from passchoice.simulate import read_truth, second


@pytest.fixture(scope="module")
def found():
    league = second.second_league()
    passes = pc.load_passes(league)
    ratings = {name: pc.rate(passes, measure=name) for name in ("best", "decision", "execution")}
    players = read_truth(league).players.assign(
        **{name: table.shrunk for name, table in ratings.items()},
        gap=pc.pressure_gap(passes).shrunk,
    )
    return players[players.passes >= 40].corr(numeric_only=True)


def test_the_decision_rating_finds_a_judgement_of_risk_that_the_others_miss(found):
    assert found.judgement.decision > 0.5
    assert found.judgement[["best", "execution", "gap"]].abs().max() < 0.35


def test_the_pressure_gap_finds_nerve(found):
    assert found.nerve.gap > 0.6


def test_the_sample_has_neither():
    assert not read_truth("sample").players[["judgement", "nerve"]].any(axis=None)


def test_the_league_is_kept_and_losing_part_of_it_costs_only_time(tmp_path, monkeypatch):
    monkeypatch.setenv("PASSCHOICE_CACHE", str(tmp_path))
    monkeypatch.setattr(second, "MATCHES", 2)
    kept = second.second_league()
    assert second.second_league().cache_key == kept.cache_key
    shutil.rmtree(next((kept.folder / "matches").iterdir()))
    assert second.second_league().passes.equals(kept.passes)
