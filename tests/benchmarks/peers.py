"""Other ways to get some frames out of a tracking file. Each returns frame, player_id, x and y."""

import pandas as pd

COLUMNS = ["frame", "player_id", "x", "y"]


def _schema(pl):
    player = pl.Struct({"x": pl.Float64, "y": pl.Float64, "player_id": pl.Int64})
    return {"frame": pl.Int64, "player_data": pl.List(player)}


def _players(frames):
    return frames.explode("player_data").unnest("player_data").drop_nulls().collect().to_pandas()


def with_polars(tracking, match, frames):
    import polars as pl

    table = pl.scan_ndjson(tracking, schema=_schema(pl))
    return _players(table.filter(pl.col("frame").is_in(frames)))[COLUMNS]


def with_polars_by_line(tracking, match, frames):
    """Our own method, written in polars: pick lines as text, and decode only those."""
    import polars as pl

    as_text = {"has_header": False, "separator": "\0", "quote_char": None}
    lines, line = pl.scan_csv(tracking, schema={"line": pl.String}, **as_text), pl.col("line")
    lines = lines.filter(line.str.extract(r'"frame": ?(\d+)').cast(pl.Int64).is_in(frames))
    decoded = lines.select(line.str.json_decode(pl.Struct(_schema(pl)))).unnest("line")
    return _players(decoded)[COLUMNS]


def with_fast_forward(tracking, match, frames):
    import polars as pl
    from fastforward import skillcorner

    table = skillcorner.load_tracking(str(tracking), str(match), only_alive=False).tracking
    table = table.filter(pl.col("frame_id").is_in(frames) & (pl.col("player_id") != "ball"))
    table = table.to_pandas().rename(columns={"frame_id": "frame"})
    return table[COLUMNS].astype({"player_id": int})


def with_pandas(tracking, match, frames):
    table = pd.read_json(tracking, lines=True, convert_dates=False)
    table = table.loc[table["frame"].isin(frames), ["frame", "player_data"]]
    table = table.explode("player_data").dropna()
    return pd.DataFrame(table["player_data"].tolist()).assign(frame=table["frame"].values)[COLUMNS]


def with_kloppy(tracking, match, frames):
    from kloppy import skillcorner

    wanted = set(frames)
    data = skillcorner.load(str(match), str(tracking), coordinates="skillcorner", only_alive=False)
    rows = [
        (frame.frame_id, int(player.player_id), place.x, place.y)
        for frame in data.records
        if frame.frame_id in wanted
        for player, place in frame.players_coordinates.items()
    ]
    return pd.DataFrame(rows, columns=COLUMNS)


PEERS = {
    "polars": with_polars,
    "polars, by our method": with_polars_by_line,
    "fast-forward-football": with_fast_forward,
    "pandas": with_pandas,
    "kloppy": with_kloppy,
}
