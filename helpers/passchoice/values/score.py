"""Try the models on matches that they never saw.

    python -m passchoice.values.score MATCHES PASSES.parquet [OTHER_MATCHES ...]

The first two are as for `fit`: each match is valued by models fitted on the rest. Any other
folders are valued by the shipped models. Intervals are 95%, and take passes as independent.
"""

import sys
from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy.stats import bootstrap, spearmanr

from passchoice import ptr
from passchoice.data.dataset import Dataset, open_dataset
from passchoice.models.scoring import calibration, influence_interval, score_interval
from passchoice.settings import Settings
from passchoice.values.curves import logistic
from passchoice.values.fit import Lessons, fit_all, fit_risk
from passchoice.values.models import KINDS, OPTION_BAR, VALUES, risk_measures, shipped, value
from passchoice.values.moments import Moments

type Values = dict[str, np.ndarray]
type Scores = Iterator[tuple[str, str]]


def held_out(lessons: Lessons) -> dict[str, Values]:
    """For each kind of frame, every match's values by models that were fitted on the others."""
    shape = lessons.chosen.shape
    values = {kind: {name: np.full(shape, np.nan) for name in VALUES} for kind in KINDS}
    for match_id in np.unique(lessons.match_id):
        unseen = lessons.match_id == match_id
        models = fit_all(lessons.take(np.flatnonzero(~unseen)))
        for kind in KINDS:
            moments = lessons.take(np.flatnonzero(unseen)).seen_as(kind).moments
            for name, numbers in value(moments, models).items():
                values[kind][name][unseen] = numbers
    return values


def against_outcomes(values: Values, chosen: np.ndarray, completed: np.ndarray) -> Scores:
    """Did the passes arrive as often as we said, and go to whom we said?"""
    seen = (chosen & np.isfinite(values["xpass"])).any(axis=1)
    xpass, arrived = values["xpass"][seen][chosen[seen]], completed[seen]
    fifths = calibration(arrived, xpass, bins=5)
    yield "passes", f"{len(xpass):,}"
    yield "completion AUC", _text(score_interval(arrived, xpass))
    yield "xPass minus completed", _mean(xpass - arrived)
    yield (
        "that, in the worst fifth",
        f"{(fifths['predicted'] - fifths['observed']).abs().max():.3f}",
    )
    favourite = np.nan_to_num(values["option_score"]).argmax(axis=1)
    yield "who gets the ball", _mean((favourite == chosen.argmax(axis=1))[seen])


def against_teacher(values: Values, lessons: Lessons) -> Scores:
    """Do we rank threat, and judge passes, as the provider does where its values are fresh?"""
    both = np.isfinite(values["xthreat"] + lessons.xthreat)
    ours, theirs = values["xthreat"][both], lessons.xthreat[both]
    spread = bootstrap((ours, theirs), _rank, paired=True, n_resamples=200, method="basic", rng=0)
    yield "threat, rank correlation", _text((_rank(ours, theirs), *spread.confidence_interval))

    offered = np.isfinite(lessons.option_score)
    fresh = (np.isfinite(lessons.xthreat) >= offered).all(axis=1)
    provider = _suboptimal(vars(lessons), offered, lessons.chosen)
    for name, options, passes in [
        ("on its options", offered, fresh),
        ("on two or more of its options", offered, fresh & (offered.sum(axis=1) > 1)),
        ("on our own options", values["option_score"] > OPTION_BAR, fresh),
    ]:
        agree = (_suboptimal(values, options, lessons.chosen) == provider)[passes].dropna()
        yield f"same verdict {name}", f"{_mean(agree.to_numpy(bool))} of {len(agree):,}"


def of_risk(passes: pd.DataFrame) -> Scores:
    """Risk on lost passes, with each fifth of the matches left out in turn."""
    lost = passes[~passes["completed"]]
    start, end = lost[["from_x", "from_y"]].to_numpy(), lost[["x", "y"]].to_numpy()
    fold, risk = pd.factorize(lost["match_id"])[0] % 5, np.empty(len(lost))
    for unseen in (fold == number for number in range(5)):
        found = risk_measures(start[unseen], end[unseen], np.array([105.0, 68.0]))
        risk[unseen] = logistic(fit_risk(lost[~unseen])(found))
    yield "lost passes", f"{len(lost):,}, of which {lost['conceded'].sum():,} were punished"
    yield "AUC", _text(score_interval(lost["conceded"], risk, matches=lost["match_id"]))
    bands = pd.cut(risk, [0, 0.001, 0.003, 0.01, 0.03, 1])
    for band, rows in lost.assign(risk=risk).groupby(bands):
        yield f"in {band}", f"said {rows['risk'].mean():.4f}, was {_mean(rows['conceded'], 4)}"


def of_shipped(dataset: Dataset) -> dict[str, dict[str, str]]:
    """The shipped models, not adapted in any way, on the passes played with the feet in play."""
    passes, moments = dataset.passes, Moments.of(dataset)
    chosen = np.arange(dataset.frames.attackers.shape[1]) == passes[["target_slot"]].to_numpy()
    in_play = chosen & ~passes[["disruption", "header_or_hand"]].to_numpy().any(1, keepdims=True)
    kinds = {"still": moments.still()} | ({"moving": moments} if dataset.has_velocities else {})
    return {
        name: dict(
            against_outcomes(value(seen, shipped()), in_play, passes["completed"].to_numpy())
        )
        for name, seen in kinds.items()
    }


def _suboptimal(values: Values, options: np.ndarray, chosen: np.ndarray) -> pd.Series:
    """Each pass's verdict, blank if it has no realistic option."""
    settings, counts = Settings(), options | chosen
    threat, xpass = pd.Series(values["xthreat"][counts]), pd.Series(values["xpass"][counts])
    verdicts = ptr.verdicts(threat, xpass > settings.xpass, np.nonzero(counts)[0], settings)
    return verdicts["suboptimal"][chosen[counts]].reset_index(drop=True)


def _rank(ours: np.ndarray, theirs: np.ndarray) -> float:
    return spearmanr(ours, theirs).statistic


def _mean(numbers: np.ndarray, decimals: int = 3) -> str:
    mean, influence = numbers.mean(), np.asarray(numbers - numbers.mean()) / len(numbers)
    return _text(influence_interval(mean, influence, None), decimals)


def _text(estimate: tuple[float, ...], decimals: int = 3) -> str:
    return "{} ({} to {})".format(*(f"{number:.{decimals}f}" for number in estimate))


def main(matches: str, outcomes: str, *others: str) -> None:
    """Print every score."""
    lessons = Lessons.of(open_dataset(matches))
    real = lessons.chosen, lessons.completed
    provider = dict(against_outcomes(vars(lessons), *real))
    del provider["who gets the ball"]  # its scores are each teammate's peak, known only afterwards
    tables = {"The provider's own xPass": {"": provider}}
    tables["One match left out"] = {
        kind: dict([*against_outcomes(values, *real), *against_teacher(values, lessons)])
        for kind, values in held_out(lessons).items()
    }
    tables["Risk"] = {"": dict(of_risk(pd.read_parquet(outcomes)))}
    tables |= {folder: of_shipped(open_dataset(folder)) for folder in others}
    for title, table in tables.items():
        print(f"\n{title}\n{pd.DataFrame(table).to_string()}")


if __name__ == "__main__":
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    main(*sys.argv[1:])
