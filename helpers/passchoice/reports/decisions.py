"""The passes that a report judges, which of them make its clips, and what it says of each."""

from dataclasses import dataclass
from string.templatelib import Template

import numpy as np
import pandas as pd

from passchoice import ptr, quality
from passchoice.columns import fresh
from passchoice.data.dataset import Dataset
from passchoice.data.schema import UNNAMED
from passchoice.offers import offers
from passchoice.options import load_options
from passchoice.passes import load_passes
from passchoice.plots import offered
from passchoice.scenes import load_scene
from passchoice.settings import Settings

COSTLY, BEST, OPEN = "costly decision", "best decision", "option left open"
LEAST_GAP = 0.0001  # the pictures' last digit: two options any closer look the same
SAME_MOVE = 8.0  # seconds within which two passes would make the same clip


@dataclass(frozen=True)
class Decisions:
    """Every pass that was a decision, with the `options` that it had."""

    dataset: Dataset
    settings: Settings
    passes: pd.DataFrame
    options: pd.DataFrame

    @classmethod
    def of(cls, dataset: Dataset, settings: Settings) -> Decisions:
        """Keep the passes made with the feet in open play, in a frame that shows a choice."""
        passes, facts = load_passes(dataset, settings), dataset.passes
        options = offers(dataset, settings)
        options = options[ptr.stands_for_teammate(options)]
        order = options.sort_values(["expected_value", "chosen"], ascending=False, kind="stable")
        place = order.groupby("pass_row").cumcount()
        top, second = (order[place == n].set_index("pass_row") for n in (0, 1))
        passes = passes.assign(
            top_x=top["x"],
            top_y=top["y"],
            top_xpass=top["xpass"],
            margin=top["expected_value"] - second["expected_value"],
            second_valued_ago=second["seconds_since_valued"].mask(second["chosen"], 0.0),
            took_top=passes["value_lost"] < LEAST_GAP,
        )
        in_play = facts["tracked"] & facts["matched"] & ~facts["header_or_hand"]
        had_choice = passes["value_lost"].notna() & (passes["options"] > 1)
        return cls(dataset, settings, passes[in_play & ~facts["disruption"] & had_choice], options)

    def costliest(self, rows: pd.DataFrame, count: int) -> pd.DataFrame:
        """The passes that gave up most, against a teammate who is there in the frame."""
        rows = fresh(rows[~rows["took_top"]], "top").dropna(subset=["top_x", "target_x"])
        return self._clips(rows.sort_values("value_lost", ascending=False), count, COSTLY)

    def best(self, rows: pd.DataFrame, count: int) -> pd.DataFrame:
        """The passes to a realistic top option that was furthest ahead of the next."""
        is_sound = (rows["value_lost"] == 0) & (rows["chosen_xpass"] > self.settings.xpass)
        rows = fresh(rows[is_sound & (rows["margin"] >= LEAST_GAP)], "second")
        return self._clips(rows.sort_values("margin", ascending=False), count, BEST)

    def left_open(self, rows: pd.DataFrame, count: int) -> pd.DataFrame:
        """The passes at which the most valuable option was on, whether or not it was taken."""
        rows = fresh(rows[rows["top_xpass"] > self.settings.xpass], "top")
        rows = rows.dropna(subset=["top_x", "target_x"])
        return self._clips(rows.sort_values("top_value", ascending=False), count, OPEN)

    def _clips(self, ordered: pd.DataFrame, count: int, kind: str) -> pd.DataFrame:
        """The first few that are separate moves and that nothing contradicts, with their words."""
        clips: list[pd.Series] = []
        for _, row in ordered.iterrows():
            if len(clips) == count:
                break
            if not (any(offered.overlap(row, one, SAME_MOVE) for one in clips) or self._doubt(row)):
                clips.append(row)
        table = ordered.loc[[clip.name for clip in clips]]
        if table.empty:
            return table
        options = load_options(self.dataset.subset(table["match_id"].unique()), self.settings)
        told = pd.DataFrame([self._told(row, options) for row in clips], table.index)
        about = table["opponent" if kind == OPEN else "team"]
        return table.join(told).assign(kind=kind, about=about)

    def _doubt(self, row: pd.Series) -> bool:
        """Did the provider value the better option in this very frame, and find it no better?"""
        if row["took_top"] or not self.dataset.has_values:
            return False
        theirs = self.dataset.valued(Settings()).options
        theirs = theirs.iloc[slice(*theirs["pass_row"].searchsorted([row.name, row.name + 1]))]
        value = quality.expected_value(theirs, self.settings.loss_weight)
        better = (theirs["player_id"] == row["top_player_id"]) & ~offered.is_stale(theirs)
        return bool(value[better].max() <= value[theirs["chosen"]].max())

    def _told(self, row: pd.Series, options: pd.DataFrame) -> dict[str, object]:
        """A clip's words, from the same options and shirts as its picture."""
        options = offered.pictured(options, row, "value")
        names, shirts = (
            options["player_name"],
            offered.shirts(options, load_scene(self.dataset, row)),
        )
        options = options.assign(
            who=names.where(names != UNNAMED, "teammate") + " (" + shirts + ")"
        )
        chosen = options[options["chosen"]].iloc[0]
        rival = options[~options["chosen"]].nlargest(1, "expected_value").iloc[0]

        pressed = ", under pressure," if row["under_pressure"] else ""
        lost = "" if row["completed"] else ", and lost the ball"
        words = t"""**{row["player_name"]}**{pressed} chose **{chosen["who"]}**,
        {_pass(chosen)}{lost}. """
        if row["value_lost"] == 0:
            words += (
                t"Nothing was better: the next best, {rival['who']}, was worth {_worth(rival)}."
            )
        else:
            words += t"The better ball was to **{rival['who']}**, {_pass(rival)}."
        score = [row["team_score"], row["opponent_score"]]
        return {
            "words": words,
            "chosen": chosen["who"],
            "better": rival["who"] if row["value_lost"] else "",
            "score": "" if pd.isna(score).any() else "{:.0f}–{:.0f}".format(*score),
        }


def zone(rows: pd.DataFrame) -> pd.Series:
    """The third of the pitch that each pass was played from."""
    thirds = ["Own third", "Middle third", "Final third"]
    return pd.cut(rows["carrier_x"] / rows["pitch_length"], [-9, -1 / 6, 1 / 6, 9], labels=thirds)


def state(rows: pd.DataFrame) -> pd.Series:
    """Each pass's pressure, in words."""
    return rows["under_pressure"].map({False: "Free", True: "Under pressure"})


def _pass(option: pd.Series) -> Template:
    ahead = option["forward_gain"] / max(option["distance"], 0.1)
    way = np.select([ahead > 0.4, ahead < -0.4], ["forward", "back"], "across").item()
    return t"{option['distance']:.0f} metres {way}, worth {_worth(option)}"


def _worth(option: pd.Series) -> str:
    return f"{option['expected_value']:z.2%}"
