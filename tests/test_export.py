import pandas as pd
import pytest
from tiny_match import TinyMatch, a_pass, option

import passchoice as pc
from passchoice.cli import main
from passchoice.export import as_text
from passchoice.passes import COLUMNS
from passchoice.paths import PROJECT


@pytest.fixture
def folder(tmp_path):
    match = TinyMatch(a_pass(), a_pass(option(2, 0.05)), shift=(-3.5, 0))
    match.match["players"][0]["short_name"] = '=HYPERLINK("x"), Ø'
    return match.write(tmp_path / "data")


def test_parquet_is_the_table_itself(folder, tmp_path):
    assert (
        main(["passes", str(folder), "--lane-width", "8", "--out", str(tmp_path / "p.parquet")])
        == 0
    )
    expected = pc.load_passes(folder, pc.Settings(lane_width=8))
    pd.testing.assert_frame_equal(pd.read_parquet(tmp_path / "p.parquet"), expected)


def test_csv_keeps_names_as_text_and_numbers_as_numbers(folder, tmp_path):
    assert main(["passes", str(folder), "--out", str(tmp_path / "p.csv")]) == 0
    saved = pd.read_csv(tmp_path / "p.csv")
    assert list(saved) == COLUMNS
    assert saved.player_name[0] == '\'=HYPERLINK("x"), Ø'
    assert (saved.event_id[0], saved.date[0], saved.carrier_x[0]) == ("8_0", "2025-03-01", -3.5)
    assert pc.modelled(saved).suboptimal.tolist() == [True]


def test_only_formulas_get_an_apostrophe():
    assert [as_text(t) for t in ["Saint-Maximin", "+1", " @a", "\tb"]] == [
        "Saint-Maximin",
        "'+1",
        "' @a",
        "'\tb",
    ]


@pytest.mark.parametrize("name", ["p.xlsx", "77_dynamic_events.csv"])
def test_a_wrong_name_is_refused_and_no_input_is_replaced(folder, name):
    before = {path: path.read_bytes() for path in folder.iterdir()}
    assert main(["passes", str(folder), "--out", str(folder / name)]) == 1
    assert {path: path.read_bytes() for path in folder.iterdir()} == before


def test_the_manual_explains_every_column(folder):
    manual = (PROJECT / "book/manual/pass-table.md").read_text(encoding="utf-8")
    assert [
        name for name in [*COLUMNS, *pc.load_options(folder)] if f"`{name}`" not in manual
    ] == []
