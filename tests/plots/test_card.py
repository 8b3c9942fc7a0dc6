import numpy as np
import pandas as pd
import pytest

import passchoice as pc
from passchoice.plots.card import choice_map, miss_map, ratings

PASSES = pd.DataFrame(
    {
        "suboptimal": [False, True, True, False],
        "overreach": [False, False, False, True],
        "carrier_x": [0.0, 25.0, -10.0, 50.0],
        "carrier_y": [0.0, 10.0, 5.0, -32.0],
        "target_x": 5.0,
        "target_y": 0.0,
        "best_x": [30.0, 40.0, np.nan, 20.0],
        "best_y": 0.0,
        "pitch_length": 100.0,
        "pitch_width": 64.0,
    }
)


def test_the_map_gives_each_kind_its_share_and_keeps_a_corner_in_the_corner():
    marks = {line.get_label(): line.get_xydata() for line in choice_map(PASSES).axes[0].lines}
    assert len(marks["Best option 25%"]) == 1
    assert len(marks["Less threatening 50%"]) == 2
    assert marks["Overreach 25%"].tolist() == [[52.5, -34.0]]


def test_no_passes_is_a_message():
    with pytest.raises(pc.TooLittleData):
        choice_map(PASSES.head(0))


def test_misses_are_numbered_in_order_even_if_a_teammate_was_not_tracked():
    figure = miss_map(PASSES[PASSES["suboptimal"]])
    figure.draw_without_rendering()
    notes = {text.get_text(): text for text in figure.axes[0].texts}
    assert [notes["1"].xy[0], notes["2"].xy[0]] == pytest.approx([26.25, -10.5])


def test_the_numbers_of_misses_from_one_spot_do_not_overlap():
    figure = miss_map(PASSES.iloc[[1] * 5])
    figure.draw_without_rendering()
    numbers = [text for text in figure.axes[0].texts if text.get_text().isdigit()]
    boxes = [text.get_window_extent() for text in numbers]
    assert [box.count_overlaps(boxes) for box in boxes] == [1] * 5


def test_a_player_with_no_miss_gets_an_empty_pitch():
    assert miss_map(PASSES.head(0)).axes[0].get_legend() is None


def test_a_cards_ratings_are_per_hundred_and_leave_out_what_the_data_lacks():
    names = ["shrunk", "decision", "execution", "pressure_gap"]
    player = dict.fromkeys([name + end for name in names for end in ("", "_low", "_high")], np.nan)
    player |= {"passes": 40, "shrunk": 0.026, "shrunk_low": -0.0001, "shrunk_high": 0.05}
    player |= {"decision": 2e-4, "decision_low": 1e-4, "decision_high": 3e-4, "decision_passes": 70}
    assert ratings(pd.Series(player)).to_numpy().tolist() == [
        ["+2.6", "+0.0 to +5.0", 40],
        ["+0.020", "+0.010 to +0.030", 70],
    ]
