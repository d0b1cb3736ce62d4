"""The `kafka` setting: brokers, credentials and the names of the topics."""

import re
import ssl
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any, Literal
from urllib.parse import parse_qsl, unquote

import msgspec

from brandpulse.stream.errors import BrandpulseError

DEFAULT_PORT = 9092

_URL = re.compile(
    r"(?:(?P<scheme>\w+)://)?(?:(?P<user>[^:@/?]+):(?P<password>[^@]+)@)?(?P<brokers>[^@/?]+)/?(?:\?(?P<query>.*))?"
)
_BROKER = re.compile(
    r"(?:\[(?P<ipv6>[\da-fA-F:]+)\]|(?P<name>[\w-]{1,63}(?:\.[\w-]{1,63})*))(?::(?P<port>\d{1,5}))?"
)
_PROTOCOLS = {"kafka": "PLAINTEXT", "plaintext": "PLAINTEXT", "kafkas": "SSL"}


class Options(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    mechanism: Literal["PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512"] = "PLAIN"
    cafile: str | None = None
    certfile: str | None = None
    keyfile: str | None = None
    prefix: Annotated[str, msgspec.Meta(pattern=r"^[A-Za-z0-9._-]{1,200}\Z")] = "brandpulse"
    partitions: Annotated[int, msgspec.Meta(ge=1, le=1000)] = 6
    session_timeout: Annotated[float, msgspec.Meta(ge=1, le=300)] = 10


@dataclass(frozen=True)
class KafkaSetting:
    brokers: list[tuple[str, int]]
    options: Options
    # Keyword arguments for any aiokafka client.
    security: dict[str, Any] = field(repr=False)

    @property
    def address(self) -> str:
        return ",".join(
            f"[{host}]:{port}" if ":" in host else f"{host}:{port}" for host, port in self.brokers
        )

    @property
    def client_options(self) -> dict[str, Any]:
        return {"bootstrap_servers": self.address, "client_id": "brandpulse", **self.security}

    @property
    def group(self) -> str:
        return self.options.prefix

    @property
    def inputs(self) -> tuple[str, str]:
        return self.topic("tweets"), self.topic("comments")

    @property
    def topics(self) -> tuple[str, ...]:
        return *self.inputs, self.topic("scored"), self.topic("rejected")

    def topic(self, kind: Literal["tweets", "comments", "scored", "rejected"]) -> str:
        return f"{self.options.prefix}.{kind}"


def parse_setting(setting: str) -> KafkaSetting:
    """No error quotes the setting, because a mistyped password could stand anywhere in it."""
    try:
        return _parse(setting.strip())
    except ValueError as error:
        raise BrandpulseError(
            f"the kafka setting is wrong: {error}. Give HOST:PORT[,HOST:PORT] or "
            "kafkas://USER:PASSWORD@HOST:PORT?cafile=ca.pem (percent-encode the password)"
        ) from None


def _parse(setting: str) -> KafkaSetting:
    if not (url := _URL.fullmatch(setting)):
        raise ValueError("it is neither a list of brokers nor a URL")
    if not (protocol := _PROTOCOLS.get((url["scheme"] or "kafka").lower())):
        raise ValueError("a URL starts with kafka://, or with kafkas:// for TLS")
    brokers = [_broker(broker.strip()) for broker in url["brokers"].split(",")]
    options = _options(url["query"] or "")
    security: dict[str, Any] = {"security_protocol": protocol}
    if protocol == "SSL":
        security["ssl_context"] = _tls_context(options)
    elif options.cafile or options.certfile or options.keyfile:
        raise ValueError("cafile, certfile and keyfile need kafkas://")
    if url["user"]:
        security |= {
            "security_protocol": f"SASL_{protocol}",
            "sasl_mechanism": options.mechanism,
            "sasl_plain_username": unquote(url["user"]),
            "sasl_plain_password": unquote(url["password"]),
        }
    return KafkaSetting(brokers, options, security)


def _broker(text: str) -> tuple[str, int]:
    broker = _BROKER.fullmatch(text)
    if not broker or not 0 < (port := int(broker["port"] or DEFAULT_PORT)) < 2**16:
        raise ValueError("a broker is not a host name with a port from 1 to 65535")
    return broker["ipv6"] or broker["name"], port


def _options(query: str) -> Options:
    given = dict(parse_qsl(query, keep_blank_values=True))
    if given.keys() - set(Options.__struct_fields__):
        raise ValueError(f"its only options are {', '.join(Options.__struct_fields__)}")
    try:
        return msgspec.convert(given, Options, strict=False)
    except msgspec.ValidationError as error:
        raise ValueError(str(error).replace("$.", "")) from None


def _tls_context(options: Options) -> ssl.SSLContext:
    cafile, certfile, keyfile = (
        Path(name).expanduser() if name else None
        for name in (options.cafile, options.certfile, options.keyfile)
    )
    try:
        context = ssl.create_default_context(cafile=cafile)
        if certfile:
            context.load_cert_chain(certfile, keyfile, password="")
    except OSError as error:
        files = ", ".join(str(file) for file in (cafile, certfile, keyfile) if file)
        raise ValueError(f"cannot load the PEM files {files}: {error.strerror}") from None
    return context
