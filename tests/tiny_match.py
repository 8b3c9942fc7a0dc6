"""A match small enough to work by hand, written as SkillCorner's three files.

Each pass is the same picture, seen with the attack going right:

    carrier (0, 0); teammate A (20, 0); teammate B (0, -10)
    defenders: CB (10, 1), CB (23, 4), DM (0, 3), CF (-6, -8); their goalkeeper (21, 0)
"""

import json

import pandas as pd

from passchoice.data.events import COLUMNS

MATCH_ID = 77
CARRIER, A, B, KEEPER = 1, 2, 3, 4
ROLES = {1: "DM", 2: "CF", 3: "RB", 4: "GK", 11: "LCB", 12: "RCB", 13: "DM", 14: "CF", 15: "GK"}
PLACES = {1: (0, 0), 2: (20, 0), 3: (0, -10), 4: (-45, 0)}
PLACES |= {11: (10, 1), 12: (23, 4), 13: (0, 3), 14: (-6, -8), 15: (21, 0)}
SIDES = ["left_to_right", "right_to_left"] * 2


def option(player, xthreat, xpass=0.9, chosen=False, **columns):
    return {
        "player_id": player,
        "xthreat": xthreat,
        "xpass_completion": xpass,
        "chosen": chosen,
    } | columns


def a_pass(*options, **columns):
    """By default B is chosen at 0.01 while A, at 0.05, is open."""
    return {"options": options or (option(A, 0.05), option(B, 0.01, chosen=True))} | columns


class TinyMatch:
    def __init__(self, *passes, match_id=MATCH_ID, shift=(0, 0)):
        self.id = match_id
        self.match = {
            "id": match_id,
            "date_time": "2025-03-01T15:00:00Z",
            "home_team": {"id": 100, "name": "Home"},
            "away_team": {"id": 200, "name": "Away"},
            "home_team_side": list(SIDES),
            "pitch_length": 105,
            "pitch_width": 68,
            "players": [
                {
                    "id": player,
                    "team_id": 100 if player < 10 else 200,
                    "short_name": f"No. {player}",
                    "number": player,
                    "player_role": {"acronym": role},
                }
                for player, role in ROLES.items()
            ],
        }
        self.places = {player: (x + shift[0], y + shift[1]) for player, (x, y) in PLACES.items()}
        self.frames, rows = [], []
        for number, spec in enumerate(passes or [a_pass()]):
            rows += self._add(number, dict(spec))
        self.events = pd.DataFrame(rows).reindex(columns=COLUMNS)

    def _add(self, number, spec):
        start, end, period = 100 + 30 * number, 120 + 30 * number, spec.get("period", 1)
        sign = 1 if SIDES[period - 1] == "left_to_right" else -1
        absent = spec.pop("absent", ())
        players = [
            {"x": sign * x, "y": sign * y, "player_id": player, "is_detected": True}
            for player, (x, y) in self.places.items()
            if player not in absent
        ]
        self.frames += [
            {
                "frame": frame,
                "period": period,
                "ball_data": {"x": 0, "y": 0},
                "player_data": players,
            }
            for frame in range(start, start + 30)
        ]
        shared = {"match_id": self.id, "period": period, "team_id": 100}
        shared |= {"frame_start": start, "frame_end": end}
        x, y = self.places[CARRIER]
        possession = shared | {
            "event_id": f"8_{number}",
            "event_type": "player_possession",
            "end_type": "pass",
            "time_end": f"00:{end / 10:04.1f}",
            "player_id": CARRIER,
            "duration": 2.0,
            "x_start": x - 4,
            "y_start": y,
            "x_end": x,
            "y_end": y,
            "game_state": "drawing",
            "organised_defense": True,
            "inside_defensive_shape_start": False,
            "n_passing_options_line_break": 1,
            "n_passing_options_dangerous_not_difficult": 0,
            "is_player_possession_start_matched": True,
            "is_player_possession_end_matched": True,
        }
        rows = []
        for index, columns in enumerate(spec.pop("options")):
            x, y = self.places[columns["player_id"]]
            row = shared | {
                "event_id": f"7_{10 * number + index}",
                "event_type": "passing_option",
                "associated_player_possession_event_id": f"8_{number}",
                "passing_option_at_pass_moment": True,
                "passing_option_score": 0.8,
                "peak_passing_option_frame": end,
                "x_end": x + 3,
                "y_end": y,
            }
            rows.append(row | columns)
            if columns["chosen"]:
                possession["targeted_passing_option_event_id"] = rows[-1]["event_id"]
        return [possession | spec, *rows]

    def write(self, folder):
        folder.mkdir(parents=True, exist_ok=True)
        self.events_path = folder / f"{self.id}_dynamic_events.csv"
        self.match_path = folder / f"{self.id}_match.json"
        self.tracking_path = folder / f"{self.id}_tracking_extrapolated.jsonl"
        self.events.to_csv(self.events_path, index=False)
        self.match_path.write_text(json.dumps(self.match, ensure_ascii=False), encoding="utf-8")
        self.tracking_path.write_text("".join(json.dumps(frame) + "\n" for frame in self.frames))
        return folder
