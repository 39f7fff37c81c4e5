"""A clip's recorded pictures, whichever format its data set keeps them in."""

from collections.abc import Iterator
from functools import cache
from pathlib import Path

import numpy as np

from viewshift.clip import Clip, DepthFormat, Modality
from viewshift.data.formats import video
from viewshift.data.io import images
from viewshift.data.io.images import MAX_FRAMES
from viewshift.data.limits import check_frames
from viewshift.errors import BadFile, UserError
from viewshift.geometry.cameras import Intrinsics

_END_SECONDS = 0.15  # a video and a skeleton that end within this of each other are taken to be equally long


def frame_count(clip: Clip, modality: Modality) -> int:
    """Tell how many frames a clip's colour, infrared or depth says that it has, without decoding them."""
    if modality.endswith("depth"):
        return _depth_format(clip).count_frames(clip.files[modality])
    if source := video.source_of(clip):
        return source.frames()
    if modality == "colour" and has_users_video(clip):
        return len(_frames_in_step(clip))
    return images.frame_count(clip.files[modality])


def has_users_video(clip: Clip) -> bool:
    """Whether a clip's colour is a video beside the user's own skeleton, whose lens and frame rate may be any."""
    if not clip.has("colour"):
        return False
    return clip.dataset.is_users_own or (clip.source is not None and clip.files["colour"].stem.upper() == clip.name)


def colour_frames(clip: Clip, modality: Modality) -> Iterator[np.ndarray]:
    """Read a clip's colour or infrared as (H, W, 3) uint8 blue, green and red, a picture for each skeleton frame."""
    if source := video.source_of(clip):
        yield from (frame if source.is_mirrored else images.opencv().flip(frame, 1) for _, frame in source.pictures())
        return
    frames = images.colour_frames(clip.files[modality])
    if modality != "colour" or not has_users_video(clip):
        yield from frames
        return
    repeats = np.bincount(_frames_in_step(clip))
    is_mirrored = is_shown_mirrored(clip)
    for count, frame in zip(repeats, frames, strict=False):
        yield from [images.opencv().flip(frame, 1) if is_mirrored else frame] * count


def is_shown_mirrored(clip: Clip) -> bool:
    """Whether a user's video is mirrored to agree with its skeleton. Views show people as a Kinect's video does."""
    if source := video.source_of(clip):
        return not source.is_mirrored
    try:
        return has_users_video(clip) and clip.skeleton().is_x_reversed
    except UserError:  # which is reported as the skeleton's fault
        return False


def _frames_in_step(clip: Clip) -> np.ndarray:
    """For each moment of the skeleton's clock until the video ends, find the video's frame. They start together.

    A video with as many frames as the skeleton is what that was estimated from, whatever rate either claims.
    """
    path = clip.files["colour"]
    recorded = images.frame_count(path)
    try:
        frames = clip.skeleton().frames
    except UserError:  # which is reported as the skeleton's fault
        return np.arange(recorded)
    if abs(recorded - frames) <= 1:
        return np.arange(min(recorded, frames))
    step = images.frame_rate(path) / clip.dataset.fps
    count = max(round(recorded / step), 1)
    if abs(count - frames) <= _END_SECONDS * clip.dataset.fps:
        count = frames
    check_frames(path, count, most=MAX_FRAMES)
    return (np.arange(count) * step).round().astype(int).clip(max=recorded - 1)


def depth_frames(clip: Clip, modality: Modality) -> Iterator[np.ndarray]:
    """Read a clip's masked or full depth as (424, 512) uint16 millimetres, 0 where there is no data.

    Another sensor's depth is resampled to the grid of NTU's, so a skeleton's `intrinsics()` describe every such frame.
    """
    path = clip.files[modality]
    depth_format = _depth_format(clip)
    frames = depth_format.read_frames(path)
    if depth_format.intrinsics == Intrinsics():
        return frames
    return (_on_ntu_grid(path, frame, depth_format.intrinsics) for frame in frames)


def _depth_format(clip: Clip) -> DepthFormat:
    return clip.dataset.depth_format or images.depth_pictures(Intrinsics())


def _on_ntu_grid(path: Path, frame: np.ndarray, intrinsics: Intrinsics) -> np.ndarray:
    """Take the nearest pixel. That loses nothing of the first Kinect, which sees less than NTU's, in fewer pixels."""
    sample = frame[::4, ::4]
    seen = sample[sample > 0]
    if len(seen) > 100 and not 300 <= np.median(seen) <= 8000:
        raise BadFile(path, f"its depth is not in millimetres: the median is {np.median(seen):.0f}")
    return np.pad(frame, 1).take(_nearest_pixels(intrinsics))


@cache
def _nearest_pixels(intrinsics: Intrinsics) -> np.ndarray:
    """For each pixel of NTU's grid, find its index in a sensor's flattened picture with a border of one pixel."""
    nearest = intrinsics.project(Intrinsics().rays()).round().astype(int) + 1
    rows = nearest[..., 1].clip(0, intrinsics.height + 1)
    columns = nearest[..., 0].clip(0, intrinsics.width + 1)
    return rows * (intrinsics.width + 2) + columns
