"""Every threshold of the method, with its unit and its source."""

import dataclasses
from numbers import Real
from typing import Any

from passchoice.errors import PassChoiceError

DEFINITIONS = ("at-pass", "published")
VALUES = ("provider", "own")

# name: (lowest, highest, what the number is)
_RANGES = {
    "xpass": (0, 1, "a probability"),
    "option_score": (0, 1, "a probability"),
    "min_ptr": (0, 1, "a probability"),
    "lane_width": (0, 68, "a width in metres"),
    "min_duration": (0, 60, "a time in seconds"),
    "pressure_seconds": (0, 10, "a time in seconds"),
    "loss_weight": (0, 1000, "a multiple"),
    "min_passes": (0, 100_000, "a count"),
    "min_matches": (0, 10_000, "a count"),
}


@dataclasses.dataclass(frozen=True)
class Settings:
    """The thresholds that turn matches into a pass table.

    Attributes:
        xpass: An option is realistic when its chance of completion is above this.
            0.68 is SkillCorner's own bar for a line-breaking option.
        lane_width: Width of the passing lane in metres. The study uses 4.
        definition: "at-pass" counts the options open at the pass, as the study's report
            describes. "published" counts every option of the possession, as its code does.
        option_score: If given, unchosen options scoring this or less are dropped. SkillCorner
            has already applied 0.6, so only higher values matter.
        min_duration: Possessions shorter than this many seconds are not modelled. The study
            uses 0.5.
        min_ptr: A pass is suboptimal when its PTR is above this. The study uses 0.
        keep_overreach: Model unrealistic passes to a more threatening teammate, as not
            suboptimal. The study drops them.
        min_passes: A named player is ranked only with this many modelled passes. The study,
            with a whole season and no shrinkage, asks for 200.
        min_matches: And only with this many matches, as in the study.
        values: Whose option scores, xPass and xThreat to use: the "provider"'s, or our "own",
            taken at the pass. By default, the provider's where the data has them.
        pressure_seconds: A carrier is under pressure if an opponent can get there this soon.
        loss_weight: How many times over a lost ball's risk counts in an expected value. At 1, a
            goal conceded weighs as much as a goal scored.
    """

    xpass: float = 0.68
    lane_width: float = 4.0
    definition: str = "at-pass"
    option_score: float | None = None
    min_duration: float = 0.5
    min_ptr: float = 0.0
    keep_overreach: bool = False
    min_passes: int = 100
    min_matches: int = 5
    values: str | None = None
    pressure_seconds: float = 0.75
    loss_weight: float = 1.0

    def __post_init__(self) -> None:
        for name, choices in {"definition": DEFINITIONS, "values": (*VALUES, None)}.items():
            if getattr(self, name) not in choices:
                raise PassChoiceError(
                    f"{name} is {getattr(self, name)!r}. "
                    f"Use one of: {', '.join(map(str, choices))}."
                )
        for name, (low, high, kind) in _RANGES.items():
            value: Any = getattr(self, name)
            if value is None and name == "option_score":
                continue
            is_number = isinstance(value, Real)
            if not (is_number and low <= value <= high):
                is_percentage = is_number and high == 1 and 1 < value <= 100
                hint = f" For {value:g}%, write {value / 100:g}." if is_percentage else ""
                raise PassChoiceError(
                    f"{name} is {value!r}, but must be {kind} from {low} to {high}.{hint}"
                )

    def replace(self, **changes: Any) -> Settings:
        """The same settings with some changed, as in `settings.replace(xpass=0.8)`."""
        return dataclasses.replace(self, **changes)
