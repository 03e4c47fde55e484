"""Who is making which call, so that runs which share a store do not both pay for it."""

import errno
import sys
from io import FileIO

from axcal.running.store import Store

if sys.platform != "win32":
    import fcntl

RECHECK_SECONDS = 0.05
"""How long to wait before looking again at a call that someone else holds."""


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
