"""Make the files in fitted/:  python -m passchoice.values.fit MATCHES PASSES.parquet

MATCHES is a folder of matches with the provider's values, which are the teacher. PASSES has a row
for each pass of many more matches, without tracking: `from_x`, `from_y`, `x`, `y`, `completed`,
and whether the team `conceded` within ten seconds.
"""

import dataclasses
import itertools
import re
import sys

import msgspec
import numpy as np
import pandas as pd

from passchoice.data.dataset import Dataset, open_dataset
from passchoice.values.curves import Curves, Rows, fit_logistic, log_odds, logistic
from passchoice.values.measures import measure
from passchoice.values.models import FOLDER, KINDS, SCORES, Models, risk_measures
from passchoice.values.moments import Moments

FRESH = 0.5  # seconds: an older value describes some other frame
MEASURES, PAIRS, STIFFNESS = 26, 60, 10.0
RISK_KNOTS = [5.0, 15.0, 25.0, 35.0, 50.0, 65.0, 80.0, 100.0]  # metres from the own goal


@dataclasses.dataclass(frozen=True)
class Lessons:
    """Passes to learn from. The teacher's values are (passes, slots), NaN where it gave none."""

    moments: Moments
    match_id: np.ndarray
    completed: np.ndarray
    chosen: np.ndarray
    option_score: np.ndarray
    xpass: np.ndarray
    xthreat: np.ndarray

    @classmethod
    def of(cls, dataset: Dataset) -> Lessons:
        """The passes with a known target."""
        passes, options, ids = dataset.passes, dataset.options, dataset.frames.attacker_ids
        assert options is not None, "the teacher is a provider with values"
        option, slot = np.nonzero(ids[options["pass_row"]] == options[["player_id"]].to_numpy())
        options = options.iloc[option].assign(slot=slot)

        def spread(name: str, kept: pd.Series) -> np.ndarray:
            grid = np.full(ids.shape, np.nan)
            grid[options["pass_row"][kept], options["slot"][kept]] = options[name][kept]
            return grid

        fresh = options["seconds_since_valued"] <= FRESH
        lessons = cls(
            Moments.of(dataset),
            passes["match_id"].to_numpy(),
            passes["completed"].to_numpy(bool),
            spread("chosen", options["chosen"]) == 1,
            spread("option_score", options["open"] | options["chosen"]),
            spread("xpass", fresh),
            spread("xthreat", fresh),
        )
        return lessons.take(
            np.flatnonzero((lessons.chosen & lessons.moments.teammates).any(axis=1))
        )

    def take(self, rows: np.ndarray) -> Lessons:
        """The passes at these row numbers."""
        moments, *arrays = vars(self).values()
        return Lessons(moments.take(rows), *(array[rows] for array in arrays))

    def seen_as(self, kind: str, zoom: np.ndarray | float = 1.0) -> Lessons:
        """The same passes in frames of this kind."""
        moments = self.moments.in_shot(zoom) if kind.startswith("partial") else self.moments
        return dataclasses.replace(self, moments=moments.still() if "still" in kind else moments)


def fit_all(lessons: Lessons) -> dict[str, Models]:
    """The models for every kind of frame."""
    zoom = np.random.default_rng(0).uniform(0.6, 1.25, len(lessons.moments))
    return {kind: fit_models(lessons.seen_as(kind, zoom)) for kind in KINDS}


def fit_models(lessons: Lessons) -> Models:
    """Learn each shape from the teacher, and the level of completion from what really happened."""
    teammates = lessons.moments.teammates
    found = pd.DataFrame({k: v[teammates] for k, v in measure(lessons.moments).items()})
    chosen, score = lessons.chosen[teammates], lessons.option_score[teammates]
    xpass, xthreat = lessons.xpass[teammates], lessons.xthreat[teammates]
    completed = lessons.completed[np.nonzero(teammates)[0]]

    # Half the real choice and half the teacher's score, cubed so that a pass's add up to about 1.
    receiver = _fit_chances(found, (chosen + np.nan_to_num(score) ** 3) / 2)

    taught = np.isfinite(xpass + xthreat)
    completion = _fit_values(found[taught], log_odds(xpass[taught]), knots=5)
    completion = _calibrated(completion, found[chosen], completed[chosen])
    threat = _fit_values(found[taught], log_odds(xthreat[taught]), knots=8)
    threat = _calibrated(threat, found[taught], xthreat[taught])

    # Set each score's share so that as many of the unchosen reach it as do for the teacher.
    models = Models(receiver, [], completion, threat)
    share = models.share(found, teammates)[~chosen]
    below = [1 - np.mean(score[~chosen] > level) for level in SCORES[1:-1]]
    return dataclasses.replace(models, shares=[0.0, *np.quantile(share, below).tolist(), 1.0])


def fit_risk(passes: pd.DataFrame) -> Curves:
    """How often a lost pass is punished, by where it was played from and to."""
    lost = passes[~passes["completed"]]
    start, end = lost[["from_x", "from_y"]].to_numpy(), lost[["x", "y"]].to_numpy()
    found = risk_measures(start, end, np.array([105.0, 68.0]))
    curves = Curves(dict.fromkeys(found, RISK_KNOTS))
    conceded = lost["conceded"].to_numpy()
    return curves.fitted(fit_logistic(curves.design(found), conceded, curves.penalty(1.0)))


def _fit_values(found: pd.DataFrame, odds: np.ndarray, knots: int) -> Curves:
    """Least squares on the log odds, so that a small value matters as much as a large one."""
    curves = _choose(Curves.over(found, found, knots), found, odds, np.ones(len(odds)))
    design = curves.design(found)
    normal = design.T @ design + curves.penalty(STIFFNESS)
    return curves.fitted(np.linalg.solve(normal, design.T @ odds))


def _fit_chances(found: pd.DataFrame, outcome: np.ndarray) -> Curves:
    def fitted(curves: Curves) -> Curves:
        return curves.fitted(fit_logistic(curves.design(found), outcome, curves.penalty(STIFFNESS)))

    every = fitted(Curves.over(found, found, knots=6))
    odds = every(found)
    # Near its solution, a logistic regression is this weighted least squares.
    weight = logistic(odds) * logistic(-odds)
    return fitted(_choose(every, found, odds + (outcome - logistic(odds)) / weight, weight))


def _choose(curves: Curves, found: Rows, odds: np.ndarray, weight: np.ndarray) -> Curves:
    """Drop the measure that is missed least, then add the pair that helps most, again and again."""

    def equations(curves: Curves) -> tuple[np.ndarray, np.ndarray]:
        scaled = curves.design(found) * np.sqrt(weight)[:, None]
        return scaled.T @ scaled + curves.penalty(STIFFNESS), scaled.T @ (odds * np.sqrt(weight))

    normal, target = equations(curves)
    owner = np.repeat(list(curves.knots), [len(at) for at in curves.knots.values()])
    knots = dict(curves.knots)
    while len(knots) > MEASURES:
        kept = np.isin(owner, list(knots))
        covariance = np.linalg.inv(normal[kept][:, kept])
        heights, missed = covariance @ target[kept], {}
        for name in knots:
            own = owner[kept] == name
            missed[name] = heights[own] @ np.linalg.solve(covariance[own][:, own], heights[own])
        del knots[min(missed, key=missed.__getitem__)]

    candidates = [" * ".join(pair) for pair in itertools.combinations(knots, 2)]
    normal, target = equations(Curves(knots, pairs=dict.fromkeys(candidates, 0.0)))
    first, pairs = len(target) - len(candidates), {}
    for step in range(first + PAIRS):
        column = step
        if step >= first:
            column = first + int(np.argmax((target**2 / (normal.diagonal() + 1e-6))[first:]))
            pairs[candidates[column - first]] = 0.0
        # Take what this column explains out of all the others.
        part = normal[column] / normal[column, column]
        target, normal = target - part * target[column], normal - np.outer(part, normal[column])
    return Curves(knots, pairs=pairs)


def _calibrated(curves: Curves, found: Rows, outcome: np.ndarray) -> Curves:
    """Stretch and shift the log odds until the probabilities are right on average."""
    odds = curves(found)
    design = np.column_stack([np.ones(len(odds)), odds])
    level, stretch = fit_logistic(design, outcome, np.zeros((2, 2)))
    heights = stretch * np.concatenate(list(curves.heights.values())) + level / len(curves.knots)
    return curves.fitted(np.append(heights, stretch * np.array(list(curves.pairs.values()))))


def write(name: str, model: Models | Curves) -> None:
    """Save a model as JSON, to four decimals, with each curve on a line."""
    text = msgspec.json.format(msgspec.json.encode(model).decode(), indent=1)
    text = re.sub(
        r"-?\d+\.\d+(e-?\d+)?",
        lambda number: f"{float(number[0]):.4f}".rstrip("0").rstrip("."),
        text,
    )
    text = re.sub(r"\[([^\]]*)\]", lambda numbers: f"[{' '.join(numbers[1].split())}]", text)
    (FOLDER / f"{name}.json").write_text(text + "\n")


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    for kind, models in fit_all(Lessons.of(open_dataset(sys.argv[1]))).items():
        write(kind, models)
    write("risk", fit_risk(pd.read_parquet(sys.argv[2])))
