"""The sessions in a fixture. Between them they use all that a store can hold."""

import base64
import json
from pathlib import Path

from caller import ANONYMOUS, CLOCK_TENANT, ENTROPY, TENANT, Caller, credentials
from released_engine import Json, Refused, Release, wait_for

NOUGHTS = "noughts-and-crosses"
BACKGAMMON = "backgammon"
# The tests lack this plugin, so its sessions can only be shown from their stored views.
PLUGIN = "connect-four"
# The fixtures hold a copy of this script, which the tests load.
SCRIPT = "all-abilities"
QUICK_WIN = ("a1", "b1", "a2", "b2", "a3")
FIRST_SNAPSHOT_EVENTS = 1024
# It begins at a score, after the Crawford game, and Ann forfeits it.
RESUMED_MATCH = b"""7 point match
 Game 5
 Ann : 6                        Bob : 1
  1) 31: 8/5 6/5                 Doubles => 2
  2)  Drops                      Wins 1 point and the match
"""


class Scenario(Caller):
    replaced_token = ""
    cursor = ""

    def before_the_restart(self) -> None:
        self.ended_sessions()
        self.matches()
        self.bots()
        if "PauseSession" in self.client.methods:
            self.club_sessions()
            self.script_sessions()
            self.resumed_and_long_matches()
            self.kept_increment()
        request = {"from_now": True}
        self.cursor = self.call(TENANT, "WatchSessions", request)["cursor"]
        self.unfinished_sessions()
        deleted = self.play(self.create("deleted", NOUGHTS, labels={"round": "1"}), *QUICK_WIN)
        self.act(deleted, None, "DeleteSession")
        deleted.state = {}
        clock = {"initial": "3600s", "increment": "5s", "delay": "2s", "per_move": "1800s"}
        self.play(self.create("running-clock", NOUGHTS, CLOCK_TENANT, clock=clock), "b2")

    def ended_sessions(self) -> None:
        seats = [{"name": "Ann", "player_id": "ann"}, {"open": True, "player_id": "zoe"}]
        won = self.create("won", NOUGHTS, seats=seats, labels={"round": "1", "hall": "east"})
        self.join(won)
        self.play(won, *QUICK_WIN)

        drawn = self.play(self.create("agreed-draw", NOUGHTS, ANONYMOUS, public=True), "a1", "b1")
        self.offer(drawn, "TAKEBACK", accept=True)
        self.offer(drawn, "DRAW", accept=True)

        unjoined = self.create("aborted-while-waiting", NOUGHTS, seats=[{}, {"open": True}])
        self.act(unjoined, None, "AbortSession", reason="nobody came")

        late = self.create("timed-out", NOUGHTS, clock={"per_move": "0.5s"})
        wait_for("the flag to fall", lambda: self.look(late).get("results"))

        self.act(self.play(self.create("plugin-resigned", PLUGIN), ""), 1, "Resign")
        self.act(self.play(self.create("plugin-aborted", PLUGIN), ""), None, "AbortSession")

    def matches(self) -> None:
        options = {"cube_limit": "8"}
        points = self.create("points-match", BACKGAMMON, match={"points": 3}, options=options)
        self.move(points, entropy=ENTROPY)
        self.move(points, "roll")
        self.offer(points, "CONCESSION", accept=True, value="gammon")
        self.act(points, 0, "Resign", whole_match=True)
        self.import_copy("imported", points)

        self.act(self.create("best-of-match", NOUGHTS, match={"best_of": 3}), 1, "Resign")
        games = self.create("games-match", BACKGAMMON, match={"games": 2})
        self.act(games, 0, "Resign")
        self.move(games, entropy=ENTROPY)

    def bots(self) -> None:
        def play_against(level: str) -> None:
            session = self.create(f"{level}-bot", NOUGHTS, seats=[{"name": "Ann"}, {"bot": level}])
            self.move(session, "b2")
            wait_for("the bot's move", lambda: self.look(session)["view"]["to_move"] == [0])

        for level in ("random", "casual", "strong"):
            play_against(level)

    def club_sessions(self) -> None:
        policy = {"no_hints": True, "no_offers": ["OFFER_KIND_TAKEBACK"], "first_move": "600s"}
        seats, clock = [{"open": True}, {"open": True}], {"initial": "600s"}
        ruled = self.create("adjudicated", NOUGHTS, seats=seats, policy=policy, clock=clock)
        self.join(ruled)
        self.act(ruled, 0, "LeaveSession")
        self.join(ruled)
        request = credentials(ruled) | {"seat": 1, "name": "Cy", "player_id": "cy"}
        ruled.seat_tokens[1] = self.send(ANONYMOUS, "ReplaceSeat", request)["seat_token"]
        self.act(ruled, 0, "MakeOffer", kind="OFFER_KIND_DRAW", until_reply=True)
        self.move(ruled, "b2")
        self.act(ruled, None, "PauseSession")
        self.send(ANONYMOUS, "AdjustClock", credentials(ruled) | {"seat": 1, "add": "-60s"})
        self.act(ruled, None, "ResumeSession")
        self.act(ruled, None, "AdjudicateSession", winners=[0], reason="outside help")
        claims = [self.send(ANONYMOUS, "Rematch", credentials(ruled, seat)) for seat in (0, 1)]
        self.act(self.keep_paired("rematch", claims), 0, "Resign")
        self.send(TENANT, "ErasePlayer", {"player_id": "cy"})

        find = {"game_id": NOUGHTS, "pool": "rated"}
        found = [self.send(TENANT, "FindSession", find | {"player_id": it}) for it in ("di", "ed")]
        self.play(self.keep_paired("found", found), "b2")
        # Its table is left waiting in the pool.
        self.send(TENANT, "FindSession", find | {"player_id": "flo"})
        self.act(self.play(self.create("paused", NOUGHTS), "b2"), None, "PauseSession")

    def script_sessions(self) -> None:
        """One seat's move is free text, and the other's is played for it."""
        sessions = [
            self.create(name, SCRIPT, options={"seconds": "1", "together": together})
            for name, together in (("lowest-wins", "false"), ("all-lost", "true"))
        ]
        for session in sessions:
            self.act(session, 0, "SubmitMove", move="Grüße, Bob!")
        wait_for("the phases to end", lambda: all(self.look(it).get("results") for it in sessions))

    def resumed_and_long_matches(self) -> None:
        request = {"data": base64.b64encode(RESUMED_MATCH).decode()}
        self.keep("resumed", TENANT, self.send(TENANT, "ImportSession", request))
        # It gets a snapshot, and the first move's request id is then found through the index.
        long = self.play(self.create("long", NOUGHTS, match={"games": 1000}), "b2")
        while int(long.state["version"]) < FIRST_SNAPSHOT_EVENTS:
            self.act(long, 0, "Resign", request_id="")

    def kept_increment(self) -> None:
        """The takeback would leave seat 0 with no time, so the seat keeps its increment."""
        clock = {"initial": "600s", "increment": "600s"}
        session = self.play(self.create("kept-increment", NOUGHTS, clock=clock), "b2")
        self.act(session, None, "PauseSession")
        self.send(ANONYMOUS, "AdjustClock", credentials(session) | {"seat": 0, "add": "-900s"})
        self.act(session, None, "ResumeSession")
        self.offer(session, "TAKEBACK", accept=True)
        self.act(session, 0, "Resign")

    def unfinished_sessions(self) -> None:
        self.create("waiting", NOUGHTS, seats=[{"player_id": "ann"}, {"open": True}])
        self.create("from-a-position", NOUGHTS, position=".../.../x.. o", labels={"round": "2"})
        self.play(self.create("pegs", "peg-solitaire"), "")
        self.play(self.create("pebbles", "pebbles-and-pits", options={"pebbles": "6"}), "", "")

        reset = self.play(self.create("token-reset", NOUGHTS), "b2")
        self.replaced_token = reset.seat_tokens[1]
        reply = self.send(ANONYMOUS, "ResetSeatToken", credentials(reset) | {"seat": 1})
        reset.seat_tokens[1], reset.state = reply["seat_token"], reply["session"]

        offered = self.play(self.create("open-offer", NOUGHTS), "a1")
        self.offer(offered, "DRAW", accept=False)
        self.offer(offered, "TAKEBACK", accept=None)

    def after_the_restart(self) -> None:
        """The move follows the time that the restart gave back."""
        self.play(self.sessions["running-clock"], "a1")

    def last_writes(self) -> None:
        """Creates and appends of every shape, which a SQLite store is left with in its intake."""
        self.move(self.sessions["from-a-position"], "b2")
        self.import_copy("late-import", self.sessions["won"])
        self.import_copy("late-unfinished-import", self.sessions["from-a-position"])
        self.create("late-without-request-id", NOUGHTS, ANONYMOUS, public=True, request_id="")
        seats = [{"player_id": "ann"}, {"open": True}]
        resigned = self.create("late-resigned", NOUGHTS, seats=seats, labels={"round": "2"})
        self.join(resigned)
        self.act(self.play(resigned, "b2"), 1, "Resign")
        # Last, since the engine must be gone before this flag falls.
        self.create("flag-about-to-fall", NOUGHTS, CLOCK_TENANT, clock={"per_move": "2s"})

    def play_with_the_cli(self, release: Release, home: Path) -> None:
        """Leaves a file with a created seat, a joined seat, entropy and a move's request id."""

        def parlor(*arguments: str) -> str:
            server = self.client.address
            return release.run("parlor", *arguments, PARLOR_HOME=str(home), PARLOR_SERVER=server)

        session, invite = parlor("new", BACKGAMMON, "--invite").splitlines()
        parlor("join", invite, "--no-play")
        opening = parlor("moves", session).splitlines()[0]
        parlor("move", session, opening, "--request-id", "first-move")
        parlor("move", session, "roll")

    def record(self, tenant: str, method: str, request: Json, count: int = 1) -> Json:
        """A call and its outcome, for the tests to repeat."""
        call = {"tenant": tenant, "method": method, "request": request}
        try:
            replies = self.client.call(method, request, self.keys.get(tenant, ""), count)
        except Refused as refusal:
            return call | {"refused": str(refusal)}
        if method == "WatchSession":
            # The session after every event would treble the fixture's size.
            replies = [{"event": reply["event"]} for reply in replies]
        return call | {"replies": replies}

    def retries(self) -> list[Json]:
        return [self.record(*call) for call in self.sent]

    def logs(self) -> list[Json]:
        return [
            self.record(ANONYMOUS, "WatchSession", credentials(it) | {"after_version": 0}, count)
            for it in self.sessions.values()
            if it.state and it.state["game_id"] != PLUGIN
            for count in [int(it.state["version"])]
        ]

    def reads(self) -> list[Json]:
        """Each session by each of its secrets, and by keys that must and must not open it."""
        requests: list[tuple[str, Json]] = []
        for session in self.sessions.values():
            if session.tenant != CLOCK_TENANT:
                secrets = [session.owner_token, *session.seat_tokens, session.invite_code]
                secrets.append(session.spectator_token)
                requests += [
                    (ANONYMOUS, {"session_id": session.id, "seat_token": secret})
                    for secret in secrets
                    if secret
                ]
        reset: Json = {"session_id": self.sessions["token-reset"].id}
        requests += [(tenant, reset) for tenant in (ANONYMOUS, *self.keys)]
        requests += [(ANONYMOUS, reset | {"seat_token": self.replaced_token})]
        return [self.record(tenant, "GetSession", request) for tenant, request in requests]

    def lists(self) -> list[Json]:
        statuses = ("WAITING", "ACTIVE", "FINISHED", "ABORTED")
        first_page = self.call(TENANT, "ListSessions", {"page_size": 2})
        requests: list[Json] = [
            *({"status": f"SESSION_STATUS_{status}"} for status in statuses),
            {"game_id": BACKGAMMON},
            {"labels": {"round": "1"}},
            {"labels": {"round": "2"}},
            {"player_id": "ann"},
            {"page_size": 2, "page_token": first_page["next_page_token"]},
            {"player_id": "ann", "players_turn": True},
        ]
        public = self.record(ANONYMOUS, "ListSessions", {})
        return [public, *(self.record(TENANT, "ListSessions", it) for it in requests)]

    def feed(self) -> list[Json]:
        """From the saved cursor on. The first reply only gives a cursor."""
        names = list(self.sessions)
        changed = [self.sessions[name] for name in names[names.index("waiting") :]]
        count = 1 + sum(session.tenant == TENANT for session in changed)
        return [self.record(TENANT, "WatchSessions", {"cursor": self.cursor}, count)]

    def records(self) -> dict[str, bytes]:
        return {
            name: base64.b64decode(self.call(ANONYMOUS, "ExportSession", credentials(it))["data"])
            for name, it in self.sessions.items()
            if it.state and it.state["game_id"] != PLUGIN and name != "flag-about-to-fall"
        }

    def secrets(self) -> str:
        """What the tests need to play on, as JSON."""
        sessions = {
            name: {field: value for field, value in vars(it).items() if field != "state"}
            | {"status": it.state.get("status", "")}
            for name, it in self.sessions.items()
        }
        return json.dumps(sessions, indent=1) + "\n"
