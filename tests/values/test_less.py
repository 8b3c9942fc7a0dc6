import numpy as np
import pytest

import passchoice as pc
from passchoice.values import less
from passchoice.values.moments import Moments


@pytest.fixture(scope="module")
def match():
    everything = pc.open_dataset("sample")
    return less.first(everything, 1)


def test_the_first_matches_learn_from_no_others(match):
    assert match.valued(pc.Settings(values="own")).adapted.startswith("shifted")


def test_each_step_is_a_dataset_of_its_own(match):
    own, still = less.without_values(match), less.without_velocities(match)
    assert match.has_values and match.has_velocities and not own.has_values
    assert own.has_velocities and not still.has_velocities
    assert np.isnan(still.frames.defender_velocity).all()
    shots = [less.in_shot(match, zoom) for zoom in (1, 2)]
    assert len({one.cache_key for one in (match, own, still, *shots)}) == 5
    assert pc.load_passes(own).equals(pc.load_passes(match, pc.Settings(values="own")))


def test_without_names_the_ball_gives_the_target(match):
    guessed, known = less.without_names(match).passes, match.passes["target_id"].notna()
    assert 0.9 < guessed["target_id"].eq(match.passes["target_id"]).fillna(False)[known].mean() < 1
    assert guessed["unit_size"].max() == 7


def test_out_of_shot_nobody_is_measured_or_valued(match):
    shot = less.in_shot(match)
    options = pc.load_options(shot)
    assert (options["x"] - options["carrier_x"]).between(-14.01, 20.01).all()
    assert (shot.passes["space_at_pass"] < match.passes["space_at_pass"]).sum() == 0
    assert shot.passes["unit_size"].mean() < match.passes["unit_size"].mean() - 1


def test_winding_back_the_film(match):
    rows = pc.modelled(pc.load_passes(match)).index.to_numpy()[:60]
    at_pass = Moments.of(match).take(rows).frames
    same, before = (less.earlier(match, rows, np.full(60, lag)).frames for lag in (0, 0.5))
    np.testing.assert_allclose(same.attackers, at_pass.attackers, atol=1e-4)
    np.testing.assert_allclose(same.defender_velocity, at_pass.defender_velocity, atol=1e-4)
    back = at_pass.attackers - 0.5 * at_pass.attacker_velocity
    np.testing.assert_allclose(before.attackers, back, atol=1e-4)
