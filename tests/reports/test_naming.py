from types import SimpleNamespace

import pandas as pd
import pytest

import passchoice as pc
from passchoice.reports.naming import find_player, find_team

NAMES = ["D. Arzani", "N. Botić", "K. De Bruyne", "T. Smith", "J. Smith", "Rodri", "F. Gallegos"]
NAMES += ["Martin Ødegaard", "T. Smith", "Rodri Sánchez"]
TEAMS = ["Melbourne V FC", "Melbourne City"] * 5
PLAYERS = {"player_id": range(10), "player_name": NAMES, "team": TEAMS, "team_id": [0, 1] * 5}
DATA = SimpleNamespace(players=pd.DataFrame(PLAYERS))


@pytest.mark.parametrize(
    ("typed", "player_id"),
    [
        *[(" arzani ", 0), ("Daniel Arzani", 0), ("N Botic", 1), ("BOTIĆ", 1), ("de bruyne", 2)],
        *[("Kevin De Bruyne", 2), ("John Smith", 4), ("Rodri", 5), ("Luis Felipe Gallegos", 6)],
        *[("Odegaard", 7), ("M. Ødegaard", 7), ("8", 8)],
    ],
)
def test_a_name_as_it_is_typed(typed, player_id):
    assert find_player(DATA, typed) == player_id


@pytest.mark.parametrize(
    ("typed", "message"),
    [
        ("Smith", r"(?s)3 players.*J\. Smith.*id 3.*id 8"),
        ("T. Smith", r"(?s)2 players.*id 3.*id 8"),
        ("Arzany", r"nearest are:\n  D\. Arzani"),
        ("Peter Arzani", "no player"),
        ("", "no player"),
    ],
)
def test_otherwise_the_candidates_are_listed(typed, message):
    with pytest.raises(pc.PassChoiceError, match=message):
        find_player(DATA, typed)


def test_teams():
    assert find_team(DATA, "melbourne victory") == 0
    with pytest.raises(pc.PassChoiceError, match="2 teams"):
        find_team(DATA, "Melbourne")
