"""Move one threshold at a time, and see what moves with it."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from passchoice.cache import remembered
from passchoice.columns import FLAGS, NUMERIC, modelled
from passchoice.data.dataset import Data, Dataset, open_dataset
from passchoice.errors import PassChoiceError, TooLittleData
from passchoice.passes import load_passes
from passchoice.settings import Settings


class Threshold(NamedTuple):
    """A setting that can be swept: its name for people, and the values tried by default."""

    label: str
    grid: tuple[float, ...]


THRESHOLDS = {
    "xpass": Threshold("xPass threshold", (0.5, 0.55, 0.6, 0.65, 0.7, 0.75, 0.8, 0.85, 0.9, 0.95)),
    "option_score": Threshold("Option score threshold", (0.6, 0.7, 0.8, 0.9)),
    "lane_width": Threshold("Lane width (m)", (2, 4, 6, 8)),
    "min_duration": Threshold("Least time on the ball (s)", (0, 0.5, 1, 2)),
    "min_ptr": Threshold("PTR that is forgiven", (0, 0.001, 0.002, 0.005)),
    "pressure_seconds": Threshold("Time to pressure (s)", (0.5, 0.75, 1, 1.25)),
    "loss_weight": Threshold("Weight of a lost ball", (0, 1, 2, 4)),
}
EXPORTED_OPTION_SCORE = 0.6  # SkillCorner's own bar, which stands in for `option_score=None`
FEWEST_RANKED = 3
_MEANS = {"under_pressure": "under_pressure_rate", "value_lost": "value_lost"}
_COUNTED = ["excluded", "suboptimal", *_MEANS]
_RATIO = ["odds_ratio_best", "low", "high"]
_TERMS = [*NUMERIC, *FLAGS]
_PLAYER = {"player_name": object, "passes": int}
_PLAYER |= {"above_expected": float, "low": float, "high": float, "rank": int}


@dataclass(frozen=True, repr=False)
class Sweep:
    """The results at each value of one threshold. What the data cannot support is missing.

    Attributes:
        name: The setting that was moved.
        baseline: Its value in the settings, against which every change is measured.
        summary: By `value`: the columns of `sweep_counts`; then how many `players` are ranked both
            here and at the baseline, and among them Spearman's `rank_correlation` and the mean
            `rank_shift` in places.
        odds_ratios: A row for each `value` and `predictor`: the GAM's `odds_ratio_best`, `low` and
            `high`. They are per standard deviation at the baseline, so that the unit stays put.
        players: A row for each `value` and player above the floor: `passes`, the shrunken
            `above_expected` with `low` and `high`, and `rank`, where 1 is the highest.
    """

    name: str
    baseline: float
    summary: pd.DataFrame
    odds_ratios: pd.DataFrame
    players: pd.DataFrame

    def __repr__(self) -> str:
        return f"<Sweep of {self.name} over {len(self.summary)} values: see .summary>"

    @property
    def label(self) -> str:
        """The threshold in words, with its unit."""
        return THRESHOLDS[self.name].label


def sweep(
    data: Data,
    name: str,
    values: Iterable[float] | None = None,
    settings: Settings | None = None,
    measure: str = "best",
) -> Sweep:
    """Redo the analysis at each value of one threshold, holding the other settings still.

    Args:
        data: "sample", "open", a folder of matches, or a dataset that is already open.
        name: "xpass", "option_score", "lane_width", "min_duration", "min_ptr",
            "pressure_seconds" or "loss_weight".
        values: The values to try; by default `THRESHOLDS[name].grid`. The baseline is added.
        settings: The baseline; the defaults if left out.
        measure: What the players are ranked on, as for `rate`. `loss_weight` moves only "decision".
    """
    settings = settings or Settings()
    values = _grid(name, values, settings)
    return _sweep(open_dataset(data), name, values, settings, measure)


def sweep_counts(
    data: Data, name: str, values: Iterable[float] | None = None, settings: Settings | None = None
) -> pd.DataFrame:
    """The part of a sweep that needs no model. Arguments as for `sweep`.

    Returns:
        By `value`: modelled `passes` and their `suboptimal_rate`. Against the baseline, how many
        passes `left` or `joined` the sample, and how many of those that stayed `flipped` their
        verdict. The change in the rate is `verdict_change`, the change among the passes that
        stayed, plus `sample_change`, the rest, which comes from who is counted. Over all the
        passes, modelled or not, the `under_pressure_rate` and the mean `value_lost`.
    """
    settings = settings or Settings()
    values = _grid(name, values, settings)
    return _sweep_counts(open_dataset(data), name, values, settings)


@remembered
def _sweep_counts(
    dataset: Dataset, name: str, values: list[float], settings: Settings
) -> pd.DataFrame:
    moves = _moved(name, values, settings)
    tables = {value: load_passes(dataset, moved)[_COUNTED] for value, moved in moves}
    return _summary(tables, _baseline(name, settings))


def _sweep(
    dataset: Dataset, name: str, values: list[float], settings: Settings, measure: str
) -> Sweep:
    baseline = _baseline(name, settings)
    terms = [term for term in _TERMS if term in dataset.predictors]
    counted, spreads, slopes, players = {}, {}, {}, {}
    for value, moved in _moved(name, values, settings):
        counted[value], spreads[value], found, players[value] = _results(dataset, moved, measure)
        slopes[value] = found.reindex(terms)

    unit = spreads[baseline].where(spreads[baseline] > 0)
    ratios = {
        value: slopes[value].pow((unit / spreads[value]).reindex(terms, fill_value=1), axis=0)
        for value in values
    }
    moves = [_rank_moves(players[baseline], players[value]) for value in values]
    summary = _summary(counted, baseline).join(pd.DataFrame(moves, index=values))
    return Sweep(
        name,
        baseline,
        summary,
        pd.concat(ratios, names=["value", "predictor"]).reset_index(),
        pd.concat(players, names=["value", None]).reset_index(0).reset_index(drop=True),
    )


@remembered
def _results(dataset: Dataset, settings: Settings, measure: str) -> tuple:
    """What a sweep keeps from one value. Sweeps share their baseline's."""
    table = load_passes(dataset, settings)
    rows = modelled(table)
    spreads = rows[NUMERIC].astype(float).std()
    return table[_COUNTED], spreads, _slopes(rows), _players(table, settings, measure)


def _baseline(name: str, settings: Settings) -> float:
    value = getattr(settings, name)
    return EXPORTED_OPTION_SCORE if value is None else float(value)


def _grid(name: str, values: Iterable[float] | None, settings: Settings) -> list[float]:
    """The values and the baseline, checked and in order."""
    if name not in THRESHOLDS:
        raise PassChoiceError(f"Cannot sweep {name!r}. Choose from {', '.join(THRESHOLDS)}.")
    if isinstance(values, str) or not isinstance(values, Iterable | None):
        raise PassChoiceError(f"Give the values of {name} as a list, and the settings after them.")
    baseline = _baseline(name, settings)
    wanted = THRESHOLDS[name].grid if values is None else values
    checked = [_baseline(name, settings.replace(**{name: value})) for value in wanted]
    # np.arange gives 0.6000000000000001 for 0.6, which could not be looked up afterwards.
    others = {round(value, 9) for value in checked} - {round(baseline, 9)}
    return sorted({baseline, *others})


def _moved(name: str, values: list[float], settings: Settings) -> Iterator[tuple[float, Settings]]:
    """The settings at each value."""
    for value in values:
        moved = {} if value == _baseline(name, settings) else {name: value}
        yield value, settings.replace(**moved)


def _summary(tables: dict[float, pd.DataFrame], baseline: float) -> pd.DataFrame:
    verdicts = {value: modelled(table)["suboptimal"] for value, table in tables.items()}
    means = {
        label: [table[name].astype(float).mean() for table in tables.values()]
        for name, label in _MEANS.items()
    }
    return _counts(verdicts, baseline).assign(**means)


def _counts(verdicts: dict[float, pd.Series], baseline: float) -> pd.DataFrame:
    before, rows = verdicts[baseline].astype(float), {}
    for value, verdict in verdicts.items():
        after = verdict.astype(float)
        stayed = (after - before).dropna()
        rows[value] = {
            "passes": len(after),
            "suboptimal_rate": after.mean(),
            "left": len(before) - len(stayed),
            "joined": len(after) - len(stayed),
            "flipped": int(stayed.abs().sum()),
            "sample_change": round(after.mean() - before.mean() - stayed.mean(), 12) + 0.0,
            "verdict_change": stayed.mean(),
        }
    return pd.DataFrame.from_dict(rows, orient="index").rename_axis("value")


def _slopes(rows: pd.DataFrame) -> pd.DataFrame:
    """The GAM's odds ratios."""
    from passchoice.models.gam import fit_gam

    ratios = pd.DataFrame(columns=_RATIO, dtype=float)
    with suppress(TooLittleData):
        fit = fit_gam(rows)
        ratios = fit.coefficients.drop(fit.restrained, errors="ignore")[_RATIO]
    return ratios


def _players(table: pd.DataFrame, settings: Settings, measure: str) -> pd.DataFrame:
    """The players who can be ranked."""
    from passchoice.ratings import ranked, rate

    kinds = {"player_id": table["player_id"].dtype} | _PLAYER
    try:
        ratings = ranked(rate(table, measure=measure), settings)
    except TooLittleData:
        return pd.DataFrame(columns=[*kinds]).astype(kinds)
    ratings = ratings.assign(
        above_expected=ratings["shrunk"], low=ratings["shrunk_low"], high=ratings["shrunk_high"]
    )
    return ratings.reset_index()[[*kinds]].astype(kinds)


def _rank_moves(before: pd.DataFrame, after: pd.DataFrame) -> dict[str, float]:
    """Compare two rankings on the players who are in both."""
    both = before.merge(after, on="player_id")[["rank_x", "rank_y"]].rank()
    if len(both) < FEWEST_RANKED or both.nunique().min() == 1:
        return {"players": len(both), "rank_correlation": np.nan, "rank_shift": np.nan}
    return {
        "players": len(both),
        "rank_correlation": both["rank_x"].corr(both["rank_y"]),
        "rank_shift": (both["rank_x"] - both["rank_y"]).abs().mean(),
    }
