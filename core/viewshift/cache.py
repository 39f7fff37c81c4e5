"""Results that are slow to make, kept on disk under a hash of all they were made from."""

import hashlib
import json
import os
import zlib
from contextlib import suppress
from dataclasses import dataclass, is_dataclass
from pathlib import Path
from typing import Any
from uuid import uuid4

from platformdirs import user_cache_path

VARIABLE = "VIEWSHIFT_CACHE"
_BLOCK = 4096  # bytes that even the smallest file takes on a disk
# One of these marks a folder as a cache: nothing else is ever deleted. The tally grows by a byte for each block that
# is written, so any number of processes know when the limit is reached without listing the entries.
_TALLY = ".viewshift-tally"
_KEPT = ".viewshift-kept"


def folder() -> Path:
    """Find the cache folder: the one that VIEWSHIFT_CACHE names, or else the user's own."""
    return Path(os.path.expanduser(os.environ.get(VARIABLE) or user_cache_path("viewshift")))  # noqa: PTH111


def identity(path: Path) -> tuple[Any, ...]:
    """Describe a file, or those directly in a folder, so that any change shows. Take it before reading them.

    A replacement may keep the size and the time of modification, but no program can set the time of the last change.
    """
    facts = [(name, stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns) for name, stat in _statuses(path)]
    return os.path.realpath(path), *facts


def sizes_and_times(path: Path) -> tuple[Any, ...]:
    """The part of `identity` that lasts through a change of owner or rights. A replaced file may keep it too."""
    return os.path.realpath(path), *((name, stat.st_size, stat.st_mtime_ns) for name, stat in _statuses(path))


def last_touched(path: Path) -> int:
    """When the file, or any directly in the folder, was last changed in any way: nanoseconds since 1970."""
    return max((stat.st_ctime_ns for _, stat in _statuses(path)), default=0)


def checksum(path: Path) -> str:
    """Hash the contents of a file, or of those directly in a folder. They are read only if their `identity` is new."""
    store = Cache("checksums", 10**9)
    entry = key(identity(path))
    stored = store.get(entry)
    if stored:
        return stored.decode()
    digests = []
    for name, _ in _statuses(path):
        with suppress(OSError), (path / name).open("rb") as file:  # the reader will say what is wrong
            digests.append(hashlib.file_digest(file, "sha256").hexdigest())
    store.put(entry, key(digests).encode())
    return key(digests)


def _statuses(path: Path) -> list[tuple[str, os.stat_result]]:
    """List the status of each file directly in a folder, by name, or of one file, under an empty name."""
    try:
        if not path.is_dir():
            return [("", path.stat())]
        with os.scandir(path) as files:
            return sorted((file.name, file.stat()) for file in files if not file.name.startswith("."))
    except OSError:  # the reader will say what is wrong
        return []


def key(*inputs: Any) -> str:
    """Hash numbers, text, bytes, paths, arrays, dataclasses, and lists and dicts of those. Include a version."""
    return hashlib.blake2b(json.dumps(inputs, default=_plain, sort_keys=True).encode(), digest_size=16).hexdigest()


def _plain(value: Any) -> Any:
    if isinstance(value, Path):
        return str(value)
    if isinstance(value, bytes):
        return hashlib.blake2b(value).hexdigest()
    if is_dataclass(value):
        return vars(value)
    return str(value.dtype), value.shape, value.tobytes()


@dataclass(frozen=True)
class Cache:
    """A folder of stored results that threads and processes can share. If it cannot be used, that only costs time."""

    name: str
    limit: int | None  # bytes, beyond which the longest unused entries go; None keeps all until they are cleared
    root: Path | None = None  # in place of the user's cache folder

    @property
    def folder(self) -> Path:
        return (self.root or folder()) / self.name

    def path(self, key: str) -> Path:
        """Where the entry is, if anywhere. The file is the content and then its CRC-32."""
        return self.folder / key[:2] / key

    def get(self, key: str) -> bytes | None:
        """Read an entry, or give None if it is absent or damaged."""
        path = self.path(key)
        try:
            stored = path.read_bytes()
        except OSError:
            return None
        if self.limit:
            with suppress(OSError):
                os.utime(path)
        content = stored[:-4]
        return content if stored[-4:] == _checksum(content) else None

    def put(self, key: str, content: bytes) -> bool:
        """Store an entry, whole or not at all, and tell whether it was stored."""
        path = self.path(key)
        partial = path.with_name(f"{key}.{uuid4().hex}")
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            if self.limit is None:
                (self.folder / _KEPT).touch()
            elif not self._make_room(_blocks(len(content) + 4), self.limit // _BLOCK):
                return False
            try:
                partial.write_bytes(content + _checksum(content))
                partial.replace(path)
            finally:
                partial.unlink(missing_ok=True)
        except OSError:
            return False
        return True

    def _make_room(self, blocks: int, limit: int) -> bool:
        if blocks > limit:
            return False
        with (self.folder / _TALLY).open("ab", buffering=0) as tally:
            tally.write(bytes(blocks))
            if tally.tell() > limit:
                entries = sorted(_entries(self.folder), reverse=True)
                used = blocks + sum(size for _, size, _ in entries)
                while entries and used > 0.8 * limit:  # well below, so that listing them is rare
                    _, size, path = entries.pop()
                    with suppress(OSError):
                        Path(path).unlink()
                    used -= size
                tally.truncate(used)
        return True


def sizes(kept: bool = False) -> dict[str, int]:
    """Bytes on disk of each cache that has a limit, or with `kept` of each that has none."""
    return {own.name: _BLOCK * sum(size for _, size, _ in _entries(own)) for own in _folders(kept)}


def clear(kept: bool = False) -> int:
    """Empty the caches that `sizes` lists. Returns the bytes freed."""
    freed = 0
    for own in _folders(kept):
        for _, size, path in _entries(own):
            with suppress(OSError):
                Path(path).unlink()
                freed += _BLOCK * size
    return freed


def size_text(size: float) -> str:
    """Write a number of bytes as people read it, such as "4.2 GB"."""
    unit, name = next((pair for pair in ((1e12, "TB"), (1e9, "GB"), (1e6, "MB")) if size >= pair[0]), (1e3, "kB"))
    return f"{size / unit:.{1 if 0 < size < 10 * unit else 0}f} {name}"


def _folders(kept: bool) -> list[Path]:
    return sorted(mark.parent for mark in folder().glob(f"*/{_KEPT if kept else _TALLY}"))


def _entries(own: Path) -> list[tuple[int, int, str]]:
    """The last use, blocks and path of each entry, and of what a killed writer left."""
    entries = []
    for shard in own.glob("[0-9a-f][0-9a-f]"):
        with suppress(OSError), os.scandir(shard) as files:
            for file in files:
                with suppress(OSError):  # another process has just removed it
                    stat = file.stat()
                    entries.append((stat.st_mtime_ns, _blocks(stat.st_size), file.path))
    return entries


def _blocks(size: int) -> int:
    return -(-size // _BLOCK)


def _checksum(content: bytes) -> bytes:
    return zlib.crc32(content).to_bytes(4)
