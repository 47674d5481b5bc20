"""Plays noughts and crosses on a Parlor engine, with one move on each line of input."""

import os
import sys
import threading
import time
import uuid
from pathlib import Path

import grpc
from google.rpc.error_details_pb2 import ErrorInfo
from grpc_status import rpc_status

from parlor.v1 import session_service_pb2 as pb
from parlor.v1.session_pb2 import SESSION_STATUS_ACTIVE
from parlor.v1.session_service_pb2_grpc import SessionServiceStub

SERVER = os.environ.get("PARLOR_SERVER", "127.0.0.1:50051")
KEY = os.environ.get("PARLOR_KEY")
METADATA = (("authorization", f"Bearer {KEY}"),) if KEY else ()
SERVICE_CONFIG = Path(__file__).parents[2] / "service-config.json"


def main() -> None:
    options = [
        ("grpc.service_config", SERVICE_CONFIG.read_text()),
        ("grpc.keepalive_time_ms", 30_000),
        ("grpc.http2.max_pings_without_data", 0),
    ]
    with grpc.insecure_channel(SERVER, options) as channel:
        stub = SessionServiceStub(channel)
        request = pb.CreateSessionRequest(
            game_id="noughts-and-crosses", request_id=str(uuid.uuid4())
        )
        created = stub.CreateSession(request, metadata=METADATA)
        say(f"session {created.session.id}")
        watcher = threading.Thread(
            target=watch, args=(stub, created.session.id, created.owner_token), daemon=True
        )
        watcher.start()
        play(stub, created)
        watcher.join()


def watch(stub: SessionServiceStub, session_id: str, token: str) -> None:
    """Prints every event once, however often the stream breaks."""
    request = pb.WatchSessionRequest(session_id=session_id, seat_token=token, after_version=0)
    while True:
        try:
            for step in stub.WatchSession(request, metadata=METADATA):
                request.after_version = step.event.version
                say(f"event {step.event.version}: {step.session.view.position}")
            return
        except grpc.RpcError as error:
            if error.code() != grpc.StatusCode.UNAVAILABLE:
                raise
            time.sleep(0.25)


def play(stub: SessionServiceStub, created: pb.CreateSessionResponse) -> None:
    session = created.session
    while session.status == SESSION_STATUS_ACTIVE:
        line = sys.stdin.readline() or sys.exit("the input ended before the game")
        request = pb.SubmitMoveRequest(
            session_id=session.id,
            seat_token=created.seat_tokens[session.view.to_move[0]],
            move=line,
            expected_version=session.version,
            # The channel retries by itself, and this makes the move count once.
            request_id=str(uuid.uuid4()),
        )
        try:
            session = stub.SubmitMove(request, metadata=METADATA).session
        except grpc.RpcError as error:
            reason = reason_of(error)
            if reason not in ("ILLEGAL_MOVE", "UNREADABLE_MOVE"):
                raise
            say(f"refused {reason}: {error.details()}")


def reason_of(error: grpc.RpcError) -> str | None:
    status = rpc_status.from_call(error) if isinstance(error, grpc.Call) else None
    info = ErrorInfo()
    return info.reason if status and any(item.Unpack(info) for item in status.details) else None


def say(line: str) -> None:
    """Writes a line in one piece, as two threads share the output."""
    print(line + "\n", end="", flush=True)


if __name__ == "__main__":
    main()
