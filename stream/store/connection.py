"""A Redis connection whose failures are the product's own errors."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from typing import Any
from urllib.parse import urlsplit

import redis
from redis.backoff import NoBackoff
from redis.retry import Retry

from brandpulse.stream.errors import BrandpulseError, UnavailableError

# Short enough that a process blocked on a hung server still stops within ten seconds.
TIMEOUT_SECONDS = 5
# Replies of a server that is up but cannot take a write now.
_PASSING_REFUSALS = ("MISCONF", "BUSY", "MASTERDOWN", "NOREPLICAS", "OOM command")

Command = Sequence[str | bytes | int | float]


class Connection:
    """Safe to share between threads. `check_alive` may raise a better error when the server is gone."""

    def __init__(self, url: str, check_alive: Callable[[], None] = lambda: None) -> None:
        url = url if "://" in url else f"redis://{url}"
        self._check_alive = check_alive
        try:
            parts = urlsplit(url)
            self.address = f"{parts.hostname}:{parts.port or 6379}" if parts.hostname else parts.path
            self._client = redis.Redis.from_url(
                url,
                protocol=2,
                socket_timeout=TIMEOUT_SECONDS,
                socket_connect_timeout=TIMEOUT_SECONDS,
                # Callers retry, knowing whether the write that they repeat is idempotent.
                retry=Retry(NoBackoff(), 0),
                redis_connect_func=_greet,
            )
            self._client.connection_pool.make_connection()
        except (ValueError, TypeError):
            # The library's message may quote the password.
            raise BrandpulseError(
                "the redis setting is not a Redis URL, such as redis://localhost:6379/0 or "
                "rediss://:PASSWORD@host:6379?ssl_ca_certs=ca.pem (percent-encode the password)"
            ) from None

    def call(self, *command: str | bytes | int | float) -> Any:
        """The server's reply as it came, with strings as bytes."""
        return self.pipeline([command])[0]

    def transaction(self, commands: Iterable[Command]) -> list[Any]:
        replies: list[Any] = self.pipeline([("MULTI",), *commands, ("EXEC",)])[-1]
        return replies

    def hash(self, key: str) -> dict[bytes, bytes]:
        return pairs(self.call("HGETALL", key))

    def pipeline(self, commands: Iterable[Command]) -> list[Any]:
        batch = list(commands)
        try:
            return self._exchange(batch)
        except redis.AuthenticationError:
            raise BrandpulseError(f"Redis at {self.address} refused the user name or password") from None
        except (redis.ConnectionError, redis.TimeoutError) as error:
            self._check_alive()
            raise UnavailableError(f"cannot reach Redis at {self.address}: {error}") from None
        except redis.exceptions.NoPermissionError as error:
            raise BrandpulseError(f"Redis at {self.address} denies this user access: {error}") from None
        except redis.exceptions.InvalidResponse:
            raise BrandpulseError(f"the server at {self.address} is not Redis") from None
        except redis.ResponseError as error:
            refused = isinstance(error, redis.exceptions.OutOfMemoryError | redis.ReadOnlyError)
            if refused or any(refusal in str(error) for refusal in _PASSING_REFUSALS):
                raise UnavailableError(f"Redis at {self.address} is not taking writes: {error}") from None
            raise

    def close(self) -> None:
        self._client.connection_pool.disconnect()

    def _exchange(self, commands: list[Command]) -> list[Any]:
        pool: Any = self._client.connection_pool
        connection = pool.get_connection()
        try:
            connection.send_packed_command(connection.pack_commands(commands))
            return [connection.read_response() for _ in commands]
        except BaseException:
            # Unread replies would be taken for the next command's.
            connection.disconnect()
            raise
        finally:
            pool.release(connection)


def _greet(link: Any) -> None:
    """Has the server rewrite its append-only file, once after each start, before we add to it.

    Redis 7 and 8 leave half a transaction at the end of a file that a crash has torn. They skip it at the
    first start, but run it at the second if anything was appended, so half a batch would count twice.
    """

    def ask(*command: str) -> Any:
        link.send_command(*command)
        return link.read_response()

    link.on_connect()
    # Hosted servers forbid these commands, and a rewrite that is under way refuses another.
    with suppress(redis.ResponseError):
        if all(ask("CONFIG", "GET", name)[1:] == [b"yes"] for name in ("appendonly", "aof-load-truncated")):
            state = ask("INFO", "persistence")
            if b"aof_last_rewrite_time_sec:-1" in state or b"aof_last_bgrewrite_status:err" in state:
                ask("BGREWRITEAOF")


def pairs(flat: list[bytes]) -> dict[bytes, bytes]:
    return dict(zip(flat[::2], flat[1::2], strict=True))
