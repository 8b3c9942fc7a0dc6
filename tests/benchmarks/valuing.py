"""Time our values for all ten teammates beside accessible-space's completion of one pass.

    uv venv -p 3.14 PEER && uv pip install -p PEER accessible-space==2.1.0 "pandas<3"
    python tests/benchmarks/valuing.py REAL_MATCHES PEER/bin/python

accessible-space fails on pandas 3, so this file runs itself again in that environment. Both get
the same passes, already in memory, and are timed in CPU seconds.
"""

import subprocess
import sys
import tempfile
import time
import timeit
from pathlib import Path

import numpy as np
import pandas as pd


def least_cpu(job, repeat=3):
    return min(timeit.repeat(job, timer=time.process_time, number=1, repeat=repeat))


def peer(folder):
    from accessible_space import get_expected_pass_completion

    passes, tracking = (pd.read_csv(Path(folder, name)) for name in ("passes", "tracking"))

    def completion():
        return get_expected_pass_completion(
            passes, tracking, tracking_period_col=None, infer_attacking_direction=False
        ).xc

    np.save(Path(folder, "result.npy"), [least_cpu(completion), *completion()])


def write_for_peer(moments, slot, folder):
    """The passes and their frames as tables, with a player named by side and slot."""
    frames, rows = moments.frames, np.arange(len(moments))
    (x, y), (x_target, y_target) = moments.carrier.T, frames.attackers[rows, slot].T
    passes = pd.DataFrame({"frame_id": rows, "x": x, "y": y, "team_id": "attacker"})
    passers = [f"attacker{number}" for number in moments.carrier_slot]
    parts = [passes.assign(player_id="ball", team_id=None, vx=0.0, vy=0.0)]
    for team in ("attacker", "defender"):
        both = np.dstack([getattr(frames, f"{team}s"), getattr(frames, f"{team}_velocity")])
        for number in range(both.shape[1]):
            player = pd.DataFrame(both[:, number], columns=["x", "y", "vx", "vy"]).dropna(
                subset="x"
            )
            parts.append(player.fillna(0).assign(frame_id=player.index, team_id=team))
            parts[-1]["player_id"] = f"{team}{number}"
    pd.concat(parts).to_csv(Path(folder, "tracking"), index=False)
    passes = passes.assign(player_id=passers, x_target=x_target, y_target=y_target)
    passes.to_csv(Path(folder, "passes"), index=False)


def compare(real, python):
    import passchoice as pc
    from passchoice.models.scoring import auc
    from passchoice.values.models import shipped, value
    from passchoice.values.moments import Moments

    dataset = pc.open_dataset(real)
    moments, passes = Moments.of(dataset), dataset.passes
    known = moments.teammates.any(axis=1) & (passes[["target_slot", "carrier_slot"]] >= 0).all(
        axis=1
    )
    moments, passes = moments.take(known.to_numpy()), passes[known]
    with tempfile.TemporaryDirectory() as folder:
        write_for_peer(moments, passes["target_slot"].to_numpy(), folder)
        subprocess.run([python, __file__, folder], check=True)
        theirs, *completion = np.load(Path(folder, "result.npy"))
    ours = least_cpu(lambda: value(moments, shipped()))
    each = 1000 / len(passes)
    print(f"{len(passes):,} passes. Milliseconds a pass:")
    print(f"ours, four values for every teammate: {ours * each:.3f}")
    print(f"accessible-space, completion of one: {theirs * each:.3f}, ratio {theirs / ours:.1f}")
    print(f"Its AUC, to show that it was fed sense: {auc(passes['completed'], completion):.3f}")


if __name__ == "__main__":
    if len(sys.argv) not in (2, 3):
        sys.exit(__doc__)
    (compare if len(sys.argv) == 3 else peer)(*sys.argv[1:])
