import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from passchoice import spatial

points = st.tuples(st.integers(-5000, 5000), st.integers(-3400, 3400)).map(
    lambda p: np.array(p) / 100
)


def test_the_lane_has_ends_but_no_sides():
    players = [(0, 1), (10, -1.99), (5, 2), (-0.01, 0), (13, 4), (np.nan, np.nan)]
    inside, gap = spatial.lane((0, 0), (10, 0), players, width=4)
    assert inside.tolist() == [True, True, False, False, False, False]
    np.testing.assert_allclose(gap, [1, 1.99, 2, 0.01, 5, np.nan])


def test_a_pass_of_no_length_has_an_empty_lane():
    inside, gap = spatial.lane((1, 1), (1, 1), [(1, 2)], width=4)
    assert (inside.tolist(), gap.tolist()) == ([False], [1])


def test_nobody_tracked_is_missing_rather_than_zero():
    nobody = np.full((3, 2), np.nan)
    geometry = spatial.option_geometry((0, 0), (3, 4), nobody, 4)
    assert geometry.pop("distance") == 5
    assert np.isnan([*geometry.values(), spatial.spread(nobody)]).all()


@settings(derandomize=True, deadline=None)
@given(points, points, points)
def test_distance_to_the_lane_matches_walking_along_it(start, end, player):
    walk = np.linspace(start, end, 20_001)
    _, gap = spatial.lane(start, end, [player], width=4)
    assert gap[0] == pytest.approx(np.linalg.norm(walk - player, axis=1).min(), abs=0.004)


@settings(derandomize=True, deadline=None)
@given(points, points, st.lists(points, min_size=1, max_size=10), st.floats(0, 6.3), st.booleans())
def test_no_measure_depends_on_how_the_pitch_is_turned(start, end, players, angle, mirror):
    turn = np.array([[math.cos(angle), -math.sin(angle)], [math.sin(angle), math.cos(angle)]])
    turn[:, 1] *= -1 if mirror else 1
    before = spatial.option_geometry(start, end, players, 4)
    after = spatial.option_geometry(start @ turn, end @ turn, players @ turn, 4)
    assert list(after.values()) == pytest.approx(list(before.values()), abs=1e-6)


@settings(derandomize=True, deadline=None)
@given(st.lists(points, min_size=1, max_size=10))
def test_spread_is_the_mean_of_all_squared_gaps_between_pairs(players):
    pairs = sum(math.dist(a, b) ** 2 for a in players for b in players)
    with_absentee = [*players, (np.nan, np.nan)]
    assert spatial.spread(with_absentee) == pytest.approx(pairs / (2 * len(players)), abs=1e-6)


@pytest.mark.parametrize("count", [0, 3, 4, 9])
def test_measuring_in_blocks_covers_every_row_once(count):
    rows = np.arange(count)
    measured = spatial.in_blocks(lambda at: {"double": 2 * rows[at]}, count, size=4)
    assert measured["double"].tolist() == [2 * row for row in range(count)]
