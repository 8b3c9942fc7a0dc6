import datetime

import numpy as np
import pandas as pd
import pytest
from models.planted import planted_passes
from rating_tables import choices, misses
from statsmodels.stats.proportion import proportion_confint

import passchoice as pc
from passchoice.columns import PREDICTORS
from passchoice.export import write_table
from passchoice.ratings import ROLE_OF, describe_focus, focus, ranked, role_of
from passchoice.simulate import read_truth


@pytest.fixture(scope="module")
def sample():
    return pc.load_passes("sample")


@pytest.fixture(scope="module")
def rated(sample):
    return pc.with_expected(sample)


def test_a_hand_worked_player():
    table = pd.DataFrame(
        {
            "player_id": 7,
            "suboptimal": [False, False, False, True, True],
            "expected": [0.2, 0.5, 0.5, 0.8, np.nan],
            "excluded": [None, None, None, None, "short"],
        }
    )
    row = pc.rate(table, by="player_id").loc[7]
    assert row[["passes", "observed", "expected", "above_expected"]].tolist() == [
        4,
        0.75,
        0.5,
        0.25,
    ]
    assert row["se"] == pytest.approx(np.sqrt(0.16 + 0.25 + 0.25 + 0.16) / 4)
    assert 0 < row["shrunk"] < 0.25


@pytest.mark.parametrize(("best", "count"), [(0, 1), (1, 1), (0, 6), (3, 7), (140, 300)])
def test_equal_chances_give_wilsons_interval(best, count):
    table = pd.DataFrame({"team": "A", "suboptimal": np.arange(count) >= best, "expected": 0.4})
    row = pc.rate(table, by="team").loc["A"]
    wilson = proportion_confint(best, count, method="wilson")
    assert [row["low"] + 0.4, row["high"] + 0.4] == pytest.approx(wilson, abs=1e-6)


@pytest.mark.parametrize("passes", [3, 5, 10, 30, 200])
def test_with_no_player_effect_one_raw_interval_in_twenty_excludes_zero(passes):
    ratings = pc.rate(choices(4000, passes))
    assert 0.035 < misses(ratings) < 0.062
    assert misses(ratings, 0, "shrunk_low", "shrunk_high") < 0.005
    assert (ratings["shrunk_high"] > ratings["shrunk_low"]).all()


def test_shrinkage_cuts_the_error_and_both_intervals_cover_the_truth():
    table = choices(2000, np.resize([5, 20, 60, 200], 2000), spread=0.3)
    ratings, truth = pc.rate(table), table.groupby("player_id")["truth"].mean()
    raw, shrunk = (((ratings[name] - truth) ** 2).mean() for name in ["above_expected", "shrunk"])
    assert shrunk < 0.3 * raw
    assert shrunk < 0.7 * (truth**2).mean()  # and better than calling everyone average
    assert 0.03 < misses(ratings, truth) < 0.07
    assert 0.03 < misses(ratings, truth, "shrunk_low", "shrunk_high") < 0.07


def test_fitted_expectations_keep_the_intervals_calibrated():
    table = planted_passes(8000, players=600, player_sd=0)
    assert 0.025 < misses(pc.rate(table)) < 0.08


def test_the_samples_planted_players_are_recovered(rated):
    ratings = pc.rate(rated)
    truth = read_truth("sample").players["above_expected"][ratings.index]
    assert ratings["shrunk"].corr(truth) > 0.6
    assert ((ratings["shrunk"] - truth) ** 2).sum() < (
        (ratings["above_expected"] - truth) ** 2
    ).sum()


def test_an_expectation_knows_neither_its_match_nor_the_player():
    table = planted_passes(900, matches=3)
    own = table["match_id"] == 100
    changed = table.assign(suboptimal=table["suboptimal"] ^ own, player_id=1)
    before, after = (pc.with_expected(passes)["expected"] for passes in [table, changed])
    assert before[own].equals(after[own])
    assert not np.allclose(before[~own], after[~own])
    assert before.corr(table["true_probability"]) < -0.4  # a chance of the best option


@pytest.mark.parametrize("knowing", [{"model": "GAMM"}, {"predictors": ["duration", "player_id"]}])
def test_a_model_that_knows_the_player_is_refused(knowing):
    with pytest.raises(pc.PassChoiceError, match="knows the player"):
        pc.with_expected(planted_passes(300), **knowing)


def test_a_table_read_back_from_csv_gives_the_same_ratings(sample, rated, tmp_path):
    few = sample[sample["match_id"].isin(sample["match_id"].unique()[:3])]
    for table in [few, rated]:
        saved = pd.read_csv(write_table(table, tmp_path / "passes.csv"))
        pd.testing.assert_frame_equal(pc.rate(saved), pc.rate(table), check_dtype=False)
    day = rated["date"].median()
    assert len(focus(saved, until=day)) == (rated["date"] <= day).sum()


def test_row_order_and_a_repeated_index_change_nothing():
    table = choices(30, 20, spread=0.4)
    shuffled = table.sample(frac=1, random_state=1).set_axis([0] * len(table))
    pd.testing.assert_frame_equal(pc.rate(shuffled), pc.rate(table))


def test_namesakes_stay_apart_and_a_transfer_stays_one_player():
    table = choices(2, 10).assign(player_name="J. Silva", team=["A"] * 4 + ["B"] * 16)
    assert pc.rate(table)["passes"].tolist() == [10, 10]
    assert pc.rate(table)["player_name"].tolist() == ["J. Silva"] * 2
    spells = pc.rate(table, by=["player_id", "team"])["passes"]
    assert spells.to_dict() == {(0, "A"): 4, (0, "B"): 6, (1, "B"): 10}
    with pytest.raises(pc.PassChoiceError, match=r"Several players are called J\. Silva"):
        pc.rate(table, by="player_name")


def test_a_blank_group_keeps_its_passes():
    table = choices(2, 10).assign(phase=["build"] * 15 + [None] * 5)
    assert pc.rate(table, by="phase")["passes"].tolist() == [15, 5]
    assert pc.rate(table, by=["phase", "player_id"])["passes"].tolist() == [10, 5, 5]


def test_focusing_on_a_club_changes_none_of_its_players_ratings(rated):
    club = pc.rate(focus(rated, team=rated["team"].iloc[0]), league=rated)
    assert 10 < len(club) < 30
    pd.testing.assert_frame_equal(club, pc.rate(rated).loc[club.index])


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda table: table.assign(expected=table["expected"] * 100), "from 0 to 1"),
        (lambda table: table.assign(expected=table["expected"].shift()), "from 0 to 1"),
        (lambda table: table.assign(suboptimal="maybe"), "suboptimal"),
        (lambda table: table.drop(columns="player_id"), "player_id"),
        (lambda table: table.head(0), "no modelled pass"),
    ],
)
def test_a_bad_table_gets_a_message(spoil, message):
    with pytest.raises(pc.PassChoiceError, match=message):
        pc.rate(spoil(choices(3, 10)))


def test_ranking_needs_both_floors_and_uses_the_shrunken_rating():
    ratings = pd.DataFrame(
        {
            "passes": [100, 900, 99, 400],
            "matches": [5, 30, 9, 4],
            "above_expected": [0.1, 0.06, 0.3, 0.2],
            "shrunk": [0.04, 0.05, 0.1, 0.15],
        },
        index=list("abcd"),
    )
    assert ranked(ratings)["rank"].to_dict() == {"b": 1, "a": 2}
    assert ranked(ratings, pc.Settings(min_passes=1000)).empty


def test_left_and_right_midfielders_are_wingers_only_as_published():
    table = pd.DataFrame({"position": ["LM", "RM", "AM", "LDM", "LW"]})
    midfield = ["Attacking midfielder", "Defensive midfielder", "Winger"]
    assert role_of(table).tolist() == ["Attacking midfielder"] * 2 + midfield
    published = table.assign(position_group=["winger", "winger", "midfield", "midfield", "winger"])
    assert role_of(published).tolist() == ["Winger"] * 2 + midfield
    assert len(set(ROLE_OF.values())) == 6


FIXTURES = pd.DataFrame(
    {
        "team": ["Águilas", "Boro", "Águilas", "Boro"],
        "date": pd.to_datetime(["2023-03-01 00:00", "2023-03-08 19:30"] * 2).sort_values(),
    }
)


@pytest.mark.parametrize(
    ("wanted", "rows"),
    [
        ({}, [0, 1, 2, 3]),
        ({"team": " águilas"}, [0, 2]),
        ({"since": "2023-03-08"}, [2, 3]),
        ({"until": "2023-03-08"}, [0, 1, 2, 3]),
        ({"team": "Boro", "until": datetime.date(2023, 3, 1)}, [1]),
    ],
)
def test_focus_includes_both_days(wanted, rows):
    assert focus(FIXTURES, **wanted).index.tolist() == rows


@pytest.mark.parametrize(
    ("wanted", "message"),
    [
        ({"team": "Bor"}, "Boro, Águilas"),
        ({"since": "2024-01-01"}, "from 2023-03-01 to 2023-03-08"),
        ({"since": "2023-03-08", "until": "2023-03-01"}, "from 2023-03-01 to 2023-03-08"),
        ({"until": "08/03/2023"}, "Write dates like"),
        ({"team": "boro", "until": "2023-02-30"}, "from 2023-03-01 to 2023-03-08"),
    ],
)
def test_a_bad_focus_lists_what_is_valid(wanted, message):
    with pytest.raises(pc.PassChoiceError, match=message):
        focus(FIXTURES, **wanted)


def test_dates_that_a_spreadsheet_rewrote_are_not_guessed_at():
    with pytest.raises(pc.DataError, match="written like"):
        focus(FIXTURES.assign(date="01/03/2023"), since="2023-02-01")


def test_the_focus_in_words():
    assert describe_focus() == ""
    assert describe_focus("Boro", "2023-03-01") == "by Boro on or after 2023-03-01"


@pytest.mark.parametrize("model", [None, "choice", "glm"])
@pytest.mark.parametrize("by", ["pressure", "position_group", "slow"])
def test_a_column_that_the_expectation_knows_gets_the_real_comparison(by, model):
    table = planted_passes(6000, player_sd=0)
    table["slow"] = table["duration"] > 2
    marked = table[by].isin([True, "forward"])
    chance = np.where(marked, 0.7, 0.4)
    table["suboptimal"] = np.random.default_rng(0).random(len(table)) < chance
    ratings = pc.rate(pc.with_expected(table, model) if model else table, by)["above_expected"]
    assert ratings.max() - ratings.min() == pytest.approx(0.3, abs=0.07)


def test_the_real_matches_are_fair_to_any_number_of_options(real_data):
    passes = pc.load_passes(real_data)
    passes["count"] = passes["realistic_options"].clip(upper=3)
    assert pc.rate(passes, "count")["above_expected"].abs().max() < 0.05
    assert pc.rate(pc.with_expected(passes, "xgboost"), "count").loc[1, "above_expected"] > 0.3


def test_a_verdict_or_flag_stored_as_a_category_changes_nothing():
    table = planted_passes(600)
    stored = table.astype({"suboptimal": "category", "pressing": "category"})
    pd.testing.assert_frame_equal(pc.rate(stored), pc.rate(table))
    pd.testing.assert_frame_equal(pc.fit_glm(stored).coefficients, pc.fit_glm(table).coefficients)


def test_a_predictor_that_the_source_lacks_is_left_out_and_ids_may_be_text():
    table = planted_passes(600, matches=3)
    lacking = ["duration", "pressing", "game_state"]
    other = table.assign(**dict.fromkeys(lacking)).astype({"player_id": str, "match_id": str})
    rated = pc.rate(table.drop(columns=lacking))
    np.testing.assert_allclose(pc.rate(other), rated)
    kept = [name for name in PREDICTORS if name not in lacking]
    models = ["GAMM", "XGBoost"]
    pd.testing.assert_frame_equal(
        pc.cross_validate(other, models), pc.cross_validate(table, models, predictors=kept)
    )
