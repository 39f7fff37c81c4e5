"""What the window is asked to open, by a command or a script. It is checked here, before there is a window."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from viewshift import session_file
from viewshift.clip import Clip
from viewshift.data.catalogue import DEMO, Catalogue
from viewshift.data.formats import ntu, nucla
from viewshift.errors import BadFile, UserError
from viewshift.files import typed_path
from viewshift.models.external import open_data, result_clips, stored_model
from viewshift.models.references import as_reference
from viewshift.models.result_validation import NAMES, as_result

if TYPE_CHECKING:
    from viewshift.models.references import ModelReference

FIGURES = (".pdf", ".svg", ".png")


@dataclass(frozen=True)
class LaunchRequest:
    """With neither data nor a document, the last session."""

    catalogue: Catalogue | None = None
    clip: str | None = None
    models: list["ModelReference"] = field(default_factory=list)
    document: Path | None = None  # a saved session or an exported figure


def is_document(path: str) -> bool:
    """A picture among a clip's frames is data; any other may be a figure."""
    place = typed_path(path)
    folder = place.absolute().parent.name
    frame = place.suffix.lower() == ".png" and bool(ntu.NAME.match(folder) or nucla.FOLDER.fullmatch(folder))
    return place.suffix.lower() in (session_file.SUFFIX, *FIGURES) and not frame and not place.is_dir()


def opening(things: Sequence[Any], clip: str | None, models: Sequence[Any], arrays: dict[str, Any]) -> LaunchRequest:
    """`things` are paths, a catalogue, a clip, results, or skeletons before and after; `arrays` are a result's."""
    if unknown := arrays.keys() - NAMES:
        raise TypeError(f"show() got an unexpected keyword argument {min(unknown)!r}")
    paths = [f"./{one}" if one == Path(DEMO) else str(one) for one in things if isinstance(one, str | PathLike)]
    documents, paths = list(filter(is_document, paths)), [path for path in paths if not is_document(path)]
    document = typed_path(documents[0]) if documents else None
    if document and not document.is_file():
        raise BadFile(document, "no such file")
    catalogue, chosen = open_data(paths) if paths else (None, [])

    objects = [one for one in things if not isinstance(one, str | PathLike)]
    skeletons = [one for one in objects if hasattr(one, "shape") or isinstance(one, list)]
    if skeletons and len(skeletons) != 2:
        raise UserError("show() takes two arrays of joints: before the transform, and after it")
    given = [arrays | dict(zip(("skeleton", "transformed"), skeletons, strict=True))] if skeletons else []
    given += [arrays] * bool(arrays and not skeletons)
    for one in objects:
        if isinstance(one, Catalogue):
            catalogue = one
        elif isinstance(one, Clip):
            catalogue, clip = Catalogue(one.take, paths=[f"{session_file.GUEST}{one.name}"]), one.name
        elif callable(getattr(one, "predict", None)):
            models = [*models, one]
        elif not any(one is skeleton for skeleton in skeletons):
            given.append(one)

    name = (catalogue[clip] if clip else catalogue.clips[0]).name if catalogue else clip or "your arrays"
    results = [as_result(one, "your arrays") for one in given]
    guests = [stored_model(result.model, {name: result}) for result in results]
    if results and not catalogue:
        result, guest = max(zip(results, guests, strict=True), key=lambda pair: pair[1].kind)
        catalogue = Catalogue(result_clips({name: result}, guest.kind), paths=[f"{session_file.GUEST}{name}"])
    if catalogue is None and not all(isinstance(model, str | PathLike) for model in models):
        catalogue = open_data([DEMO])[0]
        name = (catalogue[clip] if clip else catalogue.clips[0]).name
    choices = [*chosen, *guests, *(as_reference(model, catalogue[name] if catalogue else None) for model in models)]
    return LaunchRequest(catalogue, name if catalogue and (clip or not document) else clip, choices, document)
