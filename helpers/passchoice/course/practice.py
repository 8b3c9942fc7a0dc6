"""What a practice exercise's worked solution puts on the page."""

from string.templatelib import Template

import numpy as np
import pandas as pd

import passchoice
from passchoice.course.checking import numbers, solve
from passchoice.course.workbook import find_exercise
from passchoice.data.dataset import Dataset
from passchoice.errors import TooLittleData
from passchoice.settings import Settings


def show_solution(number: str, dataset: Dataset, settings: Settings, passes: pd.DataFrame) -> None:
    """Write a solution's results on the page, or say that the data cannot support it."""
    exercise = find_exercise(number)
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
