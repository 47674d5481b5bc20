"""Works out from the games' logs what the club's notices and ratings must be."""

import json
from collections import Counter, defaultdict

import pytest
from openskill.models import PlackettLuce, PlackettLuceRating

from club.club import Club
from club.engine import Engine, Json

MODEL = PlackettLuce()
# The user's id, the game's id, the kind and the version.
Notice = tuple[str, str, str, int]


class Audit:
    """For noughts and crosses, in which each move but the last begins a turn."""

    def __init__(self, engine: Engine) -> None:
        self.engine = engine
        self.versions: dict[str, int] = defaultdict(int)
        self.notices: list[Notice] = []
        self.ratings: dict[str, PlackettLuceRating] = defaultdict(MODEL.rating)
        self.played: Counter[str] = Counter()

    def read_logs(self) -> list[Json]:
        """Takes in the new events, and returns every game's summary. Call it after each result."""
        games: list[Json] = self.engine.call("ListSessions", {"pageSize": 500}).get("sessions", [])
        for game in games:
            if self.versions[game["id"]] < int(game["version"]):
                self._read_log(game["id"], int(game["version"]))
        return games

    def check_notices(self, club: Club, may_skip_turns: bool = False) -> None:
        members = _members(club)
        expected = [notice for notice in self.notices if notice[0] in members]
        sent = club.db.execute("SELECT user_id, game_id, kind, version FROM notices").fetchall()
        assert not Counter(sent) - Counter(expected), "notices that the logs do not call for"
        assert may_skip_turns or not set(expected) - set(sent), "lost notices"

    def check_ratings(self, club: Club) -> None:
        expected: dict[str, object] = {
            name: (pytest.approx(self.ratings[user].ordinal()), self.played[user])
            for user, name in _members(club).items()
            if self.played[user]
        }
        shown = {name: (rating, games) for name, rating, games in club.leaderboard()}
        assert shown == expected, "wrong ratings"

    def _read_log(self, game_id: str, last_version: int) -> None:
        request = {"sessionId": game_id, "afterVersion": self.versions[game_id]}
        for event, game in self._events(request, last_version):
            version = int(event["version"])
            players = [seat.get("playerId", "") for seat in game["seats"]]
            if "gameStarted" in event or "moved" in event:
                for seat in game["view"].get("toMove", []):
                    self.notices.append((players[seat], game_id, "your turn", version))
            elif "offered" in event:
                other = players[1 - event["offered"]["offer"].get("seat", 0)]
                self.notices.append((other, game_id, "an offer to answer", version))
            elif "finished" in event:
                self._rate(players, event["finished"].get("winners", []))
        self.versions[game_id] = last_version

    def _events(self, request: Json, last_version: int) -> list[tuple[Json, Json]]:
        steps = []
        with self.engine._post("WatchSession", request) as response:
            for message in map(json.loads, response):
                steps.append((message["event"], message["session"]))
                if int(message["event"]["version"]) == last_version:
                    return steps
        raise AssertionError("the log ended early")

    def _rate(self, players: list[str], winners: list[int]) -> None:
        teams = [[self.ratings[user] if user else MODEL.rating()] for user in players]
        scores = [float(seat in winners) for seat in (0, 1)]
        for user, [rating] in zip(players, MODEL.rate(teams, scores=scores), strict=True):
            self.ratings[user] = rating
            self.played[user] += 1


def _members(club: Club) -> dict[str, str]:
    return dict(club.db.execute("SELECT id, name FROM users WHERE name IS NOT NULL"))
