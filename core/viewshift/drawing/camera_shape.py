"""The shape of a solid camera and of its beam, in its own axes: x right, y up and z forward, in metres."""

import numpy as np

_SQUARE = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)])
_BEAM = (0.3, 0.42)  # half its width and half its height, for each metre of its length


def _rectangle(half_width: float, half_height: float, z: float) -> np.ndarray:
    return np.column_stack([_SQUARE * [half_width, half_height], np.full(4, z)])


def _sides(back: np.ndarray, front: np.ndarray) -> np.ndarray:
    """Give the four faces (4, 4, 3) between two rectangles."""
    return np.stack([back, np.roll(back, -1, 0), np.roll(front, -1, 0), front], 1)


def _block(back: np.ndarray, front: np.ndarray) -> np.ndarray:
    return np.array([*_sides(back, front), back[::-1], front])


_LENS = _rectangle(0.085, 0.1, 0.14)
_BODY = _block(_rectangle(0.07, 0.09, -0.26), _rectangle(0.07, 0.09, 0))
_HOOD = _block(_rectangle(0.03, 0.035, 0), _LENS)
# Its faces (N, 4, 3), those of the body first. The cross product of two successive edges points outwards.
HOUSING = np.concatenate([_BODY, _HOOD])
MOUNT = np.array([0, -0.13, 0])  # where a stand ends


def beam(size: float, length: float) -> np.ndarray:
    """Give the faces (4, 4, 3) of the beam of a camera that is `size` times as large as `HOUSING`."""
    return _sides(size * _LENS, length * _rectangle(*_BEAM, 1))
