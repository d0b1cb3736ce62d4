"""Opens what the settings switch on. Each import waits until its service is asked for."""

import gc
import os
from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager
from functools import partial
from typing import TYPE_CHECKING

from brandpulse.inference.errors import BrandpulseError

if TYPE_CHECKING:
    from brandpulse.cli.settings import Settings
    from brandpulse.dashboards.metrics.insights import Insights
    from brandpulse.inference.sentiment import Scorer
    from brandpulse.stream.brands import Brand
    from brandpulse.stream.destination import Destination
    from brandpulse.stream.pipeline import Pipeline
    from brandpulse.stream.store.connection import Connection
    from brandpulse.stream.store.store import Store

# One process reads for all, and cannot feed more.
MAX_PROCESSES = 4


def open_redis(settings: "Settings") -> AbstractContextManager["Connection"]:
    from brandpulse.stream.store.connection import Connection
    from brandpulse.stream.store.private import private_redis

    if settings.redis:
        return closing(Connection(settings.redis.get_secret_value()))
    return private_redis(settings.data_dir)


@contextmanager
def open_store(settings: "Settings") -> Iterator["Store"]:
    from brandpulse.stream.store.store import Store

    with open_redis(settings) as connection:
        yield Store(connection, settings.text_days)


def open_scorer(settings: "Settings") -> "Scorer":
    from brandpulse.inference.scorer import load_scorer

    return load_scorer(settings.model, settings.triton.get_secret_value() if settings.triton else None)


def open_pipeline(settings: "Settings", store: "Store") -> "Pipeline":
    """Raises `UnavailableError` if a service is down now. Once open, the pipeline waits for them."""
    from brandpulse.inference.sentiment import Passage
    from brandpulse.stream.pipeline import Pipeline

    # A batch is thousands of objects with no cycles, so searching them for some is wasted time.
    gc.set_threshold(100_000)
    brands, scorer = brands_to_track(settings), open_scorer(settings)
    if settings.triton:
        scorer.score([Passage("Is the server there?")])
    return Pipeline(brands, scorer, store)


@contextmanager
def open_destination(settings: "Settings", store: "Store") -> Iterator["Destination"]:
    if settings.kafka:
        from brandpulse.stream.kafka.producer import kafka_destination

        with kafka_destination(settings.kafka.get_secret_value(), store, settings.tracked) as producer:
            yield producer
    else:
        from brandpulse.stream.direct import direct_destination

        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
        spare_cores = [partial(_open_own_pipeline, settings)] * (min(cores, MAX_PROCESSES) - 1)
        with direct_destination(open_pipeline(settings, store), spare_cores) as direct:
            yield direct


@contextmanager
def _open_own_pipeline(settings: "Settings") -> Iterator["Pipeline"]:
    with open_store(settings) as store:
        yield open_pipeline(settings, store)


def open_insights(settings: "Settings", store: "Store") -> "Insights":
    from brandpulse.dashboards.metrics.insights import Insights

    return Insights(store, settings.tracked, settings.timezone, settings.campaigns, settings.alerts)


def serving(settings: "Settings", store: "Store") -> AbstractContextManager[str]:
    from brandpulse.dashboards.api.server import run_server

    return run_server(open_insights(settings, store), settings.host, settings.port, settings.bearer_token)


def brands_to_track(settings: "Settings") -> list["Brand"]:
    if not settings.tracked:
        raise BrandpulseError(
            "no brand to track: give --brand NAME, or a [brands.ID] table in brandpulse.toml"
        )
    return settings.tracked


def brands_to_show(settings: "Settings", store: "Store") -> list["Brand"]:
    return settings.tracked or store.brands()
