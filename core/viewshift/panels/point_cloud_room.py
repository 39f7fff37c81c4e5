"""A clip's depth as a point cloud in the room of the Cameras workspace."""

from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from viewshift.clip import Clip, Modality, Skeleton
from viewshift.data import pictures
from viewshift.data.io import images
from viewshift.errors import Unfit, UserError
from viewshift.geometry.cameras import COLOUR_SIZE, DEPTH_SIZE, Box, Intrinsics, is_on_depth_grid
from viewshift.geometry.floor import upright
from viewshift.geometry.rotations import UP, Rigid, unit
from viewshift.panels.camera_pictures import likely_ghosts
from viewshift.panels.camera_room import camera_colour
from viewshift.panels.contents import Bodies, Frustum, Scene3D
from viewshift.panels.original_video import is_original_video
from viewshift.panels.point_cloud import Colouring, DepthFilm, DistanceColours, LitColours, PointCloud, RecordedColours
from viewshift.panels.views import before_scene, remark, room_of
from viewshift.progress import Progress, silent
from viewshift.sceneflow import registration
from viewshift.studio.mannequin import Mannequin
from viewshift.studio.render import chunks
from viewshift.studio.sensor_rig import crop_box, place_sensors
from viewshift.studio.uncompiled import cast

MOST_PIXELS = 300 * DEPTH_SIZE[0] * DEPTH_SIZE[1]  # of a depth film: NTU's longest clip, whole, which is 130 MB
_DEPTHS: tuple[Modality, ...] = ("full depth", "masked depth")  # the first that a clip has is shown
_MANNEQUIN_SIZE = 320  # pixels along each side of a rendered film
_LEAST_COLOUR_RANGE = 1800  # millimetres from the warmest colour to the coolest, so that noise makes no stripes
_UNSEEN = 120  # the grey of the points above and below the colour camera's view
_STRAY = 0.03  # a pixel is stray if its depth differs by this share from that of the neighbours on both its sides
_FLOOR_THICKNESS = 0.03  # metres
_STEEPEST_FLOOR = np.cos(np.radians(35))  # NTU's sensors look down by up to 25°


@dataclass(frozen=True, eq=False)
class RoomCloud:
    """A clip's point cloud, or the reason that it has none."""

    cloud: PointCloud | None = None
    scene: Scene3D | None = None  # the thinned cloud with its sensor and any skeleton; it needs no model
    notes: tuple[str, ...] = ()  # on what is left out
    faults: tuple[str, ...] = ()  # the errors behind the notes, for the user alone


def recorded_depth(clip: Clip) -> Modality | None:
    """Name the depth that the clip's cloud is made of, if it has any."""
    return next(filter(clip.has, _DEPTHS), None)


def room_cloud(clip: Clip, progress: Progress = silent) -> RoomCloud:
    """Place the clip's depth in its skeleton's room. A rendered take with no depth shows its mannequin.

    A recorded clip with no depth has no cloud, and needs no note.
    """
    skeleton = None
    with suppress(UserError):  # the room says what is wrong with the skeleton
        skeleton = clip.bodies()
    kind = recorded_depth(clip)
    if kind is None and not (clip.rendered and skeleton):
        return RoomCloud()
    if skeleton and (clip.aligned or not skeleton.in_camera_space):
        return RoomCloud(notes=("The joints were centred or turned, so no depth can be placed about them.",))

    notes: list[str] = []
    faults: list[str] = []
    if kind is None:
        assert skeleton
        cloud = _mannequin_cloud(clip, skeleton, progress)
    else:
        cloud = _recorded_cloud(clip, kind, skeleton, notes, faults, progress)
    return RoomCloud(cloud, _sensor_scene(clip, skeleton, cloud), tuple(notes), tuple(faults))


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


def level_by_depth(points: np.ndarray) -> tuple[Rigid, bool]:
    """Give the move from the sensor to a room centred below these (N, 3) points, and whether they have a floor.

    The floor is the nearly level plane that holds the most points and has next to nothing beneath it. Without one,
    the sensor is taken to be level.
    """
    rng = np.random.default_rng(0)
    points = points[rng.integers(0, len(points), 4000)].astype(float)
    low = points[points[:, 1] <= np.percentile(points[:, 1], 25)]
    a, b, c = low[rng.integers(0, len(low), (3, 400))]
    normals = unit(np.cross(b - a, c - a))
    normals *= np.sign(normals[:, 1:2])
    heights = points @ normals.T - (normals * a).sum(1)
    possible = (normals[:, 1] > _STEEPEST_FLOOR) & ((heights < -3 * _FLOOR_THICKNESS).mean(0) < 0.02)
    on_plane = (np.abs(heights) < _FLOOR_THICKNESS) & possible
    floor = points[on_plane[:, on_plane.sum(0).argmax()]]

    up = UP
    found = False
    if len(floor) > 0.05 * len(points):
        _, spread, axes = np.linalg.svd(floor - floor.mean(0), full_matrices=False)
        found = bool(spread[1] / np.sqrt(len(floor)) > 0.08 and abs(axes[2, 1]) > _STEEPEST_FLOOR)  # wider than shoes
        if found:
            up = axes[2] * np.sign(axes[2, 1])
    rotation = upright(up)
    levelled = points @ rotation.T
    origin = np.median(levelled, 0)
    origin[1] = np.median(floor @ up) if found else np.percentile(levelled[:, 1], 0.5)
    return Rigid(rotation, rotation.T @ origin), found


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


def _mannequin_cloud(clip: Clip, skeleton: Skeleton, progress: Progress) -> PointCloud:
    rig = place_sensors(clip)
    sensor = rig.sensors[0]
    seen = rig.mannequin.seen_from(sensor.pose)
    size = round(_MANNEQUIN_SIZE * min(1, np.sqrt(200 / len(seen))))
    intrinsics = sensor.intrinsics.cropped(crop_box(seen.bodies, sensor.intrinsics), size)
    depth, colours = mannequin_film(seen, intrinsics, progress)
    film = DepthFilm(depth, intrinsics, room_of(clip, skeleton))
    return PointCloud(film, LitColours(colours, shadow=0.7), f"the mannequin as {clip.camera_name} sees it", True)


def _recorded_cloud(
    clip: Clip, kind: Modality, skeleton: Skeleton | None, notes: list[str], faults: list[str], progress: Progress
) -> PointCloud:
    """Read the depth and its colours. What has to be left out is added to `notes`, and why to `faults`."""
    depth, step = _read_depth(clip, kind, progress)
    ever_seen = depth.max(0) > 0
    if not ever_seen.any():
        raise Unfit(f"{clip.name} has no points in its depth frames")
    rows = np.flatnonzero(ever_seen.any(1)).tolist()
    columns = np.flatnonzero(ever_seen.any(0)).tolist()
    window = (slice(rows[0], rows[-1] + 1), slice(columns[0], columns[-1] + 1))
    cropped = depth[:, window[0], window[1]]
    if 2 * cropped.size < depth.size:  # a view would keep the empty rest in memory
        cropped = cropped.copy()
    whole = skeleton.intrinsics() if skeleton else Intrinsics()
    cx = whole.cx / step - columns[0]
    cy = whole.cy / step - rows[0]
    film = DepthFilm(cropped, Intrinsics(whole.focal / step, cx, cy, *cropped.shape[:0:-1]), Rigid.identity())

    frames_with_points = np.flatnonzero(cropped.max((1, 2)))
    samples = frames_with_points[:: 1 + len(frames_with_points) // 4]
    points = np.concatenate([film.points(frame)[::7] for frame in samples])
    if skeleton:
        to_room = room_of(clip, skeleton)
    else:
        to_room, has_floor = level_by_depth(points)
        if not has_floor:
            notes.append("No floor shows in the depth, so the sensor is drawn level.")

    near, far = np.percentile(1000 * points[:, 2], [2, 98]).tolist()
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
    return PointCloud(replace(film, to_room=to_room), colouring, caption, clip.rendered)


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


def _sensor_scene(clip: Clip, skeleton: Skeleton | None, cloud: PointCloud) -> Scene3D:
    to_room = cloud.film.to_room
    place = to_room(np.zeros((1, 3)))
    name = clip.camera_name
    detail = f"Placed by the floor {'under its own skeleton' if skeleton else 'in its own depth'}."
    sensor = Frustum(to_room.rotation.T[None], place, camera_colour(clip), name, detail, learned=False, camera=name)
    return Scene3D(
        bodies=before_scene(clip, [skeleton], None).bodies if skeleton else None,
        caption=f"the room{remark(clip)}",
        frusta=(sensor,),
        elevation=18,
        azimuth=-24,
        cloud=cloud.film.thinned(),
        floor=float(np.clip(np.hypot(place[0, 0], place[0, 2]) + 1.5, 3.5, 8)),
        whole_room=True,
    )
