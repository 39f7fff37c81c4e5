"""Reading the arguments that figures and films share: the data, the models, the device and the file to write."""

import sys
import warnings
from collections.abc import Sequence
from contextlib import AbstractContextManager
from itertools import takewhile
from os import PathLike
from pathlib import Path
from traceback import walk_stack
from typing import Any

from viewshift.checking import is_several
from viewshift.clip import Clip
from viewshift.data.catalogue import Catalogue, gathered
from viewshift.errors import FileWarning, UserError, is_ours
from viewshift.export.options import SharedSettings
from viewshift.files import refuse_existing, refuse_inside
from viewshift.models.external.stored_results import open_data
from viewshift.models.placement import Placement
from viewshift.models.references import require_device
from viewshift.panels.camera_pictures import can_show

Place = str | PathLike[str]
DataSource = Place | Catalogue | Clip | Sequence[Place]
LACKS = {"view": "places no virtual camera", "flow": "predicts no flow"}  # what a model that is not of that kind does


def require_picture(clip: Clip, settings: SharedSettings) -> None:
    """Refuse a kind of picture that the clip lacks."""
    if not can_show(clip, settings.picture):
        raise UserError(f"picture: {clip.name} has no {settings.picture}; it has {', '.join(clip.modalities)}")


def warn(faults: Sequence[str]) -> None:
    """Warn of each thing that had to be left out, at the user's own line."""
    files = (frame.f_code.co_filename for frame, _ in walk_stack(sys._getframe()))
    depth = len(list(takewhile(is_ours, files))) if faults else 0
    for fault in faults:
        warnings.warn(fault, FileWarning, stacklevel=depth + 1)


def on_device(device: str) -> AbstractContextManager[None]:
    """Run a block's checkpoints on that device. If it is a GPU and is full, warn and go on with the CPU."""
    placement = Placement(device, lambda notice: warn([notice]))
    require_device(placement.device)
    return placement.in_force()


def listed(given: Any) -> Sequence[Any]:
    """Make a list of what may be one thing, several or none."""
    if given is None:
        return []
    return list(given) if is_several(given) else [given]


def clips_meant(data: DataSource, clip: Any) -> Sequence[str | Clip]:
    """List the clips that were asked for. A clip that is given as the data stands for itself."""
    return listed(clip) or ([data] if isinstance(data, Clip) else [])


def open_source(data: DataSource) -> tuple[Catalogue, list[str]]:
    """Open the data, and warn of what had to be left out. Also gives those of its paths that are a model's results."""
    if isinstance(data, Catalogue):
        if not len(data):
            raise UserError("data: this catalogue has no clips")
        return data, []
    if isinstance(data, Clip):
        return gathered(data.take), []
    catalogue, results = open_data([str(path) for path in listed(data)])
    if problems := catalogue.problems:
        warn([f"left out of {catalogue.title}: {len(problems):,}", *(problem.cause for problem in problems)])
    return catalogue, results


def guard_output(path: Path, catalogue: Catalogue, overwrite: bool) -> None:
    """Refuse to write into a data folder, or over a file unless `overwrite` allows it."""
    refuse_inside(path, catalogue.paths)
    refuse_existing(path, overwrite)
