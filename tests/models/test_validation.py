import joblib
import numpy as np
import pandas as pd
import pytest
from models.planted import planted_passes
from sklearn import metrics
from threadpoolctl import threadpool_limits

from passchoice.errors import DataError, PassChoiceError, TooLittleData
from passchoice.models.boosting import fit_xgboost
from passchoice.models.gam import fit_gam
from passchoice.models.gamm import fit_gamm
from passchoice.models.glm import fit_glm
from passchoice.models.validation import (
    cross_validate,
    describe_folds,
    describe_held_out,
    held_out,
    match_folds,
)

PASSES = planted_passes(1400, players=30, matches=7)
FITS = {"glm": fit_glm, "gam": fit_gam, "gamm": fit_gamm, "xgboost": fit_xgboost}


@pytest.mark.parametrize("model", FITS)
def test_a_fold_is_predicted_by_a_model_of_the_other_matches_alone(model):
    held = PASSES["match_id"].isin([100, 105])
    alone = FITS[model](PASSES[~held]).predict(PASSES[held])
    np.testing.assert_allclose(held_out(PASSES, model)[held], alone, atol=1e-9)


@pytest.mark.parametrize("model", FITS)
def test_nothing_in_a_match_reaches_its_own_predictions(model):
    own = PASSES["match_id"] == 100
    watched = own & (PASSES.index % 2 == 0)
    tampered = PASSES.assign(suboptimal=PASSES["suboptimal"] ^ own)
    tampered.loc[own & ~watched, ["duration", "carrier_x"]] += 30
    before, after = held_out(PASSES, model), held_out(tampered, model)
    np.testing.assert_allclose(after[watched], before[watched], atol=1e-12)
    assert (after - before)[PASSES["match_id"] == 101].abs().mean() > 0.01


def test_the_expected_rate_does_not_know_the_player():
    assert held_out(PASSES.drop(columns="player_id")).equals(held_out(PASSES))


@pytest.mark.parametrize("matches", [1, 2, 7])
def test_row_order_and_index_change_nothing(matches):
    passes = planted_passes(700, matches=matches)
    shuffled = passes.sample(frac=1, random_state=0)
    expected = held_out(passes)[shuffled.index]
    np.testing.assert_array_equal(held_out(shuffled.set_axis([0] * 700)), expected)


@pytest.mark.parametrize("model", ["gamm", "xgboost"])
def test_the_number_of_threads_changes_nothing(monkeypatch, model):
    results = []
    for threads in 1, 3:
        monkeypatch.setattr("joblib._parallel_backends.cpu_count", lambda n=threads: n)
        assert joblib.effective_n_jobs(-1) == threads
        with threadpool_limits(min(threads, 2)):
            results.append(held_out(PASSES, model))
    np.testing.assert_allclose(*results, atol=1e-9)


def test_only_modelled_rows_are_predicted():
    table = PASSES.assign(excluded=np.where(PASSES.index % 4, None, "short"))
    assert held_out(table, "glm").index.equals(PASSES.index[PASSES.index % 4 > 0])


def test_scores_are_means_over_folds():
    table = PASSES.assign(p=held_out(PASSES, "glm"), fold=(PASSES["match_id"] - 100) % 5)
    by_fold = [
        [
            metrics.roc_auc_score(fold["suboptimal"], fold["p"]),
            metrics.accuracy_score(fold["suboptimal"], fold["p"] > 0.5),
            metrics.precision_score(fold["suboptimal"], fold["p"] > 0.5),
            metrics.log_loss(fold["suboptimal"], fold["p"]),
        ]
        for _, fold in table.groupby("fold")
    ]
    scores = cross_validate(PASSES)
    assert list(scores.index) == ["GLM", "GAM", "GAMM", "XGBoost"]
    ours = scores.loc["GLM", ["auc", "accuracy", "precision", "log_loss"]]
    np.testing.assert_allclose(ours, np.mean(by_fold, axis=0))


def test_folds_are_whole_matches_whatever_the_type_of_id():
    table = pd.DataFrame({"match_id": [10, 9, 10, 8, 11, 12, 13]})
    for kind in int, str, float:
        assert list(match_folds(table.astype(kind))) == [2, 1, 2, 0, 3, 4, 0]
    assert "6 matches are dealt into 5 folds" in describe_folds(table)
    assert "Each of the 2 matches" in describe_folds(table[:3])


def test_one_match_is_cut_into_stretches_and_says_so():
    table = pd.DataFrame({"match_id": 1, "frame": [900, 5, 5, 40, 70, 100]})
    assert list(match_folds(table)) == [4, 0, 0, 1, 2, 3]
    assert "stretches of play" in describe_held_out(PASSES[:200])
    with pytest.raises(DataError, match="frame"):
        match_folds(table[["match_id"]])


def test_too_little_left_to_train_on_says_so():
    with pytest.raises(TooLittleData, match="fold is held out"):
        held_out(PASSES[180:220])


def test_an_unknown_model_lists_the_known_ones():
    with pytest.raises(PassChoiceError, match="GLM, GAM, GAMM, XGBoost"):
        held_out(PASSES, "forest")
