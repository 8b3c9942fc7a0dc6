import dataclasses

import numpy as np
import pandas as pd
import pytest
from scipy.integrate import solve_ivp
from scipy.stats import logistic
from tiny_match import A, TinyMatch, a_pass

import passchoice as pc
from passchoice.control import (
    FEATURES,
    Physics,
    race,
    surface,
    time_to_arrive,
    with_control,
)
from passchoice.models.choice import PASS, open_choices
from passchoice.models.choice_scores import held_out_choice, mean_interval, score_choices
from passchoice.models.choice_terms import TERMS


@pytest.fixture(scope="module")
def dataset():
    sample = pc.open_dataset("sample")
    return sample.subset(sample.matches["match_id"].head(6))


def test_time_to_arrive_by_hand():
    # From rest; running at the point; running away; with no velocity recorded.
    velocity = [[0, 0], [5, 0], [-5, 0], [np.nan, np.nan]]
    times = time_to_arrive([10, 0], np.zeros((4, 2)), velocity)
    assert times == pytest.approx([0.7 + 2, 0.7 + 1.3, 0.7 + 2.7, 0.7 + 2])


@pytest.mark.parametrize(
    ("attack", "defence", "flight", "expected"),
    [
        ([1.5], [1.5], 1.0, 1 / 2),
        ([1.5, 1.5], [1.5, np.nan], 1.0, 2 / 3),
        ([0.7], [1.5], 9.0, 1 / 2),  # both are waiting when the ball comes
        ([0.7], [30.0], 0.5, 1),
        ([40.0], [20.0], 0.5, 0),
        ([1.0], [np.nan], 0.5, np.nan),
    ],
)
def test_races_by_hand(attack, defence, flight, expected):
    assert race(attack, defence, flight) == pytest.approx(expected, abs=1e-3, nan_ok=True)


@pytest.mark.parametrize("physics", [Physics(), Physics(arrival_sd=0.1), Physics(control_rate=0.5)])
def test_agrees_with_scipy_solving_spearmans_equation(physics):
    rng = np.random.default_rng(0)
    times, flights = rng.uniform(0.7, 5, (12, 2, 5)), rng.uniform(0, 3, 12)
    scale = physics.arrival_sd * np.sqrt(3) / np.pi

    def change(t, won, arrivals):
        there = logistic.cdf(t, arrivals, scale).sum(axis=1)
        return (1 - won.sum()) * physics.control_rate * there

    expected = [
        solve_ivp(change, (flight, flight + 12), [0, 0], args=[arrivals], rtol=1e-6).y[0, -1]
        for arrivals, flight in zip(times, flights, strict=True)
    ]
    np.testing.assert_allclose(
        race(times[:, 0], times[:, 1], flights, physics), expected, atol=0.01
    )


def test_a_runner_claims_the_space_ahead_of_him():
    scene = pd.DataFrame({"x": 0, "y": [5, -5], "vx": [6, 0], "vy": 0, "attacking": [True, False]})
    still = surface(scene, [-20, 0], [-10, 0, 10], [-5, 0], moving=False)
    assert still[1] == pytest.approx(0.5) and (still[0] < 0.5).all()
    behind, _, ahead = surface(scene, [-20, 0], [-10, 0, 10], [0])[0]
    assert behind < 0.3 and ahead > 0.7


def test_features_are_read_off_the_surface_at_the_tracked_position(tmp_path):
    data = pc.open_dataset(TinyMatch(a_pass(), a_pass(), a_pass()).write(tmp_path))
    # This definition's `best_x` is not where he stood at the pass.
    row = with_control(data, pc.load_passes(data, pc.Settings(definition="published"))).iloc[0]
    line = surface(pc.load_scene(data, row), [0, 0], [5, 10, 15, 20], [0])[0]
    assert row[FEATURES].tolist() == pytest.approx([line[3], line[:3].min()], abs=1e-6)
    options = with_control(data, pc.load_options(data)).set_index("player_id")
    assert options.loc[A, FEATURES].iloc[0].tolist() == row[FEATURES].tolist()


def test_features_do_not_depend_on_the_other_rows_and_need_a_receiver(dataset):
    passes = pc.load_passes(dataset)
    whole, some = with_control(dataset, passes), passes.sample(50, random_state=0)
    np.testing.assert_allclose(
        with_control(dataset, some)[FEATURES], whole.loc[some.index, FEATURES], atol=1e-6
    )
    assert whole["receiver_control"].isna().equals(passes["best_x"].isna())
    assert with_control(dataset, passes.head(0)).empty


def test_velocities_are_left_out_of_interpolated_tracking(dataset):
    options = pc.load_options(dataset).head(100)
    matches = dataset.matches.assign(simulated=False, estimated_share=0.5)
    interpolated = dataclasses.replace(dataset, matches=matches)
    still, moving = (with_control(dataset, options, moving) for moving in (False, True))
    assert not still.equals(moving)
    assert with_control(dataset, options).equals(moving)
    assert with_control(interpolated, options).equals(still)


@pytest.mark.parametrize("weight", [0, 4])
def test_it_adds_out_of_sample_only_if_carriers_heed_it(dataset, weight):
    table = with_control(dataset, open_choices(pc.load_options(dataset))).query("open")
    luck = np.random.default_rng(0).gumbel(size=len(table))
    appeal = np.log1p(table["defender_distance"]) + weight * table["lane_control"] + luck
    table = table.assign(appeal=appeal)
    table["chosen"] = appeal == table.groupby(PASS)["appeal"].transform("max")
    before, after = (
        score_choices(table, held_out_choice(table, terms=terms))["log_loss"]
        for terms in (list(TERMS), [*TERMS, *FEATURES])
    )
    assert (mean_interval(before - after).low > 0) == (weight > 0)


def test_bad_input_is_explained(dataset):
    with pytest.raises(pc.PassChoiceError, match="`top_speed` must be"):
        Physics(top_speed=0)
    with pytest.raises(pc.DataError, match="player_id"):
        with_control(dataset, pc.load_options(dataset).drop(columns="player_id"))
