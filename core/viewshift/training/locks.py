"""Locks on folders that are being written. The system holds them, so a process that is killed gives its own up."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from viewshift.errors import BadFile


class Locked(BadFile):
    """A folder that another process is writing."""


@contextmanager
def locked(path: Path, wait: bool = False) -> Iterator[None]:
    """Hold the lock file at `path`. If another process or thread does, wait for it or raise `Locked`."""
    lock = FileLock(path)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        lock.acquire(timeout=-1 if wait else 0)
    except Timeout:
        raise Locked(path.parent, "is being written by another process; stop that, or choose another folder") from None
    except OSError as error:
        raise BadFile(path.parent, f"cannot be written: {error.strerror or error}") from None
    try:
        yield
    finally:
        lock.release()
