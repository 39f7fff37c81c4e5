"""The nine ways of choosing a viewpoint in Table 4 of Zhang et al. Each is a rigid transform per frame."""

from typing import Literal, get_args

import numpy as np

from viewshift.geometry.layout_record import Layout
from viewshift.geometry.rotations import frame_from

Scheme = Literal[
    "raw", "s-trans", "f-trans", "s-trans+s-rota", "s-trans+f-rota", "f-trans+f-rota", "va-trans", "va-rota", "va"
]
SCHEMES: tuple[Scheme, ...] = get_args(Scheme)
FIXED = tuple(scheme for scheme in SCHEMES if not scheme.startswith("va"))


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
    if scheme.endswith(("s-rota", "f-rota")):
        posed = body[..., :1, :, :] if scheme.endswith("s-rota") else body
        left, right = layout.shoulders
        spine = layout.midpoint(posed, layout.spine_top)
        base = posed[..., list(layout.spine_base), :].mean(-2)
        rotation = frame_from(posed[..., right, :] - posed[..., left, :], spine - base)
    translation = centre.copy() if scheme.startswith("f-trans") else np.zeros_like(centre)
    return np.broadcast_to(rotation, (*centre.shape, 3)).astype(joints.dtype), translation
