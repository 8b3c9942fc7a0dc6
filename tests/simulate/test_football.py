"""The sample keeps SkillCorner's conventions and behaves like the real matches."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import ks_2samp

import passchoice as pc
from passchoice.columns import EXCLUSIONS, FLAGS, LOCATION, NUMERIC
from passchoice.data.match import read_match
from passchoice.data.tracking import BALL, read_frames
from passchoice.paths import PROJECT


@pytest.fixture(scope="module")
def files(sample):
    return next(iter(sample.files.values()))


@pytest.fixture(scope="module")
def events(files):
    return pd.read_csv(files.events)


@pytest.fixture(scope="module")
def moves(sample, passes):
    candidates = pc.modelled(passes).query("realistic_options >= 2")
    return pc.load_moves(sample, candidates, count=1000, before=5, after=5, whole=True)


@pytest.fixture(scope="module")
def real(real_data):
    return pc.load_passes(real_data)


def paths(move):
    places = move.tracking.assign(place=move.tracking.x + 1j * move.tracking.y)
    return places.pivot(index="frame", columns="player_id", values="place")


def test_every_club_hosts_every_other_once(sample):
    sheets = [read_match(files.match) for files in sample.files.values()]
    pairs = {(sheet.home_team.id, sheet.away_team.id) for sheet in sheets}
    assert len(pairs) == len(sheets) == 30
    assert len({team for pair in pairs for team in pair}) == 6


def test_every_reason_for_exclusion_occurs(passes):
    assert set(passes.excluded.dropna()) == set(EXCLUSIONS) - {"not_an_option"}  # own values only


def test_some_attacking_midfielders_can_be_ranked_and_some_cannot(passes):
    midfield = pc.modelled(passes).query("position in ['AM', 'CM']").groupby("player_id")
    ranked = (midfield.size() >= 100) & (midfield.match_id.nunique() >= 5)
    assert ranked.sum() >= 8
    assert (~ranked).sum() >= 3


def test_events_have_the_real_files_quirks(events):
    assert events.event_id.is_unique
    assert events.event_type.nunique() == 4
    options = events[events.event_type == "passing_option"]
    chosen = options.event_id.isin(events.targeted_passing_option_event_id)
    at_pass = options.passing_option_at_pass_moment.astype(bool)
    assert (~chosen & ~at_pass).any(), "options that closed before the pass"
    assert (chosen & ~at_pass).any(), "targets that were not predicted"
    assert ((options.passing_option_score <= 0.6) == (chosen & ~at_pass)).all()
    teammates = options.groupby(["associated_player_possession_event_id", "player_id"])
    assert teammates.size().max() > 1
    assert teammates.xthreat.nunique().max() == 1
    assert events[events.event_type != "player_possession"].one_touch.isna().all()


def test_every_row_is_turned_so_that_its_own_team_attacks_to_the_right(files, events):
    sheet, tracking = read_match(files.match), read_frames(files.tracking, events.frame_end)
    seen = events.merge(
        tracking,
        left_on=["frame_end", "player_id"],
        right_on=["frame", "player_id"],
        suffixes=("", "_tracking"),
    )
    sign = [sheet.attack_sign(*key) for key in zip(seen.team_id, seen.period, strict=True)]
    assert seen.event_type.nunique() == 4
    np.testing.assert_allclose(seen[["x", "y"]].mul(sign, axis=0), seen[["x_end", "y_end"]])


def test_the_filmed_moves_serve_the_opening_and_the_game(moves):
    rows = pd.DataFrame([move.row for move in moves])
    assert rows.match_id.nunique() >= 6
    questions = rows[(rows.options >= 3) & (rows.carrier_x > 0)]
    assert (questions.ptr == 0).sum() >= 10
    assert (questions.ptr >= 0.005).sum() >= 10
    breaks = rows.phase.isin(["transition", "quick_break"])
    assert (breaks & rows.completed & rows.lead_to_shot & (rows.ptr >= 0.01)).sum() >= 6


def test_nobody_outruns_a_sprinter_and_the_ball_never_jumps(moves):
    for move in moves:
        speed = paths(move).diff(5).abs().max() * 2
        assert speed.drop(BALL).max() < 10
        assert paths(move)[BALL].diff().abs().max() * 10 < 35


def test_a_completed_pass_goes_from_the_carrier_to_the_target(moves):
    for move in (move for move in moves if move.row.completed):
        row, places = move.row, paths(move)
        gaps = places.sub(places[BALL], axis=0).abs().loc[row.frame :]
        assert gaps[row.player_id].iloc[0] < 0.2
        assert gaps[row.target_player_id].min() < 0.2


def test_rates_are_near_the_real_matches(passes, real):
    def rates(table):
        modelled = pc.modelled(table)
        by_count = modelled.groupby(modelled.realistic_options.clip(upper=3)).suboptimal.mean()
        reasons = table.excluded.fillna("modelled").value_counts(normalize=True)
        shares = [
            table[["completed", "lead_to_shot"]].mean(),
            modelled[["suboptimal", *FLAGS]].mean(),
        ]
        return pd.concat(
            [reasons.reindex([*EXCLUSIONS, "modelled"], fill_value=0), by_count, *shares]
        )

    gaps = (rates(passes) - rates(real)).abs()
    assert gaps.max() < 0.08, gaps
    assert gaps[[*EXCLUSIONS, "suboptimal", "completed"]].max() < 0.04, gaps
    assert len(passes) / 30 == pytest.approx(len(real) / 3, rel=0.1)


@pytest.mark.parametrize(
    "column", [*LOCATION, *NUMERIC, "realistic_options", "ptr", "best_xthreat", "best_xpass"]
)
def test_distributions_are_near_the_real_matches(passes, real, column):
    ours, theirs = pc.modelled(passes)[column], pc.modelled(real)[column]
    assert ks_2samp(ours, theirs).statistic < 0.15
    assert abs(ours.mean() - theirs.mean()) < 0.3 * theirs.std()


def summary(passes):
    modelled = pc.modelled(passes)
    count, matches = modelled.realistic_options, passes.match_id.nunique()
    return {
        "Passes a match": f"{len(passes) / matches:.0f}",
        "Modelled passes a match": f"{len(modelled) / matches:.0f}",
        "Completed, of all passes": f"{passes.completed.mean():.0%}",
        "Overreach, of all passes": f"{passes.excluded.eq('overreach').sum() / len(passes):.0%}",
        "Suboptimal": f"{modelled.suboptimal.mean():.0%}",
        "Suboptimal with one realistic option": f"{modelled.suboptimal[count == 1].mean():.0%}",
        "Suboptimal with three or more": f"{modelled.suboptimal[count >= 3].mean():.0%}",
        "Realistic options": f"{count.mean():.1f}",
        "Time on the ball (s)": f"{modelled.duration.mean():.1f}",
        "Space around carrier (m)": f"{modelled.carrier_defender_distance.mean():.1f}",
        "Distance to best option (m)": f"{modelled.best_distance.mean():.1f}",
        "Space around best option (m)": f"{modelled.best_defender_distance.mean():.1f}",
        "Lane clearance (m)": f"{modelled.lane_defender_distance.mean():.1f}",
        "Dangerous options": f"{modelled.dangerous_options.mean():.2f}",
        "Played by the midfield group": f"{modelled.position_group.eq('midfield').mean():.0%}",
    }


def test_the_manual_shows_the_current_comparison(passes, real):
    ours, theirs = summary(passes), summary(real)
    table = "\n".join(f"| {name} | {ours[name]} | {theirs[name]} |" for name in ours)
    assert table in (PROJECT / "book/manual/sample.md").read_text(encoding="utf-8"), table
