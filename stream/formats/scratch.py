"""What a reader has to remember, kept in a temporary file so that its memory stays flat."""

import sqlite3
import weakref
from functools import cached_property


class Scratch:
    def occurrence(self, fingerprint: int) -> int:
        """How many times this has been asked before."""
        if self._cursor.execute("INSERT OR IGNORE INTO seen VALUES (?, 0)", (fingerprint,)).rowcount:
            return 0
        self._cursor.execute("UPDATE seen SET repeats = repeats + 1 WHERE fingerprint = ?", (fingerprint,))
        self._cursor.execute("SELECT repeats FROM seen WHERE fingerprint = ?", (fingerprint,))
        return int(self._cursor.fetchone()[0])

    def __setitem__(self, key: str, value: str) -> None:
        self._cursor.execute("INSERT OR REPLACE INTO notes VALUES (?, ?)", (key, value))

    def get(self, key: str) -> str | None:
        row = self._cursor.execute("SELECT value FROM notes WHERE key = ?", (key,)).fetchone()
        return None if row is None else str(row[0])

    @cached_property
    def _cursor(self) -> sqlite3.Cursor:
        # With no name, SQLite keeps 2 MB in memory and the rest in a file that goes when it is closed.
        database = sqlite3.connect("", check_same_thread=False)
        weakref.finalize(self, database.close)
        return database.executescript(
            "PRAGMA journal_mode = OFF;"
            "CREATE TABLE seen (fingerprint INTEGER PRIMARY KEY, repeats INTEGER);"
            "CREATE TABLE notes (key TEXT PRIMARY KEY, value TEXT) WITHOUT ROWID;"
        )
