"""Where prepared clips lie: kept in the cache folder or in one that the user chose, or held there for a while."""

import json
import shutil
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from viewshift import cache
from viewshift.cache import Cache, size_text
from viewshift.errors import UserError
from viewshift.files import write_whole
from viewshift.sceneflow.frame_archive import FrameArchive

_KEPT = Cache("prepared", None)
_RECENT = Cache("recent-clips", 4 * 10**9)
_PLACES = "prepared-elsewhere.json"
_RESERVE = 500 * 10**6  # bytes left free on a disk, whatever is asked


class NoRoom(UserError):
    """The store is full or cannot be written. That is no clip's fault, so it ends the work on all."""


def places() -> list[Path]:
    """The folders that `viewshift flow -o` has written to."""
    with suppress(OSError, ValueError, TypeError):
        return list(map(Path, json.loads((cache.folder() / _PLACES).read_bytes())))
    return []


def remember(place: Path) -> None:
    """Add a folder to those in which prepared clips are looked for."""
    known = dict.fromkeys(str(one) for one in (place.resolve(), *places()))
    write_whole(cache.folder() / _PLACES, json.dumps(list(known)).encode())


@dataclass(frozen=True)
class PreparedStore:
    """The store of prepared clips, which finds an entry wherever it lies and puts new ones in one place."""

    keep: bool = True  # else among the recent clips, which make way for later ones
    place: Path | None = None  # in place of the cache folder

    @property
    def folder(self) -> Path:
        return self.place or cache.folder()

    def find(self, key: str, is_current: Callable[[FrameArchive], bool]) -> FrameArchive | None:
        """Find a current entry that may be used where it lies. A chosen folder must be whole by itself."""
        for root in [self.place] if self.place else [None, *places()]:
            archive = FrameArchive.open(replace(_KEPT, root=root).path(key))
            if archive and is_current(archive):
                return archive
        archive = None if self.keep else FrameArchive.open(_RECENT.get(key) or b"")
        return archive if archive and is_current(archive) else None

    def fetch(self, key: str, is_current: Callable[[FrameArchive], bool]) -> FrameArchive | None:
        """Find a current entry, copying it here if it was made for another purpose."""
        archive = self.find(key, is_current)
        if archive or not self.keep:
            return archive
        for store in (_RECENT, *(replace(_KEPT, root=root) for root in (None, *places()))):
            content = store.get(key)
            if content:
                # Using a recent file changes its time, so its content is opened instead.
                archive = FrameArchive.open(content if store is _RECENT else store.path(key))
                if archive and is_current(archive):
                    return self.put(key, content)
        return None

    def put(self, key: str, content: bytes) -> FrameArchive:
        store = replace(_KEPT, root=self.place) if self.keep else _RECENT
        if self.keep:
            self.require_room(len(content))
        store.put(key, content)
        archive = FrameArchive.open(store.path(key) if self.keep else content)
        if archive:
            return archive
        raise NoRoom(f"{self.folder}: prepared clips cannot be written here; set {cache.VARIABLE} to another folder")

    def free(self) -> int:
        folder = self.folder.absolute()
        return shutil.disk_usage(next(one for one in (folder, *folder.parents) if one.exists())).free

    def require_room(self, size: int) -> None:
        free = self.free()
        if size + _RESERVE > free:
            raise NoRoom(
                f"{self.folder}: about {size_text(size + _RESERVE)} must be free to prepare the clips, and "
                f"{size_text(free)} is; give `viewshift flow` a folder on another disk with -o"
            )
