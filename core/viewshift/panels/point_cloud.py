"""A depth film as points in a room, and the ways to colour them. It is plain data: a frame's points are made on demand.

To add a colouring, give `LitColours` a film of any resolution, or write a class with the members of `Colouring`.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from viewshift.data.io.images import opencv
from viewshift.drawing.depth_colours import depth_colours
from viewshift.geometry.cameras import Intrinsics
from viewshift.geometry.rotations import Rigid, unit
from viewshift.panels.contents import Bodies, Cloud

_LIGHT = unit(np.array([-0.45, 0.6, -0.65]))  # towards the light, from the sensor's upper left
_BRIGHTER = np.round(255 * np.linspace(0, 1, 256) ** 0.8).astype(np.uint8)  # dark clothes stand on a dark background
_DEPTH_TABLE = depth_colours(np.linspace(0, 1, 256))[:, None]
_MOST_DOTS = 6000  # in a frame of a thinned cloud: on its grid, and again on its outlines
_OUTLINE_STEP = 300  # millimetres between an outline and its background


@dataclass(frozen=True, eq=False)
class DepthFilm:
    """What one depth sensor saw over a clip, and where it stood."""

    depth: np.ndarray  # (T, H, W) uint16 millimetres, 0 where there is no point
    intrinsics: Intrinsics  # of these H x W pixels
    to_room: Rigid  # from the sensor's space to the scene's

    def __len__(self) -> int:
        return len(self.depth)

    def points(self, frame: int) -> np.ndarray:
        """Give the (N, 3) metres in the room of a frame's pixels that have depth, row by row."""
        depth = self.depth[frame]
        seen = depth > 0
        return self.to_room(self.intrinsics.rays()[seen] * (depth[seen, None] / np.float32(1000)))

    def thinned(self) -> Cloud:
        """Keep a few thousand points of each frame, for painters that have no OpenGL.

        They are an even grid, and the outlines of what stands before a background: a grid alone would lose the people
        among the walls of a room.
        """
        most = max(np.count_nonzero(frame) for frame in self.depth)
        step = max(1, int(np.ceil(np.sqrt(most / _MOST_DOTS))))
        on_grid = np.zeros(self.depth.shape[1:], bool)
        on_grid[::step, ::step] = True
        rays = self.intrinsics.rays().reshape(-1, 3)
        frames = []
        for depth in self.depth:
            seen = depth > 0
            background = opencv().dilate(depth, np.ones((7, 41), np.uint8))  # few rows: a floor recedes along a column
            outline = np.flatnonzero(seen & ~on_grid & (background - depth > _OUTLINE_STEP))
            kept = np.concatenate([np.flatnonzero(seen & on_grid), outline[:: 1 + len(outline) // _MOST_DOTS]])
            frames.append(self.to_room(rays[kept] * (depth.ravel()[kept, None] / np.float32(1000))))
        dots = np.full((len(frames), max(map(len, frames)), 3), np.nan, np.float32)
        for frame_dots, points in zip(dots, frames, strict=True):
            frame_dots[: len(points)] = points
        return Cloud(dots)

    def light(self, frame: int) -> np.ndarray:
        """Give (H, W) from 0 to 1: how squarely the surface at each pixel faces a light beside the sensor."""
        cv2 = opencv()
        # The slope of log depth is the same at every distance. Smoothing tames the sensor's noise, and the edge of the
        # data is smoothed among its own pixels only.
        depth = self.depth[frame]
        seen = (depth > 0).astype(np.float32)
        log_depth = cv2.log(np.maximum(depth, 1).astype(np.float32))
        smooth = cv2.blur(log_depth, (5, 5)) / (cv2.blur(seen, (5, 5)) + np.float32(1e-9))
        right = cv2.Sobel(smooth, -1, 1, 0, scale=self.intrinsics.focal / 8)
        up = cv2.Sobel(smooth, -1, 0, 1, scale=-self.intrinsics.focal / 8)
        x, y, z = _LIGHT.tolist()
        facing: np.ndarray = (x * right + y * up - z) / np.sqrt(right * right + up * up + 1)
        return np.clip(0.35 + 0.65 * facing, 0, 1)


class Colouring(Protocol):
    """A way to colour the points of a depth film."""

    def colours(self, film: DepthFilm, frame: int) -> np.ndarray:
        """Give (H, W, 3) uint8 RGB, a colour for each pixel of that frame's depth."""


@dataclass(frozen=True, eq=False)
class RecordedColours:
    """The colour video, laid over the depth. Its frames are kept as JPEG, at a tenth of their size."""

    jpegs: Sequence[np.ndarray]  # the bytes of a file for each frame
    faces: bool  # it shows real people
    bodies: Bodies | None = None  # on these pixels, if the sensor measured them there, so that they locate the heads

    def colours(self, film: DepthFilm, frame: int) -> np.ndarray:
        cv2 = opencv()
        picture = cv2.imdecode(self.jpegs[min(frame, len(self.jpegs) - 1)], cv2.IMREAD_COLOR_RGB)
        return _lit(cv2.LUT(picture, _BRIGHTER), film.light(frame), 0.15)


@dataclass(frozen=True, eq=False)
class LitColours:
    """A film of any resolution, stretched over the depth and lit, so that the shape shows through even colours."""

    frames: np.ndarray  # (T, h, w, 3) uint8 RGB
    shadow: float = 0.4  # the share of its brightness that a surface loses when it faces away from the light

    def colours(self, film: DepthFilm, frame: int) -> np.ndarray:
        picture = self.frames[min(frame, len(self.frames) - 1)]
        stretched = opencv().resize(picture, (film.intrinsics.width, film.intrinsics.height))
        return _lit(stretched, film.light(frame), self.shadow)


@dataclass(frozen=True, eq=False)
class DistanceColours:
    """Light where near to the sensor and dark where far, and lit."""

    near: float  # millimetres
    far: float

    def colours(self, film: DepthFilm, frame: int) -> np.ndarray:
        cv2 = opencv()
        shares = (film.depth[frame].astype(np.float32) - self.near) * (255 / (self.far - self.near))
        picture = cv2.applyColorMap(np.clip(shares, 0, 255).astype(np.uint8), _DEPTH_TABLE)
        return _lit(picture, film.light(frame), 0.75)


@dataclass(frozen=True, eq=False)
class PointCloud:
    """A depth film in one colouring."""

    film: DepthFilm
    colouring: Colouring
    caption: str  # what the points and their colours are
    rendered: bool = False
    others: tuple["PointCloud", ...] = ()  # what other cameras saw of the same room

    @property
    def layers(self) -> tuple["PointCloud", ...]:
        """The cloud of each camera."""
        return self, *self.others


def _lit(picture: np.ndarray, light: np.ndarray, shadow: float) -> np.ndarray:
    """Darken what faces away from the light. A faint sheen on the rest keeps a black surface from vanishing."""
    cv2 = opencv()
    gain = cv2.cvtColor(cv2.convertScaleAbs(light, alpha=255 * shadow, beta=255 * (1 - shadow)), cv2.COLOR_GRAY2RGB)
    sheen = cv2.cvtColor(cv2.convertScaleAbs(light * light, alpha=64), cv2.COLOR_GRAY2RGB)
    lit: np.ndarray = cv2.max(cv2.multiply(picture, gain, scale=1 / 255), sheen)
    return lit
