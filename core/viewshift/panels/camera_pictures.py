"""The row of cameras: real pictures where there are any, else the studio's, with the skeleton laid over them."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Literal

import numpy as np

from viewshift.clip import VIEWS, Clip, Modality, Skeleton
from viewshift.data.io import images
from viewshift.data.pictures import colour_frames as recorded_frames
from viewshift.data.pictures import depth_frames, frame_count, has_users_video, is_shown_mirrored
from viewshift.drawing.depth_colours import depth_colours
from viewshift.errors import BadFile, Unfit, UserError
from viewshift.geometry.cameras import (
    COLOUR_SIZE,
    DEPTH_SIZE,
    Box,
    ColourMap,
    is_colour_cameras_picture,
    is_on_depth_grid,
)
from viewshift.geometry.layouts import NTU25, convert
from viewshift.panels.contents import Bodies, Cameras, Picture
from viewshift.progress import Progress, silent
from viewshift.sceneflow.recorded import Recording
from viewshift.studio.render import chunks, colour_frames
from viewshift.studio.sensor_rig import Sensor, SensorRig, cameras_of, crop_box, place_sensors
from viewshift.studio.uncompiled import cast

PictureKind = Literal["colour", "depth", "infrared"]
SIZE = 320  # of a picture's longer side
_LARGE_SIZE = 800
NO_CAMERA = "Another camera needs its own files, or a skeleton to render it from."
_PREFERRED: dict[PictureKind, tuple[Modality, ...]] = {
    "colour": ("colour", "masked depth", "full depth", "infrared"),
    "depth": ("masked depth", "full depth", "colour", "infrared"),
    "infrared": ("infrared", "colour", "masked depth", "full depth"),
}
_STREAMS: dict[Modality, str] = {
    "colour": "colour",
    "masked depth": "depth",
    "full depth": "depth",
    "infrared": "infrared",
}


@dataclass(frozen=True)
class _Look:
    """How a picture is to be made."""

    kind: PictureKind
    whole: bool  # it is not cropped to the people
    large: bool = False

    def side(self, frames: int) -> int:
        """Choose the pictures' side. A long clip gets a smaller one, and takes no more memory."""
        size, most_frames = (_LARGE_SIZE, 100) if self.large else (SIZE, 300)
        return round(size * min(1, np.sqrt(most_frames / frames)))


def columns(clip: Clip) -> dict[int, Clip | None]:
    """List the three cameras to show, each with its clip. One that the take lacks is the studio's to stand in for."""
    recorded = {one.camera or 1: one for one in clip.take} | {clip.camera or 1: clip}
    return {camera: recorded.get(camera) for camera in cameras_of(clip)}


def can_show(clip: Clip, kind: PictureKind) -> bool:
    """Tell whether the clip's picture would be of that kind, recorded or rendered, and no other in its place."""
    if recorded := next(filter(clip.has, _PREFERRED[kind]), None):
        return recorded.endswith(kind)
    return kind != "infrared"


def likely_ghosts(clip: Clip, skeleton: Skeleton) -> tuple[bool, ...]:
    """Tell which people are a second body in a solo action. For drawing only: no model may know the action."""
    return tuple(person > 0 and clip.label in clip.dataset.solo for person in range(skeleton.people))


def camera_panels(
    clip: Clip, kind: PictureKind = "colour", whole: bool = False, progress: Progress = silent
) -> Cameras:
    """Make the picture of each of the take's cameras. With `whole`, they are not cropped to the people.

    A camera with no pictures is rendered from the clip's skeleton, as its flow is, so that a column shows one pose.
    """
    pictures: dict[int, Picture] = {}
    notes: list[str] = []
    faults: list[str] = []
    for done, camera in enumerate(columns(clip)):
        progress("Reading the cameras", done, 3)
        pictures[camera] = _column(clip, camera, _Look(kind, whole), notes, faults, progress)
    if clip.note:
        notes.append(f"{clip.note[0].upper()}{clip.note[1:]}.")
    if not clip.dataset.cameras_in_step and len(clip.take) > 1:
        notes.append(f"{clip.dataset.title}'s cameras were not recorded in step.")
    return Cameras(pictures, tuple(notes), tuple(faults))


def camera_picture(clip: Clip, kind: PictureKind = "colour", whole: bool = False) -> Picture:
    """Make the picture of the clip's own camera alone."""
    return _recorded(clip, _Look(kind, whole), [], [], silent)


def large_picture(clip: Clip, camera: int, kind: PictureKind, whole: bool, progress: Progress = silent) -> Picture:
    """Make one of the pictures of `camera_panels` again, with enough pixels to fill the window."""
    return _column(clip, camera, _Look(kind, whole, large=True), [], [], progress)


def unfilled(clip: Clip, message: str) -> dict[int, Picture]:
    """Put a message in each camera's column. One that nothing could fill says that instead."""
    return {
        camera: Picture(message=NO_CAMERA if own is None and not clip.has("skeleton") else message)
        for camera, own in columns(clip).items()
    }


def _column(source: Clip, camera: int, look: _Look, notes: list[str], faults: list[str], progress: Progress) -> Picture:
    """Make the picture of one camera of the source's take, and add to `notes` and `faults`."""
    own = columns(source)[camera]
    if own is None:
        return _stand_in(source, camera, look, progress) or Picture(message=NO_CAMERA)
    try:
        if own is not source and not any(map(own.has, _STREAMS)):
            stand_in = _stand_in(source, camera, look, progress)
            if stand_in:
                _reported_skeleton(own, notes, faults)  # other panels use it, and leave it to this row to report on it
                return stand_in
        return _recorded(own, look, notes, faults, progress)
    except UserError as error:
        return Picture(message=_short(error), detail=str(error))


def _short(error: UserError) -> str:
    return f"{error.path.name}: {error.cause}" if isinstance(error, BadFile) else str(error)


def _stand_in(source: Clip, camera: int, look: _Look, progress: Progress) -> Picture | None:
    """Render the source's skeleton from the place of another camera, if the source has one that can be rendered."""
    with suppress(UserError):
        rig = place_sensors(source)
        for sensor in rig.sensors:
            if sensor.camera == camera:
                caption = f"skeleton of {source.camera_name}"
                skeleton = source.bodies()
                return _rendered(skeleton, rig, sensor, look, caption, likely_ghosts(source, skeleton), progress)
    return None


def _reported_skeleton(clip: Clip, notes: list[str], faults: list[str]) -> Skeleton | None:
    """Read the clip's skeleton if it has one, and add to `notes` and `faults`. An error is added, and then raised."""
    if not clip.has("skeleton"):
        return None
    try:
        skeleton = clip.bodies()
    except Unfit as lack:
        notes.append(f"{lack}.")
        raise
    except UserError as fault:
        faults.append(str(fault))
        raise
    if skeleton.taken:
        notes.append(f"Read as {skeleton.taken}.")
    if skeleton.ghosts:
        notes.append(f"{clip.camera_name}: a ghost body (a chair or a reflection) is hidden.")
    if any(likely_ghosts(clip, skeleton)):
        notes.append(f"{clip.camera_name}: the grey body is likely a ghost, as this action has one person.")
    return skeleton


def _recorded(clip: Clip, look: _Look, notes: list[str], faults: list[str], progress: Progress) -> Picture:
    """Show whatever of the clip can be shown, and add to `notes` and `faults`. One bad file leaves the others."""
    skeleton = None
    error = UserError(f"{clip.name} has no pictures and no skeleton")
    try:
        skeleton = _reported_skeleton(clip, notes, faults)
    except UserError as fault:
        error = fault
    faint = likely_ghosts(clip, skeleton) if skeleton else ()

    placed = skeleton if skeleton and skeleton.in_camera_space and not clip.aligned else None
    if skeleton and has_users_video(clip) and not _has_pixels_in_video(clip, skeleton):
        placed = None
    for modality in filter(clip.has, _PREFERRED[look.kind]):
        try:
            picture = _real(clip, modality, placed, faint, look, progress)
        except UserError as fault:
            error = fault
            faults.append(str(fault))
        else:
            if skeleton and not picture.bodies:
                cause = "it was cropped or stretched" if placed else "they were centred or turned"
                if has_users_video(clip):
                    cause = "their places in it are not known"
                notes.append(f"{clip.camera_name}: the joints are not drawn on the picture, as {cause}.")
            return picture
    if skeleton is None:
        raise error
    rig = place_sensors(clip)
    caption = "" if clip.view is None else VIEWS[clip.view]
    return _rendered(skeleton, rig, rig.sensors[0], look, caption, faint, progress)


def _has_pixels_in_video(clip: Clip, skeleton: Skeleton) -> bool:
    """Tell whether a user's skeleton says where its joints are in the video beside it. No usual lens can stand in."""
    if skeleton.colour_pixels is None or not np.nan_to_num(skeleton.colour_pixels).any():
        return False
    try:
        video = clip.files["colour"]
        is_frame_for_frame = abs(images.frame_count(video) - skeleton.frames) <= 1
        return is_frame_for_frame and is_colour_cameras_picture(*images.picture_size(video))
    except UserError:  # which reading its pictures reports
        return False


def _real(
    clip: Clip, modality: Modality, skeleton: Skeleton | None, faint: tuple[bool, ...], look: _Look, progress: Progress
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
    elif clip.has("masked depth"):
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
        crops = _cropped(depth_frames(clip, modality), box, size, side)
        frames = _depth_pictures(_stacked(crops, progress))
    else:
        crops = _cropped(recorded_frames(clip, modality), box, size, side)
        frames = _stacked((crop[..., ::-1] for crop in crops), progress)
    overlay = None
    located = False
    if skeleton:
        points = skeleton.colour_pixels if of_colour_camera else skeleton.depth_pixels
        if points is not None:
            points = np.where(points.any(-1, keepdims=True), points, np.nan)  # 0, 0 stands for no pixel
            # Colour in the depth's shape is taken to be aligned with it, but may only have been stretched.
            located = (of_colour_camera or modality != "colour") and abs(len(frames) - skeleton.frames) <= 1
        else:  # a usual lens comes near enough for an overlay, but not to find a face by
            points = skeleton.intrinsics().project(skeleton.joints)
            points = colour_map(points, np.maximum(skeleton.joints[..., 2], 0.1)) if of_colour_camera else points
        overlay = Bodies(_within(points, skeleton.present, box), skeleton.layout, faint, inferred=skeleton.inferred)
    stream = _STREAMS[modality]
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


def _rendered(
    skeleton: Skeleton,
    rig: SensorRig,
    sensor: Sensor,
    look: _Look,
    caption: str,
    faint: tuple[bool, ...],
    progress: Progress,
) -> Picture:
    """Render the skeleton that `rig` was made from, as one of its sensors sees it."""
    seen = rig.mannequin.seen_from(sensor.pose)
    box = Box(0, -44, 512, 468) if look.whole else crop_box(seen.bodies, sensor.intrinsics)
    intrinsics = sensor.intrinsics.cropped(box, look.side(len(seen)))
    if look.kind == "depth":
        surfaces = (cast(seen.at(frames), intrinsics) for frames in chunks(len(seen), intrinsics))
        depths = (depth for surface in surfaces for depth in surface.image((1000 * surface.z).astype(np.uint16)))
        frames = _depth_pictures(_stacked(depths, progress))
    else:
        frames = _stacked(colour_frames(seen, intrinsics, sensor.pose.inverse(), cast), progress)
    points = _within(sensor.intrinsics.project(seen.joints), seen.present, box)
    overlay = Bodies(points, NTU25, faint, inferred=_inferred_as_ntu(skeleton))
    detail = f"Rendered from the skeleton; {sensor.placed}"
    stream = "depth" if look.kind == "depth" else "colour"
    return Picture(
        frames, caption=caption, detail=detail, rendered=True, bodies=overlay, stream=stream, posed_by=rig.source_camera
    )


def _inferred_as_ntu(skeleton: Skeleton) -> np.ndarray | None:
    """Tell (T, P, 25) which of the mannequin's joints are made mostly from joints that the tracker inferred."""
    if skeleton.inferred is None:
        return None
    return convert(skeleton.inferred[..., None].astype(np.float32), skeleton.layout, NTU25)[..., 0] >= 0.5


def _within(points: np.ndarray, present: np.ndarray, box: Box) -> np.ndarray:
    shares = (points + 0.5 - [box.left, box.top]) / [box.width, box.height]
    return np.where(present[..., None, None], shares, np.nan)


def _stacked(frames: Iterable[np.ndarray], progress: Progress) -> np.ndarray:
    kept = []
    for frame in frames:
        progress("", 0, 0)  # a chance to cancel
        kept.append(np.ascontiguousarray(frame))
    return np.stack(kept)


def _cropped(frames: Iterable[np.ndarray], box: Box, size: tuple[int, int], side: int) -> Iterator[np.ndarray]:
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


def _depth_pictures(depth: np.ndarray) -> np.ndarray:
    """Colour depth (T, H, W) in uint16 millimetres: light where near, on one scale for the clip."""
    sample = depth[:: 1 + len(depth) // 8]
    near, far = np.percentile(sample[sample > 0], [1, 99]).tolist() if sample.any() else (1000, 4000)
    table = depth_colours((np.arange(2**16) - near) / max(far - near, 500))
    table[0] = 16, 17, 21
    return np.stack([table[frame] for frame in depth])
