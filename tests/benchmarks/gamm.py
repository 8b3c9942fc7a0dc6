"""Time the GAMM beside mgcv, and at ten times the size: python tests/benchmarks/gamm.py [RSCRIPT]

Both sides are timed from a table in memory to a fit with standard errors, and get their best
try. mgcv is tried on one thread and on all of them.
"""

import shutil
import sys
import timeit
import tracemalloc
from pathlib import Path

import joblib

from passchoice.models.gamm import fit_gamm

sys.path.insert(0, str(Path(__file__).parents[1]))
from models.mgcv import CASES, TOLERANCES, ask_mgcv, gaps
from models.planted import SLOPES, planted_passes

SEASON, GROUPS = CASES["season"]


def best_seconds(passes):
    return min(timeit.repeat(lambda: fit_gamm(passes), number=1, repeat=3))


def beside_mgcv(rscript):
    passes = planted_passes(**SEASON)
    row = {"job": "GAMM, 160,000 passes, 750 players", "ours_seconds": best_seconds(passes)}
    if rscript is None:
        return row | {"peer": None, "peer_seconds": None, "agreement": "not checked: no R"}
    threads = sorted({1, joblib.cpu_count()}) * 2
    answers = [ask_mgcv(rscript, passes, GROUPS, count) for count in threads]
    gap = gaps(fit_gamm(passes), answers[0])
    if any(gap[name] > limit for name, limit in TOLERANCES.items()):
        raise AssertionError(f"The GAMM disagrees with mgcv: {gap}")
    return row | {
        "peer": "mgcv bam(discrete=TRUE)",
        "peer_seconds": min(answer["fit"]["seconds"] for answer in answers),
        "agreement": f"slopes within {gap['slopes_in_se']:.2f} SE, standard errors within "
        f"{gap['se']:.2%}, player SD within {gap['sd']:.2%}",
    }


def ten_seasons(season_seconds):
    passes = planted_passes(**SEASON | {"count": 1_600_000, "players": 7500})
    seconds = best_seconds(passes)
    tracemalloc.start()
    fit = fit_gamm(passes)
    peak = tracemalloc.get_traced_memory()[1] + passes.memory_usage(deep=True).sum()
    tracemalloc.stop()
    slopes = fit.coefficients["log_odds"]
    worst = max(abs(slopes[name] - planted) for name, planted in SLOPES.items())
    if worst > 0.02 or abs(fit.player_sd / SEASON["player_sd"] - 1) > 0.05:
        raise AssertionError(f"The GAMM missed the planted values: {worst}, {fit.player_sd}")
    return {
        "job": "GAMM, 1,600,000 passes, 7,500 players",
        "ours_seconds": seconds,
        "peer": "our own time for one season",
        "peer_seconds": season_seconds,
        "agreement": f"slopes within {worst:.3f} of those planted, player SD {fit.player_sd:.3f} "
        f"for {SEASON['player_sd']}",
        "peak_gb": float(peak / 1e9),  # the table and everything that the fit allocates
    }


def run(rscript: str | None) -> list[dict]:
    """Return a row a job; raise if the answers disagree."""
    season = beside_mgcv(rscript)
    return [season, ten_seasons(season["ours_seconds"])]


if __name__ == "__main__":
    season, large = run(sys.argv[1] if len(sys.argv) > 1 else shutil.which("Rscript"))
    for row in season, large:
        print(f"{row['job']}: {row['ours_seconds']:.2f} s; {row['agreement']}")
    if season["peer"]:
        ratio = season["peer_seconds"] / season["ours_seconds"]
        print(f"{season['peer']}: {season['peer_seconds']:.2f} s, {ratio:.1f} times ours")
    ratio = large["ours_seconds"] / large["peer_seconds"]
    print(f"Ten seasons take {ratio:.1f} times one, in {large['peak_gb']:.1f} GB")
