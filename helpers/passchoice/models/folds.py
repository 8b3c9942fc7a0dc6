"""Splitting passes so that a model is scored on football it has not seen."""

from collections.abc import Callable

import joblib
import numpy as np
import pandas as pd

from passchoice.errors import DataError, TooLittleData
from passchoice.models.design import read_labels, require

FOLDS = 5


def match_folds(table: pd.DataFrame, count: int = FOLDS) -> pd.Series:
    """Return every row's fold, counted from 0.

    Whole matches are dealt to the folds in order of id, so with few matches there are fewer
    folds. A single match is cut, by `frame`, into `count` unbroken stretches of play instead.
    """
    require(table, ["match_id"])
    matches = read_labels(table["match_id"])
    if matches.isna().any():
        raise DataError("`match_id` is blank in some rows. Fill it in, or leave those rows out.")
    if len(matches.categories) > 1:
        fold = matches.codes.astype(int) % count
    elif "frame" in table and table["frame"].notna().all():
        frames, order = np.unique(table["frame"].to_numpy(dtype=float), return_inverse=True)
        fold = order * count // max(len(frames), 1)
    else:
        raise DataError("One match is split by time, so the table needs `frame` in every row.")
    return pd.Series(fold, index=table.index, name="fold")


def each_fold[T](fit: Callable[[np.ndarray], T], fold: np.ndarray, threads: bool) -> list[T]:
    """Call `fit` with each fold's rows marked as held out, and return what it returns."""
    jobs = (joblib.delayed(fit)(fold == k) for k in np.unique(fold))
    try:
        return joblib.Parallel(n_jobs=-1 if threads else 1, require="sharedmem")(jobs)
    except TooLittleData as error:
        raise TooLittleData(f"Too little is left when a fold is held out. {error}") from None


def describe_folds(table: pd.DataFrame) -> str:
    """Say in a sentence or two how `match_folds` splits this table."""
    matches = table["match_id"].nunique()
    if matches == 1:
        return (
            f"With one match there is no other to hold out, so it is cut into {FOLDS} unbroken "
            "stretches of play, and each is predicted from the rest. The same teams and players "
            "are on both sides of the split, so this says little about a new match."
        )
    if matches <= FOLDS:
        return f"Each of the {matches} matches is held out in turn and predicted from the rest."
    return (
        f"The {matches:,} matches are dealt into {FOLDS} folds, and each fold is predicted by a "
        "model fitted on the others."
    )
