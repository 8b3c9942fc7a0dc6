"""Observed against expected: who does better than their situations predict?

`measures` says what can be rated, `expectation` what to expect of each pass, and `intervals` how
much of a difference is luck. `compare` and `pressure` put the three together.
"""

from passchoice.ratings.compare import ranked, rate
from passchoice.ratings.expectation import with_expected
from passchoice.ratings.pressure import pressure_gap
from passchoice.ratings.roles import ROLE_OF, role_of
from passchoice.ratings.selection import describe_focus, focus

__all__ = [
    "ROLE_OF",
    "describe_focus",
    "focus",
    "pressure_gap",
    "ranked",
    "rate",
    "role_of",
    "with_expected",
]
