"""Footage from the studio, whose flow is exact for the mannequin, and so includes the body tracker's jitter."""

import numpy as np

from viewshift.sceneflow.footage import CELLS, Footage, spans
from viewshift.studio.render import chunks, colour_frames
from viewshift.studio.sensor_rig import Sensor, SensorRig, crop_box, view_of
from viewshift.studio.uncompiled import cast, patch_motion


def rendered_footage(rig: SensorRig, size: int, gap: int, colour: bool = False) -> list[Footage]:
    """Render what each sensor of a rig sees, in their order: crops of `size` pixels, and the flow over `gap` frames."""
    return [_render(rig, sensor, size, gap, colour) for sensor in rig.sensors]


def _render(rig: SensorRig, sensor: Sensor, size: int, gap: int, colour: bool) -> Footage:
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
    return Footage(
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
    )
