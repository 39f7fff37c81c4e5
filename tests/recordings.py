"""Masked depth as two real cameras would record it, with a floor and furniture, and with all of it known."""

from dataclasses import replace

import cv2
import numpy as np

from viewshift.geometry.cameras import Intrinsics, on_circle
from viewshift.studio.mannequin import Mannequin, Prop, Props
from viewshift.studio.render import cast, floor_points
from viewshift.studio.variety import walk

POSES = {1: on_circle(-15, 3.6, 2.2), 2: on_circle(25, 3.2, 1.3)}
SEAT = np.array([0.1, 0.4, 0.9])  # its middle, in the room
_SEAT_PARTS = Props.of([Prop(SEAT + np.array([[-0.2, y, 0], [0.2, y, 0]]), 0.12) for y in (-0.15, 0, 0.15, 0.3)])


def two_walkers(pose, frames=18, seed=0):
    """Two people with the build of `pose` (25, 3), who walk towards each other at 3 cm a frame, before a seat."""
    rng = np.random.default_rng(seed)
    people = []
    for side in (-1, 1):
        joints = walk(pose, np.arange(frames), rng)
        joints -= joints[:, :1] * [1, 0, 1]
        joints = joints[..., ::-1] * [side, 1, -side]
        joints[..., 0] += side * (1.1 - 0.03 * np.arange(frames)[:, None])
        people.append(joints)
    return Mannequin(np.stack(people, 1).astype(np.float32), np.ones((frames, 2), bool), props=_SEAT_PARTS)


def millimetres(mannequin, pose):
    """(T, 424, 512) depth of a mannequin and the floor about it, with a little noise."""
    surface = cast(mannequin.seen_from(pose), Intrinsics())
    depth = surface.image(surface.z)
    floor, ground = floor_points(Intrinsics(), pose.inverse())
    depth = np.where(depth > 0, depth, floor * (np.abs(ground) < [1.3, 0.6]).all(-1))
    noise = np.random.default_rng(0).normal(0, 3, depth.shape[1:])
    return ((1000 * depth + noise) * (depth > 0)).round().astype(np.uint16)


def write_take(folder, mannequin, action=59, poses=POSES, setup=1):
    """NTU's folders of masked depth for one take, with no skeleton."""
    for camera, pose in poses.items():
        clip = folder / f"S{setup:03d}C{camera:03d}P001R001A{action:03d}"
        clip.mkdir(parents=True)
        for number, depth in enumerate(millimetres(mannequin, pose), 1):
            cv2.imwrite(str(clip / f"MDepth-{number:08d}.png"), depth)


def frozen(crop, frame):
    return replace(crop, depth=crop.depth[[frame] * len(crop.depth)])
