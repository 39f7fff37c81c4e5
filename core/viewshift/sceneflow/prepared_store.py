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

_KEPT, _RECENT = Cache("prepared", None), Cache("recent-clips", 4 * 10**9)
_PLACES = "prepared-elsewhere.json"
_RESERVE = 500 * 10**6  # bytes left free on a disk, whatever is asked


class NoRoom(UserError):
    """Not one clip's fault: no other could be stored either."""


def places() -> list[Path]:
    """The folders that `viewshift flow -o` has written to."""
    with suppress(OSError, ValueError, TypeError):
        return list(map(Path, json.loads((cache.folder() / _PLACES).read_bytes())))
    return []


def remember(place: Path) -> None:
    known = dict.fromkeys(str(one) for one in (place.resolve(), *places()))
    write_whole(cache.folder() / _PLACES, json.dumps(list(known)).encode())


@dataclass(frozen=True)
class PreparedStore:
    """Finds an entry wherever it lies, and puts new ones in one place."""

    keep: bool = True  # else among the recent clips, which make way for later ones
    place: Path | None = None  # in place of the cache folder

    @property
    def folder(self) -> Path:
        return self.place or cache.folder()

    def find(self, key: str, is_current: Callable[[FrameArchive], bool]) -> FrameArchive | None:
        """Only what lies here already, or may be used where it lies. A chosen folder is to be whole by itself."""
        for root in [self.place] if self.place else [None, *places()]:
            if (reel := FrameArchive.open(replace(_KEPT, root=root).path(key))) and is_current(reel):
                return reel
        reel = None if self.keep else FrameArchive.open(_RECENT.get(key) or b"")
        return reel if reel and is_current(reel) else None

    def fetch(self, key: str, is_current: Callable[[FrameArchive], bool]) -> FrameArchive | None:
        """As `find`, but what was made for another purpose is copied here."""
        if (reel := self.find(key, is_current)) or not self.keep:
            return reel
        for store in (_RECENT, *(replace(_KEPT, root=root) for root in (None, *places()))):
            if content := store.get(key):
                reel = FrameArchive.open(
                    content if store is _RECENT else store.path(key)
                )  # use changes a recent file's time
                if reel and is_current(reel):
                    return self.put(key, content)
        return None

    def put(self, key: str, content: bytes) -> FrameArchive:
        store = replace(_KEPT, root=self.place) if self.keep else _RECENT
        if self.keep:
            self.require_room(len(content))
        store.put(key, content)
        if reel := FrameArchive.open(store.path(key) if self.keep else content):
            return reel
        raise NoRoom(f"{self.folder}: prepared clips cannot be written here; set {cache.VARIABLE} to another folder")

    def free(self) -> int:
        folder = self.folder.absolute()
        return shutil.disk_usage(next(one for one in (folder, *folder.parents) if one.exists())).free

    def require_room(self, size: int) -> None:
        if size + _RESERVE > (free := self.free()):
            raise NoRoom(
                f"{self.folder}: about {size_text(size + _RESERVE)} must be free to prepare the clips, and "
                f"{size_text(free)} is; give `viewshift flow` a folder on another disk with -o"
            )
