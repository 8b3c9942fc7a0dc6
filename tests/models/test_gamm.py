import json

import numpy as np
import pytest
from models.mgcv import ANSWERS, CASES, TOLERANCES, gaps
from models.planted import planted_passes, surface
from scipy.special import logit

from passchoice.errors import DataError, PassChoiceError, TooLittleData
from passchoice.models.gam import fit_gam
from passchoice.models.gamm import fit_gamm, variance_test

BOTH = ["player_id", "opponent_id"]


@pytest.fixture(scope="module")
def passes():
    return planted_passes(30_000, players=200, seed=11)


@pytest.fixture(scope="module")
def fit(passes):
    return fit_gamm(passes)


@pytest.mark.parametrize("case", CASES)
def test_agrees_with_mgcv(case):
    recipe, groups = CASES[case]
    answer = json.loads(ANSWERS.read_text(encoding="utf-8"))[case]
    passes = planted_passes(**recipe)
    fit = fit_gamm(passes, groups=groups) if groups else fit_gam(passes)
    for name, gap in gaps(fit, answer).items():
        assert gap < TOLERANCES[name], name
    assert fit.smooth_edf == pytest.approx(answer["fit"]["smooth_edf"], abs=0.5)
    np.testing.assert_allclose(fit.predict(passes[:50]), list(answer["fitted"].values()), atol=0.02)


def test_recovers_the_planted_players(passes, fit):
    low, high = fit.sd_interval()
    assert 0.2 < low < 0.3 < high < 0.4
    planted = passes.groupby("player_id")["player_effect"].first()
    effects = fit.player_effects
    errors = (effects["log_odds"] - planted) / effects["se"]
    assert errors.notna().all()
    assert errors.std() == pytest.approx(1, abs=0.15)
    assert effects["log_odds"].corr(planted) > 0.75


def test_recovers_the_planted_surface(passes, fit):
    x, y = passes["carrier_x"], passes["carrier_y"]
    smooth = fit.smooth(x, y)
    assert smooth["log_odds"].mean() == pytest.approx(0, abs=1e-9)
    errors = smooth["log_odds"] - (surface(x, y) - surface(x, y).mean())
    assert errors.std() < 0.08
    assert 0.85 < (errors.abs() < 1.96 * smooth["se"]).mean() < 1
    assert fit.smooth([500], [0])["log_odds"][0] == fit.smooth([60], [0])["log_odds"][0]


def test_an_unseen_player_is_average(passes, fit):
    rows = passes[:20]
    stranger = fit.predict(rows.assign(player_id=-7))
    assert stranger.equals(fit.predict(rows.drop(columns="player_id")))
    own = fit.player_effects["log_odds"][rows["player_id"]]
    np.testing.assert_allclose(logit(fit.predict(rows)) - logit(stranger), own, atol=1e-9)


@pytest.mark.parametrize("kind", [str, float, "category", "Int64"])
def test_a_player_is_known_however_his_id_is_typed(passes, fit, kind):
    assert fit.predict(passes[:20].astype({"player_id": kind})).equals(fit.predict(passes[:20]))


def test_identical_players_have_no_variance():
    one = planted_passes(600, player_sd=0)
    twins = one.loc[one.index.repeat(4)].assign(player_id=np.tile(range(4), len(one)))
    fit, without = fit_gamm(twins), fit_gam(twins)
    assert fit.player_sd == 0
    assert fit.sd_interval()[0] == 0
    assert variance_test(without, fit) == (0, 1)
    np.testing.assert_allclose(fit.coefficients, without.coefficients, atol=1e-3)


def test_the_team_test_finds_an_effect_and_rarely_invents_one():
    def p_value(team_sd, seed):
        passes = planted_passes(2000, players=40, team_sd=team_sd, seed=seed)
        return variance_test(fit_gamm(passes), fit_gamm(passes, groups=BOTH)).p_value

    assert p_value(0.5, 0) < 0.001
    null = np.array([p_value(0.0, seed) for seed in range(20)])
    assert (null < 0.05).sum() <= 3
    assert 5 <= (null < 1).sum() <= 15


def test_the_variance_test_refuses_fits_that_are_not_nested(passes, fit):
    for smaller in fit, fit_gam(passes[:2000]):
        with pytest.raises(PassChoiceError, match="same passes"):
            variance_test(smaller, fit)


def test_the_order_of_groups_changes_nothing():
    passes = planted_passes(2000, players=20, team_sd=0.4)
    one, other = fit_gamm(passes, groups=BOTH), fit_gamm(passes, groups=BOTH[::-1])
    # With twenty of each, a different grouping is eliminated in each fit.
    assert list(one.groups) != list(other.groups)
    for group in BOTH:
        np.testing.assert_allclose(one.effects(group), other.effects(group), atol=1e-3)


def test_one_player_is_too_few(passes):
    with pytest.raises(TooLittleData, match="player_id"):
        fit_gamm(passes[:500].assign(player_id=1))


@pytest.mark.parametrize("scale", [0, 0.01, 100])
def test_locations_must_be_in_metres(passes, scale):
    rows = passes[:500]
    with pytest.raises(DataError, match="metres"):
        fit_gam(
            rows.assign(carrier_x=rows["carrier_x"] * scale, carrier_y=rows["carrier_y"] * scale)
        )
