"""Footage from a clip's depth files. Its true flow is stored by the studio, or solved from colour and depth."""

import hashlib
import io
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from zipfile import BadZipFile

import numpy as np
from platformdirs import user_cache_path
from scipy.ndimage import maximum_filter, uniform_filter

from viewshift.clip import Clip, Skeleton
from viewshift.data import pixels
from viewshift.errors import BadFile, Unfit, UserError
from viewshift.files import write_whole
from viewshift.geometry.cameras import COLOUR_SIZE, Box, ColourMap, Lens
from viewshift.progress import Progress, silent, tracked
from viewshift.sceneflow.footage import CELLS, Footage, spans
from viewshift.studio.stage import crop_box

_PAIRS_AT_ONCE = 6


def has_depth(clip: Clip) -> bool:
    """Whether the person can be had without the room: that is what the models are trained on."""
    return clip.has("masked depth") or (clip.has("full depth") and clip.has("skeleton"))


@dataclass(frozen=True, eq=False)
class Recording:
    clip: Clip
    depth: np.ndarray  # (T, 424, 512) uint16 millimetres, of the people alone
    box: Box
    lens: Lens
    colour_map: ColourMap

    @staticmethod
    def of(clip: Clip) -> "Recording":
        skeleton = None
        with suppress(UserError):
            skeleton = clip.bodies()
        if clip.has("masked depth"):
            depth = pixels.read_depth(clip.files["masked depth"])
        elif clip.has("full depth") and skeleton:
            depth = _cut_out(pixels.read_depth(clip.files["full depth"]), skeleton)
        else:
            raise Unfit(f"{clip.name} has no masked depth, nor full depth with a skeleton to cut the person out")
        if not depth.any():
            raise Unfit(f"{clip.name} has nobody in its depth frames")
        if skeleton:
            lens = skeleton.lens()
            return Recording(
                clip, depth, crop_box(skeleton.joints[skeleton.present], lens), lens, skeleton.colour_map()
            )
        return Recording(clip, depth, Box.around(np.argwhere(depth.any(0))[:, ::-1], 8), Lens(), ColourMap())

    def crop(self, size: int) -> np.ndarray:
        """(T, size, size) metres. Specks without data are filled: their flicker looks like motion."""
        depth = self.box.sample(self.depth, int(self.box.width))
        specks = (depth == 0) & (uniform_filter((depth > 0).astype(np.float32), (1, 3, 3)) > 0.5)
        depth = np.where(specks, maximum_filter(depth, (1, 3, 3)), depth)
        return Box(0, 0, self.box.width, self.box.width).sample(depth, size).astype(np.float32) / 1000

    def footage(self, size: int, gap: int, solve: bool = True, progress: Progress = silent) -> Footage:
        """With `solve` off, a flow that takes seconds to find is left out unless it is cached."""
        flow, lacks = None, ""
        try:
            if self.clip.has("flow"):
                flow = self._stored(gap)
            elif not self.clip.has("colour"):
                lacks = "True flow needs this camera's colour video beside its depth."
            else:
                flow = self._solved(gap, solve, progress)
        except BadFile as fault:
            lacks = str(fault)
        return Footage(self.clip.camera or 1, self.box, self.crop(size), flow, lacks)

    def _stored(self, gap: int) -> np.ndarray:
        path = self.clip.files["flow"]
        try:
            with np.load(path) as stored:
                flow, (left, top) = stored["flow"], stored["corner"].tolist()
        except (OSError, KeyError, ValueError, EOFError, BadZipFile):
            raise BadFile(path, "not a whole flow file of the studio") from None
        if flow.ndim != 4 or (len(flow), flow.shape[3]) != (len(self.depth), 3):
            raise BadFile(path, f"its flow has shape {flow.shape}, for {len(self.depth)} depth frames")
        box = self.box
        patches = _patch_means(flow, Box(box.left - left, box.top - top, box.right - left, box.bottom - top))
        first, gap = spans(len(flow), gap)
        return np.mean([patches[first + offset] for offset in range(gap)], 0)

    def _solved(self, gap: int, solve: bool, progress: Progress) -> np.ndarray | None:
        colour = self.clip.files["colour"]
        facts = (colour.resolve(), colour.stat().st_mtime_ns, self.box, self.lens, gap)
        key = hashlib.sha256(repr(facts).encode() + self.depth.tobytes()).hexdigest()[:24]
        cache = user_cache_path("viewshift") / "flow-1" / f"{self.clip.name}-{key}.npy"
        with suppress(OSError, ValueError, EOFError):
            return np.load(cache)
        if not solve:
            return None
        flow = self._solve(colour, gap, progress)
        np.save(buffer := io.BytesIO(), flow)
        with suppress(BadFile):  # a cache that cannot be written only costs time
            write_whole(cache, buffer.getvalue())
        return flow

    def _solve(self, colour: Path, gap: int, progress: Progress) -> np.ndarray:
        from viewshift.sceneflow.solver import scene_flow  # torch, which reading does without

        side = int(self.box.width)
        lens = self.lens.cropped(self.box, side)
        depth = self.box.sample(self.depth, side).astype(np.float32) / 1000
        grey = np.stack(list(self._greys(colour, depth)))
        first, gap = spans(len(grey), gap)
        patches = []
        for start in tracked(
            range(0, first[-1] + 1, _PAIRS_AT_ONCE), f"Solving the flow of {self.clip.name}", progress
        ):
            a = np.arange(start, min(start + _PAIRS_AT_ONCE, first[-1] + 1))
            b = np.minimum(a + gap, len(grey) - 1)
            flow = scene_flow(grey[a], depth[a], grey[b], depth[b], lens.focal, (lens.cx, lens.cy))
            patches.append(_patch_means(flow / gap, Box(0, 0, side, side)))
        return np.concatenate(patches)[first[np.minimum(np.arange(len(depth)), len(grey) - 1)]]

    def _greys(self, colour: Path, depth: np.ndarray) -> Iterator[np.ndarray]:
        """The colour frames in grey, on the cropped depth's grid."""
        cv2 = pixels.opencv()
        steps = np.arange(depth.shape[1])
        grid = np.stack(np.meshgrid(self.box.left + steps, self.box.top + steps), -1)
        # A black background would weaken the motion that is found, so holes look at the person's distance.
        distance = np.median(depth[depth > 0])
        for z, frame in zip(depth, pixels.colour_frames(colour), strict=False):
            where = self.colour_map(grid, np.where(z > 0, z, distance)) * frame.shape[1] / COLOUR_SIZE[0]
            grey = cv2.blur(cv2.cvtColor(frame, cv2.COLOR_BGR2GRAY), (3, 3))
            yield cv2.remap(grey, where.astype(np.float32), None, cv2.INTER_LINEAR).astype(np.float32)


def _patch_means(flow: np.ndarray, box: Box) -> np.ndarray:
    """Missing pixels count as zero: dividing by the share of valid ones would inflate the noise at the edges."""
    crops = (box.sample(frame[None], 8 * CELLS).reshape(CELLS, 8, CELLS, 8, 3) for frame in flow)
    return np.stack([crop.mean((1, 3), dtype=np.float32) for crop in crops])


def _cut_out(depth: np.ndarray, skeleton: Skeleton) -> np.ndarray:
    """Keep the depth that is near a bone."""
    rays, bones = skeleton.lens().rays(), np.array(skeleton.layout.bones)
    masked = np.zeros_like(depth)
    for out, frame, joints, present in zip(masked, depth, skeleton.joints, skeleton.present, strict=False):
        for body in joints[present]:
            marks = np.concatenate([body, body[bones].mean(1)])
            points = rays * (frame[..., None] / np.float32(1000))
            rows, columns = np.nonzero(((points > body.min(0) - 0.2) & (points < body.max(0) + 0.2)).all(-1))
            near = np.square(points[rows, columns, None] - marks).sum(-1).min(-1) < 0.2**2
            out[rows[near], columns[near]] = frame[rows[near], columns[near]]
    return masked
