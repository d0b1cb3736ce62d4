"""No container is started here. Compose reads the files, and their commands run as plain processes."""

import json
import os
import re
import shutil
import subprocess
from contextlib import ExitStack, suppress
from pathlib import Path

import httpx
import pytest

from brandpulse.stream.kafka.metrics import Metrics
from tests.faults.feed import write_recording
from tests.stack.fixtures import available
from tests.stack.install import TRITON_WHEEL, triton_environment, triton_home, triton_variables
from tests.stack.servers import HOST, Kafka, Process, free_ports
from tests.stack.workers import BRANDPULSE, environment, eventually
from tests.support import ROOT, missing, require

SECRETS = {"BRANDPULSE_TOKEN": "a-token", "REDIS_PASSWORD": "a-password", "GRAFANA_PASSWORD": "another"}


def compose(*files, secrets=SECRETS):
    programs = [["docker", "compose"], ["docker-compose"]]
    for program in (program for program in programs if shutil.which(program[0])):
        if b"Docker Compose version" in subprocess.run([*program, "version"], capture_output=True).stdout:
            options = [f"--file={file}" for file in ("docker-compose.yml", *files)]
            command = [
                *program,
                *options,
                "--env-file=.env.example",
                "--profile=live",
                "config",
                "--format=json",
            ]
            env = {"PATH": os.environ["PATH"], "HOME": os.environ["HOME"], **secrets}
            return subprocess.run(command, cwd=ROOT, env=env, capture_output=True, text=True)
    return missing("install Docker Compose 2.24 or later. It needs no Docker engine for this")


@pytest.mark.parametrize("unset", SECRETS)
def test_there_is_no_default_secret(unset):
    result = compose(secrets={name: value for name, value in SECRETS.items() if name != unset})
    assert result.returncode != 0
    assert unset in result.stderr


@pytest.mark.parametrize("override", [[], ["docker-compose.gpu.yml"]], ids=["cpu", "gpu"])
def test_images_are_pinned_and_ports_are_on_loopback(override):
    services = json.loads(compose(*override).stdout)["services"]
    stages = re.findall(r"^FROM (\S+) AS (\S+)$", (ROOT / "Dockerfile").read_text(), re.MULTILINE)
    assert re.search(r":\d+\.\d+\.\d+", stages[0][0])
    for name, service in services.items():
        if "image" in service:
            assert re.search(r":v?\d+\.\d+", service["image"])
        else:
            assert ("base", service["build"]["target"]) in stages
        assert {port["host_ip"] for port in service.get("ports", [])} <= {HOST}
        assert "healthcheck" in service or name in ("models", "watch")
        for mount in service.get("volumes", []):
            assert mount["type"] == "volume" or (mount["read_only"] and (ROOT / mount["source"]).is_dir())


def test_the_image_has_the_triton_that_the_tests_run():
    assert TRITON_WHEEL in (ROOT / "Dockerfile").read_text()


def test_the_alert_rules_name_series_that_exist():
    rules = (ROOT / "deploy/prometheus/alerts.yml").read_text()
    named = {re.sub("_(total|bucket)$", "", name) for name in re.findall(r"brandpulse_\w+", rules)}
    assert named - {family.name for family in Metrics().registry.collect()} == {"brandpulse_source_stale"}


class Machine(ExitStack):
    """Runs the services here, with each container's name, port and folder changed to one of ours."""

    def __init__(self, folder):
        super().__init__()
        self.folder = folder
        ports = "19092", "9092", "9093", "6379", "8001", "8002", "6066", "8000", "9090"
        self.ports = dict(zip(ports, free_ports(len(ports)), strict=True))
        self.config = json.loads(compose().stdout)
        self.paths = {
            "/opt/tritonserver": triton_home(available(triton_environment)),
            "/etc/prometheus": folder,
            "/run/secrets": folder,
            "/models": folder / "models",
            "/prometheus": folder / "series",
        }

    def local(self, text):
        text = re.sub(rf"\b({'|'.join(self.ports)})\b", lambda port: str(self.ports[port[0]]), text)
        text = re.sub(r"0\.0\.0\.0|\b(kafka|redis|triton|api|localhost)(?=:\d)", HOST, text)
        return re.sub(rf"(?<![\w/])({'|'.join(self.paths)})", lambda path: str(self.paths[path[0]]), text)

    def environment(self, name):
        given = self.config["services"][name].get("environment", {})
        return environment({}) | {variable: self.local(value) for variable, value in given.items()}

    def start(self, name, program=None, variables=None):
        """`program` is the image's entry point, or stands for the first word of the command."""
        words = list(map(self.local, self.config["services"][name]["command"]))
        if program:
            words = [program, *words[words[0] == program.name :]]
        env = self.environment(name) | (variables or {})
        return self.enter_context(Process(words, self.folder / f"{name}.log", env))

    def is_healthy(self, name):
        _, *probe = map(self.local, self.config["services"][name]["healthcheck"]["test"])
        return subprocess.run(probe, env=self.environment(name), capture_output=True).returncode == 0

    def start_kafka(self):
        variables = self.config["services"]["kafka"]["environment"].items()
        settings = {n.removeprefix("KAFKA_").lower().replace("_", "."): self.local(v) for n, v in variables}
        self.enter_context(available(Kafka, self.folder / "kafka", settings, self.ports["9092"]))

    def start_prometheus(self):
        (self.folder / "token").write_text(SECRETS[self.config["secrets"]["token"]["environment"]])
        shutil.copy(ROOT / "deploy/prometheus/alerts.yml", self.folder)
        text = (ROOT / "deploy/prometheus/prometheus.yml").read_text()
        discovery = r"dns_sd_configs:\s+- \{names: \[worker\], type: A, port: (\d+)\}"
        text = re.sub(discovery, rf"static_configs: [targets: ['{HOST}:\1']]", text).replace("10s", "1s")
        (self.folder / "prometheus.yml").write_text(self.local(text))
        self.start("prometheus", Path(require("prometheus", "Prometheus")))

    def get(self, port, path, **options):
        with suppress(httpx.TransportError):
            url = f"http://{HOST}:{self.ports[port]}{path}"
            return httpx.get(url, trust_env=False, verify=False, timeout=30, **options)


def test_its_commands_and_settings_count_a_recording(tmp_path):
    def series(query):
        answer = machine.get("9090", "/api/v1/query", params={"query": query})
        found = answer.json()["data"]["result"] if answer and answer.is_success else []
        return [float(row["value"][1]) for row in found]

    require("redis-cli", "Redis")
    with Machine(tmp_path) as machine:
        shutil.copy(machine.config["configs"]["settings"]["file"], tmp_path)
        assert not any(map(machine.is_healthy, ["kafka", "redis"]))
        machine.start("redis")
        machine.start_prometheus()
        assert machine.start("models", BRANDPULSE).popen.wait() == 0
        machine.start("triton", machine.paths["/opt/tritonserver"] / "bin/tritonserver", triton_variables())
        machine.start_kafka()
        for name in ("kafka", "redis", "triton"):
            eventually(lambda name=name: machine.is_healthy(name), f"{name} to be healthy")
        machine.start("worker", BRANDPULSE)
        machine.start("api", BRANDPULSE)

        with write_recording(tmp_path / "posts.jsonl", 500).open() as recording:
            command = [BRANDPULSE, "replay", "-", "--json", "--wait"]
            printed = subprocess.check_output(
                command, stdin=recording, cwd=tmp_path, env=machine.environment("api")
            )
        summary = json.loads(printed)
        for name in ("worker", "api"):
            eventually(lambda name=name: machine.is_healthy(name), f"{name} to be healthy")

        assert machine.get("8000", "/api/brands").status_code == 401
        rows = machine.get("8000", "/api/brands", headers={"Authorization": "Bearer a-token"}).json()
        mentions = {row["id"]: row["mentions"] for row in rows}
        assert mentions == {id: brand["mentions"] for id, brand in summary["brands"].items()}
        assert all(mentions.values())
        read = summary["ledger"]["read"]
        eventually(lambda: series("sum(brandpulse_items_total)") == [read], "the worker to be scraped")
        eventually(lambda: series("brandpulse_store_up") == [1], "the API to be scraped")
