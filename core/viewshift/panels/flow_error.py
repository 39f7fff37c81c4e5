"""Where and when one camera's predicted flow is wrong."""

from dataclasses import dataclass, replace

import numpy as np

from viewshift.drawing.charts.lines import Curves
from viewshift.evaluation.metrics.squared_error import squares
from viewshift.models.seen_parts import SeenParts
from viewshift.panels.body_parts import joints_and_arrows, part_picture
from viewshift.panels.contents import Cloud, Picture, Scene3D, Shareable
from viewshift.panels.flows import MEASURING, PREDICTING, FlowRun
from viewshift.panels.next_frame import NEXT_FRAME_CURVE, NEXT_FRAME_LIMITS
from viewshift.sceneflow.depth_crop import DepthCrop

TRUE_COLOUR = "true motion"
PREDICTED_COLOUR = "green"
_MAP = "The length of predicted minus true flow in each patch, in mm per frame."
_OVER_TIME = (
    "The root mean square over the picture's patches of predicted minus true flow, in mm per frame. "
    "'no motion' is the same for a prediction of zero."
)
_NO_ERROR = Shareable("An error needs a true flow, or real depth in which something moves.")
_OWN_READING = "The flow that the model finds in this camera's own depth. It is an estimate, and no true flow."
_LONGEST = 0.15  # metres: an arrow at the full scale
_SHORTEST = 0.02  # metres: what moves less gets no arrow
_DOTS = 112  # along each side of the depth crop


@dataclass(frozen=True, eq=False)
class FlowErrorPanels:
    """One camera's flow error as a map, in 3D and over time, with the flows that it is of."""

    map: Picture
    scene: Scene3D
    over_time: Curves | None = None
    true: np.ndarray | None = None  # (T, h, w, 3) metres per frame
    predicted: np.ndarray | None = None
    origin: np.ndarray | None = None  # (3,) the point of the camera's space that the 3D scene has at zero
    parts: Picture | None = None  # if the model works through body parts
    joint_scene: Scene3D | None = None  # the same points, with those parts' joints and their velocities
    next_frame: Curves | None = None  # that error over time, if the camera has real depth
    own_reading: Picture | None = None  # the flow that the model finds in this camera's depth, if it is not the source


def flow_error_panels(run: FlowRun, index: int) -> FlowErrorPanels:
    """Show the error of the camera `run.crops[index]`: as a map, as arrows on its depth, and over time."""
    view = run.crops[index]
    scale = run.scales.get("patches")
    if run.predicted is None or scale is None:
        return FlowErrorPanels(Picture(message=PREDICTING), Scene3D(message=PREDICTING))
    predicted = run.predicted[index, : len(view.depth)]
    origin = None
    if view.depth.any():
        scene, origin = _scene(view, predicted, scale)
    else:
        lack = Shareable("These results come without depth, so there are no points to draw arrows on.")
        scene = Scene3D(message=lack)
    no_map = Picture(message=_NO_ERROR if run.next_frame is not None or view.rendered else MEASURING)
    panels = FlowErrorPanels(
        no_map, scene, predicted=predicted, origin=origin, next_frame=_next_frame_curves(run, view)
    )
    if own := run.own_reading.get(view.camera):
        panels = replace(panels, own_reading=replace(run.picture(index, own.flow), detail=_OWN_READING))
    if run.parts and origin is not None:
        seen = run.parts[index]
        panels = replace(
            panels, parts=part_picture(run.reliefs[index], seen), joint_scene=_with_joints(scene, seen, origin, scale)
        )
    if view.flow is None:
        return panels
    squared = squares(predicted, view.flow)
    picture = replace(run.picture(index, np.sqrt(squared[0])[..., None]), detail=_MAP)
    values = 1000 * np.sqrt(squared.mean((2, 3))).T
    names = ("model", "no motion")
    curves = Curves("Error, mm per frame", _OVER_TIME, names, values, (PREDICTED_COLOUR, "muted"), 1, names[1:])
    return replace(panels, map=picture, over_time=curves, true=view.flow)


def _next_frame_curves(run: FlowRun, view: DepthCrop) -> Curves | None:
    """Plot a camera's next-frame error beside those of its own reading and of no motion."""
    error = (run.next_frame or {}).get(view.camera)
    if error is None:
        return None
    curves = [("model", PREDICTED_COLOUR, error.over_time[0]), ("no motion", "muted", error.over_time[1])]
    if own := run.own_reading.get(view.camera):
        curves.insert(1, ("own view", "text", own.over_time[0]))
    names, colour_names, measured = zip(*curves, strict=True)
    values = np.column_stack([np.interp(np.arange(len(view.depth)), error.frames, one) for one in measured])
    about = f"{NEXT_FRAME_CURVE} {NEXT_FRAME_LIMITS}"
    return Curves("Next-frame error, mm per frame", about, names, values, colour_names, 1, names[-1:])


def _arrow_span(scale: int) -> int:
    """Count the frames of motion that an arrow shows, when full colour is `scale` mm per frame."""
    return max(1, round(1000 * _LONGEST / scale))


def _with_joints(scene: Scene3D, seen: SeenParts, origin: np.ndarray, scale: int) -> Scene3D:
    """Put the joints that the model found, and their velocities, in place of a scene's arrows."""
    assert scene.cloud
    bodies, arrows = joints_and_arrows(seen, origin, _arrow_span(scale), _SHORTEST)
    bodies = replace(bodies, points=bodies.points[: len(scene)])
    return replace(scene, bodies=bodies, cloud=replace(scene.cloud, arrows=((PREDICTED_COLOUR, arrows),)))


def _scene(view: DepthCrop, predicted: np.ndarray, scale: int) -> tuple[Scene3D, np.ndarray]:
    """Put arrows of both flows on the camera's depth. Also give the point (3,) of its space that is the origin."""
    depth = view.depth[: len(predicted)]
    points = _points(view, depth)
    origin = np.nanmedian(points[:: 1 + len(depth) // 16].reshape(-1, 3), 0) - [0, 0.85, 0]
    tails, covered = _arrow_tails(view, depth, cells=predicted.shape[1])
    span = _arrow_span(scale)
    arrows = []
    for colour_name, flow in ((TRUE_COLOUR, view.flow), (PREDICTED_COLOUR, predicted)):
        if flow is not None:
            # A patch's flow counts its background as still, so the body's own is that over the share that it covers.
            step = span * flow[: len(depth)] / covered * [1, -1, 1]
            step[np.linalg.norm(step, axis=-1) < _SHORTEST] = np.nan
            ends = np.stack([tails, tails + step], -2).reshape(len(depth), -1, 2, 3) - origin
            arrows.append((colour_name, ends[:, np.isfinite(ends).all((2, 3)).any(0)].astype(np.float32)))
    kind = "rendered" if view.rendered else "real"
    caption = f"{kind} depth of {view.camera_name}; an arrow is {span} frames of motion"
    cloud = Cloud((points - origin).astype(np.float32), tuple(arrows))
    return Scene3D(None, caption, elevation=5, azimuth=-15, cloud=cloud, floor=0), origin


def _points(view: DepthCrop, depth: np.ndarray) -> np.ndarray:
    """Give a thinned depth as points (T, N, 3) in the camera's space, made up to N with NaN."""
    frames, size = depth.shape[:2]
    every = max(1, size // _DOTS)
    rays = view.intrinsics.cropped(view.box, size).rays()[::every, ::every].reshape(-1, 3)
    thinned = depth[:, ::every, ::every].reshape(frames, -1)
    points = np.full((frames, np.count_nonzero(thinned, 1).max(), 3), np.nan, np.float32)
    for of_frame, z in zip(points, thinned, strict=True):
        of_frame[: np.count_nonzero(z)] = z[z != 0, None] * rays[z != 0]
    return points


def _arrow_tails(view: DepthCrop, depth: np.ndarray, cells: int) -> tuple[np.ndarray, np.ndarray]:
    """Give each patch's point (T, cells, cells, 3) and the share of it that has depth, or NaN where no arrow stands.

    Only every fifth patch of each row and column gets an arrow, or they would hide the body.
    """
    frames, size = depth.shape[:2]
    patches = depth.reshape(frames, cells, size // cells, cells, size // cells)
    covered = (patches > 0).mean((2, 4))
    rows, columns = np.indices((cells, cells))
    covered = np.where((covered > 0.25) & ((rows + 2 * columns) % 5 == 0), covered, np.nan)[..., None]
    return patches.mean((2, 4))[..., None] / covered * view.intrinsics.cropped(view.box, cells).rays(), covered
