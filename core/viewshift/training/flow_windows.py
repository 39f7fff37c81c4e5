"""Training examples for the cross-view network: a short window of a take, as each of its cameras saw it."""

from dataclasses import dataclass, replace

import numpy as np

from viewshift.geometry.cameras import BEARINGS, Lens, on_circle
from viewshift.geometry.layouts import NTU25
from viewshift.sceneflow.footage import CELLS, Footage
from viewshift.studio.mannequin import Mannequin
from viewshift.studio.noise import as_sensed
from viewshift.studio.render import cast, motion
from viewshift.studio.stage import crop_box, headings, view_of
from viewshift.training.config import FlowSettings


@dataclass(frozen=True, eq=False)
class Window:
    """W frames of the source camera, and N frames of the other cameras."""

    depth: np.ndarray  # (W, size, size) metres
    later: np.ndarray  # (W, size, size): one gap on
    flow: np.ndarray  # (W, 28, 28, 3) metres per frame
    view: int  # index into VIEWS
    anchors: np.ndarray  # (N, size, size) metres
    targets: np.ndarray  # (N, 28, 28, 3)
    moments: np.ndarray  # (N,) the frame of the window that each belongs to
    headings: tuple[np.ndarray, np.ndarray] | None = None  # (W, 2) and (N, 2), where the studio knows them


def rendered_window(mannequin: Mannequin, settings: FlowSettings, rng: np.random.Generator) -> Window:
    """The mannequin, given in the room, at a random speed before three sensors in random places."""
    speed = np.exp(rng.uniform(*np.log(sorted([settings.slowest, settings.fastest]))))
    steps = np.arange(settings.window) * settings.step
    start = rng.uniform(0, max(0, len(mannequin) - 1 - speed * (steps[-1] + settings.gap)))
    if settings.mirror and rng.random() < 0.5:
        mannequin = mannequin.mirrored()
    mannequin = replace(mannequin, girth=rng.uniform(0.9, 1.3))
    middle, distance, height = rng.uniform([-45, 2.6, 0.6], [45, 4.5, 2.3])
    noisy = rng.random() < settings.sensor_noise
    feet = mannequin.bodies[:, NTU25.ankles][..., [0, 2]].reshape(-1, 2)

    def film(bearing: float, offsets: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray, int]:
        pose = on_circle(middle + bearing + rng.normal(0, 6), distance + rng.uniform(-0.3, 0.3), height)
        seen, times = mannequin.seen_from(pose), start + speed * offsets
        lens = Lens().cropped(crop_box(seen.bodies, Lens()), settings.size)
        surface = cast(now := seen.at(times), lens)
        moved = motion(surface, now, seen.at(times + speed * settings.gap)) / settings.gap
        depth = surface.image(surface.z)
        depth = as_sensed(depth, lens, pose.inverse(), feet, rng) if noisy else depth
        return depth, surface.patch_means(moved, CELLS), headings(now), view_of(seen)

    source, *others = rng.permutation(list(BEARINGS.values()))
    # The source also needs each frame's partner, most of which are in the window already.
    offsets, index = np.unique([*steps, *(steps + settings.gap)], return_inverse=True)
    own, partner = np.split(index, 2)
    depth, flow, heading, view = film(source, offsets)
    moments = _moments(len(others), settings, rng)
    anchors, targets, theirs, _ = zip(*(film(b, steps[m]) for b, m in zip(others, moments, strict=True)), strict=True)
    seen, flows, when, turned = (np.concatenate(parts) for parts in (anchors, targets, moments, theirs))
    return Window(depth[own], depth[partner], flow[own], view, seen, flows, when, (heading[own], turned))


def recorded_window(footage: list[Footage], view: int, settings: FlowSettings, rng: np.random.Generator) -> Window:
    """From footage that has its flow, the source first."""
    last = min(len(one.depth) for one in footage) - 1
    steps = np.arange(settings.window) * settings.step
    frames = np.minimum(rng.integers(0, max(0, last - steps[-1] - settings.gap), endpoint=True) + steps, last)
    (depth, flow), *others = ((one.depth, one.flow) for one in footage if one.flow is not None)
    moments = _moments(len(others), settings, rng)
    anchors, targets = zip(
        *((d[frames[m]], f[frames[m]]) for (d, f), m in zip(others, moments, strict=True)), strict=True
    )
    later = depth[np.minimum(frames + settings.gap, last)]
    seen, flows, when = map(np.concatenate, (anchors, targets, moments))
    return Window(depth[frames], later, flow[frames], view, seen, flows, when)


def _moments(cameras: int, settings: FlowSettings, rng: np.random.Generator) -> list[np.ndarray]:
    """Neighbouring frames teach nearly the same, so a step may decode only some of each camera's."""
    return [rng.permutation(settings.window)[: settings.decoded or None] for _ in range(cameras)]
