"""Every chapter runs: on the sample, on the real matches, on one match, and on its own."""

import subprocess
import sys

import pytest

import passchoice as pc
from passchoice.course.site.execute import run_notebooks
from passchoice.course.workbook import NOTEBOOKS, read_notebooks
from passchoice.paths import SAMPLE

CHAPTERS = read_notebooks(NOTEBOOKS)


def chapter_pages(site):
    names = ["index", *list(CHAPTERS)[1:]]
    return [(site / f"{name}.html").read_text(encoding="utf-8") for name in names]


@pytest.mark.slow
def test_every_page_of_the_sample_site_says_that_it_is_simulated(sample_site):
    for page in chapter_pages(sample_site):
        assert "Made from 30 simulated matches" in page and "The page stops here" not in page
        assert "The helper agrees: False" not in page


@pytest.mark.slow
def test_the_site_builds_from_the_real_matches(real_data, tmp_path):
    command = [sys.executable, "-m", "passchoice", "book", "--data", real_data, "--out", tmp_path]
    result = subprocess.run(command, capture_output=True, encoding="utf-8", errors="replace")
    assert result.returncode == 0 and "Warning from" not in result.stderr, result.stderr
    for page in chapter_pages(tmp_path / "html"):
        assert "Made from 3 matches" in page and "partly interpolated" in page
        assert str(real_data) not in page and "The page stops here" not in page
        assert "The helper agrees: False" not in page


def warnings_in(notebook):
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    return [output.text for output in outputs if output.get("name") == "stderr"]


@pytest.mark.slow
@pytest.mark.parametrize("name", CHAPTERS)
def test_a_chapter_runs_alone_on_one_match(name, tmp_path):
    one = next(iter(pc.open_dataset(SAMPLE).files.values())).match.parent
    done = run_notebooks({name: CHAPTERS[name]}, {"data": str(one)}, tmp_path, jobs=1)
    assert warnings_in(done[name]) == []
    assert len(done[name].cells) == len(CHAPTERS[name].cells)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("xpass", "seconds"),
    [(0.9, 1.5), (0.9, 3.0), (1.0, 1.5)],
    ids=["few passes", "barely enough", "none"],
)
def test_every_chapter_runs_on_one_real_match_at_harsh_thresholds(
    real_data, tmp_path, xpass, seconds
):
    one = sorted((real_data / "matches").iterdir())[0]
    parameters = {
        "data": str(one),
        "definition": "published",
        "xpass": xpass,
        "min_duration": seconds,
    }
    done = run_notebooks(CHAPTERS, parameters, tmp_path, jobs=2)
    assert {name: found for name in done if (found := warnings_in(done[name]))} == {}
