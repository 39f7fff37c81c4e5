"""The global and the observation coordinate system of Zhang et al., Figure 4, with the α, β, γ and d between them."""

from dataclasses import dataclass
from itertools import combinations, product

import numpy as np

from viewshift.drawing.orbit_camera import OrbitCamera
from viewshift.export.figure.annotations import Annotations, Name, Stroke
from viewshift.export.figure.rooms import FAR
from viewshift.geometry.rotations import to_angles
from viewshift.panels.contents import Frustum
from viewshift.panels.views import AdaptedTake, learned_camera, room_of

_GLOBAL_INK = "text"
_VIRTUAL_INK = "lens"
_OFFSET_INK = "deep lens"
# Metres in the scene.
_SET_BACK = 1.5  # of the virtual camera, along its axis
_AXIS = 1.0
_VIRTUAL_AXIS = 0.6
_ARC_AT = 0.62  # from the origin along an axis
_ENLARGED_OFFSET = 1.05  # the length of d in the close-up
_ARC_RADIUS = 0.13


@dataclass(frozen=True, eq=False)
class CoordinateSystems:
    """Both systems at one frame, in the room's coordinates. The rows of a set of axes are its X, Y and Z."""

    origin: np.ndarray  # (3,) O, which the model centred the clip on
    axes: np.ndarray  # (3, 3) the sensor's
    virtual_origin: np.ndarray  # (3,) O′
    virtual_axes: np.ndarray  # (3, 3)
    degrees: np.ndarray  # (3,) α, β and γ
    offset: np.ndarray  # (3,) d in metres, along the global axes

    @staticmethod
    def of(take: AdaptedTake, frame: int) -> "CoordinateSystems":
        """Find them for the take's first clip."""
        result = take.results[0]
        room = room_of(take.clips[0], take.skeletons[0])
        camera = learned_camera(take.skeletons[0], result, room, 0)
        axes = room.rotation.T
        offset = result.translation[frame]
        place = camera.position[frame]
        degrees = np.degrees(to_angles(result.rotation[frame]))
        return CoordinateSystems(place - offset @ axes, axes, place, camera.rotation[frame], degrees, offset)

    def camera(self) -> Frustum:
        """Give the virtual camera, set back along its Z axis, as it really stands within the body."""
        place = self.virtual_origin - _SET_BACK * self.virtual_axes[2]
        return Frustum(self.virtual_axes[None], place[None], _VIRTUAL_INK)

    def values(self) -> str:
        """Write out α, β, γ and d."""
        angles = [f"{name} = {round(value)}°" for name, value in zip("αβγ", self.degrees, strict=True)]
        offset = ", ".join(str(round(100 * float(value))) for value in self.offset)
        return f"{', '.join(angles)}, d = ({offset}) cm".replace("-", "−")

    def in_the_room(self) -> Annotations:
        """Draw the global axes on the person, and the observation axes on the camera."""
        place = self.camera().position[0]
        strokes, names = _axes(self.origin, _AXIS * self.axes, "", _GLOBAL_INK)
        primed_strokes, primed_names = _axes(place, _VIRTUAL_AXIS * self.virtual_axes, "′", _VIRTUAL_INK)
        sight = Stroke(np.array([place, self.virtual_origin]), _VIRTUAL_INK, 0.45, dashed=True)
        origin = Name("O", self.origin, _GLOBAL_INK)
        return Annotations([sight, *strokes, *primed_strokes], [*names, *primed_names, origin])

    def close_up(self) -> Annotations:
        """Draw both sets of axes with d enlarged between them, and each angle round the axis that it turns about."""
        moved = self._enlarged_origin()
        strokes, names = _axes(self.origin, _AXIS * self.axes, "", _GLOBAL_INK)
        primed_strokes, primed_names = _axes(moved, _VIRTUAL_AXIS * self.virtual_axes, "′", _VIRTUAL_INK)
        strokes += primed_strokes
        names += [*primed_names, Name("O", self.origin, _GLOBAL_INK), Name("O′", moved, _VIRTUAL_INK)]
        if not np.array_equal(moved, self.origin):
            strokes.append(Stroke(np.array([self.origin, moved]), _OFFSET_INK, 0.8, arrow=True, dashed=True))
            names.append(Name("d", self.origin + 0.3 * (moved - self.origin), _OFFSET_INK))
        for axis, (name, degrees) in enumerate(zip("αβγ", self.degrees, strict=True)):
            along, first, second = np.roll(self.axes, -axis, 0)  # a positive angle turns the first towards the second
            turn = np.linspace(0, np.copysign(1.6 * np.pi, degrees), 16)[:, None]
            centre = self.origin + _ARC_AT * along
            arc = centre + _ARC_RADIUS * (np.cos(turn) * first + np.sin(turn) * second)
            strokes.append(Stroke(arc, _VIRTUAL_INK, 0.55, arrow=True))
            names.append(Name(name, centre, _VIRTUAL_INK))
        return Annotations(strokes, names)

    def clearance(self, viewpoint: OrbitCamera) -> float:
        """Rate a view: no axis should be seen end on, and no two tips or arcs should lie together."""
        moved = self._enlarged_origin()
        place = self.camera().position[0]
        tips = [self.origin, *(self.origin + _AXIS * self.axes), *(self.origin + _ARC_AT * self.axes)]
        primed = _VIRTUAL_AXIS * self.virtual_axes
        rating = 1.0
        for points in ([*tips, moved, *(moved + primed)], [*tips, place, *(place + primed)]):
            flat = viewpoint.pose(np.array(points))[:, :2]
            rating *= np.prod([np.clip(np.linalg.norm(a - b), 0.01, 0.5) / 0.5 for a, b in combinations(flat, 2)])
        return float(rating)

    def _enlarged_origin(self) -> np.ndarray:
        length = float(np.linalg.norm(self.offset))
        if length < 0.005:
            return self.origin
        return self.origin + (self.virtual_origin - self.origin) * _ENLARGED_OFFSET / length


def clearest_viewpoint(systems: list[CoordinateSystems]) -> OrbitCamera:
    """Find the place on the sensor's side of the room from which the axes are told apart best."""
    viewpoints = [FAR.turned(turn, rise) for rise, turn in product((0, 8), range(-75, 76, 5))]
    return max(viewpoints, key=lambda viewpoint: min(one.clearance(viewpoint) for one in systems))


def _axes(origin: np.ndarray, axes: np.ndarray, prime: str, ink: str) -> tuple[list[Stroke], list[Name]]:
    strokes = [Stroke(np.array([origin, origin + axis]), ink, arrow=True) for axis in axes]
    return strokes, [Name(f"{letter}{prime}", origin + axis, ink) for letter, axis in zip("XYZ", axes, strict=True)]
