import dataclasses

import numpy as np
import pytest
from scipy.special import expit, logit
from statsmodels.api import Logit

import passchoice as pc
from passchoice import values
from passchoice.data.frames import Frames
from passchoice.values import adapt
from passchoice.values.curves import Curves, fit_logistic
from passchoice.values.measures import measure
from passchoice.values.models import KINDS, VALUES, blocks, shipped, value
from passchoice.values.moments import Moments

PITCH = np.array([105.0, 68.0])


def moments_of(attackers, defenders, runs=None, chase=None):
    """The carrier is the first attacker, and the goalkeeper the last defender."""
    attackers, defenders = np.array(attackers, float), np.array(defenders, float)
    count, keeper = len(attackers), np.zeros(defenders.shape[:2], bool)
    keeper[:, -1] = True
    frames = Frames(
        attackers=attackers,
        attacker_ids=np.zeros(attackers.shape[:2], int),
        attacker_velocity=attackers * np.nan if runs is None else runs,
        attacker_keeper=np.zeros(attackers.shape[:2], bool),
        defenders=defenders,
        defender_ids=np.zeros(defenders.shape[:2], int),
        defender_velocity=defenders * np.nan if chase is None else chase,
        defender_keeper=keeper,
        defender_unit=~keeper,
        view=np.empty((count, 0, 2)),
    )
    return Moments(frames, attackers[:, 0], np.zeros(count, int), np.tile(PITCH, (count, 1)))


def scattered(count=40, kind="whole_moving"):
    random = np.random.default_rng(0)
    places = random.uniform([-35, -30], [35, 30], (2, count, 11, 2))
    moments = moments_of(*places, *random.normal(0, 2, places.shape))
    moments = moments.in_shot() if "partial" in kind else moments
    return moments.still() if "still" in kind else moments


def valued(moments):
    """(value, pass, slot), in the order of VALUES."""
    numbers = values.value_teammates(*vars(moments).values())
    return np.array([numbers[name] for name in VALUES])


def assert_same(first, second):
    np.testing.assert_allclose(first, second, rtol=0, atol=1e-9)


@pytest.mark.parametrize("kind", KINDS)
class TestEachKindOfFrame:
    def test_every_teammate_gets_four_chances_and_nobody_else_does(self, kind):
        moments = scattered(kind=kind)
        assert [name for name, _ in blocks(moments)] == [kind]
        numbers, there = valued(moments), ~np.isnan(moments.frames.attackers[..., 0])
        there[:, 0] = False
        assert ((numbers[:, there] >= 0) & (numbers[:, there] <= 1)).all()
        assert np.isnan(numbers[:, ~there]).all()

    def test_a_mirror_changes_nothing(self, kind):
        moments = scattered(kind=kind)
        flipped = [a * [1, -1] if a.ndim == 3 else a for a in moments.frames.arrays()]
        mirror = dataclasses.replace(
            moments, frames=Frames(*flipped), carrier=moments.carrier * [1, -1]
        )
        assert_same(valued(mirror), valued(moments))

    def test_the_order_of_players_changes_nothing(self, kind):
        moments, order = scattered(kind=kind), np.random.default_rng(1).permutation(11)
        arrays = [a[:, order] if a.shape[1] == 11 else a for a in moments.frames.arrays()]
        shuffled = dataclasses.replace(
            moments, frames=Frames(*arrays), carrier_slot=moments.carrier_slot + order.argmin()
        )
        assert_same(valued(shuffled), valued(moments)[..., order])

    def test_a_frame_is_valued_alike_in_any_company(self, kind):
        parts = [scattered(kind=other) for other in (kind, *KINDS)]
        arrays = zip(*(list(vars(part).values())[1:] for part in parts), strict=True)
        mixed = Moments(Frames.concat([p.frames for p in parts]), *map(np.concatenate, arrays))
        assert_same(valued(mixed)[:, 7], valued(parts[0].take([7]))[:, 0])

    def test_a_marker_in_the_way_makes_a_pass_harder(self, kind):
        moments = scattered(200, kind)
        defenders = moments.frames.defenders.copy()
        defenders[:, 0] = 0.9 * moments.frames.attackers[:, 1] + 0.1 * moments.carrier
        frames = dataclasses.replace(moments.frames, defenders=defenders)
        change = (valued(dataclasses.replace(moments, frames=frames)) - valued(moments))[1, :, 1]
        change = change[measure(moments)["length"][:, 1] < 30]  # a longer ball is lofted
        assert np.mean(change < 0) > 0.95 and change.mean() < -0.1


def test_measures_worked_by_hand():
    moments = moments_of([[(0, 0), (30, 0)]], [[(12, 5), (27, 4), (50, 0)]])
    found = {name: numbers[0, 1] for name, numbers in measure(moments).items()}
    expected = {"length": 30, "to_goal": 22.5, "space": 5, "carrier_space": 13, "lane": 4}
    expected |= {"offside": 3, "bypassed": 2, "lane_angle": np.degrees(np.arctan(4 / 27))}
    assert {name: found[name] for name in expected} == pytest.approx(expected)


def test_odd_frames_give_numbers_or_blanks_and_no_warnings():
    nobody = (np.nan, np.nan)
    moments = moments_of(
        [[(0, 0), (0, 0)], [(60, 40), (52.5, 0)], [(0, 0), (9, 0)], [(0, 0), nobody]],
        [[(0, 0), (0, 0)], [(-52, 0), nobody], [nobody, nobody], [(5, 5), (9, 9)]],
    )
    with np.errstate(all="raise", under="ignore"):
        finite = np.isfinite(valued(moments)[..., 1])
    assert (finite == [True, True, False, False]).all()
    assert valued(moments.take(slice(0))).shape == (4, 0, 2)


def test_threat_grows_and_risk_fades_towards_their_goal():
    xs = np.arange(-40, 41, 10)
    defenders = [[(x + 8, 6), (x + 9, -9), (51, 0)] for x in xs]
    _, _, threat, risk = valued(moments_of([[(x - 9, 5), (x, 0)] for x in xs], defenders))[..., 1]
    assert (np.diff(threat[2:]) > 0).all() and threat[0] < 0.003 < 0.03 < threat[-1]
    assert (np.diff(risk) < 0).all() and risk[-1] < 0.0002 < 0.01 < risk[0]


def test_the_fit_is_a_logistic_regression():
    random = np.random.default_rng(0)
    design = np.column_stack([np.ones(500), random.normal(size=(500, 2))])
    outcome = random.random(500) < expit(design @ [1, 2, -1])
    expected = Logit(outcome, design).fit(disp=False).params
    assert fit_logistic(design, outcome, np.zeros((3, 3))) == pytest.approx(expected, abs=1e-3)


def test_curves_worked_by_hand_and_by_their_design():
    curves = Curves({"a": [0, 10], "b": [0, 1, 4]}, {"a": [1, 3], "b": [0, 6, 0]}, {"a * b": 2})
    rows = {"a": np.array([7.5, 99]), "b": np.array([3.0, -1])}
    expected = [2.5 + 2 + 2 * 0.5 * 0.5, 3 + 0 - 2]
    assert curves(rows) == pytest.approx(expected)
    assert curves.design(rows) @ [1, 3, 0, 6, 0, 2] == pytest.approx(expected)


class League:
    """Matches in which passes are really much harder than the shipped model says."""

    def __init__(self, matches, count=1500):
        self.moments, self.match = scattered(count, "whole_still"), np.arange(count) % matches
        self.shipped, self.target = value(self.moments, shipped()), np.ones(count, int)
        self.truth = expit(0.6 * logit(self.shipped["xpass"][:, 1]) - 1)
        self.completed = np.random.default_rng(2).random(count) < self.truth

    def values(self):
        outcomes = self.match, self.target, self.completed
        return values.value_matches(*vars(self.moments).values(), *outcomes)


@pytest.mark.parametrize(("refit_from", "word"), [(8000, "recalibrated"), (500, "refitted")])
def test_completion_is_learnt_from_other_matches_only(monkeypatch, refit_from, word):
    monkeypatch.setattr(adapt, "REFIT_FROM", refit_from)
    league = League(matches=3)
    before, method = league.values()
    assert method.startswith(word)
    assert abs(before["xpass"][:, 1] - league.truth).mean() < 0.05
    assert abs(league.shipped["xpass"][:, 1] - league.truth).mean() > 0.15
    for name in ("option_score", "xthreat", "risk"):
        assert_same(before[name], league.shipped[name])

    own = league.match == 0
    league.completed[own], league.target[own] = ~league.completed[own], 2
    after, _ = league.values()
    assert_same(after["xpass"][own], before["xpass"][own])
    assert np.nanmean(abs(after["xpass"] - before["xpass"])[~own]) > 0.02


def test_a_lone_match_is_only_shifted():
    league = League(matches=1)
    numbers, method = league.values()
    shift = logit(numbers["xpass"][:, 1:]) - logit(league.shipped["xpass"][:, 1:])
    assert method.startswith("shifted") and np.ptp(shift) < 1e-6
    assert numbers["xpass"][:, 1].mean() == pytest.approx(league.completed.mean(), abs=1e-3)


def test_nothing_is_learnt_when_lost_passes_have_no_target():
    league = League(matches=3)
    league.target[~league.completed & (np.arange(1500) > 200)] = -1
    numbers, method = league.values()
    assert method == adapt.AS_SHIPPED
    assert_same(numbers["xpass"], league.shipped["xpass"])


def test_a_target_that_was_no_option_is_valued_but_not_modelled(real_data):
    """It would be the best option only for being chosen, which reverses the effect of distance."""
    own = pc.Settings(values="own")
    targets = pc.load_options(real_data, own).query("chosen")
    assert targets.query("not open")["excluded"].notna().all()
    passes = pc.load_passes(real_data, own)
    left_out = passes[passes["excluded"] == "not_an_option"]
    assert len(left_out) > 50 and left_out[["ptr", "value_lost"]].notna().all(axis=None)
    assert "not_an_option" not in set(pc.load_passes(real_data)["excluded"])
