"""Hiding faces. No detector is trusted: all is blurred but the tracked bodies, which covers bystanders too.

A body that was estimated from video stays sharp only in the frames where its head is sure and nobody else may be.
"""

import numpy as np

from viewshift.data.io.images import opencv
from viewshift.panels.contents import Bodies, Picture
from viewshift.panels.video_picture import VideoPicture

# Lengths in torsos, from the neck to the hips.
_GIRTH, _HEAD = 0.42, 0.5
_CELLS = 26  # the blur keeps this many values from the top of the picture to the bottom, or fewer
_CELLS_IF_UNSURE = 10  # across a plain video, in which a face that was not found may fill the picture
_TORSO_IN_FACES = 3.3  # a face measures from ear to ear, or from ear to nose


def faceless(picture: Picture, frame: int) -> np.ndarray:
    """Give that frame with no face to be made out. Unless every person's head is located, it is blurred whole."""
    assert picture.frames is not None
    cv2 = opencv()
    pixels = picture.frames[frame]
    height, width = pixels.shape[:2]
    torsos = _torsos(picture.bodies, frame, width, height) if picture.bodies else np.zeros(0)
    cell = torsos[torsos > 0].max(initial=7 * height / _CELLS) / 7
    is_located = picture.located
    if isinstance(picture, VideoPicture):
        is_located = picture.has_only_placed_face(frame)
        cell = cell if is_located else max(cell, min(width, height) / _CELLS_IF_UNSURE)
    coarse = cv2.resize(
        pixels, (max(round(width / cell), 1), max(round(height / cell), 1)), interpolation=cv2.INTER_AREA
    )
    blurred = cv2.resize(coarse, (width, height), interpolation=cv2.INTER_CUBIC)
    if not (is_located and picture.bodies and frame < len(picture.bodies.points)):
        return blurred
    sharp = _below_the_heads(picture.bodies, frame, torsos, width, height)
    if not sharp.any():
        return blurred
    # The seam is softened on its sharp side only.
    share = np.clip(cv2.GaussianBlur(sharp, (0, 0), height / 80) / np.float32(127) - 1, 0, 1) * (sharp > 0)
    return (blurred + share[..., None] * (pixels.astype(np.float32) - blurred)).astype(np.uint8)


def _torsos(bodies: Bodies, frame: int, width: int, height: int) -> np.ndarray:
    """Measure each person's torso in pixels, or give 0. It is over the clip: a bow shortens the spine, not the face.

    Where a layout has a face, the torso is at least as long as suits that in this frame, for someone who comes close.
    """
    layout = bodies.layout
    people = bodies.points * [width, height]
    spines = np.linalg.norm(layout.midpoint(people, layout.neck) - people[:, :, layout.pair("hip")].mean(2), axis=-1)
    known = [spine[np.isfinite(spine)] for spine in spines.T]
    torsos = np.array([np.percentile(spine, 90) if len(spine) else 0 for spine in known])
    if "left ear" not in layout.joints or frame >= len(people):
        return torsos
    face = people[frame][:, [layout.head, *layout.pair("ear")]]
    return np.fmax(torsos, _TORSO_IN_FACES * np.linalg.norm(face - np.roll(face, 1, 1), axis=-1).max(1))


def _below_the_heads(bodies: Bodies, frame: int, torsos: np.ndarray, width: int, height: int) -> np.ndarray:
    """Give a mask (H, W) that is 255 on the bodies, but not on any head. It is empty if someone cannot be located."""
    cv2 = opencv()
    layout = bodies.layout
    sharp = np.zeros((height, width), np.uint8)
    heads = []
    for joints, torso, faint in zip(bodies.points[frame] * [width, height], torsos, bodies.faint, strict=True):
        if not (torso > 0 and np.isfinite(joints).all() and np.abs(joints).max() < 10 * width):
            if faint:
                continue
            return np.zeros_like(sharp)
        points = np.round(joints).astype(np.int32)
        heads.append((points[layout.head].tolist(), round(_HEAD * torso)))  # a ghost may be a person
        if not faint:
            cv2.polylines(sharp, list(points[np.array(layout.bones)]), False, 255, 1 + round(2 * _GIRTH * torso))
    for centre, radius in heads:  # last, as one person's arm may cross another's face
        cv2.circle(sharp, centre, radius, 0, -1)
    return sharp
