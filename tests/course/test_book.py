"""The build itself, on a two-page book. The real chapters are run in test_chapters.py."""

import re

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook
from tiny_match import TinyMatch

import passchoice as pc
from passchoice.cli import main
from passchoice.course import workbook
from passchoice.course.site import book, publish, render
from passchoice.course.site.execute import run_notebooks

KERNEL = {"kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"}}


@pytest.fixture
def project(tmp_path, monkeypatch):
    """Gives a function that sets the second page's text and code."""
    root = tmp_path / "project"
    for name in ("book", "notebooks"):
        (root / name).mkdir(parents=True)
    (root / "_toc.yml").write_text("format: jb-book\nroot: index\nchapters:\n- file: 01_next\n")
    config = "execute: {execute_notebooks: 'off'}\nhtml: {}\nsphinx: {config: {html_context: {}}}"
    (root / "_config.yml").write_text(config)
    monkeypatch.setattr(render, "PROJECT", root)
    monkeypatch.setattr(workbook, "NOTEBOOKS", root / "notebooks")

    def write(name, text, code):
        parameters = new_code_cell(
            'data = "sample"\nxpass = 0.68', metadata={"tags": ["parameters"]}
        )
        cells = [new_markdown_cell(text), parameters, new_code_cell(code)]
        nbformat.write(new_notebook(cells=cells, metadata=KERNEL), root / f"notebooks/{name}.ipynb")

    write("00_introduction", "# First", "left_behind = 1")
    return lambda code, text="": write("01_next", f"# Next\n{text}", code)


def snapshot(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.slow
def test_a_build_then_two_failed_ones(project, tmp_path, capsys):
    data, out = TinyMatch().write(tmp_path / "my club's data"), tmp_path / "b {draft}"
    command = ["book", "--data", str(data), "--xpass", "0.75", "--out", str(out), "--jobs", "1"]
    project("print('saw', xpass * 2, 'left_behind' in dir())", "[Back](00_introduction.ipynb)")
    assert main(command) == 0
    page = (out / "html/01_next.html").read_text(encoding="utf-8")
    assert "saw 1.5 False" in page and "check its licence" in page
    built = snapshot(out)
    assert not [path for path, content in built.items() if str(tmp_path).encode() in content]
    download = nbformat.read(out / "html/_sources/01_next.ipynb", 4)
    assert any("xpass = 0.75" in cell.source for cell in download.cells)
    assert not any(cell.get("outputs") for cell in download.cells)

    project("1 / 0")
    assert main(command) == 1
    assert (
        "Chapter 01_next failed in cell 3:\n    1 / 0\nZeroDivisionError" in capsys.readouterr().err
    )
    project("pass", "[A broken link](nowhere.md)")
    assert main(command) == 1
    assert "nowhere.md" in capsys.readouterr().err
    assert snapshot(out) == built


@pytest.fixture
def build(project, tmp_path, monkeypatch):
    """Runs `book` with stand-ins for the kernels and for Sphinx. Gives the pages' text, or None."""

    def run(notebooks, parameters, *_):
        ran = f"{', '.join(notebooks)} ran at {parameters['xpass']}"
        return {name: new_notebook(cells=[new_markdown_cell(ran)]) for name in notebooks}

    def as_pages(source, jobs):
        (source / "html").mkdir()
        for path in source.glob("*.ipynb"):
            (source / f"html/{path.stem}.html").write_text(nbformat.read(path, 4).cells[0].source)
        return source / "html"

    def build(*options):
        failed = main(["book", "--data", str(data), "--out", str(tmp_path / "out"), *options])
        pages = [tmp_path / f"out/html/{name}.html" for name in ("index", "01_next")]
        return None if failed else [page.read_text() for page in pages]

    project("pass")
    build.match = TinyMatch()
    data = build.match.write(tmp_path / "data")
    monkeypatch.setattr("passchoice.course.site.execute.run_notebooks", run)
    monkeypatch.setattr(render, "render", as_pages)
    monkeypatch.setattr("passchoice.course.site.downloads.pack_wheel", lambda folder: None)
    return build


def test_only_keeps_the_other_chapters_of_the_same_edition(build):
    whole, _ = build()
    for _ in range(2):
        assert build("--only", "01") == [whole, "01_next ran at 0.68"]


@pytest.mark.parametrize("change", ["settings", "data", "first release"])
def test_only_refuses_to_lose_another_editions_chapters(build, change, tmp_path, capsys):
    build()
    if change == "data":
        events = build.match.events_path
        events.write_text(events.read_text().replace("0.05", "0.07"))
    if change == "first release":
        (tmp_path / "out" / book.KEPT).unlink()
    before = snapshot(tmp_path / "out")
    assert not build("--only", "01", *["--xpass", "0.7"] * (change == "settings"))
    assert "would lose its other chapters" in capsys.readouterr().err
    assert snapshot(tmp_path / "out") == before


def test_one_chapter_can_be_tried_at_one_setting_after_another(build):
    for xpass in ("0.6", "0.7"):
        index, chapter = build("--only", "01", "--xpass", xpass)
        assert book.LEFT_OUT in index and chapter == f"01_next ran at {xpass}"


def test_a_killed_builds_folder_is_cleared(build, tmp_path):
    for name in (".building-a1b2c3d4", ".building-notes"):
        (tmp_path / "out" / name / "source").mkdir(parents=True)
    build()
    assert [path.name for path in tmp_path.glob("out/.building-*")] == [".building-notes"]


def test_a_chapter_that_runs_out_of_data_ends_in_a_sentence(tmp_path):
    code = [
        "print('before')",
        "import passchoice as pc; raise pc.TooLittleData('Only 3 < 30.')",
        "1 / 0",
    ]
    notebook = new_notebook(cells=list(map(new_code_cell, code)), metadata=KERNEL)
    cells = run_notebooks({"short": notebook}, {}, tmp_path, jobs=1)["short"].cells
    assert [cell.source for cell in cells] == code[:2]
    assert "Only 3 &lt; 30." in cells[1].outputs[0].data["text/html"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--xpass", "68"], "write 0.68"),
        (["--team", "Nobody"], "Home"),
        (["--only", "42"], "no chapter"),
    ],
)
def test_a_mistake_is_caught_before_anything_runs(tmp_path, capsys, options, message):
    data = TinyMatch().write(tmp_path / "data")
    assert main(["book", "--data", str(data), "--out", str(tmp_path / "out"), *options]) == 1
    assert message in capsys.readouterr().err
    assert not (tmp_path / "out").exists()


def publish_pages(tmp_path, *names):
    (tmp_path / "built").mkdir(exist_ok=True)
    for name in names:
        (tmp_path / "built" / name).write_text("ours")
    publish.publish(tmp_path / "built", tmp_path / "site")


def test_publishing_removes_only_what_an_earlier_build_wrote(tmp_path):
    publish_pages(tmp_path, "index.html", "old.html")
    (tmp_path / "site/notes.html").write_text("theirs")
    (tmp_path / "outside").write_text("theirs")
    with open(tmp_path / "site" / publish.MANIFEST, "a") as manifest:
        manifest.write("\n../outside")
    publish_pages(tmp_path, "index.html")
    assert sorted(path.name for path in tmp_path.glob("site/*.html")) == [
        "index.html",
        "notes.html",
    ]
    assert (tmp_path / "outside").exists()

    with pytest.raises(pc.PassChoiceError, match=r"notes\.html was not written by passchoice"):
        publish_pages(tmp_path, "index.html", "notes.html")
    assert (tmp_path / "site/notes.html").read_text() == "theirs"


def test_init_never_replaces_a_students_work(tmp_path):
    assert main(["init", str(tmp_path)]) == 0
    (tmp_path / "03_ptr.ipynb").write_text("my work")
    (tmp_path / "05_glm.ipynb").unlink()
    assert main(["init", str(tmp_path)]) == 0
    assert (tmp_path / "03_ptr.ipynb").read_text() == "my work"
    assert nbformat.read(tmp_path / "05_glm.ipynb", 4).cells


def test_copies_fold_what_the_site_hides_and_link_only_to_each_other(tmp_path):
    main(["init", str(tmp_path)])
    texts = {path: path.read_text(encoding="utf-8") for path in tmp_path.rglob("*.md")}
    for path in tmp_path.rglob("*.ipynb"):
        cells = nbformat.read(path, 4).cells
        texts[path] = "\n".join(cell.source for cell in cells if cell.cell_type == "markdown")
        for cell in cells:
            is_hidden = bool({"hide-input", "remove-input"} & set(cell.metadata.get("tags", [])))
            assert cell.metadata.get("jupyter", {}).get("source_hidden", False) >= is_hidden
    links = {
        (path.parent / link).resolve()
        for path, text in texts.items()
        for link in re.findall(r"\]\(([^):#]+)[)#]", text)
    }
    assert tmp_path / "book/glossary.md" in links
    assert [link for link in links if not (link.is_relative_to(tmp_path) and link.exists())] == []
