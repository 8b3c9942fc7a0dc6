"""The dynamic events file: SkillCorner's four kinds of row, with the columns the book reads."""

import io
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute
import pyarrow.csv

from .options import OPEN
from .play import Log
from .record import FPS
from .situation import PHASES, inside_shape
from .tracking import Camera

COLUMNS = """
    event_id match_id event_type event_subtype period frame_start frame_end time_end duration
    player_id team_id x_start y_start x_end y_end associated_player_possession_event_id game_state
    team_in_possession_phase_type team_out_of_possession_phase_type lead_to_shot
    inside_defensive_shape_start organised_defense end_type one_touch is_header hand_pass
    pass_outcome targeted_passing_option_event_id n_passing_options_line_break
    n_passing_options_dangerous_not_difficult xthreat xpass_completion passing_option_score
    passing_option_at_pass_moment peak_passing_option_frame is_player_possession_start_matched
    is_player_possession_end_matched
"""
ID_PREFIX = {
    "off_ball_run": 1,
    "passing_option": 7,
    "player_possession": 8,
    "on_ball_engagement": 9,
}
RUN_SPEED = 3.6  # m/s at which an option's movement counts as a run


def events_table(
    log: Log, camera: Camera, players: pd.DataFrame, match_id: int, rng: np.random.Generator
) -> pd.DataFrame:
    """All of a match's events, in the order they begin."""
    options = _options(log, rng)
    rows = [_possessions(log, options), options, _runs(log, options), _engagements(log, rng)]
    events = pd.concat(rows, ignore_index=True).sort_values("frame_start", kind="stable")
    now, column = events.possession.to_numpy(), events.column.to_numpy()
    begin, end = events.frame_start.to_numpy(), events.frame_end.to_numpy()

    # Every row is seen from its own player's side: his team attacks left to right.
    side = np.where(column < 11, 1, -1)
    start, finish = (camera.player(now, column, frames) * side + 0j for frames in (begin, end))
    player = log["players"][now, column]
    kick_off = log["frame_start"][np.searchsorted(log["period"], log["period"][now])]
    tenths = end - kick_off + (log["period"][now] - 1) * 45 * 60 * FPS
    inside = inside_shape(log["start"][now], log["start"][now, column])
    events = events.assign(
        match_id=match_id,
        period=log["period"][now],
        time_end=[f"{t // 600:02}:{t % 600 / FPS:04.1f}" for t in tenths.tolist()],
        duration=(end - begin) / FPS,
        player_id=players.player_id.to_numpy()[player],
        team_id=players.team_id.to_numpy()[player],
        x_start=start.real,
        y_start=start.imag,
        x_end=finish.real,
        y_end=finish.imag,
        associated_player_possession_event_id=np.where(
            events.event_type == "player_possession",
            None,
            _ids("player_possession", len(log["spell"]))[now],
        ),
        game_state=np.array(["losing", "drawing", "winning"])[np.sign(log["lead"][now] * side) + 1],
        team_in_possession_phase_type=log["phase"][now],
        team_out_of_possession_phase_type=pd.Series(log["phase"]).map(PHASES).to_numpy()[now],
        lead_to_shot=log["lead_to_shot"][now],
        inside_defensive_shape_start=_only(side > 0, inside),
        is_player_possession_start_matched=log["start_matched"][now],
        is_player_possession_end_matched=log["end_matched"][now],
    )
    return events[COLUMNS.split()]


def events_csv(events: pd.DataFrame) -> bytes:
    """The table as a CSV file. Arrow writes it ten times as quickly as pandas does."""
    table = pa.Table.from_pandas(events, preserve_index=False)
    columns = [
        pyarrow.compute.if_else(column, "True", "False") if column.type == pa.bool_() else column
        for column in table.columns
    ]
    text = io.BytesIO()
    text.write(f"{','.join(events.columns)}\n".encode())
    style = pyarrow.csv.WriteOptions(include_header=False, quoting_style="none")
    pyarrow.csv.write_csv(pa.table(columns, names=table.column_names), text, style)
    return text.getvalue()


def _possessions(log: Log, options: pd.DataFrame) -> pd.DataFrame:
    chosen = options[options.chosen].set_index("possession").event_id
    everyone = np.arange(len(log["spell"]))
    return _rows(
        "player_possession",
        possession=everyone,
        column=log["carrier"],
        frame_start=log["frame_start"],
        frame_end=log["frame_end"],
        organised_defense=_only(log["targeted"] & ~log["blank"], log["organised_defense"]),
        end_type=log["end_type"],
        one_touch=log["one_touch"],
        is_header=log["is_header"],
        hand_pass=log["hand_pass"],
        pass_outcome=_only(
            log["end_type"] == "pass", np.where(log["completed"], "successful", "unsuccessful")
        ),
        targeted_passing_option_event_id=chosen.reindex(everyone).to_numpy(),
        n_passing_options_line_break=log["line_break_options"].astype(float),
        n_passing_options_dangerous_not_difficult=log["dangerous_options"].astype(float),
    )


def _options(log: Log, rng: np.random.Generator) -> pd.DataFrame:
    """A row for each teammate who was open, who had been, or who was picked without being open."""
    listed = (log["targeted"] | np.isin(log["end_type"], ["shot", "possession_loss"]))[:, None]
    target = (np.arange(11) == log["target"][:, None]) & log["targeted"][:, None]
    # Some options close and open again, and so get two rows with the same values.
    twice = (rng.random(target.shape) < 0.06) & (log["duration"][:, None] > 1.5)
    kinds = [log["open"] | target, log["closed"] & ~target, log["open"] & log["open_early"] & twice]
    now, column, kind = np.nonzero(np.stack(kinds, axis=2) & listed[:, :, None])
    current, closed = kind == 0, kind == 1
    at_pass, chosen = current & log["open"][now, column], current & target[now, column]

    begin, release = log["frame_start"][now], log["frame_end"][now]
    held, luck = release - begin, rng.random((3, len(now)))
    from_start = log["open_early"][now, column] & ~(current & twice[now, column])
    begin = np.where(from_start, begin, release - (0.5 * held * luck[0]).astype(int))
    closes = begin + (luck[1] * np.where(closed, held - 6, 0.4 * held)).astype(int)
    end = np.where(current, release, closes)
    peak = np.where(chosen, release, end - (luck[2] ** 2 * (end - begin)).astype(int))

    value = {
        name: np.where(closed, log[f"early_{name}"][now, column], log[name][now, column])
        for name in ("xthreat", "xpass", "score")
    }
    # A teammate who was picked without being open has a low score, but rarely one near zero.
    unexpected = (OPEN * (0.2 + 0.8 * (value["score"] / OPEN) ** 0.3)).round(4)
    return _rows(
        "passing_option",
        possession=now,
        column=column,
        frame_start=begin,
        frame_end=end,
        chosen=chosen,
        organised_defense=log["organised_defense"][now].astype(object),
        xthreat=value["xthreat"],
        xpass_completion=value["xpass"],
        passing_option_score=np.where(current & ~at_pass, unexpected, value["score"]),
        passing_option_at_pass_moment=at_pass,
        peak_passing_option_frame=peak.astype(float),
    )


def _runs(log: Log, options: pd.DataFrame) -> pd.DataFrame:
    """The options that were on the run when the ball was released."""
    velocity = log["end_velocity"][options.possession, options.column]
    running = (np.abs(velocity) > RUN_SPEED) & options.passing_option_at_pass_moment.to_numpy()
    runs, velocity = options[running], velocity[running]
    now = runs.possession.to_numpy()
    ahead = (log["end"][now, runs.column] - log["end"][now, log["carrier"][now]]).real > 0
    wider = velocity.imag * log["end"][now, runs.column].imag > 0
    spell_began = log["frame_start"][np.searchsorted(log["spell"], log["spell"][now])]
    subtype = np.select(
        [
            wider & (np.abs(velocity.imag) > 2 * np.abs(velocity.real)),
            (velocity.real > 0) & ahead,
            velocity.real > 0,
            ahead,
        ],
        ["pulling_wide", "run_ahead_of_the_ball", "support", "coming_short"],
        "dropping_off",
    )
    shared = ["column", "frame_end", "xthreat", "xpass_completion", "passing_option_score"]
    return _rows(
        "off_ball_run",
        possession=now,
        event_subtype=subtype,
        frame_start=np.maximum(runs.frame_start.to_numpy() - 7, spell_began),
        **{name: runs[name].to_numpy() for name in shared},
    )


def _engagements(log: Log, rng: np.random.Generator) -> pd.DataFrame:
    now, rank = np.nonzero(log["engagement"] != "")
    spell_began = log["frame_start"][np.searchsorted(log["spell"], log["spell"][now])]
    end = log["frame_end"][now]
    won = np.where(log["end_type"][now] == "possession_loss", "direct_regain", "indirect_regain")
    return _rows(
        "on_ball_engagement",
        possession=now,
        column=log["engager"][now, rank],
        event_subtype=log["engagement"][now, rank],
        frame_start=np.maximum(end - rng.integers(7, 25, len(now)), spell_began),
        frame_end=end,
        end_type=_only(~log["completed"][now] & ~log["dead"][now], won),
    )


def _rows(event_type: str, **columns: Any) -> pd.DataFrame:
    ids = _ids(event_type, len(columns["possession"]))
    return pd.DataFrame({"event_id": ids, "event_type": event_type, **columns})


def _ids(event_type: str, count: int) -> np.ndarray:
    return np.array([f"{ID_PREFIX[event_type]}_{number}" for number in range(count)], dtype=object)


def _only(applies: np.ndarray, values: np.ndarray) -> np.ndarray:
    """`values`, left blank where they do not apply."""
    return np.where(applies, values.astype(object), np.nan)
