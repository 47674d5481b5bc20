"""Generates load: players who keep moving, each on its own connection, and check stored moves."""

import time
import uuid
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from threading import Event

import grpc

from parlor.v1 import session_service_pb2 as pb
from parlor.v1.session_service_pb2_grpc import SessionServiceStub
from support.helpers import ROOT, TIMEOUT_SECONDS, wait_for
from support.node import SERVICE

DRAWN_GAME = ["b2", "a1", "a2", "c2", "b1", "b3", "a3", "c1", "c3"]
PLAYERS = 12
OWN_CONNECTION = [("grpc.use_local_subchannel_pool", 1)]
RETRYING = [("grpc.service_config", (ROOT / "proto/service-config.json").read_text())]


class Player:
    def __init__(self, channel: grpc.Channel, key: str) -> None:
        self.stub = SessionServiceStub(channel)
        self.metadata = (("authorization", f"Bearer {key}"),)
        self.games: list[pb.CreateSessionResponse] = []

    def create(self, game: str) -> pb.CreateSessionResponse:
        request = pb.CreateSessionRequest(game_id=game, request_id=str(uuid.uuid4()))
        return self.stub.CreateSession(request, metadata=self.metadata, timeout=TIMEOUT_SECONDS)

    def play(self, game: str, moves: list[str]) -> None:
        created = self.create(game)
        for turn, move in enumerate(moves):
            request = pb.SubmitMoveRequest(
                session_id=created.session.id,
                seat_token=created.seat_tokens[turn % 2],
                move=move,
                request_id=f"move-{turn}",
            )
            self.stub.SubmitMove(request, timeout=TIMEOUT_SECONDS)
            # Leaves some CPU time for the pods that are starting.
            time.sleep(0.02)
        self.games.append(created)

    def play_until(self, stop: Event) -> None:
        while not stop.is_set():
            self.play("noughts-and-crosses", DRAWN_GAME)

    def stored_moves(self, created: pb.CreateSessionResponse) -> list[str]:
        request = pb.WatchSessionRequest(
            session_id=created.session.id, seat_token=created.owner_token, after_version=0
        )
        events = (step.event for step in self.stub.WatchSession(request, timeout=TIMEOUT_SECONDS))
        return [event.moved.move for event in events if event.HasField("moved")]


@contextmanager
def under_load(key: str, connect: Callable[[], grpc.Channel]) -> Iterator[None]:
    """Fails if any call does, or if a game's stored moves are not those that were answered."""
    channels = [connect() for _ in range(PLAYERS)]
    players = [Player(channel, key) for channel in channels]
    stop = Event()
    with ThreadPoolExecutor(PLAYERS) as threads:
        plays = [threads.submit(player.play_until, stop) for player in players]

        def wait_for_more_games() -> None:
            each = [(p, len(p.games), play) for p, play in zip(players, plays, strict=True)]
            wait_for("games", lambda: all(len(p.games) > n or play.done() for p, n, play in each))

        try:
            wait_for_more_games()
            yield
            wait_for_more_games()
        finally:
            stop.set()
    for player, play, channel in zip(players, plays, channels, strict=True):
        play.result()
        assert all(player.stored_moves(game) == DRAWN_GAME for game in player.games)
        channel.close()
    print(f"{sum(len(player.games) for player in players) * len(DRAWN_GAME)} moves were kept")


def connect_without_retries() -> grpc.Channel:
    return grpc.insecure_channel(SERVICE, OWN_CONNECTION)
