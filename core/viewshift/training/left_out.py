"""The files and clips that training does without."""

from collections.abc import Sequence

from viewshift.clip import Clip
from viewshift.data import splits
from viewshift.data.catalogue import Catalogue, Problem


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
