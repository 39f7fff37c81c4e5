"""A model's result for each clip of some data, written to a folder that never holds another model's."""

from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any

from viewshift import cache
from viewshift.clip import Clip
from viewshift.data.catalogue import Catalogue, Problem
from viewshift.data.io.arrays import in_npz
from viewshift.errors import BadFile, UserError
from viewshift.evaluation.explanation import explain
from viewshift.files import refuse_existing
from viewshift.models.devices import enough_memory
from viewshift.models.external.input_note import input_note
from viewshift.models.external.stored_results import training_note
from viewshift.models.model_input import ModelInput
from viewshift.models.protocols import Model, skeleton_classifier
from viewshift.outcome import FolderOutcome, joints_key, listing_problems
from viewshift.progress import Progress, silent, tracked


@dataclass(frozen=True)
class _Origin:
    """What a stored result was made by and from. A part that the file does not say is empty."""

    model: str = ""  # name and hash of the weights
    settings: str = ""  # hash of the card's architecture and sampling
    source: str = ""  # hash of the clip


@dataclass(repr=False, kw_only=True)
class Predicted(FolderOutcome):
    """The clips whose results are in a folder now: `written`, `kept` and `problems`; and the `model` that gave them."""

    model: Model


@enough_memory()
def predict_all(
    model: Model,
    catalogue: Catalogue,
    folder: Path,
    only: str | None = None,
    overwrite: bool = False,
    progress: Progress = silent,
    with_importance: bool = False,
) -> Predicted:
    """Write `<clip>.npz` for each clip, or for `only` one. Unless told to `overwrite`, keep what this model wrote.

    `with_importance` adds an explanation to each. A kept result that lacks one is then written again.
    """
    if with_importance:
        skeleton_classifier(model)
    clips = catalogue.clips if only is None else [catalogue[only]]
    targets = {clip: folder / f"{clip.name}.npz" for clip in clips}
    settings = cache.key(model.card.architecture.model_dump(mode="json")) if model.card else ""
    notes = {"training": training_note(model.training)} if model.training else {}
    for clip, path in targets.items():
        if path.resolve() in {file.resolve() for file in clip.files.values()}:
            raise BadFile(path, "is the clip's own file; choose another folder")
    for path in sorted(set(folder.glob("[!.]*.npz")).difference(targets.values())):
        _refuse_other(path, _stored_origin(path), model, settings, "choose another folder")

    outcome = Predicted(model=model, problems=listing_problems(catalogue, only))
    existing = [clip for clip, path in targets.items() if path.exists()]
    if not overwrite:
        for clip in tracked(existing, "Checking earlier results", progress):
            stored = _stored_origin(targets[clip])
            remedy = "add --overwrite (overwrite=True in Python), or choose another folder"
            _refuse_other(targets[clip], stored, model, settings, remedy)
            # Without a hash of its weights, nothing tells that the model is still the one that wrote this.
            if not model.weights_hash or stored != _Origin(model.identity, settings, _source(model, clip)):
                refuse_existing(targets[clip], overwrite)
            if not with_importance or "importance" in in_npz(targets[clip]):
                outcome.kept.append(clip.name)

    kept = set(outcome.kept)
    faults = []
    for clip in tracked([clip for clip in targets if clip.name not in kept], "Predicting", progress):
        source = _source(model, clip)
        try:
            result = model.predict(clip)
            explanation = _explanation_arrays(model, clip) if with_importance else {}
        except UserError as error:
            faults.append(Problem(clip.name, str(error)))
            continue
        if overwrite and not outcome.written:  # all at once, so that an interruption leaves no old among the new
            for old in existing:
                targets[old].unlink(missing_ok=True)
        made_from = {} if model.stored else input_note(clip)  # nothing tells what a stored result was made from
        about = {"settings": settings, "source": source, "data_title": clip.dataset.title}
        result.save(targets[clip], **about, **made_from, **notes, **explanation)
        outcome.written.append(clip.name)
    if len(faults) == len(targets):
        raise UserError(faults[0].cause)
    outcome.problems += faults
    return outcome


def _explanation_arrays(model: Model, clip: Clip) -> dict[str, Any]:
    explanation = explain(model, ModelInput(clip))
    return {"importance": explanation.importance, "explained": explanation.explained}


def _refuse_other(path: Path, stored: _Origin, model: Model, settings: str, advice: str) -> None:
    if stored.model not in ("", model.identity):
        raise BadFile(path, f"already exists, from another model ({stored.model}); {advice}")
    if stored.settings not in ("", settings):
        raise BadFile(path, f"already exists, from these weights under another card; {advice}")


def _stored_origin(path: Path) -> _Origin:
    try:
        arrays = in_npz(path)
        texts = {name: arrays[name] for name in ("model", "settings", "source") if name in arrays}
        return _Origin(**{name: str(text.values()) for name, text in texts.items() if text.nbytes < 10_000})
    except BadFile:  # it is no result, and is never written over unasked
        return _Origin()


def _source(model: Model, clip: Clip) -> str:
    """Hash whatever the model is given of this clip."""
    inputs: list[object] = [version("viewshift"), joints_key(clip)]
    if model.crop_format:
        pictures = [path for one in clip.take for kind, path in one.files.items() if kind != "skeleton"]
        inputs += [cache.identity(path) for path in pictures]
        inputs.append(len(clip.neighbours))  # the other takes of a setup place the studio's cameras
    return cache.key(inputs)
