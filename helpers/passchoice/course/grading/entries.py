"""One student's marks: those that follow from the submissions, and those of the instructor."""

import dataclasses

from passchoice.course.grading.key import Key, Question
from passchoice.course.grading.marking import EARLIER, Result
from passchoice.course.grading.roster import Student
from passchoice.course.grading.sheets import Row


@dataclasses.dataclass
class Entry:
    """One student's row. Marks are by the question's column.

    Attributes:
        student: Whose row it is.
        results: The work, by assignment.
        questions: The questions that were set to this student.
        automatic: The marks that `grade` gave.
        versions: The version of each answer, where it is known.
        entered: The marks that the instructor gave, which come first.
        recheck: Those of them whose answer has changed since.
        typed_score: A score that the instructor typed in place of the sum.
        adjustment: Added to the score; negative for a penalty.
        comment: Shown on the feedback page.
        extra: Columns that the instructor added.
    """

    student: Student
    results: dict[str, Result]
    questions: list[Question]
    automatic: dict[str, float]
    versions: dict[str, str]
    entered: dict[str, float] = dataclasses.field(default_factory=dict)
    recheck: list[str] = dataclasses.field(default_factory=list)
    typed_score: float | None = None
    adjustment: float = 0.0
    comment: str = ""
    extra: Row = dataclasses.field(default_factory=dict)

    @property
    def marks(self) -> dict[str, float]:
        """Every mark so far."""
        return self.automatic | self.entered

    @property
    def total(self) -> float:
        """The marks so far, with the adjustment."""
        return round(sum(self.marks.values()) + self.adjustment, 4)

    @property
    def score(self) -> float:
        """The total, unless the instructor typed another."""
        return self.total if self.typed_score is None else self.typed_score

    @property
    def out_of(self) -> float:
        """The marks on offer."""
        return round(sum(question.marks for question in self.questions), 4)

    @property
    def to_mark(self) -> list[Question]:
        """The answers that have no mark yet, or have changed since they were given one."""
        marks = self.marks
        return [
            question
            for question in self.questions
            if question.column in self.recheck
            or (question.column not in marks and self._may_be_answered(question))
        ]

    def _may_be_answered(self, question: Question) -> bool:
        result = self.results[question.assignment]
        elsewhere = self.words_elsewhere(question.assignment)
        return bool(result.work(question) or elsewhere or result.status == EARLIER)

    def words_elsewhere(self, assignment: str) -> dict[str, str]:
        """Words that are under no written question, where an answer may have strayed."""
        answers = self.results[assignment].answers
        written = {
            q.number for q in self.questions if q.assignment == assignment and not q.automatic
        }
        found = answers.work.items() if answers else {}.items()
        return {n: work.words for n, work in found if work.words and n not in written}

    def subtotal(self, assignment: str) -> float:
        """The marks so far on one assignment."""
        columns = [q.column for q in self.questions if q.assignment == assignment]
        return round(sum(self.marks.get(column, 0) for column in columns), 4)


def new_entry(student: Student, results: dict[str, Result], key: Key) -> Entry:
    """A student's row before anything is entered in it."""
    questions = [question for name in results for question in key.papers[name].questions]
    automatic = {q.column: results[q.assignment].points(q) for q in questions if q.automatic}
    versions = {q.column: results[q.assignment].version(q) for q in questions}
    return Entry(student, dict(results), questions, automatic, versions)


def as_mark(value: float | None) -> str:
    """2 rather than 2.0, and nothing for no mark."""
    return "" if value is None else f"{value + 0.0:.4f}".rstrip("0").rstrip(".")
