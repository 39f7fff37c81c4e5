"""Folders that have a file for each frame."""

import os
import re
from pathlib import Path

from viewshift.data.limits import check_frames
from viewshift.errors import BadFile

MAX_FRAMES = 4000  # of pictures; NTU's longest clip has 300
NUCLA_DEPTH = re.compile(r"frame_([0-9]{1,9})_.*depth\.png", re.IGNORECASE)
NUCLA_SKELETON = re.compile(r"frame_([0-9]{1,9})_.*skeletons\.txt", re.IGNORECASE)
_PICTURE = re.compile(r"(?!\.).*?([0-9]+)\.(?:png|jpe?g)", re.IGNORECASE)


def numbered(folder: Path, pattern: re.Pattern[str]) -> dict[int, str]:
    """The names that match, by the number in the pattern's first group."""
    try:
        names = sorted(os.listdir(folder))  # noqa: PTH208
    except OSError as error:
        raise BadFile(folder, error.strerror or str(error)) from None
    return {int(match[1]): match[0] for match in map(pattern.fullmatch, names) if match}


def picture_files(folder: Path) -> list[Path]:
    """List a folder's frames in order. N-UCLA's numbers run through a session; others start at 0 or 1."""
    names = numbered(folder, NUCLA_DEPTH)
    if not names:
        names = numbered(folder, _PICTURE)
        if not names:
            raise BadFile(folder, "holds no numbered .png or .jpg frames")
        missing = next((n for n in range(1, len(names) + (0 not in names)) if n not in names), None)
        if missing:
            raise BadFile(folder, f"frame {missing} is missing")
    check_frames(folder, len(names), most=MAX_FRAMES)
    return [folder / names[number] for number in sorted(names)]
