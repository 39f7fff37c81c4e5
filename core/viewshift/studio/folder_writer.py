"""Writing what the studio sees as a three-camera data set in NTU's layout."""

import io
from collections import defaultdict
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path

import numpy as np

from viewshift import cache
from viewshift.clip import Clip, DataSet, Skeleton
from viewshift.data.catalogue import Catalogue, Problem
from viewshift.data.formats import ntu
from viewshift.data.formats.studio_folder import MANIFEST, Manifest, Origin, read_manifest
from viewshift.data.io import images
from viewshift.errors import BadFile, UserError
from viewshift.files import replacing, require_empty, write_whole
from viewshift.geometry.cameras import COLOUR_SIZE, Intrinsics
from viewshift.geometry.layouts import NTU25
from viewshift.outcome import FolderOutcome, joints_key, listing_problems
from viewshift.progress import Progress, tracked
from viewshift.studio.mannequin import Mannequin
from viewshift.studio.render import cast, chunks, colour_frames, motion
from viewshift.studio.sensor_rig import Sensor, crop_box, place_sensors, view_of

SOURCE = ".viewshift-source"  # holds a hash of the clips that a folder is rendered from
_COLOUR = Intrinsics(1060.0, 959.5, 539.5, *COLOUR_SIZE)
_DRAWN = Intrinsics(530.0, 479.5, 269.5, 960, 540)  # colour is drawn at half size and enlarged


def export(catalogue: Catalogue, only: str | None, folder: Path, progress: Progress) -> FolderOutcome:
    """Render each take from its first camera with a body, or `only` one clip.

    A folder that was begun from the same clips is carried on. Any other must be empty.
    """
    takes = [take.clips for take in catalogue.takes] if only is None else [(catalogue[only],)]
    dataset = catalogue.dataset if only is None else takes[0][0].dataset
    if not (folder / SOURCE).is_file():
        require_empty(folder, "renderings")
    source = _source(takes, dataset, progress)
    manifest = _begun(folder, source) or Manifest(title=dataset.title, classes=dataset.classes, fps=dataset.fps)
    finished = defaultdict(list)
    for name, origin in manifest.clips.items():
        finished[origin.source].append(name)
    outcome = FolderOutcome(problems=listing_problems(catalogue, only))
    faults = []
    for number, take in enumerate(tracked(takes, "Rendering takes", progress)):
        for clip in take:
            names = finished[clip.name]
            if names and all(path.exists() for name in names for path in _paths(folder, name)):
                outcome.kept += names
                break
            try:
                rig = place_sensors(clip)
            except UserError as error:
                faults.append(Problem(clip.name, str(error)))
                continue
            if not manifest.clips:  # first of all, so that no file is ever without its mark
                write_whole(folder / SOURCE, source)
                write_whole(folder / MANIFEST, manifest.model_dump_json().encode())
            pattern = _name_pattern(clip, number)
            for sensor in rig.sensors:
                name = pattern.format(sensor.camera)
                seen = rig.mannequin.seen_from(sensor.pose)
                _write_clip(folder, name, seen, sensor, dataset.fps)
                manifest.clips[name] = Origin(source=clip.name, label=clip.label, view=view_of(seen))
                outcome.written.append(name)
            write_whole(folder / MANIFEST, manifest.model_dump_json(indent=1).encode())
            break
    if not outcome.written and not outcome.kept:
        raise UserError(faults[0].cause)
    outcome.problems += faults
    return outcome


def _source(takes: Sequence[Sequence[Clip]], dataset: DataSet, progress: Progress) -> bytes:
    """A hash of all that the renderings follow from. A take's place names it, and its neighbours place its cameras."""
    facts = [
        (clip.name, clip.label, clip.performer, clip.camera, len(clip.neighbours), joints_key(clip))
        for take in tracked(takes, "Reading skeletons", progress)
        for clip in take
    ]
    return cache.key(version("viewshift"), dataset.title, dataset.classes, dataset.fps, facts).encode()


def _begun(folder: Path, source: bytes) -> Manifest | None:
    """The manifest of an earlier run on the same clips, or None for a folder with nothing in it."""
    manifest = read_manifest(folder)
    if manifest is None:
        require_empty(folder, "renderings")
    elif (folder / SOURCE).read_bytes() != source:
        raise BadFile(folder, "holds renderings of other clips, or by another version; choose a new folder")
    return manifest


def _paths(folder: Path, name: str) -> tuple[Path, Path, Path, Path]:
    """A clip's skeleton, folder of depth, flow and video."""
    return (
        folder / "nturgb+d_skeletons" / f"{name}.skeleton",
        folder / "nturgb+d_depth_masked" / name,
        folder / "nturgb+d_flow" / f"{name}_flow.npz",
        folder / "nturgb+d_rgb" / f"{name}_rgb.avi",
    )


def _name_pattern(clip: Clip, number: int) -> str:
    """An NTU name with a gap for the camera. Other data's takes each get a setup, as their cameras differ."""
    if ntu.NAME.fullmatch(clip.name):
        return f"{clip.name[:5]}{{:03d}}{clip.name[8:]}"
    performer = (clip.performer or 1) % 1000
    action = ((clip.label or 0) + 1) % 1000
    replication, setup = divmod(number, 999)
    return f"S{setup + 1:03d}C{{:03d}}P{performer:03d}R{replication + 1:03d}A{action:03d}"


def _write_clip(folder: Path, name: str, seen: Mannequin, sensor: Sensor, fps: float) -> None:
    skeleton_file, depth_folder, flow_file, video_file = _paths(folder, name)
    joints = seen.joints * seen.present[..., None, None]
    skeleton = Skeleton(joints, seen.present, NTU25, sensor.intrinsics.project(joints), _COLOUR.project(joints))
    write_whole(skeleton_file, ntu.skeleton_text(skeleton).encode())

    cv2 = images.opencv()
    box = crop_box(seen.bodies, sensor.intrinsics)
    flows = []
    for frames in chunks(len(seen), sensor.intrinsics):
        now = seen.at(frames)
        surface = cast(now, sensor.intrinsics)
        flow = surface.image(motion(surface, now, seen.at(frames + 1)).astype(np.float16))
        flows.append(box.sample(flow, int(box.width)))
        for frame, depth in zip(frames, surface.image(np.round(1000 * surface.z).astype(np.uint16)), strict=True):
            path = depth_folder / f"MDepth-{frame + 1:08d}.png"
            write_whole(path, cv2.imencode(".png", depth)[1].tobytes(), durable=False)
    # The last frame has no partner, and repeats the flow before it.
    rows = np.minimum(np.arange(len(seen)), max(len(seen) - 2, 0))
    buffer = io.BytesIO()
    corner = [box.left, box.top]
    np.savez_compressed(buffer, version=1, flow=np.concatenate(flows)[rows], corner=corner)
    write_whole(flow_file, buffer.getvalue())

    with replacing(video_file) as draft:
        _write_video(draft, seen, sensor, fps)


def _write_video(path: Path, seen: Mannequin, sensor: Sensor, fps: float) -> None:
    cv2 = images.opencv()
    video = cv2.VideoWriter(str(path.absolute()), cv2.VideoWriter.fourcc(*"XVID"), fps, COLOUR_SIZE)
    if not video.isOpened():
        raise OSError("OpenCV cannot open it")
    try:
        for picture in colour_frames(seen, _DRAWN, sensor.pose.inverse()):
            large = cv2.resize(cv2.cvtColor(picture, cv2.COLOR_RGB2BGR), COLOUR_SIZE)
            video.write(cv2.putText(large, "rendered", (24, 56), cv2.FONT_HERSHEY_SIMPLEX, 1.3, (70, 60, 55), 2))
    finally:
        video.release()
