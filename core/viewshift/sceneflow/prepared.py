"""Recorded clips as training reads them: the person's depth, colour and true flow, made once and read by the frame.

Each of the three is a reel of its own, and serves every size and gap: depth is kept at the sensor's resolution, and
the flow over a gap is the mean of the flows from frame to frame.
"""

from collections.abc import Iterator
from dataclasses import astuple, dataclass
from typing import Any, Literal

import numpy as np

from viewshift.cache import key, sizes_and_times
from viewshift.clip import Clip, Modality
from viewshift.data.io import images
from viewshift.errors import BadFile
from viewshift.geometry.cameras import Box, ColourMap, Intrinsics, is_on_depth_grid
from viewshift.progress import Progress, silent
from viewshift.sceneflow import registration, true_flow
from viewshift.sceneflow.footage import CELLS, Footage, spans
from viewshift.sceneflow.frame_archive import FrameArchive, pack_depth, unpack_depth
from viewshift.sceneflow.prepared_store import PreparedStore
from viewshift.sceneflow.recorded import Recording, depth_kind
from viewshift.sceneflow.source_files import Sources

Part = Literal["depth", "colour", "flow"]
VERSION = 1  # of the reels and of all that goes into them
NEEDS_COLOUR = "True flow needs this camera's colour video beside its depth."
_COLOUR_SIDE, _JPEG_QUALITY = 224, 90


@dataclass(frozen=True, eq=False)
class Prepared:
    """Small, and holds no open file: a loader may keep one for every clip, and send it to other processes."""

    camera: int
    size: int
    gap: int
    reels: dict[Part, FrameArchive]
    lacks: str = ""  # why there is no flow or colour

    def __len__(self) -> int:
        return len(self.reels["depth"])

    @property
    def has_flow(self) -> bool:
        return "flow" in self.reels

    @property
    def has_colour(self) -> bool:
        return "colour" in self.reels

    def read(self, frames: np.ndarray) -> Footage:
        """Just those frames, each from 0 to `len` - 1."""
        facts = self.reels["depth"].facts
        box, lens = Box(*facts["box"]), Intrinsics(*facts["lens"])
        whole = Box(0, 0, box.width, box.width)
        depth = np.empty((len(frames), self.size, self.size), np.float32)
        for out, packed in zip(depth, self.reels["depth"].read(frames), strict=True):
            np.divide(whole.sample(unpack_depth(packed, int(box.width))[None], self.size)[0], np.float32(1000), out)
        flow = self._flow(frames) if self.has_flow else None
        colour = self._colour(frames) if self.has_colour else None
        detail = self.reels["flow"].facts["detail"] if self.has_flow else ""
        return Footage(self.camera, box, depth, flow, self.lacks, detail, colour=colour, lens=lens)

    def _flow(self, frames: np.ndarray) -> np.ndarray:
        first, gap = spans(len(self), self.gap)
        packed = self.reels["flow"].read((first[frames, None] + np.arange(gap)).ravel())
        return np.frombuffer(b"".join(packed), "<f2").reshape(-1, gap, CELLS, CELLS, 3).mean(1, np.float32)

    def _colour(self, frames: np.ndarray) -> np.ndarray:
        cv2, reel = images.opencv(), self.reels["colour"]
        colour = np.empty((len(frames), self.size, self.size, 3), np.uint8)
        for out, packed in zip(colour, reel.read(np.minimum(frames, len(reel) - 1)), strict=True):
            picture = cv2.imdecode(np.frombuffer(packed, np.uint8), cv2.IMREAD_COLOR)
            cv2.cvtColor(_resized(picture, self.size), cv2.COLOR_BGR2RGB, out)
        return colour


def prepare(
    clip: Clip,
    size: int,
    gap: int,
    colour: bool = False,
    flow: bool = True,
    progress: Progress = silent,
    *,
    store: PreparedStore = PreparedStore(),  # noqa: B008
    solve: bool = True,
    device: str | None = None,
) -> Prepared:
    """Find the clip's reels, and make those that are missing. With `solve` off, a flow that takes seconds is not made.

    Raises:
        UserError: If the clip's depth cannot be used. A fault of its colour or flow is told in `lacks`.
    """
    depth_key = _depth_key(clip)
    depth = store.fetch(depth_key, _sources(clip, "depth").made) or store.put(depth_key, _depth_reel(clip))
    keys = _keys(clip, depth_key, depth, colour, flow)
    reels = {part: reel for part, own in keys.items() if (reel := store.fetch(own, _sources(clip, part).made))}
    missing = [part for part in keys if part not in reels and (solve or part != "flow" or clip.has("flow"))]
    lacks = NEEDS_COLOUR if flow and "flow" not in keys else ""
    try:
        for part, content in _made(clip, depth, missing, progress, device):
            reels[part] = store.put(keys[part], content)
    except BadFile as fault:
        lacks = str(fault)
    return Prepared(clip.camera or 1, size, gap, {"depth": depth, **reels}, lacks)


def unprepared(clip: Clip, colour: bool, flow: bool, store: PreparedStore) -> list[Part]:
    """What `prepare` would add to the store."""
    depth_key = _depth_key(clip)
    if not (depth := store.find(depth_key, _sources(clip, "depth").made)):
        return ["depth", *_wanted(clip, colour, flow)]
    keys = _keys(clip, depth_key, depth, colour, flow)
    return [part for part, own in keys.items() if not store.find(own, _sources(clip, part).made)]


def has_true_flow(clip: Clip) -> bool:
    """Depth alone loses most sideways motion, so flow is never solved without colour."""
    return clip.has("flow") or clip.has("colour")


def _wanted(clip: Clip, colour: bool, flow: bool) -> list[Part]:
    wanted: dict[Part, bool] = {"colour": colour and clip.has("colour"), "flow": flow and has_true_flow(clip)}
    return [part for part in wanted if wanted[part]]


def _sources(clip: Clip, part: Part) -> Sources:
    kinds: tuple[Modality, ...] = (depth_kind(clip), "skeleton")
    if part == "depth":
        return Sources(clip, kinds)
    return Sources(clip, (*kinds, "flow" if part == "flow" and clip.has("flow") else "colour"))


def _depth_key(clip: Clip) -> str:
    return key(VERSION, clip.name, list(map(sizes_and_times, _sources(clip, "depth").paths)))


def _keys(clip: Clip, depth_key: str, depth: FrameArchive, colour: bool, flow: bool) -> dict[Part, str]:
    keys: dict[Part, str] = {}
    for part in _wanted(clip, colour, flow):
        if part == "flow" and clip.has("flow"):
            keys[part] = key(depth_key, part, sizes_and_times(clip.files["flow"]))
        else:  # rounded, as a fit's last digits differ between machines
            weights = _colour_map(clip, depth)[0].weights.round(3) + 0
            keys[part] = key(depth_key, part, sizes_and_times(clip.files["colour"]), weights)
    return keys


def _colour_map(clip: Clip, depth: FrameArchive) -> tuple[ColourMap, str]:
    if weights := depth.facts["colour_map"]:
        return ColourMap(np.array(weights)), "the clip's own skeleton"
    return registration.borrowed(clip)


def _depth_reel(clip: Clip) -> bytes:
    sources = _sources(clip, "depth").facts()
    recording, fit = Recording.of(clip), registration.fitted(clip)
    facts = {"box": astuple(recording.box), "lens": astuple(recording.lens), "colour_map": fit and fit.weights.tolist()}
    return FrameArchive.pack(map(pack_depth, recording.depth), clip=clip.name, **facts, **sources)


def _made(
    clip: Clip, depth: FrameArchive, parts: list[Part], progress: Progress, device: str | None
) -> Iterator[tuple[Part, bytes]]:
    """One decoding of the video serves both colour and flow."""
    box = Box(*depth.facts["box"])
    sources = {part: _sources(clip, part).facts() for part in parts}
    if "flow" in parts and clip.has("flow"):
        yield "flow", _flow_reel(true_flow.stored(clip.files["flow"], len(depth), box), sources["flow"])
        parts = [part for part in parts if part != "flow"]
    if not parts:
        return
    cv2, side, (colour_map, source) = images.opencv(), int(box.width), _colour_map(clip, depth)
    crops = np.stack([unpack_depth(packed, side) for packed in depth.read(range(len(depth)))])
    what, jpegs = f"{'Solving the flow' if 'flow' in parts else 'Reading the colour'} of {clip.name}", []

    def pictures() -> Iterator[np.ndarray]:
        for done, picture in enumerate(registration.registered(clip.files["colour"], crops, box, colour_map)):
            progress(what, done, len(crops))
            if "colour" in parts:
                small = _resized(picture, min(side, _COLOUR_SIDE))
                jpegs.append(cv2.imencode(".jpg", small, [cv2.IMWRITE_JPEG_QUALITY, _JPEG_QUALITY])[1].tobytes())
            yield picture

    if "flow" in parts:
        flow = true_flow.solved(pictures(), crops, Intrinsics(*depth.facts["lens"]).cropped(box, side), device)
        laid = f"Colour is laid over depth by {source}."
        if is_on_depth_grid(*images.picture_size(clip.files["colour"])):
            laid = "Colour is on the depth's grid already."
        yield "flow", _flow_reel(flow, sources["flow"], f"{laid} The floor is taken to be still.")
    else:
        for _ in pictures():
            pass
    if "colour" in parts:
        yield "colour", FrameArchive.pack(jpegs, **sources["colour"])
    progress(what, len(crops), len(crops))


def _flow_reel(flow: np.ndarray, sources: dict[str, Any], detail: str = "") -> bytes:
    return FrameArchive.pack((row.tobytes() for row in flow.astype("<f2")), detail=detail, **sources)


def _resized(picture: np.ndarray, size: int) -> np.ndarray:
    cv2 = images.opencv()
    return cv2.resize(picture, (size, size), interpolation=cv2.INTER_AREA if size < len(picture) else cv2.INTER_LINEAR)
