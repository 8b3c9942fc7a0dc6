"""Roles: the position groups, with the midfield split in two as the study splits it."""

import pandas as pd

from passchoice.columns import GROUP_OF, LABELS

ROLE_OF = (
    {position: LABELS[group] for position, group in GROUP_OF.items()}
    | dict.fromkeys(["DM", "LDM", "RDM"], "Defensive midfielder")
    | dict.fromkeys(["CM", "AM", "LM", "RM"], "Attacking midfielder")
)


def role_of(passes: pd.DataFrame) -> pd.Series:
    """Return each passer's role. LM and RM are wingers only in a `published` table."""
    role = passes["position"].astype(object).map(ROLE_OF).rename("role")
    if "position_group" in passes:
        role = role.mask(passes["position_group"].isin(["winger"]), LABELS["winger"])
    return role.mask(passes["position"].isin(["GK"]), "Goalkeeper")
