"""Seeded pass tables with known effects, made without any of the package's code."""

import numpy as np
import pandas as pd
from scipy.special import expit

SLOPES = {
    "duration": 0.30,
    "carrier_defender_distance": -0.05,
    "dangerous_options": 0.10,
    "line_break_options": 0.0,
    "best_distance": 0.33,
    "best_defender_distance": -0.60,
    "best_defenders_within_5m": 0.16,
    "lane_defenders": 0.25,
    "lane_defender_distance": -0.32,
    "unit_spread": -0.13,
}
FLAG_EFFECTS = {
    "organised_defense": 0.16,
    "inside_defensive_shape": 0.0,
    "pressure": -0.10,
    "pressing": -0.18,
    "counter_press": 0.0,
    "recovery_press": -0.33,
}
ROLES = np.array(["centre_back", "wide_back", "midfield", "winger", "forward"])


def surface(x, y):
    """Highest centrally in the own half, and falling steeply at the opponents' goal."""
    own_half = np.exp(-(((x + 15) / 28) ** 2) - (y / 22) ** 2)
    goal = np.exp(-(((x - 52) / 20) ** 2) - (y / 22) ** 2)
    return 0.6 * own_half - 1.6 * goal


def planted_passes(count=5000, players=100, player_sd=0.3, team_sd=0.0, matches=15, seed=0):
    # RandomState's stream is frozen, so stored answers hold for every version of NumPy.
    random = np.random.RandomState(seed)
    busy = random.gamma(2, size=players)
    player = random.choice(players, count, p=busy / busy.sum())
    role, team = player % 5, random.randint(20, size=count)
    # As in real matches, role sets location, and location sets how much room there is.
    x = 104 * random.beta(2 + 0.6 * role, 4.2 - 0.5 * role) - 52
    shape = np.where(role % 2, 0.7, 2.5)
    y = 67 * random.beta(shape, shape) - 33.5
    room = np.exp(-x / 70 - 0.5 * np.exp(-(((x - 45) / 15) ** 2) - (y / 18) ** 2))
    lane = random.gamma(1.5, 1.7, count) * room**0.5
    table = pd.DataFrame(
        {
            "match_id": 100 + np.arange(count) * matches // count,
            "frame": 30 * np.arange(count),
            "player_id": 1000 + player,
            "opponent_id": team,
            "carrier_x": x.round(2),
            "carrier_y": y.round(2),
            "position_group": ROLES[role],
            "game_state": random.choice(["winning", "drawing", "losing"], count),
            "duration": 0.5 + random.gamma(1.5, 1.2, count),
            "carrier_defender_distance": random.gamma(2, 2.2, count) * room,
            "dangerous_options": random.poisson(0.2 / room**3),
            "line_break_options": random.poisson(0.4, count),
            "best_distance": random.gamma(5, 3, count),
            "best_defender_distance": random.gamma(3, 2.2, count) * room,
            "best_defenders_within_5m": random.poisson(0.5 / room),
            "lane_defenders": (lane < 2) * (1 + random.poisson(0.2, count)),
            "lane_defender_distance": lane,
            "unit_spread": random.gamma(8, 130, count) * room**0.5,
        }
    )
    for flag, rate in zip(FLAG_EFFECTS, [0.6, 0.2, 0.25, 0.12, 0.04, 0.08], strict=True):
        table[flag] = random.rand(count) < rate

    numeric = table[list(SLOPES)]
    table["player_effect"] = player_sd * random.randn(players)[player]
    table["true_probability"] = expit(
        0.3
        + (numeric - numeric.mean()) / numeric.std() @ pd.Series(SLOPES)
        + table[list(FLAG_EFFECTS)].astype(float) @ pd.Series(FLAG_EFFECTS)
        + surface(x, y)
        + 0.05 * role
        + table["player_effect"]
        + team_sd * random.randn(20)[team]
    )
    table["suboptimal"] = random.rand(count) < table["true_probability"]
    return table
