import dataclasses

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from tiny_match import TinyMatch, a_pass

import passchoice as pc
from passchoice.defenders import PREDICTORS, defender_credits, rate_defenders
from passchoice.ratings import ranked
from passchoice.simulate import read_truth


@pytest.fixture(scope="module")
def dataset():
    return pc.open_dataset("sample")


@pytest.fixture(scope="module")
def passes(dataset):
    return pc.modelled(pc.load_passes(dataset))


@pytest.fixture(scope="module")
def fit(passes):
    return pc.fit_glm(passes, PREDICTORS)


@pytest.fixture(scope="module")
def ratings(dataset, passes, fit):
    return rate_defenders(dataset, passes, fit=fit)


def test_credit_by_hand(tmp_path, fit):
    # Player 11 is alone in the lane, 1 m from it; 12 marks the best option from 5 m.
    folder = TinyMatch(a_pass(), a_pass(), a_pass()).write(tmp_path)
    rows = pc.modelled(pc.load_passes(folder))
    there = fit.predict(rows).iloc[0]
    unscreened = fit.predict(rows.assign(lane_defenders=0, lane_defender_distance=3)).iloc[0]
    free = rows.assign(best_defender_distance=np.hypot(10, 1), best_defenders_within_5m=0)
    unmarked = fit.predict(free).iloc[0]
    assert unscreened < there and unmarked < there

    earned = defender_credits(folder, rows.head(1), fit=fit).set_index("player_id")
    expected = {11: [0, there - unscreened], 12: [there - unmarked, 0]}
    assert earned.index.tolist() == list(expected)
    np.testing.assert_allclose(earned[["marking", "lane"]], list(expected.values()), atol=1e-12)

    table = rate_defenders(folder, rows, fit=fit)
    assert table["passes"].tolist() == [3, 3]
    assert table["credit"].tolist() == pytest.approx(earned["credit"].tolist())
    # Neither has anybody else in such a situation to be compared with.
    assert table[["low", "high", "shrunk"]].isna().all(axis=None)


def test_agrees_with_rebuilding_the_table_without_each_defender(dataset, fit):
    match = dataset.subset(dataset.matches["match_id"].head(1))
    rows = pc.modelled(pc.load_passes(match))
    earned = defender_credits(match, rows, fit=fit)
    np.testing.assert_allclose(earned["marking"] + earned["lane"], earned["credit"], atol=1e-12)
    for player in earned["player_id"].unique()[:4]:
        gone = (match.frames.defender_ids == player)[..., None]
        frames = dataclasses.replace(
            match.frames, defenders=np.where(gone, np.nan, match.frames.defenders)
        )
        without = pc.load_passes(dataclasses.replace(match, frames=frames)).loc[rows.index]
        his = earned[earned["player_id"] == player].set_index("event_id")["credit"]
        np.testing.assert_allclose(
            his.reindex(rows["event_id"], fill_value=0),
            fit.predict(rows) - fit.predict(without),
            atol=1e-12,
        )


def test_finds_the_planted_markers(dataset, ratings):
    table = ranked(ratings)
    assert table["passes"].min() >= 100 and table["matches"].min() >= 5
    assert table["shrunk"].corr(read_truth(dataset).players["marking"]) > 0.7


def test_few_intervals_exclude_nought_when_names_are_dealt_at_random(dataset, passes, fit):
    frames, rng = dataset.frames, np.random.default_rng(0)
    outfield = ~np.isnan(frames.outfield[..., 0])
    rows, _ = np.nonzero(outfield)
    ids, match = frames.defender_ids.copy(), dataset.passes["match_id"].to_numpy()[rows]
    ids[outfield] = ids[outfield][np.lexsort([rng.random(len(rows)), match])]
    dealt = dataclasses.replace(dataset, frames=dataclasses.replace(frames, defender_ids=ids))
    table = rate_defenders(dealt, passes, fit=fit)
    assert 0 < ((table["low"] > 0) | (table["high"] < 0)).mean() < 0.11
    assert ((table["shrunk_low"] > 0) | (table["shrunk_high"] < 0)).mean() < 0.02


def test_defenders_without_names_still_rate_their_teams(dataset, passes, fit):
    ids = np.broadcast_to(-2 - np.arange(11), dataset.frames.defender_ids.shape)
    unnamed = dataclasses.replace(
        dataset,
        frames=dataclasses.replace(dataset.frames, defender_ids=ids),
        matches=dataset.matches.assign(has_names=False),
    )
    ours, named = (rate_defenders(data, passes, fit=fit, by="team") for data in (unnamed, dataset))
    pd.testing.assert_series_equal(ours["credit"], named["credit"])
    assert ours["above_role"].corr(named["above_role"]) > 0.9
    with pytest.raises(pc.TooLittleData, match="only teams"):
        rate_defenders(unnamed, passes, fit=fit)


def test_a_pass_with_one_defender_in_view_is_no_opportunity(dataset, fit):
    match = dataset.subset(dataset.matches["match_id"].head(1))
    frames = match.frames
    seen = np.cumsum(~frames.defender_keeper, axis=1) == 1
    seen[1::2] = True
    frames = dataclasses.replace(
        frames, defenders=np.where(seen[..., None], frames.defenders, np.nan)
    )
    match = dataclasses.replace(match, frames=frames)
    rows = pc.modelled(pc.load_passes(match))
    earned = defender_credits(match, rows, fit=fit)
    assert (
        set(earned["event_id"]) == set(rows["event_id"][rows.index % 2 == 1]) < {*rows["event_id"]}
    )
    assert earned["credit"].notna().all()


def test_intervals_cover_nought_when_defenders_do_not_affect_the_choice(dataset, passes):
    rows = passes[passes["match_id"].isin(dataset.matches["match_id"].head(3))]
    rng, covered = np.random.default_rng(0), []
    for _ in range(40):
        chance = expit(0.5 * (rows["realistic_options"] - 2))
        teams = rate_defenders(
            dataset, rows.assign(suboptimal=rng.random(len(rows)) < chance), by="team"
        )
        covered.append((teams["credit_low"] < 0) & (teams["credit_high"] > 0))
    assert pd.concat(covered).mean() > 0.85


def test_roles_average_their_players_and_row_order_does_not_matter(dataset, passes, fit, ratings):
    roles = rate_defenders(dataset, passes, fit=fit, by="role")
    assert roles["passes"].sum() == ratings["passes"].sum()
    assert roles["passes"] @ roles["credit"] == pytest.approx(ratings["passes"] @ ratings["credit"])
    np.testing.assert_allclose(roles["above_role"], 0, atol=1e-12)
    shuffled = rate_defenders(dataset, passes.sample(frac=1, random_state=0), fit=fit)
    pd.testing.assert_frame_equal(shuffled, ratings)


def test_bad_input_is_explained(dataset, passes, fit):
    with pytest.raises(pc.DataError, match="settings that made the table"):
        defender_credits(dataset, passes, pc.Settings(lane_width=8), fit)
    with pytest.raises(pc.DataError, match="needs a GLM"):
        defender_credits(dataset, passes, fit=pc.fit_gam(passes.head(500)))
    with pytest.raises(pc.PassChoiceError, match="not 'name'"):
        rate_defenders(dataset, passes, by="name")
    with pytest.raises(pc.TooLittleData):
        rate_defenders(dataset, passes.head(0), fit=fit)


def test_three_real_matches_rank_nobody(real_data):
    table = rate_defenders(real_data, pc.load_passes(real_data))
    assert len(table) > 50 and ranked(table).empty
    assert not ((table["shrunk_low"] > 0) | (table["shrunk_high"] < 0)).any()
