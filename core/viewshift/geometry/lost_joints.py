"""Joints that a sensor lost in a body that it saw. Files write them as 0 0 0, which is the sensor's own place."""

import numpy as np

from viewshift.geometry.anatomy import bone_lengths
from viewshift.geometry.layout_record import Layout

_WITHIN_BODY = 0.5  # metres: every joint has another nearer than this
_STRETCH = 1.5  # times the body's longest bone


def repaired(body: np.ndarray, frames: np.ndarray, layout: Layout) -> tuple[np.ndarray, np.ndarray]:
    """A body (N, J, 3), seen in `frames` (N,), with estimates for its lost joints; and which (N, J) those are."""
    lost = _lost_in(body, layout)
    if not lost.any():
        return body, lost
    body = _hung_from_neighbours(body, frames, lost, layout)
    whole = ~lost.any(1)
    if not whole.any():
        return body, lost
    # A Kinect drags other joints towards the lost ones. Nothing in such a frame can be trusted.
    longest = bone_lengths(body, layout).max(1)
    torn = longest > _STRETCH * longest[whole].max()
    if torn.any():
        body[torn] = _interpolated(frames[torn], frames[whole], body[whole])
        lost[torn] = True
    return body, lost


def _lost_in(body: np.ndarray, layout: Layout) -> np.ndarray:
    """(N, J): which joints of a body (N, J, 3) are lost. The joint that the data was centred on is zero, not lost."""
    lost = ~np.asarray(body.any(-1))
    if not lost[:1].any():
        return lost
    distances = np.where(lost, np.inf, np.linalg.norm(body, axis=-1))
    is_at_origin = distances.min(1) < _WITHIN_BODY
    if is_at_origin[0]:
        origin = layout.centre if lost[0, layout.centre] else lost[0].argmax()
        lost[is_at_origin & np.logical_and.accumulate(lost[:, origin]), origin] = False
    return lost


def _hung_from_neighbours(body: np.ndarray, frames: np.ndarray, lost: np.ndarray, layout: Layout) -> np.ndarray:
    """The body (N, J, 3), seen in `frames` (N,), with each `lost` joint hung from a neighbour.

    The bone between the two is interpolated from the frames that have it. One that no frame has gets no length.
    """
    body = body.copy()
    placed = ~lost
    inwards = [(child, parent) for parent, child in reversed(layout.bones)]
    for anchor, joint in (*layout.bones, *inwards, *layout.bones):
        wanted = placed[:, anchor] & ~placed[:, joint]
        if not wanted.any():
            continue
        body[wanted, joint] = body[wanted, anchor]
        seen = ~lost[:, anchor] & ~lost[:, joint]
        if seen.any():
            bone = body[seen, joint] - body[seen, anchor]
            body[wanted, joint] += _interpolated(frames[wanted], frames[seen], bone)
        placed[wanted, joint] = True
    return body


def _interpolated(wanted: np.ndarray, frames: np.ndarray, values: np.ndarray) -> np.ndarray:
    """The `values` (N, ...) of `frames` at the `wanted` frames. The first and the last are held beyond the ends."""
    columns = [np.interp(wanted, frames, column) for column in values.reshape(len(frames), -1).T]
    return np.stack(columns, 1).reshape(len(wanted), *values.shape[1:])
