"""You make the call: the reader picks the pass, and is judged as the player was."""

import random
from itertools import chain, zip_longest
from typing import Any

import numpy as np
import pandas as pd

from passchoice import ptr
from passchoice.columns import modelled
from passchoice.data.dataset import Dataset
from passchoice.data.tracking import FPS
from passchoice.options import load_options
from passchoice.passes import load_passes
from passchoice.plots.widgets import scene
from passchoice.plots.widgets.widget import Widget, build, records, sentence
from passchoice.scenes import Move, load_moves
from passchoice.settings import Settings

ROUNDS = 10
SECONDS = 2.5  # of film on each side of the pass
CLEAR_LEAD = 0.004  # in xThreat: a best option this far ahead can be seen to be the best
MOST_MATCHES = 40  # enough to choose from, and a season would only be slower
CAPTION = (
    "Pick the most threatening teammate whom a pass would probably reach. These situations were "
    "selected for the game, so the players' score here is not their usual rate."
)


def make_the_call(
    dataset: Dataset, settings: Settings | None = None, caption: str = CAPTION
) -> Widget:
    """A game of ten moves, each frozen at the pass until the reader picks a teammate."""
    settings = settings or Settings()
    some = dataset.subset(list(dataset.files)[:MOST_MATCHES])
    options = modelled(load_options(some, settings))
    moves = _situations(some, _candidates(load_passes(some, settings), options))
    if not moves:
        return sentence(
            "There is no game to play here: at these settings, the data holds no pass that was "
            "tracked throughout and offered a choice between two realistic options."
        )

    rounds = []
    for move in moves:
        situation = scene.describe(some, move.row, scene.options_of(options, move.row))
        verdicts = _verdicts(some, move.row, settings)
        for option in situation["options"]:
            option |= verdicts[option["player_id"]]
        rounds.append(situation | {"film": scene.film(move)})
    if len(rounds) < ROUNDS:
        caption += f" This data has only {len(rounds)} of the {ROUNDS} that a full game needs."
    data = {"rounds": rounds, "xpass": float(settings.xpass)}
    return build(["pitch", "film", "game"], data, scene.still(rounds[0]), caption, dataset)


def _candidates(passes: pd.DataFrame, options: pd.DataFrame) -> pd.DataFrame:
    """The passes that make a fair question, those with the clearest answer first."""
    tappable = options["open"] & options["x"].notna()
    realistic = options[tappable & options["realistic"]]
    each = options.assign(
        tappable=tappable,
        hidden=(options["chosen"] | options["best"]) & ~tappable,
        runner_up=realistic["xthreat"].mask(realistic["best"]),
    ).groupby(scene.KEY)
    facts = each.agg({"tappable": "sum", "hidden": "any", "runner_up": "max"})
    table = modelled(passes).join(facts.assign(roomy=scene.roomy(options[tappable])), on=scene.KEY)
    table = table[table["hidden"].eq(False) & table["roomy"].eq(True) & table["runner_up"].notna()]
    lead = (table["best_xthreat"] - table["runner_up"]).clip(upper=CLEAR_LEAD)
    interest = lead * np.where(table["tappable"] > 2, 1, 0.25)
    shuffled = interest.sample(frac=1, random_state=0)
    return table.loc[shuffled.sort_values(ascending=False, kind="stable").index]


def _situations(dataset: Dataset, candidates: pd.DataFrame) -> list[Move]:
    """Filmed moves that do not overlap, half of them suboptimal if possible."""
    kinds = [
        load_moves(dataset, passes, ROUNDS, SECONDS, SECONDS)
        for _, passes in candidates.groupby("suboptimal")
    ]
    moves: list[Move] = []
    for move in filter(None, chain(*zip_longest(*kinds))):
        frames = [m.row["frame"] for m in moves if m.row["match_id"] == move.row["match_id"]]
        if all(abs(frame - move.row["frame"]) > 2 * SECONDS * FPS for frame in frames):
            moves.append(move)
    # Open on the most dangerous, and shuffle the rest so that the verdicts follow no pattern.
    moves = sorted(moves[:ROUNDS], key=lambda move: -move.row["best_xthreat"])
    return moves[:1] + random.Random(0).sample(moves[1:], len(moves[1:]))


def _verdicts(dataset: Dataset, row: pd.Series, settings: Settings) -> dict[int, dict[str, Any]]:
    """By player id: how the pass would have been judged had it gone to that teammate."""
    (at,) = dataset.locate(pd.DataFrame([row]))
    offered = ptr.mark_options(dataset.options[dataset.options["pass_row"] == at], settings)
    targets = offered.sort_values("chosen", ascending=False).drop_duplicates("player_id")
    trials = pd.concat(
        [
            offered.assign(pass_row=trial, chosen=offered.index == pick)
            for trial, pick in enumerate(targets.index)
        ],
        ignore_index=True,
    )
    # Which options count is settled already, and must not shift with the reader's pick.
    same_options = settings.replace(definition="published", option_score=None)
    marked = ptr.mark_options(trials, same_options)
    judged = ptr.judge(marked, pd.RangeIndex(len(targets)), same_options)
    verdicts = records(judged[["ptr", "suboptimal", "overreach"]])
    return dict(zip(targets["player_id"], verdicts, strict=True))
