"""Options that travel together, declared once as the fields of a dataclass."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass, is_dataclass
from functools import wraps
from typing import TYPE_CHECKING, Any

from brandpulse.cli.options import ColumnOption, DatesOption, EncodingOption, SourceOption

if TYPE_CHECKING:
    from brandpulse.cli.settings import Settings
    from brandpulse.stream.formats.options import ReadOptions


def with_option_groups(command: Callable[..., None]) -> Callable[..., None]:
    """Shows Typer the fields of each parameter that is a dataclass, and hands the command that dataclass."""
    own = inspect.signature(command).parameters
    kinds: dict[str, Any] = {name: each.annotation for name, each in own.items()}
    groups = {name: inspect.signature(kinds[name]).parameters for name in own if is_dataclass(kinds[name])}

    @wraps(command)
    def run(**values: Any) -> None:
        for name, fields in groups.items():
            values[name] = kinds[name](**{field: values.pop(field) for field in fields})
        command(**values)

    shown = [each for name in own for each in groups.get(name, {name: own[name]}).values()]
    run.__annotations__ = {each.name: each.annotation for each in shown}
    signature = inspect.Signature([each.replace(kind=each.KEYWORD_ONLY) for each in shown])
    run.__signature__ = signature  # type: ignore[attr-defined]
    return run


@dataclass(frozen=True)
class ReadFlags:
    column: ColumnOption = None
    source: SourceOption = None
    dates: DatesOption = None
    encoding: EncodingOption = None

    def options(self, settings: "Settings") -> "ReadOptions":
        from brandpulse.stream.formats.options import ReadOptions

        return ReadOptions.from_flags(
            self.column, source=self.source, dates=self.dates, encoding=self.encoding, zone=settings.timezone
        )
