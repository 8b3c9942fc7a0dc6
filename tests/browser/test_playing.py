"""Each widget driven in the browser, with what it shows held against the helper's tables."""

import dataclasses
import re

import pandas as pd
import pytest
from browser.visit import DESKTOP
from playwright.sync_api import expect

import passchoice as pc
from passchoice import cards
from passchoice.paths import PACKAGE
from passchoice.plots import widgets
from passchoice.plots.pitch import uncrowded

SETTINGS = pc.Settings(min_passes=40, min_matches=2)
AWKWARD = '</script><b>$x$ <!--<script> \\u003c "Ødegård" & 孙 <img src=x onerror=alert(1)>'
# As on the site: a bar that stays at the top, smooth scrolling, and text on both sides.
IN_A_CHAPTER = """<style>html {{ --pc-header: 48px; scroll-behavior: smooth }}</style>
<header style="position: sticky; top: 0; z-index: 9; height: 48px; background: white"></header>
<article style="margin: 900px 8px">{}</article>"""


@pytest.fixture(scope="module")
def dataset():
    sample = pc.open_dataset("sample")
    return sample.subset(list(sample.files)[:8])


@pytest.fixture(scope="module")
def passes(dataset):
    return pc.load_passes(dataset, SETTINGS)


@pytest.fixture(scope="module")
def move(dataset, passes):
    clear = passes[uncrowded(passes, pc.load_options(dataset, SETTINGS))]
    misses = pc.modelled(clear).query("suboptimal")
    return pc.load_moves(dataset, misses, before=1, after=1, whole=True)[0]


@pytest.fixture(scope="module")
def game(dataset):
    return widgets.make_the_call(dataset)


@pytest.fixture(scope="module")
def tables(dataset):
    return card_tables(dataset)


@pytest.fixture
def play(visit, tmp_path):
    """Opens a widget by itself; afterwards, its scripts must have raised no error."""
    opened = []

    def open_widget(widget, around="<article>{}</article>", **how):
        css = (PACKAGE / "page.css").read_text(encoding="utf-8")
        head = f'<meta charset="utf-8"><title>Widget</title><style>{css}</style>'
        page = f'<!doctype html><html lang="en">{head}{around.format(widget.html)}'
        (tmp_path / "other.html").write_text("<!doctype html><title>Other</title>")
        (tmp_path / "widget.html").write_text(page, encoding="utf-8")
        opened.append(visit(tmp_path, "widget.html", **how))
        return opened[-1]

    yield open_widget
    assert [error for reader in opened for error in reader.errors] == []


def card_tables(dataset):
    passes = pc.load_passes(dataset, SETTINGS.replace(keep_overreach=True))
    ratings = pc.rate(pc.modelled(passes).query("~overreach").assign(expected=0.5), "player_id")
    return cards.player_table(passes, ratings, SETTINGS), cards.costliest_misses(passes)


def number(text):
    return float(re.search(r"[−\d.,]+", text)[0].replace("−", "-").replace(",", ""))


def rounded(value, digits):
    """Python and JavaScript round an exact half differently."""
    return pytest.approx(value, abs=0.5001 * 10**-digits)


def test_animation_plays_when_seen_then_freezes_with_the_options_marked(play, dataset, move):
    page = play(widgets.animate(dataset, move), motion="no-preference").page
    page.wait_for_function("document.querySelector('.pc-play').textContent === 'Pause'")
    expect(page.locator(".pc-play")).to_have_text("Play")
    expect(page.get_by_role("slider")).to_have_attribute("aria-valuetext", "The pass")
    expect(page.locator(".pc-label")).to_have_count(int(move.row["options"]))
    expect(page.locator(".pc-pitch")).to_contain_text(f"xThreat {move.row['best_xthreat']:.2%}")
    expect(page.locator(".pc-arrow")).to_have_count(0)


def test_animation_keeps_still_for_reduced_motion_until_asked(play, dataset, move):
    page = play(widgets.animate(dataset, move, play_on=True)).page
    scrubber, toggle = page.get_by_role("slider"), page.locator(".pc-play")
    page.wait_for_timeout(300)
    assert (toggle.inner_text(), scrubber.input_value()) == ("Play", "10")
    expect(page.locator(".pc-pitch .pc-arrow")).to_have_count(2)

    scrubber.press("Home")
    expect(scrubber).to_have_attribute("aria-valuetext", "−1.0 s")
    expect(page.locator(".pc-pitch .pc-arrow")).to_have_count(0)
    toggle.evaluate("(button) => { button.click(); button.click(); }")
    page.wait_for_timeout(300)
    assert (toggle.inner_text(), scrubber.input_value()) == ("Play", "0")


def test_clip_plays_past_the_pass_without_arrows_and_comes_to_rest_on_it(play, dataset, move):
    page = play(widgets.animate(dataset, move, play_on=True)).page
    scrubber, arrows = page.get_by_role("slider"), page.locator(".pc-pitch .pc-arrow")
    scrubber.press("End")
    expect(scrubber).to_have_attribute("aria-valuetext", "+1.0 s")
    expect(arrows).to_have_count(0)
    scrubber.fill("15")
    page.locator(".pc-play").click()
    expect(scrubber).to_have_attribute("aria-valuetext", "The pass")
    expect(page.locator(".pc-play")).to_have_text("Play")
    expect(arrows).to_have_count(2)


def test_still_frame_shows_what_was_out_of_view(play, dataset, move):
    still = widgets.animate(dataset, move.row, play_on=True)
    x, y = move.row["carrier_x"], move.row["carrier_y"]
    view = f'"view":[[{x - 3},{y - 3}],[{x + 3},{y - 3}],[{x},{y + 3}]]'
    reader = play(widgets.Widget(still.html.replace('"view":[]', view)), motion="no-preference")
    expect(reader.page.locator(".pc-controls")).to_be_hidden()
    expect(reader.page.locator(".pc-pitch .pc-arrow")).to_have_count(2)
    expect(reader.page.locator(".pc-key")).to_contain_text("Out of view")
    shaded = """(name) => {
      const { e: x, f: y } = document.querySelector(`.pc-pitch .pc-mark.pc-${name}`).getCTM();
      return document.querySelector(".pc-pitch .pc-unseen").isPointInFill({ x, y });
    }"""
    assert [reader.page.evaluate(shaded, name) for name in ["carrier", "option"]] == [False, True]


def test_pitch_is_neither_flipped_nor_stretched(play, dataset, move):
    page = play(widgets.animate(dataset, move)).page
    places = page.locator(".pc-pitch .pc-defender").evaluate_all(
        "(marks) => marks.map((mark) => mark.getCTM()).map(({ e, f }) => [e, -f])"
    )
    drawn = [complex(*place) for place in places]
    frame = move.tracking.query("seconds == 0 and not attacking and player_id >= 0")
    true = (frame["x"] + 1j * frame["y"]).tolist()
    scale = abs(drawn[1] - drawn[0]) / abs(true[1] - true[0])
    metres = [(place - drawn[0]) / scale + true[0] for place in drawn]
    assert metres == pytest.approx(true, abs=1)


def test_game_by_keyboard_reveals_each_ptr_and_keeps_score(play, dataset, passes, game):
    reader = play(game)
    page, options = reader.page, pc.load_options(dataset).set_index(["match_id", "event_id"])
    mine = theirs = 0
    page.locator(".pc-heading").focus()
    for situation in game.data["rounds"]:
        key = situation["match_id"], situation["event_id"]
        row, offered = passes.set_index(["match_id", "event_id"]).loc[key], options.loc[[key]]
        expect(page.locator(".pc-target")).to_have_count(int(offered["open"].sum()))
        expect(page.locator(".pc-body")).not_to_contain_text("xThreat")

        page.keyboard.press("Tab")
        shirt = number(page.locator(".pc-target:focus").get_attribute("aria-label"))
        page.keyboard.press("Enter")
        wearers = dataset.players.query(f"match_id == {key[0]} and number == {shirt}")["player_id"]
        pick = offered[offered["player_id"].isin(wearers)].iloc[0]
        forgone = max(row["best_xthreat"] - pick["xthreat"], 0)
        assert number(reader.stat("yours")) == rounded(100 * forgone, 2)
        assert number(reader.stat("played")) == rounded(100 * row["ptr"], 2)
        expect(page.locator(".pc-label")).to_have_count(len(offered))
        expect(page.locator(".pc-target").first).to_be_hidden()
        mine += pick["realistic"] and forgone == 0
        theirs += not row["suboptimal"]
        if situation is not game.data["rounds"][-1]:
            page.keyboard.press("Enter")

    total = len(game.data["rounds"])
    assert reader.stat("score") == f"{mine} of {total}"
    assert reader.stat("players") == f"{theirs} of {total}"
    assert reader.inaccessible() + reader.too_wide() == []


def test_game_plays_on_after_the_call_and_comes_back_to_it(play, game):
    page = play(game, motion="no-preference").page
    page.wait_for_function("document.querySelector('.pc-play').textContent === 'Pause'")
    page.locator(".pc-target").first.click()
    page.wait_for_function("document.querySelector('.pc-controls').textContent.includes('+')")
    expect(page.locator(".pc-label").first).to_be_visible()


@pytest.mark.parametrize("screen", [(360, 600), (1366, 650), (667, 375), (800, 360)], ids=str)
def test_game_keeps_every_option_in_view(play, game, screen):
    width, height = screen
    page = play(game, IN_A_CHAPTER, screen={"width": width, "height": height}).page
    places = []
    for _ in range(4):
        page.locator(".pc-target").first.click()
        expect(page.locator(".pc-next")).to_be_in_viewport(ratio=0.99)
        page.locator(".pc-details tr").last.scroll_into_view_if_needed()
        page.locator(".pc-next").click()
        for target in page.locator(".pc-target").all():
            box = target.bounding_box()
            assert 48 <= box["y"] <= height - box["height"]
        places.append(page.evaluate("scrollY"))
        page.locator(".pc-target").last.click()
        page.locator(".pc-next").click()
        assert page.evaluate("scrollY") == pytest.approx(places[-1], abs=1)


def test_paused_game_keeps_its_rings_on_the_options(play, game):
    page = play(game).page
    page.get_by_role("slider").fill("3")

    def centres(selector):
        boxes = [one.bounding_box() for one in page.locator(selector).all()]
        return sorted(box["x"] + box["width"] / 2 for box in boxes)

    assert centres(".pc-target") == pytest.approx(centres(".pc-pitch .pc-option"), abs=1)
    page.locator(".pc-target").first.click()
    expect(page.locator(".pc-next")).to_be_visible()


def test_back_brings_every_widget_back_as_it_was_left(play, dataset, game, tables):
    made = [game, widgets.threshold_explorer(dataset), widgets.player_finder(dataset, *tables)]
    reader = play(widgets.Widget("".join(one.html for one in made)))
    page = reader.page
    fresh = page.locator(".pc-body").all_inner_texts()
    page.locator(".pc-target").first.click()
    page.locator(".pc-next").click()
    page.locator(".pc-target").last.click()
    page.get_by_label("xPass threshold").press("End")
    page.get_by_label("Minimum passes").fill("30")
    page.get_by_role("button", name="Passes").click()
    page.locator(".pc-players tbody button").first.click()
    left = page.locator(".pc-body").all_inner_texts()
    assert all(before != after for before, after in zip(fresh, left, strict=True))

    page.goto(reader.site + "other.html")
    page.evaluate("setTimeout(() => history.back())")
    for _ in ["from the browser's memory, if it can", "from scratch"]:
        expect(page.locator(".pc-card")).to_have_count(1)
        assert page.locator(".pc-body").all_inner_texts() == left
        expect(page.get_by_label("xPass threshold")).to_have_attribute("aria-valuetext", "95%")
        expect(page.get_by_label("Minimum passes")).to_have_value("30")
        page.reload()


def test_dark_widget_prints_in_ink_on_white(play, game):
    page = play(game, "<script>document.documentElement.dataset.theme = 'dark'</script>{}").page
    body = page.locator(".pc-body")
    expect(body).to_have_css("background-color", "rgb(24, 29, 34)")
    if page.context.browser.browser_type.name == "firefox":
        pytest.skip("Firefox cannot be told to emulate print")
    page.emulate_media(media="print")
    expect(body).to_have_css("background-color", "rgb(255, 255, 255)")
    expect(body).to_have_css("color", "rgb(34, 34, 34)")
    expect(page.locator(".pc-controls")).to_be_hidden()


@pytest.mark.parametrize("definition", ["at-pass", "published"])
def test_explorer_sliders_equal_the_helper(play, dataset, definition):
    settings = pc.Settings(definition=definition, xpass=0.72, lane_width=3.5)
    explorer = widgets.threshold_explorer(dataset, settings)
    reader = play(explorer)
    page, data = reader.page, explorer.data
    bar, lane = page.get_by_role("slider").all()

    def shown(slider):
        return number(slider.get_attribute("aria-valuetext"))

    assert (shown(bar), shown(lane)) == (72, 3.5)
    for at in range(len(data["widths"])):
        lane.fill(str(at))
        table = pc.modelled(pc.load_passes(dataset, settings.replace(lane_width=shown(lane))))
        row = table.set_index(["match_id", "event_id"]).loc[data["match_id"], data["event_id"]]
        assert number(reader.stat("in_lane")) == row["lane_defenders"]
        expect(page.locator(".pc-pitch .pc-lit")).to_have_count(int(row["lane_defenders"]))
        assert number(reader.stat("blocked")) == rounded(
            100 * table["lane_defenders"].gt(0).mean(), 1
        )

    bests = set()
    bar.press("Home")
    for _ in data["steps"]:
        moved = settings.replace(xpass=shown(bar) / 100, lane_width=shown(lane))
        table = pc.load_passes(dataset, moved)
        row = table.set_index(["match_id", "event_id"]).loc[data["match_id"], data["event_id"]]
        judged = pc.modelled(table)
        assert number(reader.stat("passes")) == len(judged)
        assert number(reader.stat("rate")) == rounded(100 * judged["suboptimal"].mean(), 1)
        expect(page.locator(".pc-pitch .pc-option")).to_have_count(int(row["realistic_options"]))
        labels = page.locator(".pc-label text", has_text="xPass").all_text_contents()
        assert sum(number(label) > shown(bar) for label in labels) == row["realistic_options"]
        if row["realistic_options"]:
            assert number(reader.stat("ptr")) == rounded(100 * row["ptr"], 2)
            assert number(reader.stat("in_lane")) == row["lane_defenders"]
            bests.add(page.locator(".pc-pitch .pc-best").get_attribute("transform"))
        else:
            assert reader.stat("best") == "None"
        bar.press("ArrowRight")
    assert len(bests) > 1


def test_sweep_slider_equals_the_sweep(play, dataset):
    sweep = pc.sweep(dataset, "xpass", [0.5, 0.85, 1], SETTINGS)
    widget = widgets.sweep_slider(dataset, sweep)
    reader = play(widget, screen=DESKTOP)
    page, terms = reader.page, [term["predictor"] for term in widget.data["terms"]]
    expect(page.get_by_role("slider")).to_have_attribute("aria-valuetext", "68%")
    for at, value in enumerate([0.5, 0.68, 0.85]):
        page.get_by_role("slider").fill(str(at))
        assert number(reader.stat("passes")) == sweep.summary["passes"][value]
        ratios = sweep.odds_ratios.set_index(["value", "predictor"])["odds_ratio_best"][value]
        cells = page.locator(".pc-ratios td:last-child").all_inner_texts()
        assert list(map(number, cells)) == rounded(ratios[terms].tolist(), 2)
        top = sweep.players[sweep.players["value"] == value].nsmallest(8, "rank")
        names = [f"{rank} {name}" for rank, name in top[["rank", "player_name"]].to_numpy()]
        cells = page.locator(".pc-ranks tbody th").all_inner_texts()
        assert names and [cell.split("\n")[0] for cell in cells] == names

    page.get_by_role("slider").press("End")
    expect(page.locator(".pc-ratios")).to_contain_text("too few passes")
    expect(page.locator(".pc-ranks")).to_contain_text("No player")


def test_finder_filters_sorts_and_never_ranks_below_the_floor(play, dataset, tables):
    players, misses = tables
    page = play(widgets.player_finder(dataset, players, misses, SETTINGS), screen=DESKTOP).page

    def listed():
        while page.get_by_text("Show more").is_visible():
            page.get_by_text("Show more").click()
        return page.locator("tbody button").all_inner_texts()

    def column(name):
        return players.set_index("player_name")[name][listed()]

    ranked = players["ranked"].sum()
    assert 0 < ranked < len(players) == len(listed())
    assert column("shrunk")[:ranked].round(5).is_monotonic_decreasing
    unranked = listed()[ranked:]
    assert set(unranked) == set(players.query("~ranked")["player_name"])
    for order in ["decreasing", "increasing"]:
        page.get_by_role("button", name="Above expected").click()
        assert getattr(column("above_expected")[:ranked].round(5), f"is_monotonic_{order}")
        assert listed()[ranked:] == unranked
    page.get_by_role("button", name="Passes").click()
    assert column("passes").is_monotonic_decreasing

    one = players.nlargest(1, "passes").iloc[0]
    page.get_by_label("Team").select_option(one["team"])
    assert set(listed()) == set(players.query("team == @one.team")["player_name"])
    page.get_by_label("Team").select_option("")
    page.get_by_label("Role").select_option(one["role"])
    page.get_by_label("Minimum passes").fill("30")
    assert set(listed()) == set(players.query("role == @one.role and passes >= 30")["player_name"])
    page.get_by_label("Name").fill(one["player_name"].upper())
    assert one["player_name"] in listed()
    page.get_by_label("Name").fill("nobody")
    expect(page.get_by_role("status")).to_have_text("No player matches.")


@pytest.fixture
def named(dataset, tables):
    """A finder in which nobody can be ranked."""
    names = ["D. Arzani", "N. Botic", "A. Zawada", "Z. Adams", "M. Ødegaard", "S. Papastathopoulos"]
    players = tables[0].head(len(names)).assign(player_name=names, ranked=False)
    return widgets.player_finder(dataset, players, tables[1])


def test_finder_finds_a_name_as_people_type_it(play, named):
    page = play(named).page
    listed = page.locator("tbody button")
    expect(listed).to_contain_text(["Adams", "Arzani", "Botic", "Ødegaard", "Papas", "Zawada"])
    for typed, found in {
        "Daniel Arzani": ["D. Arzani"],
        "arzani, d": ["D. Arzani"],
        "N Botic": ["N. Botic"],
        "N.Botić": ["N. Botic"],
        "odeg": ["M. Ødegaard"],
        "Martin Ødegaard": ["M. Ødegaard"],
        "Tom Arzani": [],
        "Daniel": [],
    }.items():
        page.get_by_label("Name").fill(typed)
        expect(listed).to_have_text(found)


def test_finder_says_why_ratings_cannot_be_sorted(play, named):
    page = play(named).page
    expect(page.get_by_role("button", name="Above expected")).to_be_disabled()
    expect(page.get_by_text("Ratings cannot be sorted")).to_contain_text("100 passes in 5 matches")


def test_finder_keeps_names_whole_on_a_small_phone(play, named):
    reader = play(named, screen={"width": 320, "height": 600})
    for name in reader.page.locator("tbody button").all():
        assert name.bounding_box()["height"] < 30
    assert reader.too_wide() == []


def test_sorting_leaves_a_card_open(play, dataset, tables):
    page = play(widgets.player_finder(dataset, *tables, SETTINGS)).page
    name = page.locator("tbody button").first.inner_text()
    page.locator("tbody button").first.click()
    page.get_by_role("button", name="Shrunken").click()
    assert page.locator("tbody button").first.inner_text() != name
    expect(page.locator(".pc-card")).to_have_attribute("aria-label", f"{name}'s card")


def test_name_opens_the_players_card(play, dataset, tables):
    players, misses = tables
    reader = play(widgets.player_finder(dataset, players, misses, SETTINGS))
    name = reader.page.locator("tbody button").first
    player = players[players["player_name"] == name.inner_text()].iloc[0]
    own = misses[misses["player_id"] == player.name]
    name.press("Enter")
    for share in cards.KINDS:
        assert number(reader.stat(share)) == rounded(100 * player[share], 0)
    expect(reader.page.locator(".pc-card .pc-miss")).to_have_count(len(own))
    first = reader.page.locator(".pc-card .pc-columns tbody tr").first
    for fact in [
        own["opponent"].iloc[0],
        own["time"].iloc[0][:5],
        f"period {own['period'].iloc[0]}",
    ]:
        expect(first).to_contain_text(fact)
    assert reader.inaccessible() + reader.too_wide() == []
    name.press("Enter")
    expect(reader.page.locator(".pc-card")).to_have_count(0)


@pytest.mark.parametrize("scripts", [True, False])
def test_names_from_the_data_stay_text(play, dataset, scripts):
    renamed = dataclasses.replace(
        dataset,
        passes=dataset.passes.assign(player_name=AWKWARD, team=AWKWARD, opponent=AWKWARD),
        options=dataset.options.assign(player_name=AWKWARD),
    )
    move = pc.load_moves(renamed, pc.modelled(pc.load_passes(renamed)))[0]
    made = [
        widgets.animate(renamed, move, caption=AWKWARD),
        widgets.make_the_call(renamed),
        widgets.player_finder(renamed, *card_tables(renamed), SETTINGS),
    ]
    if scripts:
        made += [widgets.threshold_explorer(renamed), widgets.loss_slider(renamed)]
        made.append(widgets.sweep_slider(renamed, pc.sweep(renamed, "xpass", [], SETTINGS)))
    page = play(widgets.Widget("".join(one.html for one in made)), scripts=scripts).page
    if scripts:
        page.locator(".pc-target").first.click()
        page.locator(".pc-players tbody button").first.click()
        page.get_by_label("Name").fill("ødegard")
        expect(page.locator(".pc-players tbody button")).to_have_count(10)

    expect(page.locator(".pc-body")).to_contain_text([AWKWARD] * len(made))
    expect(page.locator("figcaption").first).to_contain_text(AWKWARD)
    expect(page.locator("img")).to_have_count(0)
    expect(page.locator("script")).to_have_count(len(made))
    expect(page.locator(".mathjax_ignore .pc-widget")).to_have_count(len(made))
    expect(page.get_by_text("where scripts can run")).to_have_count(0 if scripts else len(made))


def test_loss_slider_equals_the_helper_and_moves_the_arrow(play, dataset):
    widget = widgets.loss_slider(dataset, pc.Settings(loss_weight=2.5))
    reader = play(widget, screen={"width": 360, "height": 600})
    page, key = reader.page, (widget.data["match_id"], widget.data["event_id"])
    slider, arrows = page.get_by_role("slider"), set()
    expect(slider).to_have_attribute("aria-valuetext", "× 2.5")
    for press, weight in [("Home", 0), ("ArrowRight", 0.25), ("End", 20)]:
        slider.press(press)
        passes = pc.load_passes(dataset, pc.Settings(loss_weight=weight))
        row = passes.set_index(["match_id", "event_id"]).loc[key]
        for tag, value in [("best", row["top_value"]), ("played", row["chosen_value"])]:
            cells = page.locator(".pc-sums tbody tr", has_text=tag).locator("td")
            gain, cost, shown = map(number, cells.all_inner_texts())
            assert shown == rounded(100 * value, 2)
            assert gain - cost == pytest.approx(shown, abs=0.0151)
        lost = passes.query("options > 1")["value_lost"].dropna()
        assert number(reader.stat("picked")) == rounded(100 * lost.eq(0).mean(), 0)
        arrows.add(page.locator(".pc-pitch .pc-best").get_attribute("transform"))
    assert len(arrows) > 1
    assert reader.inaccessible() + reader.too_wide() == []


def test_clips_share_a_page_and_rest_on_their_passes(play, dataset, passes, move):
    lost = pc.fresh(passes[~passes["completed"]], "top").nlargest(1, "value_lost")
    rows = pd.concat([lost, passes.loc[[move.row.name]]])
    figures, assets = widgets.clips(dataset, rows[["match_id", "event_id"]])
    page = play(widgets.Widget("".join(figures[::-1]) + assets), motion="no-preference").page
    filmed, loss = page.locator(".pc-widget").all()
    page.wait_for_timeout(300)
    expect(filmed.get_by_role("slider")).to_have_attribute("aria-valuetext", "The pass")
    expect(loss.locator(".pc-pitch .pc-lost")).to_have_count(1)
    for clip, value in zip([loss, filmed], rows["top_value"], strict=True):
        expect(clip).to_contain_text(f"Value {value:.2%}")
    filmed.get_by_role("button", name="Play").click()
    expect(filmed.get_by_role("button")).to_have_text("Pause")


@pytest.mark.parametrize("rating", ["decision", "execution", "pressure_gap"])
def test_finder_ranks_by_each_rating_and_the_card_shows_it(play, dataset, tables, rating):
    page = play(widgets.player_finder(dataset, *tables, SETTINGS)).page
    top = tables[0].query("ranked").nlargest(1, rating).iloc[0]
    page.get_by_label("Rating").select_option(rating)
    name = page.locator("tbody button").first
    expect(name).to_have_text(top["player_name"])
    name.click()
    shown = page.locator(f".pc-card [data-rating={rating}]").inner_text()
    assert number(shown) == rounded(100 * top[rating], 3 if rating == "decision" else 1)
