"""What the Redis server keeps on disk."""

import time
from contextlib import suppress

import redis

from brandpulse.stream.store import keys
from brandpulse.stream.store.connection import Connection


def server_info(connection: Connection) -> dict[str, str]:
    lines = connection.call("INFO").decode().splitlines()
    return dict(line.split(":", 1) for line in lines if ":" in line)


def scrub_log(connection: Connection, wait_seconds: float) -> None:
    """Rewrite the append-only log if it holds text that has since been deleted or has expired."""
    info = server_info(connection)
    erased = connection.call("HEXISTS", keys.META, "erased") or info["expired_keys"] != "0"
    if not erased or info["aof_enabled"] == "0":
        return
    # A rewrite may be under way, and hosted servers forbid the command. Either way the flag stays set.
    with suppress(redis.ResponseError):
        connection.call("BGREWRITEAOF")
        deadline = time.monotonic() + wait_seconds
        while time.monotonic() < deadline:
            info = server_info(connection)
            if info["aof_rewrite_in_progress"] == info["aof_rewrite_scheduled"] == "0":
                connection.call("HDEL", keys.META, "erased")
                return
            time.sleep(0.02)
