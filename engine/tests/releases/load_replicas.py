"""The engines on one store, and calls that are retried until one of them answers."""

import random
import signal
import subprocess
import time
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

import grpc
from released_engine import PATIENCE, Client, Json, Refused, serving, without_settings

RETRY_SECONDS = 0.02


@dataclass(frozen=True)
class Protocols:
    # Most calls use this one, so that both builds' answers can be compared whole.
    released: Path
    current: Path


@dataclass(frozen=True)
class Replica:
    process: subprocess.Popen[bytes]
    clients: dict[Path, Client]


def run_engine(binaries: Path, *arguments: str | Path, stdin: bytes = b"") -> str:
    """Runs a subcommand that must succeed, and returns its output."""
    command = [binaries / "parlor-engine", *arguments]
    ended = subprocess.run(command, env=without_settings(), input=stdin, capture_output=True)
    assert ended.returncode == 0, ended
    return ended.stdout.decode().strip()


def is_unavailable(error: Exception) -> bool:
    if isinstance(error, Refused):
        # RULES_UNAVAILABLE would mean that one build cannot read what the other stored.
        return str(error) in ("SHUTTING_DOWN", "STORE_UNAVAILABLE")
    return isinstance(error, grpc.RpcError) and error.code() == grpc.StatusCode.UNAVAILABLE


class Replicas:
    def __init__(self, store: str, old: Path, protocols: Protocols, folder: Path) -> None:
        self.store, self.protocols, self.folder = store, protocols, folder
        self.key_file = folder / "keys.txt"
        self.key = run_engine(old, "keys", "create", "acme", "--api-keys", self.key_file)
        self.cleanup = ExitStack()
        self.running: list[Replica] = []
        self.started = 0
        # The seconds that each call took with its retries, and whether it needed any.
        self.calls: list[tuple[float, bool]] = []
        self.resumed_streams: list[str] = []
        self.is_closed = False

    def close(self) -> None:
        self.is_closed = True
        self.cleanup.close()

    def start(self, binaries: Path) -> None:
        self.started += 1
        flags = [f"--store={self.store}", f"--api-keys={self.key_file}"]
        log = self.folder / f"engine-{self.started}.log"
        engine = serving(binaries, flags, without_settings(), log)
        process, address = self.cleanup.enter_context(engine)
        protocols = (self.protocols.released, self.protocols.current)
        self.running.append(Replica(process, {it: Client(address, it) for it in protocols}))

    def stop(self, index: int, how: signal.Signals) -> None:
        """Clients go on calling the replica until it has exited."""
        process = self.running[index].process
        process.send_signal(how)
        status = process.wait(PATIENCE)
        assert status == (0 if how == signal.SIGTERM else -how), f"the engine exited with {status}"
        del self.running[index]

    def attempts(self, is_current: bool) -> Iterator[Client]:
        """A random replica for each attempt at a call."""
        deadline = time.monotonic() + PATIENCE
        protocol = self.protocols.current if is_current else self.protocols.released
        while time.monotonic() < deadline and not self.is_closed:
            if running := self.running.copy():
                yield random.choice(running).clients[protocol]
            time.sleep(RETRY_SECONDS)

    def call(self, method: str, request: Json, is_current: bool = False) -> Json:
        began, was_retried = time.monotonic(), not self.running
        for client in self.attempts(is_current):
            try:
                [reply] = client.call(method, request, self.key)
            except Exception as error:
                if not is_unavailable(error):
                    error.add_note(f"in {method} {request}")
                    raise
                was_retried = True
            else:
                self.calls.append((time.monotonic() - began, was_retried))
                return reply
        raise TimeoutError(f"no replica answered {method}")

    def stream(self, method: str, request: Json, is_current: bool = False) -> Iterator[Json]:
        """If the stream breaks, sends `request` again. So the caller must keep that up to date."""
        for client in self.attempts(is_current):
            try:
                yield from client.stream(method, request, self.key)
                return
            except Exception as error:
                if not is_unavailable(error):
                    raise
                self.resumed_streams.append(method)
        raise TimeoutError(f"no replica served {method}")
