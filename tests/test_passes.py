import json
import math

import numpy as np
import pandas as pd
import pytest
from tiny_match import KEEPER, A, B, TinyMatch, a_pass, option

import passchoice as pc
from passchoice.columns import EXCLUSIONS
from passchoice.data.events import read_events
from passchoice.data.files import opened
from passchoice.data.find import find_matches
from passchoice.paths import SAMPLE


@pytest.fixture
def judged(tmp_path):
    """The pass table's row for one pass."""

    def judge(spec, **settings):
        folder = TinyMatch(spec, a_pass(), a_pass()).write(tmp_path)
        return pc.load_passes(folder, pc.Settings(**settings)).iloc[0]

    return judge


@pytest.mark.parametrize("period", [1, 2, 3, 4])
def test_a_pass_worked_by_hand(judged, period):
    row = judged(a_pass(period=period))
    assert pd.isna(row.excluded) and row.suboptimal
    assert (row.ptr, row.best_player_id, row.realistic_options) == (0.04, A, 2)
    assert (row.best_x, row.best_y, row.best_distance) == (20, 0, 20)
    assert row.carrier_defender_distance == 3
    assert row.best_defender_distance == 5  # the goalkeeper, 1 m away, is left out
    assert row.best_defenders_within_5m == 1  # exactly 5 m counts
    assert (row.lane_defenders, row.lane_defender_distance) == (1, 1)
    # The forward is not in the unit, whose centroid is (11, 8/3).
    assert row.unit_spread == pytest.approx((1 + 144 + 121) + (25 + 16 + 1) / 9)
    assert (row.position_group, row.team, row.opponent) == ("midfield", "Home", "Away")


def test_published_measures_at_reception_and_at_the_options_own_end(judged):
    row = judged(a_pass(), definition="published")
    assert (row.carrier_defender_distance, row.best_distance) == (5, 23)


def test_the_studys_two_examples(judged):
    assert judged(a_pass(option(A, 0.052, 0.92, chosen=True), option(B, 0.01))).ptr == 0
    assert judged(a_pass(option(A, 0.044, 0.42, chosen=True), option(B, 0.435, 0.88))).ptr == 0.391


def test_a_closed_option_counts_only_as_published(judged):
    spec = a_pass(
        option(A, 0.05, passing_option_at_pass_moment=False), option(B, 0.01, chosen=True)
    )
    assert (judged(spec).ptr, judged(spec, definition="published").ptr) == (0, 0.04)


def test_ties_go_to_the_chosen_option_then_to_the_smaller_id_as_text(judged):
    assert judged(a_pass(option(A, 0.05), option(B, 0.05, chosen=True))).best_player_id == B
    spec = a_pass(
        option(A, 0.05, event_id="7_900"),
        option(B, 0.05, event_id="7_1000"),
        option(KEEPER, 0.01, chosen=True),
    )
    assert judged(spec).best_player_id == B


def test_thresholds_are_strict(judged):
    spec = a_pass(option(A, 0.05, xpass=0.68), option(B, 0.01, chosen=True))
    assert (judged(spec).ptr, judged(spec, xpass=0.679).ptr) == (0, 0.04)
    assert (judged(a_pass(), option_score=0.8).ptr, judged(a_pass(), option_score=0.79).ptr) == (
        0,
        0.04,
    )
    assert [judged(a_pass(), lane_width=width).lane_defenders for width in (2, 2.01, 6.01)] == [
        0,
        1,
        2,
    ]
    tolerant = judged(a_pass(), min_ptr=0.04)
    assert not tolerant.suboptimal and pd.isna(tolerant.excluded)
    assert pd.isna(judged(a_pass(duration=0.5)).excluded)


OVERREACH = a_pass(option(A, 0.05, xpass=0.3, chosen=True), option(B, 0.01))


@pytest.mark.parametrize(
    ("reason", "spec"),
    [
        ("no_target", a_pass(option(A, 0.05), is_header=True)),
        ("no_realistic_option", a_pass(option(A, 0.05, xpass=0.5, chosen=True))),
        ("header_or_hand", a_pass(hand_pass=True, one_touch=True)),
        ("unmatched", a_pass(is_player_possession_end_matched=None)),
        ("overreach", OVERREACH),
        ("short", a_pass(duration=0.4)),
        ("short", a_pass(one_touch=True)),
        ("disruption", a_pass(team_out_of_possession_phase_type="disruption")),
        ("goalkeeper", a_pass(option(A, 0.05), option(KEEPER, 0.0, chosen=True))),
        ("no_tracking", a_pass(absent=range(20))),
        ("no_tracking", a_pass(absent=[A])),
        ("incomplete", a_pass(organised_defense=None)),
        ("incomplete", a_pass(option(A, None), option(B, 0.01, chosen=True))),
    ],
)
def test_the_first_reason_that_applies_is_given(judged, reason, spec):
    row = judged(spec)
    assert row.excluded == reason
    if reason in ("no_target", "no_realistic_option"):
        assert pd.isna(row.ptr) and pd.isna(row.suboptimal)


def test_overreach_can_be_kept(judged):
    row = judged(OVERREACH, keep_overreach=True)
    assert pd.isna(row.excluded) and row.overreach and not row.suboptimal


def test_a_team_with_a_man_sent_off(judged):
    row = judged(a_pass(absent=[11]))
    assert pd.isna(row.excluded)
    assert (row.unit_size, row.lane_defenders, row.lane_defender_distance) == (2, 0, 3)


def test_a_teammate_with_two_rows_is_one_option(tmp_path):
    spec = a_pass(option(A, 0.05), option(A, 0.05), option(B, 0.01, chosen=True))
    folder = TinyMatch(spec).write(tmp_path)
    assert pc.load_passes(folder).realistic_options.tolist() == [2]
    options = pc.load_options(folder)
    assert options[["player_id", "best", "chosen", "distance"]].to_numpy().tolist() == [
        [A, True, False, 20],
        [B, False, True, 10],
    ]


def test_a_percentage_for_a_probability_is_refused_with_the_remedy():
    with pytest.raises(pc.PassChoiceError, match=r"xpass is 68.*write 0\.68"):
        pc.Settings(xpass=68)
    with pytest.raises(pc.PassChoiceError, match="at-pass, published"):
        pc.Settings(definition="atpass")
    with pytest.raises(pc.PassChoiceError, match="lane_width"):
        pc.Settings(lane_width=math.nan)


@pytest.mark.parametrize("change", ["swap ends", "mirror"])
@pytest.mark.parametrize("which", [0, 7, 19])
def test_turning_or_mirroring_a_match_changes_no_ptr_and_no_distance(tmp_path, change, which):
    match_id, (files,) = list(find_matches(SAMPLE)[0].items())[which]
    events, match = read_events(files.events), json.loads(files.match.read_bytes())
    with opened(files.tracking, 10**9) as file:
        frames = [json.loads(line) for line in file]
    for player in (player for frame in frames for player in frame["player_data"]):
        player["y"] *= -1
        player["x"] *= -1 if change == "swap ends" else 1
    if change == "swap ends":
        match["home_team_side"].reverse()
    else:
        events[["y_start", "y_end"]] *= -1
    changed = TinyMatch(match_id=match_id)
    changed.events, changed.match, changed.frames = events, match, frames
    changed.write(tmp_path)

    for definition in ("at-pass", "published"):
        settings = pc.Settings(definition=definition)
        expected = pc.load_passes(pc.open_dataset("sample", matches=[match_id]), settings)
        if change == "mirror":
            expected[["carrier_y", "best_y", "target_y"]] *= -1
        pd.testing.assert_frame_equal(pc.load_passes(tmp_path, settings), expected, atol=1e-9)


MEANS = [
    *("carrier_defender_distance", "best_distance", "best_defender_distance"),
    *("best_defenders_within_5m", "lane_defenders", "lane_defender_distance"),
    *("unit_spread", "realistic_options"),
]
# From an independent implementation.
REFERENCE = {
    "published": (
        [251, 213, 23, 53, 263, 371, 3, 108, 5, 0],
        [282, 332, 333],
        569,
        [7.106, 14.747, 6.507, 0.578, 0.555, 2.464, 1056.697, 2.588],
    ),
    "at-pass": (
        [251, 235, 23, 52, 247, 371, 3, 108, 5, 0],
        [278, 331, 333],
        492,
        [4.383, 14.575, 6.883, 0.531, 0.506, 2.593, 1057.076, 2.155],
    ),
}


@pytest.mark.parametrize("definition", REFERENCE)
def test_reference_values_on_the_real_matches(real_data, definition):
    excluded, by_match, suboptimal, means = REFERENCE[definition]
    passes = pc.load_passes(real_data, pc.Settings(definition=definition))
    kept = pc.modelled(passes)
    assert len(passes) == 2237
    reasons = [reason for reason in EXCLUSIONS if reason != "not_an_option"]  # own values only
    assert [(passes.excluded == reason).sum() for reason in reasons] == excluded
    assert kept.groupby("match_id").size().tolist() == by_match
    assert kept.suboptimal.sum() == suboptimal
    np.testing.assert_allclose(kept[MEANS].mean(), means, atol=0.0005)


def test_further_counts_on_the_real_matches(real_data):
    dataset = pc.open_dataset(real_data)
    options = pc.modelled(pc.load_options(dataset))
    assert (options.chosen & options.open).sum() == 870
    assert (options.best & ~options.chosen & (options.seconds_since_valued > 0.5)).sum() == 259
    for definition, restored in (("at-pass", 942 + 175), ("published", 947 + 190)):
        settings = pc.Settings(definition=definition, keep_overreach=True)
        assert len(pc.modelled(pc.load_passes(dataset, settings))) == restored


def test_the_clock_agrees_with_skillcorners_on_the_real_matches(real_data):
    dataset = pc.open_dataset(real_data)
    events = pd.concat(read_events(files.events) for files in dataset.files.values())
    both = pc.load_passes(dataset).merge(events, on=["match_id", "event_id"])
    assert both["time"].tolist() == both["time_end"].tolist()
