"""The finished site, as a reader meets it."""

import re
import zipfile
from pathlib import Path

import nbformat
import pytest
from browser.visit import DESKTOP, PHONE, broken_links
from PIL import Image
from playwright.sync_api import expect

from passchoice.course.site.packing import WHEEL_NAME

pytestmark = pytest.mark.slow

TOC = (Path(__file__).parents[2] / "_toc.yml").read_text(encoding="utf-8")
PAGES = [*re.findall(r"(?:root|file): (\S+)", TOC), "search"]
CHAPTERS = [name for name in PAGES if name[0].isdigit()]
ONE_OF_EACH_KIND = ["05_glm", "glossary", "manual/api", "manual/teaching", "search"]
MATHS_DONE = "async () => { await window.MathJax?.startup?.promise; }"

# axe would spend most of its time on the same few colours of code, so each keeps one word.
UNFOLD_CODE = """() => {
  for (const fold of document.querySelectorAll("article details")) fold.open = true;
  const seen = new Set();
  for (const word of document.querySelectorAll("pre span")) {
    if (seen.has(word.className)) word.replaceWith(word.textContent);
    seen.add(word.className);
  }
  document.body.normalize();
}"""


@pytest.mark.parametrize("name", PAGES)
def test_page_is_sound(visit, sample_site, name):
    assert (sample_site / f"{name}.html").stat().st_size < 2_000_000
    reader = visit(sample_site, f"{name}.html")
    page = reader.page
    page.evaluate(MATHS_DONE)
    page.evaluate(UNFOLD_CODE)
    problems = broken_links(sample_site, f"{name}.html") + reader.undescribed()
    problems += [f"bad maths: {text}" for text in page.locator("mjx-merror").all_text_contents()]
    problems += reader.too_wide() + reader.inaccessible()

    # Only colours differ in the dark, and the desktop brings the side bars into view.
    page.set_viewport_size(DESKTOP)
    page.evaluate("document.documentElement.dataset.theme = 'dark'")
    problems += reader.too_wide()
    if name in ONE_OF_EACH_KIND or page.locator(".pc-widget").count():
        problems += reader.inaccessible(["color-contrast", "link-in-text-block"])
    assert problems + reader.errors == []


def test_the_site_follows_a_readers_dark_theme(visit, sample_site):
    page = visit(sample_site, "index.html", theme="dark").page
    expect(page.locator("html")).to_have_attribute("data-theme", "dark")


def test_side_bars_are_accessible_in_the_light(visit, sample_site):
    assert visit(sample_site, "index.html", DESKTOP).inaccessible() == []


def test_first_screen_of_a_phone_asks_the_question_and_shows_a_pitch(visit, sample_site):
    page = visit(sample_site, "index.html").page
    expect(page.get_by_text("went to the right")).to_be_in_viewport(ratio=1)
    expect(page.locator(".pc-heading")).to_be_in_viewport()


def test_game_on_the_first_page_can_be_played_by_thumb(visit, sample_site):
    page = visit(sample_site, "index.html").page
    for _ in range(10):
        boxes = [target.bounding_box() for target in page.locator(".pc-target").all()]
        pitch = page.locator(".pc-pitch").bounding_box()
        for at, box in enumerate(boxes):
            assert min(box["width"], box["height"]) >= 44 - 0.01
            assert 0 <= box["x"] - pitch["x"] <= pitch["width"] - 44
            assert 0 <= box["y"] - pitch["y"] <= pitch["height"] - 44
            for other in boxes[:at]:
                assert abs(complex(box["x"] - other["x"], box["y"] - other["y"])) >= 44
        page.locator(".pc-target").last.click()
        page.locator(".pc-next").click()
    expect(page.locator(".pc-heading")).to_have_text("Pass 1 of 10")


@pytest.mark.parametrize("kind", ["game", "animation", "explorer", "sweep", "finder"])
def test_each_widget_is_in_the_book_and_starts(visit, sample_site, kind):
    mark = f'class="pc-widget pc-{kind}"'
    pages = [path for path in sorted(sample_site.glob("*.html")) if mark in path.read_text("utf-8")]
    assert pages
    widget = visit(sample_site, pages[0].name).page.locator(f"figure.pc-{kind}").first
    expect(widget.locator("input").first).to_be_visible()
    expect(widget.locator("figcaption")).to_contain_text("Simulated data")


def test_the_sample_report_fits_a_phone_and_draws_its_clips(visit, sample_site):
    reader = visit(sample_site, "sample-report.html")
    expect(reader.page.locator("article .pc-pitch")).to_have_count(16)
    assert reader.too_wide() + reader.inaccessible() + reader.errors == []


@pytest.fixture(params=["served", "from disk"])
def either_way(request, visit, sample_site):
    """Opens a page of the site from a server, or as the README advises."""

    def open_page(name):
        reader = visit(sample_site, name, DESKTOP)
        if request.param == "from disk":
            reader.page.unroute_all()
            reader.page.goto(f"{sample_site.as_uri()}/{name}")
        return reader

    return open_page


def test_search_lands_on_a_definition_and_quotes_prose(either_way):
    reader = either_way("index.html")
    page, results = reader.page, reader.page.locator("ul.search li")
    page.keyboard.press("Control+k")
    for term in ["overreach", "xPass", "random intercept"]:
        page.keyboard.type(f"{term}\n")
        anchor = f"glossary.html#term-{term.lower().replace(' ', '-')}"
        expect(results.first.locator("a")).to_have_attribute("href", anchor)
        excerpts = results.locator("p.context").all_inner_texts()
        assert sum(term.lower() in text.lower() for text in excerpts) >= 2
        assert not [text for text in excerpts if "skip_bad = " in text or "Show the" in text]
        page.locator(".bd-search-container input").select_text()
    results.first.locator("a").click()
    expect(page.locator("dt:target")).to_have_text("Random intercept")
    expect(page.locator("dt:target + dd")).to_be_in_viewport()
    assert reader.errors == []


def test_search_keeps_a_query_as_text_and_clear_of_the_magnifier(visit, sample_site):
    reader = visit(sample_site, "search.html?q=<img src=x>(*[zzz")
    box = reader.page.locator(".bd-search-container")
    expect(box.get_by_role("status")).to_contain_text("No section")
    glass, field = (box.locator(part).bounding_box() for part in ("i.fa-solid", "input"))
    assert glass["x"] + glass["width"] <= field["x"]
    assert reader.errors + reader.inaccessible() == []


def test_a_terms_first_use_in_a_chapter_leads_to_its_entry(visit, sample_site):
    terms = visit(sample_site, "05_glm.html").page.locator("a.pc-term")
    anchors = terms.evaluate_all("links => links.map((link) => link.hash)")
    assert len(anchors) == len(set(anchors)) and "#term-odds-ratio" in anchors
    assert "#term-open" not in anchors  # an everyday word, which this chapter does not define


def test_search_highlights_leave_a_widget_whole(visit, sample_site):
    page = visit(sample_site, "search.html?q=pass").page
    page.locator("ul.search a[href^='index.html']").first.click()
    expect(page.locator("article section h1 .highlighted")).to_be_visible()
    assert page.locator(".pc-pitch").bounding_box()["height"] > 300


def test_sweeps_slider_stays_on_a_phones_screen_and_covers_nothing(visit, sample_site):
    widget = visit(sample_site, "12_thresholds.html").page.locator(".pc-sweep")
    slider, totals = (widget.locator(part).bounding_box() for part in [".pc-sticky", ".pc-stats"])
    assert slider["y"] + slider["height"] <= totals["y"] + 1
    widget.locator(".pc-ranks").scroll_into_view_if_needed()
    expect(widget.locator(".pc-ranks")).to_be_in_viewport(ratio=0.9)
    expect(widget.get_by_role("slider")).to_be_in_viewport(ratio=1)


def test_maths_is_typeset_from_the_sites_own_files(visit, sample_site):
    reader = visit(sample_site, "05_glm.html")
    reader.page.evaluate(MATHS_DONE)
    expect(reader.page.locator("div.math mjx-container").first).to_be_visible()
    assert reader.errors == []


def test_every_download_saves_a_file(either_way, sample_site):
    page = either_way("03_ptr.html").page
    if page.url.startswith("file:") and page.context.browser.browser_type.name == "firefox":
        pytest.skip("Firefox saves them, but does not report a download by a page on disk")

    def saved(link, name):
        with page.expect_download() as download:
            link.click()
        assert download.value.suggested_filename == name
        return download.value.path()

    def in_menu(text):
        page.get_by_label("Download this page").click()
        return page.locator(".dropdown-download-buttons a", has_text=text)

    chapter = nbformat.read(saved(in_menu(".ipynb"), "03_ptr.ipynb"), 4)
    assert any("pc.load_passes" in cell.source for cell in chapter.cells)
    link = page.get_by_role("link", name="this chapter’s exercise notebook")
    exercises = nbformat.read(saved(link, "03_ptr_exercises.ipynb"), 4)
    assert any("YOUR CODE HERE" in cell.source for cell in exercises.cells)
    assert zipfile.is_zipfile(saved(in_menu(".whl"), WHEEL_NAME))
    for name in CHAPTERS:
        assert f'href="_sources/{name}.ipynb"' in (sample_site / f"{name}.html").read_text("utf-8")


def test_a_phones_drawer_closes_on_the_section_that_was_picked(visit, sample_site):
    page = visit(sample_site, "03_ptr.html").page
    page.locator(".header-article-items .secondary-toggle").click()
    link = page.locator(".bd-sidebar-secondary a[href='#key-ideas']")
    link.click()
    expect(link).not_to_be_in_viewport()
    expect(page.locator("#key-ideas h2")).to_be_in_viewport()


def test_a_dark_page_prints_dark_on_white(visit, sample_site):
    page = visit(sample_site, "03_ptr.html", theme="dark").page
    ink = "getComputedStyle(document.querySelector('article section p')).color"
    page.evaluate(f"addEventListener('beforeprint', () => (window.printed = {ink}))")
    page.pdf(page_ranges="1")
    on_paper, on_screen = (re.findall(r"\d+", page.evaluate(one)) for one in ("printed", ink))
    assert max(map(int, on_paper)) < 100 < min(map(int, on_screen))


@pytest.mark.parametrize("name", ["index", "03_ptr", "manual/quick-start"])
def test_shared_link_has_a_preview(visit, sample_site, name):
    page = visit(sample_site, f"{name}.html").page

    def tag(field):
        return page.locator(f"meta[property='og:{field}']").get_attribute("content")

    assert page.title().startswith(tag("title"))
    assert len(tag("description")) > 20
    with Image.open((sample_site / name).parent / tag("image")) as image:
        assert image.size == (int(tag("image:width")), int(tag("image:height")))


def test_menu_of_a_phone_works_by_keyboard(visit, sample_site):
    page = visit(sample_site, "index.html", PHONE).page
    chapter = page.locator(".bd-sidebar-primary a[href='01_decision.html']")
    expect(chapter).not_to_be_in_viewport()
    page.locator(".header-article-items .primary-toggle").press("Enter")
    expect(chapter).to_be_in_viewport()
    expect(page.locator(".bd-sidebar-primary :focus")).to_have_count(1)  # the theme moves it there
    chapter.press("Enter")
    expect(page).to_have_url(re.compile("01_decision.html$"))


def test_set_up_is_one_fold_that_opens_by_keyboard(visit, sample_site):
    page = visit(sample_site, "03_ptr.html").page
    fold = page.locator("details", has_text="Show the set-up")
    expect(fold.locator("pre").first).to_be_hidden()
    fold.locator("summary").press("Enter")
    expect(fold.locator("pre")).to_contain_text(["xpass = 0.68", "pc.open_chapter"])
    expect(fold.locator("pre").first).to_be_visible()


@pytest.mark.parametrize(("motion", "fades"), [("reduce", False), ("no-preference", True)])
def test_folds_fade_in_only_for_those_who_accept_motion(visit, sample_site, motion, fades):
    page = visit(sample_site, "03_ptr.html", motion=motion).page
    unfold = """() => {
      for (const fold of document.querySelectorAll("article details")) fold.open = true;
      return document.querySelector("article").getAnimations({ subtree: true }).length > 0;
    }"""
    assert page.evaluate(unfold) == fades
