"""The SQLite file that keeps every answer, the jobs under way, and who makes which call."""

import errno
import hashlib
import json
import sqlite3
import sys
from collections.abc import Callable, Iterable, Sequence
from dataclasses import fields
from io import FileIO
from pathlib import Path
from time import sleep, time
from typing import Any, NamedTuple, TypeVar

from axcal import migrate
from axcal.core.errors import InputError
from axcal.core.verdicts import Verdict
from axcal.judges.base import Answer
from axcal.models.base import Reply, Token, Usage

if sys.platform != "win32":
    import fcntl

T = TypeVar("T")

FORMAT = 3

_APPLICATION_ID = int.from_bytes(b"axcl")
_BUSY_SECONDS = 30
_SCHEMA = f"""
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS answers (key TEXT PRIMARY KEY, at REAL NOT NULL, body TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS jobs (key TEXT PRIMARY KEY, tag TEXT NOT NULL, at REAL, handle TEXT);
PRAGMA application_id = {_APPLICATION_ID};
PRAGMA user_version = {FORMAT};
COMMIT;
"""

_compact = json.JSONEncoder(
    sort_keys=True,
    separators=(",", ":"),
    default=lambda part: {name: getattr(part, name) for name in part.__slots__},
).encode

RECHECK_SECONDS = 0.05
"""How long to wait before looking again at a call that someone else holds."""


class Job(NamedTuple):
    """`tag` is our name for a job; `handle` is the service's, once it is known to have begun."""

    tag: str
    at: float
    handle: str | None = None


class Store:
    """Each write is committed at once, so a killed process loses none.

    The file is made by the first write. With no path, the store lives in memory. A row that was
    dated in the future when the store was opened is never returned, even once its time has come.
    `unsaved` has the bodies that count for this run alone, by key.
    """

    def __init__(self, path: Path | None, unsaved: dict[str, str] | None = None) -> None:
        self.path = path
        self.unsaved = {} if unsaved is None else unsaved
        self._db: sqlite3.Connection | None = None
        self._format = FORMAT
        self._opened = 0.0
        self._last_row: dict[str, int] = {}

    def get(self, key: str, load: Callable[[str], T | None], not_before: float = 0.0) -> T | None:
        if key in self.unsaved:
            return load(self.unsaved[key])
        rows = self._read("body", "answers", key, not_before)
        try:
            return load(rows[0][0]) if rows else None
        except (ValueError, TypeError, KeyError) as error:
            raise self._unusable(error) from error

    def put(self, rows: Iterable[tuple[str, float, str]]) -> None:
        """Add or replace `(key, at, body)` rows."""
        self._write("INSERT OR REPLACE INTO answers VALUES (?, ?, ?)", rows)

    def job(self, key: str, not_before: float = 0.0) -> Job | None:
        """The job that this call was sent in, if its answer has not been fetched yet."""
        rows = self._read("tag, at, handle", "jobs", key, not_before)
        return Job(*rows[0]) if rows else None

    def put_job(self, keys: Iterable[str], job: Job) -> None:
        self._write("INSERT OR REPLACE INTO jobs VALUES (?, ?, ?, ?)", ((k, *job) for k in keys))

    def drop_job(self, keys: Iterable[str]) -> None:
        self._write("DELETE FROM jobs WHERE key = ?", ((key,) for key in keys))

    def open(self) -> sqlite3.Connection:
        """Make the file if need be. A store that cannot be written fails here, before any call."""
        if self._db is None:
            try:
                if self.path and not self.path.exists():
                    self.path.parent.mkdir(parents=True, exist_ok=True)
                    if self.path.parent.name == ".axcal":
                        self.path.with_name(".gitignore").write_text("*\n", encoding="utf-8")
                self._db = sqlite3.connect(
                    self.path or ":memory:", timeout=_BUSY_SECONDS, check_same_thread=False
                )
                self._set_up(self._db)
            except (sqlite3.Error, OSError, InputError) as error:
                self.close()
                raise self._unusable(error) from error
        return self._db

    def close(self) -> None:
        if self._db:
            self._db.close()
        self._db = None

    def _unusable(self, cause: Exception) -> InputError:
        if isinstance(cause, InputError):
            return InputError(f"{self.path}: {cause}")
        if isinstance(cause, sqlite3.OperationalError | OSError):
            advice = "check that the disk has room, and that the folder is writable and local"
        else:
            advice = "it is damaged, so restore it, or move it away and the calls are made again"
        return InputError(f"{self.path}: cannot use the verdict store ({cause}); {advice}")

    def _set_up(self, db: sqlite3.Connection) -> None:
        owner, version, tables = db.execute(
            "SELECT *, (SELECT count(*) FROM sqlite_master)"
            " FROM pragma_application_id, pragma_user_version"
        ).fetchone()
        if tables and owner != _APPLICATION_ID:
            raise InputError("this database is not an axcal verdict store; move it away")
        if version > FORMAT:
            raise InputError(
                f"the verdict store has format {version} and this axcal reads {FORMAT}; "
                "upgrade axcal"
            )
        if not tables:
            _use_write_ahead_log(db)
            db.executescript(_SCHEMA)
        for table in ("answers", "jobs"):
            [(last,)] = db.execute(f"SELECT max(rowid) FROM {table}")
            self._last_row[table] = last or 0
        self._format, self._opened = version, time()
        # With a write-ahead log, a commit then survives a killed process and waits for no disk.
        db.execute("PRAGMA synchronous = NORMAL")
        # A checkpoint does wait for the disk, and all calls with it, so they are made rarer.
        db.execute("PRAGMA wal_autocheckpoint = 10000")

    def _read(self, columns: str, table: str, key: str, not_before: float) -> list[Any]:
        if self._db is None and not (self.path and self.path.exists()):
            return []
        try:
            return (
                self.open()
                .execute(
                    f"SELECT {columns} FROM {table} WHERE key = ?"
                    " AND at BETWEEN ? AND CASE WHEN rowid > ? THEN ? ELSE ? END",
                    (key, not_before, self._last_row[table], time(), self._opened),
                )
                .fetchall()
            )
        except sqlite3.Error as error:
            raise self._unusable(error) from error

    def _write(self, sql: str, rows: Iterable[Sequence[object]]) -> None:
        try:
            with self.open() as db:
                db.executemany(sql, rows)
                if self._format < FORMAT:
                    db.execute(f"PRAGMA user_version = {FORMAT}")
                    self._format = FORMAT
        except sqlite3.Error as error:
            raise self._unusable(error) from error


def _use_write_ahead_log(db: sqlite3.Connection) -> None:
    # When two processes make the file together, SQLite refuses one of them without waiting.
    for tries_left in reversed(range(100)):
        try:
            db.execute("PRAGMA journal_mode = WAL")
            return
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode != sqlite3.SQLITE_BUSY or not tries_left:
                raise
            sleep(0.02)


def key_of(*parts: object) -> str:
    """Unlike `digest`, this tells line ends apart, as a judge can."""
    return hashlib.sha256(_compact(parts).encode()).hexdigest()


def dump(record: Answer | Reply) -> str:
    """Cost is not kept: it follows from the usage and today's price."""
    data = {field.name: getattr(record, field.name) for field in fields(record)}
    data.pop("cost", None)
    data["format"] = FORMAT
    if isinstance(record, Answer):
        data["verdicts"] = list(record.verdicts.items())
    return _compact(data)


def load_answer(body: str) -> Answer | None:
    if (data := migrate.answer(json.loads(body))) is None:
        return None
    data["verdicts"] = {name: Verdict(**verdict) for name, verdict in data["verdicts"]}
    return Answer(**_fields(data))


def load_reply(body: str) -> Reply | None:
    data = migrate.reply(json.loads(body))
    return Reply(**_fields(data)) if data else None


def _fields(data: dict[str, Any]) -> dict[str, Any]:
    data.pop("format", None)
    data["usage"] = data["usage"] and Usage(**data["usage"])
    data["logprobs"] = tuple(Token(**token) for token in data.get("logprobs", ()))
    return data


class CallLocks:
    """A claim locks one byte, chosen by the key, of an empty file beside the store.

    The system drops a dead process's locks, so nothing has to expire. On Windows, and on a file
    system without locks, claims hold only within one run.
    """

    def __init__(self, store: Store) -> None:
        self._store = store
        self._held: set[str] = set()
        self._file: FileIO | None = None

    def take(self, key: str) -> bool:
        """False when another task or process holds the key."""
        if key in self._held or not self._lock(key, hold=True):
            return False
        self._held.add(key)
        return True

    def release(self, key: str) -> None:
        self._held.remove(key)
        self._lock(key, hold=False)

    def close(self) -> None:
        if self._file:
            self._file.close()
        self._file = None

    def _lock(self, key: str, *, hold: bool) -> bool:
        if sys.platform == "win32" or self._store.path is None:
            return True
        if self._file is None:
            self._store.open()
            self._file = FileIO(self._store.path.with_suffix(".lock"), "a")
        action = fcntl.LOCK_EX | fcntl.LOCK_NB if hold else fcntl.LOCK_UN
        try:
            fcntl.lockf(self._file, action, 1, int(key[:15], 16))
        except OSError as error:
            return error.errno not in (errno.EACCES, errno.EAGAIN)
        return True
