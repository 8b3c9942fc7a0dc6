import pandas as pd
import pytest
from tiny_match import TinyMatch, a_pass, option

import passchoice as pc
from passchoice.cli import main
from passchoice.export import as_text, check_destination, write_table
from passchoice.passes import COLUMNS
from passchoice.paths import PROJECT

FIRST_RELEASE = """
match_id event_id date competition period time frame frame_start team_id team opponent_id opponent
player_id player_name position ptr suboptimal overreach excluded options realistic_options
target_player_id target_x target_y chosen_xthreat chosen_xpass best_player_id best_x best_y
best_xthreat best_xpass carrier_x carrier_y duration carrier_defender_distance dangerous_options
line_break_options best_distance best_defender_distance best_defenders_within_5m lane_defenders
lane_defender_distance unit_spread organised_defense inside_defensive_shape pressure pressing
counter_press recovery_press position_group game_state unit_size phase completed lead_to_shot
pitch_length pitch_width
"""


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


@pytest.mark.parametrize("name", ["p.csv", "p.parquet"])
def test_a_pass_table_is_replaced_even_from_the_first_release_and_stays_private(
    folder, tmp_path, name
):
    path = tmp_path / name
    write_table(pc.load_passes(folder)[FIRST_RELEASE.split()], path).chmod(0o600)
    mode = path.stat().st_mode
    check_destination(path)
    assert write_table(pc.load_passes(folder), path).stat().st_mode == mode


@pytest.mark.parametrize("name", ["p.csv", "p.parquet"])
@pytest.mark.parametrize(
    "kind", ["gradebook", "annotated", "binary", "folder", "read-only", "link", "dead link"]
)
def test_nothing_but_a_pass_table_is_replaced(folder, tmp_path, name, kind):
    path, passes = tmp_path / name, pc.load_passes(folder)
    match kind:
        case "gradebook":
            write_table(pd.DataFrame({"student": ["007"], "score": [9]}), path)
        case "annotated":
            write_table(passes.assign(my_notes="look again"), path)
        case "binary":
            path.write_bytes(bytes(range(255, 0, -1)))
        case "folder":
            path.mkdir()
        case "read-only":
            write_table(passes, path).chmod(0o444)
        case "link":
            path.symlink_to(write_table(passes, tmp_path / f"real-{name}"))
        case "dead link":
            path.symlink_to(tmp_path / "nowhere")
    before = path.lstat()
    assert main(["passes", str(folder), "--out", str(path)]) == 1
    assert (path.lstat().st_ino, path.lstat().st_mtime_ns) == (before.st_ino, before.st_mtime_ns)
