"""The fitted model that the GLM, GAM and GAMM share."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import expit
from threadpoolctl import ThreadpoolController

from passchoice.columns import LOCATION
from passchoice.errors import PassChoiceError, TooLittleData
from passchoice.models.design import Design, read_labels, read_predictors
from passchoice.models.penalised import (
    FLAT_PRECISION,
    NO_BLOCK,
    ZERO_VARIANCE,
    PenalisedFit,
    fit_penalised,
)
from passchoice.models.scoring import Z_95
from passchoice.models.spline import ThinPlate


@dataclass(frozen=True, repr=False)
class Regression:
    """A fitted GLM, GAM or GAMM of whether a pass is suboptimal.

    Attributes:
        passes: How many passes it was fitted on.
        predictors: The columns that `predict` needs.
        terms: The names of the intercept and the linear terms.
        design: The scaling and the category levels; `design.dropped` lists what never varied.
        spline: The basis of the location smooth, if there is one.
        groups: The ids of each random intercept, such as `groups["player_id"]`.
        engine: The numerical solution. Its first blocks are the groups and the last the smooth.
    """

    passes: int
    predictors: list[str]
    terms: list[str]
    design: Design
    spline: ThinPlate | None
    groups: dict[str, pd.Index]
    engine: PenalisedFit

    def __repr__(self) -> str:
        kind = "GAMM" if self.groups else "GAM" if self.spline else "GLM"
        return f"<{kind} fitted on {self.passes:,} passes>"

    def predict(self, passes: pd.DataFrame) -> pd.Series:
        """Return P(suboptimal) for every row; it is missing where a predictor is.

        A player whom the model has not seen, or whose id is not given, is an average one.
        """
        table = read_predictors(passes, self.predictors)
        complete = table.notna().all(axis="columns").to_numpy()
        table = table[complete]
        X = np.column_stack(list(self.design.columns(table).values()))
        if self.spline:
            X = np.hstack([X, self.spline.at(table[list(LOCATION)].to_numpy())])
        log_odds = np.full(len(passes), np.nan)
        log_odds[complete] = X @ self.engine.solution.coefficients[: X.shape[1]]
        for group in self.groups.keys() & set(passes.columns):
            effects = self.effects(group)["log_odds"]
            effects.index = read_labels(effects.index).astype(str)
            log_odds += effects.reindex(read_labels(passes[group]), fill_value=0.0).to_numpy()
        return pd.Series(expit(log_odds), index=passes.index, name="p_suboptimal")

    @property
    def coefficients(self) -> pd.DataFrame:
        """One row a linear term, per standard deviation or per flag.

        `log_odds` and `se` are of a suboptimal pass. `odds_ratio_best`, with its 95% interval from
        `low` to `high`, is of picking the best option. A category's rows are named like
        `game_state[losing]`. A predictor that never varied has no row.
        """
        table = self._estimates(slice(1, len(self.terms)), pd.Index(self.terms[1:]))
        return table.rename_axis("predictor")

    @property
    def intercept(self) -> float:
        """The log odds of a suboptimal pass at average values, no flags and reference levels."""
        return float(self.engine.solution.coefficients[0])

    @property
    def restrained(self) -> list[str]:
        """Terms that the data sets no limit on, which a weak prior has kept finite.

        This happens when a term separates the outcomes or copies another. Do not read their size.
        """
        held = self.engine.prior.fixed_precision > FLAT_PRECISION
        return [term for position, term in enumerate(self.terms) if held[position]]

    @property
    def player_sd(self) -> float:
        """The standard deviation of the players' intercepts, in log odds."""
        return self.sd("player_id")

    @property
    def player_effects(self) -> pd.DataFrame:
        """Each player's intercept: see `effects`."""
        return self.effects("player_id")

    def sd(self, group: str) -> float:
        """Return the standard deviation of one random intercept, in log odds."""
        variance = self.engine.variances[self._block(group)]
        return float(np.sqrt(variance)) if variance > 2 * ZERO_VARIANCE else 0.0

    def sd_interval(self, group: str = "player_id") -> tuple[float, float]:
        """Return the 95% likelihood interval of `sd(group)`, with other variances held fixed."""
        return self.engine.sd_interval(self._block(group))

    def effects(self, group: str) -> pd.DataFrame:
        """Return the shrunken intercepts of a group, by id, in the columns of `coefficients`."""
        return self._estimates(self.engine.prior.block == self._block(group), self.groups[group])

    def smooth(self, x: np.ndarray, y: np.ndarray) -> pd.DataFrame:
        """Return the location smooth's `log_odds` of suboptimal, and `se`, at points in metres.

        The smooth averages zero over the training passes and is worked out to the nearest metre.
        """
        if self.spline is None:
            raise PassChoiceError("This model has no location smooth: use fit_gam or fit_gamm.")
        points = np.column_stack([np.ravel(x), np.ravel(y)])
        basis = self.spline.at(points)
        columns = slice(len(self.terms), len(self.terms) + basis.shape[1])
        solution = self.engine.solution
        variance = np.sum(basis @ solution.covariance[columns, columns] * basis, axis=1)
        return pd.DataFrame(points, columns=["x", "y"]).assign(
            log_odds=basis @ solution.coefficients[columns], se=np.sqrt(variance)
        )

    @property
    def smooth_edf(self) -> float:
        """The smooth's effective degrees of freedom: 2 for a tilted plane, 17 at the most."""
        return 2 + self.engine.degrees_of_freedom(len(self.groups)) if self.spline else 0.0

    def _block(self, group: str) -> int:
        if group not in self.groups:
            raise PassChoiceError(
                f"This model has no intercepts for {group}: name it in fit_gamm's `groups`."
            )
        return list(self.groups).index(group)

    def _estimates(self, which: slice | np.ndarray, index: pd.Index) -> pd.DataFrame:
        log_odds = self.engine.solution.coefficients[which]
        se = np.sqrt(self.engine.solution.variances[which])
        columns = {
            "log_odds": log_odds,
            "se": se,
            "odds_ratio_best": np.exp(-log_odds),
            "low": np.exp(-log_odds - Z_95 * se),
            "high": np.exp(-log_odds + Z_95 * se),
        }
        return pd.DataFrame(columns, index=index)


# The matrices are small, so a second thread gains little, and on a shared machine it costs a lot.
@ThreadpoolController().wrap(limits=1, user_api="blas")
def fit_regression(
    table: pd.DataFrame, predictors: Sequence[str], smooth: bool, groups: Sequence[str] = ()
) -> Regression:
    """Fit a training table. With `smooth`, location enters as a surface and not as two lines."""
    design = Design.learn(table, [p for p in predictors if not (smooth and p in LOCATION)])
    linear = design.columns(table)
    parts, spline, waves = [np.array(list(linear.values())).T], None, 0
    if smooth:
        spline, basis = ThinPlate.learn(table[list(LOCATION)].to_numpy())
        parts, waves = [*parts, basis], basis.shape[1] - 2
    X = np.empty((len(table), sum(part.shape[1] for part in parts)))  # row by row in memory
    np.concatenate(parts, axis=1, out=X)

    numbers = {group: read_labels(table[group]).codes.astype(int) for group in groups}
    ids = {}
    for group in sorted(numbers, key=lambda name: numbers[name].max()):
        ids[group] = pd.Index(table[group].groupby(numbers[group]).first())
        if len(ids[group]) < 2:
            raise TooLittleData(f"A random intercept needs two or more values of `{group}`.")
    block = np.repeat(
        [NO_BLOCK, len(ids), *range(len(ids))], [X.shape[1] - waves, waves, *map(len, ids.values())]
    )
    groupings = [numbers[group] for group in ids]
    engine = fit_penalised(X, table["suboptimal"].to_numpy(), block, groupings)
    return Regression(len(table), list(predictors), list(linear), design, spline, ids, engine)
