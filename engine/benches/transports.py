"""The two ways to make calls, each over one connection whose bytes are counted."""

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Iterator
from enum import IntEnum

from rig import Engine
from wire import (
    DATA,
    END_STREAM,
    HEADERS,
    RESET,
    SESSIONS,
    Connection,
    contents,
    data,
    field,
    fields,
    framed,
)

TIMEOUT_SECONDS = 60


class Kind(IntEnum):
    """The numbers of the fields of `PlayItem`. The first three are also those of `PlayCall`."""

    CREATE = 2
    MOVE = 3
    WATCH = 4
    WATCH_ENDED = 5
    REFUSED = 6


METHODS = {Kind.CREATE: "CreateSession", Kind.MOVE: "SubmitMove", Kind.WATCH: "WatchSession"}

Item = tuple[int, bytes]


class Transport(ABC):
    def __init__(self, server: Engine) -> None:
        settings = server.client_env
        self.connection = Connection(settings["PARLOR_SERVER"], settings["PARLOR_KEY"])
        self.connection.socket.settimeout(TIMEOUT_SECONDS)
        self.partial: dict[int, bytes] = defaultdict(bytes)

    @abstractmethod
    def send(self, kind: Kind, requests: list[bytes]) -> None: ...

    @abstractmethod
    def receive(self) -> Iterator[Item]:
        """Waits for some bytes, and gives the replies and events that they complete."""

    def messages(self, stream: int, content: bytes) -> Iterator[bytes]:
        rest = self.partial.pop(stream, b"") + content
        while len(rest) >= (end := 5 + int.from_bytes(rest[1:5])):
            yield rest[5:end]
            rest = rest[end:]
        if rest:
            self.partial[stream] = rest


class PlayStream(Transport):
    def __init__(self, server: Engine) -> None:
        super().__init__(server)
        self.connection.begin(SESSIONS + "Play", b"", end=False)

    def send(self, kind: Kind, requests: list[bytes]) -> None:
        """The tags are as long as those of `parlor bench`, and each kind of call has its own."""
        tags = range(kind << 32, (kind << 32) + len(requests))
        calls = (field(1, tag) + field(kind, it) for tag, it in zip(tags, requests, strict=True))
        body = framed(b"".join(field(1, call) for call in calls))
        self.connection.socket.sendall(data(self.connection.stream, body, end=False))

    def receive(self) -> Iterator[Item]:
        for frame, flags, stream, content in self.connection.receive():
            if frame == RESET or (frame == HEADERS and flags & END_STREAM):
                raise RuntimeError("the engine ended the Play stream")
            for message in self.messages(stream, content) if frame == DATA else ():
                for item in contents(message, 1):
                    yield from ((kind, it) for kind, it in fields(item) if isinstance(it, bytes))


class SingleCalls(Transport):
    def __init__(self, server: Engine) -> None:
        super().__init__(server)
        self.kinds: dict[int, Kind] = {}
        self.replies: dict[int, bytes] = {}

    def send(self, kind: Kind, requests: list[bytes]) -> None:
        for request in requests:
            self.connection.begin(SESSIONS + METHODS[kind], framed(request))
            self.kinds[self.connection.stream] = kind

    def receive(self) -> Iterator[Item]:
        """A reply is held until its trailers come, so that their bytes count with it."""
        for frame, flags, stream, content in self.connection.receive():
            if frame == DATA:
                for message in self.messages(stream, content):
                    self.replies[stream] = message
                    if self.kinds[stream] == Kind.WATCH:
                        yield Kind.WATCH, message
            elif frame == HEADERS and flags & END_STREAM:
                kind = self.kinds.pop(stream)
                if (reply := self.replies.pop(stream, None)) is None:
                    yield Kind.REFUSED, METHODS[kind].encode()
                else:
                    yield (Kind.WATCH_ENDED, b"") if kind == Kind.WATCH else (kind, reply)
