"""Several files for one clip. One is used, and the others are named unless they hold the same."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from viewshift.clip import Skeleton
from viewshift.data.io.text import read_bytes
from viewshift.errors import BadFile, UserError

# With more rivals than this, a whole data set is there twice, and reading it all would make opening take minutes.
_MOST_READ = 3000

Reader = Callable[[], Skeleton]


@dataclass(frozen=True)
class Rival:
    """A file or folder that gives a clip what the `used` one gives it, in the same form."""

    clip: str
    used: Path
    unused: Path
    readers: tuple[Reader, Reader] | None = None  # of the two, if they hold skeletons
    is_shared: bool = False  # the files hold other clips too


def differing(rivals: Sequence[Rival]) -> list[tuple[str, BadFile]]:
    """The clip's name and the fault, for each rival that does not hold what the used file does."""
    may_read = len(rivals) <= _MOST_READ
    return [
        (rival.clip, BadFile(rival.unused, f"left out: its {rival.clip} differs from that of {rival.used}"))
        for rival in rivals
        if not _holds_the_same(rival, may_read)
    ]


def _holds_the_same(rival: Rival, may_read: bool) -> bool:
    try:
        if rival.readers is None or not may_read:
            return rival.is_shared or _sizes(rival.used) == _sizes(rival.unused)
        is_one_file = not rival.is_shared and rival.used.is_file()
        if is_one_file and read_bytes(rival.used) == read_bytes(rival.unused):
            return True
        used, unused = (read() for read in rival.readers)  # line ends, for one, make no difference
        return np.array_equal(used.joints, unused.joints)
    except (OSError, UserError):
        return False


def _sizes(path: Path) -> list[int]:
    if not path.is_dir():
        return [path.stat().st_size]
    with os.scandir(path) as files:
        return sorted(file.stat().st_size for file in files if not file.name.startswith("."))
