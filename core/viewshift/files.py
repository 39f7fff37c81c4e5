"""Care of users' files: none is left half written, written over, or misread as an older format."""

import os
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache
from pathlib import Path
from uuid import uuid4

from viewshift.errors import BadFile, UserError

READER_SECONDS = 30  # how long a file that is to be replaced may stay open in another thread or program
ABANDONED_SECONDS = 24 * 3600  # after which a draft that nothing has written to is taken to be a killed writer's


@contextmanager
def reading(path: Path, form: str) -> Iterator[None]:
    """Turn whatever a library raises on a damaged file into a BadFile. None of them lists what it may raise."""
    try:
        yield
    except UserError:
        raise
    except MemoryError:
        raise BadFile(path, "too large for this computer's memory") from None
    except Exception as error:
        if isinstance(error, OSError) and error.strerror:
            raise BadFile(path, error.strerror) from None
        detail = " ".join(str(error).split())[:120] or type(error).__name__
        raise BadFile(path, f"damaged, cut short or not {form} ({detail})") from None


def write_whole(path: Path, content: bytes, durable: bool = True) -> None:
    """After this, `path` holds all of `content` or what it held before; if `durable`, after a power cut too."""
    with _partial(path) as partial:
        _sweep_once(path.parent.absolute())  # not at every file: a folder may get tens of thousands
        with partial.open("wb") as file:
            file.write(content)
            file.flush()
            if durable:
                os.fsync(file.fileno())
        _replace(partial, path)


@contextmanager
def replacing(path: Path, durable: bool = False) -> Iterator[Path]:
    """Give the place to write a file that becomes `path` if the block ends without an error.

    It is in an empty folder of its own, which other temporary files may share. An OSError becomes a BadFile.
    A `durable` file is on the disk before it takes the old one's place, so that a power cut leaves one of the two.
    """
    with _partial(path) as folder:
        _sweep(path.parent)
        folder.mkdir()
        draft = folder / f"draft{path.suffix}"
        yield draft
        if durable:
            with draft.open("rb+") as file:
                os.fsync(file.fileno())
        _replace(draft, path)


@contextmanager
def _partial(path: Path) -> Iterator[Path]:
    """Give an unused hidden name beside `path`, and remove what is there afterwards."""
    partial = path.with_name(f".viewshift-{uuid4().hex[:12]}.partial")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            yield partial
        finally:
            _remove(partial)
    except OSError as error:
        raise BadFile(path, f"cannot be written: {error.strerror or error}") from None


def _sweep(folder: Path) -> None:
    """Remove what killed writers left in a folder. Its age tells, as some disks have no locks."""
    for partial in list(folder.glob(".viewshift-*.partial")):
        with suppress(OSError):  # its writer has just finished, or it is another user's
            touched = max(part.stat().st_mtime for part in (partial, *partial.glob("*")))
            if time.time() - touched > ABANDONED_SECONDS:
                _remove(partial)


_sweep_once = lru_cache(maxsize=64)(_sweep)


def _remove(partial: Path) -> None:
    shutil.rmtree(partial, ignore_errors=True)
    with suppress(OSError):
        partial.unlink()


def _replace(source: Path, path: Path) -> None:
    """Move a file over another. Windows refuses while that one is being read, so wait for the reader."""
    deadline = time.monotonic() + READER_SECONDS
    while True:
        try:
            source.replace(path)
            return
        except PermissionError:
            if time.monotonic() > deadline:
                raise
            time.sleep(0.05)


def refuse_inside(output: Path, data: tuple[str, ...]) -> None:
    """Refuse an output that lies in one of the data folders, which are only ever read."""
    for folder in (typed_path(path) for path in data if path != "demo"):
        # Also by the names as given: a data folder's parts are often links to other disks.
        inside = output.resolve().is_relative_to(folder.resolve()) or _plain(output).is_relative_to(_plain(folder))
        if folder.is_dir() and inside:
            raise BadFile(output, f"is inside the data folder {folder}; choose a place outside it")


def refuse_existing(path: Path, overwrite: bool) -> None:
    """Refuse to write over a file, unless the user has asked for that."""
    if path.exists() and not overwrite:
        raise BadFile(path, "already exists; add --overwrite (overwrite=True in Python), or choose another name")


def require_empty(folder: Path, purpose: str) -> None:
    """Refuse a folder unless it is new or has only hidden files, and so has nothing to lose."""
    if folder.is_file() or any(folder.glob("[!.]*")):
        raise BadFile(folder, f"is not an empty folder; choose a new one for the {purpose}")


def refuse_newer(path: Path, version: int, known: int) -> None:
    """Refuse a file whose format has a later version than the newest that this release knows."""
    if version > known:
        raise BadFile(path, f"written by a newer viewshift (format {version}); upgrade to open it")


def _plain(path: Path) -> Path:
    return Path(os.path.normpath(path.absolute()))


def typed_path(text: str | os.PathLike[str]) -> Path:
    """A path as a user gave it. `Path.expanduser` would raise for a `~name` that is nobody's."""
    return Path(os.path.expanduser(text))  # noqa: PTH111
