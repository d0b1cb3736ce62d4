"""`brandpulse worker`."""

from contextlib import suppress
from typing import Annotated

import typer

from brandpulse.cli.options import BrandOption, ConfigOption, ModelOption
from brandpulse.inference.errors import BrandpulseError

HostOption = Annotated[
    str | None,
    typer.Option(
        "--host",
        help="Address for metrics and health. Any but loopback needs a token.",
        show_default="127.0.0.1",
    ),
]
PortOption = Annotated[
    int | None,
    typer.Option(
        "--port", min=0, max=65535, help="Port for metrics and health.", show_default="first free from 6066"
    ),
]


def worker(
    config: ConfigOption = None,
    brand: BrandOption = None,
    model: ModelOption = None,
    host: HostOption = None,
    port: PortOption = None,
) -> None:
    """Score and count the posts in Kafka, until stopped. Start more workers to go faster."""
    with suppress(KeyboardInterrupt):
        import logging

        from brandpulse.cli.services import open_scorer, open_store
        from brandpulse.cli.settings import load_settings
        from brandpulse.stream.kafka.health import serve_health
        from brandpulse.stream.kafka.logs import configure_logs
        from brandpulse.stream.kafka.metrics import Metrics
        from brandpulse.stream.kafka.setting import parse_setting
        from brandpulse.stream.kafka.worker import run_worker

        settings = load_settings(config, brand, model)
        if not settings.kafka:
            raise BrandpulseError(
                "a worker reads from Kafka: set BRANDPULSE_KAFKA, or kafka in brandpulse.toml, to HOST:PORT. "
                "Without Kafka, replay and watch need no worker"
            )
        kafka = parse_setting(settings.kafka.get_secret_value())
        metrics = Metrics()
        configure_logs()
        with (
            serve_health(metrics, host or settings.host, port, settings.bearer_token) as url,
            open_store(settings) as store,
        ):
            scorer = open_scorer(settings)
            details = {"kafka": kafka.address, "metrics": f"{url}/metrics", "brands": list(settings.brands)}
            logging.getLogger(__name__).info("Starting", extra=details)
            run_worker(kafka, settings.tracked, settings.timezone, scorer, store, metrics)
