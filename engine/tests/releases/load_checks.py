"""Compares what the clients were told with what the store holds."""

import base64
from collections.abc import Iterator
from pathlib import Path

from load_players import Table, summary
from load_replicas import Replicas, run_engine
from released_engine import Json, as_seen_by

ORDERS = ("CREATED", "UPDATED", "DEADLINE")


def check_table(table: Table, replicas: Replicas, new: Path) -> None:
    if not table.is_deleted:
        table.read_back(replicas)
    events = [message["event"] for message in table.log]
    assert [int(it["version"]) for it in events] == list(range(1, len(events) + 1)), table.id

    moves = [(it["moved"].get("seat", 0), it["moved"]["move"]) for it in events if "moved" in it]
    assert [move for move in moves if table.seat_tokens[move[0]]] == table.moves, table.id
    timeouts = sum("timed_out" in event for event in events)
    assert timeouts == (table.player == "out-of-time"), table.id

    for seen, stored in zip(merged(table.watched.result()), table.log, strict=True):
        if seen != stored:
            seen = as_seen_by(replicas.protocols.released, "WatchSession", seen)
            assert seen == stored, (seen, stored)
    run_engine(new, "verify", "-", stdin=base64.b64decode(table.record))


def merged(messages: list[Json]) -> Iterator[Json]:
    """A watch's messages, each with the whole session. The watch must not ask for scenes."""
    held: Json = {}
    for message in messages:
        session = message["session"].copy()
        if changes := session.pop("changes", None):
            assert changes["since_version"] == held["version"], (message, held)
            if (edit := changes.get("state_json")) is not None:
                old, start = held["view"]["state_json"], edit.get("start", 0)
                text = old[:start] + edit.get("text", "") + old[start + edit.get("length", 0) :]
                session["view"] = session["view"] | {"state_json": text}
            if "results" in session:
                session["results"] = held.get("results", []) + session["results"]
            kept = {name: it for name, it in held.items() if name not in ("offer", "paused")}
            session = kept | {"update_time": message["event"]["time"]} | session
        held = session
        yield message | {"session": session}


def check_lists(tables: list[Table], replicas: Replicas) -> None:
    """Each order has every session once, so no retried call created a second."""
    expected = [summary(table.log[-1]["session"]) for table in tables if not table.is_deleted]
    for order in ORDERS:
        request: Json = {"order": f"SESSION_ORDER_{order}", "page_size": 20}
        listed: list[Json] = []
        while request.get("page_token") != "":
            page = replicas.call("ListSessions", request, is_current=True)
            listed += page["sessions"]
            request["page_token"] = page.get("next_page_token", "")
        assert len(listed) == len(expected), order
        assert by_id([summary(it) for it in listed]) == by_id(expected), order
        # Release 1 did not store this, so it has to be filled in from the log.
        assert all(it.get("end_reason") for it in listed), order


def by_id(sessions: list[Json]) -> dict[str, Json]:
    return {session["id"]: session for session in sessions}


def has_reported(latest: dict[str, Json], table: Table) -> bool:
    """Whether the feed's last word on the session is its end, or its deletion."""
    message = latest.get(table.id)
    if message is None or table.is_deleted:
        return message is not None and message.get("deleted", False)
    return summary(message["session"]) == summary(table.log[-1]["session"])
