"""What the window is asked to open, by a command or a script. It is checked here, before there is a window."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from os import PathLike
from pathlib import Path
from typing import Any

from viewshift import session_file
from viewshift.checking import WrongArgument, choices
from viewshift.clip import Clip, Skeleton
from viewshift.data.catalogue import DEMO, Catalogue, open_catalogue
from viewshift.data.formats import ntu, nucla
from viewshift.errors import BadFile, UserError
from viewshift.files import typed_path
from viewshift.models.external.result_validation import ARRAY_NAMES, as_result
from viewshift.models.external.stored_results import SCORES_ALONE, catalogue_of_results, open_data, stored_model
from viewshift.models.model_input import as_clip
from viewshift.models.references import ModelReference, as_reference, describe, is_model_path

FIGURES = (".pdf", ".svg", ".png")
_ARRAYS = "your arrays"  # the name of a result, and of its clip, that a script gave without one


@dataclass(frozen=True)
class LaunchRequest:
    """What the window opens with. With neither data nor a document, that is the last session."""

    catalogue: Catalogue | None = None
    clip: str | None = None
    models: list[ModelReference] = field(default_factory=list)
    document: Path | None = None  # a saved session or an exported figure
    device: str = "auto"  # where its checkpoints run


def is_document(path: str) -> bool:
    """Tell whether a path is a saved session or may be an exported figure. A picture among a clip's frames is data."""
    place = typed_path(path)
    folder = place.absolute().parent.name
    frame = place.suffix.lower() == ".png" and bool(ntu.NAME.match(folder) or nucla.FOLDER.fullmatch(folder))
    return place.suffix.lower() in (session_file.SUFFIX, *FIGURES) and not frame and not place.is_dir()


def launch_request(
    things: Sequence[Any], clip: str | None, models: Sequence[Any], arrays: dict[str, Any]
) -> LaunchRequest:
    """Sort and check the arguments of `viewshift.show`.

    Args:
        things: Paths, a catalogue, a clip, models, results, or two arrays of joints: before and after a transform.
        clip: The name of the clip to start on.
        models: More models, which may also be given by name.
        arrays: The arrays of one result, by their names in `predict`.
    """
    if unknown := arrays.keys() - ARRAY_NAMES:
        known = ["clip", "model", "models", "flow", "device", *sorted(ARRAY_NAMES)]
        name = min(unknown)
        raise WrongArgument(f"show() got an unexpected keyword argument {name!r}; {choices(name, known)}")
    document, catalogue, model_paths = _open_paths([thing for thing in things if _is_path(thing)])

    objects = [thing for thing in things if not _is_path(thing)]
    given_results = _result_of_arrays([thing for thing in objects if _is_array(thing)], arrays)
    for thing in objects:
        if isinstance(thing, Catalogue):
            if not len(thing):
                raise UserError("show(): this catalogue has no clips")
            catalogue = thing.by_itself()
        elif isinstance(thing, Clip | Skeleton):
            given = as_clip(thing)
            catalogue = Catalogue(map(replace, given.take), paths=[f"{session_file.FROM_SCRIPT}{given.name}"])
            clip = given.name
        elif callable(getattr(thing, "predict", None)):
            models = [*models, thing]
        elif not _is_array(thing):
            given_results.append(thing)

    results = [as_result(given, _ARRAYS) for given in given_results]
    if catalogue is None and results:
        name = clip or _ARRAYS
        catalogue = catalogue_of_results([{name: result} for result in results], [f"{session_file.FROM_SCRIPT}{name}"])
    if catalogue is None and not all(map(_is_path, models)):  # a user's object needs a clip to be tried on
        catalogue = open_catalogue(DEMO)
    if catalogue is None:
        return LaunchRequest(None, clip, [as_reference(model, None) for model in (*model_paths, *models)], document)

    first = catalogue[clip] if clip else catalogue.clips[0]
    references: list[ModelReference] = [as_reference(path, first) for path in model_paths]
    references += [stored_model(result.model, {first.name: result}) for result in results]
    references += [as_reference(model, first) for model in models]
    if document and not clip:  # the document knows its own clip
        return LaunchRequest(catalogue, None, references, document)
    return LaunchRequest(catalogue, first.name, references, document)


def _is_path(thing: object) -> bool:
    return isinstance(thing, str | PathLike)


def _is_array(thing: object) -> bool:
    return hasattr(thing, "shape") or isinstance(thing, list)


def _open_paths(given: Sequence[Any]) -> tuple[Path | None, Catalogue | None, list[str]]:
    """Give the session or figure among some paths, the clips at the others, and those that are models or results."""
    paths = [f"./{path}" if path == Path(DEMO) else str(path) for path in given]  # a Path named "demo" is a folder
    documents = [path for path in paths if is_document(path)]
    document = typed_path(documents[0]) if documents else None
    if document and not document.is_file():
        raise BadFile(document, "no such file")
    models = [path for path in paths if is_model_path(path)]
    data = [path for path in paths if path not in documents and path not in models]
    if data:
        catalogue, results = open_data(data)
        return document, catalogue, [*results, *models]
    if not document and any(describe(model).stored for model in models):
        raise UserError(SCORES_ALONE)
    return document, None, models


def _result_of_arrays(skeletons: Sequence[Any], named: dict[str, Any]) -> list[Any]:
    """Join the arrays that were given in order and by name into one result, if there are any."""
    if not skeletons:
        return [named] if named else []
    if len(skeletons) != 2:
        raise UserError("show() takes two arrays of joints: before the transform, and after it")
    return [named | {"skeleton": skeletons[0], "transformed": skeletons[1]}]
