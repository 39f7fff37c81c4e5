"""The studio's hot loops on one core, against the same steps in NumPy, on the frames of a training window."""

import time

import numpy as np
import plain_studio

import viewshift
from viewshift.geometry.cameras import Intrinsics, on_circle
from viewshift.studio import masked_depth, render
from viewshift.studio.masked_depth import Mask
from viewshift.studio.sensor_rig import crop_box, place_sensors

POSE = on_circle(30, 3.2, 1.5)
seen = place_sensors(viewshift.open("demo")["throw-p1-c1"]).mannequin.seen_from(POSE)
box = crop_box(seen.bodies, Intrinsics())
intrinsics = Intrinsics().cropped(box, 112)
rng = np.random.default_rng(0)
floor = Mask.about(seen.bodies, Intrinsics(), rng).background(box, intrinsics, seen.bodies, POSE.inverse(), rng)
frames = 20 + 2 * np.arange(7)
now, later = seen.at(frames), seen.at(frames + 2)


def seconds(cast, motion, patch_means, as_sensed):
    start = time.process_time()
    surface = cast(now, intrinsics)
    patch_means(surface, motion(surface, now, later), 28)
    as_sensed(surface, seen.wears(), floor, rng)
    return time.process_time() - start


compiled = render.cast, render.motion, render.Surface.patch_means, masked_depth.as_sensed
plain = plain_studio.cast, plain_studio.motion, plain_studio.patch_means, plain_studio.as_sensed
ours, baseline = np.median([[seconds(*steps) for steps in (compiled, plain)] for _ in range(100)], 0)
print(
    f"{1000 * ours:.2f} ms for 7 frames, against {1000 * baseline:.2f} in NumPy: {baseline / ours:.1f} times (goal 4)"
)
