"""`viewshift.predict`: a folder of a model's results."""

import os
from pathlib import Path
from typing import TYPE_CHECKING

from viewshift.api.arguments import DataLike, ModelLike, Place, as_catalogue, as_models
from viewshift.checking import checked
from viewshift.errors import BadFile
from viewshift.files import refuse_inside, typed_path
from viewshift.models import spelling
from viewshift.progress import Progress, shown

if TYPE_CHECKING:
    from viewshift.evaluation.prediction_folder import Predicted


@checked
def predict(
    model: ModelLike,
    data: DataLike,
    out: Place,
    *,
    clip: str | None = None,
    overwrite: bool = False,
    explain: bool = False,
    device: str = "auto",
    progress: Progress | None = None,
) -> "Predicted":
    """Write a model's result for each clip to `out/<clip>.npz`. Call it again to carry on.

    For one clip's result in memory, use `load_model(name).predict(clip)`.

    Args:
        model: As for `evaluate`, as are `data`, `device` and `progress`.
        out: The folder to write.
        clip: The name of the only clip to write.
        overwrite: Replace results that are there.
        explain: Add the importance of each joint in each frame.
    """
    folder = typed_path(out)
    catalogue = as_catalogue(data)
    refuse_inside(folder, catalogue.paths)
    (loaded,) = as_models(model, device, catalogue.clips if clip is None else [catalogue[clip]])
    if loaded.stored and isinstance(model, str | os.PathLike):
        _refuse_own_folder(folder, str(model))
    from viewshift.evaluation.prediction_folder import predict_all

    with shown(progress) as progress:
        return predict_all(loaded, catalogue, folder, clip, overwrite, progress, with_importance=explain)


def _refuse_own_folder(out: Path, model: str) -> None:
    """Refuse to write where stored results are being read."""
    for path in map(typed_path, spelling.parts(model)):
        folder = path.parent if path.suffix.lower() == ".npz" else path
        if folder.resolve() == out.resolve():
            raise BadFile(out, "holds the results that are given as the model; choose another folder")
