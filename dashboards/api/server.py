"""Runs the application, and the webhook's notifier, beside whatever the caller is doing."""

import errno
import socket
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

import uvicorn

from brandpulse.dashboards.alerts.notifier import Notifier
from brandpulse.dashboards.api.app import create_app
from brandpulse.dashboards.api.telemetry import Telemetry
from brandpulse.dashboards.metrics.insights import Insights
from brandpulse.stream.errors import BrandpulseError
from brandpulse.stream.loopback import is_loopback

_GRACE_SECONDS = 2


@contextmanager
def run_server(
    insights: Insights, host: str = "127.0.0.1", port: int = 0, token: str | None = None
) -> Iterator[str]:
    """Gives the URL, which answers from then on. Port 0 takes any free one."""
    if not token and not is_loopback(host):
        raise BrandpulseError(
            f"listening on {host or 'every address'} would show your data to the network: "
            "set BRANDPULSE_TOKEN to a long random secret, or keep to 127.0.0.1"
        )
    telemetry = Telemetry(insights)
    config = uvicorn.Config(
        create_app(insights, telemetry, token or None),
        lifespan="off",
        ws="none",
        log_config=None,
        access_log=False,
        server_header=False,
        timeout_graceful_shutdown=_GRACE_SECONDS,
    )
    server = uvicorn.Server(config)
    with _listen(host, port) as listener, ExitStack() as stack:
        url = _url(listener)
        if webhook := insights.alert_settings.webhook:
            stack.enter_context(Notifier(insights, webhook, telemetry.count_delivery).running())
        thread = threading.Thread(target=server.run, args=([listener],), name="api", daemon=True)
        thread.start()
        try:
            yield url
        finally:
            server.should_exit = True
            thread.join(2 * _GRACE_SECONDS)


def _listen(host: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
        )
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise BrandpulseError(
                f"port {port} on {host} is in use: stop what holds it, or choose another with BRANDPULSE_PORT"
            ) from None
        raise BrandpulseError(f"cannot listen on {host}, port {port}: {error.strerror}") from None
    # Connections inherit this. Without it, a body waits 40 ms for its headers to be acknowledged.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _url(listener: socket.socket) -> str:
    host, port, *_ = listener.getsockname()
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
