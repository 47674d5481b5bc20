"""Runs the club in a process of its own, and kills it or the engine at a chosen line of code."""

import multiprocessing
import os
import random
import signal
import sys
import time
from collections import Counter
from collections.abc import Callable
from multiprocessing.connection import wait
from types import FrameType
from typing import Any

from club.club import Club

from .server import EXAMPLE, TIMEOUT_SECONDS, Server

Action = Callable[[Club], object]
FORK = multiprocessing.get_context("fork")
SOURCE = str(EXAMPLE / "club")


class Crashes:
    def __init__(self, server: Server, seed: int) -> None:
        self.server = server
        self.random = random.Random(seed)
        self.kills: Counter[str] = Counter()

    def run(self, action: Action) -> bool:
        """Says whether the club lived to finish the action."""
        [victim] = self.random.choices(["club", "engine"], weights=[15, 1])
        # Most actions take under 100 lines, but a long one must be able to finish too.
        line = 1 + int(self.random.expovariate(1 / 90))
        delay = self.random.uniform(0, 0.004)
        reached, report = FORK.Pipe(duplex=False)

        def strike() -> None:
            if victim == "club":
                os.kill(os.getpid(), signal.SIGKILL)
            report.send(None)

        def child() -> None:
            club = Club("club.db", self.server.engine)
            _at_line(line, strike)
            action(club)

        process = FORK.Process(target=child, daemon=True)
        process.start()
        if reached in wait([reached, process.sentinel], TIMEOUT_SECONDS):
            # The club goes on meanwhile, so the engine often dies in the middle of a call.
            time.sleep(delay)
            self.server.kill()
            self.server.start()
            self.kills["engine"] += 1
        process.join(TIMEOUT_SECONDS)
        assert process.exitcode in (0, -signal.SIGKILL), "the club failed by itself"
        self.kills["club"] += process.exitcode != 0
        return process.exitcode == 0

    def catch_up(self) -> None:
        while not self.run(lambda club: club.feed.catch_up()):
            pass


def _at_line(count: int, strike: Callable[[], None]) -> None:
    """Calls `strike` when the club's own code has run this many lines."""

    def trace(frame: FrameType, event: str, _: object) -> Any:
        nonlocal count
        if not frame.f_code.co_filename.startswith(SOURCE):
            return None
        if event == "line":
            count -= 1
            if count == 0:
                strike()
        return trace

    sys.settrace(trace)
