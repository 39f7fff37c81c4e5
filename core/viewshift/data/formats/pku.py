"""PKU-MMD (Liu et al. 2017): long recordings such as `0002-L.txt`, cut into actions by label files of the same name."""

import re
from collections import Counter
from dataclasses import dataclass, field, replace
from functools import lru_cache, partial
from pathlib import Path

import numpy as np

from viewshift import cache
from viewshift.clip import Clip, ClipTable, DataSet, Masks, Skeleton, SplitProtocol, tested_on
from viewshift.data.discovery.duplicates import Rival
from viewshift.data.formats import slots
from viewshift.data.io.text import CSV, TextLines, first_lines
from viewshift.data.limits import check_frames
from viewshift.data.tracking import as_float32
from viewshift.errors import BadFile

FILE = re.compile(r"(\d{4}|A\d\dN\d\d)-([LMR])\.txt", re.IGNORECASE | re.ASCII)
_ACTIONS = (
    *("bow", "brush hair", "brush teeth", "check time", "cheer up", "clap", "cross hands in front", "drink water"),
    *("drop", "eat", "fall", "give something to another", "wave hand", "shake hands", "hop", "hug", "jump up"),
    *("kick another", "kick something", "phone call", "pat another on the back", "pick up", "play with phone"),
    *("point at another", "point at something", "punch or slap another", "push another", "put on a hat"),
    *("put something in pocket", "read", "rub hands", "salute", "sit down", "stand up", "take off a hat"),
    *("take off glasses", "take off jacket", "take something from pocket", "take a selfie", "tear up paper", "throw"),
    *("touch back", "touch chest", "touch head", "touch neck", "type on a keyboard", "use a fan", "put on jacket"),
    *("put on glasses", "wipe face", "write"),
)
_INTERACTIONS = (12, 14, 16, 18, 21, 24, 26, 27)  # counted from 1
_CAMERAS = "LMR"
_WIDTH = 150  # values in a frame: two people of 25 joints


def _cross_subject(clips: ClipTable, fold: int) -> Masks:
    """Test on recordings 291 to 334, which are those of the nine performers that the authors hold out."""
    recording = clips.name.astype("U4").astype(int)
    return tested_on((recording >= 291) & (recording <= 334))


def _cross_view(clips: ClipTable, fold: int) -> Masks:
    return tested_on(clips.camera == 1 + _CAMERAS.index("M"))


PKU = DataSet(
    "pku",
    "PKU-MMD",
    _ACTIONS,
    fps=30,
    solo=frozenset(label for label in range(len(_ACTIONS)) if label + 1 not in _INTERACTIONS),
    protocols=(SplitProtocol("pku-xsub", _cross_subject), SplitProtocol("pku-xview", _cross_view)),
    cameras_in_step=False,  # each camera's label file cuts an action at frames of its own
)
PKU_PHASE_2 = replace(PKU, key="pku2", title="PKU-MMD, phase 2", protocols=())


@dataclass
class Recordings:
    """The skeleton files and the label files that a scan has found, by the name that they share."""

    skeletons: dict[str, Path] = field(default_factory=dict)
    labels: dict[str, Path] = field(default_factory=dict)
    rivals: list[Rival] = field(default_factory=list)

    def add(self, path: Path) -> None:
        """Note a file. Only its first line tells which of the two kinds it is."""
        lines = first_lines(path)
        files = self.skeletons if lines and len(lines[0].split()) > 10 else self.labels
        used = files.setdefault(path.stem.upper(), path)
        if used != path:
            self.rivals.append(Rival(path.stem.upper(), used, path))

    def clips(self) -> tuple[list[Clip], list[BadFile]]:
        """Make a clip of each labelled action, and of each whole recording without labels. Also list the faults."""
        clips = []
        cause = "holds PKU-MMD's labels, but their skeleton file was not found; open both folders together"
        faults = [BadFile(path, cause) for name, path in self.labels.items() if name not in self.skeletons]
        for name, path in sorted(self.skeletons.items()):
            try:
                clips += _actions(name, path, self.labels[name]) if name in self.labels else [_whole(name, path)]
            except BadFile as fault:
                faults.append(fault)
        return clips, faults


def _whole(name: str, path: Path) -> Clip:
    recording, camera = name.split("-")
    return Clip(
        name,
        PKU if recording.isdigit() else PKU_PHASE_2,
        recording,
        None,
        {"skeleton": path},
        partial(_read, path, 0, None),
        camera=1 + _CAMERAS.index(camera),
        note="a whole recording; open the folder of label files with it to cut it into actions",
        split_key=recording,  # which keeps a performer's actions of one recording on one side
    )


def _actions(name: str, path: Path, labels: Path) -> list[Clip]:
    """Cut a recording by the lines of its label file: action, first frame, end, and a grade that is not used."""
    lines = TextLines(labels, CSV)
    rows = lines.table(range(len(lines)), 4, range(3))
    for line, row in enumerate(rows):
        if not (np.isfinite(row).all() and (row % 1 == 0).all() and 1 <= row[0] <= len(_ACTIONS) and row.min() >= 0):
            raise BadFile(labels, f"line {lines.number(line)} is not an action from 1 to 51 and two frame numbers")
    whole = _whole(name, path)
    repeats: Counter[int] = Counter()
    clips = []
    for action, start, end in sorted((tuple(map(int, row)) for row in rows), key=lambda row: row[1]):
        repeats[action] += 1
        ending = f"_a{action:02d}_{repeats[action]}"
        read = partial(_read, path, start, end)
        take = whole.take_name + ending
        clips.append(replace(whole, name=name + ending, take_name=take, label=action - 1, read_skeleton=read, note=""))
    return clips


def _read(path: Path, start: int, end: int | None) -> Skeleton:
    recording = _parsed(path, cache.identity(path))
    if end is not None and not start < end <= len(recording) + 1:  # a label may count the last frame from 1
        raise BadFile(path, f"has {len(recording)} frames, but its label file has an action from {start} to {end}")
    return slots.ntu_people(recording[min(start, len(recording) - 1) : end])


@lru_cache(maxsize=6)  # a recording's actions are read in turn, from three cameras
def _parsed(path: Path, identity: object) -> np.ndarray:
    lines = TextLines(path)
    check_frames(path, len(lines))
    if lines.widths[-1] < lines.widths[0] == _WIDTH:
        raise BadFile(path, f"cut short in frame {len(lines)}")
    return as_float32(lines.table(range(len(lines)), _WIDTH, range(_WIDTH))).reshape(-1, 2, 25, 3)
