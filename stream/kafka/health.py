"""A worker's HTTP listener: `/metrics`, `/health` and `/ready`."""

import errno
import hmac
import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from socketserver import ThreadingTCPServer
from urllib.parse import urlsplit

from prometheus_client import CONTENT_TYPE_LATEST, generate_latest

from brandpulse.stream.errors import BrandpulseError
from brandpulse.stream.kafka.metrics import Metrics
from brandpulse.stream.loopback import is_loopback

# Workers on one machine each take the first of these that is free.
DEFAULT_PORTS = range(6066, 6130)
READY_SECONDS = 10
HEALTHY_SECONDS = 60


class _Server(ThreadingTCPServer):
    allow_reuse_address = True
    daemon_threads = True

    def __init__(self, host: str, port: int, token: str | None, metrics: Metrics) -> None:
        self.address_family = socket.AF_INET6 if ":" in host else socket.AF_INET
        self.token = token
        self.metrics = metrics
        super().__init__((host, port), _Handler)


class _Handler(BaseHTTPRequestHandler):
    server: _Server
    timeout = 10

    def handle(self) -> None:
        with suppress(ConnectionError):
            super().handle()

    def do_GET(self) -> None:
        metrics = self.server.metrics
        stalled = metrics.stalled_seconds()
        match self.path.partition("?")[0]:
            case "/health":
                self._report(stalled < HEALTHY_SECONDS, stalled)
            case "/ready":
                self._report(metrics.progress.has_beaten and stalled < READY_SECONDS, stalled)
            case "/metrics" if self._may_read():
                self._reply(HTTPStatus.OK, generate_latest(metrics.registry), CONTENT_TYPE_LATEST)
            case "/metrics":
                self._reply(HTTPStatus.UNAUTHORIZED, b"send the token as Authorization: Bearer TOKEN\n")
            case _:
                self._reply(HTTPStatus.NOT_FOUND, b"this worker serves /metrics, /health and /ready\n")

    def log_message(self, format: str, *args: object) -> None:
        """A line for each probe would drown the log."""

    def _may_read(self) -> bool:
        if token := self.server.token:
            given = self.headers.get("Authorization", "").encode("latin-1")
            return hmac.compare_digest(given, f"Bearer {token}".encode())
        # A web site whose name resolves to this machine sends its own name.
        with suppress(ValueError):
            return is_loopback(urlsplit(f"//{self.headers.get('Host', 'localhost')}").hostname or "")
        return False

    def _report(self, well: bool, stalled: float) -> None:
        if well:
            self._reply(HTTPStatus.OK, b"ok\n")
        else:
            self._reply(HTTPStatus.SERVICE_UNAVAILABLE, f"no progress for {stalled:.0f} s\n".encode())

    def _reply(self, status: HTTPStatus, body: bytes, content_type: str = "text/plain") -> None:
        self.send_response(status)
        self.send_header("Content-Type", content_type)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)


def check_listener(host: str, has_token: bool) -> None:
    if not has_token and not is_loopback(host):
        raise BrandpulseError(f"listening on {host} needs a token: set BRANDPULSE_TOKEN, or use 127.0.0.1")


@contextmanager
def serve_health(metrics: Metrics, host: str, port: int | None, token: str | None) -> Iterator[str]:
    """Gives the listener's URL."""
    check_listener(host, has_token=bool(token))
    with _listen(metrics, host, port, token) as server:
        threading.Thread(target=server.serve_forever, args=(0.2,), name="health", daemon=True).start()
        try:
            yield f"http://{f'[{host}]' if ':' in host else host}:{server.server_address[1]}"
        finally:
            server.shutdown()


def _listen(metrics: Metrics, host: str, port: int | None, token: str | None) -> _Server:
    *others, last = DEFAULT_PORTS if port is None else [port]
    try:
        for candidate in others:
            try:
                return _Server(host, candidate, token, metrics)
            except OSError as error:
                if error.errno != errno.EADDRINUSE:
                    raise
        return _Server(host, last, token, metrics)
    except OSError as error:
        raise BrandpulseError(f"cannot listen on {host}: {error.strerror}. Check --host and --port") from None
