"""The Kinect's cameras. Its space has y up and z away, and its images are mirrored, so +x is right in the image."""

from dataclasses import dataclass, field

import numpy as np

from viewshift.geometry.rotations import Rigid, from_angles, yaw

DEPTH_SIZE = (512, 424)
COLOUR_SIZE = (1920, 1080)
BEARINGS = {1: 0.0, 2: -45.0, 3: 45.0}  # degrees about the person, of NTU's cameras


def is_on_depth_grid(width: int, height: int) -> bool:
    """Whether colour of that size, at any scale, was aligned to the depth already, and so needs no `ColourMap`."""
    return abs(width / height - DEPTH_SIZE[0] / DEPTH_SIZE[1]) < 0.015


def is_colour_cameras_picture(width: int, height: int) -> bool:
    """Whether colour of that size is the colour camera's whole picture, at any scale."""
    return abs(width / height - COLOUR_SIZE[0] / COLOUR_SIZE[1]) < 0.03


def on_circle(bearing: float, distance: float, height: float, aim: float = 0.9) -> Rigid:
    """A sensor `distance` metres from the room's origin and `height` above the floor, aimed at `aim` above it."""
    pitch = from_angles(np.array([np.arctan2(height - aim, distance), 0, 0]))
    return Rigid(yaw(bearing), np.zeros(3)).then(Rigid(pitch, np.array([0, height, -distance])))


@dataclass(frozen=True)
class Box:
    """A rectangle of an image. Pixel (0, 0) covers 0 to 1 here, so its centre is at 0.5."""

    left: float
    top: float
    right: float
    bottom: float

    @staticmethod
    def around(pixels: np.ndarray, margin: float) -> "Box":
        """Make the square about the points (..., 2), with `margin` pixels to spare, on whole pixels."""
        points = pixels.reshape(-1, 2)
        low = np.nanmin(points, 0)
        high = np.nanmax(points, 0)
        side = float(np.ceil((high - low).max() + 2 * margin))
        left, top = np.round((low + high) / 2 + 0.5 - side / 2).tolist()
        return Box(left, top, left + side, top + side)

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.bottom - self.top

    def sample(self, images: np.ndarray, size: int) -> np.ndarray:
        """Crop images (T, H, W, ...) to (T, size, size, ...), by nearest pixel: depth must not be blended."""
        steps = (np.arange(size) + 0.5) / size
        rows = np.floor(self.top + steps * self.height).astype(int)
        columns = np.floor(self.left + steps * self.width).astype(int)
        out = images.take(rows, 1, mode="clip").take(columns, 2, mode="clip")
        out[:, (rows < 0) | (rows >= images.shape[1])] = 0
        out[:, :, (columns < 0) | (columns >= images.shape[2])] = 0
        return out


@dataclass(frozen=True)
class Intrinsics:
    """A pinhole camera's focal length, centre and size, in pixels. The defaults are the mean of NTU's sensors."""

    focal: float = 367.0
    cx: float = 259.5
    cy: float = 208.0
    width: int = DEPTH_SIZE[0]
    height: int = DEPTH_SIZE[1]

    def project(self, points: np.ndarray) -> np.ndarray:
        """Project points (..., 3) in metres to pixels (..., 2)."""
        z = np.maximum(points[..., 2], 0.05)
        return np.stack([self.cx + self.focal * points[..., 0] / z, self.cy - self.focal * points[..., 1] / z], -1)

    def rays(self) -> np.ndarray:
        """Give the point (H, W, 3) that each pixel sees at a depth of one metre."""
        x, y = np.meshgrid(np.arange(self.width) - self.cx, self.cy - np.arange(self.height))
        return np.stack([x / self.focal, y / self.focal, np.ones_like(x)], -1).astype(np.float32)

    def cropped(self, box: Box, size: int) -> "Intrinsics":
        """Give the intrinsics of the square `box` of this camera's image, scaled to `size` pixels."""
        zoom = size / box.width
        cx = (self.cx + 0.5 - box.left) * zoom - 0.5
        cy = (self.cy + 0.5 - box.top) * zoom - 0.5
        return Intrinsics(self.focal * zoom, cx, cy, size, size)

    @staticmethod
    def fit(points: np.ndarray, pixels: np.ndarray) -> "Intrinsics":
        """Fit intrinsics to joints (N, 3) and their depth pixels (N, 2). NTU's sensors moved between setups."""
        good = np.isfinite(pixels).all(-1) & (points[:, 2] > 0.3) & pixels.any(-1)
        if good.sum() < 10:
            return Intrinsics()
        slope = points[good, :2] / points[good, 2:] * [1, -1]
        terms = np.column_stack([slope.ravel(), np.tile(np.eye(2), (len(slope), 1))])
        focal, cx, cy = np.linalg.lstsq(terms, pixels[good].ravel())[0].tolist()
        return Intrinsics(focal, cx, cy) if focal > 1 else Intrinsics()


FIRST_KINECT = Intrinsics(285.63, 160, 120, 320, 240)  # its depth camera, by its maker's figures


@dataclass(frozen=True, eq=False)
class ColourMap:
    """The map from depth pixel (u, v) at z metres to its colour pixel, as weights (4, 2) of u, v, 1 and 1/z.

    The default was fitted to NTU's setup 1, camera 3, and serves clips that have no skeleton to fit to.
    """

    weights: np.ndarray = field(
        default_factory=lambda: np.array([[2.8970, -0.0094], [0.0103, 2.8958], [190.96, -65.88], [58.30, 0.80]])
    )

    def __call__(self, pixels: np.ndarray, z: np.ndarray) -> np.ndarray:
        return pixels @ self.weights[:2] + self.weights[2] + self.weights[3] / z[..., None]

    def box(self, box: Box, z: float) -> Box:
        """The square of the colour image that shows what `box` of the depth image does, at that depth."""
        corners = np.array([[box.left, box.top], [box.right, box.bottom]])
        return Box.around(self(corners, np.full(2, z)), 0)

    @staticmethod
    def fit(depth_pixels: np.ndarray, z: np.ndarray, colour_pixels: np.ndarray) -> "ColourMap":
        """Fit the map to the (N, 2) depth and colour pixels of joints at depths z (N,)."""
        good = np.isfinite(depth_pixels + colour_pixels).all(-1) & (z > 0.3) & colour_pixels.any(-1)
        if good.sum() < 10:
            return ColourMap()
        terms = np.column_stack([depth_pixels[good], np.ones(good.sum()), 1 / z[good]])
        return ColourMap(np.linalg.lstsq(terms, colour_pixels[good])[0])
