"""A model's whole result for a clip, put together from its capabilities."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from viewshift.clip import Clip
from viewshift.errors import Unfit
from viewshift.models.model_input import ModelInput
from viewshift.models.protocols import CarriesFlow, Model, can_adapt, can_classify, can_flow
from viewshift.models.results import FlowPrediction, Prediction, ViewAdaptation
from viewshift.progress import Progress, silent
from viewshift.sceneflow.crop_sources import Depth
from viewshift.sceneflow.depth_crop import DepthCrop


def predict(model: Model, clip: Clip, depth: Depth = "auto", progress: Progress = silent) -> Prediction:
    """Give the model's flow or else its virtual camera, with its scores; or its scores alone."""
    given = ModelInput(clip)
    if can_flow(model):
        flow = model.flow(given, depth, progress)
        if can_classify(model):
            (scored,) = model.classify([given])
            return replace(flow, scores=scored.scores, classes=scored.classes)
        return flow
    if can_classify(model) and not can_adapt(model):
        if model.crop_format:
            given.read_take(model.crop_format, depth, progress)
        return model.classify([given])[0]
    return adapt_and_classify(model, [given])[0]


def adapt_and_classify(model: Model, inputs: Sequence[ModelInput]) -> list[ViewAdaptation]:
    """Give each input's virtual camera, with its scores if the model has a classifier.

    Raises:
        Unfit: If the model places no virtual camera.
    """
    if not can_adapt(model):
        raise Unfit(no_camera_message(model))
    adapted = model.adapt(inputs)
    if not can_classify(model):
        return adapted
    pairs = zip(adapted, model.classify(inputs), strict=True)
    return [replace(result, scores=scored.scores, classes=scored.classes) for result, scored in pairs]


def no_camera_message(model: Model) -> str:
    """Say why a model that cannot `adapt` has no transformed skeleton to show."""
    if can_flow(model):
        return f"{model.name} predicts flow; it places no virtual camera"
    advice = "" if model.stored or model.crop_format else " unless one is put in front of it, as in MODEL@nucla-va"
    return f"{model.name} only classifies; it places no virtual camera{advice}"


def take_flows(model: CarriesFlow, take: Sequence[DepthCrop], wrong_source: DepthCrop | None = None) -> np.ndarray:
    """Predict (views, T, 28, 28, 3) for the cameras of a take: the first one's own flow, and the others' from it.

    With a `wrong_source`, the model reads that other clip's depth crop in place of the first camera's.
    """
    if wrong_source is None:
        source = model.read_source(take[0])
    else:
        source = model.loop_source(model.read_source(wrong_source), len(take[0].depth))
    return np.stack([model.own_flow(source, take[0]), *(model.cross_flow(source, other) for other in take[1:])])


def flow_prediction(model: CarriesFlow, identity: str, take: Sequence[DepthCrop]) -> FlowPrediction:
    """Predict a take's flows, and put them beside the true ones as `predict` stores them."""
    predicted = take_flows(model, take)
    unknown = np.full(predicted.shape[1:], np.nan, np.float32)
    targets = [unknown if view.flow is None else to_length(view.flow, len(unknown)) for view in take]
    rendered_views = tuple(view.rendered for view in take)
    return FlowPrediction(
        identity,
        views=tuple(view.camera_name for view in take),
        predicted=predicted,
        target=np.stack(targets),
        box=np.array([(view.box.left, view.box.top, view.box.right, view.box.bottom) for view in take]),
        rendered=any(rendered_views),
        rendered_views=rendered_views,
    )


def to_length(frames: np.ndarray, count: int) -> np.ndarray:
    """Cut an array to `count` frames, or repeat its last up to that: the cameras of a take do not stop together."""
    return frames[np.minimum(np.arange(count), len(frames) - 1)]
