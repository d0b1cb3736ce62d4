"""`brandpulse worker` and `serve` as processes that can be watched and disturbed."""

import os
import signal
import sys
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

import httpx
from prometheus_client.parser import text_string_to_metric_families

from tests.stack.servers import Server, free_ports

T = TypeVar("T")

BRANDPULSE = Path(sys.executable).with_name("brandpulse")
STOP_SECONDS = 10


def environment(settings: Mapping[str, object]) -> dict[str, str]:
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("BRANDPULSE_")}
    return inherited | {f"BRANDPULSE_{name.upper()}": str(value) for name, value in settings.items()}


def eventually(condition: Callable[[], T], what: str, seconds: float = 120) -> T:
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"waited {seconds:g} s for {what}")
        time.sleep(0.05)
    return result


class Service(Server):
    """A `brandpulse` command that listens on a port."""

    command_name: str
    ready_path: str

    def __init__(self, folder: Path, settings: Mapping[str, object], *arguments: str) -> None:
        (self.port,) = free_ports(1)
        command = [BRANDPULSE, self.command_name, "--port", self.port, *arguments]
        super().__init__(command, folder / f"{self.command_name}-{self.port}.log", environment(settings))

    def get(self, path: str, headers: Mapping[str, str] | None = None) -> httpx.Response:
        url = f"http://{self.address}{path}"
        return httpx.get(url, headers=headers, trust_env=False, verify=False, timeout=30)

    def ready(self) -> bool:
        with suppress(httpx.TransportError):
            return self.get(self.ready_path).is_success
        return False

    def samples(self, name: str) -> list[float]:
        families = text_string_to_metric_families(self.get("/metrics").text)
        return [sample.value for family in families for sample in family.samples if sample.name == name]

    def terminate(self) -> float:
        """Gives the seconds that it took to end cleanly."""
        start = time.monotonic()
        self.signal(signal.SIGTERM)
        status = self.popen.wait(STOP_SECONDS)
        assert status == 0, self.last_words()
        assert "Traceback" not in self.log.read_text(), self.last_words()
        return time.monotonic() - start


class Api(Service):
    command_name, ready_path = "serve", "/readyz"


class Worker(Service):
    command_name, ready_path = "worker", "/ready"

    def partitions(self) -> int:
        return len(self.samples("brandpulse_lag_records"))
