"""Solid bones as triangles. Wide lines are not portable in OpenGL, and have no depth to them."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from viewshift.geometry.rotations import unit
from viewshift.scene.panels import LENS, Space

_AROUND = 12
# A capsule's rings: which end each belongs to, and its latitude.
_END = np.array([0, 0, 0, 0, 1, 1, 1, 1], np.float32)
_LATITUDE = np.radians([-90, -60, -30, 0, 0, 30, 60, 90])
_FRUSTUM_EDGES = np.array([(0, 1), (0, 2), (0, 3), (0, 4), (1, 2), (2, 3), (3, 4), (4, 1)])
_KEY, _FILL = unit(np.array([-0.4, 0.7, -0.6])), unit(np.array([0.6, 0.2, 0.7]))
BACKGROUND = np.array([24, 26, 32]) / 255
_FLOOR, _LINES, _SHADOW = (np.array(colour) / 255 for colour in ((52, 56, 67), (84, 90, 106), (33, 35, 43)))


@dataclass(frozen=True, eq=False)
class Mesh:
    vertices: np.ndarray  # (V, 3) float32 metres
    colours: np.ndarray  # (V, 3) float32, 0 to 1, already lit
    faces: np.ndarray  # (F, 3) uint32


class Figure:
    """The mesh of a Space at any frame. The faces never change, so a painter can keep its buffers."""

    def __init__(self, space: Space) -> None:
        assert space.bodies is not None
        bodies, layout = space.bodies, space.bodies.layout
        joints, self._points = len(layout.joints), bodies.points.reshape(len(bodies.points), -1, 3)
        parts: list[tuple[int, int, float, tuple[int, int, int]]] = []
        for person, faint in enumerate(bodies.faint):
            first, girth = person * joints, 0.5 if faint else 1
            for parent, child in layout.bones:
                small = layout.joints[child].endswith(("hand", "tip", "thumb")) and joints > 15
                parts.append(
                    (first + parent, first + child, girth * (0.014 if small else 0.024), bodies.colour(person, child))
                )
            for joint, name in enumerate(layout.joints):
                radius = 0.08 if name == "head" else 0.018 if name.endswith(("hand", "tip", "thumb")) else 0.034
                parts.append((first + joint, first + joint, girth * radius, bodies.colour(person, joint)))
        self._shadowed = len(parts) * len(_END) * _AROUND
        if space.camera is not None:
            parts += [(a, b, 0.007, LENS) for a, b in (_FRUSTUM_EDGES + self._points.shape[1]).tolist()]
            self._points = np.concatenate([self._points, space.camera], 1)
        self._ends = np.array([part[:2] for part in parts])
        self._radii = np.array([part[2] for part in parts])
        self._colours = np.array([part[3] for part in parts]) / 255
        faces = _tube_faces(len(_END), _AROUND) + len(_END) * _AROUND * np.arange(len(parts))[:, None, None]
        shadows = faces[: self._shadowed // (len(_END) * _AROUND)] + len(parts) * len(_END) * _AROUND
        self._faces = np.concatenate([faces, shadows]).reshape(-1, 3).astype(np.uint32)

    def at(self, frame: int) -> Mesh:
        ends = self._points[min(frame, len(self._points) - 1)][self._ends]
        there = np.isfinite(ends).all((1, 2))
        ends = np.where(there[:, None, None], ends, 0)
        axis = unit(ends[:, 1] - ends[:, 0] + [0, 1e-6, 0])
        across = unit(np.cross(axis, np.eye(3)[np.abs(axis).argmin(1)]))
        normals = _capsule() @ np.stack([across, np.cross(axis, across), axis], 1)
        along = _END.repeat(_AROUND)[:, None]
        vertices = ends[:, :1] + along * (ends[:, 1:] - ends[:, :1]) + (self._radii * there)[:, None, None] * normals
        light = 0.45 + 0.6 * np.maximum(normals @ _KEY, 0) + 0.25 * np.maximum(normals @ _FILL, 0)
        colours = np.minimum(self._colours[:, None] * light[..., None], 1).reshape(-1, 3)
        vertices = vertices.reshape(-1, 3)
        solid = vertices[: self._shadowed]
        shadow = solid + solid[:, 1:2] * [0.18, -1, 0.28] + [0, 0.004, 0]
        colours = np.concatenate([colours, np.broadcast_to(_SHADOW, shadow.shape)])
        return Mesh(np.concatenate([vertices, shadow]).astype(np.float32), colours.astype(np.float32), self._faces)


@cache
def floor(radius: float = 2.5, tile: float = 0.5) -> Mesh:
    """A grid at y = 0 that fades into the background."""
    marks = np.arange(-radius, radius + tile / 2, tile)
    strips = [(marks, marks, 0.0, _FLOOR)]
    for mark in marks:
        edge = mark + np.array([-0.005, 0.005])
        strips += [(edge, marks, 0.002, _LINES), (marks, edge, 0.002, _LINES)]
    vertices, colours, faces, count = [], [], [], 0
    for xs, zs, y, colour in strips:
        x, z = (part.ravel() for part in np.meshgrid(xs, zs))
        fade = np.clip(1.6 * (1 - np.hypot(x, z) / radius), 0, 1)[:, None]
        vertices.append(np.stack([x, np.full_like(x, y), z], 1))
        colours.append(BACKGROUND + fade * (colour - BACKGROUND))
        faces.append(_tube_faces(len(zs), len(xs), closed=False) + count)
        count += len(x)
    return Mesh(
        np.concatenate(vertices, dtype=np.float32),
        np.concatenate(colours, dtype=np.float32),
        np.concatenate(faces).astype(np.uint32),
    )


@cache
def _capsule() -> np.ndarray:
    """(rings * around, 3) normals, with the axis along z."""
    latitude, longitude = (
        a.ravel() for a in np.meshgrid(_LATITUDE, np.arange(_AROUND) * 2 * np.pi / _AROUND, indexing="ij")
    )
    return np.stack([np.cos(latitude) * np.cos(longitude), np.cos(latitude) * np.sin(longitude), np.sin(latitude)], 1)


def _tube_faces(rows: int, around: int, closed: bool = True) -> np.ndarray:
    row, column = (a.ravel() for a in np.mgrid[: rows - 1, : around - (not closed)])
    a, b = row * around + column, row * around + (column + 1) % around
    return np.concatenate([np.stack([a, b, a + around], 1), np.stack([b, b + around, a + around], 1)])
