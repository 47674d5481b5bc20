"""The load of `parlor bench`, but with all sessions making each move together.

Nothing is under way between two moves, so bytes and CPU can be told apart by move and by game.
"""

from collections import defaultdict
from contextlib import closing
from dataclasses import dataclass
from enum import IntEnum
from pathlib import Path
from uuid import uuid4

from rig import DRAWN_GAME, Engine, Figures, engine
from transports import Kind, PlayStream, Transport
from wire import contents, field, fields

SESSIONS, SEATS = 64, 2
MOVES = SESSIONS * len(DRAWN_GAME)
# Near game 1,000 these hold one snapshot of each session. Fewer would mostly leave its cost out.
LAST_GAMES = 90


class Detail(IntEnum):
    FULL = 1
    CHANGES = 2


class Sessions:
    """New matches of noughts and crosses that both seats watch, or single games."""

    def __init__(self, transport: Transport, detail: Detail, games: int | None = None) -> None:
        self.transport, self.detail, self.games = transport, detail, games or 1
        self.games_played = 0
        self.items: dict[int, list[bytes]] = defaultdict(list)
        create = field(1, "noughts-and-crosses") + (field(9, field(3, games)) if games else b"")
        transport.send(Kind.CREATE, [create + field(7, uuid4().hex) for _ in range(SESSIONS)])
        replies = self.take(Kind.CREATE, SESSIONS)
        self.version = version(replies[0])
        # A watch and a move begin with the same two fields: the session's id and the seat's token.
        self.seats = []
        for reply in replies:
            session_id = next(contents(next(contents(reply, 1)), 1))
            self.seats.append([field(1, session_id) + field(2, it) for it in contents(reply, 2)])
        transport.send(Kind.WATCH, [it + field(8, detail) for each in self.seats for it in each])
        self.take(Kind.WATCH, SESSIONS * SEATS)

    def take(self, kind: Kind, count: int) -> list[bytes]:
        while len(self.items[kind]) < count:
            for received, item in self.transport.receive():
                if received == Kind.REFUSED:
                    raise RuntimeError(f"a call was refused: {item!r}")
                self.items[received].append(item)
        if len(self.items[kind]) > count:
            raise RuntimeError(f"the engine sent more than {count} items of the kind {kind.name}")
        return self.items.pop(kind)

    def play_game(self) -> list[int]:
        """Returns the bytes that each turn brought. The last turn's include the end."""
        sizes = []
        for turn, move in enumerate(DRAWN_GAME):
            before = self.transport.connection.bytes_received
            # The seats take turns to begin a game.
            seat = (self.games_played + turn) % SEATS
            rest = field(3, move) + field(4, self.version) + field(5, f"bench-{self.version}")
            rest += field(10, self.detail)
            self.transport.send(Kind.MOVE, [seats[seat] + rest for seats in self.seats])
            earlier, self.version = self.version, version(self.take(Kind.MOVE, SESSIONS)[0])
            self.take(Kind.WATCH, SESSIONS * SEATS * (self.version - earlier))
            if turn == len(DRAWN_GAME) - 1 and self.games_played == self.games - 1:
                self.take(Kind.WATCH_ENDED, SESSIONS * SEATS)
            sizes.append(self.transport.connection.bytes_received - before)
        self.games_played += 1
        return sizes


def version(reply: bytes) -> int:
    return int(dict(fields(next(contents(reply, 1))))[3])


def bytes_sent(programs: Path, connect: type[Transport], detail: Detail) -> Figures:
    """The TCP payload for a move: with its share of the whole session, and alone."""
    with engine(programs) as it, closing((transport := connect(it)).connection.socket):
        # The first game pays for setting up the connection and its table of headers.
        Sessions(transport, detail).play_game()
        before = transport.connection.bytes_received
        *plain_moves, _ = Sessions(transport, detail).play_game()
        return {
            "bytes": (transport.connection.bytes_received - before) / MOVES,
            "move_bytes": sum(plain_moves) / len(plain_moves) / SESSIONS,
        }


@dataclass(frozen=True)
class MatchCosts:
    start: Figures
    end: Figures


def match_costs(games: int, threads: str) -> MatchCosts:
    """What a move costs in game 1 of a match, and in its last games."""
    pairs = max(1, min(LAST_GAMES, games // 2))
    with engine(threads=threads) as it, closing((transport := PlayStream(it)).connection.socket):
        late = Sessions(transport, Detail.CHANGES, games)
        for _ in range(games - pairs):
            late.play_game()
        return paired_costs(it, late, pairs)


def paired_costs(it: Engine, late: Sessions, pairs: int) -> MatchCosts:
    """Pairs each game with game 1 of new matches, so that the store's size affects both alike."""
    costs = MatchCosts(defaultdict(float), defaultdict(float))
    for pair in range(pairs):
        with closing((transport := PlayStream(it)).connection.socket):
            early = Sessions(transport, Detail.CHANGES, late.games)
            both = [(early, costs.start), (late, costs.end)]
            # The store's checkpoints fall on whatever comes next, so each goes first in turn.
            for sessions, means in reversed(both) if pair % 2 else both:
                for figure, value in game_costs(it, sessions).items():
                    means[figure] += value / pairs
    return costs


def game_costs(it: Engine, sessions: Sessions) -> Figures:
    before = it.own_cpu_seconds()
    sizes = sessions.play_game()
    return {"cpu_us": (it.own_cpu_seconds() - before) * 1e6 / MOVES, "bytes": sum(sizes) / MOVES}
