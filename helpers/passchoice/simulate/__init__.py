"""A simulated league in SkillCorner's format, with known effects planted in it.

`league` founds the clubs. `play` runs a match with `motion`, `options`, `situation` and `choice`.
`record`, `events`, `tracking` and `files` write it down, and `truth` states what was planted.
"""

from numbers import Integral
from pathlib import Path

import joblib
import numpy as np
import pandas as pd
from tqdm import tqdm

from passchoice.errors import PassChoiceError

from .effects import Effects, Style
from .files import earlier_league, match_files, write_league
from .league import League, fixture, make_league
from .play import Match
from .record import record
from .truth import Truth, describe_truth, read_truth, true_passes

__all__ = ["SAMPLE_SEED", "Effects", "Style", "Truth", "read_truth", "simulate"]

SAMPLE_SEED = 1
MOST_MATCHES = 1000
LARGEST_SEED = 2**32 - 1
FILMED_MATCHES = 6
MOVES_A_MATCH = 4
MATCHES_FOR_PROCESSES = 12  # fewer are played sooner than the processes would start


def simulate(
    out: str | Path,
    matches: int = 30,
    seed: int = SAMPLE_SEED,
    effects: Effects | None = None,
    style: Style | None = None,
    progress: bool = False,
) -> Path:
    """Simulate a league of six clubs, write it to a folder, and return the folder.

    The defaults give the book's sample. A shorter league is the start of a longer one.

    Args:
        out: A new or empty folder, or one that holds only an earlier simulated league, which is
            replaced. Any other folder is refused.
        matches: How many matches to play, up to 1,000. Thirty is a double round robin.
        seed: Another seed gives another league, with its own ids, names and planted effects.
        effects: The sizes of the planted effects.
        style: How the league plays.
        progress: Show a progress bar.
    """
    _check_range("matches", matches, 1, MOST_MATCHES)
    _check_range("seed", seed, 0, LARGEST_SEED)
    out = Path(out).expanduser()
    earlier_league(out)  # refuse before the work, not after it
    league = make_league(int(seed), effects or Effects(), style or Style())
    files: dict[str, bytes] = {}
    passes = []
    pool = joblib.Parallel(-1 if matches >= MATCHES_FOR_PROCESSES else 1, return_as="generator")
    played = pool(joblib.delayed(_play)(league, seed, number) for number in range(matches))
    for its_files, its_passes in tqdm(
        played, "Simulating", matches, unit="match", disable=not progress, leave=False
    ):
        files |= its_files
        passes.append(its_passes)
    write_league(out, files, describe_truth(league, pd.concat(passes, ignore_index=True)))
    return out


def _play(league: League, seed: int, number: int) -> tuple[dict[str, bytes], pd.DataFrame]:
    """One match's files and true passes. It has its own random numbers, so any core can play it."""
    rng, match = np.random.default_rng([seed, 1, number]), fixture(league, number)
    log = record(Match(league, match, rng).play(), rng)
    files = match_files(log, league, match, MOVES_A_MATCH * (number < FILMED_MATCHES), rng)
    return files, true_passes(log, league)


def _check_range(name: str, value: int, least: int, most: int) -> None:
    if not isinstance(value, Integral) or not least <= value <= most:
        raise PassChoiceError(
            f"`{name}` must be a whole number from {least} to {most:,}, not {value!r}."
        )
