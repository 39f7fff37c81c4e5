"""One camera's frames, read from its files or rendered, cropped, and with the skeleton's places in them."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Literal

import numpy as np

from viewshift.clip import Clip, Modality, Skeleton
from viewshift.data.glitches import broken_frames
from viewshift.data.io import images
from viewshift.data.pictures import colour_frames as recorded_frames
from viewshift.data.pictures import depth_frames, frame_count, is_shown_mirrored
from viewshift.drawing.depth_colours import NO_DEPTH, depth_colours
from viewshift.errors import UserError
from viewshift.geometry.cameras import (
    COLOUR_SIZE,
    DEPTH_SIZE,
    Box,
    ColourMap,
    Intrinsics,
    is_colour_cameras_picture,
    is_on_depth_grid,
)
from viewshift.geometry.layouts import NTU25, convert
from viewshift.panels.contents import Bodies, LazyFrames, Picture
from viewshift.panels.original_video import is_original_video
from viewshift.progress import Progress
from viewshift.sceneflow.recorded import Recording, may_outgrow_skeleton
from viewshift.studio.mannequin import Mannequin
from viewshift.studio.render import ColourCamera
from viewshift.studio.sensor_rig import Sensor, SensorRig, crop_box
from viewshift.studio.uncompiled import cast

PictureKind = Literal["colour", "depth", "infrared"]
SIZE = 320  # of a picture's longer side
_LARGE_SIZE = 800
STREAMS: dict[Modality, str] = {
    "colour": "colour",
    "masked depth": "depth",
    "full depth": "depth",
    "infrared": "infrared",
}


@dataclass(frozen=True)
class Look:
    """How a picture is to be made."""

    kind: PictureKind
    whole: bool  # it is not cropped to the people
    large: bool = False

    def side(self, frames: int) -> int:
        """Choose the pictures' side. A long clip gets a smaller one, and takes no more memory."""
        size, most_frames = (_LARGE_SIZE, 100) if self.large else (SIZE, 300)
        return round(size * min(1, np.sqrt(most_frames / frames)))


def recorded_picture(
    clip: Clip, modality: Modality, skeleton: Skeleton | None, faint: tuple[bool, ...], look: Look, progress: Progress
) -> Picture:
    """Read the recorded pictures. `skeleton` must be in the camera's space, as it places the crop and the overlay."""
    size = DEPTH_SIZE if modality.endswith("depth") else images.picture_size(clip.files[modality])
    of_colour_camera = modality == "colour" and is_colour_cameras_picture(*size)
    whole = look.whole
    if of_colour_camera:
        size = COLOUR_SIZE
    elif is_on_depth_grid(*size):
        size = DEPTH_SIZE
    else:  # cropped or stretched, so it is not known where anything lands on it
        skeleton = None
        whole = True

    box = None
    distance = 3.0
    colour_map = ColourMap()
    if skeleton:
        bodies = skeleton.joints[skeleton.present]
        box = crop_box(bodies, skeleton.intrinsics())
        distance = np.median(bodies[..., 2])
        colour_map = skeleton.colour_map()
    if clip.has("masked depth") and (not skeleton or may_outgrow_skeleton(clip)):
        with suppress(UserError):
            recording = Recording.of(clip)
            box = recording.box
            distance = np.median(recording.depth[recording.depth > 0]) / 1000
    if box is None or whole:
        box = Box(0, 0, *size)
    elif of_colour_camera:
        box = colour_map.box(box, float(distance))

    side = look.side(frame_count(clip, modality))
    if modality.endswith("depth"):
        crops = cropped(depth_frames(clip, modality), box, size, side)
        depth = stacked(crops, progress)
        colours = _depth_table(depth[_sample(len(depth))])
        frames = np.stack([colours.take(frame, 0) for frame in depth])
    else:
        crops = cropped(recorded_frames(clip, modality), box, size, side)
        frames = stacked((crop[..., ::-1] for crop in crops), progress)
    overlay = None
    located = False
    if skeleton:
        points = skeleton.colour_pixels if of_colour_camera else skeleton.depth_pixels
        if points is not None:
            points = np.where(points.any(-1, keepdims=True), points, np.nan)  # 0, 0 stands for no pixel
            located = is_original_video(clip.files[modality]) and abs(len(frames) - skeleton.frames) <= 1
        else:  # a usual lens comes near enough for an overlay, but not to find a face by
            points = skeleton.intrinsics().project(skeleton.joints)
            points = colour_map(points, np.maximum(skeleton.joints[..., 2], 0.1)) if of_colour_camera else points
        overlay = Bodies(within(points, skeleton.present, box), skeleton.layout, faint, inferred=skeleton.inferred)
    stream = STREAMS[modality]
    return Picture(
        frames,
        caption="colour, mirrored" if modality == "colour" and is_shown_mirrored(clip) else modality,
        detail=str(clip.files[modality]),
        rendered=clip.rendered,
        bodies=overlay,
        faces=not clip.rendered and stream != "depth",
        located=located,
        stream=stream,
    )


def rendered_picture(
    skeleton: Skeleton, rig: SensorRig, sensor: Sensor, look: Look, caption: str, faint: tuple[bool, ...]
) -> Picture:
    """Render the skeleton that `rig` was made from, as one of its sensors sees it."""
    seen = rig.mannequin.seen_from(sensor.pose)
    box = Box(0, -44, 512, 468) if look.whole else crop_box(seen.bodies, sensor.intrinsics)
    intrinsics = sensor.intrinsics.cropped(box, look.side(len(seen)))
    if look.kind == "depth":
        colours = _depth_table(_rendered_depth(seen.at(_sample(len(seen))), intrinsics))
        frames = LazyFrames(len(seen), lambda at: colours.take(_rendered_depth(seen.at([at]), intrinsics)[0], 0))
    else:
        camera = ColourCamera(intrinsics, sensor.pose.inverse(), cast)
        frames = LazyFrames(len(seen), lambda at: camera.pictures(seen.at([at]))[0])
    points = within(sensor.intrinsics.project(seen.joints), seen.present, box)
    overlay = Bodies(points, NTU25, faint, inferred=_inferred_as_ntu(skeleton))
    detail = f"Rendered from the skeleton; {sensor.placed}"
    stream = "depth" if look.kind == "depth" else "colour"
    return Picture(
        frames,
        caption=caption,
        detail=detail,
        rendered=True,
        bodies=overlay,
        stream=stream,
        posed_by=rig.source_camera,
        glitches=broken_frames(skeleton),
    )


def _inferred_as_ntu(skeleton: Skeleton) -> np.ndarray | None:
    """Tell (T, P, 25) which of the mannequin's joints are made mostly from joints that the tracker inferred."""
    if skeleton.inferred is None:
        return None
    return convert(skeleton.inferred[..., None].astype(np.float32), skeleton.layout, NTU25)[..., 0] >= 0.5


def within(points: np.ndarray, present: np.ndarray, box: Box) -> np.ndarray:
    shares = (points + 0.5 - [box.left, box.top]) / [box.width, box.height]
    return np.where(present[..., None, None], shares, np.nan)


def stacked(frames: Iterable[np.ndarray], progress: Progress) -> np.ndarray:
    kept = []
    for frame in frames:
        progress("", 0, 0)  # a chance to cancel
        kept.append(np.ascontiguousarray(frame))
    return np.stack(kept)


def cropped(frames: Iterable[np.ndarray], box: Box, size: tuple[int, int], side: int) -> Iterator[np.ndarray]:
    """Cut `box` out of frames that were `size` when recorded, though users also keep them scaled down."""
    cv2 = images.opencv()
    zoom = side / max(box.width, box.height) * (1 if box.width == box.height else 1.5)
    shape = round(box.width * zoom), round(box.height * zoom)
    for frame in frames:
        height, width = frame.shape[:2]
        edges = np.array([box.left, box.top, box.right, box.bottom]) * np.tile([width / size[0], height / size[1]], 2)
        left, top, right, bottom = np.round(edges).astype(int).tolist()
        part = np.zeros((max(bottom - top, 1), max(right - left, 1), *frame.shape[2:]), frame.dtype)
        inside = frame[max(top, 0) : max(bottom, 0), max(left, 0) : max(right, 0)]
        part[max(-top, 0) :, max(-left, 0) :][: inside.shape[0], : inside.shape[1]] = inside
        yield cv2.resize(part, shape, interpolation=cv2.INTER_NEAREST if frame.ndim == 2 else cv2.INTER_AREA)


def _rendered_depth(posed: Mannequin, intrinsics: Intrinsics) -> np.ndarray:
    """Give the depth (T, H, W) of a few poses, in uint16 millimetres."""
    surface = cast(posed, intrinsics)
    return surface.image((1000 * surface.z).astype(np.uint16))


def _sample(frames: int) -> np.ndarray:
    """Choose the few frames that set a clip's scale of depth."""
    return np.arange(0, frames, 1 + frames // 8)


def _depth_table(sample: np.ndarray) -> np.ndarray:
    """Give the colour (65536, 3) of each depth in millimetres: light where near, on a scale that suits the sample."""
    near, far = np.percentile(sample[sample > 0], [1, 99]).tolist() if sample.any() else (1000, 4000)
    table = depth_colours((np.arange(2**16) - near) / max(far - near, 500))
    table[0] = NO_DEPTH
    return table
