"""The report on one team, as its next opponent would want it."""

from contextlib import suppress

import numpy as np
import pandas as pd

from passchoice.data.dataset import Dataset
from passchoice.data.schema import Id
from passchoice.errors import TooLittleData
from passchoice.markup import Text
from passchoice.plots import card
from passchoice.ratings import pressure_gap
from passchoice.ratings.expectation import expected_for
from passchoice.ratings.intervals import Luck
from passchoice.reports import patterns
from passchoice.reports.decisions import Decisions, state, zone
from passchoice.reports.sheet import Sheet
from passchoice.settings import Settings

COSTLIEST, BEST, LEFT_OPEN, MOST_PLAYERS = 5, 3, 5, 14
FORWARD, WIDE = 5.0, 14.0  # metres ahead of the carrier, and from the middle of the pitch
BOX = (16.5, 20.16)  # the penalty area's depth and half its width
# The attack's left is the defence's right.
WITH_BALL = ["In the box", "Forward, on the left", "Forward, in the middle"]
WITH_BALL += ["Forward, on the right", "Across or back"]
WITHOUT = ["In their box", "Down their right", "Through the middle", "Down their left"]
FEWEST_PRESSED = 10  # and as many when free, to be listed


def team_sheet(dataset: Dataset, settings: Settings, team_id: Id) -> Sheet:
    """With the ball, what it overlooks and whom to press; without, what it leaves open."""
    decisions = Decisions.of(dataset, settings)
    rows, squad = decisions.passes, dataset.players[dataset.players["team_id"] == team_id]
    name = squad["team"].iloc[-1]
    attacks, defends = rows["team_id"] == team_id, rows["opponent_id"] == team_id
    if not attacks.any():
        raise TooLittleData(f"{name} made no pass with a frame and a choice in {dataset.label}.")
    about = t"""{squad["match_id"].nunique():,} of {dataset.label} · {attacks.sum():,} passing
    decisions by them, and {defends.sum():,} against them"""
    sheet = Sheet(decisions, f"team {name}", t"{name}", about)

    luck = Luck.of(expected_for(rows, "decision"), "decision")
    cases = {"All decisions": attacks | True}
    cases |= patterns.levels(state(rows)) | patterns.levels(zone(rows))
    situations = patterns.contrast(luck, attacks, ~attacks, cases)
    place = _place(rows["top_x"], rows["top_y"], rows)
    missed = {kind: (~rows["took_top"]).where(place == at) for at, kind in enumerate(WITH_BALL)}
    overlooked = patterns.shares(rows, attacks, ~attacks, missed)
    left_open = patterns.shares(rows, defends, ~defends, _open(decisions))
    players = _pressed(rows, attacks)
    took = t"""They take the best option in **{rows["took_top"][attacks].mean():.0%}** of their
    decisions, and their opponents in {rows["took_top"][defends].mean():.0%}."""
    sheet.findings(
        *[took] * bool(defends.any()), *_findings(situations, overlooked, left_open, players)
    )

    sheet.heading("With the ball")
    if len(situations):
        sheet.show(
            patterns.chart(situations, "Value kept, against other teams (goals per 100 decisions)"),
            caption="""Right of the line is better than other teams with the same options. A bar
            that crosses the line could be luck. Decisions are in brackets.""",
            alt="The team's decisions against other teams', in each situation, with intervals.",
        )
    _shares(
        sheet, overlooked, "Best option", "How often they overlook the best option, by where it is."
    )
    costliest = sheet.clips("What they overlooked", decisions.costliest(rows[attacks], COSTLIEST))
    sheet.clips("Their best decisions", decisions.best(rows[attacks], BEST))
    sheet.show(
        card.value_map(rows[attacks], costliest, "Where they left value"),
        caption="A larger circle left more, and a number is a clip.",
        alt="A pitch with a circle for each of the team's passes that left value.",
    )

    sheet.heading("Whom to press")
    if len(players):
        columns = {"Free": "Free", "Under pressure": "Under pressure", "verdict": "Suffers"}
        sheet.table(
            players.set_index("name")[list(columns)].rename(columns=columns).rename_axis("Player"),
            {},
            """How often each loses the ball. Pressure hurts everybody, so a player suffers “more”
            or “less” only if the drop is clearly unlike other players', for passes as hard.""",
        )
    else:
        sheet.say(t"Nobody has {FEWEST_PRESSED} decisions both under pressure and free.")

    sheet.heading("Without the ball")
    _shares(sheet, left_open, "Forward pass", "How often their opponents have a forward pass on.")
    sheet.clips(
        "The best options that they left open", decisions.left_open(rows[defends], LEFT_OPEN)
    )
    return sheet


def _place(x: pd.Series, y: pd.Series, passes: pd.DataFrame) -> np.ndarray:
    """Which of `WITH_BALL` each option is, by its number. `passes` has a row for each."""
    length, start = passes["pitch_length"].to_numpy(), passes["carrier_x"].to_numpy()
    in_box = (x > length / 2 - BOX[0]) & (y.abs() < BOX[1])
    return np.select([in_box, ~(x - start > FORWARD), y > WIDE, y < -WIDE], [0, 4, 1, 3], 2)


def _open(decisions: Decisions) -> dict[str, pd.Series]:
    """For each kind of place: did the pass have a realistic option there?"""
    options, rows = decisions.options, decisions.passes
    options = options[options["open"] & options["realistic"]]
    passes = decisions.dataset.passes[["pitch_length", "carrier_x"]].iloc[options["pass_row"]]
    place, each = _place(options["x"], options["y"], passes), rows.index.to_series()
    return {kind: each.isin(options["pass_row"][place == at]) for at, kind in enumerate(WITHOUT)}


def _pressed(rows: pd.DataFrame, attacks: pd.Series) -> pd.DataFrame:
    """The busiest players' lost passes, from whoever suffers most under pressure."""
    gaps = pd.DataFrame(columns=["gap", "se", "pressed_passes", "free_passes", "passes"], dtype=int)
    with suppress(TooLittleData):
        gaps = pressure_gap(rows[attacks], league=rows, measure="execution")
    gaps = gaps[gaps[["pressed_passes", "free_passes"]].min(axis=1) >= FEWEST_PRESSED]
    gaps = patterns.claimed(gaps.nlargest(MOST_PLAYERS, "passes").rename(columns={"gap": "value"}))

    own = rows[attacks]
    lost = (~own["completed"]).groupby([own["player_id"], state(own)])
    table = lost.agg(lambda flags: f"{flags.sum():,} of {len(flags):,}").unstack()
    table["name"] = own.groupby("player_id")["player_name"].last()
    verdict = gaps["claim"].map({-1: "more", 0: "not clear", 1: "less"}).rename("verdict")
    return table.join(verdict, how="inner").loc[gaps["value"].sort_values().index]


def _shares(sheet: Sheet, table: pd.DataFrame, kind: str, caption: str) -> None:
    if len(table):
        shown = table[["own", "others"]].set_axis(["This team", "Others"], axis=1)
        shown["Clear?"] = table["claim"] != 0
        sheet.table(shown.rename_axis(kind), dict.fromkeys(shown.columns[:2], "{:.0%}"), caption)


def _findings(
    situations: pd.DataFrame,
    overlooked: pd.DataFrame,
    left_open: pd.DataFrame,
    players: pd.DataFrame,
) -> list[Text]:
    found: list[Text] = [
        t"**With the ball**, their choices are clearly {word} in: {patterns.listed(names)}."
        for word, side in [("better", 1), ("worse", -1)]
        if (names := [name.lower() for name in situations.index[situations["claim"] == side]])
    ] or ["**With the ball**, their choices are not clearly better or worse than other teams'."]

    clear = patterns.clear_shares(overlooked[overlooked["claim"] > 0], "others")
    usual = "no kind of option clearly more often than other teams do"
    found.append(t"**They overlook** {t'the best option when it is {clear}' if clear else usual}.")
    clear = patterns.clear_shares(left_open[left_open["claim"] > 0], "others")
    found.append(t"**They leave open** {t'the pass {clear}' if clear else usual}.")

    names = players["name"][players["verdict"] == "more"].tolist()
    if names:
        return [*found, t"**Press {patterns.listed(names)}**: pressure costs them more than most."]
    return [*found, "**Whom to press:** nobody suffers clearly more from pressure than most do."]
