"""Just enough protobuf and HTTP/2 to stall calls, count bytes, and send gRPC and JSON alike."""

import socket
import struct
from collections.abc import Iterator
from contextlib import suppress

DATA, HEADERS, RESET, SETTINGS, PING, WINDOW_UPDATE = 0, 1, 3, 4, 6, 8
END_STREAM, ACK, END_HEADERS = 1, 1, 4
MAX_FRAME = 16384
# As HPACK writes it.
STATUS_200 = b"\x88"
SESSIONS = "/parlor.v1.SessionService/"


def varint(number: int) -> bytes:
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + varint(number >> 7)


def field(number: int, value: int | str | bytes) -> bytes:
    if isinstance(value, int):
        return varint(number << 3) + varint(value)
    content = value.encode() if isinstance(value, str) else value
    return varint(number << 3 | 2) + varint(len(content)) + content


def read_varint(message: bytes, at: int) -> tuple[int, int]:
    """The number, and where it ends."""
    if message[at] < 128:
        return message[at], at + 1
    rest, end = read_varint(message, at + 1)
    return message[at] & 127 | rest << 7, end


def fields(message: bytes) -> Iterator[tuple[int, int | bytes]]:
    """Each field's number and value. The message must have no field of fixed size."""
    at = 0
    while at < len(message):
        key, at = read_varint(message, at)
        value, at = read_varint(message, at)
        if key & 7 == 2:
            yield key >> 3, message[at : at + value]
            at += value
        else:
            yield key >> 3, value


def contents(message: bytes, number: int) -> Iterator[bytes]:
    """The values of one field of strings or messages."""
    return (it for key, it in fields(message) if key == number and isinstance(it, bytes))


def framed(message: bytes) -> bytes:
    return struct.pack(">BI", 0, len(message)) + message


class Connection:
    """Each stream may be sent `window` bytes, and is never given more."""

    def __init__(self, address: str, key: str = "", window: int = 1 << 30) -> None:
        host, port = address.rsplit(":", 1)
        self.socket = socket.create_connection((host, int(port)))
        self.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.key, self.stream, self.received = key, -1, bytearray()
        self.bytes_received = 0
        settings = frame(SETTINGS, 0, 0, struct.pack(">HI", 4, window))
        more = frame(WINDOW_UPDATE, 0, 0, struct.pack(">I", (1 << 31) - 1 - 65535))
        self.socket.sendall(b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n" + settings + more)

    def begin(self, path: str, body: bytes, end: bool = True) -> None:
        """It ignores the engine's windows, so send no more than 64 KiB on a new connection."""
        self.socket.sendall(self.request(path, "application/grpc", body, end))

    def request(self, path: str, content_type: str, body: bytes, end: bool = True) -> bytes:
        self.stream += 2
        headers = {":method": "POST", ":scheme": "http", ":path": path, ":authority": "localhost"}
        headers["content-type"] = content_type
        headers |= {"authorization": f"Bearer {self.key}"} if self.key else {}
        block = b"".join(b"\0" + literal(name) + literal(text) for name, text in headers.items())
        return frame(HEADERS, END_HEADERS, self.stream, block) + data(self.stream, body, end)

    def call_all(self, path: str, content_type: str, bodies: list[bytes]) -> None:
        """Makes the calls at once, and fails unless each has the status 200 and some data."""
        self.socket.sendall(b"".join(self.request(path, content_type, body) for body in bodies))
        ended, accepted, with_data = 0, set(), set()
        while ended < len(bodies):
            for kind, flags, stream, content in self.receive():
                ended += kind in (DATA, HEADERS) and flags & END_STREAM
                if kind == HEADERS and content.startswith(STATUS_200):
                    accepted.add(stream)
                elif kind == DATA:
                    with_data.add(stream)
                elif kind == RESET:
                    raise RuntimeError(f"{path} was reset")
        if len(accepted & with_data) < len(bodies):
            raise RuntimeError(f"{path} was refused")

    def call(self, method: str, request: bytes) -> bytes:
        self.begin(SESSIONS + method, framed(request))
        reply = b""
        while True:
            for kind, flags, stream, content in self.receive():
                if stream == self.stream and kind == DATA:
                    reply += content
                elif stream == self.stream and kind == HEADERS and flags & END_STREAM:
                    if not reply:
                        raise RuntimeError(f"{method} was refused")
                    return reply[5:]

    def drain(self) -> None:
        """Takes what has arrived, as a library does for an application that never reads."""
        with suppress(ConnectionError):
            self.receive()

    def receive(self) -> list[tuple[int, int, int, bytes]]:
        if not (more := self.socket.recv(1 << 20)):
            raise ConnectionError("the engine closed the connection")
        self.received += more
        self.bytes_received += len(more)
        frames = []
        while len(self.received) >= (end := 9 + int.from_bytes(self.received[:3])):
            kind, flags, stream = struct.unpack(">BBI", self.received[3:9])
            content = bytes(self.received[9:end])
            del self.received[:end]
            if kind in (SETTINGS, PING) and not flags & ACK:
                self.socket.sendall(frame(kind, ACK, 0, content if kind == PING else b""))
            frames.append((kind, flags, stream, content))
        return frames


def frame(kind: int, flags: int, stream: int, content: bytes) -> bytes:
    return len(content).to_bytes(3) + struct.pack(">BBI", kind, flags, stream) + content


def data(stream: int, body: bytes, end: bool) -> bytes:
    frames = []
    for start in range(0, len(body), MAX_FRAME):
        flags = END_STREAM if end and start + MAX_FRAME >= len(body) else 0
        frames.append(frame(DATA, flags, stream, body[start : start + MAX_FRAME]))
    return b"".join(frames)


def literal(text: str) -> bytes:
    """An HPACK string of fewer than 127 bytes."""
    return bytes([len(text)]) + text.encode()
