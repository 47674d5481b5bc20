"""The club's users, and their notices."""

import re
import sqlite3
import uuid
from dataclasses import dataclass
from typing import NamedTuple

from .database import transaction
from .outbox import Outbox


class ClubError(Exception):
    """The club itself said no."""


class User(NamedTuple):
    id: str
    name: str


class Notice(NamedTuple):
    id: int
    kind: str
    game_id: str


@dataclass
class Users:
    db: sqlite3.Connection
    outbox: Outbox

    def add(self, name: str) -> User:
        if not re.fullmatch(r"\w{1,30}", name):
            raise ClubError("a name is 1 to 30 letters, digits or underscores")
        # The id is random, so it says nothing about the person and is never used again.
        user = User(str(uuid.uuid4()), name)
        if not self.db.execute("INSERT OR IGNORE INTO users VALUES (?, ?)", user).rowcount:
            raise ClubError(f"the name {name} is taken")
        return user

    def named(self, name: str) -> User:
        row = self.db.execute("SELECT id, name FROM users WHERE name = ?", [name]).fetchone()
        if row is None:
            raise ClubError(f"there is no user named {name}")
        return User(*row)

    def notices(self, user: User) -> list[Notice]:
        query = "SELECT id, kind, game_id FROM notices WHERE user_id = ? ORDER BY id"
        return [Notice(*row) for row in self.db.execute(query, [user.id])]

    def erase(self, user: User) -> None:
        """Forgets a user here and in the engine. Opponents keep their games and ratings."""
        with transaction(self.db):
            self.db.execute("DELETE FROM notices WHERE user_id = ?", [user.id])
            self.db.execute("DELETE FROM ratings WHERE user_id = ?", [user.id])
            self.db.execute("UPDATE users SET name = NULL WHERE id = ?", [user.id])
            erasure = self.outbox.save("ErasePlayer", {"playerId": user.id})
        self.outbox.send(erasure)
