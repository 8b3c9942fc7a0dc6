"""The book's models find what was planted, and nothing where nothing was."""

import numpy as np
import pandas as pd
import pytest

import passchoice as pc
from passchoice import spatial
from passchoice.simulate import Effects, read_truth, simulate


@pytest.fixture(scope="module")
def fit(passes):
    return pc.fit_gamm(passes, groups=["player_id", "opponent_id"])


@pytest.fixture(scope="module")
def expected(passes):
    return pc.with_expected(passes, model="gam")


def test_the_simulator_and_the_reader_agree_on_which_passes_are_modelled(passes, truth):
    counted = pc.modelled(passes).player_id.value_counts().sort_index()
    assert counted.to_dict() == truth.players.passes[truth.players.passes > 0].to_dict()


def test_the_gamm_recovers_the_players(fit, truth):
    low, high = fit.sd_interval()
    assert 0.35 <= truth.player_sd <= 0.4
    assert low < truth.player_sd < high
    found = -fit.player_effects.log_odds.rename(index=int)
    regulars = truth.players[truth.players.passes >= 100]
    assert regulars.effect.corr(found) > 0.8


def test_effects_are_on_the_scale_of_a_fitted_model(passes, truth, fit):
    table = passes.assign(effect=passes.player_id.map(truth.players.effect))
    told = pc.fit_gam(table, predictors=[*fit.predictors, "effect"])
    term, (_, sd) = told.coefficients.loc["effect"], told.design.scaling["effect"]
    assert -term.log_odds == pytest.approx(sd, abs=3 * term.se)


def test_the_gamm_recovers_the_context(fit, truth):
    found = fit.coefficients.loc[truth.context.index]
    assert ((found.log_odds + truth.context.log_odds_best).abs() < 3 * found.se).all()
    helps = ["best_defender_distance", "lane_defender_distance", "recovery_press"]
    assert (found.low[helps] > 1).all()
    assert (found.high[["best_distance", "organised_defense"]] < 1).all()


def test_the_defending_team_adds_nothing(fit):
    assert fit.sd_interval("opponent_id")[0] == 0


def test_ratings_recover_roles_and_teams(expected, truth):
    roles = pc.rate(expected, "position").above_expected
    assert roles[["AM", "CM"]].min() > roles[["DM", "LDM", "RDM"]].max()
    teams = pc.rate(expected, "team_id").above_expected
    assert teams.corr(truth.teams.above_expected) > 0.8


def test_daring_teams_overreach_more(passes, truth):
    share = passes.excluded.eq("overreach").groupby(passes.team_id).mean().astype(float)
    assert share.corr(truth.teams.overreach) > 0.6


def test_good_markers_stand_closer_to_the_best_option(sample, passes, truth):
    modelled = pc.modelled(passes)
    frames = pc.load_frames(sample, modelled)
    gaps = spatial.distances(modelled[["best_x", "best_y"]], frames.outfield)
    marker = frames.defender_ids[np.arange(len(gaps)), np.nanargmin(gaps, axis=1)]
    duels = pd.Series(np.nanmin(gaps, axis=1)).groupby(marker).agg(["mean", "size"])
    assert duels["mean"][duels["size"] >= 80].corr(truth.players.marking) < -0.6


def test_with_nothing_planted_players_do_not_differ(tmp_path):
    effects = Effects(recovery_press=0).without_people()
    league = pc.open_dataset(simulate(tmp_path, matches=15, seed=2, effects=effects))
    truth, fit = read_truth(league), pc.fit_gamm(pc.load_passes(league))
    assert truth.effects == effects
    assert (truth.players[["effect", "marking"]] == 0).all(axis=None)
    assert truth.player_sd == 0
    assert fit.player_sd < 0.15
    assert fit.coefficients.low["recovery_press"] < 1 < fit.coefficients.high["recovery_press"]
