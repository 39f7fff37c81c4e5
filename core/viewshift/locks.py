"""Locks on folders that are being written. The system holds them, so a process that is killed gives its own up.

On a disk without locks, such as some NFS mounts, a marker file stands in. That can outlast its process.
"""

import errno
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import BaseFileLock, FileLock, SoftFileLock, Timeout

from viewshift.errors import BadFile

WAIT_SECONDS = 60  # the locks that are waited for are held only while a few small files are written
_NO_LOCKS = (errno.ENOLCK, errno.ENOSYS, errno.EOPNOTSUPP)


class Locked(BadFile):
    """A folder that another process is writing."""


@contextmanager
def locked(path: Path, wait: bool = False) -> Iterator[None]:
    """Hold the lock file at `path`. If another process or thread does, raise `Locked`; with `wait`, after a while."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        lock = _acquired(path, WAIT_SECONDS if wait else 0)
    except Timeout as held:
        advice = f"stop that, or choose another folder. If it was killed, delete {held.lock_file}"
        raise Locked(path.parent, f"is being written by another process; {advice}") from None
    except OSError as error:
        raise BadFile(path.parent, f"cannot be written: {error.strerror or error}") from None
    try:
        yield
    finally:
        lock.release()


def _acquired(path: Path, seconds: float) -> BaseFileLock:
    lock: BaseFileLock = FileLock(path)
    try:
        lock.acquire(seconds)
    except (OSError, NotImplementedError) as error:  # the second is what older versions of filelock make of ENOSYS
        if isinstance(error, OSError) and error.errno not in _NO_LOCKS:
            raise
        lock = SoftFileLock(path.with_name(f"{path.name}.held"))  # the failed attempt may have left `path` behind
        lock.acquire(seconds)
    return lock
