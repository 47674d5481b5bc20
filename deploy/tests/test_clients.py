"""The example clients, run as the manual says, against an engine that is killed mid-move."""

import os
import re
import subprocess
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path

import grpc
import pytest

from parlor.v1 import session_service_pb2 as pb
from parlor.v1.session_service_pb2_grpc import SessionServiceStub
from support.helpers import ROOT, TIMEOUT_SECONDS, run, wait_for
from support.load import RETRYING
from support.relay import Relay

ENGINE = ("127.0.0.1", 50052)
MANUAL = (ROOT / "docs/backend/clients.md").read_text()


@pytest.fixture
def stack() -> Iterator[ExitStack]:
    with ExitStack() as stack:
        yield stack


def start_engine(folder: Path, stack: ExitStack) -> subprocess.Popen[bytes]:
    settings = f"--listen={ENGINE[1]} --store=sqlite:parlor.db --api-keys=keys.txt"
    engine = stack.enter_context(subprocess.Popen(["parlor-engine", *settings.split()], cwd=folder))
    stack.callback(engine.kill)
    return engine


@pytest.mark.parametrize("language", ["Python", "TypeScript", "Rust"])
def test_a_client_plays_through_a_crash(language: str, tmp_path: Path, stack: ExitStack) -> None:
    key = run(
        "parlor-engine", "keys", "create", "acme", "--api-keys", tmp_path / "keys.txt"
    ).strip()
    engine = start_engine(tmp_path, stack)
    relay = Relay(("127.0.0.1", 50051), lambda: ENGINE)
    stack.callback(relay.close)
    [command] = re.findall(rf"^\| {language} \|.*\| `(.*)` \|$", MANUAL, flags=re.MULTILINE)
    output = tmp_path / "output"
    client = subprocess.Popen(
        ["bash", "-c", command],
        cwd=ROOT,
        env=os.environ | {"PARLOR_KEY": key},
        stdin=subprocess.PIPE,
        stdout=stack.enter_context(output.open("w")),
        bufsize=0,
    )
    stack.callback(client.kill)
    assert client.stdin

    def printed(pattern: str) -> list[str]:
        return re.findall(pattern, output.read_text(), flags=re.MULTILINE)

    client.stdin.write(b"b2\nb2\n")
    wait_for("a refusal", lambda: printed("^refused ") and printed("^event 3:"))
    channel = stack.enter_context(grpc.insecure_channel(f"{ENGINE[0]}:{ENGINE[1]}", RETRYING))

    def stored_version() -> int:
        request = pb.GetSessionRequest(session_id=printed("^session (.*)")[0])
        reply = SessionServiceStub(channel).GetSession(
            request, metadata=(("authorization", f"Bearer {key}"),)
        )
        return reply.session.version

    # The move is stored, but neither its reply nor its event arrives.
    relay.loses_replies = True
    client.stdin.write(b"a1\n")
    wait_for("the move to be stored", lambda: stored_version() == 4)
    engine.kill()
    engine.wait()
    relay.loses_replies = False
    start_engine(tmp_path, stack)
    client.stdin.write(b"a2\nb1\nc2\n")
    client.stdin.close()

    assert client.wait(TIMEOUT_SECONDS) == 0
    assert printed(r"^refused (\w+): \w") == ["ILLEGAL_MOVE"]
    assert printed(r"^event (\d+):") == [str(n) for n in range(1, stored_version() + 1)]
