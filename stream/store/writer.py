"""Optimistic writes: look posts up, decide in Python, and commit only if they have not changed meanwhile."""

import hashlib
import secrets
import struct
from array import array
from collections.abc import Iterable
from datetime import timedelta
from importlib.resources import files
from typing import Any

import msgspec

from brandpulse.stream.errors import CursorMovedError, UnavailableError
from brandpulse.stream.ledger import Ledger
from brandpulse.stream.post import now_ms
from brandpulse.stream.store import keys, rows
from brandpulse.stream.store.change import Change, Lookup, StoredPost
from brandpulse.stream.store.connection import Connection
from brandpulse.stream.store.rejections import rejection_id

LEDGER_LIFETIME = timedelta(days=7)

_PRELUDE = files(__package__).joinpath("lookup.lua").read_text()
_LOOKUP = f"{_PRELUDE}return {{last_write(), look_up()}}"
_COMMIT = _PRELUDE + files(__package__).joinpath("commit.lua").read_text()
_SCRIPT_KEYS = (
    *(keys.META, keys.POSTS, keys.PAGE_VERSIONS, keys.NAMES),
    *(keys.AUTHORS, keys.CURSORS, keys.REJECTIONS, keys.lease(keys.WRITES_LEASE), keys.PAGE),
)
_KEY_AND_ENTRY = struct.Struct("<QIHq")


class Receipt(msgspec.Struct):
    """Which run's ledger a batch adds to, and how it moves its inputs' cursors.

    Each cursor goes from the first value (None if it is not stored yet) to the second, in the same atomic
    write as the counts. That makes the ledger exact when a batch is delivered twice, and shows when Redis
    has lost writes.
    """

    run: str
    cursors: dict[str, tuple[int | None, int]] = {}


class Writer:
    def __init__(self, connection: Connection, text_lifetime: timedelta) -> None:
        self._connection = connection
        self._text_ms = max(1, text_lifetime // timedelta(milliseconds=1))
        self._spam: tuple[bytes, frozenset[int]] = (b"", frozenset())

    def look_up(self, post_keys: Iterable[int]) -> Lookup:
        packed = array("Q", post_keys).tobytes()
        last_write, states = self._run(_LOOKUP, packed)
        posts = {}
        for state in states[1:]:
            key, first_row, _, revision = _KEY_AND_ENTRY.unpack_from(state)
            posts[key] = StoredPost(first_row, revision, rows.unpack(state[_KEY_AND_ENTRY.size :]))
        digest = hashlib.sha1(b"".join(states), usedforsecurity=False).hexdigest()
        return Lookup(packed, last_write.decode(), digest, posts, self._spam_authors(version=states[0]))

    def commit(self, change: Change, receipt: Receipt | None = None, ledger: Ledger | None = None) -> bool:
        """False, with nothing written, if the lookup is out of date. Safe to repeat after a lost reply."""
        outcome = self._run(
            _COMMIT,
            change.lookup.keys,
            change.lookup.digest,
            msgspec.msgpack.encode(self._plan(change, receipt or Receipt(""), ledger or Ledger())),
            change.written.tobytes(),
            array("Q", change.authors).tobytes(),
            change.appended.tobytes(),
            bytes(change.patches),
            change.tags.tobytes(),
            change.text,
            *map(msgspec.msgpack.encode, change.rejections),
        )
        if outcome == b"paused":
            raise UnavailableError("the store takes no writes until its backup is done")
        if outcome == b"moved":
            raise CursorMovedError(
                f"Redis at {self._connection.address} has lost writes that it had confirmed. "
                "Run this again: posts that are still stored will not count twice"
            )
        return bool(outcome == b"applied")

    def set_spam_authors(self, authors: Iterable[int], spam: bool) -> None:
        """Holds for every commit from now on. Rows that are already stored are the caller's to amend."""
        edits = [("SADD" if spam else "SREM", keys.SPAM_AUTHORS, author) for author in authors]
        version = secrets.token_hex(8)
        self._connection.transaction([*edits, ("HSET", keys.META, "spam", version, "last-write", version)])

    def _spam_authors(self, version: bytes) -> frozenset[int]:
        known_version, authors = self._spam
        if version != known_version:
            authors = frozenset(map(int, self._connection.call("SMEMBERS", keys.SPAM_AUTHORS)))
            self._spam = (version, authors)
        return authors

    def _plan(self, change: Change, receipt: Receipt, ledger: Ledger) -> dict[str, Any]:
        """Everything but binary strings, which Redis's MessagePack reader does not know."""
        ledger_key = keys.ledger(receipt.run)
        increments = [
            (keys.counts(brand), f"{hour}:{label}", total)
            for brand, hour, label, total in change.count_changes()
        ]
        increments += [(ledger_key, field, n) for field, n in msgspec.structs.asdict(ledger).items() if n]
        return {
            "batch": f"{change.block:x}",
            "last_write": change.lookup.last_write,
            "now": now_ms(),
            "cursors": [
                (name, "" if before is None else str(before), str(after))
                for name, (before, after) in receipt.cursors.items()
            ],
            "row_counts": change.row_counts,
            "revisions": change.revisions,
            "patched_rows": change.patched_rows,
            "author_names": list(change.authors.values()),
            "names": [field for name in change.names for field in (str(rows.name_code(name)), name)],
            "increments": increments,
            "ledger_key": ledger_key,
            "ledger_seconds": int(LEDGER_LIFETIME.total_seconds()),
            "text_key": keys.text(change.block),
            "text_ms": self._text_ms,
            "wiped_text": [(keys.text(m.text_block), m.text_start, m.text_length) for m in change.wiped],
            "rejections": [(id_, keys.rejection(id_)) for id_ in map(rejection_id, change.rejections)],
        }

    def _run(self, script: str, *arguments: str | bytes) -> Any:
        # EVAL, not EVALSHA: the text is small beside a batch, and a restarted server needs no reloading.
        layout = (rows.PAGE_BYTES, rows.MENTION.itemsize)
        return self._connection.call("EVAL", script, len(_SCRIPT_KEYS), *_SCRIPT_KEYS, *layout, *arguments)
