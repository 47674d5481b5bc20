"""A TCP relay, which simulates a Service, or a network that loses replies."""

import socket
from collections.abc import Callable
from contextlib import suppress
from threading import Thread

Address = tuple[str, int]


class Relay:
    def __init__(self, address: Address, choose: Callable[[], Address | None]) -> None:
        """Sends each connection to what `choose` gives, and closes it if that is None."""
        self.loses_replies = False
        self.listener = socket.create_server(address)
        Thread(target=self.accept, args=(choose,), daemon=True).start()

    def close(self) -> None:
        self.listener.shutdown(socket.SHUT_RDWR)
        self.listener.close()

    def accept(self, choose: Callable[[], Address | None]) -> None:
        with suppress(OSError):
            while True:
                client, _ = self.listener.accept()
                Thread(target=self.forward, args=(client, choose()), daemon=True).start()

    def forward(self, client: socket.socket, address: Address | None) -> None:
        with client, suppress(OSError):
            if address:
                with socket.create_connection(address) as server:
                    requests = Thread(target=self.copy, args=(client, server, False), daemon=True)
                    requests.start()
                    self.copy(server, client, True)
                    requests.join()

    def copy(self, source: socket.socket, sink: socket.socket, are_replies: bool) -> None:
        with suppress(OSError):
            sink.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
            while data := source.recv(65536):
                if not (are_replies and self.loses_replies):
                    sink.sendall(data)
        with suppress(OSError):
            sink.shutdown(socket.SHUT_WR)
