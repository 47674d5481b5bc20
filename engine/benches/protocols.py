"""The engine's CPU for the same calls in gRPC and in JSON, measured in turn on one engine."""

import json
import statistics
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice, repeat

from rig import DRAWN_GAME, Engine, engine, shown, table
from wire import SESSIONS, Connection, contents, field, framed

# Calls that arrive together share the cost of the connection, which leaves JSON's own to show.
MOST_AT_ONCE = 64
# The numbers of the fields that are used here.
NUMBERS = {"gameId": 1, "sessionId": 1, "seatToken": 2, "move": 3, "afterVersion": 3}

Request = dict[str, str | int]


@dataclass(frozen=True)
class Table:
    id: str
    tokens: list[str]

    def request(self, seat: int, **others: str | int) -> Request:
        return {"sessionId": self.id, "seatToken": self.tokens[seat], **others}


class Client:
    def __init__(self, server: Engine) -> None:
        self.server = server
        self.connection = self.connect()

    def connect(self) -> Connection:
        settings = self.server.client_env
        return Connection(settings["PARLOR_SERVER"], settings["PARLOR_KEY"])

    def create(self, game: str) -> Table:
        reply = self.connection.call("CreateSession", protobuf({"gameId": game}))
        [session] = contents(reply, 1)
        return Table(
            next(contents(session, 1)).decode(), [it.decode() for it in contents(reply, 2)]
        )

    def finished_game(self) -> Table:
        game = self.create("noughts-and-crosses")
        for move in moves([game]):
            self.connection.call("SubmitMove", protobuf(move))
        return game

    def cpu_us(
        self, call: str, requests: Iterator[Request], at_once: int, seconds: float, is_json: bool
    ) -> float:
        """Makes calls over HTTP/2 until the time or the requests run out."""
        connection, count = self.connect(), 0
        content_type = "application/json" if is_json else "application/grpc"
        before, end = self.server.cpu_seconds(), time.monotonic() + seconds
        while batch := list(islice(requests, at_once)):
            bodies = [json.dumps(it).encode() if is_json else framed(protobuf(it)) for it in batch]
            connection.call_all(SESSIONS + call, content_type, bodies)
            count += len(batch)
            if time.monotonic() > end:
                break
        spent = self.server.cpu_seconds() - before
        connection.socket.close()
        return spent * 1e6 / count


def protobuf(request: Request) -> bytes:
    return b"".join(field(NUMBERS[name], value) for name, value in request.items())


def moves(games: list[Table]) -> Iterator[Request]:
    turns = enumerate(DRAWN_GAME)
    return (game.request(turn % 2, move=move) for turn, move in turns for game in games)


def compare(seconds: float, rounds: int, scale: float) -> str:
    most_at_once = max(2, round(MOST_AT_ONCE * scale))
    with engine() as server:
        client = Client(server)
        finished, backgammon = client.finished_game(), client.create("backgammon")
        in_play = client.create("noughts-and-crosses")

        def new_games() -> Iterator[Request]:
            count = most_at_once * max(1, round(4 * seconds))
            return moves([client.create("noughts-and-crosses") for _ in range(count)])

        cases: list[tuple[str, str, Callable[[], Iterator[Request]]]] = [
            ("SubmitMove", "", new_games),
            ("CreateSession", "", lambda: repeat({"gameId": "noughts-and-crosses"})),
            ("GetSession", "", lambda: repeat(in_play.request(0))),
            ("GetSession", ", backgammon", lambda: repeat(backgammon.request(0))),
            ("ListSessions", ", a page of 50", lambda: repeat({})),
            ("WatchSession", ", a whole game", lambda: repeat(finished.request(0, afterVersion=0))),
        ]
        rows = []
        for call, note, requests in cases:
            for at_once in (1, most_at_once):
                pairs = [
                    [client.cpu_us(call, requests(), at_once, seconds, it) for it in (False, True)]
                    for _ in range(rounds)
                ]
                medians = [shown(statistics.median(each)) for each in zip(*pairs, strict=True)]
                ratios = [as_json / as_grpc for as_grpc, as_json in pairs if as_grpc]
                ratio = shown(statistics.median(ratios)) if ratios else ""
                rows.append([f"`{call}`{note}", str(at_once), *medians, ratio])
        # The engine would wait for it before stopping.
        client.connection.socket.close()
    return table(["Call", "At once", "gRPC, µs", "JSON, µs", "Ratio"], rows)
