"""The embedded store."""

import fcntl
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from app.jobs.disk import flush_path
from app.jobs.pipe import Pipe
from app.jobs.store.base import TIMEOUT_SECONDS, Indexes, Store

SCHEMA = """
PRAGMA auto_vacuum = FULL;
PRAGMA journal_mode = WAL;
PRAGMA synchronous = NORMAL;
PRAGMA secure_delete = ON;
CREATE TABLE IF NOT EXISTS records (key TEXT PRIMARY KEY, body BLOB NOT NULL);
CREATE TABLE IF NOT EXISTS entries (name TEXT, score REAL, key TEXT, PRIMARY KEY (name, score, key)) WITHOUT ROWID;
"""


class SqliteStore(Store):
    def __init__(self, folder: Path) -> None:
        super().__init__()
        self._folder = folder
        self._lock = threading.Lock()
        self._connection: sqlite3.Connection | None = None
        self._announcements = Pipe(folder / "announcements.pipe")

    def count(self, index: str) -> int:
        with self._database() as database:
            return database.execute("SELECT count(*) FROM entries WHERE name = ?", (index,)).fetchone()[0]

    def total(self, index: str) -> float:
        with self._database() as database:
            return database.execute("SELECT total(score) FROM entries WHERE name = ?", (index,)).fetchone()[0]

    def flush(self) -> None:
        # What `synchronous = FULL` does, but outside the write lock, where it would keep the workers waiting.
        flush_path(self._folder / "store.sqlite-wal")

    def announce(self, message: bytes) -> None:
        self._announcements.write(message)

    def listen(self, timeout: float) -> bytes | None:
        return self._announcements.read(timeout)

    def scrub(self) -> None:
        with self._database() as database:
            database.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchall()

    def close(self) -> None:
        with self._lock:
            if self._connection:
                self._connection.close()
            self._connection = None

    def _read(self, key: str) -> bytes:
        with self._database() as database:
            return _body(database, key)

    def _swap(self, key: str, old: bytes, new: bytes, leave: Indexes, enter: Indexes) -> bool:
        with self._database() as database, database:
            database.execute("BEGIN IMMEDIATE")
            if _body(database, key) != old:
                return False
            if new:
                database.execute(
                    "INSERT INTO records VALUES (?, ?) ON CONFLICT DO UPDATE SET body = excluded.body", (key, new)
                )
            else:
                database.execute("DELETE FROM records WHERE key = ?", (key,))
            left = [(*entry, key) for entry in leave.items() - enter.items()]
            entered = [(*entry, key) for entry in enter.items() - leave.items()]
            database.executemany("DELETE FROM entries WHERE name = ? AND score = ? AND key = ?", left)
            database.executemany("INSERT INTO entries VALUES (?, ?, ?)", entered)
            return True

    def _range(self, index: str, after: float, until: float, limit: int) -> list[bytes]:
        query = """SELECT body FROM entries JOIN records USING (key)
                   WHERE name = ? AND score > ? AND score <= ? ORDER BY score LIMIT ?"""
        with self._database() as database:
            return [body for (body,) in database.execute(query, (index, after, until, limit))]

    @contextmanager
    def _database(self) -> Iterator[sqlite3.Connection]:
        with self._lock, self._reporting("SQLite", sqlite3.DatabaseError):
            self._connection = self._connection or self._connect()
            yield self._connection

    def _connect(self) -> sqlite3.Connection:
        # Processes take turns: SQLite fails at once, without waiting, when two of them switch a new file to WAL.
        with (self._folder / "store.lock").open("w") as turn:
            fcntl.flock(turn, fcntl.LOCK_EX)
            database = sqlite3.connect(
                self._folder / "store.sqlite", TIMEOUT_SECONDS, isolation_level=None, check_same_thread=False
            )
            database.executescript(SCHEMA)
            return database


def _body(database: sqlite3.Connection, key: str) -> bytes:
    row = database.execute("SELECT body FROM records WHERE key = ?", (key,)).fetchone()
    return row[0] if row else b""
