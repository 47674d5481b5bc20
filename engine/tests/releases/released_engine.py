"""Runs a release's engine, and calls it in JSON by that release's own protocol."""

import itertools
import os
import re
import subprocess
import sys
import time
from collections.abc import Callable, Generator, Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

import grpc
from google.protobuf import descriptor_pb2, descriptor_pool, json_format, message_factory
from google.protobuf.descriptor import MethodDescriptor
from google.protobuf.message import Message
from google.rpc import error_details_pb2
from grpc_status import rpc_status

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[2]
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


def without_settings() -> dict[str, str]:
    return {name: text for name, text in os.environ.items() if not name.startswith("PARLOR_")}


@cache
def backdated() -> dict[str, str]:
    """An environment whose date is ten years ago, so that whatever could expire already has."""
    library = subprocess.check_output(["faketime", "-m", "-f", "+0", "printenv", "LD_PRELOAD"])
    fake = {"FAKETIME": "-10y", "FAKETIME_DONT_FAKE_MONOTONIC": "1"}
    return without_settings() | fake | {"LD_PRELOAD": library.decode().strip()}


@contextmanager
def postgres(environment: dict[str, str]) -> Iterator[str]:
    """The URL of a new server, which lasts until its command's input is closed."""
    command = [str(ROOT / ".ci/with-postgres"), "sh", "-c", "printenv TEST_POSTGRES_URL; cat"]
    pipe = subprocess.PIPE
    with subprocess.Popen(command, env=environment, stdin=pipe, stdout=pipe, text=True) as server:
        assert server.stdout
        url = server.stdout.readline().strip()
        assert url, "PostgreSQL did not start"
        yield url


def releases() -> dict[str, str]:
    """Each release's commit by its name, oldest first."""
    lines = (line.split() for line in (ROOT / "RELEASES").read_text().splitlines())
    return {words[0]: words[1] for words in lines if words and not words[0].startswith("#")}


def compile_protocol(source: Path, protocol: Path) -> None:
    protoc = (sys.executable, "-m", "grpc_tools.protoc", "-Iproto", "--include_imports")
    command = [*protoc, f"-o{protocol}", "parlor/v1/session_service.proto"]
    subprocess.run(command, cwd=source, check=True)


@contextmanager
def serving(
    binaries: Path, flags: list[str], environment: dict[str, str], log: Path
) -> Iterator[tuple[subprocess.Popen[bytes], str]]:
    """An engine and its address. It is killed afterwards, so it cannot tidy the store."""
    command = [str(binaries / "parlor-engine"), "--listen=0", *flags]
    with log.open("w") as sink, subprocess.Popen(command, env=environment, stderr=sink) as engine:

        def addresses() -> list[str]:
            assert engine.poll() is None, log.read_text()
            return re.findall(r"listening on (\S+)\s", log.read_text())

        try:
            yield engine, wait_for("the engine to listen", addresses)[0]
        finally:
            engine.kill()


class Refused(Exception):
    """Its text is the reason in the refusal's ErrorInfo."""


class Client:
    def __init__(self, address: str, protocol: Path) -> None:
        self.address = address
        self.channel = grpc.insecure_channel(address, [("grpc.enable_http_proxy", 0)])
        self.methods = methods_of(protocol)

    def call(self, method: str, request: Json, key: str = "", count: int = 1) -> list[Json]:
        """The first `count` replies. On the wire, a single call is a stream of one."""
        with closing(self.stream(method, request, key)) as replies:
            return list(itertools.islice(replies, count))

    def stream(self, method: str, request: Json, key: str = "") -> Generator[Json, None, None]:
        sent = message_factory.GetMessageClass(self.methods[method].input_type)
        received = message_factory.GetMessageClass(self.methods[method].output_type)
        stream: Any = self.channel.unary_stream(f"/{SERVICE}/{method}")
        replies = stream(
            json_format.ParseDict(request, sent()).SerializeToString(),
            metadata=(("authorization", f"Bearer {key}"),) if key else (),
            timeout=PATIENCE,
        )
        try:
            yield from (as_json(received.FromString(reply)) for reply in replies)
        except grpc.RpcError as error:
            status, info = rpc_status.from_call(replies), error_details_pb2.ErrorInfo()
            if status is None or not any(detail.Unpack(info) for detail in status.details):
                raise
            raise Refused(info.reason) from error
        finally:
            replies.cancel()


@cache
def methods_of(protocol: Path) -> Mapping[str, MethodDescriptor]:
    pool = descriptor_pool.DescriptorPool()
    for file in descriptor_pb2.FileDescriptorSet.FromString(protocol.read_bytes()).file:
        pool.Add(file)
    return dict(pool.FindServiceByName(SERVICE).methods_by_name)


def as_json(message: Message) -> Json:
    return json_format.MessageToDict(message, preserving_proto_field_name=True)


def as_seen_by(protocol: Path, method: str, reply: Json) -> Json:
    """The reply without the fields that this protocol lacks."""
    message = message_factory.GetMessageClass(methods_of(protocol)[method].output_type)()
    return as_json(json_format.ParseDict(reply, message, ignore_unknown_fields=True))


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
        log = self.plugins.with_name("engine.log")
        own = [f"--store={store}", f"--api-keys={self.key_file}", "--allow-anonymous"]
        with serving(self.binaries, [*own, *flags], backdated(), log) as (_, address):
            yield Client(address, self.protocol)
