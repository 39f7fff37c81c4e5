"""Writing what the studio sees as a three-camera data set in NTU's layout."""

import io
from pathlib import Path

import numpy as np

from viewshift.clip import Clip, Skeleton
from viewshift.data import ntu, pixels
from viewshift.data.catalogue import Catalogue, Problem
from viewshift.data.rendered import MANIFEST, Manifest, Origin
from viewshift.errors import BadFile, UserError
from viewshift.files import require_empty, write_whole
from viewshift.geometry.cameras import COLOUR_SIZE, Lens
from viewshift.geometry.layouts import NTU25
from viewshift.progress import Progress, tracked
from viewshift.studio.mannequin import Mannequin
from viewshift.studio.render import cast, chunks, colour_frames, motion
from viewshift.studio.stage import Sensor, crop_box, stage, view_of

_COLOUR = Lens(1060.0, 959.5, 539.5, *COLOUR_SIZE)
_DRAWN = Lens(530.0, 479.5, 269.5, 960, 540)  # colour is drawn at half size and enlarged


def export(catalogue: Catalogue, only: str | None, folder: Path, progress: Progress) -> tuple[list[str], list[Problem]]:
    """Render each take from its first camera with a body, or `only` one clip. Returns what was written and what not."""
    require_empty(folder, "renderings")
    takes = [(catalogue[only],)] if only else [take.clips for take in catalogue.takes]
    dataset = takes[0][0].dataset if only else catalogue.dataset
    manifest = Manifest(title=dataset.title, classes=dataset.classes, fps=dataset.fps)
    problems = []
    for number, take in enumerate(tracked(takes, "Rendering takes", progress)):
        faults = []
        for clip in take:
            try:
                scene = stage(clip)
            except UserError as error:
                faults.append(Problem(clip.name, str(error)))
                continue
            if not manifest.clips:  # first of all, so that no file is ever without its mark
                write_whole(folder / MANIFEST, manifest.model_dump_json().encode())
            pattern = _name_pattern(clip, number)
            for sensor in scene.sensors:
                name, seen = pattern.format(sensor.camera), scene.mannequin.seen_from(sensor.pose)
                _write_clip(folder, name, seen, sensor, dataset.fps)
                manifest.clips[name] = Origin(source=clip.name, label=clip.label, view=view_of(seen))
            write_whole(folder / MANIFEST, manifest.model_dump_json(indent=1).encode())
            break
        else:
            problems += faults
    return list(manifest.clips), problems


def _name_pattern(clip: Clip, number: int) -> str:
    """An NTU name with a gap for the camera. Other data's takes each get a setup, as their cameras differ."""
    if ntu.NAME.fullmatch(clip.name):
        return f"{clip.name[:5]}{{:03d}}{clip.name[8:]}"
    performer, action = (clip.performer or 1) % 1000, ((clip.label or 0) + 1) % 1000
    replication, setup = divmod(number, 999)
    return f"S{setup + 1:03d}C{{:03d}}P{performer:03d}R{replication + 1:03d}A{action:03d}"


def _write_clip(folder: Path, name: str, seen: Mannequin, sensor: Sensor, fps: float) -> None:
    joints = seen.joints * seen.present[..., None, None]
    skeleton = Skeleton(joints, seen.present, NTU25, sensor.lens.project(joints), _COLOUR.project(joints))
    write_whole(folder / "nturgb+d_skeletons" / f"{name}.skeleton", ntu.skeleton_text(skeleton).encode())

    cv2, box = pixels.opencv(), crop_box(seen.bodies, sensor.lens)
    flows = []
    for frames in chunks(len(seen), sensor.lens):
        surface = cast(now := seen.at(frames), sensor.lens)
        flow = surface.image(motion(surface, now, seen.at(frames + 1)).astype(np.float16))
        flows.append(box.sample(flow, int(box.width)))
        for frame, depth in zip(frames, surface.image(np.round(1000 * surface.z).astype(np.uint16)), strict=True):
            path = folder / "nturgb+d_depth_masked" / name / f"MDepth-{frame + 1:08d}.png"
            write_whole(path, cv2.imencode(".png", depth)[1].tobytes(), durable=False)
    # The last frame has no partner, and repeats the flow before it.
    rows = np.minimum(np.arange(len(seen)), max(len(seen) - 2, 0))
    buffer, corner = io.BytesIO(), [box.left, box.top]
    np.savez_compressed(buffer, version=1, flow=np.concatenate(flows)[rows], corner=corner)
    write_whole(folder / "nturgb+d_flow" / f"{name}_flow.npz", buffer.getvalue())

    path = folder / "nturgb+d_rgb" / f"{name}_rgb.avi"
    path.parent.mkdir(exist_ok=True)
    video = cv2.VideoWriter(str(path.absolute()), cv2.VideoWriter.fourcc(*"XVID"), fps, COLOUR_SIZE)
    if not video.isOpened():
        raise BadFile(path, "cannot be written")
    try:
        for picture in colour_frames(seen, _DRAWN, sensor.pose.inverse()):
            large = cv2.resize(cv2.cvtColor(picture, cv2.COLOR_RGB2BGR), COLOUR_SIZE)
            video.write(cv2.putText(large, "rendered", (24, 56), cv2.FONT_HERSHEY_SIMPLEX, 1.3, (70, 60, 55), 2))
    finally:
        video.release()
