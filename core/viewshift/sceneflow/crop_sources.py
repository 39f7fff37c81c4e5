"""The depth crops of a whole take: recorded where there is real depth, and elsewhere rendered from the skeleton.

Rendered flow is exact for the mannequin, and so includes the body tracker's jitter.
"""

from collections.abc import Container
from dataclasses import replace
from typing import Literal

import numpy as np

from viewshift.clip import Clip
from viewshift.errors import BadFile, Unfit, UserError
from viewshift.progress import Progress, silent
from viewshift.sceneflow.camera_placement import with_poses
from viewshift.sceneflow.depth_crop import CELLS, CropFormat, DepthCrop, spans
from viewshift.sceneflow.prepared import prepare
from viewshift.sceneflow.prepared_store import PreparedStore
from viewshift.sceneflow.recorded import has_depth
from viewshift.studio.render import chunks, colour_frames
from viewshift.studio.sensor_rig import Sensor, SensorRig, cameras_of, crop_box, place_sensors, view_of
from viewshift.studio.uncompiled import cast, patch_motion

# "auto" takes real depth where there is some and renders the rest. The other two never mix the kinds.
Depth = Literal["auto", "rendered", "recorded"]


def uses_studio(clip: Clip, depth: Depth) -> bool:
    """Tell whether the clip's own camera is rendered from its skeleton, rather than read from its depth files."""
    if not has_depth(clip) and not clip.has("skeleton"):
        have = " and ".join(clip.modalities) or "no pictures"
        raise Unfit(f"{clip.name} has {have} only; flow needs masked depth, or a skeleton to render depth from")
    return depth == "rendered" or (depth == "auto" and not has_depth(clip))


def depth_crops(
    clip: Clip,
    spec: CropFormat,
    depth: Depth = "auto",
    progress: Progress = silent,
    solve: bool = True,
    *,
    mates: Container[Clip] | None = None,
    alone: bool = False,
    keep: bool = False,
) -> list[DepthCrop]:
    """Gather the depth crop of a clip's own camera, which is the source, and then that of its take's other cameras.

    Each `DepthCrop` says whether it is `rendered`, and in `detail` where it comes from.

    Args:
        clip: The source.
        spec: The size and the gap that the model takes, and whether it needs colour and the cameras' poses.
        depth: With "auto", a real source keeps its real mates, and the other cameras are rendered from its skeleton.
            With "recorded" no camera is rendered, and with "rendered" all are.
        progress: Is told of the solving of true flow.
        solve: If off, a true flow that takes seconds to find is left out, with no `lacks`, unless it is cached.
        mates: The clips whose real depth may be used, such as those on the source's side of a split. None allows all.
            Of those that are given, one with a bad file is passed over, as it is reported in its own turn.
        alone: Give the source only, as a classifier needs. Its flow is then solved only if the model takes flow.
        keep: Keep what is prepared for good, rather than among the recent clips.
    """
    colour = spec.input == "colour"
    if uses_studio(clip, depth):
        rig = place_sensors(clip)
        if alone:
            rig = replace(rig, sensors=rig.sensors[:1])
        return rendered_crops(rig, spec.size, spec.gap, colour)

    def read(one: Clip) -> DepthCrop:
        needs_flow = not alone or spec.input == "flow"
        store = PreparedStore(keep=keep)
        prepared = prepare(one, spec.size, spec.gap, colour, needs_flow, progress, store=store, solve=solve)
        crop = prepared.read(np.arange(len(prepared)))
        origin = "Depth that the studio rendered." if one.rendered else "Recorded depth."
        detail = f"{origin} {crop.detail}".strip()
        return replace(crop, view=one.view, rendered=one.rendered, detail=detail, sensor_depth=prepared.sensor_depth)

    source = read(clip)
    others = []
    for mate in () if alone else clip.take:
        if mate is clip or (mates is not None and mate not in mates):
            continue
        try:
            others.append(read(mate))
        except Unfit:
            continue
        except BadFile:
            if mates is None:
                raise

    missing = set(cameras_of(clip)) - {crop.camera for crop in (source, *others)}
    if depth == "auto" and not alone and missing and clip.has("skeleton"):
        try:
            rig = _rig_around(clip, len(source.depth), missing)
        except UserError as error:
            source = replace(source, detail=f"{source.detail} No other camera is rendered: {error}.")
        else:
            others += rendered_crops(rig, spec.size, spec.gap, colour)
    take = [source, *sorted(others, key=lambda crop: crop.camera)]
    return with_poses(clip, take, progress) if spec.poses else take


def _rig_around(clip: Clip, depth_frames: int, cameras: Container[int]) -> SensorRig:
    """Place those cameras about a clip's real one, if its skeleton shares the space and the frames of its depth."""
    rig = place_sensors(clip)
    if clip.aligned or not rig.source_is_in_place:
        raise Unfit(f"the joints of {clip.name} were centred or turned, so they do not lie where its depth does")
    if len(rig.mannequin) != depth_frames:
        raise Unfit(f"{clip.name} has {len(rig.mannequin)} frames of joints and {depth_frames} of depth")
    return replace(rig, sensors=tuple(sensor for sensor in rig.sensors if sensor.camera in cameras))


def rendered_crops(rig: SensorRig, size: int, gap: int, colour: bool = False) -> list[DepthCrop]:
    """Render what each sensor of a rig sees, in their order: crops of `size` pixels, and the flow over `gap` frames."""
    return [_render(rig, sensor, size, gap, colour) for sensor in rig.sensors]


def _render(rig: SensorRig, sensor: Sensor, size: int, gap: int, colour: bool) -> DepthCrop:
    first_frames, gap = spans(len(rig.mannequin), gap)
    seen = rig.mannequin.seen_from(sensor.pose)
    box = crop_box(seen.bodies, sensor.intrinsics)
    crop_intrinsics = sensor.intrinsics.cropped(box, size)
    depth = []
    flow = []
    for frames in chunks(len(seen), crop_intrinsics):
        now = seen.at(frames)
        surface = cast(now, crop_intrinsics)
        depth.append(surface.image(surface.z))
        flow.append(patch_motion(surface, now, seen.at(frames + gap), CELLS) / gap)
    pictures = None
    if colour:
        pictures = np.stack(list(colour_frames(seen, crop_intrinsics, sensor.pose.inverse(), cast)))
    return DepthCrop(
        sensor.camera,
        box,
        np.concatenate(depth),
        np.concatenate(flow)[first_frames],
        detail=f"Rendered from the skeleton of C{rig.source_camera:03d}; {sensor.placed}",
        colour=pictures,
        intrinsics=sensor.intrinsics,
        view=view_of(seen),
        rendered=True,
        posed_by=rig.source_camera,
        mannequin=seen,
    )
