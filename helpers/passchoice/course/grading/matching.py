"""Work out who handed in each file, and for which assignment."""

import dataclasses
import json
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable

from passchoice.course.grading.answers import Answers, read_answers
from passchoice.course.grading.key import Key
from passchoice.course.grading.roster import Student
from passchoice.course.grading.submissions import NOT_A_NOTEBOOK, UNREADABLE, File

MAX_WORDS = 12  # in an id or a name
# Anything shorter, like the 2 of "short (2).ipynb", turns up in file names by chance.
MIN_CHARACTERS = 3
_DATE = re.compile(r"(?<!\d)20\d\d-\d\d-\d\d(-\d\d){0,3}(?!\d)")


@dataclasses.dataclass(frozen=True)
class Submission:
    """A file, whose it is and what it is for ("" if unknown), and its answers or its fault."""

    file: str
    saved: tuple[int, ...]
    student: str
    assignment: str
    answers: Answers | None
    problem: str


def match_files(files: Iterable[File], key: Key) -> list[Submission]:
    """Read each file. The path says who handed it in; failing that, the notebook says."""
    names = _names(key.students.values())
    given = {line for paper in key.papers.values() for line in paper.given}
    submissions = []
    for file in files:
        answers, problem = _answers(file, given)
        issued_to = answers.student if answers and answers.student in key.students else ""
        senders = _senders(file.name, names)
        student = senders[0] if len(senders) == 1 else ""
        if not senders or issued_to in senders:
            student = issued_to
        if answers:
            assignment = answers.assignment if answers.assignment in key.papers else ""
        else:
            assignment = next((a for a in key.papers if a in file.name.rpartition("/")[2]), "")
        submissions.append(Submission(file.name, file.saved, student, assignment, answers, problem))
    return submissions


def _answers(file: File, given: set[str]) -> tuple[Answers | None, str]:
    if file.problem:
        return None, file.problem
    try:
        return read_answers(json.loads(file.content), given), ""
    except ValueError, TypeError, LookupError, AttributeError, ArithmeticError, RecursionError:
        is_meant = ".ipynb" in file.name.lower() or b'"cells"' in file.content
        return None, UNREADABLE if is_meant else NOT_A_NOTEBOOK


def _words(text: str) -> tuple[str, ...]:
    """Without case, accents or punctuation, each of which an LMS may drop from a file name."""
    letters = unicodedata.normalize("NFKD", text.casefold())
    return tuple(
        re.findall(r"[^\W_]+", "".join(c for c in letters if not unicodedata.combining(c)))
    )


def _names(students: Iterable[Student]) -> dict[tuple[str, ...], list[str]]:
    """The students whom each run of words may stand for. An id outranks a name or other id."""
    own: dict[tuple[str, ...], list[str]] = defaultdict(list)
    other: dict[tuple[str, ...], list[str]] = defaultdict(list)
    for student in students:
        own[_words(student.folder)].append(student.id)
        spellings = {_words(text) for text in [student.id, *student.other_ids]}
        last, comma, first = student.name.partition(",")
        name = _words(f"{first} {last}" if comma else student.name)
        for turn in range(len(name)) if len(name) > 1 else []:
            turned = name[turn:] + name[:turn]  # surname first or last; Canvas runs them together
            spellings |= {turned, ("".join(turned),)}
        for words in spellings - {()}:
            other[words].append(student.id)
    return {**other, **own}


def _senders(path: str, names: dict[tuple[str, ...], list[str]]) -> list[str]:
    """Whom a path names. An LMS puts the sender before the file's own name, so the first wins."""
    parts = re.sub(r"\.(ipynb|zip)(?=/|$)", "", path, flags=re.I).split("/")
    for part in parts:
        if _words(part) in names:
            return names[_words(part)]
        words = _words(_DATE.sub("", part))
        for start in range(len(words)):
            for end in range(min(len(words), start + MAX_WORDS), start, -1):
                run = words[start:end]
                if run in names and (len("".join(run)) >= MIN_CHARACTERS or start == 0):
                    return names[run]
    return []
