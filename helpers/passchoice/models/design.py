"""From the pass table to the numbers that a model is fitted on."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from passchoice.columns import CATEGORIES, FEWEST_PASSES, FLAGS, NUMERIC, modelled
from passchoice.errors import DataError, TooLittleData

FEWEST_OF_EACH_OUTCOME = 5
# Even if they are stored as categories, as some ways of saving a table do.
ALWAYS_NUMBERS = {"suboptimal", "chosen", "open", "realistic", "under_pressure", *FLAGS}


def read_predictors(passes: pd.DataFrame, predictors: Sequence[str]) -> pd.DataFrame:
    """Return just the predictors, as floats and as categories in a fixed order."""
    require(passes, predictors)
    columns = {name: _read_column(passes[name]) for name in predictors}
    return pd.DataFrame(columns, index=pd.RangeIndex(len(passes)))


def or_default(
    passes: pd.DataFrame, predictors: Sequence[str] | None, default: Sequence[str]
) -> list[str]:
    """Return the predictors asked for, or else the default ones but for any the source lacks."""
    if predictors is not None:
        return list(predictors)
    return [name for name in default if name not in passes or passes[name].notna().any()]


def training_table(
    passes: pd.DataFrame, predictors: Sequence[str], labels: Sequence[str] = ()
) -> pd.DataFrame:
    """Return the modelled rows' response, predictors and `labels` (ids), with no blanks."""
    if "suboptimal" in predictors:
        raise DataError("`suboptimal` is what the models predict, so it cannot be a predictor.")
    wanted = list(dict.fromkeys(["suboptimal", *predictors, *labels]))
    require(passes, wanted)
    rows = modelled(passes.filter([*wanted, "excluded"]))
    table = read_predictors(rows, ["suboptimal", *predictors])
    for name in labels:
        table[name] = rows[name].array

    for name, blanks in table.isna().sum().items():
        if blanks:
            valid = f" or not one of {', '.join(CATEGORIES[name])}" if name in CATEGORIES else ""
            raise DataError(
                f"`{name}` is blank{valid} in {blanks:,} of the passes to be modelled. "
                "Fill it in, or leave those rows out."
            )
    check_outcomes(table)
    return table


def check_outcomes(table: pd.DataFrame) -> None:
    """Raise `TooLittleData` unless there are enough passes of each kind to learn from."""
    if not table["suboptimal"].isin([0, 1]).all():
        raise DataError("`suboptimal` must be true or false (or 1 or 0) for every modelled pass.")
    count, suboptimal = len(table), int(table["suboptimal"].sum())
    if count < FEWEST_PASSES or min(suboptimal, count - suboptimal) < FEWEST_OF_EACH_OUTCOME:
        raise TooLittleData(
            f"There are {count:,} passes to learn from, {suboptimal:,} of them suboptimal. A model "
            f"needs at least {FEWEST_PASSES}, with {FEWEST_OF_EACH_OUTCOME} of each outcome. "
            "Use more matches or looser thresholds."
        )


def read_labels(ids: pd.Series) -> pd.Categorical:
    """Turn ids into sorted categories of text, so that 7, 7.0 and "7" are the same player."""
    codes, distinct = pd.factorize(ids)
    names = [str(value).removesuffix(".0") for value in distinct]
    in_order = sorted(set(names), key=lambda name: (len(name), name))
    # A blank has code -1, which picks the -1 added at the end.
    new_codes = np.append(pd.Index(in_order).get_indexer(names), -1)
    return pd.Categorical.from_codes(new_codes[codes], in_order)


def require(table: pd.DataFrame, columns: Iterable[str], maker: str = "load_passes") -> None:
    """Raise `DataError` unless the table has every one of the columns."""
    if missing := [name for name in columns if name not in table]:
        raise DataError(
            f"The table has no column named {', '.join(missing)}, which this model needs. "
            f"Start from the table that `{maker}` makes."
        )


def _read_column(column: pd.Series) -> np.ndarray | pd.Categorical:
    if column.name in CATEGORIES:
        return read_labels(column).set_categories(list(CATEGORIES[column.name]))
    if isinstance(column.dtype, pd.CategoricalDtype):
        if column.name not in ALWAYS_NUMBERS:
            return column.array
        column = column.astype(object)
    try:
        values = column.to_numpy("float64", na_value=np.nan)
    except (TypeError, ValueError) as error:
        raise DataError(
            f"`{column.name}` must hold numbers or true/false ({error}). "
            'For a predictor of your own that holds names, use `.astype("category")`.'
        ) from None
    return np.where(np.isfinite(values), values, np.nan)


@dataclass(frozen=True)
class Design:
    """How predictors become a regression's columns, learnt from the training passes alone.

    Attributes:
        scaling: The mean and standard deviation of each numeric predictor; 0 and 1 for a flag.
        levels: The levels of each category that were seen, the reference level first.
        dropped: Predictors and levels that never varied, so that they have no coefficient.
    """

    scaling: dict[str, tuple[float, float]]
    levels: dict[str, list[str]]
    dropped: list[str]

    @classmethod
    def learn(cls, table: pd.DataFrame, predictors: Sequence[str]) -> Design:
        """Find the scaling and the levels in a training table."""
        scaling, levels, dropped = {}, {}, []
        for name in predictors:
            column = table[name]
            if isinstance(column.dtype, pd.CategoricalDtype):
                counts = column.value_counts(sort=False)
                levels[name] = list(counts.index[counts > 0])
                dropped += [f"{name}[{level}]" for level in counts.index[counts == 0]]
            elif column.min() == column.max():
                dropped.append(name)
            elif name in FLAGS or (name not in NUMERIC and column.isin([0, 1]).all()):
                scaling[name] = (0.0, 1.0)
            else:
                scaling[name] = (float(column.mean()), float(column.std()))
        return cls(scaling, levels, dropped)

    def columns(self, table: pd.DataFrame) -> dict[str, np.ndarray]:
        """Return the intercept, the scaled predictors and a 0/1 column for each further level."""
        columns = {"intercept": np.ones(len(table))}
        for name, (mean, sd) in self.scaling.items():
            columns[name] = (table[name].to_numpy() - mean) / sd
        for name, levels in self.levels.items():
            for level in levels[1:]:
                columns[f"{name}[{level}]"] = (table[name] == level).to_numpy(dtype=float)
        return columns
