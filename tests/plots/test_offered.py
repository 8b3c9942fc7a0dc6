import numpy as np
import pandas as pd
import pytest

from passchoice.plots import offered
from passchoice.plots.names import by_surname

PASSES = pd.DataFrame({"match_id": ["b", "a", "c"], "event_id": "1"}, index=[7, 8, 9])
OPTIONS = pd.DataFrame(
    {"match_id": ["a", "a", "a", "b"], "x": [20.0, 0, 20, 20], "y": [0.0, 9, 12, 0]}
).assign(
    event_id="1", carrier_x=0.0, carrier_y=0.0, open=True, chosen=False, seconds_since_valued=0.0
)


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        ({}, True),
        ({"y": [0, 9, 4, 0]}, False),  # the first and third stand together
        ({"y": [0, 4, 12, 0]}, False),  # the second stands by the carrier
        ({"x": [20, np.nan, 20, 20]}, False),
        ({"open": [True, True, False, True]}, False),
        ({"seconds_since_valued": [0, 0, 2, 0]}, False),
        # In a view of 48 m, a finger covers 9.2 m.
        ({"x": [48, 0, 48, 20]}, False),
        ({"x": [48, 0, 48, 20], "y": [0, 9.3, 12, 0]}, True),
    ],
)
def test_which_passes_make_a_clear_picture(change, expected):
    clear = offered.uncrowded(PASSES, OPTIONS.assign(**change))
    assert clear.to_dict() == {7: False, 8: expected, 9: False}


@pytest.mark.parametrize(
    ("xpass", "text"),
    [(0.91234, "91.2%"), (0.68, "68.0%"), (0.6803, "68.03%"), (0.67999, "67.999%"), (np.nan, "–")],
)
def test_an_xpass_shows_which_side_of_the_bar_it_is_on(xpass, text):
    assert offered.chance(xpass, [0.5, 0.68]) == text


def test_alphabetical_means_by_surname():
    names = ["Z. Adams", "Ana Costa", "K. De Bruyne", "M. Ødegaard", "A. Pérez", "B. Perez"]
    names += ["Ruby 2", "Ruby 10", "A. Zawada"]
    assert pd.Series(names[::-1]).sort_values(key=by_surname).tolist() == names
