"""Work out who handed in each file, when, and for which assignment."""

import dataclasses
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from passchoice.course.grading.answers import Answers
from passchoice.course.grading.dates import named_date, without_dates
from passchoice.course.grading.key import Key
from passchoice.course.grading.roster import Student
from passchoice.course.grading.store import Reading

MAX_WORDS = 12  # in an id or a name
# Anything shorter, like the 2 of "short (2).ipynb", turns up in file names by chance.
MIN_CHARACTERS = 3
_BY_CHANCE = re.compile(r"\d{1,4}")  # such an id may as well be a course's number or a year
_BLACKBOARD = re.compile(r"_([^_]+)_attempt_\d")
type Names = dict[tuple[str, ...], list[str]]


@dataclasses.dataclass(frozen=True)
class Submission:
    """One version of a student's file, however many copies of it came in.

    Attributes:
        file: Its path, from the part that names the student.
        student: Whose it is; "" if unknown.
        assignment: What it is for; "" if unknown.
        doubt: Another student whom its path may name; "" if none.
        age: Sorts a student's attempts from the oldest to the newest.
        copies: Each reading of it.
    """

    file: str
    student: str
    assignment: str
    doubt: str
    age: tuple
    copies: list[Reading]

    @property
    def answers(self) -> Answers | None:
        """Its content, if it is a notebook."""
        return self.copies[0].answers

    @property
    def problem(self) -> str:
        """Why it has no answers."""
        return self.copies[0].problem


class _Claim(NamedTuple):
    """The students whom one part of a path names, and whether that could be chance."""

    at: int
    students: list[str]
    is_sure: bool


def match(readings: Sequence[Reading], key: Key) -> list[Submission]:
    """The path says who handed a file in; failing that, the notebook says.

    The result depends on the set of readings alone, and not on their order.
    """
    names = _names(key.students.values())
    holds = defaultdict[str, set[str]](set)  # whose notebooks each folder holds
    for reading in readings:
        for part in _parts(reading)[:-1]:
            holds[part] |= {_issued_to(reading, key)} - {""}

    versions = defaultdict(list)
    for reading in readings:
        file, student, doubt = _sender(reading, _issued_to(reading, key), names, holds)
        versions[student, reading.digest if reading.answers else file].append(
            (doubt, file, reading)
        )
    owned = {version for student, version in versions if student}
    submissions = []
    for (student, version), found in versions.items():
        if student or version not in owned:
            doubt, file, first = min(found, key=lambda copy: (*copy[:2], copy[2].id))
            copies = [first, *(reading for *_, reading in found if reading is not first)]
            ids = key.students[student].other_ids if student else []
            age = _age([_without(ids, file) for _, file, _ in found], copies)
            assignment = _assignment(file, first.answers, key)
            submissions.append(Submission(file, student, assignment, doubt, age, copies))
    return sorted(submissions, key=lambda submission: (submission.file, submission.age))


def _parts(reading: Reading) -> list[str]:
    return [reading.source, *reading.name.split("/")]


def _issued_to(reading: Reading, key: Key) -> str:
    student = reading.answers.student if reading.answers else ""
    return student if student in key.students else ""


def _sender(
    reading: Reading, issued_to: str, names: Names, holds: dict[str, set[str]]
) -> tuple[str, str, str]:
    """The file's short path, its student, and any other student whom the path may name."""
    parts, claims = _parts(reading), []
    for at, part in enumerate(parts):
        claim = _claim(at, part, names, is_file=at == len(parts) - 1)
        others = holds.get(part, set()) - set(claim.students if claim.is_sure else [])
        if claim.students and len(others) < 2:  # or the folder is the class's
            claims.append(claim)

    # An LMS puts the sender before any name that the sender chose, so the first sure claim wins.
    ranked = [claim for claim in claims if claim.is_sure]
    ranked += [claim for claim in claims if issued_to in claim.students]
    ranked += [] if issued_to else claims[::-1]
    if ranked:
        at, students, _ = ranked[0]
        student = issued_to if issued_to in students else students[0] if len(students) == 1 else ""
        return "/".join(parts[at:]), student, ""
    doubt = claims[-1].students[0] if claims else ""
    return parts[-1] if issued_to else reading.name, issued_to, doubt


def _claim(at: int, part: str, names: Names, is_file: bool) -> _Claim:
    sender = _BLACKBOARD.search(part)
    whole = _words(sender[1] if sender else re.sub(r"(?i)\.(ipynb|zip)$", "", part))
    if whole in names:
        return _Claim(at, names[whole], True)
    words, chance = _words(without_dates(part)), []
    for start in range(len(words)):
        for end in range(min(len(words), start + MAX_WORDS), start, -1):
            run = words[start:end]
            if run not in names or (len("".join(run)) < MIN_CHARACTERS and start):
                continue
            if not _BY_CHANCE.fullmatch("".join(run)) or (is_file and not start):
                return _Claim(at, names[run], True)
            chance += names[run]
    return _Claim(at, list(dict.fromkeys(chance)), False)


def _assignment(file: str, answers: Answers | None, key: Key) -> str:
    if answers and answers.assignment in key.papers:
        return answers.assignment
    return max((name for name in key.papers if name.lower() in file.lower()), key=len, default="")


def _without(ids: list[str], file: str) -> str:
    """An id such as 20240115 looks like a date."""
    return re.sub(r"\d{8,}", lambda digits: "" if digits[0] in ids else digits[0], file)


def _age(files: list[str], copies: list[Reading]) -> tuple:
    """A date in the name comes first: a zip or a download gives every file one time.

    A copy that is downloaded again is no newer for it.
    """
    saved = min(reading.saved for reading in copies)
    records = copies[0].answers.records.values() if copies[0].answers else []
    return (
        max(map(named_date, files)) or saved,
        min(named_date(reading.name) for reading in copies),
        saved,
        max((record.time for record in records), default=""),
        [int(number) for number in re.findall(r"\d{1,20}", min(files))],  # "short (2).ipynb"
        copies[0].digest,
    )


def _words(text: str) -> tuple[str, ...]:
    """Without case, accents or punctuation, each of which an LMS may drop from a file name."""
    letters = unicodedata.normalize("NFKD", text.casefold())
    return tuple(
        re.findall(r"[^\W_]+", "".join(c for c in letters if not unicodedata.combining(c)))
    )


def _names(students: Iterable[Student]) -> Names:
    """The students whom each run of words may stand for. An id outranks a name or other id."""
    own: Names = defaultdict(list)
    other: Names = defaultdict(list)
    for student in students:
        own[_words(student.folder)].append(student.id)
        texts = [student.id, *student.other_ids]
        spellings = {_words(text.removeprefix("Participant ")) for text in texts}
        last, comma, first = (student.name or student.id).partition(",")
        name = _words(f"{first} {last}" if comma else last)
        for turn in range(len(name)) if len(name) > 1 else []:
            turned = name[turn:] + name[:turn]  # surname first or last; Canvas runs them together
            spellings |= {turned, ("".join(turned),)}
        for words in spellings - {()}:
            other[words].append(student.id)
    return {**other, **own}
