"""Real servers on free loopback ports. Each can be killed, frozen, and started again on its data."""

import base64
import os
import random
import signal
import socket
import subprocess
import time
import uuid
from collections.abc import Mapping, Sequence
from contextlib import suppress
from itertools import cycle, islice
from pathlib import Path
from typing import Self

import httpx

from brandpulse.stream.store.private import server_program
from tests.stack.install import kafka_jars, triton_environment, triton_home, triton_variables

HOST = "127.0.0.1"
START_SECONDS = 180
# A broker for tests should start at once and stay small.
QUICK_JVM = ("-Xms128m", "-Xmx512m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-XX:-UsePerfData")
# Below the ports that the system hands out, so that none is taken while its server is down.
_ports = cycle(random.SystemRandom().sample(range(20_000, 32_000), 12_000))


def free_ports(count: int) -> list[int]:
    return list(islice(filter(_is_free, _ports), count))


def _is_free(port: int) -> bool:
    with suppress(OSError), socket.create_server((HOST, port)):
        return True
    return False


class Process:
    """A program in a process group of its own, so that a signal reaches its children too."""

    def __init__(self, command: Sequence[object], log: Path, env: Mapping[str, str] | None = None) -> None:
        self.command = list(map(str, command))
        self.log = log
        self.env = env
        self.popen: subprocess.Popen[bytes]
        log.parent.mkdir(parents=True, exist_ok=True)

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.kill()

    def start(self) -> None:
        with self.log.open("ab") as log:
            self.popen = subprocess.Popen(
                self.command,
                cwd=self.log.parent,
                env=self.env,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                process_group=0,
            )
        try:
            self._wait_until_ready()
        except BaseException:
            self.kill()
            raise

    def ready(self) -> bool:
        return True

    def signal(self, number: signal.Signals) -> None:
        if self.popen.returncode is None:
            os.killpg(self.popen.pid, number)

    def kill(self) -> None:
        self.signal(signal.SIGKILL)
        self.popen.wait()

    def last_words(self) -> str:
        return self.log.read_text(errors="replace")[-4000:]

    def _wait_until_ready(self) -> None:
        deadline = time.monotonic() + START_SECONDS
        while not self.ready():
            if self.popen.poll() is not None or time.monotonic() > deadline:
                raise RuntimeError(f"{self.command[0]} did not start:\n{self.last_words()}")
            time.sleep(0.05)


class Server(Process):
    port: int

    @property
    def address(self) -> str:
        return f"{HOST}:{self.port}"

    def ready(self) -> bool:
        with suppress(OSError), socket.create_connection((HOST, self.port), timeout=1):
            return True
        return False


class Redis(Server):
    def __init__(self, folder: Path, *options: object) -> None:
        """`{port}` in an option stands for the server's port."""
        (self.port,) = free_ports(1)
        command = [server_program(), "--bind", HOST, "--port", self.port, "--appendonly", "yes", "--save", ""]
        super().__init__([*command, *(str(o).format(port=self.port) for o in options)], folder / "redis.log")
        self.url = f"redis://{self.address}"


class Kafka(Server):
    """One node in KRaft mode. `settings` replace the defaults, and `users` have SCRAM passwords."""

    def __init__(
        self,
        folder: Path,
        settings: Mapping[str, object] | None = None,
        port: int | None = None,
        users: Sequence[str] = (),
    ) -> None:
        self.port = port or free_ports(1)[0]
        self._users = users
        self._java = ["java", *QUICK_JVM, "-cp", f"{kafka_jars()}/*"]
        self._file = folder / "server.properties"
        self._data = folder / "data"
        super().__init__([*self._java, "kafka.Kafka", self._file], folder / "kafka.log")
        settings = {**(settings or broker_settings(self.port)), "log.dirs": self._data}
        self._file.write_text("".join(f"{name}={value}\n" for name, value in settings.items()))

    def start(self) -> None:
        if not self._data.exists():
            cluster = base64.urlsafe_b64encode(uuid.uuid4().bytes).decode().rstrip("=")
            options = [f"--cluster-id={cluster}", f"--config={self._file}"]
            options += [f"--add-scram={user}" for user in self._users]
            subprocess.run(
                [*self._java, "kafka.tools.StorageTool", "format", *options], check=True, capture_output=True
            )
        super().start()


def broker_settings(port: int, *more_listeners: str) -> dict[str, object]:
    controller = f"{HOST}:{free_ports(1)[0]}"
    listeners = ",".join([f"PLAINTEXT://{HOST}:{port}", *more_listeners])
    return {
        "node.id": 1,
        "process.roles": "broker,controller",
        "listeners": f"{listeners},CONTROLLER://{controller}",
        "advertised.listeners": listeners,
        "listener.security.protocol.map": "PLAINTEXT:PLAINTEXT,SASL_SSL:SASL_SSL,CONTROLLER:PLAINTEXT",
        "controller.listener.names": "CONTROLLER",
        "controller.quorum.voters": f"1@{controller}",
        "auto.create.topics.enable": "false",
        "offsets.topic.num.partitions": 1,
        "offsets.topic.replication.factor": 1,
        "transaction.state.log.num.partitions": 1,
        "transaction.state.log.replication.factor": 1,
        "transaction.state.log.min.isr": 1,
        "group.initial.rebalance.delay.ms": 0,
        "group.min.session.timeout.ms": 1000,
        "log.cleaner.dedupe.buffer.size": 2**22,
        # After a kill, the broker may register again only once its old session has run out.
        "broker.session.timeout.ms": 3000,
        "broker.heartbeat.interval.ms": 500,
    }


class Triton(Server):
    def __init__(self, folder: Path, repository: Path, *options: object) -> None:
        home = triton_home(triton_environment())
        self.port, self._http_port = free_ports(2)
        command = [
            home / "bin" / "tritonserver",
            f"--model-repository={repository.absolute()}",
            f"--backend-directory={home / 'backends'}",
            *(f"--grpc-address={HOST}", f"--grpc-port={self.port}"),
            *(f"--http-address={HOST}", f"--http-port={self._http_port}"),
            "--allow-metrics=false",
            f"--backend-config=python,shm-region-prefix-name=brandpulse-{self.port}-",
            *options,
        ]
        super().__init__(command, folder / "triton.log", os.environ | triton_variables())

    def ready(self) -> bool:
        with suppress(httpx.TransportError):
            url = f"http://{HOST}:{self._http_port}/v2/health/ready"
            return httpx.get(url, trust_env=False, verify=False).is_success
        return False

    def kill(self) -> None:
        super().kill()
        # A killed server cannot remove its shared memory.
        for region in Path("/dev/shm").glob(f"brandpulse-{self.port}-*"):
            region.unlink(missing_ok=True)
