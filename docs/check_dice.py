#!/usr/bin/env python3
"""Checks a Parlor record's dice and shuffles. It follows dice.md and shares no engine code.

usage: check_dice.py RECORD [COMMITMENT]

Exits with 0 if the dice are right, 1 if the record is wrong, and 3 if it has no dice to check.
"""

import hashlib
import hmac
import itertools
import json
import sys
from pathlib import Path
from typing import Any

Json = dict[str, Any]


class WrongRecord(Exception):
    """What is wrong, and in which event."""


def expect(event: Json, what: str, found: object, right: object) -> None:
    if found != right:
        place = f"event {event['version']!r}"
        raise WrongRecord(f"{place}: {what} is {found!r}, but should be {right!r}")


def framed(*parts: bytes) -> bytes:
    return b"".join(len(part).to_bytes(4, "big") + part for part in parts)


def draw(seed: bytes, context: bytes, number: int, size: int) -> int:
    if not 0 < size < 2**64:
        raise ValueError(f"draw {number} has the range {size}")
    attempts = itertools.count()
    while True:
        message = context + number.to_bytes(8, "big") + next(attempts).to_bytes(4, "big")
        x = int.from_bytes(hmac.digest(seed, message, "sha256")[:8], "big")
        if x < 2**64 - 2**64 % size:
            return x % size


def shuffle(seed: bytes, context: bytes, first: int, count: int) -> list[int]:
    """The order of count things. It takes count - 1 draws, from the number first on."""
    if not 0 < count <= 1024:
        raise ValueError(f"the shuffle at draw {first} has the count {count}")
    order = list(range(count))
    for number, place in enumerate(range(count - 1, 0, -1), first):
        other = draw(seed, context, number, place + 1)
        order[place], order[other] = order[other], order[place]
    return order


def backgammon_rolls(opening: bool) -> list[str]:
    """Every roll, in the order of its number."""
    pairs = itertools.product(range(1, 7), repeat=2)
    return [f"{a}-{b}" for a, b in pairs if not (opening and a == b)]


def check(record: Json, commitment: str) -> int:
    """Returns the number of draws, all of which are right."""
    session = record["session_id"].encode()
    last = record["events"][-1]
    seed = bytes.fromhex(last["dice_seed"])
    promised = hashlib.sha256(framed(b"dice-commit/1", session) + seed).hexdigest()
    expect(last, "the hash of the seed", promised, commitment.lower())

    entropy = [b""] * len(record["seats"])
    draws = 0
    opening = False
    for event in record["events"]:
        if event.get("entropy"):
            expect(event, "the seat's earlier entropy", entropy[event["seat"]], b"")
            entropy[event["seat"]] = bytes.fromhex(event["entropy"])
        if event["kind"] == "left":
            entropy[event["seat"]] = b""
        if event["kind"] == "game_started":
            opening = True
        if event["kind"] != "chance":
            continue
        context = hashlib.sha256(framed(b"dice-context/1", session, *entropy)).digest()
        if "shuffle" in event:
            order = shuffle(seed, context, draws, event["shuffle"]["count"])
            expect(event, "the shuffle's number", event["shuffle"]["number"], draws)
            expect(event, "the order", event["shuffle"]["order"], order)
            expect(event, "the outcome", event["outcome"], " ".join(map(str, order)))
            draws += len(order) - 1
            continue
        drawn = event["draw"]
        value = draw(seed, context, draws, drawn["range"])
        expect(event, "the draw's number", drawn["number"], draws)
        expect(event, "the draw's value", drawn["value"], value)
        if record["game_id"] == "backgammon":
            if opening and draws == 0 and record["position"]:
                opening = drawn["range"] == 30  # A position may begin after the opening roll.
            rolls = backgammon_rolls(opening)
            expect(event, "the draw's range", drawn["range"], len(rolls))
            expect(event, "the roll", event["outcome"], rolls[value])
        opening = False
        draws += 1
    return draws


def main(path: str, commitment: str | None = None) -> int:
    try:
        record = json.loads(Path(path).read_bytes())
        if record["imported"] or record["events"][-1]["kind"] not in ("finished", "aborted"):
            print("no dice to check: the session was imported, or has not ended")
            return 3
        print(f"ok: {check(record, commitment or record['dice_commitment'])} draws")
        return 0
    except WrongRecord as wrong:
        print(wrong, file=sys.stderr)
    except (OSError, ValueError, LookupError, TypeError, AttributeError) as error:
        print(f"cannot read the record: {error!r}", file=sys.stderr)
    return 1


if __name__ == "__main__":
    if len(sys.argv) not in (2, 3):
        print(__doc__, file=sys.stderr)
        sys.exit(2)
    sys.exit(main(*sys.argv[1:]))
