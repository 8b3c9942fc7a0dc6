"""Any of kloppy's coordinate systems and orientations, as ours."""

import numpy as np
from kloppy import domain

PITCH = (105.0, 68.0)


def in_metres(points: np.ndarray, metadata: domain.Metadata) -> np.ndarray:
    """Each (x, y) in metres from the centre spot, with y upwards.

    kloppy's own transform takes minutes over a match, so it only marks out a ruler for each axis.
    """
    pitch = metadata.pitch_dimensions
    size = pitch.pitch_length or PITCH[0], pitch.pitch_width or PITCH[1]
    pitch.to_metric_base(domain.Point(0, 0), *size)  # raises if the pitch has no known edges
    shares = np.linspace(-0.5, 1.5, 2001)
    rulers = [axis.min + shares * (axis.max - axis.min) for axis in (pitch.x_dim, pitch.y_dim)]
    marks = [pitch.to_metric_base(domain.Point(x, y), *size) for x, y in zip(*rulers, strict=True)]
    x = np.interp(points[:, 0], rulers[0], [mark.x for mark in marks], np.nan, np.nan)
    y = np.interp(points[:, 1], rulers[1], [mark.y for mark in marks], np.nan, np.nan)
    vertical = getattr(metadata.coordinate_system, "vertical_orientation", None)
    up = -1 if vertical == domain.VerticalOrientation.TOP_TO_BOTTOM else 1
    return np.column_stack([x - size[0] / 2, up * (y - size[1] / 2)]).round(3)


def turn(metadata: domain.Metadata, period: domain.Period, team: domain.Team | None) -> int:
    """1 if the home team attacks right while `team` has the ball, -1 if left, and 0 if unknown."""
    orientation = metadata.orientation
    follows_ball = orientation in (
        domain.Orientation.BALL_OWNING_TEAM,
        domain.Orientation.ACTION_EXECUTING_TEAM,
    )
    if orientation in (None, domain.Orientation.NOT_SET) or (follows_ball and team is None):
        return 0
    direction = domain.AttackingDirection.from_orientation(orientation, period, team, team)
    return 1 if direction == domain.AttackingDirection.LTR else -1
