"""The global and the observation coordinate system of Zhang et al., Figure 4, with the α, β, γ and d between them."""

from dataclasses import dataclass
from itertools import combinations, product

import numpy as np

from viewshift.drawing.orbit_camera import OrbitCamera
from viewshift.export.figure.pictures.annotations import Annotations, Name, Stroke
from viewshift.export.figure.pictures.camera_scene import FAR
from viewshift.panels.contents import Frustum
from viewshift.panels.real_cameras import own_camera
from viewshift.panels.views import AdaptedTake, learned_camera

_GLOBAL_COLOUR = "text"
_VIRTUAL_COLOUR = "lens"
_OFFSET_COLOUR = "deep lens"
# Metres in the scene.
_SET_BACK = 2.0  # of the virtual camera, along its axis
_AXIS = 1.15
_VIRTUAL_AXIS = 0.7
_ARC_AT = 0.85  # from the origin along an axis
_ARC_RADIUS = 0.11
_SHORTEST_OFFSET = 0.02  # that is drawn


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
        room = own_camera(take.clips[0], take.skeletons[0]).to_room
        camera = learned_camera(take.skeletons[0], result, room, 0)
        axes = room.rotation.T
        offset = result.translation[frame]
        place = camera.position[frame]
        degrees = np.degrees(result.angles[frame])
        return CoordinateSystems(place - offset @ axes, axes, place, camera.rotation[frame], degrees, offset)

    def camera(self) -> Frustum:
        """Give the virtual camera, set back along its Z axis, as it really stands within the body."""
        place = self.virtual_origin - _SET_BACK * self.virtual_axes[2]
        return Frustum(self.virtual_axes[None], place[None], _VIRTUAL_COLOUR)

    def values(self) -> str:
        """Write out α, β, γ and d."""
        angles = [f"{name} = {round(value)}°" for name, value in zip("αβγ", self.degrees, strict=True)]
        offset = ", ".join(str(round(100 * float(value))) for value in self.offset)
        return f"{', '.join(angles)}, d = ({offset}) cm".replace("-", "−")

    def annotations(self) -> Annotations:
        """Draw the global axes with each angle round the one that it turns about, d, and the camera's own axes."""
        place = self.camera().position[0]
        strokes, names = _axes(self.origin, _AXIS * self.axes, "", _GLOBAL_COLOUR)
        primed_strokes, primed_names = _axes(place, _VIRTUAL_AXIS * self.virtual_axes, "′", _VIRTUAL_COLOUR)
        strokes += [Stroke(np.array([place, self.virtual_origin]), _VIRTUAL_COLOUR, 0.45, dashed=True), *primed_strokes]
        names += [*primed_names, Name("O", self.origin, _GLOBAL_COLOUR)]
        if np.linalg.norm(self.offset) > _SHORTEST_OFFSET:
            strokes.append(Stroke(np.array([self.origin, self.virtual_origin]), _OFFSET_COLOUR, 1.2, arrow=True))
            names.append(Name("d", self.virtual_origin, _OFFSET_COLOUR))
        for axis, (name, degrees) in enumerate(zip("αβγ", self.degrees, strict=True)):
            along, first, second = np.roll(self.axes, -axis, 0)  # a positive angle turns the first towards the second
            turn = np.linspace(0, np.copysign(1.6 * np.pi, degrees), 16)[:, None]
            centre = self.origin + _ARC_AT * along
            arc = centre + _ARC_RADIUS * (np.cos(turn) * first + np.sin(turn) * second)
            strokes.append(Stroke(arc, _VIRTUAL_COLOUR, 0.55, arrow=True))
            names.append(Name(name, centre, _VIRTUAL_COLOUR))
        return Annotations(strokes, names)

    def clearance(self, viewpoint: OrbitCamera) -> float:
        """Rate a view: no axis should be seen end on, and no tip should lie on another or on the person's legs."""
        place = self.camera().position[0]
        legs = [self.origin - [0, down, 0] for down in (0, 0.5, 1)]
        points = [*legs, *(self.origin + _AXIS * self.axes), place, *(place + _VIRTUAL_AXIS * self.virtual_axes)]
        flat = viewpoint.pose(np.array(points))[:, :2]
        return float(np.prod([np.clip(np.linalg.norm(a - b), 0.01, 0.8) for a, b in combinations(flat, 2)]))


def clearest_viewpoint(systems: list[CoordinateSystems]) -> OrbitCamera:
    """Find the place on the sensor's side of the room from which the axes are told apart best."""
    viewpoints = [FAR.turned(turn, rise) for rise, turn in product((-8, 0), range(-90, 91, 5))]
    return max(viewpoints, key=lambda viewpoint: min(one.clearance(viewpoint) for one in systems))


def _axes(origin: np.ndarray, axes: np.ndarray, prime: str, colour_name: str) -> tuple[list[Stroke], list[Name]]:
    strokes = [Stroke(np.array([origin, origin + axis]), colour_name, arrow=True) for axis in axes]
    return strokes, [
        Name(f"{letter}{prime}", origin + axis, colour_name) for letter, axis in zip("XYZ", axes, strict=True)
    ]
