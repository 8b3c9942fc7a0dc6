"""The options of a pass, as every picture shows them: which make a clear one, and their labels."""

from collections.abc import Iterable
from string import ascii_uppercase
from typing import Literal

import numpy as np
import pandas as pd

from passchoice.columns import FRESH_SECONDS
from passchoice.errors import PassChoiceError

type By = Literal["ptr", "value"]  # what makes an option the best

KEY = ["match_id", "event_id"]
NARROWEST = 24  # metres: however close the players are, a picture shows this much


def of_pass(table: pd.DataFrame, row: pd.Series) -> pd.DataFrame:
    """One pass's rows of a table."""
    table = table[table["match_id"] == row["match_id"]]
    return table[table["event_id"] == row["event_id"]]


def pictured(options: pd.DataFrame, row: pd.Series, by: By = "ptr") -> pd.DataFrame:
    """One pass's options, with no `best` unless it was valued in the frame that is drawn.

    By "value", the best has the highest expected value, and no option is unrealistic.
    """
    if by not in ("ptr", "value"):
        raise PassChoiceError(f'by is {by!r}. Use "ptr" or "value".')
    options = of_pass(options, row)
    if by == "value":
        order = options.sort_values(["expected_value", "chosen"], ascending=False, kind="stable")
        options = options.assign(best=options.index.isin(order.index[:1]), realistic=True)
    return options.assign(best=options["best"] & ~is_stale(options))


def clock_seconds(time: str) -> float:
    """The match clock, such as "92:36.9", in seconds."""
    minutes, seconds = time.split(":")
    return 60 * int(minutes) + float(seconds)


def overlap(one: pd.Series, other: pd.Series, seconds: float) -> bool:
    """Were two passes played within so many seconds of each other?"""
    same_half = all(one[name] == other[name] for name in ["match_id", "period"])
    return same_half and abs(clock_seconds(one["time"]) - clock_seconds(other["time"])) <= seconds


def is_stale(options: pd.DataFrame) -> pd.Series:
    """Was each option valued at some other moment than the pass? The target never is."""
    ago = options.get("seconds_since_valued", 0 * options["x"])
    return (ago.abs() >= FRESH_SECONDS) & ~options["chosen"]


def uncrowded(
    passes: pd.DataFrame, options: pd.DataFrame, gap: float = 4.6, most: int = 4
) -> pd.Series:
    """Which passes make a clear picture?

    They have from two to `most` options, all open, tracked and valued at the pass. These stand
    `gap` metres from each other and from the carrier, and further in a wider picture. The default
    is a finger's width on a phone.
    """
    keys = [options[name] for name in KEY]
    place, carrier = options[["x", "y"]], options[["carrier_x", "carrier_y"]].to_numpy()
    # The way to each option from the carrier, and from each of the options listed before it.
    ways = [place - carrier, *(place - place.groupby(keys).shift(lag) for lag in range(1, most))]
    x, y = np.abs(ways).T
    each = pd.DataFrame(
        {
            "shown": options["open"] & options["x"].notna() & ~is_stale(options),
            "gap": np.fmin.reduce(np.hypot(x, y), axis=1),
            "span": np.fmax.reduce(np.fmax(x, y), axis=1),
            "count": 1,
        }
    )
    each = each.groupby(keys).agg({"shown": "all", "gap": "min", "span": "max", "count": "sum"})
    room = each["gap"] / (each["span"] / NARROWEST).clip(lower=1)
    clear = each["shown"] & each["count"].between(2, most) & (room >= gap)
    return passes[KEY].join(clear.rename("clear"), on=KEY)["clear"].eq(True)


def bar(xpass: float) -> str:
    """An xPass threshold in the unit of the labels: 0.68 is "68%"."""
    return f"{100 * xpass:g}%"


def chance(xpass: float, bars: Iterable[float]) -> str:
    """An xPass as a percentage, with enough digits to tell which side of each bar it is on."""
    for digits in range(1, 7):
        shown = round(xpass, digits + 2)
        if all(np.sign(shown - one) == np.sign(xpass - one) for one in bars):
            break
    return "–" if np.isnan(xpass) else f"{shown:.{digits}%}"


def value_lines(
    options: pd.DataFrame, bars: Iterable[float], by: By = "ptr", lost: bool = False
) -> list[list[str]]:
    """Each option's label. Values from another moment would mislead, so they are left off."""

    def lines(option: dict) -> list[str]:
        if by == "value":
            worth = f"Value {option['expected_value']:z.2%}".replace("-", "−")
            outcome = ["Ball lost"] if lost and option["chosen"] else []
            return [worth, f"xPass {option['xpass']:.0%}", *outcome]
        return [f"xThreat {option['xthreat']:.2%}", f"xPass {chance(option['xpass'], bars)}"]

    return [
        ["not valued", "at this frame"] if stale else lines(option)
        for option, stale in zip(options.to_dict("records"), is_stale(options), strict=True)
    ]


def shirts(options: pd.DataFrame, scene: pd.DataFrame) -> pd.Series:
    """Each option's shirt number. Those without one get letters, from the top down."""
    numbers = options["player_id"].map(scene.set_index("player_id")["number"]).astype(object)
    unknown = numbers.isna().to_numpy()
    places = options["y"][unknown].rank(ascending=False, method="first", na_option="bottom")
    numbers[unknown] = [ascii_uppercase[int(place) - 1] for place in places]
    return numbers.map(shirt)


def shirt(number: float | str) -> str:
    """A shirt's number or letter as text."""
    return number if isinstance(number, str) else f"{number:.0f}"
