"""Rotations in the VA-LSTM paper's convention: v' = Rx(α) Ry(β) Rz(γ) (v - d), each matrix turning the axes."""

from dataclasses import dataclass

import numpy as np

UP = np.array([0.0, 1.0, 0.0])
_MOST_ALPHA = np.radians(135)


def from_angles(angles: np.ndarray) -> np.ndarray:
    """Make rotations (..., 3, 3) from radians α, β, γ (..., 3). Turning the axes is the inverse of turning points."""
    angles = np.asarray(angles, float)
    turns = np.tile(np.eye(3), (3, *angles.shape[:-1], 1, 1))
    for turn, angle, (i, j) in zip(turns, np.moveaxis(angles, -1, 0), ((1, 2), (2, 0), (0, 1)), strict=True):
        turn[..., i, i] = turn[..., j, j] = np.cos(angle)
        turn[..., i, j] = np.sin(angle)
        turn[..., j, i] = -np.sin(angle)
    return turns[0] @ turns[1] @ turns[2]


def to_angles(rotation: np.ndarray) -> np.ndarray:
    """Find the radians (..., 3) of rotations (..., 3, 3). α stays within ±90°, so a heading shows in β alone."""
    r = np.asarray(rotation, float)
    sign = np.where(r[..., 2, 2] < 0, -1.0, 1.0)
    alpha = np.arctan2(sign * r[..., 1, 2], sign * r[..., 2, 2])
    rest = from_angles(alpha[..., None] * [-1, 0, 0]) @ r
    beta = np.arctan2(-rest[..., 0, 2], rest[..., 2, 2])
    gamma = np.arctan2(-rest[..., 1, 0], rest[..., 1, 1])
    return np.stack([alpha, beta, gamma], -1)


def to_angle_curves(rotations: np.ndarray) -> np.ndarray:
    """Find the radians (T, 3) of a series of rotations (T, 3, 3), as curves that do not jump needlessly.

    (α + 180°, 180° - β, γ + 180°) is the same rotation. `to_angles` switches between the two whenever α passes ±90°,
    about which it can hover when β is near ±90°. Here α may go a little further before it switches.
    """
    angles = to_angles(rotations)
    others = angles * [1, -1, 1] + np.pi
    for frame in np.flatnonzero(np.abs(angles[1:, 0]) > np.pi - _MOST_ALPHA) + 1:
        if np.cos(angles[frame, 0] - angles[frame - 1, 0]) < 0:
            angles[frame] = (others[frame] + np.pi) % (2 * np.pi) - np.pi
    return np.unwrap(angles, axis=0)


def yaw(degrees: float) -> np.ndarray:
    """Make the rotation (3, 3) that turns the axes about y."""
    return from_angles(np.radians([0.0, degrees, 0.0]))


def wrapped(degrees: float) -> float:
    """Bring an angle into the range from -180 to 180 degrees."""
    return (degrees + 180) % 360 - 180


def unit(vectors: np.ndarray) -> np.ndarray:
    """Vectors along the last axis at length 1; a zero vector stays zero."""
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-9)


def frame_from(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Make axes (..., 3, 3) with rows x, y made square to x, and their cross product; the identity if x, y align."""
    x = unit(x)
    z = unit(np.cross(x, y))
    axes = np.stack([x, np.cross(z, x), z], -2)
    return np.where(np.linalg.norm(z, axis=-1)[..., None, None] > 0.5, axes, np.eye(3))


def angle_of(rotation: np.ndarray) -> np.ndarray:
    """Measure by how many degrees (...) rotations (..., 3, 3) turn."""
    return np.degrees(np.arccos(np.clip((np.trace(rotation, axis1=-2, axis2=-1) - 1) / 2, -1, 1)))


@dataclass(frozen=True, eq=False)
class Rigid:
    """A rigid motion, v' = rotation @ (v - origin): a camera at `origin` whose axes are the rows of `rotation`."""

    rotation: np.ndarray
    origin: np.ndarray

    @staticmethod
    def identity() -> "Rigid":
        return Rigid(np.eye(3), np.zeros(3))

    def __call__(self, points: np.ndarray) -> np.ndarray:
        return ((points - self.origin) @ self.rotation.T).astype(points.dtype)

    def inverse(self) -> "Rigid":
        return Rigid(self.rotation.T, -self.rotation @ self.origin)

    def then(self, other: "Rigid") -> "Rigid":
        """Compose two motions: this one first, and then the other."""
        return Rigid(other.rotation @ self.rotation, self.origin + self.rotation.T @ other.origin)


def nearest_rotation(matrix: np.ndarray) -> np.ndarray:
    """Give the rotation (3, 3) that is nearest to a matrix in least squares. It is never a reflection."""
    left, _, right = np.linalg.svd(matrix)
    return left @ np.diag([1, 1, np.sign(np.linalg.det(left @ right))]) @ right


def rigid_fit(source: np.ndarray, target: np.ndarray) -> Rigid:
    """The motion that takes the points `source` (..., 3) nearest to `target` in least squares."""
    a = source.reshape(-1, 3).astype(float)
    b = target.reshape(-1, 3).astype(float)
    rotation = nearest_rotation((b - b.mean(0)).T @ (a - a.mean(0)))
    return Rigid(rotation, a.mean(0) - rotation.T @ b.mean(0))


def apply_per_frame(rotation: np.ndarray, translation: np.ndarray, joints: np.ndarray) -> np.ndarray:
    """Move joints (T, P, J, 3) by a rotation (T, 3, 3) and a translation (T, 3) for each frame."""
    return (joints - translation[:, None, None]) @ rotation.transpose(0, 2, 1)[:, None]
