"""Arrays from a user's own code, checked and made into results."""

from collections.abc import Mapping
from dataclasses import fields, replace
from typing import Any

import numpy as np

from viewshift.clip import MAX_FRAMES
from viewshift.errors import UserError
from viewshift.geometry.layouts import LAYOUTS, Layout
from viewshift.geometry.rotations import apply_per_frame, rigid_fit
from viewshift.models.results import FlowPrediction, ViewAdaptation

Result = ViewAdaptation | FlowPrediction
NAMES = frozenset(field.name for kind in (ViewAdaptation, FlowPrediction) for field in fields(kind))
_LAYOUTS = {len(layout.joints): layout for layout in LAYOUTS.values()}


def as_result(given: Any, model: str) -> Result:
    """From a dict or an object with the arrays of `predict`, of which only the skeletons or the flow are needed."""
    found = {name: given.get(name) if isinstance(given, Mapping) else getattr(given, name, None) for name in NAMES}
    arrays = {name: _array(name, value) for name, value in found.items() if value is not None}
    model, provenance = str(arrays.get("model", model)), str(arrays.get("provenance", ""))
    if "predicted" in arrays:
        return replace(_flow(arrays, model), provenance=provenance)
    if "skeleton" in arrays and ("transformed" in arrays or "rotation" in arrays):
        return replace(_adaptation(arrays, model), provenance=provenance)
    raise UserError("a result needs 'skeleton' with 'transformed' or 'rotation', or else 'predicted'")


def layout_of(result: ViewAdaptation) -> Layout:
    return _LAYOUTS[result.skeleton.shape[2]]


def _array(name: str, value: Any) -> np.ndarray:
    if hasattr(value, "detach"):  # a tensor, perhaps on a GPU or in a precision that NumPy lacks
        value = value.detach().cpu().float()
    try:
        return np.asarray(value, str if name in ("model", "provenance", "views", "classes") else np.float32)
    except (TypeError, ValueError):
        raise UserError(f"{name!r} is not an array of numbers") from None


def _shaped(name: str, array: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    if [size for size in array.shape if size != 1] != [size for size in shape if size != 1]:
        raise UserError(f"{name!r} has shape {array.shape}, but the other arrays need {shape}")
    return array.reshape(shape)


def _each_frame(name: str, array: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    """One value may stand for every frame."""
    if not np.isfinite(array).all():
        raise UserError(f"{name!r} has values that are not finite")
    return np.broadcast_to(array, shape) if array.shape == shape[1:] else _shaped(name, array, shape)


def _adaptation(arrays: dict[str, np.ndarray], model: str) -> ViewAdaptation:
    before = arrays["skeleton"]
    before = before[:, None] if before.ndim == 3 else before[0] if before.shape[:-4] == (1,) else before
    if before.ndim != 4 or before.shape[3] != 3 or before.shape[2] not in _LAYOUTS or before.shape[1] > 2:
        joints = ", ".join(f"{count} ({layout.name})" for count, layout in _LAYOUTS.items())
        wanted = f"(frames, joints, 3) or (frames, 1 or 2 people, joints, 3), with joints {joints}"
        raise UserError(f"the skeleton has shape {arrays['skeleton'].shape}, not {wanted}")
    if (frames := len(before)) > MAX_FRAMES:
        raise UserError(f"the skeleton has {frames} frames; a clip may have {MAX_FRAMES} at most")
    present = np.isfinite(before).all((2, 3)) & before.any((2, 3))
    if "present" in arrays:
        present &= _shaped("present", arrays["present"], present.shape) > 0
    if not present[:, :1].any():
        raise UserError("the skeleton has its first person in no frame")
    there = present[..., None, None]
    before = np.where(there, before, 0)
    _require_metres("skeleton", before[present])

    if "rotation" in arrays:
        rotation = _each_frame("rotation", arrays["rotation"], (frames, 3, 3))
        if np.abs(rotation @ rotation.swapaxes(1, 2) - np.eye(3)).max() > 0.05 or np.linalg.det(rotation).min() < 0:
            raise UserError("'rotation' is not a rotation in every frame; give 'transformed' alone")
        translation = _each_frame("translation", arrays.get("translation", np.zeros(3, np.float32)), (frames, 3))
    after = arrays["transformed"] if "transformed" in arrays else apply_per_frame(rotation, translation, before)
    after = _each_frame("transformed", np.where(there, _shaped("transformed", after, before.shape), 0), before.shape)
    _require_metres("transformed", after[present])
    if "rotation" in arrays and "translation" not in arrays:
        translation = (before[:, 0] - after[:, 0] @ rotation).mean(1)
    if "rotation" not in arrays:  # the camera that comes nearest to giving it, held where the main actor is absent
        seen = np.flatnonzero(present[:, 0])
        fits = [rigid_fit(before[frame, 0], after[frame, 0]) for frame in seen]
        fits = [fits[index] for index in np.maximum(np.cumsum(present[:, 0]) - 1, 0)]
        rotation, translation = np.array([fit.rotation for fit in fits]), np.array([fit.origin for fit in fits])
    return ViewAdaptation(model, before, after, rotation, translation, present, *_scores(arrays))


def _require_metres(name: str, bodies: np.ndarray) -> None:
    if (size := float(np.median(np.ptp(bodies, axis=1).max(-1)))) > 20:
        raise UserError(f"a body in {name!r} is {size:.0f} units long; give joints in metres")


def _scores(arrays: dict[str, np.ndarray]) -> tuple[np.ndarray, tuple[str, ...]]:
    scores = arrays.get("scores", np.zeros(0, np.float32)).ravel()
    numbered = np.array([f"class {number}" for number in range(len(scores))])
    classes = _shaped("classes", arrays.get("classes", numbered), scores.shape) if len(scores) else numbered
    if len(scores) and not (scores.min() >= 0 and abs(scores.sum() - 1) < 0.02):
        raise UserError(f"'scores' sum to {scores.sum():.3g}, not 1; give probabilities, not logits")
    return scores, tuple(classes.tolist())


def _flow(arrays: dict[str, np.ndarray], model: str) -> FlowPrediction:
    predicted = _flows("predicted", arrays["predicted"])
    target = _flows("target", arrays["target"]) if "target" in arrays else np.full_like(predicted, np.nan)
    if target.shape != predicted.shape:
        raise UserError(f"'target' has shape {arrays['target'].shape}, and 'predicted' {arrays['predicted'].shape}")
    if not np.isfinite(predicted).all():
        raise UserError("'predicted' has values that are not finite")
    count = len(predicted)
    views = _shaped("views", arrays.get("views", np.array([f"C{n + 1:03d}" for n in range(count)])), (count,))
    box = _shaped("box", arrays.get("box", np.tile([0, 0, 1, 1], (count, 1))), (count, 4))
    scores, classes = _scores(arrays)
    rendered = bool(arrays.get("rendered", np.zeros(1)).any())
    classified = (scores, classes) if classes else ()
    return FlowPrediction(model, tuple(views.tolist()), predicted, target, box, rendered, *classified)


def _flows(name: str, given: np.ndarray) -> np.ndarray:
    flows = given.reshape((1,) * max(0, 5 - given.ndim) + given.shape)
    if flows.ndim == 5 and flows.shape[4] != 3:  # channels first, as torch has them
        flows = np.moveaxis(flows, 2, 4)
    if given.ndim < 3 or flows.ndim != 5 or flows.shape[4] != 3 or len(flows) > 3 or not flows.size:
        raise UserError(f"{name!r} has shape {given.shape}, not (frames, h, w, 3) or (up to 3 views, frames, h, w, 3)")
    if (fastest := np.percentile(np.abs(np.nan_to_num(flows)), 99.9)) > 2:
        raise UserError(
            f"{name!r} has motion of {fastest:.0f} a frame; give metres, without the training's factor of 50"
        )
    return flows
