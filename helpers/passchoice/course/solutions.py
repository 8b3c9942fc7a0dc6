"""Make the student's notebook from the solved one, so that the two cannot drift apart.

The markers are nbgrader's, each on a line of its own, in code or in Markdown:

    ### BEGIN SOLUTION
    rate = pc.modelled(passes)["suboptimal"].mean()
    ### END SOLUTION

`MARK SCHEME` and `HIDDEN TESTS` regions are marked in the same way, and leave no trace.
"""

import ast
import copy
import re
import textwrap
from typing import TYPE_CHECKING, NamedTuple

from passchoice.errors import PassChoiceError

if TYPE_CHECKING:
    from nbformat import NotebookNode

CODE_STUB = "# YOUR CODE HERE"
TEXT_STUB = "YOUR ANSWER HERE"
SOLUTION = "SOLUTION"
MARK_SCHEME = "MARK SCHEME"
_MARKER = re.compile(r"(\s*)[\W_]*(BEGIN|END) +(SOLUTION|MARK SCHEME|HIDDEN TESTS)[\W_]*", re.I)


class Region(NamedTuple):
    """Some lines of a cell. `kind` is the marker's name, or "" for what students are given."""

    kind: str
    indent: str
    text: str


def regions(source: str) -> list[Region]:
    """A cell's source, cut at its markers."""
    found: list[Region] = []
    kind, indent = "", ""
    lines: list[str] = []
    for line in source.splitlines():
        marker = _MARKER.fullmatch(line)
        if not marker:
            lines.append(line)
            continue
        begins, name = marker[2].upper() == "BEGIN", marker[3].upper()
        if kind != ("" if begins else name):
            raise _unpaired(line.strip(), source)
        if lines or kind:
            found.append(Region(kind, indent, "\n".join(lines)))
        kind, indent, lines = name if begins else "", marker[1], []
    if kind:
        raise _unpaired(f"BEGIN {kind}", source)
    return [*found, Region("", "", "\n".join(lines))] if lines else found


def _unpaired(marker: str, source: str) -> PassChoiceError:
    return PassChoiceError(
        f"The marker {marker!r} has no partner in the cell that starts {source[:60]!r}. "
        "Follow each BEGIN line with its END line in the same cell."
    )


def student_version(notebook: NotebookNode) -> NotebookNode:
    """A copy with no solution and no output, which still runs from top to bottom.

    A name that a solution sets and the given code then reads is left as `name = ...`.
    Cells tagged `solution` are dropped whole.
    """
    student = copy.deepcopy(notebook)
    student.metadata.pop("widgets", None)  # holds outputs
    student.cells = [c for c in student.cells if "solution" not in c.metadata.get("tags", [])]
    needed: set[str] = set()
    for cell in reversed(student.cells):
        parts = regions(cell.source)
        if cell.metadata.get("nbgrader", {}).get("solution") and not _has_solution(parts):
            parts = [Region(SOLUTION, "", cell.source)]  # as nbgrader reads an unmarked answer
        if cell.cell_type == "code":
            cell.source = _student_code(parts, needed)
            cell.outputs, cell.execution_count = [], None
        else:
            cell.source = _joined(parts, TEXT_STUB)
        for name in list(cell.get("attachments", {})):
            if f"attachment:{name}" not in cell.source:
                del cell.attachments[name]
    return student


def solved_version(notebook: NotebookNode) -> NotebookNode:
    """A copy with its solutions kept and the marker lines removed."""
    solved = copy.deepcopy(notebook)
    for cell in solved.cells:
        cell.source = "\n".join(part.text for part in regions(cell.source))
    return solved


def _has_solution(parts: list[Region]) -> bool:
    return any(part.kind == SOLUTION for part in parts)


def _joined(parts: list[Region], stub: str) -> str:
    """The given text, with `stub` in place of each solution."""
    kept = [part for part in parts if part.kind in ("", SOLUTION)]
    return "\n".join(part.indent + stub if part.kind else part.text for part in kept)


def _student_code(parts: list[Region], needed: set[str]) -> str:
    """One cell without its solutions. `needed`, what later cells read, is brought up to date."""
    names = _names(_joined(parts, "pass"))
    first_use = {name.id: name.ctx for name in reversed(names)}
    read_here = {name.id for name in names if isinstance(name.ctx, ast.Load)}
    wanted = needed | read_here
    needed -= set(first_use)
    needed |= {name for name, use in first_use.items() if isinstance(use, ast.Load)}

    lines = []
    for part in parts:
        if part.kind == SOLUTION:
            is_set = [n.id for n in _names(part.text) if isinstance(n.ctx, ast.Store)]
            blanks = [f"{name} = ..." for name in dict.fromkeys(is_set) if name in wanted]
            needed -= set(is_set)
            imports = _imports(part.text, wanted)
            stub = [*imports, CODE_STUB, *(blanks or ["..."] * bool(part.indent))]
            lines += [part.indent + line for line in stub]
        elif not part.kind:
            lines.append(part.text)
    return "\n".join(lines)


def parse(source: str) -> ast.Module:
    """The syntax tree of a cell, or of an indented piece of one; empty if it is not Python."""
    from IPython.core.inputtransformer2 import TransformerManager

    try:
        return ast.parse(TransformerManager().transform_cell(textwrap.dedent(source)))
    except SyntaxError:
        return ast.Module([], [])


def _names(source: str) -> list[ast.Name]:
    """The variables that some code reads and sets, from its first line to its last."""
    names = [node for node in ast.walk(parse(source)) if isinstance(node, ast.Name)]
    return sorted(names, key=lambda name: (name.lineno, isinstance(name.ctx, ast.Store)))


def _imports(source: str, wanted: set[str]) -> list[str]:
    """A solution's imports that the given code relies on."""
    return [
        ast.unparse(line)
        for line in parse(source).body
        if isinstance(line, ast.Import | ast.ImportFrom)
        and any((alias.asname or alias.name.split(".")[0]) in wanted for alias in line.names)
    ]
