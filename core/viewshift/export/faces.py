"""Hiding faces. No detector is trusted: all is blurred but the tracked bodies, which covers bystanders too."""

import numpy as np

from viewshift.data.io.images import opencv
from viewshift.panels.contents import Bodies, Picture

# Lengths in torsos, from the neck to the hips.
_GIRTH, _HEAD = 0.42, 0.5
_HELD = 0.3  # from a hand, within which it may hold something
_SMALLEST_HELD = 0.085  # across, of a thing that is kept in front of a face. An eye or a row of teeth is narrower
_FACE = 0.11  # from the head's joint, within which a picture has nothing but the head
_MOST_COVERED = 0.3  # the share of that patch that a held thing may cover. More could be the face in another light
_WARM = 12  # levels by which skin's red exceeds its green and its blue
_DARK = 90  # the level below which a pixel may be hair, or skin in shadow
_CELLS = 26  # the blur keeps this many values from the top of the picture to the bottom, or fewer


def faceless(picture: Picture, frame: int, keep_held: bool = True) -> np.ndarray:
    """Give that frame with no face to be made out. Unless every person's head is located in it, it is blurred whole.

    `keep_held` spares what is held before a face. That needs the picture's other frames, in their recorded colours.
    """
    assert picture.frames is not None
    cv2 = opencv()
    pixels = picture.frames[frame]
    height, width = pixels.shape[:2]
    torsos = _torsos(picture.bodies, width, height) if picture.bodies else np.zeros(0)
    cell = torsos[torsos > 0].max(initial=7 * height / _CELLS) / 7
    coarse = cv2.resize(
        pixels, (max(round(width / cell), 1), max(round(height / cell), 1)), interpolation=cv2.INTER_AREA
    )
    blurred = cv2.resize(coarse, (width, height), interpolation=cv2.INTER_CUBIC)
    if not (picture.located and picture.bodies and frame < len(picture.bodies.points)):
        return blurred
    sharp = _below_the_heads(picture.bodies, frame, torsos, width, height)
    if not sharp.any():
        return blurred
    # The seam is softened on its sharp side only.
    share = np.clip(cv2.GaussianBlur(sharp, (0, 0), height / 80) / np.float32(127) - 1, 0, 1) * (sharp > 0)
    for person, torso in enumerate(torsos.tolist()):
        if keep_held and not picture.bodies.faint[person]:
            share = np.maximum(share, _held_before_a_face(picture, frame, person, torso))
    return (blurred + share[..., None] * (pixels.astype(np.float32) - blurred)).astype(np.uint8)


def _torsos(bodies: Bodies, width: int, height: int) -> np.ndarray:
    """Measure each person's torso in pixels, or give 0. It is over the clip: a bow shortens the spine, not the face."""
    layout = bodies.layout
    people = bodies.points * [width, height]
    spines = np.linalg.norm(layout.midpoint(people, layout.neck) - people[:, :, layout.pair("hip")].mean(2), axis=-1)
    known = [spine[np.isfinite(spine)] for spine in spines.T]
    return np.array([np.percentile(spine, 90) if len(spine) else 0 for spine in known])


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


def _held_before_a_face(picture: Picture, frame: int, person: int, torso: float) -> np.ndarray:
    """Give a mask (H, W) that is 1 on what a person holds up to their own head, such as a cup.

    Where the hand is cannot tell a cup from the face behind it. So only patches near the hand count that are wider
    than an eye and neither warm in colour nor dark, and only if this person's face is seen to be warm or dark: all of
    it in the frames where no hand is near, and most of it in this one.
    """
    assert picture.frames is not None and picture.bodies
    cv2 = opencv()
    layout = picture.bodies.layout
    height, width = picture.frames.shape[1:3]
    everyone = picture.bodies.points[: len(picture)] * [width, height]
    heads = everyone[:, :, layout.head]
    hands = everyone[:, person, layout.hands]
    from_head = np.linalg.norm(hands - heads[:, [person]], axis=-1) / torso  # (T, 2)
    raised = hands[frame, from_head[frame] < _HEAD + _HELD]
    near = np.zeros((height, width), np.uint8)
    uncovered = np.flatnonzero((from_head > _HEAD).all(1))
    if not (len(raised) and len(uncovered)):
        return near
    *usual, now = (
        _share_of_skin_and_hair(picture.frames[at], heads[at, person], _FACE * torso)
        for at in (*uncovered[:: 1 + len(uncovered) // 8], frame)
    )
    if np.median(usual) < 0.9 or now < 1 - _MOST_COVERED:
        return near
    for hand in np.round(raised).astype(int).tolist():
        cv2.circle(near, hand, round(_HELD * torso), 1, -1)
    for other in np.delete(heads[frame], person, 0):  # whose colours have not been checked
        if np.abs(other).max() < 10 * width:
            cv2.circle(near, np.round(other).astype(int).tolist(), round(1.2 * _HEAD * torso), 0, -1)
    across = max(round(_SMALLEST_HELD * torso), 3) | 1
    disc = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (across, across))
    pixels = picture.frames[frame].astype(np.int16)
    is_yellowish = pixels[..., 0] > pixels[..., 2] + 2 * _WARM  # as fair hair and overexposed skin are
    may_be_head = _is_reddish(pixels) | is_yellowish | (pixels.max(-1) < _DARK)
    patches = cv2.morphologyEx((~may_be_head).astype(np.uint8), cv2.MORPH_OPEN, disc)
    held = (patches * near).astype(np.float32)
    return np.clip(2 * cv2.GaussianBlur(held, (0, 0), torso / 60) - 1, 0, 1) * held


def _share_of_skin_and_hair(pixels: np.ndarray, head: np.ndarray, radius: float) -> float:
    """Give the share of reddish or dark pixels about a head's place (2,), or 0 if few are reddish.

    It is low in infrared, under coloured light, behind a mask, and for the back of a head, which tells nothing of skin.
    """
    left, top = np.maximum(np.round(head - radius), 0).astype(int)
    right, bottom = np.maximum(np.round(head + radius) + 1, 0).astype(int)
    face = pixels[top:bottom, left:right].astype(np.int16)
    is_skin = _is_reddish(face)
    if not face.size or is_skin.mean() < 0.25:
        return 0
    return float((is_skin | (face.max(-1) < _DARK)).mean())


def _is_reddish(pixels: np.ndarray) -> np.ndarray:
    """Tell which of the signed RGB pixels (H, W, 3) are reddish, as all skin is in white light."""
    return pixels[..., 0] > pixels[..., 1:].max(-1) + _WARM
