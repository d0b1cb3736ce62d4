"""`brandpulse doctor`."""

from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING

import typer

from brandpulse.cli.options import BrandOption, ConfigOption, JsonOption, ModelOption
from brandpulse.inference.errors import BrandpulseError

if TYPE_CHECKING:
    from brandpulse.cli.settings import Settings
    from brandpulse.stream.doctor import Check, Finding

COLOURS = {"ok": "green", "warning": "yellow", "problem": "red"}


def doctor(
    config: ConfigOption = None,
    brand: BrandOption = None,
    model: ModelOption = None,
    as_json: JsonOption = False,
) -> None:
    """Check the settings, the model and each service, and say how to mend what is wrong."""
    import msgspec

    findings = []
    for finding in _findings(config, brand, model):
        findings.append(finding)
        if not as_json:
            level = typer.style(f"{finding.level:8}", COLOURS[finding.level])
            typer.echo(f"{level} {finding.subject:9} {finding.detail}")
    if as_json:
        typer.echo(msgspec.json.encode(findings))
    if any(finding.level == "problem" for finding in findings):
        raise typer.Exit(1)


def _findings(config: Path | None, brands: list[str] | None, model: str | None) -> Iterator["Finding"]:
    from brandpulse.cli.services import open_store
    from brandpulse.cli.settings import load_settings
    from brandpulse.stream import doctor as checks
    from brandpulse.stream.doctor import Finding, examine

    try:
        settings = load_settings(config, brands, model)
    except BrandpulseError as error:
        yield Finding("settings", "problem", str(error))
        return
    yield from examine("settings", lambda: _check_settings(settings))
    yield from examine("model", lambda: checks.check_model(settings.model))
    if triton := settings.triton:
        yield from examine("triton", lambda: checks.check_triton(settings.model, triton.get_secret_value()))
    with ExitStack() as opened:
        try:
            store = opened.enter_context(open_store(settings))
        except BrandpulseError as error:
            store = None
            yield Finding(
                "redis", "problem", f"{error} (see the {'redis' if settings.redis else 'data_dir'} setting)"
            )
        if store:
            yield from examine("redis", lambda: checks.check_redis(store))
            yield from examine("inputs", lambda: checks.check_inputs(store))
        if kafka := settings.kafka:
            yield from examine("kafka", lambda: checks.check_kafka(kafka.get_secret_value(), store))


def _check_settings(settings: "Settings") -> "Check":
    from brandpulse.stream.kafka.health import check_listener

    place = "the Redis server of the redis setting" if settings.redis else settings.data_dir
    yield "ok", f"days follow {settings.timezone}, and data is in {place}"
    if settings.tracked:
        yield "ok", f"brands tracked: {len(settings.tracked)}"
    else:
        yield "warning", "no brand is tracked. Give --brand NAME, or a [brands.ID] table in brandpulse.toml"
    if settings.kafka and not settings.redis:
        yield "warning", "with kafka but no redis, every worker must run here, on the same data folder"
    check_listener(settings.host, has_token=bool(settings.token))
