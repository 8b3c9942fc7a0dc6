"""Compare with R's mgcv. To remake its answers, from tests/: python -m models.mgcv RSCRIPT"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import pandas as pd
from models.planted import planted_passes

from passchoice.columns import CATEGORIES

ANSWERS = Path(__file__).with_name("mgcv_answers.json")
CASES = {
    "smallest": ({"count": 5000, "seed": 1}, ["player_id"]),
    "no_intercepts": ({"count": 5000, "seed": 2}, []),
    "sparse_players": ({"count": 6000, "players": 600, "player_sd": 0.5, "seed": 3}, ["player_id"]),
    "two_intercepts": ({"count": 20_000, "team_sd": 0.2, "seed": 4}, ["player_id", "opponent_id"]),
    "season": ({"count": 160_000, "players": 750, "player_sd": 0.15, "seed": 5}, ["player_id"]),
}
TOLERANCES = {"slopes_in_se": 0.25, "se": 0.05, "sd": 0.05}


def ask_mgcv(rscript, passes, groups, threads=1):
    references = {f"{name}_reference": levels[0] for name, levels in CATEGORIES.items()}
    with tempfile.TemporaryDirectory() as folder:
        table, out = Path(folder, "passes.csv"), Path(folder, "answer.csv")
        passes.assign(**references).to_csv(table, index=False)
        command = [rscript, Path(__file__).with_suffix(".R"), table, out, str(threads), *groups]
        subprocess.run(command, check=True, env=os.environ | {"OPENBLAS_NUM_THREADS": "1"})
        rows = pd.read_csv(out).round(6).set_index("name")
    return {kind: part["value"].to_dict() for kind, part in rows.groupby("kind")}


def gaps(fit, answer):
    """The worst gap in slopes (in standard errors), and in errors and SDs (as fractions)."""
    theirs = pd.DataFrame({"log_odds": answer["log_odds"], "se": answer["se"]})
    ours = fit.coefficients.loc[theirs.index]
    sds = [abs(fit.sd(group) / sd - 1) for group, sd in answer.get("sd", {}).items()]
    return {
        "slopes_in_se": ((ours["log_odds"] - theirs["log_odds"]) / theirs["se"]).abs().max(),
        "se": (ours["se"] / theirs["se"] - 1).abs().max(),
        "sd": max(sds, default=0.0),
    }


if __name__ == "__main__":
    answers = {}
    for case, (recipe, groups) in CASES.items():
        answers[case] = ask_mgcv(sys.argv[1], planted_passes(**recipe), groups)
        del answers[case]["fit"]["seconds"]
    ANSWERS.write_text(json.dumps(answers, indent=1) + "\n", encoding="utf-8")
