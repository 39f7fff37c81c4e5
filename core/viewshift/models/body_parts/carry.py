"""Carrying the source's motion over to the patches of another camera.

A patch that the source sees too takes the velocity of the source's patches that are near it, and of like body parts.
That is blended with the velocity of its joints, as the source reads them for the person who stands there. For a patch
that is hidden from the source, only the joints are left.
"""

import numpy as np

from viewshift.geometry.rotations import Rigid
from viewshift.models.body_parts.bodies import FoundBodies, SourceMotion
from viewshift.models.prediction import to_length

REACH = 0.06  # metres: the deviation of the Gaussian by which a source patch's weight falls with distance
UNLIKE = 0.1  # the weight of a source patch of quite another body part, beside 1 for one of the same
JOINTS = 1.0  # the weight of the joints' velocity, beside 1 for a whole source patch in the same place
PERSON_REACH = 0.25  # metres: the same deviation, between a patch's guess of its person's centre and a source person's
NOBODY = 1e-3  # the weight of its being someone whom the source does not see, and who is given no motion


def carried_velocities(source: SourceMotion, bodies: FoundBodies, pose: Rigid) -> np.ndarray:
    """Give the velocity (N, 3) of each patch's body, in its camera's axes, to which `pose` leads from the source."""
    to_source = pose.inverse()
    points, centres = to_source(bodies.points), to_source(bodies.centres)
    parts = _fractions(bodies.shares)
    theirs = source.bodies
    their_cover = theirs.shares.sum(1)
    their_roots = np.sqrt(_fractions(theirs.shares))
    velocities = np.zeros_like(points)
    for frame, their_frame in enumerate(to_length(source.frames, bodies.frames)):
        own, seen = bodies.in_frame(frame), theirs.in_frame(their_frame)
        members = theirs.people[seen] * their_cover[seen, None]  # (M, P)
        sizes = members.sum(0)
        their_centres = members.T @ theirs.centres[seen] / np.maximum(sizes, 1e-6)[:, None]
        who = _nearness(centres[own], their_centres, PERSON_REACH) * np.minimum(sizes, 1)
        who /= who.sum(1, keepdims=True) + NOBODY
        by_joints = np.einsum("np,pnk->nk", who, parts[own] @ source.joint_velocities[their_frame])

        likeness = UNLIKE + np.square(np.sqrt(parts[own]) @ their_roots[seen].T)
        weights = _nearness(points[own], theirs.points[seen], REACH) * likeness
        total = weights @ their_cover[seen] + JOINTS
        velocities[own] = (weights @ source.flow[seen] + JOINTS * by_joints) / total[:, None]
    return velocities @ pose.rotation.T.astype(np.float32)


def _fractions(shares: np.ndarray) -> np.ndarray:
    return shares / shares.sum(1, keepdims=True)


def _nearness(points: np.ndarray, others: np.ndarray, reach: float) -> np.ndarray:
    """Give the Gaussian (N, M) of the distance from each of N points to each of M others."""
    squares = np.square(points).sum(1)[:, None] + np.square(others).sum(1) - 2 * points @ others.T
    return np.exp(np.maximum(squares * (-0.5 / reach**2), -60))
