import io

import numpy as np
import pandas as pd
import pytest
from statsmodels.discrete.conditional_models import ConditionalLogit
from tiny_match import A, B, TinyMatch, a_pass, option

import passchoice as pc
from passchoice.models.choice import PASS, Choice, open_choices, share_out
from passchoice.models.choice_scores import (
    chance_of_best,
    held_out_choice,
    mean_interval,
    score_choices,
)
from passchoice.models.choice_terms import FOUR_TERMS, LEAKS, TERMS, columns_for, term_values
from passchoice.simulate import read_truth


def planted(utility, passes=1500, seed=0):
    """Passes of two to four options, chosen by this utility of the columns a and b."""
    rng = np.random.default_rng(seed)
    number = np.repeat(np.arange(passes), rng.integers(2, 5, passes))
    table = pd.DataFrame(rng.normal(size=(len(number), 2)), columns=["a", "b"])
    appeal = utility(table) + pd.Series(rng.gumbel(size=len(table)))
    return table.assign(
        match_id=number % 3,
        event_id=[f"8_{n}" for n in number],
        open=True,
        chosen=appeal == appeal.groupby(number).transform("max"),
    )


def one_pass(**columns):
    return pd.DataFrame({"match_id": 1, "event_id": "8_1", "open": True} | columns)


@pytest.fixture(scope="module")
def options():
    sample = pc.open_dataset("sample")
    return pc.load_options(sample.subset(sample.matches["match_id"].head(3)))


def test_the_extra_geometry_by_hand(tmp_path):
    match = TinyMatch(a_pass(), a_pass(), a_pass())
    table = pc.load_options(match.write(tmp_path)).head(2).set_index("player_id")
    to_a = np.hypot([10, 3, 20, 26], [1, 4, 3, 8])  # the goalkeeper beside him does not count
    assert table.loc[A, "crowding"] == pytest.approx(np.exp(-to_a / 5).sum())
    assert table["defenders_bypassed"].to_dict() == {A: 2, B: 0}
    assert table["carrier_space"].tolist() == [3, 3]
    assert table["teammates_in_front"].tolist() == [0, 0]


@pytest.mark.parametrize(("place", "count"), [((10, 5), 1), ((10, 6), 0), ((25, 0), 0)])
def test_a_teammate_is_in_front_if_nearer_and_within_30_degrees(
    tmp_path, monkeypatch, place, count
):
    import tiny_match

    monkeypatch.setitem(tiny_match.PLACES, B, place)
    table = pc.load_options(TinyMatch(a_pass(), a_pass(), a_pass()).write(tmp_path))
    assert table.loc[table["player_id"] == A, "teammates_in_front"].eq(count).all()


def test_a_target_under_the_option_score_bar_is_not_open(tmp_path):
    spec = a_pass(option(A, 0.05), option(B, 0.01, chosen=True, passing_option_score=0.65))
    folder = TinyMatch(spec, spec, spec).write(tmp_path)
    assert pc.load_options(folder)["open"].all()
    raised = pc.load_options(folder, pc.Settings(option_score=0.7))
    assert raised["open"].tolist() == (~raised["chosen"]).tolist()


def test_chances_by_hand():
    fit = Choice(0, pd.DataFrame({"weight": {"a": np.log(2)}}))
    table = one_pass(a=[0, 1, 2, 9], open=[True, True, True, False])
    assert fit.predict(table).tolist() == pytest.approx([1 / 7, 2 / 7, 4 / 7, 0])
    assert fit.predict(one_pass(a=[0, np.nan, 2])).tolist() == pytest.approx([1 / 7, 2 / 7, 4 / 7])
    assert fit.predict(one_pass(a=[5000, -5000])).tolist() == [1, 0]
    assert fit.predict(one_pass(a=[3], open=False)).tolist() == [1]
    assert fit.predict(table.head(0)).empty


def test_a_weight_by_hand():
    # Of two options, the one with a = 1 is picked 75 times in 100: odds of 3.
    first = np.arange(100) < 75
    table = one_pass(
        event_id=np.repeat(np.arange(100), 2),
        a=[1, 0] * 100,
        chosen=np.column_stack([first, ~first]).ravel(),
    )
    row = pc.fit_choice(table, terms=["a"]).coefficients.loc["a"]
    assert row["weight"] == pytest.approx(np.log(3), abs=1e-3)
    assert row["se"] == pytest.approx(np.sqrt(1 / 75 + 1 / 25), abs=1e-3)


def test_agrees_with_statsmodels():
    table = planted(lambda t: t.a - 0.5 * t.b, passes=300)
    theirs = ConditionalLogit(table["chosen"] * 1, table[["a", "b"]], groups=table["event_id"])
    theirs = theirs.fit(method="newton", disp=False)
    ours = pc.fit_choice(table, terms=["a", "b"]).coefficients
    np.testing.assert_allclose(ours["weight"], theirs.params, rtol=1e-3)
    np.testing.assert_allclose(ours["se"], theirs.bse, rtol=1e-3)


def test_intervals_cover_a_planted_weight_and_a_weight_of_nought():
    covered = []
    for seed in range(100):
        fit = pc.fit_choice(planted(lambda t: 0.8 * t.a, 200, seed), terms=["a", "b"]).coefficients
        covered.append((fit["low"] < [0.8, 0]) & (fit["high"] > [0.8, 0]))
    assert pd.DataFrame(covered).mean().between(0.89, 0.99).all()


def test_recovers_the_samples_choice_rule():
    options = pc.load_options("sample")
    # No modelled pass is an overreach, so those options were never really on offer.
    top = options["xthreat"].where(options["best"]).groupby([options[key] for key in PASS])
    on_offer = options[options["realistic"] | (options["xthreat"] < top.transform("max"))]
    weights = pc.fit_choice(on_offer, terms=FOUR_TERMS).coefficients["weight"]
    truth = read_truth("sample").choice["weight"]
    np.testing.assert_allclose(weights[truth.index], truth, rtol=0.25)


def held_out_gain(table, model, baseline):
    ours = score_choices(table, held_out_choice(table, model, ["a", "b"]))
    return mean_interval(score_choices(table, baseline)["log_loss"] - ours["log_loss"])


def test_trees_find_a_planted_curve_and_add_nothing_to_a_straight_line():
    curved, straight = planted(lambda t: t.a - t.b**2), planted(lambda t: t.a)
    logit = [held_out_choice(table, terms=["a", "b"]) for table in (curved, straight)]
    assert held_out_gain(curved, "boosted", logit[0]).low > 0.05
    assert abs(held_out_gain(straight, "boosted", logit[1]).value) < 0.01


@pytest.mark.parametrize("model", ["logit", "boosted"])
def test_random_choices_cannot_be_predicted(model):
    table = planted(lambda t: 0 * t.a)
    assert held_out_gain(table, model, share_out(table)).low < 0


@pytest.mark.parametrize("model", ["logit", "boosted"])
def test_nothing_but_geometry_reaches_the_model(options, model):
    expected = pc.fit_choice(options, model).predict(options)
    assert np.allclose(expected.groupby([options[key] for key in PASS]).sum(), 1)
    somebody_open = options.groupby(PASS)["open"].transform("any")
    assert expected[somebody_open].gt(0).equals(options["open"][somebody_open])

    rng = np.random.default_rng(0)
    used = [*PASS, "open", "chosen", "excluded", *columns_for(list(TERMS))]
    assert set(used) & set(LEAKS) == {"chosen"}
    noise = {name: rng.permutation(options[name]) for name in options if name not in used}
    scrambled = options.assign(**noise).sample(frac=1, random_state=0)
    for table in (scrambled, options[used]):
        predicted = pc.fit_choice(table, model).predict(table.drop(columns=["chosen", "excluded"]))
        np.testing.assert_allclose(predicted.sort_index(), expected, atol=1e-9)


def test_an_options_terms_do_not_depend_on_who_was_chosen(tmp_path):
    other = a_pass(option(A, 0.05, chosen=True), option(B, 0.01))
    folder = TinyMatch(a_pass(), other, a_pass()).write(tmp_path)
    for definition in ("at-pass", "published"):
        table = pc.load_options(folder, pc.Settings(definition=definition))
        assert table["chosen"].tolist()[:4] == [False, True, True, False]
        values = term_values(table, list(TERMS)).to_numpy()
        np.testing.assert_array_equal(values[:2], values[2:4])


def test_closed_targets_and_excluded_passes_teach_nothing():
    table = planted(lambda t: t.a, 200).assign(excluded=None)
    contrary = planted(lambda t: -5 * t.a, 200).assign(match_id=9)
    junk = [
        contrary.assign(open=~contrary["chosen"]),
        contrary.assign(match_id=8, excluded="short"),
    ]
    fit = pc.fit_choice(pd.concat([table, *junk]), terms=["a"])
    assert fit.passes == 200
    pd.testing.assert_frame_equal(fit.coefficients, pc.fit_choice(table, terms=["a"]).coefficients)


@pytest.mark.parametrize("model", ["logit", "boosted"])
def test_a_held_out_match_is_predicted_from_the_others_alone(options, model):
    rows = open_choices(options)
    held = rows["match_id"] == rows["match_id"].max()
    expected = pc.fit_choice(rows[~held], model).predict(rows[held])
    np.testing.assert_allclose(held_out_choice(options, model)[held], expected)


def test_a_saved_table_gives_the_same_chances(options):
    saved = pd.read_csv(io.StringIO(options.to_csv(index=False)))
    expected = pc.fit_choice(options).predict(options)
    np.testing.assert_allclose(pc.fit_choice(saved).predict(saved), expected, atol=1e-8)


def test_a_constant_term_has_no_weight_and_a_separating_one_a_finite_weight():
    table = planted(lambda t: 1e6 * t.a, 100).assign(b=lambda t: t["match_id"])
    fit = pc.fit_choice(table, terms=["a", "b"])
    assert 5 < fit.coefficients.loc["a", "weight"] < 100
    assert np.isnan(fit.coefficients.loc["b", "weight"])
    assert score_choices(table, fit.predict(table))["named"].all()


@pytest.mark.parametrize(
    ("change", "arguments", "message"),
    [
        (lambda t: t, {"terms": ["option_score"]}, "give the choice away"),
        (lambda t: t, {"terms": []}, "at least one term"),
        (lambda t: t, {"model": "forest"}, "logit or boosted"),
        (lambda t: t.drop(columns="crowding"), {}, "no column named crowding"),
        (lambda t: pd.concat([t, t]), {}, "more than one chosen"),
        (lambda t: t.assign(open=t["open"].where(t.index % 2 == 0)), {}, "`open` must be true"),
        (lambda t: t.assign(event_id=None), {}, "blank"),
        (lambda t: t.head(40), {}, "at least 30"),
        (lambda t: t.head(0), {}, "at least 30"),
    ],
)
def test_bad_input_is_explained(options, change, arguments, message):
    with pytest.raises(pc.PassChoiceError, match=message):
        pc.fit_choice(change(options), **arguments)


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        (pc.Settings(), 0.3 / 0.6),
        (pc.Settings(keep_overreach=True), 0.7),
        (pc.Settings(min_ptr=0.01), 0.55 / 0.6),
    ],
)
def test_the_chance_of_the_best_option_by_hand(settings, expected):
    # Two tied for best, a near miss, an overreach, and one neither realistic nor threatening.
    table = one_pass(
        xthreat=[0.05, 0.05, 0.04, 0.09, 0.01],
        realistic=[True, True, True, False, False],
        chosen=[True, False, False, False, False],
    )
    chance = pd.Series([0.1, 0.2, 0.25, 0.4, 0.05])
    assert chance_of_best(table, chance, settings).tolist() == pytest.approx([expected])


def test_scores_by_hand():
    table = one_pass(event_id=list("aabbbc"), chosen=[True, False, True, False, False, True])
    scored = score_choices(table, pd.Series([0.25, 0.75, 0.4, 0.4, 0.2, 1.0]))
    assert scored["named"].tolist() == [0, 0.5]  # a tie is shared; a lone option is not scored
    assert scored["log_loss"].tolist() == pytest.approx([np.log(4), np.log(2.5)])
    with pytest.raises(pc.DataError, match="a chance for every option"):
        score_choices(table, pd.Series([0.25, 0.75]))
    assert mean_interval([1, 2, 3]) == pytest.approx((2, -0.4841, 4.4841), abs=1e-4)
