"""A match as plain tables, played out from a script, so that everything about it is known.

The reds (1 to 11) attack right in the first half, and the blues (21 to 31) in the second. Everybody
stands still but red 9, who runs across the pitch and back at 2 m/s. Each passer has the ball for
two seconds or three, and it then travels at 15 m/s.
"""

import numpy as np
import pandas as pd

REDS = {
    **{1: ("GK", -48, 0), 2: ("RB", -18, -22), 3: ("LB", -18, 22), 4: ("RCB", -26, -8)},
    **{5: ("LCB", -26, 8), 6: ("DM", -12, 0), 7: ("RW", 10, -24), 8: ("CM", 2, 8)},
    **{9: ("CF", 22, 0), 10: ("AM", 8, -4), 11: ("LW", 10, 24)},
}
BLUES = {
    **{21: ("GK", 48, 0), 22: ("RB", 24, 19), 23: ("LB", 24, -19), 24: ("RCB", 30, 7)},
    **{25: ("LCB", 30, -7), 26: ("DM", 16, 2), 27: ("RW", -2, 19), 28: ("CM", -1, 12)},
    **{29: ("CF", -20, 3), 30: ("AM", 2, -10), 31: ("LW", -4, -17)},
}
EVERYONE = REDS | BLUES
# Passer, target, and who gets it. Red 6's ball for 11 is cut out by 28, five metres from red 8.
SCRIPT = [
    *[(4, 5, 5), (5, 3, 3), (3, 8, 8), (8, 10, 10), (10, 7, 7), (7, 2, 2), (2, 6, 6), (6, 11, 28)],
    *[(28, 26, 26), (26, 23, 23), (23, 31, 31), (31, 29, 29), (29, 27, 27), (27, 22, 22)],
]
SPEED, FIRST_FRAME, INTERVAL = 15.0, 1000, 100_000


def spot(player):
    return np.array(EVERYONE[player][1:], float)


def runner_y(seconds):
    return 10 - 2 * np.abs(seconds % 20 - 10)


def made_match(rate=10):
    """The tables. Each pass has its true `frame`, `time`, `target_id`, end and `held` seconds."""
    moments, path, passes = [0.0], [spot(SCRIPT[0][0])], []
    for number, (passer, target, receiver) in enumerate(SCRIPT):
        struck = np.round((moments[-1] + 2 + number % 2) * rate) / rate
        passes.append(
            {
                "time": struck,
                "player_id": passer,
                "target_id": target,
                "completed": target == receiver,
                "end_x": spot(receiver)[0],
                "end_y": spot(receiver)[1],
                "held": struck - moments[-1],
            }
        )
        moments += [struck, struck + np.hypot(*spot(receiver) - spot(passer)) / SPEED]
        path += [spot(passer), spot(receiver)]

    time = np.arange(int((moments[-1] + 3) * rate)) / rate
    places = {str(player): spot(player) for player in EVERYONE}
    places["9"] = 22.0, runner_y(time)
    places["ball"] = [np.interp(time, moments, axis) for axis in np.transpose(path)]
    tracking = pd.concat(
        pd.DataFrame({"time": time, "player_id": who, "x": x, "y": y})
        for who, (x, y) in places.items()
    ).sort_values("time", kind="stable")

    def both_halves(rows, turned):
        frame = FIRST_FRAME + (rows["time"] * rate).round().astype(int)
        first = rows.assign(period=1, frame=frame)
        second = rows.assign(period=2, frame=frame + INTERVAL, **(-rows[turned]))
        return pd.concat([first, second], ignore_index=True).round(3)

    players = [
        (player, "Reds" if player in REDS else "Blues", f"Número {player}", role)
        for player, (role, *_) in EVERYONE.items()
    ]
    return {
        "players": pd.DataFrame(players, columns=["player_id", "team", "name", "position"]),
        "tracking": both_halves(tracking, ["x", "y"]),
        "passes": both_halves(pd.DataFrame(passes), ["end_x", "end_y"]),
    }
