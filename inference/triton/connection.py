"""The `triton` setting, as a gRPC connection."""

import math
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import parse_qsl, urlsplit

import grpc
from tritonclient.grpc.service_pb2_grpc import GRPCInferenceServiceStub

from brandpulse.inference.errors import BrandpulseError

DEFAULT_PORT = 8001
DEFAULT_TIMEOUT_SECONDS = 30.0

_TLS_FILES = {"cafile": "root_certificates", "certfile": "certificate_chain", "keyfile": "private_key"}
_CHANNEL_OPTIONS = [
    ("grpc.max_receive_message_length", -1),
    # Left alone, gRPC waits up to two minutes before it tries a server that has come back.
    ("grpc.initial_reconnect_backoff_ms", 200),
    ("grpc.max_reconnect_backoff_ms", 1000),
    # Callers retry, and gRPC's own retries keep a copy of every request.
    ("grpc.enable_retries", 0),
]


class Connection(NamedTuple):
    address: str
    stub: Any
    timeout: float


def connect(setting: str) -> Connection:
    """Contacts nothing yet. Reads `host:port`, `grpc://host:port` or `grpcs://host:port?cafile=...`."""
    try:
        return _connect(setting.strip())
    except (ValueError, OSError) as error:
        raise BrandpulseError(
            f"The triton setting is wrong: {error}. Give the server's gRPC address, as in "
            f"localhost:{DEFAULT_PORT} or grpcs://triton.example.com:{DEFAULT_PORT}?cafile=ca.pem."
        ) from error


def _connect(setting: str) -> Connection:
    url = urlsplit(setting if "://" in setting else f"grpc://{setting}")
    if url.scheme not in ("grpc", "grpcs"):
        raise ValueError(f"it starts with {url.scheme}://")
    if not url.hostname or url.path.strip("/") or "@" in url.netloc:
        raise ValueError("it must be one host and its port")
    address = url.netloc if url.port is not None else f"{url.netloc.rstrip(':')}:{DEFAULT_PORT}"
    options = dict(parse_qsl(url.query, keep_blank_values=True))
    timeout = float(options.pop("timeout", DEFAULT_TIMEOUT_SECONDS))
    if not 0 < timeout < math.inf:
        raise ValueError("timeout must be a number of seconds above 0")
    if unknown := options.keys() - _TLS_FILES.keys():
        raise ValueError(f"the option {min(unknown)!r} is not one of timeout, {', '.join(_TLS_FILES)}")
    if ("certfile" in options) != ("keyfile" in options):
        raise ValueError("certfile and keyfile go together")
    if url.scheme == "grpcs":
        files = {_TLS_FILES[option]: Path(path).expanduser().read_bytes() for option, path in options.items()}
        channel = grpc.secure_channel(address, grpc.ssl_channel_credentials(**files), _CHANNEL_OPTIONS)
    elif options:
        raise ValueError(f"{min(options)} needs grpcs://")
    else:
        channel = grpc.insecure_channel(address, _CHANNEL_OPTIONS)
    return Connection(address, GRPCInferenceServiceStub(channel), timeout)
