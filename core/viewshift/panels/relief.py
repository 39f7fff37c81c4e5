"""The people in a camera's depth as a lit surface, cropped close, for flow to be painted on."""

import numpy as np

from viewshift.data.io.images import opencv
from viewshift.geometry.cameras import Box
from viewshift.geometry.rotations import unit
from viewshift.sceneflow.depth_crop import DepthCrop
from viewshift.sceneflow.true_flow import floor_depth
from viewshift.studio.mannequin import Mannequin
from viewshift.studio.uncompiled import cast

SIZE = 480  # pixels along each side of a picture
_SMALL_SIZE = 320  # of one that is shown no larger. It takes half as long to make
_EVEN = 128  # the light that leaves a colour as it is
_DARKEST = 28  # of a channel, or a black hand would vanish on a dark background
_TOWARDS_LIGHT = unit(np.array([-0.45, 0.55, -0.7], np.float32))  # from the sensor's upper left
_KEPT_FRAMES = 100  # the first so many that are shaded are kept
_MARGIN = 0.035  # of the crop's side, kept about the people
_STRAYS = 0.05  # the percentage of the people's pixels that may lie outside the view, on each side
_CRISP = np.interp(np.arange(256), (100, 156), (0, 255)).astype(np.uint8)  # makes an edge of a blurred outline


class Relief:
    """One camera's depth, lit and without the floor. A frame is shaded when it is first asked for.

    Recorded depth has the sensor's resolution, and a mannequin is rendered anew at the picture's.

    Attributes:
        view: The square of the depth crop that is shown, in shares of its side. By default the people just fit in it.
    """

    def __init__(self, crop: DepthCrop, view: Box | None = None) -> None:
        self.crop = crop
        self._shaded: dict[tuple[int, int], tuple[np.ndarray, np.ndarray]] = {}
        self._millimetres = crop.sensor_depth() if crop.sensor_depth else crop.depth * np.float32(1000)
        self._lens = crop.intrinsics.cropped(crop.box, self._millimetres.shape[1])
        self._floor = np.inf if crop.mannequin else 1000 * floor_depth(self._millimetres, self._lens)
        self.view = view or self._about_people()

    def painted(self, frame: int, colours: np.ndarray, shown_side: float = np.inf) -> np.ndarray:
        """Lay RGB colours (h, w, 3) of the whole crop on the people. Gives a square of RGBA, clear about them."""
        cv2 = opencv()
        side = _SMALL_SIZE if shown_side <= _SMALL_SIZE else SIZE
        light, opacity = self._shading(frame, side)
        colours = self._in_view(np.maximum(colours, _DARKEST), side)
        lit = cv2.multiply(colours, cv2.merge([light] * 3), scale=1 / _EVEN)
        pixels: np.ndarray = cv2.merge([lit, opacity])
        return pixels

    def without_floor(self) -> np.ndarray:
        """Give the crop's own depth (T, size, size), cleared where it shows the floor."""
        depth = self.crop.depth
        side = self._lens.width
        floor = Box(0, 0, side, side).sample(np.broadcast_to(self._floor, (1, side, side)), depth.shape[1])
        return np.where(1000 * depth < floor, depth, 0)

    def _about_people(self) -> Box:
        depth = self._millimetres[:: 1 + len(self._millimetres) // 40]
        _, rows, columns = np.nonzero((depth > 0) & (depth < self._floor))
        if not len(rows):
            return Box(0, 0, 1, 1)
        low, high = (np.percentile([columns, rows], [_STRAYS, 100 - _STRAYS], axis=1) + 0.5) / depth.shape[1]
        reach = (high - low).max() / 2 + _MARGIN
        return Box(*((low + high) / 2 - reach).tolist(), *((low + high) / 2 + reach).tolist())

    def _in_view(self, whole: np.ndarray, side: int) -> np.ndarray:
        """Stretch the shown part of a picture (h, w, ...) of the whole crop to (side, side, ...)."""
        zoom = side / self.view.width
        across, down = zoom / whole.shape[1], zoom / whole.shape[0]
        left, top = (across - 1) / 2 - zoom * self.view.left, (down - 1) / 2 - zoom * self.view.top
        shown: np.ndarray = opencv().warpAffine(whole, np.array([[across, 0, left], [0, down, top]]), (side, side))
        return shown

    def _shading(self, frame: int, side: int) -> tuple[np.ndarray, np.ndarray]:
        """Give the light on each pixel and its opacity, both (side, side) uint8."""
        if (frame, side) in self._shaded:
            return self._shaded[frame, side]
        mannequin = self.crop.mannequin
        shading = self._of_mannequin(mannequin.at([frame]), side) if mannequin else self._of_recording(frame, side)
        if len(self._shaded) < _KEPT_FRAMES:
            self._shaded[frame, side] = shading
        return shading

    def _of_mannequin(self, pose: Mannequin, side: int) -> tuple[np.ndarray, np.ndarray]:
        cv2 = opencv()
        view = self.view
        shown = Box(*(self._lens.width * edge for edge in (view.left, view.top, view.right, view.bottom)))
        surface = cast(pose, self._lens.cropped(shown, side))
        light = surface.image(_light(unit(surface.offset) @ _TOWARDS_LIGHT))[0]
        body = cv2.compare(light, 0, cv2.CMP_GT)
        light = cv2.copyTo(light, body, cv2.dilate(light, np.ones((5, 5), np.uint8)))
        return cv2.GaussianBlur(light, (3, 3), 0.7), cv2.GaussianBlur(body, (3, 3), 0.8)

    def _of_recording(self, frame: int, side: int) -> tuple[np.ndarray, np.ndarray]:
        cv2 = opencv()
        depth = self._millimetres[frame].astype(np.float32)
        depth[depth > self._floor] = 0
        outline = cv2.GaussianBlur(cv2.medianBlur(cv2.compare(depth, 0, cv2.CMP_GT), 3), (0, 0), 1)
        # Depth is carried on past the outline, which would otherwise be a cliff, and smoothed within each surface.
        depth = cv2.medianBlur(np.where(depth > 0, depth, cv2.dilate(depth, np.ones((5, 5), np.uint8))), 3)
        for _ in range(2):
            depth = cv2.bilateralFilter(depth, 7, 35, 1.9)
        # The slope of log depth is the same at every distance. A body also turns away at its outline.
        height = np.float32(self._lens.focal) * cv2.log(np.maximum(depth, 1)) - outline / np.float32(100)
        right = cv2.Sobel(height, -1, 1, 0, scale=1 / 8)
        up = cv2.Sobel(height, -1, 0, 1, scale=-1 / 8)
        x, y, z = _TOWARDS_LIGHT
        light = _light((x * right + y * up - z) / np.sqrt(right * right + up * up + 1))
        return self._in_view(light, side), cv2.LUT(self._in_view(outline, side), _CRISP)


def _light(facing: np.ndarray) -> np.ndarray:
    """Turn the cosines between a surface's normals and the light into uint8 brightness, with soft shadows."""
    wrapped = (facing + 1) / 2
    return (_EVEN * (0.58 + 0.92 * wrapped * wrapped * wrapped)).astype(np.uint8)
