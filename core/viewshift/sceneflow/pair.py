"""The scene flow of one pair of RGB-D pictures, from their files."""

import math
from pathlib import Path

import numpy as np

from viewshift.data.io import images
from viewshift.errors import BadFile, UserError
from viewshift.sceneflow.solver.primal_dual import scene_flow

_FARTHEST = 1000  # metres


def pair_flow(files: tuple[Path, Path, Path, Path], fov: float, depth_scale: float, device: str | None) -> np.ndarray:
    """Solve the flow (H / 2, W / 2, 3) in metres from four files: a picture, its depth, the next and its depth."""
    if not 0 < fov < 180:
        raise UserError(f"--fov is {fov:g}; give the horizontal field of view in degrees, between 0 and 180")
    if not 0 < depth_scale < math.inf:
        raise UserError(f"--depth-scale is {depth_scale:g}; give the stored value of one metre, such as 1000")
    images = [_depth(file, depth_scale) if index % 2 else _grey(file) for index, file in enumerate(files)]
    height, width = images[0].shape
    for file, image in zip(files, images, strict=True):
        if image.shape != (height, width):
            raise BadFile(file, f"has {image.shape[1]}x{image.shape[0]} pixels, and {files[0]} has {width}x{height}")
    focal = width / 2 / math.tan(math.radians(fov / 2))
    centre = ((width - 1) / 2, (height - 1) / 2)
    grey1, depth1, grey2, depth2 = (image[None] for image in images)
    return scene_flow(grey1, depth1, grey2, depth2, focal, centre, halvings=1, device=device)[0]


def _grey(file: Path) -> np.ndarray:
    picture = images.decode(file, images.opencv().IMREAD_UNCHANGED)
    if picture.dtype != np.uint8:
        raise BadFile(file, "not an 8-bit picture; the order is picture, depth, picture, depth")
    # Truncated as in the published results. Rounding instead moves them by 4 to 7 %.
    return picture if picture.ndim == 2 else picture[..., :3].astype(np.int32) @ [3737, 19234, 9797] // 32768


def _depth(file: Path, scale: float) -> np.ndarray:
    stored = images.decode(file, images.opencv().IMREAD_UNCHANGED)
    if stored.dtype != np.uint16 or stored.ndim != 2:
        raise BadFile(file, "not a 16-bit depth image; the order is picture, depth, picture, depth")
    if not stored.any():
        raise BadFile(file, "has no depth in any pixel")
    if stored.max() > _FARTHEST * scale:
        raise BadFile(file, f"reaches {stored.max() / scale:.0f} m; --depth-scale is the stored value of one metre")
    return stored / scale
