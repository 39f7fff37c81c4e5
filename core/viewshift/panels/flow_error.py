"""Where and when one camera's predicted flow is wrong."""

from dataclasses import dataclass

import numpy as np

from viewshift.drawing.flow_colours import to_heat
from viewshift.evaluation.metrics.squared_error import squares
from viewshift.panels.contents import Cloud, Curves, Picture, Scene3D
from viewshift.panels.flows import FlowRun
from viewshift.sceneflow.footage import Footage

TRUE_INK, PREDICTED_INK = "series 2", "series 1"
_MAP = "The length of predicted minus true flow in each patch, in mm per frame."
_OVER_TIME = (
    "The root mean square over the picture's patches of predicted minus true flow, in mm per frame. "
    "'no motion' is the same for a prediction of zero."
)
_LONGEST = 0.2  # metres: an arrow at the full scale
_DOTS = 112  # along each side of the depth crop


@dataclass(frozen=True, eq=False)
class FlowErrorPanels:
    map: Picture
    space: Scene3D
    over_time: Curves | None = None
    true: np.ndarray | None = None  # (T, h, w, 3) metres per frame
    predicted: np.ndarray | None = None


def flow_error_panels(run: FlowRun, index: int) -> FlowErrorPanels:
    """For `run.footage[index]`."""
    view, scale = run.footage[index], run.scale
    if run.predicted is None or scale is None:
        return FlowErrorPanels(Picture(message="Predicting…"), Scene3D(message="Predicting…"))
    predicted = run.predicted[index, : len(view.depth)]
    space = _space(view, predicted, scale, run.rendered)
    if view.flow is None:
        return FlowErrorPanels(Picture(message="Without a true flow there is no error."), space, predicted=predicted)
    squared = squares(predicted, view.flow)
    picture = Picture(to_heat(1000 * np.sqrt(squared[0]) / scale), detail=_MAP, rendered=run.rendered)
    values, names = 1000 * np.sqrt(squared.mean((2, 3))).T, ("model", "no motion")
    curves = Curves("Error, mm per frame", _OVER_TIME, names, values, (PREDICTED_INK, "muted"), 1, names[1:])
    return FlowErrorPanels(picture, space, curves, view.flow, predicted)


def _space(view: Footage, predicted: np.ndarray, scale: int, rendered: bool) -> Scene3D:
    if not view.depth.any():
        return Scene3D(message="These results come without depth, so there are no points to draw arrows on.")
    depth, cells = view.depth[: len(predicted)], predicted.shape[1]
    frames, size = depth.shape[:2]
    rays, every = view.lens.cropped(view.box, size).rays(), max(1, size // _DOTS)
    sparse = depth[:, ::every, ::every].reshape(frames, -1)
    points = np.full((frames, np.count_nonzero(sparse, 1).max(), 3), np.nan, np.float32)
    for own, z in zip(points, sparse, strict=True):
        own[: np.count_nonzero(z)] = z[z != 0, None] * rays[::every, ::every].reshape(-1, 3)[z != 0]
    origin = np.nanmedian(points[:: 1 + frames // 16].reshape(-1, 3), 0) - [0, 0.85, 0]

    # A patch's flow counts its background as still, so the body's own is that over the share that it covers.
    # Every other patch gets an arrow, or they would hide the body.
    patches = depth.reshape(frames, cells, size // cells, cells, size // cells)
    covered = (patches > 0).mean((2, 4))
    covered = np.where((covered > 0.25) & (np.indices((cells, cells)).sum(0) % 2 == 0), covered, np.nan)[..., None]
    tails = patches.mean((2, 4))[..., None] / covered * view.lens.cropped(view.box, cells).rays() - origin
    span, arrows = max(1, round(1000 * _LONGEST / scale)), []
    for ink, flow in ((TRUE_INK, view.flow), (PREDICTED_INK, predicted)):
        if flow is not None:
            step = span * flow[:frames] / covered * [1, -1, 1]
            step[np.linalg.norm(step, axis=-1) < 0.1 * _LONGEST] = np.nan  # what is still gets no arrow
            both = np.stack([tails, tails + step], -2).reshape(frames, -1, 2, 3)
            arrows.append((ink, both[:, np.isfinite(both).all((2, 3)).any(0)].astype(np.float32)))
    caption = f"{'rendered' if rendered else 'real'} depth of C{view.camera:03d}; an arrow is {span} frames of motion"
    cloud = Cloud((points - origin).astype(np.float32), tuple(arrows))
    return Scene3D(None, caption, elevation=5, azimuth=-25, cloud=cloud, floor=0)
