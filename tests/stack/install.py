"""Fetches Apache Kafka and Triton into the virtual environment, once."""

import fcntl
import os
import platform
import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Callable
from pathlib import Path

CACHE = Path(__file__).parents[2] / ".venv" / "stack"
PYTHON = f"{sys.version_info.major}.{sys.version_info.minor}"
TRITON_WHEEL = "nvidia-pytriton==0.7.0"


class MissingError(Exception):
    """This machine lacks something that a server needs."""


def program(name: str, advice: str) -> str:
    if found := shutil.which(name):
        return found
    raise MissingError(f"{name} is not on PATH: install {advice}")


def kafka_jars() -> Path:
    program("java", "Java 17 or later")
    return cached("kafka", _fetch_kafka)


def triton_environment() -> Path:
    if (platform.system(), platform.machine()) != ("Linux", "x86_64"):
        raise MissingError("NVIDIA's Triton wheel runs on Linux x86-64 only")
    environment = cached(f"triton-{PYTHON}", _fetch_triton)
    if not _backend_stub(environment).exists():
        raise MissingError(f"{TRITON_WHEEL} has no backend for Python {PYTHON}: use Python 3.11 to 3.13")
    return environment


def triton_home(environment: Path) -> Path:
    return environment / "lib" / f"python{PYTHON}" / "site-packages" / "pytriton" / "tritonserver"


def triton_variables() -> dict[str, str]:
    return {
        "PATH": f"{triton_environment() / 'bin'}{os.pathsep}{os.environ['PATH']}",
        "LD_LIBRARY_PATH": sysconfig.get_config_var("LIBDIR"),
    }


def cached(name: str, fetch: Callable[[Path], None]) -> Path:
    folder = CACHE / name
    CACHE.mkdir(parents=True, exist_ok=True)
    with (CACHE / f"{name}.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (folder / "complete").exists():
            print(f"Fetching {name} into {folder}", file=sys.stderr)
            shutil.rmtree(folder, ignore_errors=True)
            fetch(folder)
            (folder / "complete").touch()
    return folder


def install_apart(folder: Path, *requirements: str) -> None:
    """Into a virtual environment of their own."""
    _run(sys.executable, "-m", "venv", folder)
    _run(folder / "bin" / "python", "-m", "pip", "install", "-q", "--no-compile", *requirements)


def _fetch_kafka(folder: Path) -> None:
    maven = program("mvn", "Maven, which fetches Apache Kafka")
    pom = Path(__file__).with_name("pom.xml")
    _run(maven, "-B", "-q", "-f", pom, "dependency:copy-dependencies", f"-DoutputDirectory={folder}")


def _fetch_triton(folder: Path) -> None:
    # An environment of its own, because under numpy 2 the Python backend returns wrong output.
    install_apart(folder, "numpy<2", "onnxruntime")
    install_apart(folder, "--no-deps", TRITON_WHEEL)
    stub = _backend_stub(folder)
    (triton_home(folder) / "backends" / "python" / stub.name).symlink_to(stub)


def _backend_stub(environment: Path) -> Path:
    return triton_home(environment) / "python_backend_stubs" / PYTHON / "triton_python_backend_stub"


def _run(*command: str | Path) -> None:
    subprocess.run(command, check=True, stdout=2)
