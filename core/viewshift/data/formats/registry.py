"""The file formats that a scan knows. To add a data set, write its module and give it a line in `READERS`."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from viewshift.clip import Clip
from viewshift.data.formats import converted, msr, msr_action3d, ntu, nucla, own, pku, sbu, studio_folder, sysu, utd
from viewshift.data.io.arrays import Unrelated, in_npz
from viewshift.data.io.hdf5 import in_hdf5
from viewshift.demo.clips import DEMO
from viewshift.errors import BadFile


@dataclass(frozen=True)
class FileReader:
    """How to list the clips in one kind of file."""

    file_name: re.Pattern[str]
    list_clips: Callable[[Path], list[Clip]]
    dataset_key: str  # of the data set that such files usually hold


def _npz_clips(path: Path) -> list[Clip]:
    """Users rename these files, so their keys say which format they are."""
    arrays = in_npz(path)
    if "model" in arrays and "layout" not in arrays:  # a prediction has a `skeleton` too
        raise Unrelated(path, "holds a model's output, not clips; open the data that it was made from")
    if "skeleton" in arrays:
        return own.clips(path, arrays)
    if "layout" in arrays:
        raise BadFile(path, "has a 'layout' but no 'skeleton', which is the key for the joints")
    if "x_train" in arrays or "x_test" in arrays:
        return converted.npz_clips(path, arrays)
    keys = ", ".join(map(repr, arrays))[:100] or "none"
    raise Unrelated(path, f"has neither 'skeleton' (own clips) nor 'x_train' or 'x_test' (NTU); its keys: {keys}")


def _hdf5_clips(path: Path) -> list[Clip]:
    arrays = in_hdf5(path)
    if "x" in arrays or "test_x" in arrays:
        return converted.hdf5_clips(path, arrays)
    raise Unrelated(path, "has neither 'x' nor 'test_x'")


def _other_npy(path: Path) -> list[Clip]:
    forms = "<part>_data_joint.npy, <part>_data.npy or <clip>.skeleton.npy"
    raise Unrelated(path, f"not named {forms}; save your own clips as a .npz with 'skeleton' and 'layout'")


# The first whose pattern matches a file's name reads it. NTU's own files are taken out before, in bulk.
READERS = [
    FileReader(nucla.FILE, nucla.clips, nucla.NUCLA.key),
    FileReader(msr.FILE, msr.clips, msr.MSR.key),
    FileReader(msr_action3d.FILE, msr_action3d.clips, msr_action3d.ACTION3D.key),
    FileReader(sbu.FILE, sbu.clips, sbu.SBU.key),
    FileReader(sysu.FILE, sysu.clips, sysu.SYSU.key),
    FileReader(utd.FILE, utd.clips, utd.UTD.key),
    FileReader(own.TEXT_FILE, own.text_clips, own.KEY),
    FileReader(converted.DATA_FILE, converted.npy_clips, ntu.NTU.key),
    FileReader(converted.DERIVED_FILE, converted.derived, ntu.NTU.key),
    FileReader(re.compile(r".*\.pkl", re.IGNORECASE), converted.pyskl_clips, ntu.NTU.key),
    FileReader(re.compile(r".*\.npz", re.IGNORECASE), _npz_clips, own.KEY),
    FileReader(re.compile(r".*\.(h5|hdf5)", re.IGNORECASE), _hdf5_clips, ntu.NTU.key),
    FileReader(re.compile(r".*\.npy", re.IGNORECASE), _other_npy, own.KEY),
]


def dataset_keys() -> tuple[str, ...]:
    """List the `DataSet.key` of every data set that can be opened."""
    keys = [ntu.NTU.key, *(reader.dataset_key for reader in READERS), pku.PKU.key, pku.PKU_PHASE_2.key]
    keys += [DEMO.key, studio_folder.KEY]
    return tuple(dict.fromkeys(keys))
