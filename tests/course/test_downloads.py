"""A notebook from the site, for a reader who has nothing else."""

import os
import re
import subprocess
import sys
import zipfile

import nbformat
import pytest
from tiny_match import TinyMatch

import passchoice as pc
from passchoice.course import workbook
from passchoice.course.site import downloads
from passchoice.course.site.edition import plan_edition
from passchoice.course.site.packing import WHEEL_NAME


def offered(folder, data="sample", url=""):
    downloads.offer(folder, plan_edition(pc.open_dataset(data), pc.Settings()), url)
    return folder / "_sources"


@pytest.fixture(scope="module")
def sources(tmp_path_factory):
    return offered(tmp_path_factory.mktemp("site"))


def cells(path, kind):
    return [cell.source for cell in nbformat.read(path, 4).cells if cell.cell_type == kind]


def links(sources):
    text = "\n".join(one for path in sources.rglob("*.ipynb") for one in cells(path, "markdown"))
    return set(re.findall(r"\]\(<?([^)>]+)", text))


def test_with_no_address_no_link_names_a_file(sources):
    assert [link for link in links(sources) if not link.startswith(("https:", "#"))] == []


def test_with_an_address_links_lead_to_the_site(tmp_path):
    found = links(offered(tmp_path, url="https://example.invalid/book/"))
    pages = ["03_ptr.html", "03_ptr.html#exercises", "glossary.html"]
    assert {f"https://example.invalid/book/{page}" for page in pages} <= found
    assert [link for link in found if not link.startswith(("https:", "#"))] == []


def test_a_download_made_from_a_folder_says_which_line_to_change(tmp_path, monkeypatch):
    data = TinyMatch().write(tmp_path / "club's data")
    path = offered(tmp_path / "site", data) / "03_ptr.ipynb"
    assert str(tmp_path) not in path.read_text(encoding="utf-8")
    _, parameters, check, *_ = cells(path, "code")
    with pytest.raises(FileNotFoundError, match="set data to the full path of the folder club's"):
        exec(f"{parameters}\n{check}", {})
    exec(f"{parameters}\ndata = 'sample'\n{check}", {})
    monkeypatch.chdir(tmp_path)  # beside its folder, it runs as it is
    exec(f"{parameters}\n{check}", names := {})
    assert pc.open_dataset(names["data"]).folder == data.resolve()


def test_the_sites_wheel_is_enough_to_check_an_exercise(sources, tmp_path):
    zipfile.ZipFile(sources / WHEEL_NAME).extractall(tmp_path)
    exercise = workbook.find_exercise("3.1")
    code = cells(sources / "exercises/03_ptr.ipynb", "code")[:4]
    code += ["print(pc.__file__)", exercise.code, exercise.text("check")]
    done = subprocess.run(
        [sys.executable, "-X", "utf8", "-c", "\n".join(code)],
        env=os.environ | {"PYTHONPATH": str(tmp_path)},
        capture_output=True,
        encoding="utf-8",
    )
    assert str(tmp_path) in done.stdout and done.stdout.endswith(": Right.\n"), done
