"""The truth that was planted in a simulated league: working it out, and reading it back."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit

from passchoice import spatial
from passchoice.columns import DEFENSIVE_UNIT, FLAGS, NUMERIC
from passchoice.data.dataset import Dataset
from passchoice.errors import DataError
from passchoice.paths import SAMPLE
from passchoice.settings import Settings

from .effects import Effects, Style
from .league import League
from .play import Log

TRUTH_FILE = "truth.json"
CHOICE_TERMS = ["log_distance", "forward_gain", "log_separation", "log_lane_clearance"]


@dataclass(frozen=True, repr=False)
class Truth:
    """What a perfect analysis of a simulated league would find, under the default settings.

    Effects are in log odds of picking the best option, over all modelled passes.

    Attributes:
        players: By `player_id`: `player_name`, `team`, `position`, modelled `passes`; `effect`,
            which a GAMM's intercept estimates, and its parts `player_effect`, `role_effect` and
            `team_effect`; `above_expected`, what that effect added to the rate of picking the
            best option (missing without passes); `marking`, the metres by which the
            player gets closer than most to the best option and its lane as its nearest defender;
            and the planted `judgement` of risk and `nerve` under pressure.
        roles: By `position`: `passes`, the planted `role_effect`, and `above_expected`.
        teams: By `team_id`: `team`, `formation`, `passes`, `team_effect`, `above_expected`, the
            log odds of an `overreach`, and the squad's shared `team_marking`.
        context: By `predictor`: the `log_odds_best` and `odds_ratio_best`, per standard deviation
            or flag, that a regression finds once the luck of each choice is taken out. They
            include what a predictor picks up from the number of options, as a fitted model's do.
        choice: By `term`: the `weight` in the choice rule.
        player_sd: The spread of `effect` among the players, weighted by their passes.
        defending_team_sd: Always 0: defenders matter only through where they stand.
        seed: The league's seed.
        effects: The sizes that were asked for.
        style: The league's way of playing.
    """

    players: pd.DataFrame
    roles: pd.DataFrame
    teams: pd.DataFrame
    context: pd.DataFrame
    choice: pd.DataFrame
    player_sd: float
    defending_team_sd: float
    seed: int
    effects: Effects
    style: Style

    def __repr__(self) -> str:
        return f"<Truth planted in simulated league {self.seed}>"


def read_truth(data: Dataset | str | Path) -> Truth | None:
    """The truth planted in a dataset, in "sample" or in a folder; None if it has none."""
    folder = data.folder if isinstance(data, Dataset) else SAMPLE if data == "sample" else data
    path = Path(folder).expanduser() / TRUTH_FILE
    # Real matches copied in beside simulated ones have no planted truth.
    if not path.is_file() or (isinstance(data, Dataset) and not data.simulated):
        return None
    try:
        saved = json.loads(path.read_bytes())
        keys = {"players": "player_id", "roles": "position", "teams": "team_id"}
        keys |= {"context": "predictor", "choice": "term"}
        tables = {name: pd.DataFrame(saved[name]).set_index(key) for name, key in keys.items()}
        unplanted = {"judgement", "nerve"} - set(tables["players"])
        tables["players"] = tables["players"].assign(**dict.fromkeys(sorted(unplanted), 0.0))
        return Truth(
            **tables,
            player_sd=saved["player_sd"],
            defending_team_sd=0.0,
            seed=saved["seed"],
            effects=Effects(**saved["effects"]),
            style=Style(**saved["style"]),
        )
    except (ValueError, KeyError, TypeError) as error:
        raise DataError(
            f"{path} is not the file that `passchoice simulate` writes ({error!r}). "
            "Remove it, or simulate the league again in a new folder."
        ) from None


def true_passes(log: Log, league: League) -> pd.DataFrame:
    """A match's modelled passes, with their predictors and the true chance of the best option."""
    log = {name: values[log["modelled"]] for name, values in log.items()}
    rows, places = np.arange(len(log["spell"])), log["end"][..., None].view(float)
    carrier = places[rows, log["carrier"]]
    best = spatial.option_geometry(
        carrier, places[rows, log["best"]], places[:, 12:], Settings().lane_width
    )
    in_unit = league.players.role.isin(DEFENSIVE_UNIT).to_numpy()[log["players"][:, 11:]]
    table = log | {name if "lane" in name else f"best_{name}": best[name] for name in best}
    table["unit_spread"] = spatial.spread(np.where(in_unit[..., None], places[:, 11:], np.nan))
    kept = {name: table[name] for name in [*NUMERIC, *FLAGS, "chance_of_best"]}
    return pd.DataFrame(kept).assign(
        player=log["players"][rows, log["carrier"]],
        x=carrier[:, 0],
        y=carrier[:, 1],
        above_expected=log["chance_of_best"] - log["anyones_chance"],
    )


def describe_truth(league: League, passes: pd.DataFrame) -> dict[str, Any]:
    """The contents of the truth file, from every match's `true_passes`."""
    players = league.players.rename(columns={"role": "position"})
    passes = passes.join(players[["player_id", "team_id", "position", "effect"]], on="player")

    def measured(table: pd.DataFrame, key: str, columns: str) -> pd.DataFrame:
        gains = passes.groupby(key).above_expected.agg(passes="size", above_expected="mean")
        table = table[[key, *columns.split()]].drop_duplicates(key).join(gains, on=key)
        return table.assign(passes=table.passes.fillna(0).astype(int))

    slopes = _slopes_without_luck(passes)
    effects = asdict(league.effects)
    tables = {
        "players": measured(
            players,
            "player_id",
            "player_name team position effect player_effect role_effect team_effect marking "
            "judgement nerve",
        ),
        "roles": measured(players[players.position != "GK"], "position", "role_effect"),
        "teams": measured(players, "team_id", "team formation team_effect overreach team_marking"),
        "context": pd.DataFrame(
            {"predictor": slopes.index, "log_odds_best": slopes, "odds_ratio_best": np.exp(slopes)}
        ),
        "choice": pd.DataFrame(
            {"term": CHOICE_TERMS, "weight": [effects[term] for term in CHOICE_TERMS]}
        ),
    }
    return {
        "seed": league.seed,
        "effects": effects,
        "style": asdict(league.style),
        "player_sd": round(float(passes.effect.std()), 4),
        **{
            name: json.loads(table.to_json(orient="records", double_precision=4))
            for name, table in tables.items()
        },
    }


def _slopes_without_luck(passes: pd.DataFrame) -> pd.Series:
    """Logistic regression of the true chances, where a model only has the choices made."""
    numeric = (passes[NUMERIC] - passes[NUMERIC].mean()) / passes[NUMERIC].std()
    x, y = passes.x / 25, passes.y / 25
    # A cubic surface stands in for the location smooth.
    others = [np.ones(len(passes)), passes.effect, x, x**2, x**3, y**2, x * y**2]
    design = np.column_stack([numeric.fillna(0), passes[FLAGS].astype(float), *others])
    slopes = np.zeros(design.shape[1])
    for _ in range(8):  # Newton's method; least squares copes with a column that never varies
        fitted = expit(design @ slopes)
        curvature = design.T @ (design * (fitted * (1 - fitted))[:, None])
        gradient = design.T @ (passes.chance_of_best.to_numpy() - fitted)
        slopes += np.linalg.lstsq(curvature, gradient, rcond=None)[0]
    return pd.Series(slopes[: -len(others)], index=[*NUMERIC, *FLAGS])
