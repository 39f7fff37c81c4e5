"""Which way is up in a file, and whether its axes are right-handed, as far as a body tells."""

import numpy as np

from viewshift.geometry import body_cues
from viewshift.geometry.conventions import UP_AXES
from viewshift.geometry.layout_record import Layout
from viewshift.geometry.layouts import AZURE32, H36M17, KINECT20, KINECTS, MEDIAPIPE33, OPENNI15

USUAL_UPS = ("y", "-y", "z")
_CLEARLY_HANDED = 1.0
_CLEARLY_HANDED_WITHOUT_FEET = 1.5
_LIKELY_HANDED = 0.5
_HARDLY_MIRRORED = -0.2
_UP_DIRECTIONS = {name: np.array(rows[1]) for name, rows in UP_AXES.items()}
_LEANING = 0.62  # the cosine of the angle from an axis that a body usually has, if that axis may be up
_ERECT = 0.9  # or that it has at some moment
_RESTING = 0.15  # statures that the hips of someone who lies may rise and fall
_LYING_HEIGHT = 0.35  # statures: the most that the hips and shoulders of someone who lies are above the floor
_ASKEW = 0.3  # the sine of a sideways lean that hardly anyone keeps up throughout a clip
_FIRST_KINECT = (KINECT20, OPENNI15)
_Y_DOWN_TRACKERS = (H36M17, MEDIAPIPE33, AZURE32)  # these give a camera's right-handed axes, with y down
_KINECTS_RANGE = (0.5, 5)  # statures


def handednesses(bodies: np.ndarray, layout: Layout, up: str = "") -> list[str]:
    """List the handednesses that the axes of some bodies (N, J, 3) may have, the likelier first.

    Less evidence is needed for right-handed axes where, with that axis up, they are the tracker's own.
    """
    evidence = body_cues.right_handedness(bodies, layout)
    if up == "-y" and layout in _Y_DOWN_TRACKERS and evidence > _HARDLY_MIRRORED and evidence:  # 0 if signs conflict
        return ["right"]
    if up == "y" and evidence >= _LIKELY_HANDED and _is_before_a_kinect(bodies, layout):
        return ["right"]
    ranked = ["right", "left"] if evidence >= 0 else ["left", "right"]
    if evidence < 0 and layout in _FIRST_KINECT:  # it gives a mirror image of someone who turns their back to it
        return ranked
    has_feet = layout.pair("foot") != layout.ankles
    needed = _CLEARLY_HANDED if has_feet else _CLEARLY_HANDED_WITHOUT_FEET
    return ranked[:1] if abs(evidence) >= needed else ranked


def up_axes(bodies: np.ndarray, layout: Layout) -> list[str]:
    """List the axes that may point up, the likeliest first, for bodies (N, J, 3) that are scaled to a height of 1."""
    ups = _up_axes_by_posture(bodies, layout)
    if ups[0] != "-y" and "y" in ups and _is_before_a_kinect(bodies, layout):
        return [up for up in ups if up in ("y", "x", "-x")]  # z is the distance. A sensor may stand on its side
    return ups


def _is_before_a_kinect(bodies: np.ndarray, layout: Layout) -> bool:
    """Whether these are a Kinect's joints, and all are where it can see them: along +z, and in its field of view."""
    if layout not in KINECTS:
        return False
    x, y, z = np.moveaxis(bodies / body_cues.stature(bodies, layout), -1, 0)
    is_in_range = _KINECTS_RANGE[0] < z.min() and z.max() < _KINECTS_RANGE[1]
    return bool(is_in_range and (np.maximum(np.abs(x), np.abs(y)) < 0.8 * z).all())


def _up_axes_by_posture(bodies: np.ndarray, layout: Layout) -> list[str]:
    rise = body_cues.rise(bodies, layout)
    along = {name: rise @ direction for name, direction in _UP_DIRECTIONS.items()}
    heights = {name: bodies @ direction for name, direction in _UP_DIRECTIONS.items()}
    typical = {name: float(np.median(cosines)) for name, cosines in along.items()}
    ranked = sorted(typical, key=typical.__getitem__, reverse=True)
    upright = [name for name in ranked if name == ranked[0] or typical[name] > _LEANING or along[name].max() > _ERECT]

    # Someone who stands along one axis looks just like someone who lies down with another axis up.
    lying = [
        name
        for name in USUAL_UPS
        if name not in upright and typical[name] > -0.5 and np.ptp(heights[name][:, layout.hips].mean(1)) < _RESTING
    ]
    # Motion capture has its floor at zero, which tells the two apart.
    floors = [name for name in ("y", "z") if _has_floor_at_zero(heights[name])]
    lying_on_floor = [name for name in lying if name != "-y" and _lies_on_floor(heights[name], layout)]
    standing_on_floor = [name for name in upright if name in floors]
    if standing_on_floor:
        return (
            standing_on_floor
            + [name for name in upright if name in ("y", "-y") and name not in floors]
            + lying_on_floor
        )
    if upright[0] in ("y", "-y"):
        return upright + (["z"] if "z" in lying and _lies_askew(bodies, layout) else lying_on_floor)
    if upright[0] != "z" and not lying and len(upright) == 1:
        return [*upright, "y"]  # too rare an axis to take unasked
    return upright + lying


def _has_floor_at_zero(heights: np.ndarray) -> bool:
    """Whether joints at these (N, J) heights stay about above zero, and the lowest is usually just above it."""
    lowest = heights.min(1)
    return bool(lowest.min() > -0.15 and np.median(lowest) < 0.2)


def _lies_on_floor(heights: np.ndarray, layout: Layout) -> bool:
    """Whether joints at these (N, J) heights are all low. A body that is centred on zero is not on a floor."""
    trunk = np.median(heights[:, [*layout.hips, *layout.shoulders]], 0)
    is_above_zero = np.median(heights.min(1)) > -0.03 and heights[:, layout.hips].mean() > 0.02
    return bool(is_above_zero and trunk.max() < _LYING_HEIGHT)


def _lies_askew(bodies: np.ndarray, layout: Layout) -> bool:
    """Whether bodies are flat across z, and at a slant to y. Someone who stood so would fall sideways."""
    x, _, z = np.median(body_cues.rise(bodies, layout), 0)
    across = np.median(np.diff(bodies[:, layout.shoulders, 2]))
    return bool(abs(x) > _ASKEW and abs(z) < 0.15 and abs(across) < 0.08)
