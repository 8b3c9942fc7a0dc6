import numpy as np
import pandas as pd
import pytest

import passchoice as pc
from passchoice.plots import style
from passchoice.plots.charts import intervals, points

OURS = pd.DataFrame(
    {"odds": [2.0, 0.5], "low": [1.5, 0.25], "high": [3.0, 1.0]},
    index=["duration", "game_state[losing]"],
)


def dots(figure, name):
    (line,) = (line for line in figure.axes[0].lines if line.get_label() == name)
    return line.get_xydata()


def labels(figure, axis="y"):
    figure.draw_without_rendering()
    return [text.get_text() for text in getattr(figure.axes[0], f"get_{axis}ticklabels")()]


def test_series_are_matched_on_their_index_from_the_top_down():
    theirs = pd.DataFrame({"odds": [0.7, 1.2]}, index=["game_state[losing]", "mine"])
    figure = intervals({"Ours": OURS, "Theirs": theirs}, "odds", scale="log", reference=1)
    assert labels(figure) == ["Time on the ball", "Losing", "mine"]
    assert figure.axes[0].yaxis_inverted()
    np.testing.assert_array_equal(dots(figure, "Theirs")[:, 0], [np.nan, 0.7, 1.2])
    assert dots(figure, "Theirs")[:, 1].round().tolist() == [0, 1, 2]
    bars = figure.axes[0].collections[0].get_segments()
    assert [bar[:, 0].tolist() for bar in bars[:2]] == [[1.5, 3.0], [0.25, 1.0]]
    assert {"0.5", "1", "2"} <= set(labels(figure, "x"))


def test_an_endless_interval_gets_an_arrowhead_and_leaves_the_axis_readable():
    figure = intervals(OURS.assign(low=[1.5, 0], high=[np.inf, 1]), "odds", scale="log")
    assert 0.4 < figure.axes[0].get_xlim()[0] < figure.axes[0].get_xlim()[1] < 2.5
    assert {"<", ">"} <= {line.get_marker() for line in figure.axes[0].lines}


def test_namesakes_and_dollar_signs_are_drawn_as_they_are():
    table = pd.DataFrame({"gap": [0.1, -0.1]}, index=[7, 8])
    figure = intervals(table, "gap", scale="points", names={7: r"$\x$", 8: r"$\x$"})
    assert labels(figure) == [r"\$\x\$"] * 2
    assert {"−10", "0", "+10"} <= set(labels(figure, "x"))


def test_too_many_rows_are_refused():
    with pytest.raises(pc.PassChoiceError, match="too many"):
        intervals(pd.DataFrame({"gap": np.zeros(500)}), "gap")


def test_points():
    assert [points(gap) for gap in [0.026, -0.1444, -0.0001]] == ["+2.6", "−14.4", "+0.0"]


@pytest.mark.parametrize("top", [0.003, 1, 250_000])
@pytest.mark.parametrize("rows", [1, 2])
def test_a_chart_fills_its_figure_and_loses_no_label(top, rows):
    fig, _ = style.figure(rows=rows)
    for ax in fig.axes:
        ax.bar(["Free", "Under\npressure"], [top / 2, top])
        ax.set(title="Title", xlabel="Across", ylabel="Up\nand up")
    fig.draw_without_rendering()
    gaps = (fig.get_tightbbox().get_points() - fig.bbox_inches.get_points()) * [[1], [-1]]
    assert 0 < gaps.min() <= gaps.max() < 0.15
