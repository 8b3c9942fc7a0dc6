from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.patches import FancyArrowPatch, Polygon

import passchoice as pc
from passchoice.plots import pitch

ROW = pd.Series(
    {
        **{"match_id": 1, "event_id": "8_1", "pitch_length": 104.0, "pitch_width": 66.0},
        **{"player_id": 1, "carrier_x": 0.0, "carrier_y": 0.0},
        **{"best_player_id": 2, "best_x": 20.0, "best_y": 0.0},
    }
)
SCENE = pd.DataFrame(
    [
        (1, 8, "CM", True, 0.0, 0.0),
        (2, 9, "CF", True, 20.0, 0.0),
        (3, 4, "CB", True, -8.0, 9.0),
        (4, 7, "RW", True, 15.0, -14.0),
        (11, 5, "CB", False, 10.0, 1.0),
        (12, 6, "DM", False, 10.0, 3.0),
        (13, 2, "RB", False, 22.0, -1.0),
        (14, 1, "GK", False, 18.0, 0.5),
        (15, 10, "CF", False, -20.0, 0.0),
    ],
    columns=["player_id", "number", "position", "attacking", "x", "y"],
)
SCENE.attrs["unit"] = [11, 12, 13]
OPTIONS = pd.DataFrame(
    [
        (1, "8_1", 2, 20.0, 0.0, False, True, True, 0.05, 0.80),
        (1, "8_1", 3, -8.0, 9.0, True, False, True, 0.001, 0.97),
        (1, "8_1", 4, 15.0, -14.0, False, False, False, 0.08, 0.40),
        (2, "8_1", 2, -40.0, 30.0, True, True, True, 0.3, 0.90),  # the same id in another match
    ],
    columns=[
        *("match_id", "event_id", "player_id", "x", "y"),
        *("chosen", "best", "realistic", "xthreat", "xpass"),
    ],
)


def drawn(ax, name):
    return [line.get_xydata().tolist() for line in ax.lines if line.get_label() == name]


def label_boxes(fig, ax):
    FigureCanvasAgg(fig).draw()
    notes = [text for text in ax.texts if text.get_gid() == "label"]
    return [note.get_bbox_patch().get_window_extent() for note in notes]


def shafts(ax):
    arrows = [patch for patch in ax.patches if isinstance(patch, FancyArrowPatch)]
    return {
        "solid" if patch.get_linestyle() == "solid" else "dashed": np.array(patch._posA_posB)
        for patch in arrows
        if patch.get_linewidth()
    }


def test_the_pitch_has_the_matchs_dimensions_and_a_metre_is_the_same_both_ways():
    fig, ax = pitch.empty((104, 66))
    FigureCanvasAgg(fig).draw()
    corners = np.vstack([line.get_xydata() for line in ax.lines])
    assert corners[:, 1].max() == 33
    assert 52 in corners[:, 0]
    origin, corner = ax.transData.transform([(0, 0), (10, 10)])
    across, up = corner - origin
    assert across == pytest.approx(up)
    assert up > 0


def test_the_played_pass_is_solid_and_the_best_is_dashed():
    _, ax = pitch.one_pass(ROW, SCENE, OPTIONS)
    assert shafts(ax)["solid"].tolist() == [[0, 0], [-8, 9]]
    assert shafts(ax)["dashed"].tolist() == [[0, 0], [20, 0]]
    assert drawn(ax, "Option") == [[[20, 0], [-8, 9]]]
    assert drawn(ax, "Unrealistic") == [[[15, -14]]]
    assert "xThreat 5.00%\nxPass 80.0%" in [text.get_text() for text in ax.texts]


def test_both_arrows_show_when_the_best_pass_was_played():
    _, ax = pitch.one_pass(ROW, SCENE, OPTIONS.assign(chosen=OPTIONS["best"]))
    solid, dashed = shafts(ax)["solid"], shafts(ax)["dashed"]
    assert 0.5 < abs(solid[1, 1] - dashed[1, 1]) < 2
    assert solid[1, 0] == pytest.approx(20)


def test_an_untracked_option_is_left_out():
    _, ax = pitch.one_pass(ROW, SCENE, OPTIONS.assign(x=OPTIONS["x"].mask(OPTIONS["best"])))
    assert list(shafts(ax)) == ["solid"]


@pytest.mark.parametrize("seed", range(12))
def test_labels_of_crowded_options_stay_apart_and_in_view(seed):
    random = np.random.default_rng(seed)
    centre = random.choice([-1, 0, 1], 2) * [50, 32]  # corners and touchlines too
    places = centre + random.normal(0, random.choice([1, 5, 15]), (7, 2))
    options = OPTIONS.iloc[[0, 1, 2, 2, 2, 2]].assign(x=places[1:, 0], y=places[1:, 1])
    row = pd.Series(dict(ROW) | {"carrier_x": places[0, 0], "carrier_y": places[0, 1]})
    fig, ax = pitch.one_pass(row, SCENE, options)
    boxes = label_boxes(fig, ax)
    assert len(boxes) == 7  # and the direction of attack
    assert not any(one.overlaps(other) for one, other in combinations(boxes, 2))
    assert all(ax.bbox.contains(*corner) for box in boxes for corner in box.corners())
    assert all(ax.bbox.contains(*place) for place in ax.transData.transform(places))


def test_the_fullest_keys_fit_the_figure():
    for fig, ax in (
        pitch.one_pass(ROW, SCENE, OPTIONS),
        pitch.lane(ROW, SCENE, 4),
        pitch.spread(ROW, SCENE),
    ):
        FigureCanvasAgg(fig).draw()
        assert all(fig.bbox.contains(*at) for at in ax.get_legend().get_window_extent().corners())


def test_a_name_between_dollars_is_drawn_as_text():
    fig, ax = pitch.one_pass(ROW, SCENE, OPTIONS, title=r"$\oops$", labels=[r"$\oops$", "", ""])
    assert len(label_boxes(fig, ax)) == 2


@pytest.mark.parametrize(("width", "inside"), [(4, [[10, 1]]), (8, [[10, 1], [10, 3]])])
def test_the_lane_picks_out_outfield_defenders_between_its_ends(width, inside):
    _, ax = pitch.lane(ROW, SCENE, width)
    assert drawn(ax, "In the lane") == [inside]
    (shape,) = [patch for patch in ax.patches if isinstance(patch, Polygon)]
    assert shape.get_xy().min(axis=0).tolist() == [0, -width / 2]
    assert shape.get_xy().max(axis=0).tolist() == [20, width / 2]


def test_the_spread_is_about_the_centroid_of_the_unit():
    _, ax = pitch.spread(ROW, SCENE)
    assert drawn(ax, "Centroid") == [[[14, 1]]]


@pytest.mark.parametrize("cells", [False, True])
def test_a_surface_is_not_flipped(cells):
    x, y = np.meshgrid(np.linspace(-50, 50, 21), np.linspace(-30, 30, 13))
    peak = np.exp(-((x - 25) ** 2 + (y - 18) ** 2) / 200)
    fig, ax = pitch.surface(x, y, peak, "Height", cmap="gray", cells=cells)
    canvas = FigureCanvasAgg(fig)
    canvas.draw()
    pixels = np.asarray(canvas.buffer_rgba())[::-1, :, 0]
    places = ax.transData.transform([(25, 18), (25, -18), (-25, 18)]).astype(int)
    top, *mirrors = pixels[places[:, 1], places[:, 0]]
    assert top > 200
    assert max(mirrors) < 50
    assert fig.axes[1].get_xlabel() == "Height"


@pytest.mark.parametrize("value", [0.0, np.nan])
def test_a_flat_or_blank_surface_has_a_scale(value):
    fig, _ = pitch.surface([-9, 0, 9], [-9, 9], np.full((2, 3), value), "Flat", centre=0)
    low, high = fig.axes[1].get_xlim()
    assert low == pytest.approx(-high)
    assert high > 0


def test_a_value_from_another_moment_is_not_printed():
    _, ax = pitch.one_pass(ROW, SCENE, OPTIONS.assign(seconds_since_valued=[0, 0, 2.5, 0]))
    texts = " ".join(text.get_text() for text in ax.texts)
    assert "5.00%" in texts
    assert "8.00%" not in texts
    assert "not valued" in texts


@pytest.mark.parametrize("way", [1, -1])
def test_space_out_of_view_is_shaded_and_nameless_options_get_letters(way):
    scene = SCENE.assign(number=[8] + [None] * 8)
    scene.attrs["view"] = [[-10, -16], [24, -16], [24, 12], [-10, 12]][::way]
    fig, ax = pitch.one_pass(ROW, scene, OPTIONS, labels=[""] * 3)
    canvas = FigureCanvasAgg(fig)
    canvas.draw()
    pixels = np.asarray(canvas.buffer_rgba())[::-1, :, 1]
    inside, outside = (
        pixels[y, x] for x, y in ax.transData.transform([(-7, -12), (-13, -12)]).astype(int)
    )
    assert inside > outside + 20
    letters = {text.get_text(): text.get_position() for text in ax.texts}
    assert [letters[letter] for letter in "ABC"] == [(-8, 9), (20, 0), (15, -14)]
    assert "Out of view" in [text.get_text() for text in ax.get_legend().get_texts()]


def test_a_title_may_be_a_template():
    name = "$a$"
    assert pitch.empty(title=t"By {name}")[1].get_title("left") == r"By \$a\$"


VALUED = OPTIONS.assign(expected_value=[0.01, -0.002, 0.03, 0.5])


def test_by_value_the_best_may_be_a_pass_that_the_study_calls_unrealistic():
    _, ax = pitch.one_pass(pd.Series(dict(ROW) | {"completed": False}), SCENE, VALUED, by="value")
    assert shafts(ax)["dashed"].tolist() == [[0, 0], [15, -14]]
    assert drawn(ax, "Unrealistic") == []
    assert drawn(ax, "Played, lost") == [[[-4, 4.5]]]
    assert "Value −0.20%\nxPass 97%\nBall lost" in [text.get_text() for text in ax.texts]


@pytest.mark.parametrize("by", ["ptr", "value"])
def test_no_arrow_accuses_a_player_with_a_stale_value(by):
    _, ax = pitch.one_pass(ROW, SCENE, VALUED.assign(seconds_since_valued=0.1), by=by)
    assert list(shafts(ax)) == ["solid"]


def test_an_unknown_rule_lists_the_known_ones():
    with pytest.raises(pc.PassChoiceError, match='"ptr" or "value"'):
        pitch.one_pass(ROW, SCENE, VALUED, by="risk")
