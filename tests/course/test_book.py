"""The build itself, on a two-page book. The real chapters are run in test_chapters.py."""

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook
from tiny_match import TinyMatch

import passchoice as pc
from passchoice.cli import main
from passchoice.course import workbook
from passchoice.course.site import book, publish
from passchoice.course.site.execute import run_notebooks

KERNEL = {"kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"}}


@pytest.fixture
def project(tmp_path, monkeypatch):
    """Gives a function that sets the second page's text and code."""
    root = tmp_path / "project"
    for name in ("book", "notebooks"):
        (root / name).mkdir(parents=True)
    (root / "_toc.yml").write_text("format: jb-book\nroot: index\nchapters:\n- file: 01_next\n")
    (root / "_config.yml").write_text("execute: {execute_notebooks: 'off'}\nrepository: {url: ''}")
    monkeypatch.setattr(book, "PROJECT", root)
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
    data, out = TinyMatch().write(tmp_path / "my club's data"), tmp_path / "out"
    command = ["book", "--data", str(data), "--xpass", "0.75", "--out", str(out), "--jobs", "1"]
    project("print('saw', xpass * 2, 'left_behind' in dir())", "[Back](00_introduction.ipynb)")
    assert main(command) == 0
    page = (out / "html/01_next.html").read_text(encoding="utf-8")
    assert "saw 1.5 False" in page and "embeds data from your own folder" in page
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
