"""Random play, during which the club and the engine are killed. TEST_SEED changes the run."""

import os
import random
import subprocess
import sys
import uuid
from collections.abc import Iterator
from contextlib import closing, contextmanager, nullcontext
from dataclasses import replace

import pytest

from club import feed
from club.club import Club
from club.engine import Json
from club.outbox import Outbox, SavedCall
from club.users import User

from .audit import Audit
from .crashes import Crashes
from .server import Server, wait_for

SEED = int(os.environ.get("TEST_SEED", 1))
STEPS = int(os.environ.get("TEST_STEPS", 66))
ENDED = ("SESSION_STATUS_FINISHED", "SESSION_STATUS_ABORTED")


class RandomPlay:
    """The club catches up after each step, so it must have a notice for every turn."""

    def __init__(self, server: Server) -> None:
        self.engine = server.engine
        self.crashes = Crashes(server, SEED)
        self.audit = Audit(server.engine)
        self.random = random.Random(SEED)
        self.games: list[Json] = []
        with self.club() as club:
            self.users = [club.users.add(f"user{number}") for number in range(5)]

    @contextmanager
    def club(self) -> Iterator[Club]:
        """A connection to SQLite must not be open during a fork."""
        club = Club("club.db", self.engine)
        with closing(club.db):
            yield club

    def run(self, steps: int) -> None:
        kinds = [self.challenge, self.find, self.move, self.offer_or_answer, self.resign]
        kinds += [self.award, self.abort, self.end_and_delete, self.delete, self.erase]
        deck = kinds + [self.challenge, self.find] * 2 + [self.move] * 7 + [self.offer_or_answer]
        for step in range(steps):
            if step % len(deck) == 0:
                self.random.shuffle(deck)
            deck[step % len(deck)]()
            self.settle()

    def settle(self) -> None:
        self.crashes.catch_up()
        self.games = self.audit.read_logs()
        with self.club() as club:
            self.audit.check_notices(club)
            self.audit.check_ratings(club)
            assert not club.db.execute("SELECT * FROM outbox").fetchall()

    def challenge(self) -> None:
        user, opponent = self.random.sample(self.users, 2)
        before = len(self.games)
        finished = self.crashes.run(lambda club: club.games.challenge(user, opponent))
        with self.club() as club:
            is_owed = finished or club.db.execute("SELECT * FROM outbox").fetchall()
        self.settle()
        assert len(self.games) - before in ([1] if is_owed else [0, 1]), "not exactly one game"

    def find(self) -> None:
        user = self.random.choice(self.users)
        self.crashes.run(lambda club: club.games.find(user))

    def move(self) -> None:
        game, players = self.pick_game()
        user = players[game["toMove"][0]]
        with self.club() as club:
            move = self.random.choice(club.games.view(user, game["id"])["view"]["legalMoves"])
        self.crashes.run(lambda club: club.games.move(user, game["id"], move, game["version"]))

    def offer_or_answer(self) -> None:
        game, players = self.pick_game()
        if offer := game.get("offer"):
            user = players[offer["waitingFor"][0]]
            self.crashes.run(
                lambda club: club.games.answer(user, game["id"], offer["version"], True)
            )
        else:
            user = self.random.choice(players)
            self.crashes.run(lambda club: club.games.offer_draw(user, game["id"], game["version"]))

    def resign(self) -> None:
        game, players = self.pick_game()
        self.crashes.run(lambda club: club.games.resign(players[0], game["id"]))

    def award(self) -> None:
        game, players = self.pick_game()
        self.crashes.run(lambda club: club.games.award(players[0], game["id"], "cheating"))

    def abort(self) -> None:
        self.engine.call("AbortSession", {"sessionId": self.pick_game()[0]["id"]})

    def end_and_delete(self) -> None:
        request = {"sessionId": self.pick_game()[0]["id"]}
        self.engine.call("Resign", request | {"asSeat": self.random.randrange(2)})
        self.audit.read_logs()
        self.engine.call("DeleteSession", request)

    def delete(self) -> None:
        if ended := [game for game in self.games if game["status"] in ENDED]:
            self.engine.call("DeleteSession", {"sessionId": self.random.choice(ended)["id"]})

    def erase(self) -> None:
        user = self.random.choice(self.users)
        self.crashes.run(lambda club: club.users.erase(user))
        self.settle()
        with self.club() as club:
            if not club.db.execute("SELECT * FROM users WHERE name = ?", [user.name]).fetchall():
                assert user.id not in str(self.games)
                self.users[self.users.index(user)] = club.users.add(user.name)

    def pick_game(self) -> tuple[Json, list[User]]:
        """The oldest game in play between two users, which it starts if there is none."""
        users = {user.id: user for user in self.users}
        while True:
            for game in reversed(self.games):
                ids = [seat.get("playerId") for seat in game["seats"]]
                if game["status"] == "SESSION_STATUS_ACTIVE" and set(ids) <= users.keys():
                    return game, [users[id] for id in ids]
            self.challenge()


def test_notices_and_ratings_match_the_logs_through_kills(server: Server) -> None:
    play = RandomPlay(server)
    play.run(STEPS)
    kills, audit = play.crashes.kills, play.audit
    print(f"{dict(kills)}, {len(audit.notices)} notices, {audit.played.total() // 2} results")
    assert kills["club"] > 20 and kills["engine"] > 0 and audit.played


def test_the_checks_fail_if_the_cursor_is_saved_outside_the_transaction(
    server: Server, monkeypatch: pytest.MonkeyPatch
) -> None:
    monkeypatch.setattr(feed, "transaction", lambda db: nullcontext())
    with pytest.raises(AssertionError, match=r"lost notices|wrong ratings"):
        RandomPlay(server).run(500)


def test_the_checks_fail_if_a_call_is_sent_again_with_a_new_request_id(
    server: Server, monkeypatch: pytest.MonkeyPatch
) -> None:
    def send(outbox: Outbox, call: SavedCall) -> Json:
        reply = original(outbox, replace(call, request_id=str(uuid.uuid4())))
        outbox._forget(call)
        return reply

    original = Outbox.send
    monkeypatch.setattr(Outbox, "send", send)
    play = RandomPlay(server)
    with pytest.raises(AssertionError, match="not exactly one game"):
        for _ in range(200):
            play.challenge()


def test_two_followers_share_the_work_while_they_and_the_engine_are_killed(
    server: Server, club: Club
) -> None:
    def follow() -> subprocess.Popen[bytes]:
        settings = {"CLUB_ENGINE": server.url, "PARLOR_KEY": server.key}
        return subprocess.Popen([sys.executable, "-m", "club", "follow"], env=os.environ | settings)

    chance, audit = random.Random(SEED), Audit(server.engine)
    users = [club.users.add(name) for name in ("ann", "bob", "cat")]
    followers = [follow(), follow()]
    try:
        for number in range(4):
            players = chance.sample(users, 2)
            game_id = club.games.challenge(*players)
            wait_for(lambda: any(n.game_id == game_id for n in club.users.notices(players[0])))  # noqa: B023
            fatal_turn = chance.randrange(5)
            for turn in range(9):
                game = club.games.view(players[turn % 2], game_id)
                if game["status"] in ENDED:
                    break
                move = chance.choice(game["view"]["legalMoves"])
                club.games.move(players[turn % 2], game_id, move, game["version"])
                if turn == fatal_turn and number % 2:
                    server.kill()
                    server.start()
                elif turn == fatal_turn:
                    followers[0].kill()
                    followers.pop(0).wait()
                    followers.append(follow())
            audit.read_logs()
        wait_for(lambda: sum(standing.games for standing in club.leaderboard()) >= 8)
        assert [follower.poll() for follower in followers] == [None, None]
    finally:
        for follower in followers:
            follower.kill()
            follower.wait()
    audit.check_notices(club, may_skip_turns=True)
    audit.check_ratings(club)
