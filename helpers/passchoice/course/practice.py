"""What practice exercises put on the page: a check's verdicts, and a worked solution's results."""

from contextlib import suppress
from string.templatelib import Template

import nbformat
import numpy as np
import pandas as pd

import passchoice
from passchoice.course import workbook
from passchoice.course.checking import UNCHECKED, judge, numbers, solve
from passchoice.course.exercises import Exercise, read_exercises
from passchoice.data.dataset import Dataset
from passchoice.errors import PassChoiceError, TooLittleData
from passchoice.settings import Settings


def check(number: str, *context: Dataset | Settings, **answers: object) -> None:
    """Say whether each answer to a practice exercise is right, with a nudge if it is not.

    Call it as in `pc.check("3.1", dataset, settings, rate=rate)`. It never raises an error.

    Args:
        number: The exercise, such as "3.1".
        context: The notebook's `dataset` and `settings`, for which the answers are worked out.
        answers: Numbers, or for several values a dict or Series, by the names in the question.
    """
    try:
        exercise = find(number)
        datasets = [given for given in context if isinstance(given, Dataset)]
        settings = [given for given in context if isinstance(given, Settings)]
        if not (datasets and settings) or answers.keys() - set(exercise.answers):
            raise PassChoiceError(
                "Run the set-up cell, leave `dataset` and `settings` as it made them, and call "
                f"this:\n{exercise.text('check')}"
            )
        verdicts = judge(exercise, datasets[0], settings[0], answers)
    except PassChoiceError as error:
        print(f"{UNCHECKED} Not checked. {error}")
        return
    for name, verdict in verdicts.items():
        print(f"{verdict.mark} {name}: {verdict.message}")


def find(number: str) -> Exercise:
    """The exercise with this number, from the solved notebooks that come with the package."""
    folder = workbook.NOTEBOOKS / workbook.EXERCISES
    if not folder.is_dir():
        raise PassChoiceError(
            "This copy of passchoice has no exercises: the one handed out with assignments "
            "leaves them out. Compare with the solution in the book, or install the whole "
            "package from the project's repository."
        )
    chapter = str(number).partition(".")[0].zfill(2)
    for path in sorted(folder.glob("*.ipynb")):
        if path.name.startswith(f"{chapter}_"):
            with suppress(KeyError):
                return read_exercises(nbformat.read(path, 4))[str(number)]
    raise PassChoiceError(f'There is no exercise {number!r}. Give its number, such as "3.1".')


def show_solution(number: str, dataset: Dataset, settings: Settings, passes: pd.DataFrame) -> None:
    """Write a solution's results on the page, or say that the data cannot support it."""
    exercise = find(number)
    try:
        names = solve(exercise.code, dataset, settings, passes)
        for name in exercise.answers:
            if not np.isfinite(numbers(names[name])).any():
                raise TooLittleData(f"It gives no value for `{name}`.")
        exec(exercise.text("solution", "code"), names)
    except TooLittleData as reason:
        passchoice.say(t"There is too little data here to work this exercise. {reason}")


def change(before: float, after: float, form: str = ".1%") -> Template:
    """Words such as "falls from 52.0% to 41.3%", for a sentence that must hold on any data."""
    if pd.isna(before) or pd.isna(after):
        return t"cannot be compared on so little data"
    first, last = format(before, form), format(after, form)
    if first == last:
        return t"stays at **{first}**"
    return t"{'rises' if after > before else 'falls'} from **{first}** to **{last}**"
