"""Laying a clip's colour frames over its depth.

The map is fitted to the clip's skeleton. Without one it comes from another clip of the same setup and camera, and
failing that it is the one fitted to NTU's setup 1, camera 3. Colour in the depth's shape, 512x424 at any scale, is
taken as aligned already; any shape but that and 16:9 is refused. So are colour and depth that differ in length by over
two frames.
"""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import numpy as np

from viewshift.clip import Clip
from viewshift.data.io import images
from viewshift.errors import BadFile, UserError
from viewshift.geometry.cameras import (
    COLOUR_SIZE,
    DEPTH_SIZE,
    Box,
    ColourMap,
    is_colour_cameras_picture,
    is_on_depth_grid,
)

DEFAULT = "the default registration, fitted to NTU's setup 1, camera 3"
_SPARE_FRAMES = 2  # by which a video and its depth may differ
_SAME_PIXEL = ColourMap(np.eye(4, 2))


def fitted(clip: Clip) -> ColourMap | None:
    """Fit the map from depth to colour to a clip's joints, or give None if it lacks their pixels."""
    with suppress(UserError):
        fit = clip.bodies().colour_map()
        return None if np.array_equal(fit.weights, ColourMap().weights) else fit
    return None


def borrowed(clip: Clip) -> tuple[ColourMap, str]:
    """Take the colour map of another clip of the same sensor and setup, else the default, and say which."""
    for name in sorted(clip.neighbours):
        for other in clip.neighbours[name]:
            if other.camera == clip.camera and other.has("skeleton"):
                fit = fitted(other)
                if fit:
                    return fit, f"the skeleton of {other.name}"
    return ColourMap(), DEFAULT


def registered(video: Path, depth: np.ndarray, box: Box, colour_map: ColourMap) -> Iterator[np.ndarray]:
    """A (S, S, 3) picture in OpenCV's order for each frame of `depth`, the (T, S, S) millimetres that `box` holds."""
    count = images.frame_count(video)
    if abs(count - len(depth)) > _SPARE_FRAMES:
        raise BadFile(video, f"has {count} frames and its depth {len(depth)}, so they cannot be paired")
    width, height = images.picture_size(video)
    is_aligned = is_on_depth_grid(width, height)
    if is_aligned:
        colour_map = _SAME_PIXEL
    elif not is_colour_cameras_picture(width, height):
        shapes = "neither the colour camera's 1920x1080 nor the depth's 512x424"
        raise BadFile(video, f"has {width}x{height} pixels, the shape of {shapes}, so it cannot be laid over the depth")
    mapped_width = DEPTH_SIZE[0] if is_aligned else COLOUR_SIZE[0]
    cv2 = images.opencv()
    steps = np.arange(depth.shape[1])
    grid = np.stack(np.meshgrid(box.left + steps, box.top + steps), -1)
    far = colour_map(grid, np.array(np.inf)).astype(np.float32)
    parallax = (1000 * colour_map.weights[3]).astype(np.float32)
    # A black background would weaken the motion that is found, so holes look at the person's distance.
    distance = np.float32(np.median([np.median(z[z > 0]) for z in depth if z.any()]))
    for z, frame in zip(depth, images.colour_frames(video), strict=False):
        nearness = 1 / np.where(z > 0, z, distance)
        zoom = frame.shape[1] / mapped_width
        x, y = ((far[..., axis] + parallax[axis] * nearness + 0.5) * zoom - 0.5 for axis in (0, 1))
        left, right = _reach(x, frame.shape[1])
        top, bottom = _reach(y, frame.shape[0])
        part = frame[top:bottom, left:right]
        if not is_aligned:  # the colour camera has three pixels to each of the depth's
            part = cv2.blur(part, (3, 3))
        yield cv2.remap(part, x - left, y - top, cv2.INTER_LINEAR)


def _reach(places: np.ndarray, size: int) -> tuple[int, int]:
    """The rows or columns that are worth blurring."""
    first = int(np.clip(places.min() - 2, 0, size - 1))
    return first, int(np.clip(places.max() + 4, first + 1, size))
