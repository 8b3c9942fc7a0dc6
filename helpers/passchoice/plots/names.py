"""People's names, as a reader would sort them and type them."""

import re

import pandas as pd
from anyascii import anyascii


def words(name: object) -> list[str]:
    """A name's words in plain lower-case letters: "M. Ødegaard" gives "m" and "odegaard"."""
    return re.findall(r"[a-z0-9]+", anyascii(str(name)).lower().replace("'", ""))


def by_surname(names: pd.Series) -> pd.Series:
    """A key that sorts alphabetically: `table.sort_values("player_name", key=by_surname)`."""

    def key(name: object) -> str:
        parts = [word.zfill(9) if word.isdigit() else word for word in words(name)]
        initials = [word for word in parts if len(word) == 1]
        if initials:  # "K. De Bruyne"
            return " ".join([word for word in parts if len(word) > 1] + initials)
        if not parts or parts[-1].isdigit():  # "Ruby 7"
            return " ".join(parts)
        return " ".join([*words(str(name).split()[-1]), *parts])

    return names.astype(object).map(key)
