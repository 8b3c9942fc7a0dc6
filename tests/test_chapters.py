"""Every chapter runs, and reads true, on each kind of data. The sample's run is the shared site."""

import copy
import html
import re

import pytest
from kloppy_files import statsbomb_folder
from nbformat.v4 import new_code_cell

from passchoice.course import workbook
from passchoice.course.site.execute import run_notebooks
from passchoice.course.site.render import page_of

pytestmark = pytest.mark.slow

CHAPTERS = workbook.chapters()
STOPS = "The page stops here"
# Nobody looks at these figures, and small ones are quicker to draw.
THUMBNAILS = "import passchoice.page; passchoice.page.DPI = 40"
# So that no chapter can lean on what another imported or left in the helper.
FORGET_HELPER = """import sys
for name in [name for name in sys.modules if name.startswith("passchoice")]:
    del sys.modules[name]
"""


def run(chapters, folder, data, first="", **settings):
    """What each chapter shows, once it is known that none warns or shows a raw value."""
    chapters = copy.deepcopy(chapters)
    for notebook in chapters.values():
        notebook.cells.insert(0, new_code_cell(first + THUMBNAILS))
    pages = {}
    for name, done in run_notebooks(chapters, {"data": str(data), **settings}, folder, 1).items():
        outputs = [output for cell in done.cells for output in cell.get("outputs", [])]
        assert [one.text for one in outputs if one.get("name") == "stderr"] == [], name
        shown = [one.get("text") or "\n".join(map(str, one.data.values())) for one in outputs]
        pages[name] = "\n".join(shown)
        assert str(data) not in pages[name], name
    assert {name: found for name in pages if (found := raw_values(pages[name]))} == {}
    return pages


def raw_values(page):
    """A blank or a template that has reached a computed sentence or a caption."""
    page = re.sub(r"(?s)<script.*?</script>", "", page)
    sentences = " ".join(text for _, text in re.findall(r"(?s)<(p|figcaption)>(.*?)</\1>", page))
    return re.findall(r".{0,40}(?:\bnan\b|<NA>|Template\().{0,20}", html.unescape(sentences))


def lacking(pages, text):
    return [name for name, page in pages.items() if text not in page]


def stopped(pages):
    return [name for name, page in pages.items() if STOPS in page]


def first_match(folder):
    return min((folder / "matches").iterdir())


def test_the_samples_site(sample_site):
    pages = {name: (sample_site / f"{page_of(name)}.html").read_text("utf-8") for name in CHAPTERS}
    assert lacking(pages, "Made from 30 simulated matches") + stopped(pages) == []
    assert [found for page in pages.values() for found in raw_values(page)] == []


def test_the_real_matches(real_data, tmp_path):
    pages = run(CHAPTERS, tmp_path, real_data)
    assert lacking(pages, "Made from 3 matches") + lacking(pages, "partly interpolated") == []
    assert stopped(pages) == []


def test_a_real_match_with_our_own_values(real_data, tmp_path):
    pages = run(CHAPTERS, tmp_path, first_match(real_data), values="own")
    assert lacking(pages, "our own models") + stopped(pages) == []


def test_twenty_minutes_of_plain_tables(real_data, tmp_path):
    if not (real_data / "tables").is_dir():
        pytest.skip(f"the Bundesliga match is not in {real_data / 'tables'}")
    pages = run(workbook.with_exercises(CHAPTERS), tmp_path, real_data / "tables")
    assert lacking(pages, "Made from 1 match") == []
    assert not any("Data: SkillCorner" in pages[name] for name in ("01_decision", "03_ptr"))


def test_a_statsbomb_match_with_a_fresh_helper_for_each_chapter(tmp_path):
    pages = run(workbook.with_exercises(CHAPTERS), tmp_path, statsbomb_folder(), FORGET_HELPER)
    assert lacking(pages, "Data: StatsBomb") + stopped(pages) == []


@pytest.mark.parametrize(
    ("xpass", "seconds"),
    [(0.9, 3.0), (1.0, 1.5)],
    ids=["barely enough", "none"],
)
def test_a_real_match_at_harsh_thresholds(real_data, tmp_path, xpass, seconds):
    settings = {"definition": "published", "xpass": xpass, "min_duration": seconds}
    pages = run(CHAPTERS, tmp_path, first_match(real_data), **settings)
    assert (stopped(pages) == list(CHAPTERS)) == (xpass == 1)
