import numpy as np
import pytest
import statsmodels.formula.api as smf
from models.planted import FLAG_EFFECTS, SLOPES, planted_passes

from passchoice.errors import PassChoiceError
from passchoice.models.glm import fit_glm

PASSES = planted_passes(2000)


def test_agrees_with_statsmodels():
    scaled = PASSES.astype(dict.fromkeys(["suboptimal", *FLAG_EFFECTS], int))
    for name in SLOPES:
        scaled[name] = (PASSES[name] - PASSES[name].mean()) / PASSES[name].std()
    terms = " + ".join([*SLOPES, *FLAG_EFFECTS, "game_state"])
    theirs = smf.logit(f"suboptimal ~ {terms}", scaled).fit(disp=False)
    fit = fit_glm(PASSES)
    ours = fit.coefficients.rename(lambda name: name.replace("[", "[T."))

    assert set(ours.index) == set(theirs.params.index) - {"Intercept"}
    assert fit.intercept == pytest.approx(theirs.params["Intercept"], abs=1e-6)
    np.testing.assert_allclose(ours["log_odds"], theirs.params[ours.index], atol=1e-6)
    np.testing.assert_allclose(ours["se"], theirs.bse[ours.index], rtol=1e-3)
    inverse = np.exp(-theirs.conf_int().loc[ours.index, [1, 0]])
    np.testing.assert_allclose(ours[["low", "high"]], inverse, rtol=1e-3)
    # Ten rows have their own means and SDs, which must not be the ones used.
    np.testing.assert_allclose(fit.predict(PASSES[:10]), theirs.predict(scaled[:10]), atol=1e-6)


def test_a_lone_flag_gives_the_odds_ratio_worked_by_hand():
    # Best option picked: 30 of 40 when pressed, 20 of 60 when not.
    table = PASSES[:100].assign(
        pressed=[1] * 40 + [0] * 60, suboptimal=[0] * 30 + [1] * 10 + [0] * 20 + [1] * 40
    )
    row = fit_glm(table, ["pressed"]).coefficients.loc["pressed"]
    assert row["odds_ratio_best"] == pytest.approx((30 / 10) / (20 / 40), rel=1e-5)
    assert row["se"] == pytest.approx(np.sqrt(1 / 30 + 1 / 10 + 1 / 20 + 1 / 40), rel=1e-3)


def test_the_default_ignores_location_and_position():
    bare = PASSES.drop(columns=["carrier_x", "carrier_y", "position_group", "player_id"])
    assert fit_glm(bare).coefficients.equals(fit_glm(PASSES).coefficients)


def test_an_absent_reference_level_hands_over_to_the_next():
    fit = fit_glm(PASSES[PASSES["game_state"] != "drawing"])
    assert list(fit.coefficients.filter(like="game_state", axis=0).index) == ["game_state[winning]"]
    assert fit.design.dropped == ["game_state[drawing]"]


def test_a_copied_column_shares_the_effect_and_is_named():
    fit = fit_glm(PASSES.assign(copy=PASSES["duration"]), ["duration", "copy", "best_distance"])
    alone = fit_glm(PASSES, ["duration", "best_distance"]).coefficients["log_odds"]
    assert fit.restrained == ["duration", "copy"]
    shared = fit.coefficients["log_odds"][["duration", "copy"]].sum()
    assert shared == pytest.approx(alone["duration"], rel=1e-3)


def test_asking_for_what_a_glm_lacks_says_where_to_get_it():
    fit = fit_glm(PASSES)
    with pytest.raises(PassChoiceError, match="fit_gamm"):
        _ = fit.player_sd
    with pytest.raises(PassChoiceError, match="fit_gam"):
        fit.smooth([0], [0])
