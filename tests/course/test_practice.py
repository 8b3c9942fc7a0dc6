"""`pc.check` as a student meets it, with answers worked out apart from the solutions."""

import math

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import precision_score, recall_score
from statsmodels.stats.contingency_tables import Table2x2

import passchoice as pc
from passchoice import chapter
from passchoice.course import checking, practice, workbook
from passchoice.markup import plain

SETTINGS = pc.Settings()
PTR = {0.5: 0.08, 0.7: 0.015, 0.9: 0}  # exercise 3.1, on paper


@pytest.fixture(scope="module")
def dataset():
    sample = pc.open_dataset("sample")
    return sample.subset(sorted(sample.files)[:3])


@pytest.fixture
def check(dataset, capsys, monkeypatch):
    monkeypatch.setattr(chapter, "opened_with", SETTINGS)

    def said(number, data=dataset, settings=SETTINGS, **answers):
        pc.check(number, data, settings, **answers)
        return capsys.readouterr().out

    return said


def top_five(table):
    gaps = sorted(table.loc[table["match_id"] == table["match_id"].min(), "ptr"].dropna())
    return sum(gaps[-5:]) / sum(gaps)


def test_answers_worked_on_paper(check):
    assert check("3.1", ptr=PTR) == "✓ ptr: Right.\n"
    assert check("13.1", before=math.e / (math.e + 1), after=math.e / (math.e + 2)).count("✓") == 2
    assert check("7.1", even=0.69, easy=0.952).count("✓") == 2


def test_answers_from_other_libraries(check, dataset):
    rows = pc.modelled(pc.load_passes(dataset))
    table = Table2x2(pd.crosstab(rows["lane_defenders"] > 0, rows["suboptimal"]).to_numpy())
    assert check("5.1", rate_ratio=table.riskratio, odds_ratio=table.oddsratio).count("✓") == 2

    chance = pc.held_out(rows)
    precision, recall = (
        {cut: score(rows["suboptimal"], chance > cut) for cut in (0.5, 0.6)}
        for score in (precision_score, recall_score)
    )
    assert check("8.1", precision=precision, recall=recall).count("✓") == 2


def test_solutions_give_the_reference_values_on_the_real_matches(real_data):
    real = pc.open_dataset(real_data)
    passes = pc.load_passes(real)

    def solved(number):
        return checking.solve(workbook.find_exercise(number).code, real, SETTINGS, passes)

    assert solved("3.2")["short"][0.5] == 371
    assert solved("4.1")["clearance"] == pytest.approx({2: 2.593, 8: 2.593}, abs=5e-4)
    assert solved("11.1")["gap"][0.5] == pytest.approx(569 / 947 - 492 / 942)
    assert solved("16.1")["league"][0.68] == pytest.approx(175 / (942 + 175))


def test_the_answer_follows_the_data_and_the_settings(check, dataset):
    other, strict = dataset.subset([max(dataset.files)]), SETTINGS.replace(xpass=0.9)
    usual = top_five(pc.modelled(pc.load_passes(dataset)))
    assert check("1.1", share=usual)[0] == "✓"
    for data, settings in [(other, SETTINGS), (dataset, strict)]:
        assert check("1.1", data, settings, share=usual)[0] == "✗"
        own = top_five(pc.modelled(pc.load_passes(data, settings)))
        assert check("1.1", data, settings, share=own)[0] == "✓"


def test_the_common_mistakes_are_named(check, dataset):
    passes = pc.load_passes(dataset)
    rows = pc.modelled(passes)
    share = top_five(rows)
    assert "as a fraction" in check("1.1", share=round(100 * share, 1))
    assert "excluded passes" in check("1.1", share=top_five(passes))
    assert "one minus" in check("1.1", share=1 - share)
    assert "without rounding" in check("7.1", easy=0.95)

    ratios = {}
    for width in (2, 8):
        fit = pc.fit_glm(pc.load_passes(dataset, pc.Settings(lane_width=width)))
        ratios[width] = fit.coefficients.loc["lane_defender_distance", "log_odds"]
    log_odds = pd.Series(ratios)
    assert check("5.2", ratio=np.exp(-log_odds))[0] == "✓"
    assert "upside down" in check("5.2", ratio=np.exp(log_odds))
    assert "logarithm" in check("5.2", ratio=log_odds)
    chapter.opened_with = strict = pc.Settings(xpass=0.8)
    assert "default settings" in check("5.2", settings=strict, ratio=np.exp(-log_odds))
    never_reloaded = dict.fromkeys([2, 8], rows["lane_defenders"].mean())
    assert "load the table again" in check("4.1", defenders=never_reloaded)


def test_a_reassigned_setting_is_named_only_when_it_is_the_cause(check, dataset):
    began = SETTINGS.replace(min_duration=1)
    pc.open_chapter(dataset, began)
    share = top_five(pc.modelled(pc.load_passes(dataset, began)))
    said = check("1.1", settings=began.replace(xpass=0.9), share=share)
    assert "xpass=0.9 (it was 0.68)" in said and "min_duration" not in said
    assert "xpass" not in check("1.1", settings=began.replace(xpass=0.9), share=0.123)


def test_a_count_must_be_exact(check, dataset):
    rows = len(pc.load_options(dataset))
    assert check("2.1", right_rows=rows).startswith("✓ right_rows: Right.\n… wrong_rows")
    assert check("2.1", right_rows=rows + 1)[0] == "✗"


@pytest.mark.parametrize(
    "answer",
    [
        pd.Series(PTR).iloc[::-1],
        pd.Series(PTR).to_frame("ptr"),
        {str(bar): value for bar, value in PTR.items()},
        list(PTR.values()),
        np.array(list(PTR.values())),
    ],
)
def test_any_sensible_container_will_do(check, answer):
    assert check("3.1", ptr=answer)[0] == "✓"


def test_a_partly_right_answer_says_where_it_is_wrong(check):
    assert "Not right at 0.7." in check("3.1", ptr=PTR | {0.7: 0.02})
    assert "labelled 0.5, 0.7, 0.9" in check("3.1", ptr={0.5: 0.08})


ODD = [
    *("0.5", b"", True, [], {}, set(), [[1, 2], [3]], {"a": ...}, len, object(), 1j, 10**400),
    *(np.inf, np.nan, pd.NA, pd.NaT, np.ones((2, 2)), iter([1]), pd.DataFrame(), {10**400: 1}),
    *(pd.DataFrame(np.ones((3, 3))), pd.Series(["a"]), pd.Series([1, 2, 3], [0.5, 0.5, 0.5])),
    *(pd.Series([1.0]).mean, pd.Series([1.0]).groupby([0]), dict.fromkeys(PTR, ...)),
]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("answer", ODD, ids=lambda answer: type(answer).__name__)
def test_an_odd_answer_is_marked_wrong_without_an_error(check, answer):
    assert check("3.1", ptr=answer)[0] == check("13.1", before=answer)[0] == "✗"


@pytest.mark.parametrize("blank", [..., None])
def test_a_blank_is_not_answered_yet(check, blank):
    assert check("3.1", ptr=blank) == "… ptr: Not answered yet.\n"


def test_a_wrong_call_is_shown_the_right_one(check, capsys):
    call = 'pc.check("3.1", dataset, settings, ptr=ptr)'
    assert call in check("3.1", rate=0.5) and call in check("3.1", settings=0.8, ptr=PTR)
    pc.check("3.1", PTR)
    assert call in capsys.readouterr().out
    assert "no exercise '3.9'" in check("3.9") and "no exercise None" in check(None)


def test_a_package_without_the_exercises_says_so(check, tmp_path, monkeypatch):
    monkeypatch.setattr(workbook, "NOTEBOOKS", tmp_path)
    assert "has no exercises" in check("3.1", ptr=PTR)


def test_too_little_data_is_a_sentence(check, dataset, monkeypatch):
    said, hopeless, no_lane = [], pc.Settings(xpass=1), pc.Settings(lane_width=0)
    assert check("1.1", settings=hopeless, share=0.5).startswith("? Not checked. Fewer than 30")
    assert check("5.1", settings=no_lane, rate_ratio=np.nan).startswith("? rate_ratio")
    monkeypatch.setitem(vars(pc), "say", said.append)
    for settings in (hopeless, no_lane):
        practice.show_solution("5.1", dataset, settings, pc.load_passes(dataset, settings))
    assert ["too little data" in plain(sentence) for sentence in said] == [True, True]


def test_the_direction_of_a_change_is_computed():
    assert plain(practice.change(0.5, 0.25)) == "falls from **50.0%** to **25.0%**"
    assert plain(practice.change(1, 2, ".0f")) == "rises from **1** to **2**"
    assert plain(practice.change(0.5, 0.50001)) == "stays at **50.0%**"
    assert "cannot be compared" in plain(practice.change(0.5, np.nan))
