import numpy as np
import pandas as pd
import pytest
from rating_tables import choices

import passchoice as pc
from passchoice import cards
from passchoice.export import write_table

PASSES = pd.DataFrame(
    [
        (1, "Boro", "AM", False, False, 0.0, None, "01:00"),
        (1, "Alder", "LDM", True, False, 0.01, None, "02:00"),
        (1, "Boro", "CM", True, False, 0.2, None, "03:00"),
        (1, "Boro", "RDM", False, True, 0.0, None, "04:00"),
        (1, "Boro", "AM", True, False, 0.05, None, "05:00"),
        (1, "Alder", "DM", True, False, 0.9, "short", "06:00"),
        (2, "Alder", "CB", False, False, 0.0, None, "07:00"),
    ],
    columns=["player_id", "team", "position", "suboptimal", "overreach", "ptr", "excluded", "time"],
).assign(player_name="=J. Silva", match_id=1, expected=0.5)


def test_shares_by_hand():
    table = cards.shares(PASSES)
    assert table.loc[1].tolist() == [0.2, 0.6, 0.2, 5]
    assert table.loc[2].tolist() == [1, 0, 0, 1]


def test_shares_refuse_a_table_that_dropped_overreach():
    dropped = PASSES.assign(excluded=PASSES["excluded"].mask(PASSES["overreach"], "overreach"))
    with pytest.raises(pc.PassChoiceError, match="keep_overreach=True"):
        cards.shares(dropped)


def test_the_real_matches_have_the_reference_counts_of_each_kind(real_data):
    passes = pc.load_passes(real_data, pc.Settings(keep_overreach=True))
    counts = cards.with_kind(passes)["kind"].value_counts().to_dict()
    assert counts == {"safer": 492, "best": 450, "overreach": 175}


def test_the_costliest_modelled_misses_come_first_and_export_as_text(tmp_path):
    misses = cards.costliest_misses(PASSES, count=2)
    assert misses["time"].tolist() == ["03:00", "05:00"]
    saved = pd.read_csv(write_table(misses, tmp_path / "misses.csv"))
    assert saved["player_name"].tolist() == ["'=J. Silva"] * 2


def test_a_player_who_changed_club_and_role_has_one_row():
    settings = pc.Settings(min_passes=2, min_matches=1)
    table = cards.player_table(PASSES, pc.rate(PASSES), settings)
    assert table["team"].tolist() == ["Boro / Alder", "Alder"]
    assert table["role"].tolist() == ["Attacking midfielder", "Centre-back"]
    assert table["ranked"].tolist() == [True, False]


def test_matches_played_count_those_without_a_modelled_pass():
    passes = PASSES.assign(match_id=[1, 1, 1, 1, 1, 2, 1])
    row = cards.player_table(passes, pc.rate(passes)).loc[1]
    assert (row["played"], row["matches"]) == (2, 1)
    assert np.isnan(row["decision"]) and np.isnan(row["pressure_gap"])


def test_a_clubs_cards_show_the_leagues_further_ratings():
    league = pc.load_passes("sample")
    kept = pc.load_passes("sample", pc.Settings(keep_overreach=True))
    club = league["team"] == league["team"].iloc[0]
    table = cards.player_table(kept[club], pc.rate(league[club], league=league), league=league)
    expected = {name: pc.rate(league, measure=name) for name in ("decision", "execution")}
    for name, ratings in (expected | {"pressure_gap": pc.pressure_gap(league)}).items():
        np.testing.assert_allclose(table[name], ratings["shrunk"][table.index])


def test_without_overreach_the_best_share_is_the_observed_rate():
    passes = choices(20, 30).assign(overreach=False)
    assert cards.shares(passes)["best"].tolist() == pytest.approx(pc.rate(passes)["observed"])


def test_no_listed_miss_rests_on_an_option_valued_before_the_pass(real_data):
    passes = pc.load_passes(real_data)

    def stale(table):
        worst = cards.costliest_misses(table).nlargest(30, "ptr")[["match_id", "event_id"]]
        return worst.merge(passes)["best_valued_ago"].ne(0).sum()

    assert stale(passes) == 0
    assert stale(passes.drop(columns="best_valued_ago")) >= 10  # as the first release stored it
