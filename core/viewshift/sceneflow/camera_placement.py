"""Where the real cameras of a setup stood, from their depth alone.

Up to 48 moments are taken from up to 8 takes; one take is enough. The floors give the pitch and roll to start from,
every heading up to 120° either way is tried, and iterated closest points refine the best. Each take, or each of six
stretches of time, is then fitted alone, and the uncertainty is the root mean square of how far those fits turn from the
whole one. On NTU's setup 1, a fit of one take says ±0.1° to ±0.9°, and is up to 1.2° from that of twelve. A camera is
not placed if less than a tenth of the surfaces meet.
"""

import json
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from threading import Lock
from typing import Any

import numpy as np

from viewshift.cache import Cache, identity, key
from viewshift.clip import Clip, Take
from viewshift.errors import BadFile, Unfit
from viewshift.geometry.rotations import Rigid, angle_of
from viewshift.progress import Progress, ambient, silent, tracked
from viewshift.sceneflow.depth_crop import DepthCrop
from viewshift.sceneflow.prepared import depth_files, prepare
from viewshift.sceneflow.prepared_store import PreparedStore
from viewshift.sceneflow.recorded import has_real_depth

VERSION = 2  # of the fit, for its cache
MOST_TAKES = 8
_MOMENTS = 48  # that are matched, over all the takes
_GROUPS = 6  # stretches of time, at least, that are also fitted alone
_SIZE = 112  # pixels along the side of a crop
_MOST_SCATTER = 4.0  # degrees
_LEAST_OVERLAP = 0.1
_CACHE = Cache("placements", 10**7)
_FITTING = Lock()  # several of the window's queries ask for the same fit at once


@dataclass(frozen=True, eq=False)
class CameraPlacement:
    """The pose of one real camera as seen from another, and how sure it is."""

    pose: Rigid  # from the first camera's space to the second's
    takes: int
    scatter: float  # degrees by which the fits of single takes, or of stretches of a few takes, differ from it
    overlap: float  # the share of one camera's surfaces that meet the other's

    @property
    def sure(self) -> bool:
        return self.scatter <= _MOST_SCATTER and self.overlap >= _LEAST_OVERLAP

    def describe(self, camera: str, seen_from: str) -> str:
        """Say in a sentence where the camera stood, or that this is not known."""
        takes = "1 take" if self.takes == 1 else f"{self.takes} takes"
        if not self.sure:
            return f"{camera} cannot be placed from {seen_from}: the depth of {takes} agrees on no one pose."
        angle = angle_of(self.pose.rotation)
        distance = np.linalg.norm(self.pose.origin)
        where = f"{distance:.2f} m from {seen_from}, turned by {angle:.1f}° ± {self.scatter:.1f}°"
        return f"{camera} stood {where}, by the depth of {takes}."


def with_poses(clip: Clip, take: Sequence[DepthCrop], progress: Progress = silent) -> list[DepthCrop]:
    """Give the recorded cameras of a clip's take their `pose`, as seen from the clip's, where that can be found."""

    def placed(view: DepthCrop) -> DepthCrop:
        if view.rendered:
            return view
        if view.camera == (clip.camera or 1):
            return replace(view, pose=Rigid.identity())
        placement = place_camera(clip, view.camera, progress)
        if placement is None:
            return view
        sentence = placement.describe(view.camera_name, clip.camera_name)
        return replace(view, pose=placement.pose if placement.sure else None, placed=sentence)

    return list(map(placed, take))


def place_camera(source: Clip, camera: int, progress: Progress = silent) -> CameraPlacement | None:
    """Find where a camera stood as seen from the source's, or give None if no take has the depth of both in step.

    It reads up to `MOST_TAKES` takes, spread over the source's setup, and the answer is cached.
    """
    if source.camera is None or not source.dataset.cameras_in_step:
        return None
    first, second = sorted([source.camera, camera])
    takes = [source.take] if source.setup is None else source.neighbours.values()
    pairs = [pair for take in takes if (pair := _depth_pair(take, first, second))]
    pairs = [pairs[index] for index in np.linspace(0, len(pairs) - 1, min(len(pairs), MOST_TAKES)).astype(int)]
    entry = key(VERSION, [identity(path) for pair in pairs for clip in pair for path in depth_files(clip)])
    with _FITTING:
        stored = _CACHE.get(entry)
        if stored is None:
            stored = json.dumps(_fitted(pairs, ambient.get() or progress)).encode()
            _CACHE.put(entry, stored)
    facts = json.loads(stored)
    if facts is None:
        return None
    pose = Rigid(np.array(facts.pop("rotation")), np.array(facts.pop("origin")))
    return CameraPlacement(pose if source.camera == first else pose.inverse(), **facts)


def _depth_pair(take: Take, first: int, second: int) -> tuple[Clip, Clip] | None:
    clips = {clip.camera: clip for clip in take if has_real_depth(clip)}
    return (clips[first], clips[second]) if first in clips and second in clips else None


def _fitted(pairs: Sequence[tuple[Clip, Clip]], progress: Progress) -> dict[str, Any] | None:
    """Fit the pose to some moments of each pair of clips, and give the facts of a `CameraPlacement` as plain data."""
    from viewshift.sceneflow.cloud_fit import fit_clouds  # SciPy is slow to import

    readable = []
    for pair in tracked(pairs, "Placing the cameras", progress):
        with suppress(BadFile, Unfit):  # which is reported when that clip is used
            readable.append([prepare(clip, _SIZE, 1, flow=False, store=PreparedStore(keep=False)) for clip in pair])
    if not readable:
        return None
    moments = _MOMENTS // len(readable)
    clouds: tuple[list[np.ndarray], list[np.ndarray]] = [], []
    for cameras in readable:
        frames = ((np.arange(moments) + 0.5) / moments * min(map(len, cameras))).astype(int)
        for own, prepared in zip(clouds, cameras, strict=True):
            crop = prepared.read(frames)
            rays = crop.intrinsics.cropped(crop.box, _SIZE).rays()
            own += [rays[z > 0] * z[z > 0, None] for z in crop.depth]
    count = len(clouds[0])
    fit = fit_clouds(*clouds, np.arange(count) * max(len(readable), _GROUPS) // count)
    if fit is None:
        return None
    pose = {"rotation": fit.pose.rotation.tolist(), "origin": fit.pose.origin.tolist()}
    return {**pose, "takes": len(readable), "scatter": fit.scatter, "overlap": fit.overlap}
