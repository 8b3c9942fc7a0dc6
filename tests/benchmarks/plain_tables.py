"""Time a full match of plain tables, with every pass to synchronise and every target to infer."""

import os
import tempfile
import timeit

import numpy as np
import pandas as pd

import passchoice as pc

RATE, SPELL, SPELLS = 25, 1200, 5  # frames a second; seconds of the real extract; repeats of it


def full_match(real):
    """The Bundesliga extract five times over at 25 frames a second: 100 minutes in two periods."""
    folder = next((real / "tables").iterdir())
    tracking = pd.read_parquet(folder / "tracking.parquet")
    later = tracking.groupby("player_id")[["x", "y"]].shift(-1).fillna(tracking[["x", "y"]])
    between = tracking.assign(frame=tracking["frame"] + 1, time=tracking["time"] + 1 / RATE)
    between[["x", "y"]] = ((tracking[["x", "y"]] + later) / 2).round(2)
    tracking = pd.concat([tracking, between]).sort_values("frame", kind="stable")

    def repeated(rows):
        whole = pd.concat([rows] * SPELLS, ignore_index=True)
        spell = np.repeat(np.arange(SPELLS), len(rows))
        if "frame" in whole:
            whole["frame"] += spell * SPELL * RATE
        return whole.assign(
            period=1 + spell // 3, time=(whole["time"] + spell % 3 * SPELL).round(2)
        )

    return {
        "players": pd.read_csv(folder / "players.csv"),
        "tracking": repeated(tracking),
        "passes": repeated(pd.read_csv(folder / "passes.csv")),
    }


def timings(real, work):
    """For each format: the job, and the seconds from its files to the pass table, uncached."""
    tables = full_match(real)
    for kind in ("parquet", "csv"):
        folder = work / f"plain-{kind}" / "1"
        folder.mkdir(parents=True, exist_ok=True)
        for name, table in tables.items():
            getattr(table, f"to_{kind}")(folder / f"{name}.{kind}", index=False)

        def load(folder=folder):
            with tempfile.TemporaryDirectory(dir=work) as cache:
                os.environ["PASSCHOICE_CACHE"] = cache
                passes = pc.load_passes(folder)
            assert passes["target_player_id"].notna().mean() > 0.95

        seconds = min(timeit.repeat(load, number=1, repeat=3))
        os.environ["PASSCHOICE_CACHE"] = str(work / "cache")
        yield f"plain tables, {len(tables['tracking']):,} rows of {kind}", seconds
