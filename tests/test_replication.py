import dataclasses
import json

import numpy as np
import pandas as pd
import pytest

import passchoice as pc
from passchoice import replication
from passchoice.replication import main, replicate, three_matches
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


def test_the_saved_results_are_current(real_data, tmp_path):
    main([str(real_data), "--out", str(tmp_path / "new.json")])
    remade = json.loads((tmp_path / "new.json").read_bytes())
    new, saved = pd.DataFrame(remade["results"]).set_index(KEYS), three_matches()
    old = saved.results.set_index(KEYS)
    assert remade["label"] == saved.label and new.passes.equals(old.passes)

    # XGBoost draws other rows for its trees on another platform; counts cannot differ at all.
    topic, name = (old.index.get_level_values(level) for level in KEYS[1:])
    boosted = name.str.contains("XGBoost") | (topic == "role")
    fitted = topic.str.contains("odds_ratio|auc|accuracy|precision")
    tolerance = np.select([boosted, fitted], [0.04, 0.01], 0.00011)
    numbers = ["value", "low", "high"]
    stale = (new[numbers] - old[numbers]).abs().max(axis=1) > tolerance
    assert not stale.any(), f"Run python -m passchoice.replication DIR\n{new[stale]}"


def test_other_matches_cannot_take_the_place_of_the_three(null_league, capsys):
    before = replication.SAVED.read_bytes()
    with pytest.raises(SystemExit):
        main([str(null_league.folder)])
    assert "the folder holds 6 simulated matches" in capsys.readouterr().err
    assert replication.SAVED.read_bytes() == before
