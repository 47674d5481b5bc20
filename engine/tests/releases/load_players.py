"""Clients that keep playing, watching and following the feed, and note what they were told."""

import random
import time
import uuid
from concurrent.futures import Executor, Future
from dataclasses import dataclass, field
from threading import Event

from load_replicas import Replicas
from released_engine import Json
from scenario import BACKGAMMON, NOUGHTS

CLOCK = {"initial": "600s", "increment": "1s"}
FINISHED = "SESSION_STATUS_FINISHED"
POLL_SECONDS = 0.02


@dataclass(frozen=True)
class Kind:
    """What one player keeps creating. After `moves` of its own moves, it resigns."""

    game: str
    settings: Json
    moves: int = 40
    is_deleted: bool = False


KINDS = {
    "joined": Kind(NOUGHTS, {"seats": [{}, {"open": True}], "match": {"best_of": 3}}),
    "deleted": Kind(NOUGHTS, {"match": {"games": 3}}, is_deleted=True),
    "long": Kind(NOUGHTS, {"match": {"games": 1000}, "clock": CLOCK}, moves=5000),
    "noughts-bot": Kind(NOUGHTS, {"seats": [{}, {"bot": "strong"}], "match": {"games": 5}}),
    "out-of-time": Kind(NOUGHTS, {"clock": {"per_move": "0.5s"}}, moves=0),
    "match": Kind(BACKGAMMON, {"match": {"points": 5}, "clock": CLOCK}, moves=150),
    "backgammon-bot": Kind(BACKGAMMON, {"seats": [{}, {"bot": "casual"}], "clock": CLOCK}),
    "pebbles-bot": Kind("pebbles-and-pits", {"seats": [{}, {"bot": "random"}]}),
    "pegs": Kind("peg-solitaire", {"seats": [{}]}),
}


@dataclass
class Table:
    id: str
    player: str
    seat_tokens: list[str]
    watched: Future[list[Json]]
    # The seat and text of each move that was answered.
    moves: list[tuple[int, str]] = field(default_factory=list)
    # The method, request and reply of each call that had a request id.
    answers: list[tuple[str, Json, Json]] = field(default_factory=list)
    # These are read before a deletion, or else once the upgrade is over.
    log: list[Json] = field(default_factory=list)
    record: str = ""
    is_deleted: bool = False

    def read_back(self, replicas: Replicas) -> None:
        self.log = watch(replicas, self.id, changes_only=False)
        self.record = replicas.call("ExportSession", {"session_id": self.id})["data"]


class Player:
    def __init__(self, name: str, replicas: Replicas, watchers: Executor, stop: Event) -> None:
        self.name, self.replicas, self.watchers, self.stop = name, replicas, watchers, stop
        self.kind = KINDS[name]
        self.random = random.Random(name)
        self.tables: list[Table] = []
        self.moves = 0
        self.repeats = 0

    def run(self) -> None:
        while not self.stop.is_set():
            table, session = self.create()
            while session["status"] != FINISHED:
                session = self.take_turn(table, session)
            [listed] = self.replicas.call("ListSessions", self.filter(page_size=1))["sessions"]
            assert summary(listed) == summary(session), (listed, session)
            if self.kind.is_deleted:
                table.watched.result()
                table.read_back(self.replicas)
                table.is_deleted = True
                self.replicas.call("DeleteSession", {"session_id": table.id})

    def filter(self, **more: object) -> Json:
        by_player: Json = {"player_id": self.name}
        return self.random.choice([by_player, {"labels": by_player}]) | more

    def create(self) -> tuple[Table, Json]:
        first, *others = self.kind.settings.get("seats", [{}, {}])
        request = self.kind.settings | {
            "game_id": self.kind.game,
            "seats": [first | {"player_id": self.name}, *others],
            "labels": {"player_id": self.name},
            "request_id": str(uuid.uuid4()),
        }
        reply = self.replicas.call("CreateSession", request)
        session = reply["session"]
        changes_only = self.random.random() < 0.5
        watched = self.watchers.submit(watch, self.replicas, session["id"], changes_only)
        table = Table(session["id"], self.name, reply["seat_tokens"].copy(), watched)
        table.answers.append(("CreateSession", request, reply))
        self.tables.append(table)
        if "invite_code" in reply:
            joined = self.send(table, "JoinSession", invite_code=reply["invite_code"])
            table.seat_tokens[joined["seat"]], session = joined["seat_token"], joined["session"]
        return table, session

    def take_turn(self, table: Table, known: Json) -> Json:
        """Moves, resigns, or waits for a bot or a clock. Returns the session as it then is."""
        seat = known["view"]["to_move"][0]
        token = table.seat_tokens[seat]
        request = {"session_id": table.id, "seat_token": token}
        session: Json = self.replicas.call("GetSession", request)["session"]
        assert int(session["version"]) >= int(known["version"]), (session, known)
        if not token or not self.kind.moves:
            time.sleep(POLL_SECONDS)
        elif self.stop.is_set() or len(table.moves) == self.kind.moves:
            session = self.send(table, "Resign", seat_token=token, whole_match=True)["session"]
        else:
            move = self.random.choice(session["view"]["legal_moves"])
            session = self.send(table, "SubmitMove", seat_token=token, move=move)["session"]
            table.moves.append((seat, move))
            self.moves += 1
            if self.random.random() < 0.2:
                self.repeat(self.random.choice([table, self.random.choice(self.tables)]))
        return session

    def send(self, table: Table, method: str, **fields: object) -> Json:
        request = {"session_id": table.id, "request_id": str(uuid.uuid4())} | fields
        reply = self.replicas.call(method, request)
        table.answers.append((method, request, reply))
        return reply

    def repeat(self, table: Table) -> None:
        """Sends an earlier call again, which must get its first answer."""
        if not table.is_deleted:
            method, request, first = self.random.choice(table.answers)
            again = self.replicas.call(method, request)
            assert again == first, (method, request, first, again)
            self.repeats += 1


def summary(session: Json) -> Json:
    """What a session and its summary must agree on."""
    names = ("id", "game_id", "version", "status", "winners", "labels", "update_time")
    scores = [seat.get("score", 0) for seat in session["seats"]]
    return {name: session.get(name) for name in names} | {"scores": scores}


def watch(replicas: Replicas, session_id: str, changes_only: bool) -> list[Json]:
    """Every message up to the session's end."""
    request: Json = {"session_id": session_id, "after_version": 0}
    if changes_only:
        request["detail"] = "DETAIL_CHANGES"
    messages = []
    for message in replicas.stream("WatchSession", request, is_current=changes_only):
        messages.append(message)
        request["after_version"] = message["event"]["version"]
    return messages


def follow_feed(replicas: Replicas, latest: dict[str, Json]) -> None:
    """Keeps each session's last message in `latest`, until the replicas are closed."""
    request: Json = {}
    for message in replicas.stream("WatchSessions", request):
        request["cursor"] = message.get("cursor", "")
        if session := message.get("session"):
            earlier = latest.get(session["id"], message)["session"]
            assert int(session["version"]) >= int(earlier["version"]), (session, earlier)
            latest[session["id"]] = message
