"""A made-up match in StatsBomb's format, built an event at a time. Places are in its 120 by 80."""

import gzip
import json

TEAMS = {1: "Harbour", 2: "Uplands"}
WHOLE_PITCH = [0, 0, 120, 0, 120, 80, 0, 80, 0, 0]
MATES = [(76, 40), (60, 20), (44, 48)]
RIVALS = [(64, 44), (80, 20), (84, 52), (92, 40)]


class Tiny360:
    """Players 101 to 112 play for Harbour, who are at home, and 201 to 212 for Uplands."""

    def __init__(self, match_id=7):
        self.match_id, self.events, self.frames = match_id, [], []
        self.lineups = [
            {"team_id": team, "team_name": TEAMS[team], "lineup": _squad(team)} for team in (2, 1)
        ]
        self.add("Starting XI", 0, 101)

    def add(self, kind, seconds, player, at=(60, 40), period=1, position="Center Back", **more):
        team = player // 100
        event = {
            "id": f"event-{len(self.events) + 1}",
            "index": len(self.events) + 1,
            "period": period,
            "timestamp": f"00:{int(seconds // 60):02d}:{seconds % 60:06.3f}",
            "type": {"name": kind},
            "team": {"id": team, "name": TEAMS[team]},
            "player": {"id": player, "name": f"Player {player}"},
            "position": {"name": position},
            "location": list(at),
            **more,
        }
        self.events.append(event)
        return event

    def see(self, event, mates=MATES, rivals=RIVALS, keeper=(118, 40), area=WHOLE_PITCH):
        groups = {
            (False, False, False): rivals,
            (False, False, True): [keeper] if keeper else [],
            (True, False, False): mates,
            (True, True, False): [event["location"]],
        }
        seen = [
            dict(zip(["teammate", "actor", "keeper"], flags, strict=True), location=list(place))
            for flags, places in groups.items()
            for place in places
        ]
        self.frames.append({"event_uuid": event["id"], "visible_area": area, "freeze_frame": seen})
        return self.frames[-1]

    def play(self, seconds, player=105, to=(76, 40), said=None, view=None, **more):
        """A pass. `said` names its outcome, type or body part; `view=False` gives it no frame."""
        detail = {key: {"name": name} for key, name in (said or {}).items()}
        event = self.add("Pass", seconds, player, **more)
        event["pass"] = {"end_location": list(to), **detail}
        if view is not False:
            self.see(event, **view or {})
        return event

    def goal(self, seconds, player, **more):
        self.add("Shot", seconds, player, shot={"outcome": {"name": "Goal"}}, **more)

    def write(self, folder, zipped=False):
        files = {"events": self.events, "lineups": self.lineups, "three-sixty": self.frames}
        for kind, content in files.items():
            write_json(folder / kind / f"{self.match_id}.json{'.gz' * zipped}", content)
        return folder


def ordinary(match_id=7):
    """Three passes, each two seconds after its receipt."""
    match = Tiny360(match_id)
    for seconds, player in ((10, 105), (20, 106), (30, 205)):
        match.see(match.add("Ball Receipt*", seconds, player))
        match.play(seconds + 2, player)
    return match


def fixture(match_id, home=1):
    """A match's entry in its season's list."""
    return {
        "match_id": match_id,
        "match_date": "2030-06-01",
        "competition": {"competition_name": "Island Cup"},
        "season": {"season_name": "2030"},
        "home_team": {"home_team_id": home},
    }


def write_json(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    text = json.dumps(content, indent=1).encode()
    path.write_bytes(gzip.compress(text) if path.suffix == ".gz" else text)


def _squad(team):
    return [
        {"player_id": 100 * team + n, "player_name": f"Player {100 * team + n}", "jersey_number": n}
        for n in range(1, 13)
    ]
