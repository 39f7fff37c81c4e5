"""Arrays from a user's own code, checked and made into results."""

from collections.abc import Mapping
from dataclasses import fields, replace
from typing import Any

import numpy as np

from viewshift.clip import Clip, as_numbers, with_people_axis
from viewshift.data.autodetect.conventions import Convention
from viewshift.data.autodetect.detection import auto_detect
from viewshift.errors import UserError
from viewshift.geometry.layout_record import Layout
from viewshift.geometry.layouts import LAYOUTS, layout_named, layout_with_joint_count
from viewshift.geometry.rotations import apply_per_frame, rigid_fit
from viewshift.models.results import ClassScores, FlowPrediction, Prediction, ViewAdaptation

ARRAY_NAMES = frozenset(field.name for kind in (ViewAdaptation, FlowPrediction) for field in fields(kind))
_TEXTS = ("model", "provenance", "views", "classes", "layout")

_Arrays = Mapping[str, np.ndarray]


def as_result(given: Any, model: str, clip: Clip | None = None) -> Prediction:
    """Check a dict or an object with the arrays of `predict`. The skeletons, the flow or the scores are enough.

    `model` names it, unless it has a name of its own. `clip` is the one that it answers for, if that is known.
    """
    if isinstance(given, Mapping):
        found = {name: given.get(name) for name in ARRAY_NAMES}
    else:
        found = {name: getattr(given, name, None) for name in ARRAY_NAMES}
    arrays = {name: _array(name, value) for name, value in found.items() if value is not None}
    model = str(arrays.get("model", model))
    result: Prediction
    if "predicted" in arrays:
        result = _flow(arrays, model)
    elif "skeleton" in arrays and ("transformed" in arrays or "rotation" in arrays):
        result = _adaptation(arrays, model, clip)
    elif np.size(arrays.get("scores", ())) and not arrays.keys() & {"transformed", "rotation", "target"}:
        result = ClassScores(model, *_scores(arrays))
    else:
        raise UserError("a result needs 'skeleton' with 'transformed' or 'rotation', or 'predicted', or only 'scores'")
    return replace(result, provenance=str(arrays.get("provenance", "")))


def numbered_classes(count: int) -> tuple[str, ...]:
    """Give the stand-ins for the names of classes that a model does not name."""
    return tuple(f"class {number}" for number in range(count))


def _array(name: str, value: Any) -> np.ndarray:
    if name not in _TEXTS:
        return as_numbers(name, value)
    try:
        return np.asarray(value, str)
    except (TypeError, ValueError):
        raise UserError(f"{name!r} is not text") from None


def _shaped(name: str, array: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    """Give the array that shape, from which it may differ only by axes of length one."""
    if [size for size in array.shape if size != 1] != [size for size in shape if size != 1]:
        raise UserError(f"{name!r} has shape {array.shape}, but the other arrays need {shape}")
    return array.reshape(shape)


def _each_frame(name: str, array: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    """Give a finite array that shape, whose first axis is time. One value may stand for every frame."""
    if not np.isfinite(array).all():
        raise UserError(f"{name!r} has values that are not finite")
    return np.broadcast_to(array, shape) if array.shape == shape[1:] else _shaped(name, array, shape)


def _adaptation(arrays: _Arrays, model: str, clip: Clip | None) -> ViewAdaptation:
    before, layout = _skeleton(arrays, clip)
    present = np.isfinite(before).all((2, 3)) & before.any((2, 3))
    if "present" in arrays:
        present &= _shaped("present", arrays["present"], present.shape) > 0
    if not present[:, :1].any():
        raise UserError("the skeleton has its first person in no frame")
    there = present[..., None, None]
    before = np.where(there, before, 0)
    _require_metres("skeleton", before[present])

    if "rotation" in arrays:
        rotation, translation = _given_camera(arrays, len(before))
    after = arrays["transformed"] if "transformed" in arrays else apply_per_frame(rotation, translation, before)
    after = np.where(there, _shaped("transformed", after, before.shape), 0)
    after = _each_frame("transformed", after, before.shape)
    _require_metres("transformed", after[present])
    if "rotation" not in arrays:
        rotation, translation = _nearest_camera(before[:, 0], after[:, 0], present[:, 0])
    elif "translation" not in arrays:
        translation = (before[:, 0] - after[:, 0] @ rotation).mean(1)
    return ViewAdaptation(model, before, after, rotation, translation, present, layout.name, *_scores(arrays))


def _skeleton(arrays: _Arrays, clip: Clip | None) -> tuple[np.ndarray, Layout]:
    """Give the joints as (T, P, J, 3), and their layout."""
    joints = with_people_axis(arrays["skeleton"])
    count = joints.shape[2]
    layout = layout_named(str(arrays["layout"])) if "layout" in arrays else _unnamed_layout(joints, clip)
    if len(layout.joints) != count:
        raise UserError(f"the skeleton has {count} joints, and the layout {layout.title} has {len(layout.joints)}")
    return joints, layout


def _unnamed_layout(joints: np.ndarray, clip: Clip | None) -> Layout:
    """Choose the layout with as many joints as (T, P, J, 3). Among several, the clip decides, or else the bones do."""
    count = joints.shape[2]
    names = [name for name, layout in LAYOUTS.items() if len(layout.joints) == count]
    if len(names) < 2:
        return layout_with_joint_count(count)
    if clip and clip.has("skeleton") and len((layout := clip.skeleton().layout).joints) == count:
        return layout
    fitting = {
        interpretation.layout.name for interpretation in auto_detect(joints, Convention(axes="T,P,J,C")).interpretations
    }
    if len(fitting) != 1:
        choices = " or ".join(names)
        raise UserError(f"the bones do not tell whether these {count} joints are {choices}; name their 'layout'")
    return layout_named(fitting.pop())


def _given_camera(arrays: _Arrays, frames: int) -> tuple[np.ndarray, np.ndarray]:
    """Give the rotation (T, 3, 3) and the translation (T, 3), which is zero if there is none."""
    rotation = _each_frame("rotation", arrays["rotation"], (frames, 3, 3))
    if np.abs(rotation @ rotation.swapaxes(1, 2) - np.eye(3)).max() > 0.05 or np.linalg.det(rotation).min() < 0:
        raise UserError("'rotation' is not a rotation in every frame; give 'transformed' alone")
    return rotation, _each_frame("translation", arrays.get("translation", np.zeros(3, np.float32)), (frames, 3))


def _nearest_camera(before: np.ndarray, after: np.ndarray, present: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Fit a rigid motion to one person's joints (T, J, 3) in each frame. It holds still while they are absent."""
    fits = [rigid_fit(before[frame], after[frame]) for frame in np.flatnonzero(present)]
    fits = [fits[index] for index in np.maximum(np.cumsum(present) - 1, 0)]
    return np.array([fit.rotation for fit in fits]), np.array([fit.origin for fit in fits])


def _require_metres(name: str, bodies: np.ndarray) -> None:
    size = float(np.median(np.ptp(bodies, axis=1).max(-1)))
    if size > 20:
        raise UserError(f"a body in {name!r} is {size:.0f} units long; give joints in metres")


def _scores(arrays: _Arrays) -> tuple[np.ndarray, tuple[str, ...]]:
    """Give the scores and their classes, which are numbered if they have no names. Both may be empty."""
    scores = arrays.get("scores", np.zeros(0, np.float32)).ravel()
    if not len(scores):
        return scores, ()
    classes = _shaped("classes", arrays.get("classes", np.array(numbered_classes(len(scores)))), scores.shape)
    if not (scores.min() >= 0 and abs(scores.sum() - 1) < 0.02):
        raise UserError(f"'scores' sum to {scores.sum():.3g}, not 1; give probabilities, not logits")
    return scores, tuple(classes.tolist())


def _flow(arrays: _Arrays, model: str) -> FlowPrediction:
    predicted = _flows("predicted", arrays["predicted"])
    target = _flows("target", arrays["target"]) if "target" in arrays else np.full_like(predicted, np.nan)
    if target.shape != predicted.shape:
        raise UserError(f"'target' has shape {arrays['target'].shape}, and 'predicted' {arrays['predicted'].shape}")
    if not np.isfinite(predicted).all():
        raise UserError("'predicted' has values that are not finite")
    count = len(predicted)
    numbered = np.array([f"C{number + 1:03d}" for number in range(count)])
    views = _shaped("views", arrays.get("views", numbered), (count,))
    box = _shaped("box", arrays.get("box", np.tile([0, 0, 1, 1], (count, 1))), (count, 4))
    all_alike = np.full(count, arrays.get("rendered", np.zeros(1)).any())
    rendered = _shaped("rendered_views", arrays.get("rendered_views", all_alike), (count,)).astype(bool).tolist()
    result = FlowPrediction(model, tuple(views.tolist()), predicted, target, box, any(rendered), tuple(rendered))
    scores, classes = _scores(arrays)
    return replace(result, scores=scores, classes=classes) if classes else result


def _flows(name: str, given: np.ndarray) -> np.ndarray:
    """Give flows as (views, T, h, w, 3)."""
    flows = given.reshape((1,) * max(0, 5 - given.ndim) + given.shape)
    if flows.ndim == 5 and flows.shape[4] != 3:  # channels first, as torch has them
        flows = np.moveaxis(flows, 2, 4)
    if given.ndim < 3 or flows.ndim != 5 or flows.shape[4] != 3 or len(flows) > 3 or not flows.size:
        raise UserError(f"{name!r} has shape {given.shape}, not (frames, h, w, 3) or (up to 3 views, frames, h, w, 3)")
    fastest = np.percentile(np.abs(np.nan_to_num(flows)), 99.9)
    if fastest > 2:
        advice = "give metres, without the training's factor of 50"
        raise UserError(f"{name!r} has motion of {fastest:.0f} a frame; {advice}")
    return flows
