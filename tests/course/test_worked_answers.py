"""Each solution runs once on each dataset. On the sample it must give the values in answers/.

Those were worked out apart from the solutions, so a wrong solution fails here.
"""

import functools
import re
import tomllib
from pathlib import Path

import numpy as np
import pytest

import passchoice as pc
from passchoice.course import checking, workbook
from passchoice.course.checking import BLANK, RIGHT, WRONG, judge, numbers
from passchoice.course.exercises import read_exercises, student_copy
from passchoice.markup import plain

SOLVED = workbook.read_notebooks(workbook.NOTEBOOKS / workbook.EXERCISES)
ANSWERS = Path(__file__).with_name("answers")
LOOSEST = 0.02

# A warning would be printed in the student's notebook.
pytestmark = [pytest.mark.slow, pytest.mark.filterwarnings("error")]


def set_up(notebook, **parameters):
    """The names that a notebook's first two code cells make."""
    choices, setup = [cell for cell in notebook.cells if cell.cell_type == "code"][:2]
    names = {}
    exec(choices.source, names)
    names |= parameters
    exec(setup.source, names)
    return names


def context(names):
    return names["dataset"], names["settings"], names["passes"]


@pytest.fixture
def worked(monkeypatch):
    """Runs an exercise's solution and the sentence that reads it. Returns its answers."""
    said = []
    monkeypatch.setitem(vars(pc), "say", lambda text: said.append(plain(text)))

    def run(exercise, names):
        before = names["passes"].copy()
        solved = checking.solve(exercise.code, *context(names))
        answers = {name: solved[name] for name in exercise.answers}
        exec(exercise.text("solution", "code"), dict(solved))
        assert not re.search(r"Template\(|Interpolation\(", " ".join(said)), "use a t-string"
        # The next exercise in the notebook starts from the same three.
        assert all(now is was for now, was in zip(context(solved), context(names), strict=True))
        assert names["passes"].equals(before)
        return answers

    return run


def assert_pinned(number, answers, pins):
    assert number in pins, f"exercise {number} has no values in tests/course/answers"
    pinned = dict(pins[number])
    within = pinned.pop("within", checking.TOLERANCE)
    assert within <= LOOSEST and pinned.keys() == answers.keys()
    for name, value in pinned.items():
        got, expected = (numbers(one).to_dict() for one in (answers[name], value))
        assert got == pytest.approx(expected, rel=within, abs=1e-9, nan_ok=True), (number, name)
        if isinstance(value, int):
            assert answers[name] == value, (number, name)


def assert_check_can_fail(exercise, right, names):
    def verdicts(answers):
        return judge(exercise, names["dataset"], names["settings"], answers).values()

    def marks(answers):
        return {verdict.mark for verdict in verdicts(answers)}

    def a_little_off(value):
        return numbers(value) * 1.02

    assert marks(right) == {RIGHT}
    assert marks({name: a_little_off(value) for name, value in right.items()}) == {WRONG}
    assert marks(dict.fromkeys(right, np.nan)) == {WRONG}
    for mistake in exercise.mistakes:
        code = re.sub(mistake.right, mistake.wrong, exercise.code)
        assert code != exercise.code, mistake
        mistaken = checking.solve(code, *context(names))
        assert (WRONG, mistake.nudge) in verdicts({name: mistaken[name] for name in right})


@pytest.mark.parametrize("chapter", SOLVED)
def test_on_the_sample(chapter, worked, monkeypatch, capsys):
    names, exercises = set_up(SOLVED[chapter]), read_exercises(SOLVED[chapter])
    solve = checking.solve
    once = functools.cache(lambda code: solve(code, *context(names)))
    monkeypatch.setattr(checking, "solve", lambda code, *_: once(code))
    monkeypatch.setitem(vars(pc), "load_passes", functools.cache(pc.load_passes))

    answers = {number: worked(one, names) for number, one in exercises.items()}
    for number, one in exercises.items():
        assert_check_can_fail(one, answers[number], names)

    capsys.readouterr()
    unsolved = [cell for cell in student_copy(SOLVED[chapter]).cells if cell.cell_type == "code"]
    exec("\n".join(cell.source for cell in unsolved[2:]), dict(names))
    marks = [line[0] for line in capsys.readouterr().out.splitlines()]
    assert marks == [BLANK] * sum(map(len, answers.values()))

    file = ANSWERS / f"{chapter[:2]}.toml"
    pins = tomllib.loads(file.read_text(encoding="utf-8")) if file.exists() else {}
    for number in exercises:
        assert_pinned(number, answers[number], pins)
    assert pins.keys() == exercises.keys()


@pytest.mark.parametrize("chapter", SOLVED)
@pytest.mark.parametrize("matches", ["three", "one"])
def test_on_real_matches(matches, chapter, worked, real_data):
    data = real_data if matches == "three" else min((real_data / "matches").iterdir())
    names, unanswered = set_up(SOLVED[chapter], data=str(data)), []
    for one in read_exercises(SOLVED[chapter]).values():
        answers = worked(one, names)
        unanswered += [name for name in answers if not np.isfinite(numbers(answers[name])).any()]
    # One match has no second half of matches to split off.
    assert not unanswered or (matches, chapter) == ("one", "14_luck")


@pytest.mark.parametrize(
    "pins", [{}, {"1.1": {"a": 0.502}}, {"1.1": {"b": 0.5}}, {"1.1": {"a": 0.5, "within": 1}}]
)
def test_a_missing_or_different_value_fails(pins):
    assert_pinned("1.1", {"a": 0.5}, {"1.1": {"a": 0.5}})
    with pytest.raises(AssertionError):
        assert_pinned("1.1", {"a": 0.5}, pins)
