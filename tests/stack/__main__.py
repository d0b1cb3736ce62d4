"""Runs Apache Kafka, Redis and Triton on loopback until interrupted, and prints the settings for them."""

import argparse
import os
import signal
import sys
import time
from contextlib import ExitStack, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from brandpulse.inference.errors import BrandpulseError
from brandpulse.inference.triton.repository import write_repository
from tests.stack.install import MissingError, kafka_jars, triton_environment
from tests.stack.servers import Kafka, Redis, Triton


def run(model: str) -> None:
    with ExitStack() as stack:
        folder = Path(stack.enter_context(TemporaryDirectory(prefix="brandpulse-stack-")))
        write_repository(model, folder / "models")
        kafka = stack.enter_context(Kafka(folder / "kafka"))
        redis = stack.enter_context(Redis(folder / "redis"))
        triton = stack.enter_context(Triton(folder / "triton", folder / "models"))
        settings = {"KAFKA": kafka.address, "REDIS": redis.url, "TRITON": triton.address}
        print("\n".join(f"export BRANDPULSE_{name}={value}" for name, value in settings.items()), flush=True)
        print(f"Logs are in {folder}. Ctrl-C stops the servers and removes their data.", file=sys.stderr)
        while not (ended := [server for server in (kafka, redis, triton) if server.popen.poll() is not None]):
            time.sleep(0.5)
        sys.exit(f"{ended[0].command[0]} has stopped:\n{ended[0].last_words()}")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m tests.stack", description=__doc__)
    parser.add_argument("--install", action="store_true", help="only fetch the servers")
    parser.add_argument("--model", default=os.environ.get("BRANDPULSE_MODEL", "fast"), help="for Triton")
    arguments = parser.parse_args()
    for ending in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(ending, signal.default_int_handler)
    try:
        kafka_jars()
        triton_environment()
        if not arguments.install:
            with suppress(KeyboardInterrupt):
                run(arguments.model)
    except (MissingError, BrandpulseError) as error:
        sys.exit(f"Error: {error}")


main()
