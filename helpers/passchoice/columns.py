"""The pass table's vocabulary: its predictors, their levels, and words for people."""

from collections.abc import Iterable

import pandas as pd

FEWEST_PASSES = 30  # modelled passes, below which nothing is fitted
FRESH_SECONDS = 0.05  # values this close to the pass were taken in its frame

LOCATION = ["carrier_x", "carrier_y"]
NUMERIC = [
    "duration",
    "carrier_defender_distance",
    "dangerous_options",
    "line_break_options",
    "best_distance",
    "best_defender_distance",
    "best_defenders_within_5m",
    "lane_defenders",
    "lane_defender_distance",
    "unit_spread",
]
ENGAGEMENTS = ["pressure", "pressing", "counter_press", "recovery_press"]
FLAGS = ["organised_defense", "inside_defensive_shape", *ENGAGEMENTS]

POSITION_GROUPS = {
    "centre_back": ["CB", "LCB", "RCB"],
    "wide_back": ["LB", "RB", "LWB", "RWB"],
    "midfield": ["DM", "LDM", "RDM", "LM", "CM", "RM", "AM"],
    "winger": ["LW", "RW"],
    "forward": ["CF", "LF", "RF"],
}
GROUP_OF = {role: group for group, roles in POSITION_GROUPS.items() for role in roles}
# LM and RM play centrally. The study's code makes them wingers, and so does `published`.
STUDY_WINGERS = ["LM", "RM"]
NO_GROUP = ["GK", "SUB"]
# The back line and the midfield: the players whose spread is measured.
DEFENSIVE_UNIT = [role for role in GROUP_OF if role not in ("LW", "RW", "CF", "LF", "RF")]

# The first level of each is the reference in the models.
CATEGORIES = {
    "position_group": list(POSITION_GROUPS),
    "game_state": ["drawing", "losing", "winning"],
}
PREDICTORS = [*LOCATION, *NUMERIC, *FLAGS, *CATEGORIES]

# In the order in which they are applied.
EXCLUSIONS = {
    "no_target": "No target identified",
    "no_realistic_option": "No realistic option",
    "header_or_hand": "Header or throw",
    "unmatched": "Not matched to tracking",
    "overreach": "Overreach",
    "short": "One touch or very short",
    "disruption": "Disrupted play",
    "goalkeeper": "Goalkeeper involved",
    "no_tracking": "Players not tracked",
    "not_an_option": "Target was not an option",
    "incomplete": "A value is missing",
}

LABELS = {
    "carrier_x": "Carrier's position upfield",
    "carrier_y": "Carrier's position across",
    "duration": "Time on the ball",
    "carrier_defender_distance": "Space around carrier",
    "dangerous_options": "Dangerous options",
    "line_break_options": "Line-breaking options",
    "best_distance": "Distance to best option",
    "best_defender_distance": "Space around best option",
    "best_defenders_within_5m": "Defenders near best option",
    "lane_defenders": "Defenders in lane",
    "lane_defender_distance": "Lane clearance",
    "unit_spread": "Defensive spread",
    "organised_defense": "Organised defence",
    "inside_defensive_shape": "Inside defensive shape",
    "pressure": "Pressure",
    "pressing": "Pressing",
    "counter_press": "Counter-press",
    "recovery_press": "Recovery press",
    "position_group": "Position group",
    "game_state": "Game state",
    "realistic_options": "Realistic options",
    "under_pressure": "Under pressure",
    "value_lost": "Value lost",
    "execution": "Execution",
    "centre_back": "Centre-back",
    "wide_back": "Wide back",
    "midfield": "Midfield",
    "winger": "Winger",
    "forward": "Forward",
    "drawing": "Drawing",
    "losing": "Losing",
    "winning": "Winning",
}


def modelled(table: pd.DataFrame) -> pd.DataFrame:
    """The rows of a pass or option table that are not excluded, with their flags as plain bool."""
    if "excluded" in table:
        table = table[table["excluded"].isna() | table["excluded"].eq("")]
    flags = [
        name
        for name in ["suboptimal", "under_pressure", *FLAGS]
        if name in table and table[name].dtype != bool
    ]
    # A table read back from CSV holds its flags as objects. Text is left alone: "False" is true.
    complete = [
        name
        for name in flags
        if table[name].notna().all() and pd.api.types.infer_dtype(table[name]) == "boolean"
    ]
    return table.assign(**{name: table[name].astype(bool) for name in complete})


def available(passes: pd.DataFrame, names: Iterable[str] = PREDICTORS) -> list[str]:
    """Those of these columns that the table's source has. One that it lacks is wholly blank."""
    return [name for name in names if name in passes and passes[name].notna().any()]


def fresh(passes: pd.DataFrame, option: str = "best") -> pd.DataFrame:
    """The passes whose `option` was valued in the frame of the pass: the ones fit to be shown.

    A provider may have valued it seconds earlier, and by the pass it may have gone. `option` is
    "best" for PTR's best option, or "top" for the one with the highest expected value.
    """
    ago = passes.reindex(columns=[f"{option}_valued_ago"]).iloc[:, 0]
    return passes[ago.abs() < FRESH_SECONDS]
