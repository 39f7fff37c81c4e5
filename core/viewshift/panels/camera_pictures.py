"""The row of cameras: which picture each one shows, real or the studio's, and what must be said of it."""

from contextlib import suppress

import numpy as np

from viewshift.clip import VIEWS, Clip, Modality, Skeleton
from viewshift.data.formats import video
from viewshift.data.io import images
from viewshift.data.pictures import has_users_video
from viewshift.errors import BadFile, Unfit, UserError
from viewshift.geometry.cameras import (
    is_colour_cameras_picture,
)
from viewshift.panels.contents import Cameras, Picture, Shareable
from viewshift.panels.picture_frames import STREAMS, Look, PictureKind, recorded_picture, rendered_picture
from viewshift.panels.video_picture import video_picture
from viewshift.progress import Progress, silent
from viewshift.sceneflow.recorded import has_real_depth
from viewshift.studio.sensor_rig import cameras_of, place_sensors

NO_CAMERA = Shareable("Another camera needs its own files, or a skeleton to render it from.")
_PREFERRED: dict[PictureKind, tuple[Modality, ...]] = {
    "colour": ("colour", "masked depth", "full depth", "infrared"),
    "depth": ("masked depth", "full depth", "colour", "infrared"),
    "infrared": ("infrared", "colour", "masked depth", "full depth"),
}


def columns(clip: Clip, every_camera: bool = False) -> dict[int, Clip | None]:
    """List the cameras to show, each with its clip. One that the take lacks is the studio's to stand in for.

    There are three, but beside two that have real depth no third is made up, unless `every_camera` is wanted.
    """
    recorded = {one.camera or 1: one for one in clip.take} | {clip.camera or 1: clip}
    cameras = cameras_of(clip)
    if not every_camera and has_real_pair(clip):
        cameras = [camera for camera in cameras if camera in recorded and any(map(recorded[camera].has, STREAMS))]
    return {camera: recorded.get(camera) for camera in cameras}


def has_real_pair(clip: Clip) -> bool:
    """Tell whether the clip and another camera of its take have real depth."""
    return has_real_depth(clip) and any(has_real_depth(one) and one.camera != clip.camera for one in clip.take)


def can_show(clip: Clip, kind: PictureKind) -> bool:
    """Tell whether the clip's picture would be of that kind, recorded or rendered, and no other in its place."""
    if recorded := next(filter(clip.has, _PREFERRED[kind]), None):
        return recorded.endswith(kind)
    return kind != "infrared"


def likely_ghosts(clip: Clip, skeleton: Skeleton) -> tuple[bool, ...]:
    """Tell which people are a second body in a solo action. For drawing only: no model may know the action."""
    return tuple(person > 0 and clip.label in clip.dataset.solo for person in range(skeleton.people))


def camera_panels(
    clip: Clip,
    kind: PictureKind = "colour",
    whole: bool = False,
    progress: Progress = silent,
    every_camera: bool = False,
) -> Cameras:
    """Make the picture of each of the take's cameras. With `whole`, they are not cropped to the people.

    A camera with no pictures is rendered from the clip's skeleton, as its flow is, so that a column shows one pose.
    """
    pictures: dict[int, Picture] = {}
    notes: list[str] = []
    faults: list[str] = []
    for done, camera in enumerate(columns(clip, every_camera)):
        progress("Reading the cameras", done, 3)
        pictures[camera] = _column(clip, camera, Look(kind, whole), notes, faults, progress)
    if clip.note:
        notes.append(f"{clip.note[0].upper()}{clip.note[1:]}.")
    if not clip.dataset.cameras_in_step and len(clip.take) > 1:
        notes.append(f"{clip.dataset.title}'s cameras were not recorded in step.")
    return Cameras(pictures, tuple(notes), tuple(faults))


def camera_picture(clip: Clip, kind: PictureKind = "colour", whole: bool = False) -> Picture:
    """Make the picture of the clip's own camera alone."""
    return _recorded(clip, Look(kind, whole), [], [], silent)


def large_picture(clip: Clip, camera: int, kind: PictureKind, whole: bool, progress: Progress = silent) -> Picture:
    """Make one of the pictures of `camera_panels` again, with enough pixels to fill the window."""
    return _column(clip, camera, Look(kind, whole, large=True), [], [], progress)


def unfilled(clip: Clip, message: str, every_camera: bool = False) -> dict[int, Picture]:
    """Put a message in each camera's column. One that nothing could fill says that instead."""
    return {
        camera: Picture(message=NO_CAMERA if own is None and not clip.has("skeleton") else message)
        for camera, own in columns(clip, every_camera).items()
    }


def _column(source: Clip, camera: int, look: Look, notes: list[str], faults: list[str], progress: Progress) -> Picture:
    """Make the picture of one camera of the source's take, and add to `notes` and `faults`."""
    own = columns(source, every_camera=True)[camera]
    if own is None:
        return _stand_in(source, camera, look) or Picture(message=NO_CAMERA)
    try:
        if own is not source and not any(map(own.has, STREAMS)):
            stand_in = _stand_in(source, camera, look)
            if stand_in:
                _reported_skeleton(own, notes, faults)  # other panels use it, and leave it to this row to report on it
                return stand_in
        return _recorded(own, look, notes, faults, progress)
    except UserError as error:
        return Picture(message=_short(error), detail=str(error))


def _short(error: UserError) -> str:
    return f"{error.path.name}: {error.cause}" if isinstance(error, BadFile) else str(error)


def _stand_in(source: Clip, camera: int, look: Look) -> Picture | None:
    """Render the source's skeleton from the place of another camera, if the source has one that can be rendered."""
    with suppress(UserError):
        rig = place_sensors(source)
        for sensor in rig.sensors:
            if sensor.camera == camera:
                caption = f"skeleton of {source.camera_name}"
                skeleton = source.bodies()
                return rendered_picture(skeleton, rig, sensor, look, caption, likely_ghosts(source, skeleton))
    return None


def _reported_skeleton(clip: Clip, notes: list[str], faults: list[str]) -> Skeleton | None:
    """Read the clip's skeleton if it has one, and add to `notes` and `faults`. An error is added, and then raised."""
    if not clip.has("skeleton"):
        return None
    try:
        skeleton = clip.bodies()
    except Unfit:
        notes.append(f"{clip.name} has no body in any frame.")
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


def _recorded(clip: Clip, look: Look, notes: list[str], faults: list[str], progress: Progress) -> Picture:
    """Show whatever of the clip can be shown, and add to `notes` and `faults`. One bad file leaves the others."""
    skeleton = None
    error = UserError(f"{clip.name} has no pictures and no skeleton")
    try:
        skeleton = _reported_skeleton(clip, notes, faults)
    except UserError as fault:
        error = fault
    if source := video.source_of(clip):
        notes += source.remarks() if skeleton else []
        return video_picture(clip, source, skeleton, look, progress)
    faint = likely_ghosts(clip, skeleton) if skeleton else ()

    placed = skeleton if skeleton and skeleton.in_camera_space and not clip.aligned else None
    if skeleton and has_users_video(clip) and not _has_pixels_in_video(clip, skeleton):
        placed = None
    for modality in filter(clip.has, _PREFERRED[look.kind]):
        try:
            picture = recorded_picture(clip, modality, placed, faint, look, progress)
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
    return rendered_picture(skeleton, rig, rig.sensors[0], look, caption, faint)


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
