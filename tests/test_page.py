import base64
import io

import pandas as pd
import pytest
from bs4 import BeautifulSoup
from PIL import Image
from tiny_match import TinyMatch, a_pass

import passchoice as pc
from passchoice import page
from passchoice.course.grading.answers import read_answers
from passchoice.plots import style

THIRTY = [a_pass()] * 30
NAME = "<script>alert(1)</script> [x](y)"


@pytest.fixture
def shown(monkeypatch):
    outputs = []
    monkeypatch.setattr(page, "display", lambda html: outputs.append(html.data))
    monkeypatch.setattr(page, "credit", "")
    return outputs


def test_names_stay_text(shown):
    pc.say(f"**Best**: {NAME}")
    pc.table(pd.DataFrame({NAME: [NAME]}, index=[NAME]), caption=NAME)
    pc.show(style.figure(1)[0], caption=NAME, alt=f'"{NAME}')
    assert all("<script" not in html and "&lt;script&gt;" in html for html in shown)
    assert "<strong>Best</strong>" in shown[0] and 'alt="&quot;' in shown[2]


@pytest.mark.parametrize("name", ["**Li** `x`", "a**b", "one`tick", "two\n\nlines"])
def test_a_name_in_a_template_or_a_table_is_never_markup(shown, name):
    phrase = t"`{name}`"
    pc.say(t"**{name}** has {0.256:.0%}, and {phrase}")
    pc.table(pd.DataFrame({name: [name]}, index=[name]), caption=t"{name}")
    said, table = (BeautifulSoup(html, "html.parser") for html in shown)
    text = " ".join(name.split())
    assert [tag.text for tag in said.select("p > *")] == [text, text]
    assert said.text == f"{text} has 26%, and {text}"
    assert table.text.count(text) == 4 and not table.select("strong, code")


def test_a_sum_by_hand_that_disagrees_stops_the_notebook(shown):
    pc.agree([0.5, 1], pd.Series([0.5, 1.0]))
    assert "The helper agrees." in shown[0]
    for wrong in ([0.5, 1.001], [0.5, float("nan")], [0.5, 1, 1]):
        with pytest.raises(AssertionError):
            pc.agree(wrong, [0.5, 1])
    with pytest.raises(AssertionError, match="nothing to compare"):
        pc.agree([], [])


def test_tables_are_formatted_for_people(shown):
    pc.table(pd.DataFrame({"n": [12345, 1], "rate": [-0.1234, None]}), {"rate": "{:.1%}"})
    assert all(f">{text}</td>" in shown[0] for text in ("12,345", "−12.3%", "–"))


def test_the_page_says_what_made_it(shown, tmp_path):
    pc.open_chapter("sample", pc.Settings(xpass=0.8))
    pc.table(pd.DataFrame({"n": [1]}))
    assert "simulated matches" in shown[0] and "xPass above 0.8" in shown[0]
    assert "Simulated data" in shown[1]

    TinyMatch(*THIRTY).write(tmp_path)
    (tmp_path / "5_match.json").write_text("{}")
    pc.open_chapter(tmp_path, pc.Settings(), skip_bad=True)
    assert "embeds the data" in shown[2] and "5_match.json has no events" in shown[2]
    assert str(tmp_path) not in shown[2]


def test_a_move_is_turned_to_attack_right_and_can_be_asked_for_whole(tmp_path):
    dataset = pc.open_dataset(TinyMatch(a_pass(period=2), a_pass(period=2)).write(tmp_path))
    passes = pc.load_passes(dataset)
    (move,) = pc.load_moves(dataset, passes, count=2, before=2.5, after=0.5, whole=True)
    assert move.row.event_id == "8_1"
    striker = move.tracking.query("player_id == 2")
    assert len(striker) == 31 and (striker.x == 20).all() and striker.attacking.all()
    assert pc.load_scene(dataset, move.row).set_index("player_id").loc[12, ["x", "y"]].tolist() == [
        23,
        4,
    ]


def test_a_move_that_is_filmed_in_part_is_kept_and_needs_only_the_key(tmp_path):
    dataset = pc.open_dataset(TinyMatch(a_pass(), a_pass()).write(tmp_path))
    keys = pc.load_passes(dataset)[["match_id", "event_id"]]
    first, second = pc.load_moves(dataset, keys, count=2)
    assert (first.row.event_id, first.row.team_id) == ("8_0", 100)
    assert first.tracking.seconds.agg(["min", "max"]).tolist() == [-2, 3]
    assert second.tracking.seconds.agg(["min", "max"]).tolist() == [-3, 0.9]


def test_a_chapter_reuses_the_last_ones_data_until_a_file_changes(shown, tmp_path):
    TinyMatch(*THIRTY).write(tmp_path)
    first = pc.open_chapter(tmp_path, pc.Settings())
    assert pc.open_chapter(str(tmp_path), pc.Settings(xpass=0.8)) is first
    TinyMatch(*THIRTY, a_pass()).write(tmp_path)
    assert len(pc.open_chapter(tmp_path, pc.Settings()).passes) == 31
    TinyMatch(match_id=78).write(tmp_path)
    assert len(pc.open_chapter(tmp_path, pc.Settings()).matches) == 2


def test_a_chapter_with_next_to_no_passes_says_so(shown):
    with pytest.raises(pc.TooLittleData, match=r"leave 0 passes.*looser thresholds"):
        pc.open_chapter("sample", pc.Settings(xpass=1.0))


def test_a_figure_keeps_its_exact_colours_and_reaches_the_marker(shown):
    figure, ax = style.figure(1)
    ax.set(facecolor="#123456", xticks=[], yticks=[])
    pc.show(figure, caption="UklGR is how a WebP begins", alt="Blue")
    cells = [
        {"cell_type": "markdown", "source": "### Question 1"},
        {"cell_type": "code", "source": "", "outputs": [{"data": {"text/html": shown[0]}}]},
    ]
    (url,) = read_answers({"cells": cells}).work["1"].figures
    kind, content = url.split(";base64,")
    image = Image.open(io.BytesIO(base64.b64decode(content)))
    assert kind == f"data:{image.get_format_mimetype()}"
    assert image.getpixel((400, 80)) == (0x12, 0x34, 0x56)
