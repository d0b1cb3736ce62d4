"""Stands between the workers and Redis, and can lose the reply to a write."""

import socket
import threading
from contextlib import suppress
from socketserver import BaseRequestHandler, ThreadingTCPServer
from typing import Self

from tests.stack.servers import HOST

_WRITE_CONFIRMED = b"$7\r\napplied\r\n"


class Relay(ThreadingTCPServer):
    daemon_threads = True

    def __init__(self, redis_port: int) -> None:
        super().__init__((HOST, 0), _Link)
        self.redis_port = redis_port
        self.url = f"redis://{HOST}:{self.server_address[1]}"
        self.replies_to_lose = threading.Semaphore(0)

    def __enter__(self) -> Self:
        threading.Thread(target=self.serve_forever, daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self.shutdown()
        self.server_close()


class _Link(BaseRequestHandler):
    server: Relay

    def handle(self) -> None:
        with suppress(OSError), socket.create_connection((HOST, self.server.redis_port)) as redis:
            threading.Thread(target=self._pass_on, args=(self.request, redis), daemon=True).start()
            self._pass_on(redis, self.request)

    def _pass_on(self, source: socket.socket, target: socket.socket) -> None:
        with suppress(OSError):
            target.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            while data := source.recv(2**20):
                if data == _WRITE_CONFIRMED and self.server.replies_to_lose.acquire(blocking=False):
                    break
                target.sendall(data)
        with suppress(OSError):
            target.shutdown(socket.SHUT_RDWR)
