"""The footage of a whole take: recorded where there is real depth, and elsewhere rendered from the skeleton."""

from collections.abc import Container
from dataclasses import replace
from typing import Literal

import numpy as np

from viewshift.clip import Clip
from viewshift.errors import BadFile, Unfit, UserError
from viewshift.progress import Progress, silent
from viewshift.sceneflow.camera_placement import with_poses
from viewshift.sceneflow.footage import Footage
from viewshift.sceneflow.footage_format import FootageFormat
from viewshift.sceneflow.prepared import prepare
from viewshift.sceneflow.prepared_store import PreparedStore
from viewshift.sceneflow.recorded import has_depth
from viewshift.sceneflow.rendered import rendered_footage
from viewshift.studio.sensor_rig import SensorRig, cameras_of, place_sensors

# "auto" takes real depth where there is some and renders the rest. The other two never mix the kinds.
Depth = Literal["auto", "rendered", "recorded"]


def uses_studio(clip: Clip, depth: Depth) -> bool:
    """Tell whether the clip's own camera is rendered from its skeleton, rather than read from its depth files."""
    if not has_depth(clip) and not clip.has("skeleton"):
        have = " and ".join(clip.modalities) or "no pictures"
        raise Unfit(f"{clip.name} has {have} only; flow needs masked depth, or a skeleton to render depth from")
    return depth == "rendered" or (depth == "auto" and not has_depth(clip))


def take_footage(
    clip: Clip,
    spec: FootageFormat,
    depth: Depth = "auto",
    progress: Progress = silent,
    solve: bool = True,
    *,
    mates: Container[Clip] | None = None,
    alone: bool = False,
    keep: bool = False,
) -> list[Footage]:
    """Gather the footage of a clip's own camera, which is the source, and then that of its take's other cameras.

    Each `Footage` says whether it is `rendered`, and in `detail` where it comes from.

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
        return rendered_footage(rig, spec.size, spec.gap, colour)

    def read(one: Clip) -> Footage:
        needs_flow = not alone or spec.input == "flow"
        store = PreparedStore(keep=keep)
        prepared = prepare(one, spec.size, spec.gap, colour, needs_flow, progress, store=store, solve=solve)
        footage = prepared.read(np.arange(len(prepared)))
        origin = "Depth that the studio rendered." if one.rendered else "Recorded depth."
        return replace(footage, view=one.view, rendered=one.rendered, detail=f"{origin} {footage.detail}".strip())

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

    missing = set(cameras_of(clip)) - {footage.camera for footage in (source, *others)}
    if depth == "auto" and not alone and missing and clip.has("skeleton"):
        try:
            rig = _rig_around(clip, len(source.depth), missing)
        except UserError as error:
            source = replace(source, detail=f"{source.detail} No other camera is rendered: {error}.")
        else:
            others += rendered_footage(rig, spec.size, spec.gap, colour)
    take = [source, *sorted(others, key=lambda footage: footage.camera)]
    return with_poses(clip, take, progress) if spec.poses else take


def _rig_around(clip: Clip, depth_frames: int, cameras: Container[int]) -> SensorRig:
    """Place those cameras about a clip's real one, if its skeleton shares the space and the frames of its depth."""
    rig = place_sensors(clip)
    if clip.aligned or not rig.source_is_in_place:
        raise Unfit(f"the joints of {clip.name} were centred or turned, so they do not lie where its depth does")
    if len(rig.mannequin) != depth_frames:
        raise Unfit(f"{clip.name} has {len(rig.mannequin)} frames of joints and {depth_frames} of depth")
    return replace(rig, sensors=tuple(sensor for sensor in rig.sensors if sensor.camera in cameras))
