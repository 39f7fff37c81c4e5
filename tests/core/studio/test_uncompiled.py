import subprocess
import sys

import numpy as np
import pytest

from viewshift.geometry.cameras import Box, Intrinsics
from viewshift.studio import render, uncompiled
from viewshift.studio.sensor_rig import place_sensors

WHOLE = Box(0, -44, 512, 468)
CUT_THROUGH_THE_BODY = Box(236, 170, 316, 250)
EMPTY = Box(0, 0, 20, 20)


@pytest.mark.parametrize("name", ["kick-p1-c1", "two-people-meeting-p2-c3"])
@pytest.mark.parametrize("box", [WHOLE, CUT_THROUGH_THE_BODY, EMPTY])
def test_numpy_and_the_compiled_kernels_render_the_same(demo, name, box):
    rig = place_sensors(demo[name])
    seen = rig.mannequin.seen_from(rig.sensors[0].pose)
    frames = np.arange(10, 60, 10)
    now, later, intrinsics = seen.at(frames), seen.at(frames + 2), Intrinsics().cropped(box, 112)
    compiled, plain = render.cast(now, intrinsics), uncompiled.cast(now, intrinsics)
    assert (len(plain.pixel) == 0) == (box is EMPTY)
    differs = np.abs(compiled.image(compiled.z) - plain.image(plain.z)) > 1e-4
    assert differs.sum() <= 2  # a ray that grazes a capsule may round either way
    flow = compiled.patch_means(render.motion(compiled, now, later), 28)
    assert np.abs(uncompiled.patch_motion(plain, now, later, 28) - flow).sum() <= 0.01 * np.abs(flow).sum()


def test_the_pictures_and_depth_of_the_first_screen_need_no_slow_import():
    script = """
import sys, viewshift
from viewshift.panels import builders, camera_pictures
clip = viewshift.open("demo").clips[0]
assert all(map(len, camera_pictures.camera_panels(clip).pictures.values()))
assert len(next(builders.flows(clip, "studio-parts")).crops) == 3
assert not (slow := {"numba", "scipy", "torch"} & sys.modules.keys()), slow
"""
    subprocess.run([sys.executable, "-c", script], check=True)
