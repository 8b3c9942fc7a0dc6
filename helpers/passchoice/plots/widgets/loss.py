"""What does a lost ball cost? One pass, and many, at each weight of its risk."""

import pandas as pd

from passchoice import quality
from passchoice.data.dataset import Dataset
from passchoice.markup import Text
from passchoice.options import load_options
from passchoice.plots import offered
from passchoice.plots.offered import KEY
from passchoice.plots.widgets import scene
from passchoice.plots.widgets.widget import Widget, build, records, sentence
from passchoice.settings import Settings

WEIGHTS = [0, 0.25, 0.5, 1, 1.5, 2, 3, 5, 7, 10, 15, 20]
MOST_MATCHES = 10  # enough to find a telling pass in, and for steady shares
CAPTION = (
    "Move the slider to make a lost ball cost more or less, and watch the dashed arrow. At 1, a "
    "goal conceded weighs the same as a goal scored. Gain and cost are chances of a goal."
)


def loss_slider(
    dataset: Dataset,
    settings: Settings | None = None,
    row: pd.Series | None = None,
    caption: Text = CAPTION,
) -> Widget:
    """A slider for `loss_weight`, over a pitch on which the best option by expected value moves.

    Args:
        dataset: The matches.
        settings: Where the slider starts, and whose values it uses.
        row: The pass to draw; by default, a clear one whose best option changes with the weight.
        caption: What the reader should notice.
    """
    settings = settings or Settings()
    matches = [*list(dataset.files)[:MOST_MATCHES], *([] if row is None else [row["match_id"]])]
    options = load_options(dataset.subset(matches), settings).dropna(subset="expected_value")
    each = options.groupby(KEY)["chosen"]
    is_choice = each.transform("any") & (each.transform("size") > 1)
    if not is_choice.any():
        return sentence("No pass in this data has two valued options to choose between.")

    weights = sorted({float(weight) for weight in [*WEIGHTS, settings.loss_weight]})
    values = pd.DataFrame({weight: quality.expected_value(options, weight) for weight in weights})
    # The chosen option comes first, so that a tie goes to it.
    choices = options[is_choice].sort_values("chosen", ascending=False, kind="stable")
    tops = values.loc[choices.index].groupby([choices[name] for name in KEY]).idxmax()
    if row is None:
        row = _telling_pass(options, values, tops)

    own = offered.of_pass(options, row)
    steps = []
    for weight in weights:
        shown = offered.pictured(own.assign(expected_value=values[weight]), row, "value")
        gain = quality.expected_value(shown, 0)
        shown = shown.assign(gain=gain, cost=gain - shown["expected_value"])
        numbers = shown[["gain", "cost", "expected_value"]].mask(offered.is_stale(shown), axis=0)
        best = options.loc[tops[weight]]
        steps.append(
            {
                "weight": weight,
                "options": records(
                    numbers.assign(
                        best=shown["best"], lines=offered.value_lines(shown, [], "value")
                    )
                ),
                "picked": best["chosen"].mean(),
                "xpass": best["xpass"].mean(),
                "forward": (best["forward_gain"] > 0).mean(),
            }
        )
    data = scene.describe(dataset, row, options, by="value")
    data |= {"steps": steps, "start": weights.index(settings.loss_weight), "passes": len(tops)}
    return build(["pitch", "film", "loss"], data, scene.still(data), caption, dataset)


def _telling_pass(options: pd.DataFrame, values: pd.DataFrame, tops: pd.DataFrame) -> pd.Series:
    """A readable pass with one clear best option when risk is ignored, and another when not."""
    bold, careful = (values.loc[tops[weight], [0, 5]].to_numpy() for weight in (0, 5))
    swing = abs(bold - careful).min(axis=1) * tops.nunique(axis=1)
    passes = swing.rename("swing").reset_index()
    clear = offered.uncrowded(passes, options) & (passes["swing"] > 0)
    return passes.assign(clear=clear).sort_values(["clear", "swing"], kind="stable").iloc[-1]
