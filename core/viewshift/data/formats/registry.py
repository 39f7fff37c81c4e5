"""The file formats that a scan knows. To add a data set, write its module and give it a line in `READERS`."""

import math
import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from viewshift.clip import Clip
from viewshift.data.autodetect.overrides import Override
from viewshift.data.formats import (
    array_files,
    bare,
    converted,
    msr,
    msr_action3d,
    ntu,
    nucla,
    own,
    pku,
    sbu,
    studio_folder,
    sysu,
    utd,
)
from viewshift.data.limits import MAX_BARE_CLIPS, check_clips, check_values
from viewshift.demo.clips import DEMO


@dataclass(frozen=True)
class FileReader:
    """How to list the clips in one kind of file."""

    file_name: re.Pattern[str]
    list_clips: Callable[[Path], list[Clip]]
    dataset_key: str  # of the data set that such files usually hold
    clue: str = ""  # text in lower case that each such name has, which spares matching all of a large folder's


def clips_by_content(path: Path, override: Override) -> list[Clip] | None:
    """List the clips of a file that users may have renamed, by its keys. Gives None for one clip's bare joints."""
    arrays = array_files.arrays_in(path, override.joints_in)
    if arrays is None:
        return None
    form = array_files.form_of(path, arrays)
    if form == "rows":
        return converted.row_clips(path, arrays)
    if form == "own":
        return own.clips(path, arrays)
    if form == "bare" and not array_files.is_stack_after_all(path, arrays, override):
        return None
    joints = array_files.joints_among(path, arrays)
    check_clips(path, joints.shape[0], MAX_BARE_CLIPS)
    check_values(path, math.prod(joints.shape[1:]))
    if 0 not in joints.shape and not array_files.has_axis_of_coordinates(joints.shape[1:]):
        bare.refuse_features(path, joints.row(0), override.convention)
    return own.clips(path, arrays, is_stack=True)


# The first whose pattern matches a file's name reads it. NTU's own files are taken out before, in bulk.
# Files that none matches are told apart by `clips_by_content`, if `bare.READERS` has their suffix.
READERS = [
    FileReader(nucla.FILE, nucla.clips, nucla.NUCLA.key, ".json"),
    FileReader(msr.FILE, msr.clips, msr.MSR.key, "_e"),
    FileReader(msr_action3d.FILE, msr_action3d.clips, msr_action3d.ACTION3D.key, "_skeleton3d"),
    FileReader(sbu.FILE, sbu.clips, sbu.SBU.key, "skeleton_pos"),
    FileReader(sysu.FILE, sysu.clips, sysu.SYSU.key, "sklworld"),
    FileReader(utd.FILE, utd.clips, utd.UTD.key, ".mat"),
    FileReader(converted.DATA_FILE, converted.npy_clips, ntu.NTU.key, "_data"),
    FileReader(converted.DERIVED_FILE, converted.derived, ntu.NTU.key, "_data_"),
    FileReader(re.compile(r".*\.pkl", re.IGNORECASE), converted.pyskl_clips, ntu.NTU.key, ".pkl"),
]


def with_telling_names(names: list[str]) -> set[str]:
    """Find the file names that tell their format."""
    joined = "/".join(names).lower()
    patterns = [reader.file_name for reader in READERS if reader.clue in joined]
    if ".txt" in joined:
        patterns.append(pku.FILE)
    if studio_folder.MANIFEST in joined:  # which is read along with its clips
        patterns.append(re.compile(re.escape(studio_folder.MANIFEST)))
    return {name for pattern in patterns for name in filter(pattern.fullmatch, names)}


def dataset_keys() -> tuple[str, ...]:
    """List the `DataSet.key` of every data set that can be opened."""
    keys = [ntu.NTU.key, *(reader.dataset_key for reader in READERS), pku.PKU.key, pku.PKU_PHASE_2.key]
    keys += [own.KEY, DEMO.key, studio_folder.KEY]
    return tuple(dict.fromkeys(keys))
