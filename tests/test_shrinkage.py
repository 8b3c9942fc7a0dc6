import numpy as np
import pandas as pd
import pytest

from passchoice.shrinkage import shrink, true_spread


def test_the_eight_schools():
    """Against the posterior means and SDs of Gelman's example, under the same flat priors."""
    effects = pd.Series([28, 8, -3, 7, -1, 1, 18, 12])
    result = shrink(effects, pd.Series([15, 10, 16, 11, 9, 11, 10, 18]))
    means = [11.4, 7.9, 6.1, 7.6, 5.1, 6.1, 10.7, 8.5]
    assert result["shrunk"].tolist() == pytest.approx(means, abs=0.3)
    sds = (result["shrunk_high"] - result["shrunk"]) / 1.96
    assert sds.tolist() == pytest.approx([8.3, 6.3, 7.8, 6.5, 6.4, 6.7, 6.8, 7.9], abs=0.3)


def test_a_known_spread_gives_the_textbook_weight():
    row = shrink(pd.Series([10.0]), pd.Series([4.0]), 0, np.array([3.0])).iloc[0]
    assert row.tolist() == pytest.approx([3.6, 3.6 - 1.96 * 2.4, 3.6 + 1.96 * 2.4, 0.36], abs=1e-3)


def test_rows_without_a_standard_error_are_left_blank():
    result = shrink(pd.Series([1, 2, 3, np.nan, 5]), pd.Series([1, 1, 0, 1, np.nan]))
    assert result["shrunk"].notna().tolist() == [True, True, False, False, False]
    assert shrink(pd.Series(dtype=float), pd.Series(dtype=float)).empty


@pytest.mark.parametrize(("spread", "found"), [(0.0, (0, 0.06)), (1.0, (0.9, 1))])
def test_a_spread_is_found_only_where_one_was_planted(spread, found):
    rng, se = np.random.default_rng(3), pd.Series(np.linspace(0.5, 2, 80))
    fits = [true_spread(5 + rng.normal(0, np.hypot(spread, se)), se) for _ in range(100)]
    assert found[0] <= np.mean([fit.low > 0 for fit in fits]) <= found[1]
    assert np.mean([fit.low <= spread <= fit.high for fit in fits]) >= 0.89
