"""Seeded tables of choices with a known chance behind each, made without the package's code."""

import numpy as np
import pandas as pd
from scipy.special import expit


def choices(players=400, passes=100, spread=0.0, seed=0, matches=10):
    """`passes` is a count or one a player. `truth` is what the player adds to a pass's chance."""
    rng = np.random.default_rng(seed)
    player = np.repeat(np.arange(players), passes)
    situation = rng.normal(-0.2, 1.0, len(player))
    chance = expit(situation + rng.normal(0, spread, players)[player])
    return pd.DataFrame(
        {
            "player_id": player,
            "match_id": np.arange(len(player)) % matches,
            "suboptimal": rng.random(len(player)) > chance,
            "expected": expit(situation),
            "truth": chance - expit(situation),
        }
    )


def misses(table, target=0.0, low="low", high="high"):
    """The share of intervals that leave the target out."""
    return ((table[low] > target) | (table[high] < target)).mean()
