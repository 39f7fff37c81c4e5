"""The data of a run: what it leaves out, and digests of the rest, so that it is resumed only with the same clips."""

import hashlib
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from viewshift.clip import Clip
from viewshift.data import splits
from viewshift.data.catalogue import Catalogue, Problem
from viewshift.errors import UserError
from viewshift.progress import Progress, tracked

_OTHER = {
    "names": "other clips",
    "labels": "clips with other labels, performers or sides",
    "skeletons": "clips with other joints",
    "pictures": "clips with other depth, colour or flow",
}
_SAMPLE = 16_384  # bytes


def before_reading(catalogue: Catalogue, protocol: splits.SplitProtocol, fold: int, rule: int) -> list[Problem]:
    """Name what listing the data left out, and the clips that the protocol puts on neither side."""
    excluded = splits.excluded(catalogue.clips, protocol, rule)
    train, test = splits.split(catalogue.clips, protocol, fold, rule)
    placed = {clip.name for clip in (*train, *test)} | {problem.clip for problem in excluded}
    others = [name for name in catalogue.clips.name.tolist() if name not in placed]
    unplaced = [Problem(name, f"{name} is on neither side of protocol {protocol.name}") for name in others]
    return [*catalogue.problems, *excluded, *unplaced]


def unlabelled(clips: Sequence[Clip]) -> list[Problem]:
    """Name those of the clips that have no label."""
    return [Problem(clip.name, f"{clip.name} has no label") for clip in clips if clip.label is None]


def only_camera(name: str) -> Problem:
    """Name a clip that a flow model cannot learn from, through no fault of the data: it has no other camera."""
    cause = "is the only usable camera of its take on the training side, so it has no other view to predict"
    return Problem(name, f"{name} {cause}")


def identity(clips: Sequence[Clip], pictures: bool, progress: Progress) -> dict[str, str]:
    """Give digests of the clips' names, labels and joints, in their order, and if asked of their pictures."""
    digests = {
        "names": _digest(clip.name for clip in clips),
        "labels": _digest(map(_labels, clips)),
        "skeletons": _digest(map(_joints, tracked(clips, "Checking skeletons", progress))),
    }
    if pictures:
        digests["pictures"] = _digest(map(_pictures, tracked(clips, "Checking pictures", progress)))
    return digests


def difference(stored: Mapping[str, str], given: Mapping[str, str]) -> str | None:
    """Say what the stored clips were, as in "other clips", if a digest that both identities have differs."""
    for part, words in _OTHER.items():
        if part in stored and part in given and stored[part] != given[part]:
            return words
    return None


def _digest(lines: Iterable[str]) -> str:
    return hashlib.sha256("\n".join(lines).encode(errors="backslashreplace")).hexdigest()


def _labels(clip: Clip) -> str:
    return f"{clip.label} {clip.action} {clip.performer} {clip.camera} {clip.group} {clip.take_name}"


def _joints(clip: Clip) -> str:
    if "skeleton" not in clip.files:  # the demo's are computed, and their last digits depend on the processor
        return ""
    try:
        return clip.skeleton().fingerprint()
    except UserError:
        return "unusable"


def _pictures(clip: Clip) -> str:
    kinds = sorted(clip.files.keys() - {"skeleton", "infrared"})
    return " ".join(f"{kind} {_sample(clip.files[kind])}" for kind in kinds)


def _sample(path: Path) -> str:
    """Describe a file by its size and some bytes from its middle; a folder by its count of files and the middle one.

    The pictures of a data set may take terabytes, which cannot be read at every start.
    """
    try:
        if path.is_dir():
            frames = sorted(path.glob("[!.]*.*"))
            return f"{len(frames)} {_sample(frames[len(frames) // 2])}" if frames else "empty"
        size = path.stat().st_size
        with path.open("rb") as file:
            file.seek(max(0, size - _SAMPLE) // 2)
            return f"{size} {hashlib.sha256(file.read(_SAMPLE)).hexdigest()}"
    except OSError:
        return "unusable"
