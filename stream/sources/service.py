"""HTTP and WebSocket calls to one service, with its failures sorted and its key kept out of them."""

import logging
import os
import re
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from datetime import datetime
from typing import Any, TypeVar

import httpx
import msgspec
from websockets.exceptions import InvalidStatus, InvalidURI, WebSocketException
from websockets.sync.client import ClientConnection, connect

from brandpulse.stream.errors import BrandpulseError
from brandpulse.stream.loopback import is_loopback
from brandpulse.stream.sources.retry import Fault, InterruptionError
from brandpulse.stream.sources.source import MAX_MESSAGE_BYTES, UNREADABLE

T = TypeVar("T")

TIMEOUT_SECONDS = 20
_PASSING_STATUSES = (408, 409, 425)

# At debug level, websockets logs the request's headers.
_socket_log = logging.getLogger(__name__)
_socket_log.setLevel(logging.CRITICAL)


class RefusalError(BrandpulseError):
    def __init__(self, message: str, status: int, body: str) -> None:
        super().__init__(message)
        self.status = status
        self.body = body


class Key:
    """A secret from the environment. It travels in a header, never in a URL, which libraries log."""

    def __init__(self, variable: str, description: str, header: str = "Authorization") -> None:
        self.variable = variable
        self._value = os.environ.get(variable, "").strip().removeprefix("Bearer ")
        if not self._value:
            raise BrandpulseError(f"set {variable} to {description}")
        if not re.fullmatch("[!-~]+", self._value):
            raise BrandpulseError(f"{variable} holds a space or a character that no key has: copy it again")
        self.headers = {header: f"Bearer {self._value}" if header == "Authorization" else self._value}

    def hide(self, text: str) -> str:
        return text.replace(self._value, f"[{self.variable}]")


def checked_url(address: str, schemes: tuple[str, str], key: Key | None = None) -> httpx.URL:
    """`schemes` are the encrypted one, which a bare host name gets, and the plain one."""
    secure, plain = schemes
    try:
        url = httpx.URL(address if "://" in address else f"{secure}://{address}")
    except httpx.InvalidURL as error:
        raise BrandpulseError(f"the service's address is wrong: {error}") from None
    if url.scheme not in schemes or not url.host or url.userinfo or (url.port or 0) > 65535:
        raise BrandpulseError(f"the service's address must look like {secure}://host/path")
    if key and url.scheme == plain and not is_loopback(url.host):
        raise BrandpulseError(f"{key.variable} would travel to {url.host} unencrypted: use {secure}://")
    return url


class Service:
    """Each call raises `InterruptionError` for what may pass, and `RefusalError` for what will not."""

    def __init__(self, title: str, key: Key | None = None) -> None:
        self._title = title
        self._key = key
        self._headers = key.headers if key else {}
        self._client = httpx.Client(headers=self._headers, timeout=TIMEOUT_SECONDS)

    def ask(self, url: httpx.URL, shape: type[T], *, post: Any = None) -> T:
        with self._failures_sorted():
            response = self._client.request("GET" if post is None else "POST", url, json=post)
            self._check(response)
        try:
            return msgspec.json.decode(response.content, type=shape)
        except UNREADABLE as error:
            cause = f"{url.host} does not answer as {self._title} does ({error})"
            raise InterruptionError(cause, Fault.SERVER) from None

    @contextmanager
    def lines(self, url: httpx.URL, silence: float) -> Iterator[Iterator[bytes]]:
        timeout = httpx.Timeout(TIMEOUT_SECONDS, read=silence)
        with self._failures_sorted(), self._client.stream("GET", url, timeout=timeout) as response:
            self._check(response)
            yield self._split(response.iter_bytes())

    @contextmanager
    def socket(self, url: httpx.URL) -> Iterator[ClientConnection]:
        with (
            self._failures_sorted(),
            connect(
                str(url),
                additional_headers=self._headers,
                max_size=MAX_MESSAGE_BYTES,
                # A reader that is held up sees no pong either. Sources watch for silence instead.
                ping_timeout=None,
                close_timeout=1,
                logger=_socket_log,
            ) as connection,
        ):
            yield connection

    def quote(self, text: str) -> str:
        """Something that the service said, fit for a log."""
        words = (self._key.hide(text) if self._key else text).split()
        return "".join(filter(str.isprintable, " ".join(words)))[:300]

    def _split(self, chunks: Iterator[bytes]) -> Iterator[bytes]:
        # httpx's own iter_lines also breaks at U+2028, which a post may hold.
        unfinished = b""
        for chunk in chunks:
            *lines, unfinished = (unfinished + chunk).split(b"\n")
            yield from map(bytes.strip, lines)
            if len(unfinished) > MAX_MESSAGE_BYTES:
                raise InterruptionError(f"{self._title} sent a message of over {MAX_MESSAGE_BYTES:,} bytes")
        raise InterruptionError(f"{self._title} closed the connection")

    @contextmanager
    def _failures_sorted(self) -> Iterator[None]:
        try:
            yield
        except InvalidStatus as error:
            headers = {name.lower(): value for name, value in error.response.headers.raw_items()}
            raise self._failure(error.response.status_code, headers, bytes(error.response.body)) from None
        except InvalidURI as error:
            raise BrandpulseError(f"the address of {self._title} is wrong: {error.msg}") from None
        except (TimeoutError, httpx.TimeoutException):
            raise InterruptionError(f"{self._title} has gone silent") from None
        except (OSError, httpx.RequestError, WebSocketException) as error:
            raise InterruptionError(f"no connection to {self._title}: {self.quote(str(error))}") from None

    def _check(self, response: httpx.Response) -> None:
        if not response.is_success:
            raise self._failure(response.status_code, response.headers, response.read())

    def _failure(self, status: int, headers: Mapping[str, str], content: bytes) -> Exception:
        body = content.decode(errors="replace")
        cause = f"{self._title} answered HTTP {status} {self.quote(body)}".strip()
        if status == 429:
            return InterruptionError(cause, Fault.RATE_LIMIT, _seconds_asked(headers))
        if status >= 500 or status in _PASSING_STATUSES:
            return InterruptionError(cause, Fault.SERVER)
        suspect = self._key.variable if self._key and status in (400, 401, 402, 403) else "its address"
        return RefusalError(f"{cause}. Check {suspect}", status, body)


def _seconds_asked(headers: Mapping[str, str]) -> float:
    with suppress(ValueError):
        # X gives the end of its limit in Unix seconds, and Mastodon as a date.
        if reset := headers.get("x-rate-limit-reset"):
            return int(reset) - time.time()
        if reset := headers.get("x-ratelimit-reset"):
            return datetime.fromisoformat(reset).timestamp() - time.time()
        return int(headers.get("retry-after", 0))
    return 0
