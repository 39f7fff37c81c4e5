"""A clip's depth as a point cloud in the room of the Cameras workspace."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from viewshift.clip import Clip, Modality, Skeleton
from viewshift.data import pictures
from viewshift.data.io import images
from viewshift.drawing.palette import DARK
from viewshift.errors import Unfit, UserError
from viewshift.geometry.cameras import COLOUR_SIZE, DEPTH_SIZE, Box, Intrinsics, is_on_depth_grid
from viewshift.panels.camera_pictures import likely_ghosts
from viewshift.panels.camera_room import bodies_in_room
from viewshift.panels.contents import Bodies, Scene3D
from viewshift.panels.original_video import is_original_video
from viewshift.panels.point_cloud import Colouring, DepthFilm, DistanceColours, LitColours, PointCloud, RecordedColours
from viewshift.panels.real_cameras import RealCamera, camera_colour, other_camera, own_camera, recorded_depth
from viewshift.panels.views import remark
from viewshift.progress import Progress, silent
from viewshift.sceneflow import registration
from viewshift.studio.mannequin import Mannequin
from viewshift.studio.render import chunks
from viewshift.studio.sensor_rig import crop_box, place_sensors
from viewshift.studio.uncompiled import cast

MOST_PIXELS = 300 * DEPTH_SIZE[0] * DEPTH_SIZE[1]  # of a depth film: NTU's longest clip, whole, which is 130 MB
_MANNEQUIN_SIZE = 320  # pixels along each side of a rendered film
_LEAST_COLOUR_RANGE = 1800  # millimetres from the warmest colour to the coolest, so that noise makes no stripes
_UNSEEN = 120  # the grey of the points above and below the colour camera's view
_STRAY = 0.03  # a pixel is stray if its depth differs by this share from that of the neighbours on both its sides


@dataclass(frozen=True, eq=False)
class RoomCloud:
    """A clip's point cloud, or the reason that it has none."""

    cloud: PointCloud | None = None
    scene: Scene3D | None = None  # the thinned cloud with its sensor and any skeleton; it needs no model
    notes: tuple[str, ...] = ()  # on what is left out
    faults: tuple[str, ...] = ()  # the errors behind the notes, for the user alone


def room_cloud(clip: Clip, progress: Progress = silent, together: bool = True) -> RoomCloud:
    """Place the clip's depth in the room and, if `together`, that of the take's other cameras too.

    A rendered take with no depth shows its mannequin. A recorded clip with no depth has no cloud, and needs no note.
    """
    skeleton = _skeleton(clip)
    kind = recorded_depth(clip)
    if kind is None and not (clip.rendered and skeleton):
        return RoomCloud()
    if skeleton and (clip.aligned or not skeleton.in_camera_space):
        return RoomCloud(notes=("The joints were centred or turned, so no depth can be placed about them.",))

    own = own_camera(clip, skeleton)
    notes = [own.doubt]
    faults: list[str] = []
    if kind is None:
        cloud = _mannequin_cloud(own, progress)
    else:
        cloud = _recorded_cloud(own, kind, skeleton, notes, faults, progress)
    cameras = [own]
    films = [cloud.film]
    for mate in clip.take if kind and together else ():
        mate_kind = recorded_depth(mate)
        if mate.name != clip.name and mate_kind:
            try:
                camera, film = _mate_film(own, mate, mate_kind, progress)
            except UserError as error:
                notes.append(f"The depth of {mate.camera_name} is left out.")
                faults.append(str(error))
            else:
                cameras.append(camera)
                films.append(film)
                notes.append(camera.doubt)
    if len(cameras) > 1:
        cloud = _joined(cameras, films)
    return RoomCloud(cloud, _sensor_scene(cameras, skeleton, cloud), tuple(filter(None, notes)), tuple(faults))


def pixel_step(frames: int, pixels: float) -> int:
    """Give the least step between rows and columns that keeps a film, of so many pixels a frame, within MOST_PIXELS."""
    return int(np.ceil(np.sqrt(frames * pixels / MOST_PIXELS)))


def without_strays(depth: np.ndarray) -> np.ndarray:
    """Clear the pixels of (H, W) depth that hang between a near surface and a far one, as a sensor's do at edges."""
    padded = np.pad(depth, 1, mode="edge").astype(np.float32)
    middle = padded[1:-1, 1:-1]
    limit = _STRAY * middle
    stray = np.zeros(depth.shape, bool)
    for before, after in ((padded[1:-1, :-2], padded[1:-1, 2:]), (padded[:-2, 1:-1], padded[2:, 1:-1])):
        stray |= (np.abs(before - middle) > limit) & (np.abs(after - middle) > limit)
    return np.where(stray, 0, depth)


def mannequin_film(
    seen: Mannequin, intrinsics: Intrinsics, progress: Progress = silent
) -> tuple[np.ndarray, np.ndarray]:
    """Render a mannequin, given in the lens's space, as (T, H, W) uint16 millimetres and (T, H, W, 3) unlit RGB."""
    depth = np.zeros((len(seen), intrinsics.height, intrinsics.width), np.uint16)
    colours = np.zeros((*depth.shape, 3), np.uint8)
    for frames in chunks(len(seen), intrinsics):
        progress("Rendering the mannequin", int(frames[0]), len(seen))
        posed = seen.at(frames)
        surface = cast(posed, intrinsics)
        palette = posed.colours().astype(np.uint8)
        depth[frames] = surface.image(np.round(1000 * surface.z).astype(np.uint16))
        colours[frames] = surface.image(palette[surface.capsule % len(palette)])
    return depth, colours


def _mannequin_cloud(camera: RealCamera, progress: Progress) -> PointCloud:
    clip = camera.clip
    rig = place_sensors(clip)
    sensor = rig.sensors[0]
    seen = rig.mannequin.seen_from(sensor.pose)
    size = round(_MANNEQUIN_SIZE * min(1, np.sqrt(200 / len(seen))))
    intrinsics = sensor.intrinsics.cropped(crop_box(seen.bodies, sensor.intrinsics), size)
    depth, colours = mannequin_film(seen, intrinsics, progress)
    film = DepthFilm(depth, intrinsics, camera.to_room)
    return PointCloud(film, LitColours(colours, shadow=0.7), f"the mannequin as {clip.camera_name} sees it", True)


def _mate_film(own: RealCamera, mate: Clip, kind: Modality, progress: Progress) -> tuple[RealCamera, DepthFilm]:
    """Place another camera of the take in the room, and read its depth."""
    camera = other_camera(own, mate, progress)
    if camera is None:
        raise Unfit(f"{mate.camera_name} cannot be placed from {own.clip.camera_name}")
    return camera, _film(camera, _skeleton(mate), *_read_depth(mate, kind, progress))[0]


def _joined(cameras: Sequence[RealCamera], films: Sequence[DepthFilm]) -> PointCloud:
    """Make one cloud of several cameras' depth, with each point in the colour of the camera that saw it."""
    caption = "depth, coloured by the camera that saw it"
    first, *others = (
        PointCloud(film, LitColours(np.full((1, 1, 1, 3), DARK[camera_colour(one.clip)], np.uint8), 0.8), caption)
        for one, film in zip(cameras, films, strict=True)
    )
    return replace(first, rendered=any(one.clip.rendered for one in cameras), others=tuple(others))


def _skeleton(clip: Clip) -> Skeleton | None:
    with suppress(UserError):  # the room says what is wrong with it
        return clip.bodies()
    return None


def _film(
    camera: RealCamera, skeleton: Skeleton | None, depth: np.ndarray, step: int
) -> tuple[DepthFilm, tuple[slice, slice]]:
    """Make a film of the rows and columns of `_read_depth`'s frames that ever hold a point, and give those too."""
    ever_seen = depth.max(0) > 0
    if not ever_seen.any():
        raise Unfit(f"{camera.clip.name} has no points in its depth frames")
    rows = np.flatnonzero(ever_seen.any(1)).tolist()
    columns = np.flatnonzero(ever_seen.any(0)).tolist()
    window = (slice(rows[0], rows[-1] + 1), slice(columns[0], columns[-1] + 1))
    cropped = depth[:, window[0], window[1]]
    if 2 * cropped.size < depth.size:  # a view would keep the empty rest in memory
        cropped = cropped.copy()
    whole = skeleton.intrinsics() if skeleton else Intrinsics()
    cx = whole.cx / step - columns[0]
    cy = whole.cy / step - rows[0]
    return DepthFilm(cropped, Intrinsics(whole.focal / step, cx, cy, *cropped.shape[:0:-1]), camera.to_room), window


def _recorded_cloud(
    camera: RealCamera,
    kind: Modality,
    skeleton: Skeleton | None,
    notes: list[str],
    faults: list[str],
    progress: Progress,
) -> PointCloud:
    """Read the depth and its colours. What has to be left out is added to `notes`, and why to `faults`."""
    clip = camera.clip
    depth, step = _read_depth(clip, kind, progress)
    film, window = _film(camera, skeleton, depth, step)
    frames_with_points = np.flatnonzero(film.depth.max((1, 2)))
    samples = film.depth[frames_with_points[:: 1 + len(frames_with_points) // 4]]
    near, far = np.percentile(samples[samples > 0], [2, 98]).tolist()
    spare = max(_LEAST_COLOUR_RANGE - (far - near), 0) / 2
    colouring: Colouring = DistanceColours(near - spare, far + spare)
    caption = f"{kind}, coloured by distance"
    if step > 1:
        notes.append(f"This clip is long, so its cloud keeps one pixel in {step * step} and no recorded colour.")
    elif clip.has("colour"):
        try:
            colouring = _recorded_colours(clip, skeleton, depth, window, progress)
            caption = f"{kind} in its own colours"
        except UserError as error:
            notes.append("The cloud is not in its own colours, as the video could not be laid over the depth.")
            faults.append(str(error))
    return PointCloud(film, colouring, caption, clip.rendered)


def _read_depth(clip: Clip, kind: Modality, progress: Progress) -> tuple[np.ndarray, int]:
    """Give (T, S, S) millimetres, and the step between the pixels that are kept. Empty rows make the frames square."""
    count = pictures.frame_count(clip, kind)
    width, height = DEPTH_SIZE
    step = pixel_step(count, width * height)
    side = len(range(0, width, step))
    depth = np.zeros((count, side, side), np.uint16)
    for number, frame in enumerate(pictures.depth_frames(clip, kind)):
        progress("Reading the depth", number, count)
        kept = without_strays(frame)[::step, ::step]
        depth[number, : len(kept)] = kept
    return depth, step


def _recorded_colours(
    clip: Clip, skeleton: Skeleton | None, depth: np.ndarray, window: tuple[slice, slice], progress: Progress
) -> RecordedColours:
    """Lay the colour video over the (T, S, S) depth, and keep the rows and columns of `window`."""
    cv2 = images.opencv()
    video = clip.files["colour"]
    own_map = registration.fitted(clip)
    colour_map = own_map or registration.borrowed(clip)[0]
    is_aligned = is_on_depth_grid(*images.picture_size(video))
    side = depth.shape[1]
    pixels = np.stack(np.meshgrid(np.arange(side), np.arange(side)), -1)[window]
    colour_rows = colour_map(pixels, np.array(np.inf))[..., 1]
    unseen = ((colour_rows < 1) | (colour_rows > COLOUR_SIZE[1] - 2)) & (not is_aligned)

    options = [cv2.IMWRITE_JPEG_QUALITY, 92, cv2.IMWRITE_JPEG_SAMPLING_FACTOR, cv2.IMWRITE_JPEG_SAMPLING_FACTOR_444]
    jpegs: list[np.ndarray] = []
    for whole in registration.registered(video, depth, Box(0, 0, side, side), colour_map):
        progress("Reading the colours", len(jpegs), len(depth))
        picture = whole[window].copy()
        picture[unseen] = _UNSEEN
        jpegs.append(cv2.imencode(".jpg", picture, options)[1])

    # Only joints that the sensor measured in both of these very films tell where the heads are.
    bodies = None
    if skeleton and own_map and is_original_video(video) and abs(len(jpegs) - skeleton.frames) <= 1:
        joints = skeleton.depth_pixels
        assert joints is not None
        known = skeleton.present[..., None, None] & joints.any(-1, keepdims=True)  # 0, 0 stands for no pixel
        shares = (joints + 0.5 - pixels[0, 0]) / pixels.shape[1::-1]
        faint = likely_ghosts(clip, skeleton)
        bodies = Bodies(np.where(known, shares, np.nan), skeleton.layout, faint, inferred=skeleton.inferred)
    return RecordedColours(jpegs, faces=not clip.rendered, bodies=bodies)


def _sensor_scene(cameras: Sequence[RealCamera], skeleton: Skeleton | None, cloud: PointCloud) -> Scene3D:
    frusta = tuple(camera.frustum for camera in cameras)
    farthest = max(np.hypot(*frustum.position[0, ::2]) for frustum in frusta)
    return Scene3D(
        bodies=bodies_in_room(cameras[0], skeleton) if skeleton else None,
        caption=f"the room{remark(cameras[0].clip)}",
        frusta=frusta,
        elevation=18,
        azimuth=-24,
        cloud=cloud.film.thinned(),
        floor=float(np.clip(farthest + 1.5, 3.5, 8)),
        whole_room=True,
    )
