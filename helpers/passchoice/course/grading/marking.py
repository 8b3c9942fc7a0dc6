"""Compare a student's records with that student's key, and give each submission a status."""

import dataclasses
import math

from passchoice.course.grading.answers import Answers
from passchoice.course.grading.key import Key, Mistaken, Question
from passchoice.course.grading.matching import Submission
from passchoice.course.grading.store import digest
from passchoice.course.grading.submissions import NOT_A_NOTEBOOK, TOO_LARGE, UNREADABLE
from passchoice.course.grading.writing import Work
from passchoice.course.records import NOT_GIVEN, Record

OK = "ok"
MISSING = "missing"
BLANK = "blank"
NO_OUTPUTS = "no outputs"
DUPLICATE = "duplicate"
NOT_THEIRS = "somebody else's notebook"
BORROWED = "somebody else's numbers"
OTHER_DRAW = "another term's notebook"
OTHER_NOTEBOOK = "wrong notebook"
EARLIER = "earlier marks kept"
# What each status tells the student.
STATUSES = {
    OK: "",
    MISSING: "No file was found for you.",
    BLANK: "The notebook holds no answers.",
    NO_OUTPUTS: "The notebook was saved without its outputs, so it shows no recorded results.",
    DUPLICATE: "Several files came in. The fullest notebook was marked, or the newest of those.",
    NOT_THEIRS: "This notebook was issued to another student, so its results earn no marks.",
    BORROWED: "Several results do not come from your matches and thresholds.",
    OTHER_DRAW: "This notebook was issued with other matches or thresholds than yours.",
    OTHER_NOTEBOOK: "The notebook that came in is not this assignment.",
    EARLIER: "These marks are from an earlier grading.",
    UNREADABLE: "The file is damaged or locked, and could not be opened.",
    TOO_LARGE: "The file is too large to be read.",
    NOT_A_NOTEBOOK: "The file is not a notebook. Hand in the .ipynb file itself.",
}
NOTHING = "0"  # the version of an answer that is not there
RIGHT = "Right."
UNANSWERED = "No answer was recorded."
# By the names under which `assign` puts their results in the key.
MISTAKES = {
    "excluded": "This counts the excluded passes too. Keep the others with `pc.modelled`.",
    "old table": "This comes from the old table. New settings change nothing until you call "
    "`pc.load_passes` with them.",
}


@dataclasses.dataclass(frozen=True)
class Result:
    """One student's work on one assignment.

    `note` is for the instructor alone, and so are the answers unless the work `is_own` for sure.
    """

    status: str
    file: str = ""
    note: str = ""
    answers: Answers | None = None
    remarks: dict[str, str] = dataclasses.field(default_factory=dict)
    is_own: bool = False
    digest: str = ""  # of the file

    def points(self, question: Question) -> float:
        """The marks that an automatic question earns."""
        return question.marks if self.remarks.get(question.number) == RIGHT else 0.0

    def work(self, question: Question) -> Work:
        """The words, figures and code under a question."""
        return self.answers.work.get(question.number, Work()) if self.answers else Work()

    def value(self, question: Question) -> float | None:
        """The number that was recorded for a question."""
        record = self.answers.records.get(question.number) if self.answers else None
        return record.value if record else None

    def version(self, question: Question) -> str:
        """Changes when the answer to a question does."""
        if question.automatic:
            return NOTHING if (value := self.value(question)) is None else _brief(f"{value:.7g}")
        return version_of(self.work(question))


def version_of(work: Work) -> str:
    """Changes with the words and figures, or with the code if there is nothing else."""
    shown = [*work.words.split(), *work.figures]
    return _brief(" ".join(shown) or work.code) if work else NOTHING


def _brief(text: str) -> str:
    return digest(text.encode())[:6]


def agrees(value: float, expected: float) -> bool:
    """Counts must be exact, and other numbers right to about four figures.

    Machines differ from about the tenth figure on. Misjudging one pass in 5,000 moves a rate by
    0.0002, and fails.
    """
    if expected.is_integer():
        return abs(value - expected) < 1e-9
    size = abs(expected)
    return abs(value - expected) <= min(max(5.1e-5, 1e-4 * size), 1e-3 * size) + 1e-12


def remark(answer: Record | None, expected: Record, mistaken: Mistaken) -> str:
    """RIGHT, or the likeliest reason why not, which never gives the right value."""
    if answer is None or answer.value is None or expected.value is None:
        return UNANSWERED
    value, right = answer.value, expected.value
    if answer.student not in (expected.student, NOT_GIVEN):
        return "This was recorded under another student's id."
    if agrees(value, right):
        return RIGHT
    if answer.data not in (expected.data, NOT_GIVEN):
        return "This comes from other matches than the ones you were given."
    if expected.settings != NOT_GIVEN and answer.settings not in (expected.settings, NOT_GIVEN):
        return "This was computed with other settings than the question asks for."
    for mistake, values in mistaken.items():
        if expected.question in values and agrees(value, values[expected.question]):
            return MISTAKES[mistake]
    slips = {
        "This is a percentage. Record rates as fractions.": value / 100,
        "This is the share of the other outcome: one minus the answer.": 1 - value,
        "The sign is reversed.": -value,
        "This ratio is upside down. Odds ratios are of picking the best option.": (
            1 / value if value else math.inf
        ),
    }
    for text, mended in slips.items():
        if agrees(mended, right):
            return text
    if right > 0 and not right.is_integer() and agrees(abs(value), abs(math.log(right))):
        return "This is a log odds, not an odds ratio."
    if not right.is_integer() and value in (round(right, 2), round(right, 3), round(right, 4)):
        return "This is rounded too far to be checked. Record the number as it is computed."
    return "This is not the value for your matches and thresholds."


def mark(student: str, assignment: str, handed_in: list[Submission], key: Key) -> Result:
    """Mark one assignment, given all the student's files of the term."""
    files = [submission for submission in handed_in if submission.assignment == assignment]
    notebooks = [(s, s.answers) for s in files if s.answers and s.answers.assignment == assignment]
    unplaced = [submission for submission in handed_in if not submission.assignment]
    if not notebooks:
        has_others = any(s.answers and s.answers.assignment in key.papers for s in handed_in)
        # Beside a notebook for another assignment, a figure is no attempt at this one.
        return _without_notebook(files + [s for s in unplaced if s.answers or not has_others])

    def merit(notebook: tuple[Submission, Answers]) -> tuple:
        # Never the score, or handing in many guesses would pay.
        submission, answers = notebook
        is_theirs = not _issued_to_others(answers, student) and fits(answers, key)
        done = len({n for n in answers.work if n in written} | answers.recorded)
        return is_theirs and done > 0, not submission.doubt, done, submission.age

    written = {q.number for q in key.papers[assignment].questions if not q.automatic}
    (chosen, answers), *rest = sorted(notebooks, key=merit, reverse=True)
    expected = key.answers[student][assignment]
    mistaken = key.mistakes.get(student, {}).get(assignment, {})
    remarks = {n: remark(answers.records.get(n), right, mistaken) for n, right in expected.items()}
    others = [s.file for s, content in rest if content != answers and content.answered]
    damaged = [s.file for s in files + unplaced if s.problem in (UNREADABLE, TOO_LARGE)]
    notes = [f"not marked: {_listed(others, chosen.file)}"] * bool(others)
    notes += [f"could not be read: {_listed(damaged)}"] * bool(damaged)
    notes += [f"its path may name {chosen.doubt}"] * bool(chosen.doubt)

    if strangers := _issued_to_others(answers, student):
        status, notes = NOT_THEIRS, [f"issued to {_listed(strangers)}", *notes]
    elif not fits(answers, key):
        status = OTHER_DRAW
    elif lenders := _lenders(answers, remarks, assignment, key):
        status, notes = BORROWED, [f"the numbers are right for {_listed(lenders)}", *notes]
    elif not answers.records and (answers.has_code or answers.answered):
        status = NO_OUTPUTS
    else:
        status = DUPLICATE if others else OK if answers.answered else BLANK
    is_own = not (strangers or chosen.doubt)
    return Result(
        status, chosen.file, "; ".join(notes), answers, remarks, is_own, chosen.copies[0].digest
    )


def fits(answers: Answers, key: Key) -> bool:
    """Could this key have issued the notebook: to this student, with these matches and settings?"""
    expected = key.answers.get(answers.student, {}).get(answers.assignment)
    if expected is None:
        return not answers.student
    return all(
        answers.data in ("", NOT_GIVEN, right.data)
        and answers.asked.get(number, right.settings) == right.settings
        for number, right in expected.items()
    )


def _listed(names: list[str], marked: str = "") -> str:
    return ", ".join(
        f"another {name}" if name == marked else name for name in list(dict.fromkeys(names))[:5]
    )


def _without_notebook(files: list[Submission]) -> Result:
    if not files:
        return Result(MISSING)
    likeliest = max(files, key=lambda s: (s.problem != NOT_A_NOTEBOOK, s.assignment))
    return Result(likeliest.problem or OTHER_NOTEBOOK, likeliest.file)


def _issued_to_others(answers: Answers, student: str) -> list[str]:
    named = {answers.student, *(record.student for record in answers.records.values())}
    return sorted(named - {student, NOT_GIVEN, ""})[:5]


def _matching(records: dict[str, Record], expected: dict[str, Record]) -> list[str]:
    """The questions on which some records agree with a key."""
    values = [(n, records[n].value, right.value) for n, right in expected.items() if n in records]
    return [n for n, a, b in values if a is not None and b is not None and agrees(a, b)]


def _lenders(answers: Answers, remarks: dict[str, str], assignment: str, key: Key) -> list[str]:
    """Classmates for whom most of these wrong numbers, and at least two, would be right."""
    wrong = {
        n: answers.records[n] for n, text in remarks.items() if text not in (RIGHT, UNANSWERED)
    }
    enough = max(2, len(wrong) // 2 + 1)
    return [
        classmate
        for classmate, papers in key.answers.items()
        if len(wrong) >= enough and len(_matching(wrong, papers.get(assignment, {}))) >= enough
    ]


def borrowed_shares(key: Key, assignment: str) -> list[float]:
    """For each pair of students, the share of automatic marks that the other's numbers earn."""
    marks = {q.number: q.marks for q in key.papers[assignment].questions if q.automatic}
    keys = [papers[assignment] for papers in key.answers.values() if assignment in papers]
    return [
        sum(marks[number] for number in _matching(theirs, mine)) / (sum(marks.values()) or 1)
        for at, mine in enumerate(keys)
        for theirs in keys[:at]
    ]
