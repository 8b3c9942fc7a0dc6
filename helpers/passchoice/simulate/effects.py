"""What is planted in a simulated league, and how that league likes to play."""

from dataclasses import asdict, dataclass, replace
from math import inf
from numbers import Real

from passchoice.errors import PassChoiceError

# Many passes are settled by the options alone (there may be only one), so a push inside the
# choice rule shows up weaker in a model of all passes. Pushes are divided by this to make up
# for it; the truth that a league ships measures what came through.
DILUTION = 0.87


@dataclass(frozen=True)
class Effects:
    """The sizes of the planted effects. Set one to 0 to switch it off.

    The first six are log odds of picking the best option. The four from `log_distance` are the
    weights of the choice rule, a conditional logit over the open options. What they come to in a
    model of all passes is in the league's `Truth`.

    Attributes:
        player_sd: Spread of the players' own effects.
        role_gap: Attacking and central midfielders minus defensive midfielders.
        team_sd: Spread of the attacking teams' effects.
        recovery_press: A defender is chasing back at the carrier.
        organised_defense: The defence is in shape.
        location: Per 25 m that the carrier stands further up the pitch.
        overreach_sd: Spread of the teams' log odds of trying an overreach.
        marking_sd: Spread of the defenders' marking: how many metres closer to the best
            option and its lane a defender gets when he is the nearest to it.
        team_marking_sd: Spread of the part of marking that a whole team shares.
        log_distance: Weight on the log of the pass's length in metres.
        forward_gain: Weight on each metre gained towards the goal.
        log_separation: Weight on log(1 + metres from the option to his nearest defender).
        log_lane_clearance: Weight on log(1 + metres from the lane to its nearest defender).
        judgement_sd: Spread of the players' judgement of risk: log odds for a gamble that has the
            highest expected value, and against any other. The sample has none.
        nerve_sd: Spread of what pressure adds to a player's log odds of picking the best option.
            The sample has none.
    """

    player_sd: float = 0.33
    role_gap: float = 0.36
    team_sd: float = 0.14
    recovery_press: float = 0.3
    organised_defense: float = -0.2
    location: float = 0.2
    overreach_sd: float = 0.3
    marking_sd: float = 1.5
    team_marking_sd: float = 0.6
    log_distance: float = -0.7
    forward_gain: float = 0.035
    log_separation: float = 1.25
    log_lane_clearance: float = 0.7
    judgement_sd: float = 0.0
    nerve_sd: float = 0.0

    def __post_init__(self) -> None:
        _check_numbers(self, above=-inf, kind="a number")

    def without_people(self) -> Effects:
        """The same situations, but with every player, role and team alike."""
        return replace(
            self,
            player_sd=0.0,
            role_gap=0.0,
            team_sd=0.0,
            overreach_sd=0.0,
            marking_sd=0.0,
            team_marking_sd=0.0,
            judgement_sd=0.0,
            nerve_sd=0.0,
        )


@dataclass(frozen=True)
class Style:
    """How a whole league plays, as multiples of the sample's; 0.5 to 2 still looks like football.

    Attributes:
        directness: How much carriers look forward for their options.
        pressing: How tightly defenders close down and mark.
        tempo: How quickly carriers release the ball.
    """

    directness: float = 1.0
    pressing: float = 1.0
    tempo: float = 1.0

    def __post_init__(self) -> None:
        _check_numbers(self, above=0, kind="a number above 0")


def _check_numbers(sizes: Effects | Style, above: float, kind: str) -> None:
    for name, value in asdict(sizes).items():
        if not (isinstance(value, Real) and above < float(value) < inf):
            raise PassChoiceError(f"`{name}` must be {kind}, not {value!r}.")
        object.__setattr__(sizes, name, float(value))  # JSON cannot hold NumPy's numbers
