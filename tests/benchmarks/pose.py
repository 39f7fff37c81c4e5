"""Joints from plain video, on NTU's colour videos: speed, the error against the Kinect, and HPGNet's answers.

Needs VIEWSHIFT_TEST_DATA, and the weights of BlazePose. Run it as `python tests/benchmarks/pose.py`.
"""

import os
import tempfile
import time
from collections import Counter
from pathlib import Path

import numpy as np

import viewshift
from viewshift.data.autodetect.overrides import Override
from viewshift.data.catalogue import open_with_override
from viewshift.data.io.images import opencv
from viewshift.geometry.rotations import rigid_fit

LIMBS = ("shoulder", "elbow", "wrist", "hip", "knee", "ankle")


def limb_joints(skeleton):
    return skeleton.joints[:, 0, [joint for part in LIMBS for joint in skeleton.layout.pair(part)]].astype(float)


def error_after_similarity_fit(estimated, measured):
    """The mean distance in metres, after turning, moving and scaling (..., 3) as a whole."""
    turned = rigid_fit(estimated, measured)(estimated).reshape(-1, 3)
    turned, measured = (joints - joints.mean(0) for joints in (turned, measured.reshape(-1, 3)))
    return np.linalg.norm(turned * (turned * measured).sum() / (turned**2).sum() - measured, axis=-1).mean()


def main():
    data = Path(os.environ["VIEWSHIFT_TEST_DATA"])
    opencv().setNumThreads(1)
    clips = list(open_with_override(Override(estimate=True), data / "ntu/nturgb+d_rgb"))
    start = time.process_time()
    frames = sum(clip.skeleton().frames for clip in clips)
    seconds = time.process_time() - start
    print(f"{len(clips)} videos, {frames} frames: {1000 * seconds / frames:.1f} ms of processor time a frame,")
    print(f"  {frames / 30 / seconds:.2f} times as fast as they play")

    measured = limb_joints(
        viewshift.open(data / "ntu/nturgb+d_skeletons" / f"{clips[0].name}.skeleton").clips[0].skeleton()
    )
    estimated = limb_joints(clips[0].skeleton())
    each = np.mean(list(map(error_after_similarity_fit, estimated, measured)))
    whole = error_after_similarity_fit(estimated, measured)
    print(f"{clips[0].name}: {100 * each:.1f} cm with a fit for each frame, {100 * whole:.1f} cm with one for the clip")

    model = viewshift.load_model(data / "hpgnet/xview_HPGNet_epoch120_model.pt")
    results = [model.predict(clip) for clip in clips]
    right = sum(
        result.classes[result.scores.argmax()] == clip.action for clip, result in zip(clips, results, strict=True)
    )
    action, commonest = Counter(clip.action for clip in clips).most_common(1)[0]
    print(f"HPGNet is right on {right} of {len(clips)}; always answering {action!r} on {commonest}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as cache:
        os.environ["VIEWSHIFT_CACHE"] = cache
        main()
