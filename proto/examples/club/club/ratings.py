"""Ratings and the leaderboard, by OpenSkill."""

import sqlite3
from typing import NamedTuple

from openskill.models import PlackettLuce, PlackettLuceRating

MODEL = PlackettLuce()


class Standing(NamedTuple):
    name: str
    rating: float
    games: int


def rate(
    db: sqlite3.Connection, game_id: str, players: list[str | None], winners: list[int]
) -> None:
    """Counts a game unless it is counted already. Call this in a transaction.

    `players` has each seat's user id. None, as for an erased user, is rated as a newcomer.
    """
    if not db.execute("INSERT OR IGNORE INTO rated_games (game_id) VALUES (?)", [game_id]).rowcount:
        return
    teams = [[_rating(db, user_id)] for user_id in players]
    # A draw has no winners, so all ranks are equal.
    ranks = [1.0 if seat in winners else 2.0 for seat in range(len(players))]
    for user_id, [new] in zip(players, MODEL.rate(teams, ranks), strict=True):
        if user_id:
            db.execute(
                """INSERT INTO ratings VALUES (?, ?, ?, 1) ON CONFLICT (user_id)
                   DO UPDATE SET mu = excluded.mu, sigma = excluded.sigma, games = games + 1""",
                (user_id, new.mu, new.sigma),
            )


def leaderboard(db: sqlite3.Connection) -> list[Standing]:
    """Best first, by a cautious estimate of skill that starts at 0."""
    rows = db.execute("SELECT name, mu, sigma, games FROM ratings JOIN users ON id = user_id")
    standings = [
        Standing(name, MODEL.rating(mu, sigma).ordinal(), games) for name, mu, sigma, games in rows
    ]
    return sorted(standings, key=lambda standing: (-standing.rating, standing.name))


def _rating(db: sqlite3.Connection, user_id: str | None) -> PlackettLuceRating:
    row = db.execute("SELECT mu, sigma FROM ratings WHERE user_id = ?", [user_id]).fetchone()
    return MODEL.rating(*row) if row else MODEL.rating()
