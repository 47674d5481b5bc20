"""Makes calls to a release, and keeps the sessions, secrets and requests that they lead to."""

import base64
import uuid
from dataclasses import dataclass

from released_engine import Client, Json

ENTROPY = base64.b64encode(b"some entropy").decode()

TENANT = "acme"
# A running clock adds events as soon as a store is opened. This tenant's lists are not compared.
CLOCK_TENANT = "clocks"
ANONYMOUS = ""


@dataclass
class Session:
    id: str
    tenant: str
    owner_token: str
    seat_tokens: list[str]
    invite_code: str
    # As the store was left. It is empty for a deleted session.
    state: Json
    spectator_token: str = ""


class Caller:
    client: Client

    def __init__(self, keys: dict[str, str]) -> None:
        self.keys = keys
        self.sessions: dict[str, Session] = {}
        # Each call that had a request id: its tenant, method and request.
        self.sent: list[tuple[str, str, Json]] = []

    def call(self, tenant: str, method: str, request: Json) -> Json:
        return self.client.call(method, request, self.keys.get(tenant, ""))[0]

    def send(self, tenant: str, method: str, request: Json) -> Json:
        request = {"request_id": str(uuid.uuid4())} | request
        if request["request_id"]:
            self.sent.append((tenant, method, request))
        return self.call(tenant, method, request)

    def keep(self, name: str, tenant: str, reply: Json) -> Session:
        tokens, invite = reply.get("seat_tokens", []), reply.get("invite_code", "")
        state = reply["session"]
        session = Session(state["id"], tenant, reply["owner_token"], tokens, invite, state)
        session.spectator_token = reply.get("spectator_token", "")
        self.sessions[name] = session
        return session

    def keep_paired(self, name: str, replies: list[Json]) -> Session:
        """Such a session has no owner's token. Any seat's token can read it."""
        by_seat = sorted(replies, key=lambda reply: reply.get("seat", 0))
        tokens = [reply["seat_token"] for reply in by_seat]
        reply = {"session": replies[-1]["session"], "seat_tokens": tokens, "owner_token": tokens[0]}
        return self.keep(name, TENANT, reply)

    def create(self, name: str, game: str, tenant: str = TENANT, **fields: object) -> Session:
        reply = self.send(tenant, "CreateSession", {"game_id": game, **fields})
        return self.keep(name, tenant, reply)

    def import_copy(self, name: str, original: Session) -> None:
        data = self.call(ANONYMOUS, "ExportSession", credentials(original))["data"]
        request = {"data": data, "labels": {"origin": "file"}}
        self.keep(name, TENANT, self.send(TENANT, "ImportSession", request))

    def act(self, session: Session, seat: int | None, method: str, **fields: object) -> None:
        reply = self.send(ANONYMOUS, method, credentials(session, seat) | fields)
        session.state = reply["session"]

    def look(self, session: Session, seat: int | None = None) -> Json:
        state: Json = self.call(ANONYMOUS, "GetSession", credentials(session, seat))["session"]
        session.state = state
        return state

    def move(self, session: Session, text: str = "", **fields: object) -> None:
        """By default the first legal move."""
        seat = self.look(session)["view"]["to_move"][0]
        text = text or self.look(session, seat)["view"]["legal_moves"][0]
        self.act(session, seat, "SubmitMove", move=text, **fields)

    def play(self, session: Session, *moves: str) -> Session:
        for text in moves:
            self.move(session, text)
        return session

    def offer(self, session: Session, kind: str, accept: bool | None, value: str = "") -> None:
        self.act(session, 0, "MakeOffer", kind=f"OFFER_KIND_{kind}", value=value)
        if accept is not None:
            version = session.state["offer"]["version"]
            self.act(session, 1, "AnswerOffer", offer_version=version, accept=accept)

    def join(self, session: Session) -> None:
        request = {"session_id": session.id, "invite_code": session.invite_code}
        reply = self.send(ANONYMOUS, "JoinSession", request | {"name": "Zoë", "entropy": ENTROPY})
        seat = reply.get("seat", 0)
        session.seat_tokens[seat], session.state = reply["seat_token"], reply["session"]


def credentials(session: Session, seat: int | None = None) -> Json:
    """Of a seat, or else of the owner."""
    token = session.owner_token if seat is None else session.seat_tokens[seat]
    return {"session_id": session.id, "seat_token": token}
