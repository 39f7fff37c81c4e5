"""A clip's numbers as a file has them, before it is known how they stand for joints."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from viewshift.clip import Skeleton
from viewshift.data.autodetect.conventions import Convention
from viewshift.data.autodetect.overrides import Override


@dataclass(frozen=True, eq=False)
class StoredJoints:
    """One clip's array, with whatever its file states about it."""

    values: np.ndarray
    stated: Convention = field(default_factory=Convention)
    fps: float | None = None
    confidence: np.ndarray | None = None  # a value for each frame, person and joint, if the file keeps them apart
    is_padded: bool = False  # frames of zeros at its end only make it as long as other clips
    may_be_clips: bool = False  # nothing but its numbers says that it is one clip
    note: str = ""  # what its reader estimated or left out
    frames: int | None = None  # that belong to the clip, if the file says that the rest is padding


@dataclass(frozen=True, eq=False)
class JointFile:
    """Where one clip's numbers are. Clips go to other processes, so the functions must not be lambdas or local.

    Attributes:
        path: The file, which may hold other clips too.
        read: Reads the numbers. A user's override may say where in the file they are.
        as_documented: For a format that prescribes metres with y up, reads the clip as that. It gives None if the
            body contradicts it, and is used as long as most clips of the folder agree with it.
        is_whole_file: Whether the file holds this clip alone, so that `read` heeds an override's `joints_in`.
    """

    path: Path
    read: Callable[[Override], StoredJoints]
    as_documented: Callable[[], Skeleton | None] | None = None
    is_whole_file: bool = False
