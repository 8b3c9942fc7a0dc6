"""What the book says of the choice model on the three real matches, each held out in turn."""

import numpy as np
import pandas as pd
import pytest

import passchoice as pc
from passchoice.columns import PREDICTORS
from passchoice.control import FEATURES, with_control
from passchoice.data.tracking import read_frames
from passchoice.models.choice import PASS, open_choices, share_out
from passchoice.models.choice_scores import (
    chance_of_best,
    held_out_choice,
    mean_interval,
    score_choices,
)
from passchoice.models.choice_terms import FOUR_TERMS, TERMS
from passchoice.models.validation import auc, paired_difference


@pytest.fixture(scope="module")
def dataset(real_data):
    return pc.open_dataset(real_data)


@pytest.fixture(scope="module")
def options(dataset):
    return open_choices(pc.load_options(dataset))


def chances_of_suboptimal(dataset, settings):
    passes, options = pc.load_passes(dataset, settings), pc.load_options(dataset, settings)
    table = pc.modelled(passes).assign(
        study=pc.held_out(passes),
        counted=pc.held_out(passes, predictors=[*PREDICTORS, "realistic_options"]),
    )
    chances = {
        "uniform": share_out(options),
        "four": held_out_choice(options, terms=FOUR_TERMS),
        "ten": held_out_choice(options),
    }
    best = pd.DataFrame({name: chance_of_best(options, p, settings) for name, p in chances.items()})
    return table.join(1 - best, on=PASS, how="inner")


def scored(options, terms=None, model="logit"):
    return score_choices(options, held_out_choice(options, model, terms))


def test_it_beats_the_studys_model_mostly_by_counting(dataset):
    table = chances_of_suboptimal(dataset, pc.Settings())
    y, in_doubt = table["suboptimal"], table[table["uniform"] > 0]
    assert (len(table), len(table) - len(in_doubt)) == (870, 203)
    assert auc(y, table["four"]) == pytest.approx(0.82, abs=0.01)
    assert auc(y, table["uniform"]) == pytest.approx(0.79, abs=0.01)
    assert auc(in_doubt["suboptimal"], in_doubt["four"]) == pytest.approx(0.65, abs=0.01)
    assert auc(in_doubt["suboptimal"], in_doubt["uniform"]) == pytest.approx(0.60, abs=0.01)

    gain = {
        k: paired_difference(y, table["ten"], table[k]) for k in ("study", "uniform", "counted")
    }
    assert gain["study"].value > 0.10
    assert gain["uniform"].value < gain["study"].value / 2
    assert gain["uniform"].low > 0 and gain["counted"].value > 0


def test_it_still_beats_the_studys_model_with_overreach_kept(dataset):
    table = chances_of_suboptimal(dataset, pc.Settings(keep_overreach=True))
    assert paired_difference(table["suboptimal"], table["ten"], table["study"]).value > 0.10


def test_how_often_it_names_the_target(dataset, options):
    assert score_choices(options, share_out(options))["named"].mean() == pytest.approx(
        0.40, abs=0.005
    )
    four, ten = scored(options, FOUR_TERMS), scored(options)
    assert four["named"].mean() == pytest.approx(0.56, abs=0.005)
    assert ten["named"].mean() == pytest.approx(0.59, abs=0.005)
    assert mean_interval(ten["named"] - four["named"]).low < 0
    assert mean_interval(ten["log_loss"] - four["log_loss"]).high < 0
    assert mean_interval(scored(options, model="boosted")["log_loss"] - ten["log_loss"]).high > 0

    kept = pc.load_options(dataset, pc.Settings(keep_overreach=True))
    assert scored(kept)["named"].mean() == pytest.approx(0.50, abs=0.005)


def test_the_gain_survives_where_no_options_position_is_interpolated(dataset, options):
    tracking = pd.concat(
        read_frames(dataset.files[match_id].tracking, rows["frame"].unique()).assign(
            match_id=match_id
        )
        for match_id, rows in options.groupby("match_id")
    )
    table = options.merge(tracking[["match_id", "frame", "player_id", "detected"]])
    # The danger is real: being interpolated proves that an option was not the target.
    assert table.loc[table["chosen"], "detected"].all() and not table["detected"].all()

    table = table[table.groupby(PASS)["detected"].transform("all")]
    four, ten = scored(table, FOUR_TERMS), scored(table)
    assert ten["named"].mean() == pytest.approx(0.59, abs=0.005)
    assert mean_interval(ten["log_loss"] - four["log_loss"]).high < 0


def test_skillcorners_values_would_leak(options):
    assert options.loc[options["chosen"], "seconds_since_valued"].eq(0).all()
    leaky = scored(options.assign(leak=options["option_score"]), [*TERMS, "leak"])
    assert leaky["named"].mean() > 0.68


def test_pitch_control_from_rest_adds_nothing_clear(dataset, options):
    still = with_control(dataset, options)
    assert np.array_equal(still[FEATURES], with_control(dataset, options, moving=False)[FEATURES])
    change = scored(still, [*TERMS, *FEATURES])["log_loss"] - scored(options)["log_loss"]
    assert mean_interval(change).low < 0 < mean_interval(change).high
