"""Recorded clips as training reads them: the person's depth, colour and true flow, made once and read by the frame.

Each of the three is an archive of its own, and serves every size and gap: depth is kept at the sensor's resolution, and
the flow over a gap is the mean of the flows from frame to frame.

One square crop holds the people throughout the clip. Each frame is solved against the next at the sensor's resolution,
and whatever is within 3.5 cm of the floor's plane gets zero flow, as its noise would read as motion. Dark clothes keep
a few millimetres a frame of false motion. The flow is averaged over 28x28 patches, with pixels that have no depth
counted as zero. Depth is stored without loss, flow in half precision, and colour as JPEG of at most 224 pixels: about
8,500, 1,100 and 7,900 bytes a frame for one person.
"""

from collections.abc import Iterator
from dataclasses import astuple, dataclass
from functools import partial
from pathlib import Path
from typing import Any, Literal

import numpy as np

from viewshift.cache import key, sizes_and_times
from viewshift.clip import Clip, Modality
from viewshift.data.io import images
from viewshift.errors import BadFile
from viewshift.geometry.cameras import Box, ColourMap, Intrinsics, is_on_depth_grid
from viewshift.progress import Progress, silent
from viewshift.sceneflow import registration, true_flow
from viewshift.sceneflow.depth_crop import CELLS, DepthCrop, spans
from viewshift.sceneflow.frame_archive import FrameArchive, SourceFiles, pack_depth, unpack_depth
from viewshift.sceneflow.prepared_store import PreparedStore
from viewshift.sceneflow.recorded import Recording, depth_kind, may_outgrow_skeleton

PreparedPart = Literal["depth", "colour", "flow"]
VERSION = 1  # of the archives and of all that goes into them
NEEDS_COLOUR = "True flow needs this camera's colour video beside its depth."
_COLOUR_SIDE = 224
_JPEG_QUALITY = 90


@dataclass(frozen=True, eq=False)
class Prepared:
    """A handle on one prepared clip. It is small and holds no open file, so it can go to other processes."""

    camera: int
    size: int
    gap: int
    archives: dict[PreparedPart, FrameArchive]
    lacks: str = ""  # why there is no flow or colour

    def __len__(self) -> int:
        return len(self.archives["depth"])

    @property
    def has_flow(self) -> bool:
        return "flow" in self.archives

    @property
    def has_colour(self) -> bool:
        return "colour" in self.archives

    def read(self, frames: np.ndarray) -> DepthCrop:
        """Read just those frames, each from 0 to `len` - 1."""
        facts = self.archives["depth"].facts
        box = Box(*facts["box"])
        intrinsics = Intrinsics(*facts["lens"])
        whole = Box(0, 0, box.width, box.width)
        depth = np.empty((len(frames), self.size, self.size), np.float32)
        for out, packed in zip(depth, self.archives["depth"].read(frames), strict=True):
            np.divide(whole.sample(unpack_depth(packed, int(box.width))[None], self.size)[0], np.float32(1000), out)
        flow = self._flow(frames) if self.has_flow else None
        colour = self._colour(frames) if self.has_colour else None
        detail = self.archives["flow"].facts["detail"] if self.has_flow else ""
        return DepthCrop(self.camera, box, depth, flow, self.lacks, detail, colour=colour, intrinsics=intrinsics)

    def sensor_depth(self) -> np.ndarray:
        """Read all frames at the sensor's resolution, as (T, S, S) millimetres."""
        return _crops(self.archives["depth"])

    def whole_depth(self) -> tuple[np.ndarray, Box, Intrinsics]:
        """Read all frames at the sensor's resolution, as (T, S, S) millimetres, with their box and the intrinsics."""
        archive = self.archives["depth"]
        box = Box(*archive.facts["box"])
        return _crops(archive), box, Intrinsics(*archive.facts["lens"])

    def _flow(self, frames: np.ndarray) -> np.ndarray:
        first, gap = spans(len(self), self.gap)
        packed = self.archives["flow"].read((first[frames, None] + np.arange(gap)).ravel())
        return np.frombuffer(b"".join(packed), "<f2").reshape(-1, gap, CELLS, CELLS, 3).mean(1, np.float32)

    def _colour(self, frames: np.ndarray) -> np.ndarray:
        cv2 = images.opencv()
        archive = self.archives["colour"]
        colour = np.empty((len(frames), self.size, self.size, 3), np.uint8)
        for out, packed in zip(colour, archive.read(np.minimum(frames, len(archive) - 1)), strict=True):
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
    """Find a clip's frame archives, and make those that are missing. With `solve` off, no flow is solved.

    Raises:
        UserError: If the clip's depth cannot be used. A fault of its colour or flow is told in `lacks`.
    """
    depth_key = _depth_key(clip)
    depth = store.fetch(depth_key, partial(_is_current_depth, clip)) or store.put(depth_key, _depth_archive(clip))
    keys = _keys(clip, depth_key, depth, colour, flow)
    fetched = {part: store.fetch(part_key, _sources(clip, part).made) for part, part_key in keys.items()}
    archives = {part: archive for part, archive in fetched.items() if archive is not None}
    missing = [part for part in keys if part not in archives and (solve or part != "flow" or clip.has("flow"))]
    lacks = NEEDS_COLOUR if flow and "flow" not in keys else ""
    try:
        for part, content in _made(clip, depth, missing, progress, device):
            archives[part] = store.put(keys[part], content)
    except BadFile as fault:
        lacks = str(fault)
    return Prepared(clip.camera or 1, size, gap, {"depth": depth, **archives}, lacks)


def unprepared(clip: Clip, colour: bool, flow: bool, store: PreparedStore) -> list[PreparedPart]:
    """List the parts of a clip that `prepare` would add to the store."""
    depth_key = _depth_key(clip)
    depth = store.find(depth_key, partial(_is_current_depth, clip))
    if not depth:
        return ["depth", *_wanted(clip, colour, flow)]
    keys = _keys(clip, depth_key, depth, colour, flow)
    return [part for part, own in keys.items() if not store.find(own, _sources(clip, part).made)]


def has_true_flow(clip: Clip) -> bool:
    """Tell whether a clip's flow is stored or can be solved. That needs colour: depth loses sideways motion."""
    return clip.has("flow") or clip.has("colour")


def _wanted(clip: Clip, colour: bool, flow: bool) -> list[PreparedPart]:
    wanted: dict[PreparedPart, bool] = {"colour": colour and clip.has("colour"), "flow": flow and has_true_flow(clip)}
    return [part for part in wanted if wanted[part]]


def _sources(clip: Clip, part: PreparedPart) -> SourceFiles:
    kinds: tuple[Modality, ...] = (depth_kind(clip), "skeleton")
    if part == "depth":
        return SourceFiles(clip, kinds)
    return SourceFiles(clip, (*kinds, "flow" if part == "flow" and clip.has("flow") else "colour"))


def depth_files(clip: Clip) -> list[Path]:
    """List the files that a clip's prepared depth is made from."""
    return _sources(clip, "depth").paths


def _depth_key(clip: Clip) -> str:
    return key(VERSION, clip.name, list(map(sizes_and_times, depth_files(clip))))


def _is_current_depth(clip: Clip, archive: FrameArchive) -> bool:
    """Before 0.4.0 a crop followed the skeleton alone. The few that this could cut are made again, and no others."""
    return _sources(clip, "depth").made(archive) and ("enlarged" in archive.facts or not may_outgrow_skeleton(clip))


def _keys(clip: Clip, depth_key: str, depth: FrameArchive, colour: bool, flow: bool) -> dict[PreparedPart, str]:
    if depth.facts.get("enlarged"):
        depth_key = key(depth_key, depth.facts["box"])
    keys: dict[PreparedPart, str] = {}
    for part in _wanted(clip, colour, flow):
        if part == "flow" and clip.has("flow"):
            keys[part] = key(depth_key, part, sizes_and_times(clip.files["flow"]))
        else:  # rounded, as a fit's last digits differ between machines
            weights = _colour_map(clip, depth)[0].weights.round(3) + 0
            keys[part] = key(depth_key, part, sizes_and_times(clip.files["colour"]), weights)
    return keys


def _colour_map(clip: Clip, depth: FrameArchive) -> tuple[ColourMap, str]:
    weights = depth.facts["colour_map"]
    if weights:
        return ColourMap(np.array(weights)), "the clip's own skeleton"
    return registration.borrowed(clip)


def _depth_archive(clip: Clip) -> bytes:
    sources = _sources(clip, "depth").facts()
    recording = Recording.of(clip)
    fit = registration.fitted(clip)
    facts = {
        "box": astuple(recording.box),
        "enlarged": recording.enlarged,
        "lens": astuple(recording.intrinsics),
        "colour_map": fit and fit.weights.tolist(),
    }
    return FrameArchive.pack(map(pack_depth, recording.depth), clip=clip.name, **facts, **sources)


def _made(
    clip: Clip, depth: FrameArchive, parts: list[PreparedPart], progress: Progress, device: str | None
) -> Iterator[tuple[PreparedPart, bytes]]:
    """Make the archives of a clip's colour and flow. One decoding of the video serves both."""
    box = Box(*depth.facts["box"])
    sources = {part: _sources(clip, part).facts() for part in parts}
    if "flow" in parts and clip.has("flow"):
        yield "flow", _flow_archive(true_flow.stored(clip.files["flow"], len(depth), box), sources["flow"])
        parts = [part for part in parts if part != "flow"]
    if not parts:
        return
    cv2 = images.opencv()
    side = int(box.width)
    colour_map, source = _colour_map(clip, depth)
    crops = _crops(depth)
    what = f"{'Solving the flow' if 'flow' in parts else 'Reading the colour'} of {clip.name}"
    jpegs = []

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
        yield "flow", _flow_archive(flow, sources["flow"], f"{laid} The floor is taken to be still.")
    else:
        for _ in pictures():
            pass
    if "colour" in parts:
        yield "colour", FrameArchive.pack(jpegs, **sources["colour"])
    progress(what, len(crops), len(crops))


def _crops(depth: FrameArchive) -> np.ndarray:
    side = int(Box(*depth.facts["box"]).width)
    return np.stack([unpack_depth(packed, side) for packed in depth.read(range(len(depth)))])


def _flow_archive(flow: np.ndarray, sources: dict[str, Any], detail: str = "") -> bytes:
    return FrameArchive.pack((row.tobytes() for row in flow.astype("<f2")), detail=detail, **sources)


def _resized(picture: np.ndarray, size: int) -> np.ndarray:
    cv2 = images.opencv()
    return cv2.resize(picture, (size, size), interpolation=cv2.INTER_AREA if size < len(picture) else cv2.INTER_LINEAR)
