"""Saves each call that changes something before sending it, so that it takes effect once.

If the club dies before the answer, the call is sent again later with the same request id.
"""

import json
import logging
import sqlite3
import uuid
from dataclasses import dataclass

from .engine import Engine, Json, Refused


@dataclass
class SavedCall:
    request_id: str
    name: str
    request: Json


@dataclass
class Outbox:
    db: sqlite3.Connection
    engine: Engine

    def call(self, name: str, request: Json) -> Json:
        return self.send(self.save(name, request))

    def save(self, name: str, request: Json) -> SavedCall:
        """Use this in a transaction to tie a call to a change of the club's own."""
        request_id = str(uuid.uuid4())
        self.db.execute(
            "INSERT INTO outbox VALUES (?, ?, ?)", (request_id, name, json.dumps(request))
        )
        return SavedCall(request_id, name, request)

    def send(self, call: SavedCall) -> Json:
        try:
            reply = self.engine.call(call.name, call.request | {"requestId": call.request_id})
        except Refused:
            # An erasure is owed until it is done, whatever stands in its way now.
            if call.name != "ErasePlayer":
                self._forget(call)
            raise
        self._forget(call)
        return reply

    def send_unanswered(self) -> None:
        """It does no harm if another process is sending one of these at the same moment."""
        rows = self.db.execute("SELECT request_id, call, request FROM outbox ORDER BY rowid")
        for request_id, name, request in rows.fetchall():
            try:
                self.send(SavedCall(request_id, name, json.loads(request)))
            except Refused as refusal:
                logging.warning("a saved %s was refused: %s", name, refusal)

    def _forget(self, call: SavedCall) -> None:
        self.db.execute("DELETE FROM outbox WHERE request_id = ?", (call.request_id,))
