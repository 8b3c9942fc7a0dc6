"""Judge a practice answer by running the worked solution on the student's own data and settings.

A wrong answer is recognised by running the solution again with a known mistake made in it.
"""

import itertools
import re
import warnings
from collections.abc import Callable, Iterator, Mapping
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

import passchoice
from passchoice import chapter
from passchoice.columns import FEWEST_PASSES
from passchoice.course.exercises import Exercise, Mistake
from passchoice.course.workbook import find_exercise
from passchoice.data.dataset import Dataset
from passchoice.errors import PassChoiceError, TooLittleData
from passchoice.settings import Settings

TOLERANCE = 5e-4  # relative; enough for another library's fit of the same model
RIGHT, WRONG, BLANK, UNCHECKED = "✓", "✗", "…", "?"

COMMON_MISTAKES = [
    Mistake(
        r"pc\.modelled\(",
        "(",
        "That counts the excluded passes too. Keep the others with `pc.modelled`.",
    ),
    Mistake(
        r"settings\.replace\([^()]*\)",
        "settings",
        "That is the answer with no setting changed. `settings.replace` returns new settings, "
        "and you must load the table again with them.",
    ),
    Mistake(
        r"settings\.replace\(",
        "pc.Settings(",
        "That starts from the default settings, and yours differ. Use `settings.replace`.",
    ),
]
# Slips that turn the right number into another.
SLIPS: dict[str, Callable[[pd.Series], Any]] = {
    "That is in percent or points. Give it as a fraction: 0.25 for 25%.": lambda x: 100 * x,
    "That is a hundred times too small. Did you divide a fraction by 100?": lambda x: x / 100,
    "That is one minus the answer. Did you count the other side?": lambda x: 1 - x,
    "That ratio is upside down. Check what is on top: our odds ratios are of picking the best "
    "option, although the models fit suboptimal.": lambda x: 1 / x,
    "The size is right, but not the sign. Check the order of the subtraction.": lambda x: -x,
    "That is the answer's logarithm. `np.exp` turns log odds into an odds ratio.": np.log,
    "That is the logarithm, with the sign of suboptimal. Take `np.exp` of minus it.": (
        lambda x: -np.log(x)
    ),
    "Those are the right numbers under the wrong labels.": lambda x: x.to_numpy()[::-1],
}


class Verdict(NamedTuple):
    """One of the four marks, and what to tell the student."""

    mark: str
    message: str


def check(number: str, *context: Dataset | Settings, **answers: object) -> None:
    """Say whether each answer to a practice exercise is right, with a nudge if it is not.

    Call it as in `pc.check("3.1", dataset, settings, rate=rate)`. It never raises an error.

    Args:
        number: The exercise, such as "3.1".
        context: The notebook's `dataset` and `settings`, for which the answers are worked out.
        answers: Numbers, or for several values a dict or Series, by the names in the question.
    """
    try:
        exercise = find_exercise(number)
        datasets = [given for given in context if isinstance(given, Dataset)]
        settings = [given for given in context if isinstance(given, Settings)]
        if not (datasets and settings) or answers.keys() - set(exercise.answers):
            raise PassChoiceError(
                "Run the set-up cell, leave `dataset` and `settings` as it made them, and call "
                f"this:\n{exercise.text('check')}"
            )
        verdicts = judge(exercise, datasets[0], settings[0], answers)
        verdicts |= _blame_settings(verdicts, exercise, datasets[0], settings[0], answers)
    except PassChoiceError as error:
        print(f"{UNCHECKED} Not checked. {error}")
        return
    for name, verdict in verdicts.items():
        print(f"{verdict.mark} {name}: {verdict.message}")


def _blame_settings(
    verdicts: Mapping[str, Verdict],
    exercise: Exercise,
    dataset: Dataset,
    settings: Settings,
    answers: Mapping[str, object],
) -> dict[str, Verdict]:
    """New verdicts on the answers that are wrong only because `settings` was reassigned."""
    first = chapter.opened_with
    wrong = {name: answers[name] for name, verdict in verdicts.items() if verdict.mark == WRONG}
    if settings == first or not wrong:
        return {}
    changes = " and ".join(
        f"{name}={now!r} (it was {getattr(first, name)!r})"
        for name, now in vars(settings).items()
        if now != getattr(first, name)
    )
    message = (
        f"That is right for the settings that the notebook began with, but `settings` now has "
        f"{changes}. Run the set-up cell again, and give changed settings a name of their own."
    )
    again = judge(exercise, dataset, first, wrong)
    return {name: Verdict(WRONG, message) for name in wrong if again[name].mark == RIGHT}


def judge(
    exercise: Exercise, dataset: Dataset, settings: Settings, answers: Mapping[str, object]
) -> dict[str, Verdict]:
    """A verdict on each answer that the exercise asks for."""
    verdicts = dict.fromkeys(exercise.answers, Verdict(BLANK, "Not answered yet."))
    given = {name: answer for name, answer in answers.items() if not _is_blank(answer)}
    if not given:
        return verdicts
    passes = passchoice.load_passes(dataset, settings)
    solved = solve(exercise.code, dataset, settings, passes)
    reruns = itertools.tee(_mistaken(exercise, dataset, settings, passes), len(given))
    for (name, answer), rerun in zip(given.items(), reruns, strict=True):
        mistaken = ((nudge, names[name]) for nudge, names in rerun)
        verdicts[name] = _verdict(answer, numbers(solved[name]), mistaken)
    return verdicts


def solve(code: str, dataset: Dataset, settings: Settings, passes: pd.DataFrame) -> dict[str, Any]:
    """Run a solution apart from the notebook's own variables, and return those that it set."""
    if passes["excluded"].isna().sum() < FEWEST_PASSES:
        raise TooLittleData(f"Fewer than {FEWEST_PASSES} passes are modelled at these settings.")
    names = {"pc": passchoice, "dataset": dataset, "settings": settings, "passes": passes}
    with np.errstate(all="ignore"):  # an answer that is not finite is reported by the caller
        exec(code, names)  # the package's own code, never a student's
    return names


def _mistaken(
    exercise: Exercise, dataset: Dataset, settings: Settings, passes: pd.DataFrame
) -> Iterator[tuple[str, dict[str, Any]]]:
    """Each mistake's nudge, and what the solution comes to when that mistake is made."""
    for mistake in [*exercise.mistakes, *COMMON_MISTAKES]:
        code, made = re.subn(mistake.right, mistake.wrong, exercise.code)
        if not made:
            continue
        try:
            with warnings.catch_warnings(action="ignore"):
                names = solve(code, dataset, settings, passes)
        except Exception:  # on this data the mistake gives an error, not an answer
            continue
        yield mistake.nudge, names


def _verdict(answer: object, expected: pd.Series, mistaken: Iterator[tuple[str, Any]]) -> Verdict:
    if not np.isfinite(expected).any():
        return Verdict(
            UNCHECKED, "There is too little data here to give an answer. Try the sample."
        )
    got = _lined_up(answer, expected)
    if got is None:
        labels = ", ".join(expected.index[:12])
        wanted = f"a dict or Series of numbers, labelled {labels}" if labels else "a single number"
        return Verdict(WRONG, f"This should be {wanted}. Look at your {type(answer).__name__}.")
    right = _agrees(got, expected)
    if right.all():
        return Verdict(RIGHT, "Right.")

    for nudge, other in mistaken:
        wrong = _lined_up(other, expected)
        if wrong is not None and _agrees(got, wrong).all():
            return Verdict(WRONG, nudge)
    with np.errstate(all="ignore"):
        for nudge, slip in SLIPS.items():
            slipped = pd.Series(slip(expected), expected.index)
            if np.isfinite(slipped).any() and _agrees(got, slipped).all():
                return Verdict(WRONG, nudge)
    if _agrees(got, expected, digits=2).all():
        return Verdict(WRONG, "Close. Give the value without rounding it.")
    where = f" at {', '.join(expected.index[~right])}" if right.any() else ""
    return Verdict(WRONG, f"Not right{where}. Read the question again, then open the hint.")


def _agrees(got: pd.Series, expected: pd.Series, digits: int = 3) -> pd.Series:
    """Is each value the expected one, perhaps rounded to this many digits? Counts are exact."""
    is_count = bool((expected.dropna() % 1 == 0).all())
    tolerance = 0 if is_count else TOLERANCE
    near_zero = 1e-9 + tolerance / 100 * np.nan_to_num(expected.abs(), posinf=0).max()
    same = np.isclose(got, expected, tolerance, near_zero, equal_nan=True)
    for kept in [] if is_count else range(digits, 5):
        same |= np.isclose(got, expected.map(f"{{:.{kept}g}}".format).astype(float), 1e-9, 0)
    return pd.Series(same, expected.index)


def _is_blank(answer: object) -> bool:
    return answer is ... or answer is None


def _lined_up(answer: object, expected: pd.Series) -> pd.Series | None:
    """The answer's numbers in the order of the expected ones; None if it has another form."""
    try:
        got = numbers(answer)
    except TypeError, ValueError, OverflowError:
        return None
    if got.index.is_unique and set(expected.dropna().index) <= set(got.index):
        return got.reindex(expected.index) if len(got) <= len(expected) else None
    in_order = not isinstance(answer, Mapping | pd.Series | pd.DataFrame) or len(expected) == 1
    return got.set_axis(expected.index) if in_order and len(got) == len(expected) else None


def numbers(value: Any) -> pd.Series:
    """A number or several as floats, labelled by text so that 2 and 2.0 are one label."""
    if isinstance(value, pd.DataFrame):
        value = value.squeeze()
    if not isinstance(value, Mapping | pd.Series):
        value = np.atleast_1d(value)
        value = pd.Series(value, index=[""] * len(value))
    labels, values = [label for label, _ in value.items()], [item for _, item in value.items()]
    if not all(item is pd.NA or isinstance(item, Real) for item in values):
        raise TypeError("not numbers")
    texts = [f"{float(label):g}" if isinstance(label, Real) else str(label) for label in labels]
    return pd.Series([np.nan if item is pd.NA else float(item) for item in values], texts, float)
