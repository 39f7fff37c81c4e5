"""Taking in the data and the models that a user names or holds."""

import os
from collections.abc import Sequence
from typing import Any, Protocol

from viewshift.checking import is_several
from viewshift.clip import Clip
from viewshift.data.catalogue import Catalogue, gathered, open_catalogue
from viewshift.data.selection import select
from viewshift.errors import UserError
from viewshift.evaluation.measured_clips import select_by_models
from viewshift.models import references
from viewshift.models.placement import device_name
from viewshift.models.protocols import Model
from viewshift.progress import shown


class Predicts(Protocol):
    """A loaded model, or any object of your own with such a method."""

    def predict(self, clip: Clip, /) -> Any: ...


Place = str | os.PathLike[str]
ModelLike = Place | Predicts
DataLike = Place | Catalogue | Clip | Sequence[Place | Clip]


def as_catalogue(data: DataLike) -> Catalogue:
    """Open the paths, or gather the clips. A catalogue stays as it is."""
    if isinstance(data, Catalogue):
        catalogue = data
    else:
        given = [data] if isinstance(data, str | os.PathLike | Clip) else list(data)
        clips = [one for one in given if isinstance(one, Clip)]
        if clips and len(clips) < len(given):
            raise UserError("data: give paths or clips, not some of each")
        if not clips:
            return open_catalogue([one for one in given if not isinstance(one, Clip)])
        catalogue = gathered(clips)
    if not len(catalogue):
        raise UserError("data: this catalogue has no clips")
    return catalogue


def as_models(models: ModelLike | Sequence[ModelLike], device: str, clips: Sequence[Clip]) -> list[Model]:
    """Load the models that are named, on that device, and wrap a user's own objects. These are tried on the clips."""
    given = list(models) if is_several(models) else [models]
    device = device_name(device)
    if not given:
        raise UserError("model: the list is empty; give one or more, such as 'nucla-va'")
    return [
        references.load_model(one, device, clips)
        if isinstance(one, str | os.PathLike)
        else references.loaded(references.as_reference(one, clips[0]))
        for one in given
    ]


def matching(catalogue: Catalogue, text: str, models: ModelLike | Sequence[ModelLike] | None) -> list[Clip]:
    """List the clips of a filter, which may name the measures of these models."""
    with shown(None) as progress:
        if models is None:
            return select(catalogue, text)
        return select_by_models(catalogue, text, as_models(models, "auto", catalogue.clips), progress)


def as_paths(data: Place | Sequence[Place]) -> tuple[str, ...]:
    """Spell one path or several as a command has them."""
    paths = tuple(map(str, [data] if isinstance(data, str | os.PathLike) else data))
    if not paths:
        raise UserError("nothing to open: the list of paths is empty")
    return paths
