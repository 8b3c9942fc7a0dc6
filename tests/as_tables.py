"""Write matches as plain tables: SkillCorner's, for a second opinion, or any made by hand."""

import pandas as pd

from passchoice.data.tracking import BALL, FPS, read_frames


def save(folder, tables, suffix=".csv"):
    folder.mkdir(parents=True, exist_ok=True)
    for name, table in tables.items():
        write = table.to_csv if suffix == ".csv" else table.to_parquet
        write(folder / f"{name}{suffix}", index=False)
    return folder


def skillcorner_tables(dataset):
    """The tables of a dataset of one match. Its passes have a frame, a time and a target."""
    (files,), passes = dataset.files.values(), dataset.passes
    tracking = read_frames(files.tracking, files.filmed()).drop(columns="detected")
    halves = passes.groupby("period")["frame"].agg(["min", "max"])
    interval = (halves.loc[1, "max"] + halves.loc[2, "min"]) / 2
    tracking["period"] = 1 + (tracking["frame"] > interval)
    kick_offs = tracking.groupby("period")["frame"].min()

    def timed(rows):
        return rows.assign(time=(rows["frame"] - rows["period"].map(kick_offs)) / FPS)

    ids = tracking["player_id"].astype("category")
    tracking["player_id"] = ids.cat.rename_categories(lambda n: "ball" if n == BALL else str(n))
    columns = ["event_id", "period", "frame", "player_id", "completed"]
    return {
        "players": dataset.players.rename(columns={"player_name": "name"}),
        "tracking": timed(tracking),
        "passes": timed(passes[columns]).assign(target_id=pd.array(passes["target_id"], "Int64")),
    }
