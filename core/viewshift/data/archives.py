"""Downloads that were never unpacked."""

import re
from collections.abc import Mapping
from pathlib import Path

from viewshift.clip import Modality
from viewshift.data.formats import ntu
from viewshift.data.formats.ntu_files import DEPTH_FRAMES, ENDINGS
from viewshift.errors import BadFile

FILE = re.compile(r".*\.(zip|7z|rar|tar|tgz|tar\.(gz|xz|bz2))", re.IGNORECASE)
_KINDS = ENDINGS | {f"/{start}": modality for start, modality in DEPTH_FRAMES.items()}
_MEMBER = re.compile(f"({ntu.NAME.pattern})({'|'.join(map(re.escape, _KINDS))})", ntu.NAME.flags)


def never_unpacked(path: Path) -> BadFile:
    return BadFile(path, "an archive that was never unpacked; unpack it and open the folder")


def holds_more(path: Path, unpacked: Mapping[str, Mapping[Modality, Path]]) -> bool:
    """Whether an archive starts with a file of NTU's that was not found. Users often keep what they have unpacked."""
    try:
        with path.open("rb") as file:  # listing a zip of depth frames would take seconds
            member = _MEMBER.search(file.read(4096).decode("latin1"))
    except OSError:
        return False
    return member is not None and _KINDS[member.groups()[-1].lower()] not in unpacked.get(member[1].upper(), {})
