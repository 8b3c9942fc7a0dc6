"""A report's clips for a video tool: where each is in the video, as Sportscode XML and as CSV."""

import io
import re
from collections.abc import Sequence
from datetime import timedelta
from itertools import accumulate, pairwise
from types import SimpleNamespace
from typing import Any

import pandas as pd

from passchoice.data.dataset import Dataset
from passchoice.data.schema import KICK_OFF_MINUTE
from passchoice.errors import PassChoiceError
from passchoice.export import write_csv
from passchoice.plots.offered import clock_seconds

BEFORE, AFTER = 5.0, 4.0  # seconds of video either side of a pass
TIME = re.compile(r"(\d+:){0,2}\d+(\.\d+)?")
NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
COLUMNS = [
    *("clip", "kind", "team", "opponent", "match_id", "event_id", "period", "time", "frame"),
    *("video_start", "video_end", "score", "player_id", "player_name"),
    *("target_player_id", "chosen", "top_player_id", "better", "completed", "under_pressure"),
    *("chosen_value", "top_value", "value_lost"),
]

type KickOffs = dict[str, list[float]]  # by match id; "" for the only match


def read_kick_offs(texts: Sequence[str]) -> KickOffs:
    """Read texts such as "0:35,49:10" and "2017461=35,1:02:10" as seconds."""
    found: KickOffs = {}
    for text in [texts] if isinstance(texts, str) else texts:
        match_id, _, listed = (part.strip() for part in text.rpartition("="))
        times = re.split(r"[,;\s]+", listed)
        if not all(map(TIME.fullmatch, times)):
            raise PassChoiceError(
                f"Cannot read the kick-offs {text!r}. Give each half's start in the video, as in "
                "0:35,49:10."
            )
        found[match_id] = found.get(match_id, []) + [
            sum(60**at * float(part) for at, part in enumerate(reversed(time.split(":"))))
            for time in times
        ]
        if any(later <= earlier for earlier, later in pairwise(found[match_id])):
            raise PassChoiceError(f"In the kick-offs {text!r}, each half must follow the last.")
    return found


def timed(dataset: Dataset, clips: pd.DataFrame, given: KickOffs) -> tuple[pd.DataFrame, str]:
    """The clips with `video_start` and `video_end`, and a sentence on what those assume."""
    ids = clips["match_id"].astype(str)
    if "" in given and ids.nunique() > 1:
        raise PassChoiceError(
            f"The clips are from matches {', '.join(ids.unique())}. Say which each set of "
            f"kick-offs is for, as in {ids.iloc[0]}=0:35,49:10."
        )
    if unknown := given.keys() - {"", *map(str, dataset.files)}:
        raise PassChoiceError(f"There are kick-offs for {min(unknown)}, which is not a match here.")
    lengths = dict(zip(map(str, dataset.files), dataset.matches["period_seconds"], strict=True))
    moments, assumed = [], set()
    for match_id, period, time in zip(ids, clips["period"], clips["time"], strict=True):
        if not (starts := given.get(match_id) or given.get("")):
            starts = [0.0, *accumulate(lengths[match_id])]
            assumed.add(match_id)
        if period > len(starts):
            raise PassChoiceError(
                f"Match {match_id} has a clip in half {period}. Give its kick-off."
            )
        moments.append(starts[period - 1] + clock_seconds(time) - 60 * KICK_OFF_MINUTE[period])
    at = pd.Series(moments, clips.index, dtype=float)
    clips = clips.assign(
        video_start=(at - BEFORE).clip(0).round(1), video_end=(at + AFTER).round(1)
    )

    timing = "The playlist follows the kick-off times that were given"
    if assumed:
        usual = "video starts at the kick-off and has the halves back to back"
        timing = f"{timing}. Otherwise it" if given else "The playlist"
        timing += f" assumes that the {usual}"
    several = " Each clip is timed in its own match's video." * (ids.nunique() > 1)
    return clips, f"{timing}.{several}"


def sportscode(clips: pd.DataFrame) -> bytes:
    """The playlist, with a row for each team and kind of clip; and each match, if several."""
    from kloppy.domain import Code
    from kloppy.infra.serializers.code.sportscode import SportsCodeOutputs, SportsCodeSerializer

    def text(value: object) -> str:
        return NOT_IN_XML.sub(" ", str(value))

    several = clips["match_id"].nunique() > 1
    codes: list[Code] = []
    for clip in clips.sort_values(["match_id", "video_start"]).to_dict("records"):
        row = f"{clip['about']}: {clip['kind']}" + f" (match {clip['match_id']})" * several
        labels = {"Passer": "player_name", "Chosen": "chosen", "Better": "better", "Clip": "clip"}
        codes.append(
            Code(
                period=None,
                code_id=str(len(codes) + 1),
                code=text(row),
                timestamp=timedelta(seconds=clip["video_start"]),
                end_timestamp=timedelta(seconds=clip["video_end"]),
                labels={group: text(clip[name]) for group, name in labels.items() if clip[name]},
                ball_state=None,
                ball_owning_team=None,
                statistics=[],
            )
        )
    # With no periods, kloppy takes the times as they are.
    playlist: Any = SimpleNamespace(codes=codes, metadata=SimpleNamespace(periods=[]))
    SportsCodeSerializer().serialize(playlist, SportsCodeOutputs(file := io.BytesIO()))
    return file.getvalue()


def spreadsheet(clips: pd.DataFrame, dataset: Dataset) -> bytes:
    """The same list as CSV."""
    table = clips[COLUMNS].round(6).assign(source=dataset.credit)
    write_csv(table, file := io.BytesIO())
    return file.getvalue()
