"""What makes a chapter pleasant to open and safe to build, read from its source alone."""

import ast
import re

import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell

from passchoice.course.workbook import EXERCISES, HIDING, NOTEBOOKS, read_notebooks

CHAPTERS = {name: notebook.cells for name, notebook in read_notebooks(NOTEBOOKS).items()}
SOLVED = {name: one.cells for name, one in read_notebooks(NOTEBOOKS / EXERCISES).items()}
PARAMETERS = ["data", "definition", "xpass", "lane_width"]
LONGEST = 20
DEFINITION = ast.FunctionDef | ast.ClassDef
IMPORT = ast.Import | ast.ImportFrom


def tags(cell):
    return set(cell.metadata.get("tags", []))


def code(cells):
    return [cell for cell in cells if cell.cell_type == "code"]


def is_open(cell):
    return not tags(cell) & HIDING


def opening(cell):
    return cell.source.splitlines()[0][:60]


def long_cells(cells):
    return [opening(c) for c in code(cells) if is_open(c) and len(c.source.splitlines()) > LONGEST]


def silent_cells(cells):
    """Open cells that show nothing. One that only imports or defines is let off."""

    def shows(statements):
        *_, last = statements
        if isinstance(last, ast.If | ast.For | ast.With | ast.Try):
            return shows(last.body)
        return isinstance(last, ast.Expr)

    bodies = [(cell, ast.parse(cell.source).body) for cell in code(cells) if is_open(cell)]
    return [
        opening(cell)
        for cell, body in bodies
        if not (all(isinstance(line, DEFINITION | IMPORT) for line in body) or shows(body))
    ]


def reads_and_writes(node):
    """The notebook's names that some code needs beforehand, and those that it sets."""
    match node:
        case ast.Name(ctx=ast.Load()):
            return {node.id}, set()
        case ast.Name(id=name) | ast.arg(arg=name):
            return set(), {name}
        case ast.alias():
            return set(), {node.asname or node.name.partition(".")[0]}
        case ast.AugAssign(target=ast.Name(id=name)):
            return reads_and_writes(node.value)[0] | {name}, {name}
    # In the order in which Python runs them.
    first = ("generators", "iter", "value")
    fields = sorted(ast.iter_fields(node), key=lambda f: (*first, f[0]).index(f[0]))
    reads, writes = set(), set()
    for _, field in fields:
        for child in field if isinstance(field, list) else [field]:
            if isinstance(child, ast.AST):
                read, written = reads_and_writes(child)
                reads |= read - writes
                writes |= written
    if isinstance(node, DEFINITION):
        return reads, {node.name}
    return reads, set() if isinstance(node, ast.Lambda) or hasattr(node, "generators") else writes


def borrowed_names(cells):
    """Names that an open cell takes from a hidden one, other than the set-up."""
    hidden, imported, found = set(), set(), []
    for cell in code(cells):
        tree = ast.parse(cell.source)
        reads, writes = reads_and_writes(tree)
        if is_open(cell) or tags(cell) & {"parameters", "setup"}:
            found += [f"{name} in: {opening(cell)}" for name in sorted(reads & hidden)]
            hidden -= writes
            imports = [line for line in tree.body if isinstance(line, IMPORT)]
            imported |= reads_and_writes(ast.Module(imports))[1]
        else:
            hidden |= writes - imported
    return found


def f_strings_on_the_page(cells):
    """An f-string would let a name with ** in it become markup."""
    tainted, found = set(), []

    def is_tainted(node):
        match node:
            case ast.JoinedStr():
                return any(isinstance(part, ast.FormattedValue) for part in node.values)
            case ast.Name():
                return node.id in tainted
            case ast.TemplateStr() | ast.Compare():
                return False
            case ast.IfExp():
                return is_tainted(node.body) or is_tainted(node.orelse)
        return any(map(is_tainted, ast.iter_child_nodes(node)))

    for cell in code(cells):
        nodes = [node for node in ast.walk(ast.parse(cell.source)) if hasattr(node, "lineno")]
        for node in sorted(nodes, key=lambda node: node.lineno):
            match node:
                case ast.Assign(targets=[ast.Name(id=name)], value=value):
                    (tainted.add if is_tainted(value) else tainted.discard)(name)
                case ast.AugAssign(target=ast.Name(id=name), value=value) if is_tainted(value):
                    tainted.add(name)
                case ast.Call(func=ast.Attribute(ast.Name("pc"), "say" | "show" | "table" as verb)):
                    texts = [one.value for one in node.keywords if one.arg != "formats"]
                    texts += node.args * (verb == "say")
                    found += [ast.unparse(text)[:70] for text in texts if is_tainted(text)]
    return found


def unchecked_sums(cells):
    text = "\n".join(cell.source for cell in cells)
    found = re.findall(r"(?i).{0,30}(?:by[ _]hand|helper agrees).{0,30}", text)
    return [] if any("pc.agree(" in cell.source for cell in code(cells)) else found


RULES = [long_cells, silent_cells, borrowed_names, f_strings_on_the_page, unchecked_sums]


@pytest.mark.parametrize("rule", RULES)
@pytest.mark.parametrize("name", CHAPTERS)
def test_a_chapter_has_no(name, rule):
    found = rule(CHAPTERS[name])
    assert not found, "\n".join(found)


@pytest.mark.parametrize("name", SOLVED)
def test_solutions_use_template_strings(name):
    assert f_strings_on_the_page(SOLVED[name]) == []


@pytest.mark.parametrize("name", CHAPTERS)
def test_a_chapter_is_stored_clean_with_one_parameters_cell(name):
    cells = CHAPTERS[name]
    assert not any(cell.get("outputs") or cell.get("execution_count") for cell in cells)
    (parameters,) = [cell for cell in cells if "parameters" in tags(cell)]
    assert all(f"{parameter} = " in parameters.source for parameter in PARAMETERS)
    assert name.startswith("00") or "## Key ideas" in cells[-1].source


def hidden(source):
    return new_code_cell(source, metadata={"tags": ["hide-input"]})


@pytest.mark.parametrize(
    ("rule", "before", "bad", "good"),
    [
        (long_cells, [], "1\n" * 21, "1\n" * 20),
        (silent_cells, [], "x = 1", "x = 1\nif x:\n    print(x)"),
        (borrowed_names, [hidden("row = 1")], "row = row + 1", "[row for row in 'ab']"),
        (borrowed_names, [hidden("import numpy as np")], "lambda x: np.e", "lambda np: np.e"),
        (borrowed_names, [new_code_cell("a = 1"), hidden("a = 2")], "a", "a = 3\na"),
        (f_strings_on_the_page, [hidden("s = f'{a}'")], "pc.say(s + '.')", "pc.say(t'{s}.')"),
        (f_strings_on_the_page, [], "pc.show(f, alt=[f'{a}'])", "pc.show(draw(f'{a}'), alt='')"),
        (unchecked_sums, [new_markdown_cell("By hand:")], "print(a == b)", "pc.agree(a, b)"),
    ],
)
def test_each_rule_tells_bad_from_good(rule, before, bad, good):
    assert rule([*before, new_code_cell(bad)]) and not rule([*before, new_code_cell(good)])
