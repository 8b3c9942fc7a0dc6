"""The report on one player."""

import numpy as np
import pandas as pd

from passchoice import cards
from passchoice.data.dataset import Dataset
from passchoice.data.schema import Id
from passchoice.errors import TooLittleData
from passchoice.markup import Text
from passchoice.plots import card
from passchoice.ratings import role_of
from passchoice.ratings.expectation import expected_for
from passchoice.ratings.intervals import Luck
from passchoice.reports import patterns
from passchoice.reports.decisions import Decisions, state, zone
from passchoice.reports.sheet import Sheet
from passchoice.settings import Settings

COSTLIEST, BEST = 5, 3
LONG = 30.0  # metres


def player_sheet(dataset: Dataset, settings: Settings, player_id: Id) -> Sheet:
    """The player against the others in the same role: card, situations, habits and clips."""
    decisions = Decisions.of(dataset, settings)
    rows, squad = decisions.passes, dataset.players[dataset.players["player_id"] == player_id]
    name, own = squad["player_name"].iloc[-1], rows["player_id"] == player_id
    if not own.any():
        raise TooLittleData(f"{name} made no pass with a frame and a choice in {dataset.label}.")
    roles = role_of(rows).fillna("Player")
    role = roles[own].mode().iloc[0]
    peers, others = (roles == role) & ~own, f"other {role.lower()}s"
    played = dataset.passes.loc[dataset.passes["player_id"] == player_id, "match_id"].nunique()
    about = t"""{role}, {" / ".join(squad["team"].unique())} · {own.sum():,} passing decisions in
    {played:,} of {dataset.label} · against {rows["player_id"][peers].nunique():,} {others}"""
    namesakes = dataset.players.loc[dataset.players["player_name"] == name, "player_id"].nunique()
    sheet = Sheet(decisions, f"player {name}" + f" {player_id}" * (namesakes > 1), t"{name}", about)

    rows = expected_for(expected_for(rows, "decision"), "execution")
    luck = Luck.of(rows, "decision")
    cases = {"All decisions": own | peers}
    for split in (state(rows), zone(rows), rows["phase"]):
        cases |= patterns.levels(split)
    situations = patterns.contrast(luck, own, peers, cases)
    habits = patterns.shares(rows, own, peers, _habits(rows, settings))
    sheet.findings(*_findings(rows, own, peers, others, situations, habits))

    sheet.heading("The card")
    sheet.table(
        _card(rows, own, peers),
        dict.fromkeys(["This player", "The role"], "{:.0%}"),
        "Plain shares, with no allowance for the options on offer.",
    )
    rated = [cards.further(name, rows[own], rows) for name in ("decision", "execution")]
    sheet.table(
        card.ratings(pd.concat(rated, axis=1).iloc[0]),
        {},
        "Against all players who had such passes to make, with the likely luck taken out.",
    )
    if len(situations):
        sheet.heading("By pressure, zone and phase")
        sheet.show(
            patterns.chart(situations, "Value kept, against the role (goals per 100 decisions)"),
            caption=t"""Right of the line is better than {others} with the same options. A bar that
            crosses the line could be luck. Decisions are in brackets, and it takes
            {patterns.FEWEST} to be shown.""",
            alt="The player's decisions against the role's, in each situation, with intervals.",
        )
    if len(habits):
        sheet.heading("Habits")
        sheet.show(
            patterns.chart(habits, "More often than the role (points)"),
            caption="What the player does with the ball, which may be just what is asked.",
            alt="How much more often than the role the player plays each kind of pass.",
        )

    sheet.heading("The clips")
    costliest = sheet.clips("Costliest decisions", decisions.costliest(rows[own], COSTLIEST))
    sheet.clips("Best decisions", decisions.best(rows[own], BEST))
    sheet.show(
        card.value_map(rows[own], costliest, "Where value was left"),
        caption="A larger circle left more, and a number is a clip.",
        alt="A pitch with a circle for each of the player's passes that left value.",
    )
    return sheet


def _habits(rows: pd.DataFrame, settings: Settings) -> dict[str, pd.Series]:
    gain, across = (rows[f"target_{axis}"] - rows[f"carrier_{axis}"] for axis in "xy")
    length = np.hypot(gain, across)
    return {
        "Plays forward": gain > 0.4 * length,
        "Plays back": gain < -0.4 * length,
        "Plays long": length > LONG,
        "Tries the hard pass": rows["chosen_xpass"] <= settings.xpass,
    }


def _card(rows: pd.DataFrame, own: pd.Series, peers: pd.Series) -> pd.DataFrame:
    pressed = rows["under_pressure"].eq(True)
    flags = {
        "Takes the best option": rows["took_top"],
        "…when free": rows["took_top"].where(~pressed),
        "…under pressure": rows["took_top"].where(pressed),
        "Is under pressure": pressed,
        "Completes the pass": rows["completed"],
        "…expected, for its difficulty": rows["chosen_xpass"],
    }
    table = pd.DataFrame(flags).astype(float)
    shares = pd.DataFrame({"This player": table[own].mean(), "The role": table[peers].mean()})
    return shares.rename_axis("How often")


def _findings(
    rows: pd.DataFrame,
    own: pd.Series,
    peers: pd.Series,
    others: str,
    situations: pd.DataFrame,
    habits: pd.DataFrame,
) -> list[Text]:
    if situations.empty:
        return [
            t"""**Too little play to compare with the role**: that takes {patterns.FEWEST} decisions
            by the player, and as many by {others}. The clips still stand."""
        ]
    found: list[Text] = [
        t"Chooses **clearly {word}** than {others} in: {patterns.listed(names)}."
        for word, side in [("better", 1), ("worse", -1)]
        if (names := list(situations.index[situations["claim"] == side].str.lower()))
    ] or [
        t"""The choices are **not clearly better or worse** than those of {others}, overall or in
        any situation."""
    ]

    luck = Luck.of(rows, "execution")
    (strike,) = patterns.contrast(luck, own, peers, {"": own | peers}).itertuples()
    how = [
        "not clearly more or fewer passes than",
        "clearly more passes than",
        "clearly fewer passes than",
    ]
    found.append(t"Completes **{how[int(strike.claim)]}** they would, for passes this hard.")
    clear = patterns.clear_shares(habits, "the role")
    return [*found, t"Habits that stand out: {clear}." if clear else "No habit clearly stands out."]
