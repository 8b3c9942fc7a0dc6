"""Every model, on tables as users really have them."""

import io
import pickle

import numpy as np
import pandas as pd
import pytest
from models.planted import FLAG_EFFECTS, planted_passes

from passchoice.errors import DataError, TooLittleData
from passchoice.models.boosting import fit_xgboost
from passchoice.models.gam import fit_gam
from passchoice.models.gamm import fit_gamm
from passchoice.models.glm import fit_glm
from passchoice.models.scoring import auc

PASSES = planted_passes(900, players=30, matches=3)
FLAGS = ["suboptimal", *FLAG_EFFECTS]
REGRESSIONS = [fit_glm, fit_gam, fit_gamm]
every_model = pytest.mark.parametrize("fit", [*REGRESSIONS, fit_xgboost])


def with_excluded_rows(table):
    extra = table[:50].assign(excluded="no_target", suboptimal=None, duration=np.nan, pressing=None)
    return pd.concat([extra, table]).astype({"suboptimal": "boolean", "pressing": "boolean"})


def through_csv(table):
    return pd.read_csv(io.StringIO(table.to_csv(index=False)))


def backwards_categories(table):
    return table.astype({"game_state": pd.CategoricalDtype(["winning", "losing", "drawing"])})


SAME_TABLE = {
    "excluded rows and a duplicate index": with_excluded_rows,
    "csv": lambda table: through_csv(with_excluded_rows(table)),
    "flags as numbers": lambda table: table.astype(dict.fromkeys(FLAGS, int)),
    "ids as text": lambda table: table.astype({"match_id": str, "player_id": str}),
    "nullable types": lambda table: table.convert_dtypes(),
    "shuffled": lambda table: table.sample(frac=1, random_state=0).iloc[:, ::-1],
    "category order": backwards_categories,
}


@every_model
def test_the_form_of_the_table_changes_nothing(fit):
    expected = fit(PASSES).predict(PASSES)
    for name, change in SAME_TABLE.items():
        table = change(PASSES)
        before = table.copy()
        np.testing.assert_allclose(fit(table).predict(PASSES), expected, atol=1e-6, err_msg=name)
        pd.testing.assert_frame_equal(table, before)


@every_model
def test_predict_gives_one_value_a_row(fit):
    model = pickle.loads(pickle.dumps(fit(PASSES)))
    expected = model.predict(PASSES)
    table = backwards_categories(with_excluded_rows(PASSES)).drop(columns="suboptimal")
    predicted = model.predict(table)
    assert predicted.index.equals(table.index)
    assert predicted.iloc[:50].isna().all()
    np.testing.assert_allclose(predicted.iloc[50:], expected)
    np.testing.assert_allclose(model.predict(PASSES[7:8]), expected[7])
    assert model.predict(PASSES[:0]).empty
    assert model.predict(PASSES[:1].assign(game_state="extra time")).isna().all()


@every_model
def test_constant_columns_and_absent_levels_are_left_out(fit):
    train = PASSES.query("game_state != 'losing'").assign(pressing=False, duration=2.1, carrier_y=0)
    model = fit(train)
    assert model.predict(PASSES).between(0, 1, inclusive="neither").all()
    assert auc(PASSES["suboptimal"], model.predict(PASSES)) > 0.65
    if fit in REGRESSIONS:
        assert set(model.design.dropped) == {"duration", "pressing", "game_state[losing]"}
        assert np.isfinite(model.coefficients).all(axis=None)


@pytest.mark.parametrize("fit", REGRESSIONS)
def test_a_flag_seen_with_one_outcome_is_restrained_and_spares_the_rest(fit):
    table = PASSES.assign(counter_press=PASSES["counter_press"] & PASSES["suboptimal"])
    model = fit(table)
    assert model.restrained == ["counter_press"]
    assert 1 < model.coefficients.loc["counter_press", "log_odds"] < 6
    others = fit(table[~table["counter_press"]]).coefficients["log_odds"].drop("duration")
    np.testing.assert_allclose(model.coefficients["log_odds"][others.index], others, atol=0.06)


@every_model
def test_complete_separation_gives_a_finite_fit(fit):
    table = PASSES.assign(suboptimal=PASSES["duration"] > 2)
    model = fit(table)
    assert auc(table["suboptimal"], model.predict(table)) > 0.99
    if fit in REGRESSIONS:
        assert "duration" in model.restrained
        assert np.isfinite(model.coefficients).all(axis=None)


@every_model
def test_the_smallest_tables_still_fit(fit):
    for seed in range(8):
        table = planted_passes(30 + 10 * seed, players=10, matches=1, seed=seed)
        assert fit(table).predict(PASSES).between(0, 1).all()


@every_model
@pytest.mark.parametrize(
    ("table", "error", "words"),
    [
        (PASSES[:0], TooLittleData, "0 passes"),
        (PASSES[:20], TooLittleData, "20 passes"),
        (PASSES.assign(excluded="short"), TooLittleData, "0 passes"),
        (PASSES.assign(suboptimal=True), TooLittleData, "each outcome"),
        (PASSES.assign(suboptimal=PASSES["duration"]), DataError, "true or false"),
        (PASSES.drop(columns="duration"), DataError, "no column named duration"),
        (
            PASSES.assign(duration=PASSES["duration"].shift()),
            DataError,
            "`duration` is blank in 1 ",
        ),
        (PASSES.assign(duration=np.inf), DataError, "`duration` is blank"),
        (PASSES.assign(duration="1,5"), DataError, "`duration` must hold numbers"),
        (PASSES.assign(game_state="tied"), DataError, "not one of drawing, losing, winning"),
    ],
)
def test_a_table_that_cannot_be_fitted_says_why(fit, table, error, words):
    with pytest.raises(error, match=words):
        fit(table)
