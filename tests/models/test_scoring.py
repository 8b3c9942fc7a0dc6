import numpy as np
import pytest
from scipy.special import expit
from sklearn import metrics

from passchoice.errors import DataError, TooLittleData
from passchoice.models.scoring import (
    auc,
    calibration,
    log_loss,
    paired_difference,
    score_interval,
    scores,
)


def two_models(rows, seed):
    random = np.random.default_rng(seed)
    signal, noise = random.normal(size=(2, rows))
    return random.random(rows) < expit(signal), expit(signal), expit(signal + noise)


def test_scores_worked_by_hand():
    # Of the six pairs, four are in order and one is tied.
    result = scores([1, 1, 1, 0, 0], [0.9, 0.6, 0.4, 0.6, 0.2])
    assert result == pytest.approx(
        {
            "auc": 4.5 / 6,
            "accuracy": 3 / 5,
            "precision": 2 / 3,
            "log_loss": -np.log(0.9 * 0.6 * 0.4 * 0.4 * 0.8) / 5,
        }
    )
    assert np.isnan(auc([1, 1], [0.2, 0.3]))
    assert np.isnan(scores([1, 0], [0.2, 0.3])["precision"])


def test_auc_agrees_with_scikit_learn_on_ties():
    y, p, _ = two_models(500, 0)
    assert auc(y, p.round(1)) == pytest.approx(metrics.roc_auc_score(y, p.round(1)))


def test_calibration_bins_keep_ties_together():
    table = calibration([0, 0, 1, 1, 1, 0], [0.2, 0.2, 0.2, 0.2, 0.7, 0.9], bins=2)
    np.testing.assert_allclose(table, [[4, 0.2, 0.5], [2, 0.8, 0.5]])


@pytest.mark.parametrize(("metric", "score"), [("auc", auc), ("log_loss", log_loss)])
def test_intervals_cover_the_truth_95_times_in_100(metric, score):
    y, good, poor = two_models(400_000, 1000)
    level, gap = score(y, good), score(y, good) - score(y, poor)
    covered = []
    for seed in range(2500):
        y, good, poor = two_models(400, seed)
        alone, paired = score_interval(y, good, metric), paired_difference(y, good, poor, metric)
        covered.append([alone.low < level < alone.high, paired.low < gap < paired.high])
    np.testing.assert_allclose(np.mean(covered, axis=0), 0.95, atol=0.015)


def test_copies_within_a_match_are_no_new_evidence():
    once = two_models(300, 0)
    copied = [values.repeat(9) for values in once]
    by_match = paired_difference(*copied, matches=np.arange(300).repeat(9))
    assert by_match == pytest.approx(paired_difference(*once))
    assert paired_difference(*once, matches=np.arange(300) % 3) == paired_difference(*once)


def test_what_cannot_be_scored_says_so():
    with pytest.raises(DataError, match="blanks"):
        auc([0, 1], [0.5, np.nan])
    with pytest.raises(TooLittleData):
        score_interval([1, 1, 1, 0], [0.1, 0.2, 0.3, 0.4])
