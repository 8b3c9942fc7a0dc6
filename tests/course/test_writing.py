"""Whatever a student writes reaches the marker, and stays harmless."""

import pytest
from course.classroom import Class, as_file, cells, code, text

from passchoice.course.grading.prose import as_html

PNG = "data:image/png;base64,iVBORw0KGgo" + "A" * 60_000
UNANSWERED = cells("007", words="YOUR ANSWER HERE")
FIRST = text("### Question 1. Count (1 mark)")


@pytest.mark.parametrize(
    "notebook",
    [
        [FIRST, *cells("007"), text("### Question 1 revisited\nFound me.")],
        [FIRST, *cells("007"), text("**Question 1 revisited**"), text("Found me.")],
        [*UNANSWERED, code("# Found\n# me.")],
        [*UNANSWERED, code('"""Found me."""')],
        [*UNANSWERED[:-1], code("**Answer 3.**\n\nFound me.")],
        [*UNANSWERED, code("# Found me.\ncheck_hand_in()")],
        [FIRST, code("x = 1\n# Answer 3: Found me."), *UNANSWERED],
        [FIRST, code("x = 1\n# Found me."), *UNANSWERED],
        cells("007", words=f"![a plot]({PNG}) Found me."),
        cells("007", words=f'<img width="9" src="{PNG}"> Found me.'),
    ],
)
def test_the_marker_sees_all_of_an_answer(tmp_path, notebook):
    term = Class(tmp_path)
    assert term.grade({"a.ipynb": as_file(notebook)})["007"]["to_mark"] == "1"
    page = term.page("answers").partition('<h2 id="quiz_q3">')[2]
    assert "Found me." in " ".join(page.split())
    assert page.count("base64") == page.count(f'src="{PNG}"') == str(notebook).count(PNG)


def test_markdown_and_maths_are_drawn():
    html = as_html(
        "# Why\n**Fewer** options: $\\frac{a}{b} < 1$ costs $5, not $6.\n\n|x|\n|-|\n|1|"
    )
    assert "<strong>Fewer</strong>" in html and "<mfrac>" in html and "<td>1</td>" in html
    assert "costs $5, not $6." in html and "<h1" not in html


@pytest.mark.parametrize(
    "words",
    [
        "<script>seen</script>",
        "<img src=x onerror=seen>",
        "[seen](javascript:x)",
        "![seen](x.png)",
        "[1]: seen",
        r"$\text{<script>seen</script>}$",
        r"$\text{<b onclick=x>seen}$",
        r"$\href{javascript:x}{\text{seen}}$",
        r"$\newcommand{\a}{\a\a}\a seen$",
        r"$$seen \frac{$$",
    ],
)
def test_markup_can_neither_act_nor_hide_words(words):
    html = as_html(words)
    assert "seen" in html
    assert not any(bad in html for bad in ("<script", "<img", "<a", "<b ", 'href="'))
