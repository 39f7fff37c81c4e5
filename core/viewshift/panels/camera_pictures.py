"""The row of cameras: real pictures where there are any, else the studio's, with the skeleton laid over them."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Literal

import numpy as np

from viewshift.clip import VIEWS, Clip, Modality, Skeleton
from viewshift.data.io import images
from viewshift.errors import BadFile, Unfit, UserError
from viewshift.geometry.cameras import (
    COLOUR_SIZE,
    DEPTH_SIZE,
    Box,
    ColourMap,
    is_colour_cameras_picture,
    is_on_depth_grid,
)
from viewshift.geometry.layouts import NTU25
from viewshift.panels.contents import Bodies, Cameras, Picture
from viewshift.progress import Progress, silent
from viewshift.sceneflow.recorded import Recording
from viewshift.studio.render import cast, chunks, colour_frames
from viewshift.studio.sensor_rig import Sensor, SensorRig, cameras_of, crop_box, place_sensors

Kind = Literal["colour", "depth", "infrared"]
SIZE = 320  # of a picture's longer side
_PREFERRED: dict[Kind, tuple[Modality, ...]] = {
    "colour": ("colour", "masked depth", "full depth", "infrared"),
    "depth": ("masked depth", "full depth", "colour", "infrared"),
    "infrared": ("infrared", "colour", "masked depth", "full depth"),
}
_NEAR_TO_FAR = np.array([(253, 231, 150), (94, 201, 140), (40, 140, 160), (62, 74, 150), (50, 30, 90)])


def columns(clip: Clip) -> dict[int, Clip | None]:
    """The three cameras to show, each with its clip. One that the take lacks is the studio's to stand in for."""
    recorded = {one.camera or 1: one for one in clip.take} | {clip.camera or 1: clip}
    return {camera: recorded.get(camera) for camera in cameras_of(clip)}


def can_show(clip: Clip, kind: Kind) -> bool:
    """Tell whether the clip's picture would be of that kind, recorded or rendered, and no other in its place."""
    if recorded := next(filter(clip.has, _PREFERRED[kind]), None):
        return recorded.endswith(kind)
    return kind != "infrared"


def likely_ghosts(clip: Clip, skeleton: Skeleton) -> tuple[bool, ...]:
    """For drawing only: this knows the action, which a model must not."""
    return tuple(person > 0 and clip.label in clip.dataset.solo for person in range(skeleton.people))


def camera_panels(clip: Clip, kind: Kind = "colour", whole: bool = False, progress: Progress = silent) -> Cameras:
    """With `whole`, pictures are not cropped to the people."""
    pictures: dict[int, Picture] = {}
    notes: list[str] = []
    faults: list[str] = []
    for done, (camera, own) in enumerate(columns(clip).items()):
        progress("Reading the cameras", done, 3)
        try:
            if own is None:
                pictures[camera] = _stand_in(clip, camera, kind, whole, progress)
            else:
                pictures[camera] = _recorded(own, kind, whole, notes, faults, progress)
        except UserError as error:
            pictures[camera] = Picture(message=_short(error), detail=str(error))
    if clip.note:
        notes.append(f"{clip.note[0].upper()}{clip.note[1:]}.")
    if clip.dataset.key == "nucla" and len(clip.take) > 1:
        notes.append("N-UCLA's cameras were not recorded in step.")
    return Cameras(pictures, tuple(notes), tuple(faults))


def camera_picture(clip: Clip, kind: Kind = "colour", whole: bool = False) -> Picture:
    """The clip's own camera alone."""
    return _recorded(clip, kind, whole, [], [], silent)


def _short(error: UserError) -> str:
    return f"{error.path.name}: {error.cause}" if isinstance(error, BadFile) else str(error)


def _stand_in(source: Clip, camera: int, kind: Kind, whole: bool, progress: Progress) -> Picture:
    with suppress(UserError):
        scene = place_sensors(source)
        for sensor in scene.sensors:
            if sensor.camera == camera:
                return _rendered(scene, sensor, kind, whole, "virtual camera", (), progress)
    return Picture(message="No file of this camera is in the data.")


def _recorded(clip: Clip, kind: Kind, whole: bool, notes: list[str], faults: list[str], progress: Progress) -> Picture:
    """Whatever of the clip can be shown: a bad file of one modality leaves the others."""
    skeleton, error = None, UserError(f"{clip.name} has no pictures and no skeleton")
    try:
        skeleton = clip.bodies() if clip.has("skeleton") else None
    except Unfit as lack:
        error = lack
        notes.append(f"{lack}.")
    except UserError as fault:
        error = fault
        faults.append(str(fault))
    faint = likely_ghosts(clip, skeleton) if skeleton else ()
    if skeleton and skeleton.ghosts:
        notes.append(f"{clip.camera_name}: a ghost body (a chair or a reflection) is hidden.")
    if any(faint):
        notes.append(f"{clip.camera_name}: the grey body is likely a ghost, as this action has one person.")

    placed = skeleton if skeleton and skeleton.in_camera_space and not clip.aligned else None
    for modality in filter(clip.has, _PREFERRED[kind]):
        try:
            picture = _real(clip, modality, placed, faint, whole, progress)
        except UserError as fault:
            error = fault
            faults.append(str(fault))
        else:
            if skeleton and not picture.bodies:
                cause = "it was cropped or stretched" if placed else "they were centred or turned"
                notes.append(f"{clip.camera_name}: the joints are not drawn on the picture, as {cause}.")
            return picture
    if skeleton is None:
        raise error
    scene, caption = place_sensors(clip), "" if clip.view is None else VIEWS[clip.view]
    return _rendered(scene, scene.sensors[0], kind, whole, caption, faint, progress)


def _real(
    clip: Clip, modality: Modality, skeleton: Skeleton | None, faint: tuple[bool, ...], whole: bool, progress: Progress
) -> Picture:
    """Read the recorded pictures. `skeleton` must be in the camera's space, as it places the crop and the overlay."""
    size = DEPTH_SIZE if modality.endswith("depth") else images.picture_size(clip.files[modality])
    of_colour_camera = modality == "colour" and is_colour_cameras_picture(*size)
    if of_colour_camera:
        size = COLOUR_SIZE
    elif is_on_depth_grid(*size):
        size = DEPTH_SIZE
    else:  # cropped or stretched, so it is not known where anything lands on it
        skeleton, whole = None, True

    box, distance, colour_map = None, 3.0, ColourMap()
    if skeleton:
        bodies = skeleton.joints[skeleton.present]
        box, distance, colour_map = crop_box(bodies, skeleton.lens()), np.median(bodies[..., 2]), skeleton.colour_map()
    elif clip.has("masked depth"):
        with suppress(UserError):
            recording = Recording.of(clip)
            box, distance = recording.box, np.median(recording.depth[recording.depth > 0]) / 1000
    if box is None or whole:
        box = Box(0, 0, *size)
    elif of_colour_camera:
        box = colour_map.box(box, float(distance))

    side = _side(images.frame_count(clip.files[modality]))
    if modality.endswith("depth"):
        crops = _cropped(images.depth_frames(clip.files[modality]), box, size, side)
        frames = _depth_colours(_stacked(crops, progress))
    else:
        crops = _cropped(images.colour_frames(clip.files[modality]), box, size, side)
        frames = _stacked((crop[..., ::-1] for crop in crops), progress)
    overlay, located = None, False
    if skeleton:
        points = skeleton.colour_pixels if of_colour_camera else skeleton.depth_pixels
        if points is not None:
            points = np.where(points.any(-1, keepdims=True), points, np.nan)  # 0, 0 stands for no pixel
            # Colour in the depth's shape is taken to be aligned with it, but may only have been stretched.
            located = (of_colour_camera or modality != "colour") and abs(len(frames) - skeleton.frames) <= 1
        else:  # a usual lens comes near enough for an overlay, but not to find a face by
            points = skeleton.lens().project(skeleton.joints)
            points = colour_map(points, np.maximum(skeleton.joints[..., 2], 0.1)) if of_colour_camera else points
        overlay = Bodies(_within(points, skeleton.present, box), skeleton.layout, faint)
    faces = not (clip.rendered or modality.endswith("depth"))
    return Picture(
        frames, "", modality, str(clip.files[modality]), clip.rendered, overlay, faces=faces, located=located
    )


def _rendered(
    scene: SensorRig, sensor: Sensor, kind: Kind, whole: bool, caption: str, faint: tuple[bool, ...], progress: Progress
) -> Picture:
    seen = scene.mannequin.seen_from(sensor.pose)
    box = Box(0, -44, 512, 468) if whole else crop_box(seen.bodies, sensor.lens)
    lens = sensor.lens.cropped(box, _side(len(seen)))
    if kind == "depth":
        surfaces = (cast(seen.at(frames), lens) for frames in chunks(len(seen), lens))
        depths = (depth for surface in surfaces for depth in surface.image((1000 * surface.z).astype(np.uint16)))
        frames = _depth_colours(_stacked(depths, progress))
    else:
        frames = _stacked(colour_frames(seen, lens, sensor.pose.inverse()), progress)
    points = _within(sensor.lens.project(seen.joints), seen.present, box)
    overlay = Bodies(points, NTU25, faint or (False,) * seen.present.shape[1])
    return Picture(
        frames, caption=caption, detail=f"Rendered from the skeleton; {sensor.placed}", rendered=True, bodies=overlay
    )


def _within(points: np.ndarray, present: np.ndarray, box: Box) -> np.ndarray:
    shares = (points + 0.5 - [box.left, box.top]) / [box.width, box.height]
    return np.where(present[..., None, None], shares, np.nan)


def _side(frames: int) -> int:
    """A clip longer than any of NTU's gets smaller pictures, so that they take no more memory."""
    return round(SIZE * min(1, np.sqrt(300 / frames)))


def _stacked(frames: Iterable[np.ndarray], progress: Progress) -> np.ndarray:
    kept = []
    for frame in frames:
        progress("", 0, 0)  # a chance to cancel
        kept.append(np.ascontiguousarray(frame))
    return np.stack(kept)


def _cropped(frames: Iterable[np.ndarray], box: Box, size: tuple[int, int], side: int) -> Iterator[np.ndarray]:
    """`box` of frames that were `size` when recorded; users also keep them scaled down."""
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


def _depth_colours(depth: np.ndarray) -> np.ndarray:
    """Millimetres (T, H, W) uint16 -> RGB, light where near, on one scale for the clip."""
    sample = depth[:: 1 + len(depth) // 8]
    near, far = np.percentile(sample[sample > 0], [1, 99]).tolist() if sample.any() else (1000, 4000)
    stops = np.linspace(near, max(far, near + 500), len(_NEAR_TO_FAR))
    table = np.stack([np.interp(np.arange(2**16), stops, channel) for channel in _NEAR_TO_FAR.T], -1).astype(np.uint8)
    table[0] = 16, 17, 21
    return np.stack([table[frame] for frame in depth])
