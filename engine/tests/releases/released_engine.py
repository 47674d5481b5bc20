"""Runs a release's engine, and calls it in JSON by that release's own protocol."""

import itertools
import os
import re
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

import grpc
from google.protobuf import descriptor_pb2, descriptor_pool, json_format, message_factory
from google.rpc import error_details_pb2
from grpc_status import rpc_status

PATIENCE = 90
SERVICE = "parlor.v1.SessionService"

Json = dict[str, Any]
T = TypeVar("T")


def wait_for(what: str, find: Callable[[], T | None]) -> T:
    deadline = time.monotonic() + PATIENCE
    while not (found := find()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.02)
    return found


@cache
def backdated() -> dict[str, str]:
    """An environment whose date is ten years ago, so that whatever could expire already has."""
    library = subprocess.check_output(["faketime", "-m", "-f", "+0", "printenv", "LD_PRELOAD"])
    inherited = {name: text for name, text in os.environ.items() if not name.startswith("PARLOR_")}
    fake = {"FAKETIME": "-10y", "FAKETIME_DONT_FAKE_MONOTONIC": "1"}
    return inherited | fake | {"LD_PRELOAD": library.decode().strip()}


class Refused(Exception):
    """Its text is the reason in the refusal's ErrorInfo."""


class Client:
    def __init__(self, address: str, protocol: Path) -> None:
        self.address = address
        self.channel = grpc.insecure_channel(address, [("grpc.enable_http_proxy", 0)])
        pool = descriptor_pool.DescriptorPool()
        for file in descriptor_pb2.FileDescriptorSet.FromString(protocol.read_bytes()).file:
            pool.Add(file)
        self.methods = pool.FindServiceByName(SERVICE).methods_by_name

    def call(self, method: str, request: Json, key: str = "", count: int = 1) -> list[Json]:
        """The first `count` replies. On the wire, a single call is a stream of one."""
        sent = message_factory.GetMessageClass(self.methods[method].input_type)
        received = message_factory.GetMessageClass(self.methods[method].output_type)
        stream: Any = self.channel.unary_stream(f"/{SERVICE}/{method}")
        replies = stream(
            json_format.ParseDict(request, sent()).SerializeToString(),
            metadata=(("authorization", f"Bearer {key}"),) if key else (),
            timeout=PATIENCE,
        )
        try:
            return [
                json_format.MessageToDict(received.FromString(it), preserving_proto_field_name=True)
                for it in itertools.islice(replies, count)
            ]
        except grpc.RpcError as error:
            status, info = rpc_status.from_call(replies), error_details_pb2.ErrorInfo()
            if status is None or not any(detail.Unpack(info) for detail in status.details):
                raise
            raise Refused(info.reason) from error
        finally:
            replies.cancel()


@dataclass(frozen=True)
class Release:
    binaries: Path
    protocol: Path
    plugins: Path
    key_file: Path

    def run(self, program: str, *arguments: str | Path, **variables: str) -> str:
        command = [self.binaries / program, *arguments]
        return subprocess.check_output(command, env=backdated() | variables, text=True).strip()

    @contextmanager
    def serve(self, store: str, *flags: str) -> Iterator[Client]:
        """The engine is killed afterwards, so it cannot tidy the store."""
        log = self.plugins.with_name("engine.log")
        command = [str(self.binaries / "parlor-engine"), "--listen=0", f"--store={store}"]
        command += [f"--api-keys={self.key_file}", "--allow-anonymous", *flags]
        with log.open("w") as sink, subprocess.Popen(command, env=backdated(), stderr=sink) as it:

            def addresses() -> list[str]:
                assert it.poll() is None, log.read_text()
                return re.findall(r"listening on (\S+)\s", log.read_text())

            try:
                yield Client(wait_for("the engine to listen", addresses)[0], self.protocol)
            finally:
                it.kill()
