"""What the study published, from 502 matches of the 2023 MLS season. Rates are fractions.

Biesiada and Chaulagain (2026), Quantifying Passing Decision Quality Under Pressure.
"""

import pandas as pd

MATCHES = 502

SCORES = pd.DataFrame(
    [
        ("GLM", 0.746, 0.693, 0.702),
        ("GAM", 0.755, 0.700, 0.709),
        ("GAMM", 0.757, 0.701, 0.710),
        ("XGBoost", 0.783, 0.717, 0.719),
    ],
    columns=["model", "auc", "accuracy", "precision"],
).set_index("model")

# It prints only the GAMM's five highest and five lowest significant terms.
ODDS_RATIOS = pd.DataFrame(
    [
        ("best_defender_distance", 1.83, 1.80, 1.86),
        ("recovery_press", 1.39, 1.35, 1.43),
        ("lane_defender_distance", 1.38, 1.36, 1.41),
        ("pressing", 1.20, 1.17, 1.24),
        ("unit_spread", 1.14, 1.13, 1.15),
        ("organised_defense", 0.85, 0.83, 0.88),
        ("best_defenders_within_5m", 0.85, 0.84, 0.86),
        ("lane_defenders", 0.78, 0.77, 0.79),
        ("duration", 0.74, 0.73, 0.75),
        ("best_distance", 0.72, 0.71, 0.73),
    ],
    columns=["predictor", "odds_ratio_best", "low", "high"],
).set_index("predictor")

# Rates of picking the best option: one minus the suboptimal rates that the study prints.
ROLES = pd.DataFrame(
    [
        ("Attacking and central midfielders", 11_731, 200, 0.433, 0.407, 0.026),
        ("Defensive midfielders", 31_042, 162, 0.394, 0.403, -0.009),
    ],
    columns=["role", "passes", "players", "observed", "expected", "above_expected"],
).set_index("role")

# Its top and bottom three attacking midfielders.
PLAYERS = pd.DataFrame(
    [
        ("E. Reynoso", 340, 0.568, 0.423, 0.144),
        ("Riqui Puig", 498, 0.428, 0.341, 0.087),
        ("L. Acosta", 473, 0.493, 0.415, 0.077),
        ("S. Driussi", 230, 0.413, 0.423, -0.010),
        ("D. Gazdag", 443, 0.393, 0.418, -0.025),
        ("A. Bassi", 387, 0.388, 0.419, -0.031),
    ],
    columns=["player_name", "passes", "observed", "expected", "above_expected"],
).set_index("player_name")
