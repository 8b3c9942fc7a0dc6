"""Work out each student's right answers, and what the common mistakes would give instead."""

import copy
import re
from typing import Any

from nbformat import NotebookNode
from tqdm import tqdm

from passchoice.course.grading import solving
from passchoice.course.grading.answers import read_answers
from passchoice.course.grading.assignment import Assignment, lottery
from passchoice.course.grading.key import Key, Mistaken
from passchoice.course.grading.marking import agrees
from passchoice.course.grading.roster import Student
from passchoice.course.records import Record
from passchoice.course.solutions import solved_version, student_version
from passchoice.data.dataset import Dataset
from passchoice.errors import PassChoiceError

type Pair = tuple[Student, Assignment]
# How to make each of `marking.MISTAKES` in a solution: a pattern, and what to put in its place.
MISTAKES = {
    "excluded": (r"pc\.modelled\(", "("),
    "old table": (r"(load_passes\(\w+),(?:[^()]|\([^()]*\))*\)", r"\1)"),
}


def personal(pair: Pair, dataset: Dataset, terms: dict[str, Any]) -> NotebookNode:
    """A student's solved notebook. The draw does not depend on who else is in the class."""
    student, assignment = pair
    seed = [terms["seed"], None if terms["same"] else student.id]
    shuffled = sorted(dataset.files, key=lambda match_id: lottery(seed, match_id))
    matches = sorted(shuffled[: terms["matches"]])
    values = {"student": student.id, "data": terms["data-path"], "matches": matches}
    return assignment.personalised(values, seed)


def solve(
    pairs: list[Pair], chosen: list[Assignment], dataset: Dataset, key: Key
) -> list[NotebookNode]:
    """Run each student's solved notebook, and put the papers and the results in the key."""

    def job(pair: Pair, blank: bool = False) -> solving.Job:
        notebook = personal(pair, dataset, key.terms)
        notebook = student_version(notebook) if blank else solved_version(notebook)
        label = "without its solutions" if blank else f"with the draw of student {pair[0].id}"
        return solving.Job(f"{pair[1].path}, {label},", notebook)

    solved = []
    with solving.workers(dataset, len(pairs)) as pool:

        def results(pair: Pair, blank: bool = False) -> dict[str, Record]:
            return _records(pool.submit(solving.run, job(pair, blank)).result())

        for assignment in chosen:
            name = assignment.name
            earlier = [s for s in key.students.values() if name in key.answers.get(s.id, {})]
            trial = (earlier[0] if earlier else pairs[0][0], assignment)
            if earlier and key.papers[name].digest == assignment.digest:
                _add_paper(key, trial, key.answers[earlier[0].id][name])
            else:
                _add_paper(key, trial, results(trial))
                _refuse_leaks(assignment, results(trial, blank=True))
        runs = pool.map(_run_with_mistakes, map(job, pairs))
        for pair, (notebook, mistaken) in zip(
            pairs, tqdm(runs, "Solving", len(pairs), leave=False, disable=None), strict=True
        ):
            _add_answers(key, pair, _records(notebook))
            key.mistakes.setdefault(pair[0].id, {})[pair[1].name] = mistaken
            solved.append(notebook)
    return solved


def _run_with_mistakes(job: solving.Job) -> tuple[NotebookNode, Mistaken]:
    code = [cell for cell in job.notebook.cells if cell.cell_type == "code"]
    while code and "record(" not in code[-1].source:
        code.pop()
    mistaken = {}
    for name, (right, wrong) in MISTAKES.items():
        cells = copy.deepcopy(code)
        for cell in cells:
            cell.source = re.sub(right, wrong, cell.source)
        if cells != code:
            records = _records(
                solving.run(job._replace(notebook=NotebookNode(cells=cells)), strict=False)
            )
            mistaken[name] = {n: r.value for n, r in records.items() if r.value is not None}
    return solving.run(job), mistaken


def _records(notebook: NotebookNode) -> dict[str, Record]:
    return {n: record._replace(time="") for n, record in read_answers(notebook).records.items()}


def _add_paper(key: Key, trial: Pair, records: dict[str, Record]) -> None:
    """An assignment that has been set may be reworded, but must keep its marks and results."""
    student, assignment = trial
    paper = assignment.paper(records)
    if old := key.papers.get(assignment.name):
        was = key.answers[student.id][assignment.name]
        forms = [[(q.number, q.marks, q.automatic) for q in p.questions] for p in (old, paper)]
        if forms[0] != forms[1] or not all(_is_same(records[n], was[n]) for n in was):
            raise PassChoiceError(
                f"The key was made with another version of {assignment.path.name}, with other "
                "marks or results, and students may have begun. Give it a new name, or a new --out."
            )
        paper = paper._replace(given=sorted({*old.given, *paper.given}))
    key.papers[assignment.name] = paper


def _is_same(new: Record, old: Record) -> bool:
    if new.value is None or old.value is None:
        return False
    return agrees(new.value, old.value) and new.settings == old.settings


def _refuse_leaks(assignment: Assignment, blank_run: dict[str, Record]) -> None:
    for number, record in blank_run.items():
        if record.value is not None:
            raise PassChoiceError(
                f"{assignment.path} would hand out the answer to question {number}. Put the code "
                "that works it out between `### BEGIN SOLUTION` and `### END SOLUTION`."
            )


def _add_answers(key: Key, pair: Pair, records: dict[str, Record]) -> None:
    student, assignment = pair
    if not records or any(record.student != student.id for record in records.values()):
        raise PassChoiceError(
            f"{assignment.path} must call `open_assignment(assignment, student, data, matches)` "
            "and then `pc.record` at least once. The instructor's guide has an example."
        )
    for question in key.papers[assignment.name].questions:
        record = records.get(question.number)
        if question.automatic and (record is None or record.value is None):
            raise PassChoiceError(
                f"{assignment.path} records no number for question {question.number} with the draw "
                f"of student {student.id}. Mend the solution, or give each more --matches."
            )
    key.answers.setdefault(student.id, {}).setdefault(assignment.name, records)
