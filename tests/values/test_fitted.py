import numpy as np
import pandas as pd
import pytest

import passchoice as pc
from passchoice import values
from passchoice.values import fit, score
from passchoice.values.curves import logistic
from passchoice.values.models import risk_measures, shipped, value


@pytest.fixture(scope="module")
def lessons(real_data):
    return fit.Lessons.of(pc.open_dataset(real_data))


def estimates(scores):
    return {name: float(text.split()[0].replace(",", "")) for name, text in scores}


def test_the_shipped_models_are_what_the_script_makes(lessons):
    again = shipped() | {"whole_moving": fit.fit_models(lessons)}
    for name, numbers in value(lessons.moments, again).items():
        np.testing.assert_allclose(numbers, value(lessons.moments, shipped())[name], atol=0.005)


@pytest.mark.slow
def test_the_models_hold_on_a_match_left_out(lessons):
    unseen = score.held_out(lessons)["whole_moving"]
    found = estimates(score.against_outcomes(unseen, lessons.chosen, lessons.completed))
    found |= estimates(score.against_teacher(unseen, lessons))
    assert found["completion AUC"] >= 0.835 and found["that, in the worst fifth"] < 0.03
    assert found["threat, rank correlation"] > 0.96 and found["who gets the ball"] > 0.5
    assert found["same verdict on its options"] > 0.83


def test_risk_is_what_the_script_makes_and_what_happened(real_data):
    passes = pd.read_parquet(real_data / "wyscout_passes.parquet").query("not completed")
    places = passes[["from_x", "from_y"]].to_numpy(), passes[["x", "y"]].to_numpy(), [105, 68]
    risk = values.risk(*places)
    assert np.allclose(risk, logistic(fit.fit_risk(passes)(risk_measures(*places))), rtol=1e-3)
    thirds = passes.assign(risk=risk).groupby(pd.cut(passes["x"], 3))[["risk", "conceded"]].sum()
    assert (abs(thirds["risk"] - thirds["conceded"]) < 2.5 * np.sqrt(thirds["risk"])).all()
