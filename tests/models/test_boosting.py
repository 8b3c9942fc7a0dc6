import numpy as np
import pytest
from models.planted import planted_passes

from passchoice.models import boosting
from passchoice.models.scoring import auc, calibration

PASSES = planted_passes(24_000, player_sd=0, matches=24)
TRAIN, TEST = PASSES[:8000], PASSES[8000:]


@pytest.mark.parametrize(("plenty", "boosters"), [(50_000, 3), (5000, 1)])
def test_is_accurate_and_calibrated_on_new_matches(monkeypatch, plenty, boosters):
    monkeypatch.setattr(boosting, "PLENTY_OF_PASSES", plenty)
    fit = boosting.fit_xgboost(TRAIN)
    predicted = fit.predict(TEST)
    assert len(fit.boosters) == boosters
    ceiling = auc(TEST["suboptimal"], TEST["true_probability"])
    assert auc(TEST["suboptimal"], predicted) > ceiling - 0.03
    bins = calibration(TEST["suboptimal"], predicted)
    assert (bins["observed"] - bins["predicted"]).abs().mean() < 0.03
    assert fit.importance.index[0] == "best_defender_distance"
    assert fit.importance.sum() == pytest.approx(1)


def test_calibration_undoes_overconfidence():
    truth, y = PASSES["true_probability"].to_numpy(), PASSES["suboptimal"].to_numpy()
    bold = truth**3 / (truth**3 + (1 - truth) ** 3)
    mended = np.interp(bold, *boosting._isotonic(y, bold))
    assert np.abs(mended - truth).mean() < 0.02 < 0.1 < np.abs(bold - truth).mean()
    assert auc(y, mended) == pytest.approx(auc(y, bold))


def test_noise_grows_few_trees_and_stays_near_the_base_rate():
    noise = TRAIN[:3000].assign(suboptimal=np.random.default_rng(0).random(3000) < 0.3)
    fit = boosting.fit_xgboost(noise.drop(columns=["match_id", "player_id", "frame"]))
    assert fit.trees < 15
    assert (fit.predict(TEST) - 0.3).abs().mean() < 0.04


def test_takes_predictors_of_the_users_own():
    table = TRAIN[:1000].assign(hint=lambda t: t["suboptimal"].map({True: "a", False: "b"}))
    fit = boosting.fit_xgboost(table.astype({"hint": "category"}), ["duration", "hint"])
    assert fit.importance["hint"] > 0.99
