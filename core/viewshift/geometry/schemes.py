"""Ways to choose a viewpoint: the nine in Table 4 of Zhang et al., and `torso`. Each is rigid in every frame."""

from typing import Literal, get_args

import numpy as np

from viewshift.geometry.layout_record import Layout
from viewshift.geometry.rotations import frame_from

PaperScheme = Literal[
    "raw", "s-trans", "f-trans", "s-trans+s-rota", "s-trans+f-rota", "f-trans+f-rota", "va-trans", "va-rota", "va"
]
Scheme = Literal[PaperScheme, "torso"]
PAPER_SCHEMES: tuple[Scheme, ...] = get_args(PaperScheme)
FIXED: tuple[Scheme, ...] = tuple(scheme for scheme in get_args(Scheme) if not scheme.startswith("va"))
BASELINE: Scheme = "torso"  # the strongest fixed scheme, which a learned camera has to beat
BODY_JOINTS = 20  # NTU's last five are fingers, mostly, which the sensor guesses


def title(scheme: str) -> str:
    """The scheme as the paper writes it."""
    return " & ".join(part.capitalize() for part in scheme.split("+")).replace("Va", "VA")


def origin(scheme: str, joints: np.ndarray, layout: Layout) -> np.ndarray:
    """Give the point (..., 3) that a scheme first takes off joints (..., T, P, J, 3). It is zero for Raw."""
    first = layout.midpoint(joints[..., 0, 0, :, :], layout.centre)
    return np.zeros_like(first) if scheme == "raw" else first


def fixed_transform(scheme: str, joints: np.ndarray, layout: Layout) -> tuple[np.ndarray, np.ndarray]:
    """Rotation (..., T, 3, 3) and translation (..., T, 3) for centred joints (..., T, P, J, 3), from person 0."""
    body = joints[..., 0, :, :]
    centre = layout.midpoint(body, layout.centre)
    rotation = np.eye(3)
    translation = centre if scheme.startswith("f-trans") else np.zeros(3)
    if scheme == "torso":
        rotation, translation = _torso_frame(body, layout)
    elif scheme.endswith(("s-rota", "f-rota")):
        posed = body[..., :1, :, :] if scheme.endswith("s-rota") else body
        left, right = layout.shoulders
        spine = layout.midpoint(posed, layout.spine_top)
        base = posed[..., list(layout.spine_base), :].mean(-2)
        rotation = frame_from(posed[..., right, :] - posed[..., left, :], spine - base)
    return (
        np.broadcast_to(rotation, (*centre.shape, 3)).astype(joints.dtype),
        np.broadcast_to(translation, centre.shape).astype(joints.dtype),
    )


def _torso_frame(body: np.ndarray, layout: Layout) -> tuple[np.ndarray, np.ndarray]:
    """Give the axes (..., 1, 3, 3) and the origin (..., 1, 3) of the mean pose of a body (..., T, J, 3).

    Up runs from the spine's base and the knees to the neck, and across along the shoulders and the hips. So long a
    line, averaged over the clip, is little moved by a tracker's errors. Frames of zeros are padding.
    """
    frames = body.any((-2, -1), keepdims=True).sum(-3, keepdims=True)
    pose = body.sum(-3, keepdims=True) / np.maximum(frames, 1)
    low = (pose[..., list(layout.spine_base), :].mean(-2) + pose[..., layout.pair("knee"), :].sum(-2)) / 3
    up = layout.midpoint(pose, layout.neck) - low
    across = sum(pose[..., right, :] - pose[..., left, :] for left, right in (layout.shoulders, layout.hips))
    square_to_up = np.cross(up, np.cross(across, up))
    return frame_from(square_to_up, up), pose[..., :BODY_JOINTS, :].mean(-2)
