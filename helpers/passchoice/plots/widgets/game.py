"""You make the call: the reader picks the pass, and is judged as the player was."""

import random
from itertools import chain, zip_longest

import numpy as np
import pandas as pd

from passchoice import ptr
from passchoice.columns import modelled
from passchoice.data.dataset import Dataset
from passchoice.markup import Text
from passchoice.options import load_options
from passchoice.passes import load_passes
from passchoice.plots import offered
from passchoice.plots.offered import KEY
from passchoice.plots.widgets import scene
from passchoice.plots.widgets.widget import Widget, build, joined, sentence
from passchoice.scenes import Move, load_moves
from passchoice.settings import Settings

ROUNDS = 10
SECONDS = 2.5  # of film on each side of the pass
CLEAR_LEAD = 0.004  # in xThreat: a best option this far ahead can be seen to be the best
MOST_OPTIONS = 6
MOST_MATCHES = 40  # enough to choose from, and a season would only be slower
ASKED = ["xthreat", "xpass", "ptr", "suboptimal", "overreach"]
ASKED += ["distance", "forward_gain", "defender_distance"]
CAPTION = (
    "Pick the most threatening teammate whom a pass would probably reach. These situations were "
    "selected for the game, so the players' score here is not their usual rate."
)


def make_the_call(
    dataset: Dataset, settings: Settings | None = None, caption: Text = CAPTION
) -> Widget:
    """A game of ten moves, each frozen at the pass until the reader picks a teammate.

    Every option in it was valued at that frame. Still frames make up for a lack of film.
    """
    settings = settings or Settings()
    some = dataset.subset(list(dataset.files)[:MOST_MATCHES])
    options = modelled(load_options(some, settings))
    options = options[options["open"] | options["chosen"] | options["best"]]
    moves = _situations(some, _candidates(load_passes(some, settings), options))
    if not moves:
        return sentence(
            "There is no game to play here: at these settings, the data holds no clear picture "
            "of a choice between two realistic options."
        )

    verdicts = ptr.verdicts(
        options["xthreat"], options["realistic"], options.groupby(KEY).ngroup(), settings
    )
    options = options.join(verdicts)
    rounds = [scene.describe(some, move, options, [settings.xpass], more=ASKED) for move in moves]
    if len(rounds) < ROUNDS:
        short = t"This data has only {len(rounds)} of the {ROUNDS} that a full game needs."
        caption = joined(caption, short)
    data = {"rounds": rounds, "xpass": offered.bar(settings.xpass)}
    return build(["pitch", "film", "game"], data, scene.still(rounds[0]), caption, dataset)


def _candidates(passes: pd.DataFrame, options: pd.DataFrame) -> pd.DataFrame:
    """The passes that make a fair question, those with the clearest answer first."""
    rivals = options["xthreat"].where(options["realistic"] & ~options["best"])
    facts = options.assign(rivals=rivals).groupby(KEY)["rivals"].agg(runner_up="max", shown="size")
    table = modelled(passes).join(facts, on=KEY)
    table = table[offered.uncrowded(table, options, most=MOST_OPTIONS) & table["runner_up"].notna()]
    lead = (table["best_xthreat"] - table["runner_up"]).clip(upper=CLEAR_LEAD)
    interest = lead * np.where(table["shown"] > 2, 1, 0.25)
    shuffled = interest.sample(frac=1, random_state=0)
    return table.loc[shuffled.sort_values(ascending=False, kind="stable").index]


def _situations(dataset: Dataset, candidates: pd.DataFrame) -> list[Move | pd.Series]:
    """Passes that do not overlap, half of them suboptimal if possible, the filmed ones first."""
    kinds = [passes for _, passes in candidates.groupby("suboptimal")]
    filmed = [load_moves(dataset, passes, ROUNDS, SECONDS, SECONDS, whole=True) for passes in kinds]
    films = [[(move.row, move) for move in moves] for moves in filmed]
    stills = [[(row, row) for _, row in passes.head(ROUNDS).iterrows()] for passes in kinds]
    kept: list[tuple[pd.Series, Move | pd.Series]] = []
    for row, move in filter(None, chain(*zip_longest(*films), *zip_longest(*stills))):
        if not any(offered.overlap(row, other, 2 * SECONDS) for other, _ in kept):
            kept.append((row, move))
    # Open on the most dangerous film, and shuffle the rest so that the verdicts follow no pattern.
    kept = sorted(kept[:ROUNDS], key=lambda one: (one[0] is one[1], -one[0]["best_xthreat"]))
    moves = [move for _, move in kept]
    shuffled = random.Random(0).sample(moves[1:], len(moves[1:]))
    return moves[:1] + sorted(shuffled, key=lambda move: not isinstance(move, Move))
