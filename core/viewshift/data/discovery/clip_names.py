"""Clip names, which also name output files, and what a file's folders tell: its class, performer and split side.

A bare file's class is its folder's name, in any letter case, if there are several such folders. Where each clip has a
folder of its own, the folders above those count. Folders named like a side (`train_set`, `TestData`), a performer
(`P3`, `person 2`), a camera or a take (`take1`, `trial_2`, `session 3`, `video4`) are not classes. `--labels folder`
takes the nearest folder that is not a side's, whatever it is called. Files of one name in cameras' folders stay on one
side. Among a data set's files, or files that state their labels, bare files are left out of training and evaluation.
"""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import compress

_DEVICES = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\..*)?", re.IGNORECASE)
FILE_ENDING = re.compile(r"\.(skeleton|npy|json|txt|csv|avi|mp4)$", re.IGNORECASE)  # that a stored name may have
PART = re.compile(r"(?<![a-z])(train|training|val|valid|validation|eval|test|testing)(?![a-z])", re.IGNORECASE)


# A class may be called "weight training", so only some words may stand beside that of the side.
_SET = r"(?:set|data|dataset|split|files|clips|samples|skeletons|xsub|xview|x)"
_SIDE = re.compile(rf"(?:{_SET}[ _-]?)?(?P<side>[a-z]+?)(?:[ _-]?{_SET})?", re.IGNORECASE)
_NUMBER = r"[ _-]?(\d{1,9})"
_PERFORMER = re.compile(rf"(?:s|p|sub|subj|subject|person|performer|participant|actor|user){_NUMBER}", re.IGNORECASE)
_CAMERA = re.compile(rf"(?:cam|camera|view|kinect){_NUMBER}", re.IGNORECASE)
_RECORDING = re.compile(rf"(?:take|trial|rep|session|day|video|clip|seq|sequence|recording){_NUMBER}", re.IGNORECASE)

Folders = Sequence[str]  # the names of the folders from the one that was opened down to a file's own


def part_in(text: str) -> str | None:
    """The side of a split that a file name or key names: "train", or "test", which takes in validation."""
    sides = {"train" if word.lower().startswith("train") else "test" for word in PART.findall(text)}
    return sides.pop() if len(sides) == 1 else None


def safe_name(text: str) -> str:
    """`text` as a file name that is valid on any system and stays in its folder."""
    name = re.sub(r"[^\w.-]+", "_", text).encode()[:120].decode(errors="ignore").strip("._-") or "clip"
    return f"clip_{name}" if _DEVICES.fullmatch(name) else name


class Names:
    """A source of unique names, which hands out each once, whatever its case, and numbers the repeats."""

    def __init__(self, taken: Iterable[str] = ()) -> None:
        self._count = {name.lower(): 1 for name in taken}

    def fresh(self, wanted: str) -> str:
        name = wanted
        while name.lower() in self._count:
            self._count[wanted.lower()] += 1
            name = f"{wanted}-{self._count[wanted.lower()]}"
        self._count[name.lower()] = 1
        return name


@dataclass(frozen=True)
class _Meaning:
    """What one folder's name stands for."""

    side: str = ""
    performer: int | None = None
    is_camera: bool = False
    may_be_class: bool = False


@lru_cache(maxsize=2**16)  # each clip may have a folder of its own, whose name is asked about several times
def _meaning(name: str) -> _Meaning:
    if (match := _SIDE.fullmatch(name)) and PART.fullmatch(match["side"]):
        return _Meaning(side=part_in(match["side"]) or "")
    if match := _PERFORMER.fullmatch(name):
        return _Meaning(performer=int(match[1]))
    if _CAMERA.fullmatch(name):
        return _Meaning(is_camera=True)
    return _Meaning(may_be_class=not _RECORDING.fullmatch(name))


def side(folders: Folders) -> str:
    """Give "train" or "test" for the nearest folder that is named like one of them, or else ""."""
    return next((meaning.side for meaning in map(_meaning, reversed(folders)) if meaning.side), "")


def around_side(parts: tuple[str, ...]) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """Part a path into what is above and what is below the nearest folder that is named like a side."""
    place = max((place for place, name in enumerate(parts) if _meaning(name).side), default=0)
    return parts[:place], parts[place + 1 :]


def performer(folders: Folders, class_name: str) -> int | None:
    """Give the number of the nearest folder named like "S01" or "subject 1", unless that folder is the class."""
    numbers = (_meaning(name).performer for name in reversed(folders) if name != class_name)
    return next((number for number in numbers if number is not None), None)


def of_take(folders: Folders) -> str:
    """Name the nearest folder that is not a camera's. Files of one name below it are views of one take."""
    return next((name for name in reversed(folders) if not _meaning(name).is_camera), "")


def nearest_classes(places: Sequence[Folders]) -> list[str]:
    """Name each place's nearest folder that is not a side's, for a user who has said that folders are classes."""
    return _at_level(places, [[name for name in folders if not _meaning(name).side] for folders in places], 1)


def likely_classes(places: Sequence[Folders], clips: Sequence[int]) -> list[str]:
    """Name the class of each place, which has so many clips, where the folders look like classes. Else give "".

    That is the nearest folder that is not named like a side, a performer, a camera or a numbered recording. There
    must be several. If there is one for each clip, those above them are tried.
    """
    candidates = [[name for name in folders if _meaning(name).may_be_class] for folders in places]
    for level in (1, 2):
        names = _at_level(places, candidates, level)
        count = len(set(names) - {""})
        if count < sum(compress(clips, names)):
            return names if count > 1 else [""] * len(places)
    return [""] * len(places)


def _at_level(places: Sequence[Folders], candidates: Sequence[Folders], level: int) -> list[str]:
    """Name the candidate that is so many from the end. An opened folder that holds classes is not one itself."""
    holders = {folders[0] for folders, some in zip(places, candidates, strict=True) if len(some) > level}
    return [
        "" if len(some) < level or (len(some) == level and some[0] == folders[0] in holders) else some[-level]
        for folders, some in zip(places, candidates, strict=True)
    ]
