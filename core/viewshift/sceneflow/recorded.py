"""The people in a clip's depth files, cropped to one square for the whole clip."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import reduce

import numpy as np

from viewshift.clip import Clip, Modality, Skeleton
from viewshift.data import pictures
from viewshift.data.glitches import broken_frames
from viewshift.data.io import images
from viewshift.errors import Unfit, UserError
from viewshift.geometry.cameras import Box, Intrinsics
from viewshift.sceneflow.true_flow import floor_depth
from viewshift.studio.sensor_rig import crop_box

_REACH = 0.7  # metres from a broken skeleton's joints, within which depth is taken for its person
_FEWEST_OUTSIDE = 50  # pixels of a clip, below which they are specks, and enlarge no crop


def has_depth(clip: Clip) -> bool:
    """Whether the person can be had without the room: that is what the models are trained on.

    N-UCLA's depth often comes without skeletons, and is then used with the room in it.
    """
    usable = clip.has("skeleton") or clip.dataset.depth_may_keep_room
    return clip.has("masked depth") or (clip.has("full depth") and usable)


def has_real_depth(clip: Clip) -> bool:
    """Whether a sensor recorded the clip's depth, and not the studio."""
    return has_depth(clip) and not clip.rendered


def depth_kind(clip: Clip) -> Modality:
    if not has_depth(clip):
        raise Unfit(f"{clip.name} has no masked depth, nor full depth with a skeleton to cut the person out")
    return "masked depth" if clip.has("masked depth") else "full depth"


@dataclass(frozen=True, eq=False)
class Recording:
    """A clip's real depth, without the room, cropped to one square about its people."""

    depth: np.ndarray  # (T, S, S) uint16 millimetres: the pixels of `box`
    box: Box
    intrinsics: Intrinsics  # of the whole picture
    enlarged: bool = False  # the box is larger than the skeleton asks for

    @staticmethod
    def of(clip: Clip) -> "Recording":
        kind = depth_kind(clip)
        needs_cutting_out = kind == "full depth" and clip.has("skeleton")
        try:
            skeleton = clip.bodies()
        except UserError:
            if needs_cutting_out:
                raise
            skeleton = None
        if skeleton:
            box = crop_box(skeleton.joints[skeleton.present], skeleton.intrinsics())
            intrinsics = skeleton.intrinsics()
        else:
            ever = np.argwhere(reduce(np.maximum, pictures.depth_frames(clip, kind)))[:, ::-1]
            box = Box.around(ever if len(ever) else np.zeros(2), 8)
            intrinsics = Intrinsics()
        larger = None
        if skeleton and may_outgrow_skeleton(clip):
            larger = _larger_box(box, np.stack(list(pictures.depth_frames(clip, kind))), skeleton)
            box = larger or box
        crops: Iterable[np.ndarray] = (
            box.sample(z[None], int(box.width))[0] for z in pictures.depth_frames(clip, kind)
        )
        if skeleton and needs_cutting_out:
            crops = _cut_out(crops, skeleton, intrinsics.cropped(box, int(box.width)))
        depth = np.stack([_without_specks(crop) for crop in crops])
        if not depth.any():
            raise Unfit(f"{clip.name} has nobody in its depth frames")
        return Recording(depth, box, intrinsics, enlarged=larger is not None)


def may_outgrow_skeleton(clip: Clip) -> bool:
    """Tell whether the clip's tracker broke, so that its masked depth may show more of the people than its joints."""
    try:
        return clip.has("masked depth") and bool(broken_frames(clip.bodies()).any())
    except UserError:
        return False


def _larger_box(box: Box, depth: np.ndarray, skeleton: Skeleton) -> Box | None:
    """Give a box that also holds what masked depth (T, H, W) shows about the joints, if this one cuts it off."""
    lens = replace(skeleton.intrinsics(), width=depth.shape[2], height=depth.shape[1])
    joints = skeleton.joints[skeleton.present].reshape(-1, 3)
    frames, rows, columns = np.nonzero((depth > 0) & (depth < 1000 * floor_depth(depth, lens)))
    points = lens.rays()[rows, columns] * depth[frames, rows, columns, None] / np.float32(1000)
    is_near = ((points > joints.min(0) - _REACH) & (points < joints.max(0) + _REACH)).all(1)
    pixels = np.column_stack([columns, rows])[is_near]
    corners = np.array([[box.left, box.top], [box.right - 1, box.bottom - 1]])
    outside = pixels[((pixels < corners[0]) | (pixels > corners[1])).any(1)]
    return Box.around(np.vstack([corners, outside]), 2) if len(outside) >= _FEWEST_OUTSIDE else None


def _without_specks(depth: np.ndarray) -> np.ndarray:
    """Fill lone pixels that have no data: their flicker looks like motion."""
    cv2 = images.opencv()
    around = cv2.boxFilter((depth > 0).view(np.uint8), -1, (3, 3), normalize=False, borderType=cv2.BORDER_REPLICATE)
    return np.where((depth == 0) & (around > 4), cv2.dilate(depth, None), depth)


def _cut_out(frames: Iterable[np.ndarray], skeleton: Skeleton, intrinsics: Intrinsics) -> Iterator[np.ndarray]:
    """Keep the depth that is near a bone."""
    rays = intrinsics.rays()
    bones = np.array(skeleton.layout.bones)
    for frame, joints, present in zip(frames, skeleton.joints, skeleton.present, strict=False):
        masked = np.zeros_like(frame)
        points = rays * (frame[..., None] / np.float32(1000))
        for body in joints[present]:
            landmarks = np.concatenate([body, body[bones].mean(1)])
            rows, columns = np.nonzero(((points > body.min(0) - 0.2) & (points < body.max(0) + 0.2)).all(-1))
            near = sum(np.square(points[rows, columns, i, None] - landmarks[:, i]) for i in range(3)) < 0.2**2
            rows = rows[np.any(near, 1)]
            columns = columns[np.any(near, 1)]
            masked[rows, columns] = frame[rows, columns]
        yield masked
