import dataclasses
import json

import numpy as np
import pandas as pd
import pytest

import passchoice as pc
from passchoice import replication
from passchoice.replication import Replication, replicate, save, three_matches
from passchoice.simulate import Effects, simulate

KEYS = ["definition", "topic", "name"]


def league(folder, effects):
    return pc.open_dataset(simulate(folder, 6, 3, effects))


@pytest.fixture(scope="module")
def null_league(tmp_path_factory):
    """Nobody differs, a recovery press does nothing, and no option ever closes."""
    dataset = league(tmp_path_factory.mktemp("null"), Effects(recovery_press=0).without_people())
    options = dataset.options[dataset.options.open | dataset.options.chosen]
    return dataclasses.replace(dataset, options=options)


def test_planted_effects_are_found(tmp_path):
    found = replicate(league(tmp_path, Effects(role_gap=1.5, player_sd=0, recovery_press=1.0)))
    for definition in ("at-pass", "published"):
        assert found.get("role", "Gap", definition).low > 0.1
        assert found.get("odds_ratio", "recovery_press", definition).low > 1.3
        assert found.get("auc", "Count alone", definition).low > 0.6
    assert found.get("closed", "All").low > 0.01


def test_nothing_is_found_where_nothing_was_planted(null_league):
    found = replicate(null_league)
    gap, press = found.get("role", "Gap"), found.get("odds_ratio", "recovery_press")
    assert gap.low < 0 < gap.high and press.low < 1 < press.high
    assert found.topic("closed").value.tolist() == [0] * 5


def test_what_the_data_cannot_support_is_left_out(null_league):
    thin = replicate(null_league, pc.Settings(min_ptr=0.5))
    assert thin.get("rate", "suboptimal").value == 0 and thin.topic("auc").empty
    with pytest.raises(pc.TooLittleData, match="no odds_ratio for 'duration'"):
        thin.get("odds_ratio", "duration")
    assert replicate(null_league, pc.Settings(xpass=1.0)).results.empty


@pytest.mark.parametrize(
    ("definition", "modelled", "suboptimal", "restored"),
    [("published", 947, 569, 190), ("at-pass", 942, 492, 175)],
)
def test_the_saved_counts_match_an_independent_count(definition, modelled, suboptimal, restored):
    rate = three_matches().get("rate", "suboptimal", definition)
    assert (rate.passes, round(rate.value * rate.passes)) == (modelled, suboptimal)
    assert three_matches().get("overreach", "completed", definition).passes == restored


def test_a_verdict_must_survive_the_count_of_options():
    # The study has the first two above 1 and the others below.
    intervals = {
        "best_defender_distance": [(1.2, 2.0), (1.1, 1.9)],
        "recovery_press": [(0.5, 0.9), (0.4, 0.8)],
        "best_distance": [(0.6, 0.8), (0.8, 1.1)],
        "duration": [(0.8, 1.1), (0.7, 0.9)],
    }
    rows = [
        ("published", topic, name, 900, np.mean(ends), *ends)
        for name, both in intervals.items()
        for topic, ends in zip(["odds_ratio", "odds_ratio_given_count"], both, strict=True)
    ]
    found = Replication("made up", pd.DataFrame(rows, columns=replication.COLUMNS)).verdicts()
    assert found.verdict[[*intervals, "pressing"]].tolist() == [
        *("confirmed", "contradicted", "only without the count"),
        *("too few to tell", "too few to tell"),
    ]


def test_on_the_three_matches_the_count_leads_only_through_one_option_passes():
    saved, gain = three_matches(), "Count alone over XGBoost"
    assert saved.get("auc_gain", gain).low > 0
    with_choice = saved.get("auc_gain_with_choice", gain)
    assert with_choice.passes == 800 and with_choice.low < 0 < with_choice.high


def test_the_saved_results_are_current(real_data, tmp_path):
    save(real_data, tmp_path / "new.json")
    remade = json.loads((tmp_path / "new.json").read_bytes())
    new, saved = pd.DataFrame(remade["results"]).set_index(KEYS), three_matches()
    old = saved.results.set_index(KEYS)
    assert remade["label"] == saved.label and new.passes.equals(old.passes)

    # XGBoost draws other rows for its trees on another platform; counts cannot differ at all.
    topic, name = (old.index.get_level_values(level) for level in KEYS[1:])
    boosted = name.str.contains("XGBoost") | (topic == "role")
    fitted = topic.str.contains("odds_ratio|auc|accuracy|precision|role")
    tolerance = np.select([boosted, fitted], [0.04, 0.01], 0.00011)
    numbers = ["value", "low", "high"]
    stale = (new[numbers] - old[numbers]).abs().max(axis=1) > tolerance
    assert not stale.any(), f"Call replication.save(DIR)\n{new[stale]}"


def test_other_matches_cannot_take_the_place_of_the_three(null_league):
    before = replication.SAVED.read_bytes()
    with pytest.raises(pc.DataError, match="the folder holds 6 simulated matches"):
        save(null_league)
    assert replication.SAVED.read_bytes() == before
