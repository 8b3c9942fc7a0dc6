"""What the choice model may look at: geometry at the pass, measured alike for every option."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from passchoice.errors import DataError
from passchoice.models.design import read_predictors


class Term(NamedTuple):
    """A term's `label` for people, the `columns` it is made from, and the function to `make` it."""

    label: str
    columns: list[str]
    make: Callable[..., np.ndarray] = np.asarray


def _log(metres: np.ndarray) -> np.ndarray:
    return np.log1p(metres)  # plus one, since a defender can stand right on the lane


TERMS = {
    "log_distance": Term("Length (log)", ["distance"], lambda metres: np.log(metres.clip(1))),
    "forward_gain": Term("Ground gained", ["forward_gain"]),
    "log_separation": Term("Space (log)", ["defender_distance"], _log),
    "log_lane_clearance": Term("Lane clearance (log)", ["lane_defender_distance"], _log),
    "distance": Term("Length", ["distance"]),
    "width": Term("Towards a touchline", ["y"], np.abs),
    "crowding": Term("Crowding", ["crowding"]),
    "defenders_bypassed": Term("Defenders bypassed", ["defenders_bypassed"]),
    "teammates_in_front": Term("Teammates in front", ["teammates_in_front"]),
    "gain_with_space": Term(
        "Ground gained × carrier's space",
        ["forward_gain", "carrier_space"],
        lambda gain, space: gain * _log(space),
    ),
}
FOUR_TERMS = list(TERMS)[:4]

# SkillCorner values and times the target at the pass, and every other option at another moment.
LEAKS = [
    *("chosen", "best", "realistic", "xthreat", "xpass", "option_score"),
    *("option_id", "seconds_closed", "seconds_since_valued", "is_detected"),
]


def _term(name: str) -> Term:
    if name in LEAKS:
        raise DataError(
            f"`{name}` is not measured alike for the target and the other options, so it would "
            "give the choice away. To study that leak on purpose, copy the column to another name."
        )
    return TERMS.get(name, Term(name, [name]))


def columns_for(terms: Sequence[str]) -> list[str]:
    """The option table's columns that these terms are made from."""
    return list(dict.fromkeys(column for name in terms for column in _term(name).columns))


def term_values(options: pd.DataFrame, terms: Sequence[str]) -> pd.DataFrame:
    """One column a term. A name that is not in `TERMS` is a numeric column, used as it is."""
    table = read_predictors(options, columns_for(terms))
    values = {
        name: term.make(*(table[column].to_numpy(float) for column in term.columns))
        for name, term in zip(terms, map(_term, terms), strict=True)
    }
    return pd.DataFrame(values, index=options.index)
