"""Puts the club's parts together, for a command line or a web server to use."""

from . import database, ratings
from .engine import Engine
from .feed import Feed
from .games import Games
from .outbox import Outbox
from .users import User, Users


class Club:
    """Each process or thread makes its own. Any number can share one database."""

    def __init__(self, database_path: str, engine: Engine) -> None:
        self.db = database.connect(database_path)
        outbox = Outbox(self.db, engine)
        self.users = Users(self.db, outbox)
        self.games = Games(engine, outbox)
        self.feed = Feed(self.db, engine, outbox)

    def leaderboard(self) -> list[ratings.Standing]:
        return ratings.leaderboard(self.db)

    def close_account(self, user: User) -> None:
        """The games go first, because the engine cannot find them by an id that is erased."""
        self.games.give_up_all(user)
        self.users.erase(user)
