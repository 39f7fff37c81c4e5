"""Footage from the studio, whose flow is exact."""

import numpy as np

from viewshift.sceneflow.footage import CELLS, Footage, spans
from viewshift.studio.render import cast, chunks, colour_frames, motion
from viewshift.studio.sensor_rig import SensorRig, crop_box, view_of


def rendered_footage(stage: SensorRig, size: int, gap: int, colour: bool = False) -> list[Footage]:
    """For each sensor of the stage, the source first."""
    footage = []
    first, gap = spans(len(stage.mannequin), gap)
    for sensor in stage.sensors:
        seen = stage.mannequin.seen_from(sensor.pose)
        box = crop_box(seen.bodies, sensor.lens)
        lens = sensor.lens.cropped(box, size)
        depth, flow = [], []
        for frames in chunks(len(seen), lens):
            surface = cast(now := seen.at(frames), lens)
            depth.append(surface.image(surface.z))
            flow.append(surface.patch_means(motion(surface, now, seen.at(frames + gap)) / gap, CELLS))
        detail = f"Rendered from the skeleton of C{stage.sensors[0].camera:03d}; {sensor.placed}"
        pictures = np.stack(list(colour_frames(seen, lens, sensor.pose.inverse()))) if colour else None
        both = np.concatenate(depth), np.concatenate(flow)[first]
        footage.append(Footage(sensor.camera, box, *both, "", detail, pictures, sensor.lens, view_of(seen)))
    return footage
