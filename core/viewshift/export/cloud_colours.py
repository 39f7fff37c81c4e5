"""The colours of a point cloud as others may see them, for the window's renderer and for films."""

import numpy as np

from viewshift.export.faces import faceless
from viewshift.panels.contents import Picture
from viewshift.panels.point_cloud import PointCloud, RecordedColours


def shows_faces(cloud: PointCloud) -> bool:
    """Tell whether a cloud is in the recorded colours of real people."""
    return isinstance(cloud.colouring, RecordedColours) and cloud.colouring.faces


def cloud_colours(cloud: PointCloud, frame: int, hide_faces: bool) -> np.ndarray:
    """Give (H, W, 3) uint8 RGB, a colour for each pixel of that frame's depth."""
    colouring = cloud.colouring
    colours = colouring.colours(cloud.film, frame)
    if not (hide_faces and isinstance(colouring, RecordedColours) and colouring.faces):
        return colours
    frames = np.broadcast_to(colours, (frame + 1, *colours.shape))
    picture = Picture(frames, bodies=colouring.bodies, faces=True, located=bool(colouring.bodies))
    return faceless(picture, frame)
