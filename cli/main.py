"""The `brandpulse` command: its subcommands, and how each kind of ending looks."""

import gc
import logging
import os
import signal
import sys
import threading
import traceback
from importlib import import_module
from io import TextIOWrapper
from typing import Annotated, NoReturn

import typer

from brandpulse.inference.errors import BrandpulseError

# Each lives in the module of its name, as a function of that name or as a group called `app`.
COMMANDS = {
    "Monitor": ("demo", "replay", "watch", "serve", "report", "query", "corrections"),
    "Models": ("score", "evaluate", "train", "models"),
    "Operate": ("worker", "doctor", "grafana", "rejected", "store"),
}


def build_app(arguments: list[str]) -> typer.Typer:
    app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
    app.callback()(_root)
    panels = {name: panel for panel, names in COMMANDS.items() for name in names}
    # Building a command takes milliseconds, so only the one that was asked for is built.
    for name in arguments[:1] if arguments and arguments[0] in panels else panels:
        module = import_module(f"brandpulse.cli.{name}")
        if hasattr(module, "app"):
            app.add_typer(module.app, name=name, rich_help_panel=panels[name])
        else:
            app.command(rich_help_panel=panels[name])(getattr(module, name))
    return app


def main() -> None:
    # Imports make no garbage, and searching their objects for some takes a tenth of the start.
    gc.disable()
    # Idle BLAS threads would spin beside the scorer, and nothing that serves multiplies matrices in numpy.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    if isinstance(sys.stdout, TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    logging.basicConfig(format="%(message)s")
    logging.getLogger("brandpulse").setLevel(logging.INFO)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    threading.excepthook = _crash
    try:
        build_app(sys.argv[1:])()
    except BrandpulseError as error:
        _fail(str(error))
    except OSError as error:
        _fail(f"{error.filename}: {error.strerror}" if error.filename else str(error))
    finally:
        # Likewise for the searches that Python makes as it exits. Without those, torch reports leaks.
        if "torch" not in sys.modules:
            gc.freeze()


def _crash(failure: threading.ExceptHookArgs) -> NoReturn:
    """A bug in any thread ends the process, which would otherwise run on without, say, its alerts."""
    traceback.print_exception(failure.exc_value)
    os._exit(1)


def _fail(message: str) -> NoReturn:
    print(f"Error: {message}", file=sys.stderr)
    sys.exit(1)


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(version("brandpulse"))
        raise typer.Exit


def _root(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    """Watch what people feel about your brands, in English and Vietnamese. Start with `brandpulse demo`."""
    gc.enable()
