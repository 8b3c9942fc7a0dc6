"""Chapter 19 keeps its analysis in its own cells, so these tests run them."""

import numpy as np
import pytest

import passchoice as pc
from passchoice import page
from passchoice.course.workbook import NOTEBOOKS, read_notebooks
from passchoice.simulate import Effects, simulate

pytestmark = [pytest.mark.slow, pytest.mark.filterwarnings("error::RuntimeWarning")]
ALIKE = Effects().without_people()


@pytest.fixture
def run(monkeypatch):
    """Run the chapter, up to the cell that defines `until`, and return its names and its text."""
    (chapter,) = [book for name, book in read_notebooks(NOTEBOOKS).items() if name[:2] == "19"]
    shown = []
    monkeypatch.setattr(page, "display", lambda html: shown.append(html.data))
    monkeypatch.setattr(page, "webp", lambda figure: "")
    monkeypatch.setattr(page, "credit", "")

    def run_chapter(until=None, **parameters):
        names = {}
        for cell in chapter.cells:
            if cell.cell_type == "code" and until not in names:
                exec(cell.source, names)
                names |= parameters
        return names, " ".join(shown)

    return run_chapter


@pytest.fixture(scope="module")
def first(tmp_path_factory):
    return simulate(tmp_path_factory.mktemp("first"), 8, 2, ALIKE)


def test_the_sample_against_the_real_matches(run, real_data):
    names, text = run(data="sample", other=str(real_data))
    assert len(names["second"]) == 942 and len(names["drift"]) == 16
    assert 0.65 < names["aucs"]["Imported"].value < 0.85
    assert "One of the two is simulated" in text and "SkillCorner" in text
    assert "planted" not in text


def test_two_halves_of_one_league_show_no_fault(run, first):
    league = pc.open_dataset(first)
    ids = list(league.files)
    names, _ = run(data=league.subset(ids[::2]), other=league.subset(ids[1::2]))
    assert not names["drift"].clear.any()
    # The half that the model learnt from has as much luck in it as the half that is judged.
    level, slope = names["checks"].itertuples()
    assert abs(level.value) < np.sqrt(2) * (level.high - level.value)
    assert 0.75 < slope.value < 1.1  # a regression fitted on four matches is a little too sure


def test_the_drift_planted_in_the_default_league_is_found(run, first):
    names, text = run(data=first)
    found = names["drift"].loc["recovery_press"]
    assert found.clear and abs(found.log - (-0.6 - ALIKE.recovery_press)) < 2.5 * found.se
    assert "Both are simulated" in text


def test_a_league_that_chooses_better_gets_a_level_above_zero(run, first, tmp_path):
    """Plant it: in a third of the second league's passes, the target is the most threatening."""
    second = pc.open_dataset(simulate(tmp_path, 4, 3, ALIKE))
    options = second.options
    options.loc[(options.pass_row % 3 == 0) & ~options.chosen, "xthreat"] = 0.0
    names, _ = run("checks", data=first, other=second)
    assert names["checks"].loc["level", "low"] > 0.03


def test_no_match_is_in_both_leagues(run, first):
    dataset = pc.open_dataset(first)
    part = dataset.subset(list(dataset.files)[:3])
    for pair, counts in [((dataset, part), (5, 3)), ((part, dataset), (3, 5))]:
        names, _ = run("shared", data=pair[0], other=pair[1])
        ids = [names[league].match_id.unique() for league in ("first", "second")]
        assert tuple(map(len, ids)) == counts and not np.intersect1d(*ids).size
    with pytest.raises(pc.TooLittleData, match="no passes of its own"):
        run(data=first, other=first)
