"""The report on one match."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from passchoice.data.dataset import Dataset
from passchoice.data.schema import KICK_OFF_MINUTE, Id
from passchoice.errors import TooLittleData
from passchoice.markup import Text
from passchoice.plots import card, style
from passchoice.plots.offered import clock_seconds
from passchoice.ratings.expectation import expected_for
from passchoice.ratings.intervals import Luck
from passchoice.reports import patterns
from passchoice.reports.decisions import Decisions, state, zone
from passchoice.reports.sheet import Sheet, day_of
from passchoice.settings import Settings

COSTLIEST, BEST = 5, 3


def match_sheet(dataset: Dataset, settings: Settings, match_id: Id) -> Sheet:
    """Each team's findings and clips, then when, where and by whom value was left."""
    decisions = Decisions.of(dataset, settings)
    luck = Luck.of(expected_for(decisions.passes, "decision", ["under_pressure"]), "decision")
    rows = luck.rows[luck.rows["match_id"] == match_id]
    if rows.empty:
        raise TooLittleData(f"Match {match_id} has no pass with a frame and a choice to judge.")
    match = dataset.matches.set_index("match_id").loc[match_id]
    teams = {team: rows[rows["team"] == team] for team in (match["home_team"], match["away_team"])}
    score = match[["home_score", "away_score"]]
    result = "v" if score.isna().any() else "{:.0f}–{:.0f}".format(*score)
    day = "" if pd.isna(match["date"]) else day_of(match["date"])
    about = [day, match["competition"], f"{len(rows):,} passing decisions"]
    title = t"{match['home_team']} {result} {match['away_team']}"
    sheet = Sheet(decisions, f"match {match_id}", title, t"{' · '.join(filter(None, about))}")

    costliest = {}
    for team, own in teams.items():
        sheet.heading(t"{team}")
        sheet.findings(*_findings(luck, own))
        costliest[team] = sheet.clips("Costliest decisions", decisions.costliest(own, COSTLIEST))
        sheet.clips("Best decisions", decisions.best(own, BEST))

    sheet.heading("When and where value was left")
    sheet.show(
        _timeline(teams, costliest, match["period_seconds"]),
        caption="A step is a decision that left value, and a number is a clip.",
        alt="Each team's running total of value left, through the match.",
    )
    most = rows["value_lost"].max()
    sheet.show(
        *(card.value_map(own, costliest[team], t"{team}", most) for team, own in teams.items()),
        caption="Where each such pass was played from. A larger circle left more.",
        alt="A pitch with a circle for each pass that left value.",
    )
    sheet.heading("The players")
    for team, own in teams.items():
        sheet.heading(t"{team}", 3)
        caption = "How often each took the best option. One match is a record, not a rating."
        sheet.table(_players(own), {"Goals left": "{:.2f}"}, caption)
    return sheet


def _findings(luck: Luck, own: pd.DataFrame) -> list[Text]:
    if own.empty:
        return ["None of their passes could be judged."]
    is_own = luck.rows.index.to_series().isin(own.index)
    in_match = luck.rows["match_id"] == own["match_id"].iloc[0]
    pressed = luck.rows["under_pressure"].eq(True)
    rival = patterns.contrast(luck, is_own, in_match & ~is_own, {"": in_match})["claim"].sum()
    nerve = patterns.contrast(luck, is_own & pressed, is_own & ~pressed, {"": is_own})[
        "claim"
    ].sum()
    than = ["not clearly better or worse", "clearly better", "clearly worse"]

    left = own["value_lost"].groupby(zone(own), observed=False).sum()
    took = (
        own["took_top"].groupby(pressed).agg(["sum", "size"]).reindex([True, False], fill_value=0)
    )
    return [
        t"""They took the best option in **{own["took_top"].mean():.0%}** of {len(own):,} decisions.
        Allowing for the options on offer, their choices were {than[int(rival)]} than their
        opponents'.""",
        t"""The value left adds up to **{left.sum():.2f} of a goal**, with the largest share
        ({left.max() / (left.sum() or 1):.0%}) in the {left.idxmax().lower()}.""",
        t"""Under pressure they took the best option **{took["sum"][True]:,} times in
        {took["size"][True]:,}**, and when free {took["sum"][False]:,} in {took["size"][False]:,}.
        Allowing for the options left, their choices under pressure were {than[int(nerve)]}.""",
    ]


def _timeline(teams: dict, costliest: dict, lengths: tuple[float, ...]) -> Figure:
    """The halves follow each other, so that added time does not overlap the next."""
    starts = np.cumsum([0, *lengths]) / 60
    fig, ax = style.figure(3.4)
    for (team, own), line in zip(teams.items(), ["-", "--"], strict=True):
        own = own.sort_values(["period", "frame"])
        clock = own["time"].map(clock_seconds).astype(float) / 60
        minute = clock - own["period"].map(KICK_OFF_MINUTE) + starts[own["period"] - 1]
        total = own["value_lost"].cumsum()
        (drawn,) = ax.step([0, *minute], [0, *total], line, where="post", label=style.literal(team))
        disc = {"boxstyle": "circle,pad=0.15", "fc": "white", "ec": drawn.get_color()}
        for at, clip in costliest[team]["clip"].items():
            ax.text(minute[at], total[at], clip, size=9, ha="center", va="center", bbox=disc)
    ticks = {
        start + minute: KICK_OFF_MINUTE[half] + minute
        for half, (start, seconds) in enumerate(zip(starts, lengths, strict=False), 1)
        for minute in range(0, min(int(seconds / 60), 45 if half < 3 else 15), 15)
    }
    ax.set_xticks(list(ticks), list(ticks.values()))
    ax.set(xlabel="Minute", ylabel="Value left (goals)")
    ax.legend(ax.lines, [style.literal(team) for team in teams], loc="upper left")
    return fig


def _players(own: pd.DataFrame) -> pd.DataFrame:
    def record(took: pd.Series) -> str:
        return f"{took.sum()} of {len(took)}"

    players = own.groupby("player_id")
    table = own["took_top"].groupby([own["player_id"], state(own)]).agg(record).unstack()
    table = table.reindex(columns=["Free", "Under pressure"])
    table["Goals left"] = players["value_lost"].sum()
    table = table.loc[players.size().sort_values(ascending=False, kind="stable").index]
    return table.rename(index=players["player_name"].last()).rename_axis("Player")
