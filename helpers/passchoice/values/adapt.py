"""Adapt the completion model to a user's matches, whose league and tracking are not ours."""

import numpy as np

from passchoice.values.curves import Curves, Rows, fit_logistic
from passchoice.values.measures import measure
from passchoice.values.models import Models, blocks, value
from passchoice.values.moments import Moments

FOLDS = 5
MIN_EACH = 10  # lost passes, and completed ones, below which there is nothing to learn
MIN_NAMED = 1 / 3  # of the lost passes must have a target, or those with one flatter the passer
REFIT_FROM = 8_000  # passes with a target, about ten matches
MAX_PASSES = 30_000  # more would cost time and change little
REFITTED = [
    *("shipped", "length", "direction", "to_goal_line", "to_touchline", "carrier_to_goal"),
    *("carrier_space", "space", "crowding", "lane_reach", "lane_angle", "blockers", "offside"),
]
AS_SHIPPED = "as shipped, for want of lost passes with a known target"


def value_adapted(
    moments: Moments,
    models: dict[str, Models],
    match_ids: np.ndarray,
    target_slot: np.ndarray,
    completed: np.ndarray,
) -> tuple[dict[str, np.ndarray], str]:
    """Every teammate's values, with completion corrected by the outcomes of the other matches."""
    ids, match = np.unique(match_ids, return_inverse=True)
    fold, lone = match % FOLDS, len(ids) == 1
    teammates = moments.teammates
    framed = teammates.any(axis=1)
    named = (teammates & (np.arange(teammates.shape[1]) == target_slot[:, None])).any(axis=1)
    sampled = np.arange(len(named)) % -(-max(len(named), 1) // MAX_PASSES) == 0
    rows, targets = _targets(moments, models, target_slot, np.flatnonzero(named & sampled))

    corrections, methods = {}, []
    for held_out in np.unique(fold):
        others = (fold != held_out) | lone
        learn, lost = others[rows], others & framed & ~completed
        outcome = completed[rows[learn]]
        if min(outcome.sum(), (~outcome).sum()) < MIN_EACH or named[lost].mean() < MIN_NAMED:
            methods.append(AS_SHIPPED)
            continue
        found = {name: measured[learn] for name, measured in targets.items()}
        curves, stiffness, method = _freedom(found, lone)
        design, penalty = curves.design(found), curves.penalty(stiffness)
        fit = fit_logistic(design, outcome, penalty, offset=found["shipped"])
        corrections[held_out] = curves.fitted(fit)
        methods.append(method)

    def correct(found: Rows, at: np.ndarray) -> np.ndarray:
        change = np.zeros(len(at))
        for held_out in corrections.keys() & set(np.unique(fold[at])):
            curves, here = corrections[held_out], fold[at] == held_out
            change[here] = curves({name: found[name][here] for name in curves.knots})
        return change

    method = " or ".join(sorted(set(methods), reverse=True)) or AS_SHIPPED
    return value(moments, models, correct), method


def _freedom(found: Rows, lone: bool) -> tuple[Curves, float, str]:
    """How much the correction may bend, its stiffness, and that in words."""
    if lone:
        # One number, so that no pass can learn much from its own outcome.
        return Curves({"shipped": [0.0]}), 0, "shifted to this match's own completion rate"
    if len(found["shipped"]) < REFIT_FROM:
        return Curves({"shipped": [-4.0, 8.0]}), 0.2, "recalibrated on the other matches"
    return Curves.over(found, REFITTED, knots=5), 10, "refitted on the other matches"


def _targets(
    moments: Moments, models: dict[str, Models], target_slot: np.ndarray, rows: np.ndarray
) -> tuple[np.ndarray, Rows]:
    """These rows in a new order, and in that order their targets' measures and shipped log odds."""
    order, parts = [rows[:0]], [dict.fromkeys(REFITTED, np.empty(0))]
    moments = moments.take(rows)
    for kind, at in blocks(moments):
        measured = measure(moments.take(at), target_slot[rows[at]])
        found = {name: values[:, 0] for name, values in measured.items()}
        order.append(rows[at])
        parts.append(found | {"shipped": models[kind].completion(found)})
    joined = {name: np.concatenate([part[name] for part in parts]) for name in REFITTED}
    return np.concatenate(order), joined
