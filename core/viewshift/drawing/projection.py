"""Projecting a 3D scene into flat shapes, in the order to paint them. Lengths are pixels, with y down."""

from dataclasses import dataclass, replace
from functools import cache, lru_cache

import numpy as np

from viewshift.drawing import camera_shape
from viewshift.drawing.orbit_camera import OrbitCamera
from viewshift.drawing.palette import HEAT, Colour, Palette, faded, heat_steps
from viewshift.geometry.layout_record import Layout
from viewshift.geometry.rotations import wrapped
from viewshift.panels.contents import Bodies, Cloud, Frustum, Ring, Scene3D

Label = tuple[str, float, float, str]  # text, the middle of its top edge, and its colour

NEAR = 0.15  # metres; what is closer to the camera is left out
DISCS = 14  # the floor is this many discs, each inside the last, so that it fades towards its rim
_CORNERS = np.array([(0, 0, 0), (-0.13, -0.1, 0.24), (0.13, -0.1, 0.24), (0.13, 0.1, 0.24), (-0.13, 0.1, 0.24)])
_TOP = np.array([(-0.06, 0.1, 0.24), (0, 0.15, 0.24), (0.06, 0.1, 0.24)])  # a mark that says which way is up
_EDGES = np.array([(0, 1), (0, 2), (0, 3), (0, 4), (1, 2), (2, 3), (3, 4), (4, 1), (5, 6), (6, 7)])
_LIGHT = np.array([-0.35, 0.8, -0.5])  # towards the lamp, in the viewer's axes
_LABEL_REACH = 0.35  # metres to either side of its middle in which a label may cover a joint
_BELOW_JOINT = 0.05  # metres
_TRAIL = 40  # segments
_REACH = 0.15  # of a ring's radius: how near to it, or to its stand, the pointer must be to take hold
_RING_STEP = 5  # degrees of a ring that are drawn as one straight line
_SWELLING = 0.022  # metres that a joint's radius gains at full heat: hands matter most, and are the smallest
INFERRED_GIRTH = 0.6  # of a joint that the tracker inferred and of its bone, as a share of the usual one
INFERRED_OPACITY = 0.45  # of such a bone over a picture


@dataclass(frozen=True, eq=False)
class Strokes:
    """Lines with round ends. One whose ends coincide is a ball."""

    ends: np.ndarray  # (N, 2, 2)
    widths: np.ndarray  # (N,)
    colour_names: list[str]
    solid: np.ndarray  # (N,) part of a body, to be shaded or outlined; else a wire
    faded: np.ndarray  # (N,) its colour is washed out

    def colours(self, palette: Palette) -> list[Colour]:
        """Give the colour of each line."""
        colours = [palette[colour_name] for colour_name in self.colour_names]
        for index in np.flatnonzero(self.faded).tolist():
            colours[index] = faded(colours[index], palette)
        return colours


@dataclass(frozen=True, eq=False)
class Floor:
    """The projected floor: a disc that fades towards its rim, under a grid."""

    discs: list[np.ndarray]  # polygons (N, 2) in the colour "floor", the largest first; thin coats add up to a fade
    lines: np.ndarray  # (N, 2, 2) in the colour "grid"
    opacity: np.ndarray  # (N,) of the lines, in steps of a quarter


@dataclass(frozen=True, eq=False)
class Facet:
    """A flat face of a solid camera, or of its beam."""

    corners: np.ndarray  # (N, 2)
    colour_name: str
    brightness: float = 1
    opacity: float = 1

    def colour(self, palette: Palette) -> Colour:
        red, green, blue = (round(self.brightness * value) for value in palette[self.colour_name])
        return red, green, blue


@dataclass(frozen=True, eq=False)
class Shapes:
    """One projected frame of a scene, to be painted over its floor in the order of the fields."""

    shadows: Strokes
    dots: np.ndarray  # (N, 2) of a cloud, in the colour "faint"
    dot_width: float
    facets: list[Facet]  # far to near
    strokes: Strokes  # far to near
    labels: list[Label]


@dataclass(frozen=True, eq=False)
class _Rods:
    """Lines in 3D that have a thickness. They become `Strokes` once projected."""

    ends: np.ndarray  # (N, 2, 3) metres
    radii: np.ndarray  # (N,) metres
    colour_names: list[str]
    solid: bool = False
    faded: np.ndarray | None = None  # (N,) bool
    beneath: bool = False  # painted before the others, however near it is


class _Screen:
    """The projection through one camera onto a picture of one size."""

    def __init__(self, camera: OrbitCamera, width: float, height: float) -> None:
        self.pose = camera.pose
        self.focal = camera.focal(height)
        self.middle = np.array([width, height]) / 2

    def __call__(self, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Project points (..., 3) in metres to pixels (..., 2), and give their depths (...)."""
        seen = self.pose(points.astype(float))
        return self.middle + seen[..., :2] * [self.focal, -self.focal] / np.maximum(seen[..., 2:], NEAR), seen[..., 2]

    def strokes(self, parts: list[_Rods]) -> Strokes:
        parts = [_Rods(np.zeros((0, 2, 3)), np.zeros(0), []), *parts]
        ends, depths = self(np.concatenate([part.ends for part in parts]))
        radii = np.concatenate([part.radii for part in parts])
        colour_names = [colour_name for part in parts for colour_name in part.colour_names]
        counts = [len(part.colour_names) for part in parts]
        solid = np.repeat([part.solid for part in parts], counts)
        washed = np.concatenate(
            [np.zeros(len(part.colour_names), bool) if part.faded is None else part.faded for part in parts]
        )
        # A bone counts from its far end, so that the balls at both of its ends cover it.
        far = depths.max(1, initial=0) - radii
        far[np.repeat([part.beneath for part in parts], counts)] = np.inf
        kept = np.flatnonzero(depths.min(1, initial=np.inf) > NEAR)
        order = kept[np.argsort(-far[kept], kind="stable")]
        widths = 2 * radii[order] * self.focal / depths[order].mean(1)
        return Strokes(ends[order], widths, [colour_names[index] for index in order], solid[order], washed[order])


def floor(scene: Scene3D, camera: OrbitCamera, width: float, height: float) -> Floor:
    """Project a scene's floor. It depends on no frame, so a painter can keep it while the camera stands still."""
    screen = _Screen(camera, width, height)
    radius = scene.floor
    if not (radius and len(scene)):
        return Floor([], np.zeros((0, 2, 2)), np.zeros(0))
    angles = np.linspace(0, 2 * np.pi, 64, endpoint=False)
    circle = np.stack([np.cos(angles), 0 * angles, np.sin(angles)], 1)
    rims = zip(*screen(np.linspace(radius, 0.35 * radius, DISCS)[:, None, None] * circle), strict=True)
    marks = np.arange(-int(2 * radius), int(2 * radius) + 1) / 2
    x, z = (part.ravel() for part in np.meshgrid(marks, marks))
    starts = np.stack([x, 0 * x, z], 1)
    lines = np.concatenate([np.stack([starts, starts + step], 1) for step in ([0.5, 0, 0], [0, 0, 0.5])])
    opacity = np.ceil(4 * np.clip(1.6 * (0.85 - np.linalg.norm(lines.mean(1), axis=1) / radius), 0, 1)) / 4
    pixels, depths = screen(lines)
    kept = (opacity > 0) & (depths.min(1) > NEAR)
    return Floor([rim[depth > NEAR] for rim, depth in rims if (depth > NEAR).sum() > 2], pixels[kept], opacity[kept])


def shapes(scene: Scene3D, frame: int, camera: OrbitCamera, width: float, height: float) -> Shapes:
    """Project one frame of a scene. After its last frame, a scene stays as it was then."""
    screen = _Screen(camera, width, height)
    frame = max(0, min(frame, len(scene) - 1))
    pixels_per_metre = screen.focal / camera.distance
    rods = []
    shadows = []
    labels = []
    dots = np.zeros((0, 2))
    if scene.bodies:
        body = _body(scene.bodies, frame)
        rods.append(body)
        if scene.bodies.heat is not None or scene.bodies.plain:
            labels += _people_labels(scene.bodies, frame, screen)
        if scene.floor:
            flat = body.ends + body.ends[..., 1:2] * [0.18, -1, 0.28]
            shadows.append(_Rods(flat, 0.7 * body.radii, ["shadow"] * len(flat)))
    camera_size = 1.1 if scene.whole_room else 0.8
    if scene.ring:
        rods += _ring(scene.ring)
        camera_size = 0.8 * scene.ring.radius
    named = []
    facets = []
    for frustum in scene.frusta:
        at = min(frame, len(frustum.position) - 1)
        if np.linalg.norm(frustum.position[at] - screen.pose.origin) < 0.6:  # it would fill the picture
            continue
        if frustum.beam or scene.ring:
            outline = _placed(camera_size * camera_shape.HOUSING, frustum, at)
            facets += _beam(frustum, at, camera_size, screen) + _housing(frustum, at, outline, screen)
            rods += [] if frustum.learned else [_stand(frustum, camera_size)]
        else:
            rods.append(_frustum(frustum, at, camera_size))
            outline = rods[-1].ends[: len(_EDGES)]
        pixels, depths = screen(outline)
        if frustum.name and depths.min() > NEAR:
            named.append((frustum, pixels.reshape(-1, 2)))
    camera_labels = _camera_labels(named)
    if scene.bodies and any(frustum.beam for frustum in scene.frusta):  # which stands close to the people
        joints = screen(scene.bodies.points[frame])[0].reshape(-1, 2)
        camera_labels = [_clear_of(joints, label, pixels_per_metre) for label in camera_labels]
    labels += camera_labels
    if scene.cloud:
        pixels, depths = screen(scene.cloud.points[frame])
        dots = pixels[depths > NEAR]
        rods += _arrows(scene.cloud, frame, screen.pose.rotation[2])
    return Shapes(screen.strokes(shadows), dots, 0.012 * pixels_per_metre, facets, screen.strokes(rods), labels)


@dataclass(frozen=True)
class Grip:
    """How the pointer holds a ring's camera."""

    height: float  # metres up its stand. The pointer is followed on the level plane there
    offset: float = 0  # degrees from the pointer to the stand

    def angle(self, ring: Ring, camera: OrbitCamera, size: tuple[float, float], pixel: tuple[float, float]) -> float:
        """Give the degrees to which the pointer has brought the stand, in a picture of that width and height."""
        screen = _Screen(camera, *size)
        ray = np.append((pixel - screen.middle) / [screen.focal, -screen.focal], 1) @ screen.pose.rotation
        rise = self.height - screen.pose.origin[1]
        meets_plane = ray[1] * rise > 0  # else it points beyond the horizon
        return wrapped(ring.angle_of(screen.pose.origin + ray * rise / ray[1] if meets_plane else ray) + self.offset)


def grip_at(ring: Ring, camera: OrbitCamera, size: tuple[float, float], pixel: tuple[float, float]) -> Grip | None:
    """Give the grip of a press on the camera or its stand, or on the ring, to where the camera then comes."""
    screen = _Screen(camera, *size)
    reach = max(_REACH * ring.radius * screen.focal / camera.distance, 12)
    heights = np.linspace(0, ring.height, 25)
    to_stand = np.linalg.norm(screen(ring.points(ring.angle, heights))[0] - pixel, axis=1)
    if to_stand.min() < reach or to_stand[-1] < 2 * reach:
        height = float(heights[to_stand.argmin()])
        return Grip(height, ring.angle - Grip(height).angle(ring, camera, size, pixel))
    to_ring = np.linalg.norm(screen(ring.points(np.arange(360)))[0] - pixel, axis=1)
    return Grip(0) if to_ring.min() < reach else None


@cache
def _parts(layout: Layout) -> tuple[np.ndarray, np.ndarray]:
    """List the two joints (N, 2) and the radius (N,) of each bone and ball of a skeleton."""
    small = [layout.is_detail(joint) for joint in range(len(layout.joints))]
    bones = [0.013 if small[child] else 0.023 for _, child in layout.bones]
    balls = [0.017 if is_small else 0.032 for is_small in small]
    if layout.joints[layout.head] in ("head", "nose", "head top"):
        balls[layout.head] = 0.08
    return np.array([*layout.bones, *((joint, joint) for joint in range(len(small)))]), np.array(bones + balls)


@lru_cache(maxsize=32)
def _radii_and_colours(
    layout: Layout, faint: tuple[bool, ...], colour_names: tuple[str, ...], plain: bool
) -> tuple[np.ndarray, list[str]]:
    joints, radii = _parts(layout)
    bodies = Bodies(np.zeros(0), layout, faint, colour_names, inferred=None, plain=plain)
    girth = 0.6 if len(set(colour_names)) > 1 else 1  # skeletons that are laid over each other are thinner
    girths = [0.5 if one else girth for one in faint]
    return np.outer(girths, radii).ravel(), [
        bodies.colour_name(p, joint) for p in range(len(faint)) for joint in joints[:, 1]
    ]


def _with_head_between_ears(people: np.ndarray, layout: Layout) -> np.ndarray:
    """Gather a face's joints (P, J, 3) between the ears, if the layout has no other place for the head."""
    if layout.joints[layout.head] != "nose" or "left ear" not in layout.joints:
        return people
    is_of_face = [name.endswith(("nose", "eye", "ear", "mouth")) for name in layout.joints]
    return np.where(np.array(is_of_face)[:, None], people[:, layout.pair("ear")].mean(1, keepdims=True), people)


def _body(bodies: Bodies, frame: int) -> _Rods:
    joints = _parts(bodies.layout)[0]
    people = bodies.points[frame]
    if bodies.heat is None:  # or the face's joints must show their values
        people = _with_head_between_ears(people, bodies.layout)
    ends = people[:, joints].reshape(-1, 2, 3)
    radii, colour_names = _radii_and_colours(bodies.layout, bodies.faint, bodies.colour_names, bodies.plain)
    inferred = bodies.inferred_in(frame)[:, joints[:, 1]].ravel()
    rods = _Rods(ends, np.where(inferred, INFERRED_GIRTH * radii, radii), colour_names, solid=True)
    if bodies.heat is None:
        return replace(rods, faded=inferred)
    # Here a colour is a value, which fading would falsify.
    heat = np.nan_to_num(bodies.heat[frame][:, joints[:, 1]])
    swelling = _SWELLING * np.abs(heat) * (joints[:, 0] == joints[:, 1])
    return replace(
        rods, radii=rods.radii + swelling.ravel(), colour_names=[HEAT[step] for step in heat_steps(heat.ravel())]
    )


def _people_labels(bodies: Bodies, frame: int, screen: _Screen) -> list[Label]:
    """Number the people below their feet, if there are several whose colours do not tell them apart."""
    people = bodies.people if bodies.heat is None else list(range(len(bodies.faint)))
    if len(people) < 2:
        return []
    pixels, depths = screen(bodies.points[frame])
    return [
        (str(person + 1), float(own[:, 0].mean()), float(own[:, 1].max()) + 8, "text")
        for person, own in enumerate(pixels)
        if person in people and depths[person].min() > NEAR
    ]


def _camera_labels(cameras: list[tuple[Frustum, np.ndarray]]) -> list[Label]:
    """Name cameras, given with their pixels (N, 2). Learned ones of one kind that overlap there are named as one."""

    def joins(frustum: Frustum, pixels: np.ndarray, other: Frustum, theirs: np.ndarray) -> bool:
        overlaps = (pixels.min(0) < theirs.max(0)).all() and (theirs.min(0) < pixels.max(0)).all()
        return frustum.learned and other.learned and frustum.scheme == other.scheme and bool(overlaps)

    groups: list[list[tuple[Frustum, np.ndarray]]] = []
    for camera in cameras:
        if group := next((one for one in groups if any(joins(*camera, *other) for other in one)), None):
            group.append(camera)
        else:
            groups.append([camera])
    labels = []
    for group in groups:
        first = group[0][0]
        x, y = np.concatenate([pixels for _, pixels in group]).T
        together = f"{len(group)} by {first.scheme}" if first.scheme else f"{len(group)} learned"
        if not first.camera:  # they are of models, not of a take's cameras
            together = ", ".join(frustum.name for frustum, _ in group)
        text, colour_name = (first.label, first.colour_name) if len(group) == 1 else (together, "text")
        labels.append((text, float(x.mean()), float(y.max()) + 3, colour_name))
    return labels


def _clear_of(joints: np.ndarray, label: Label, pixels_per_metre: float) -> Label:
    """Let a label slide down past the joints (N, 2) that it would cover. It never jumps as they move."""
    text, x, y, colour_name = label
    beside = np.maximum(np.abs(joints[:, 0] - x) - _LABEL_REACH * pixels_per_metre, 0)
    below = joints[:, 1] + _BELOW_JOINT * pixels_per_metre - 8 * beside
    return text, x, float(np.nanmax([y, *below])), colour_name


def _placed(points: np.ndarray, frustum: Frustum, at: int) -> np.ndarray:
    """Take points (..., 3) from a camera's own axes to the scene's."""
    return points @ frustum.rotation[at] + frustum.position[at]


def _beam(frustum: Frustum, at: int, size: float, screen: _Screen) -> list[Facet]:
    if not frustum.beam:
        return []
    pixels, depths = screen(_placed(camera_shape.beam(size, frustum.beam), frustum, at))
    return [Facet(side, frustum.colour_name, opacity=0.08) for side in pixels[depths.min(1) > NEAR]]


def _housing(frustum: Frustum, at: int, faces: np.ndarray, screen: _Screen) -> list[Facet]:
    """Light those of a solid camera's faces (N, 4, 3) that are turned to the viewer."""
    seen = screen.pose(faces)
    normals = np.cross(seen[:, 1] - seen[:, 0], seen[:, 2] - seen[:, 1])
    brightness = 0.7 + 0.3 * normals @ _LIGHT / np.linalg.norm(normals, axis=1)
    pixels, depths = screen(faces)
    order = np.flatnonzero(((normals * seen[:, 0]).sum(1) < 0) & (depths.min(1) > NEAR))
    if (frustum.position[at] - screen.pose.origin) @ frustum.rotation[at, 2] > 0:
        order = order[::-1]  # from behind, the body covers the hood
    return [Facet(pixels[index], frustum.colour_name, min(brightness[index], 1)) for index in order]


def _stand(frustum: Frustum, size: float) -> _Rods:
    """Draw the pole under a solid camera that stands still."""
    top = _placed(size * camera_shape.MOUNT, frustum, 0)
    return _Rods(np.array([[top, top * [1, 0, 1]]]), np.array([0.008 * size]), [frustum.colour_name], beneath=True)


def _frustum(frustum: Frustum, at: int, size: float) -> _Rods:
    corners = _placed(size * np.concatenate([_CORNERS, _TOP]), frustum, at)
    path = frustum.position[np.unique(np.linspace(0, at, _TRAIL + 1).astype(int))]
    ends = np.concatenate([corners[_EDGES], np.stack([path[:-1], path[1:]], 1)])
    radii = size * np.array([0.007] * len(_EDGES) + [0.005] * (len(path) - 1))
    if not frustum.learned:  # a real camera has a stand, which shows where on the floor it is
        ends = np.concatenate([ends, [[path[0], path[0] * [1, 0, 1]]]])
        radii = np.append(radii, 0.006)
    return _Rods(ends, radii, [frustum.colour_name] * len(ends), beneath=frustum.learned)  # it never covers a body


def _ring(ring: Ring) -> list[_Rods]:
    """Draw a ring with a tick every 30°, the arc to its handle, and the handle between two arrowheads."""

    def rods(starts: np.ndarray, ends: np.ndarray, radius: float, colour_name: str, solid: bool = False) -> _Rods:
        lines = np.stack([starts, ends], 1)
        return _Rods(lines, np.full(len(ends), radius), [colour_name] * len(ends), solid, beneath=not solid)

    def arc(start: float, end: float) -> tuple[np.ndarray, np.ndarray]:
        points = ring.points(np.linspace(start, end, int(abs(end - start) / _RING_STEP) + 2))
        return points[:-1], points[1:]

    def beside(degrees: np.ndarray, metres: float) -> np.ndarray:
        return replace(ring, radius=ring.radius + metres).points(degrees)

    size = ring.radius / 1.4  # so that it looks the same however wide it must be
    ticks = np.arange(0, 360, 30)
    handle = ring.points(np.array([ring.angle]))
    tips, barbs = (ring.angle + np.array([-degrees, degrees]) for degrees in (16, 10))
    return [
        rods(*arc(ring.angle, np.copysign(360, ring.angle)), 0.008 * size, "muted"),
        rods(beside(ticks, 0), beside(ticks, 0.07 * size), 0.006 * size, "muted"),
        rods(*arc(0, ring.angle), 0.014 * size, "lens"),
        *(rods(ring.points(tips), beside(barbs, side * size), 0.016 * size, "lens") for side in (-0.1, 0.1)),
        rods(handle, handle, 0.1 * size, "lens", solid=True),
    ]


def _arrows(cloud: Cloud, frame: int, forward: np.ndarray) -> list[_Rods]:
    rods = []
    for colour_name, arrows in cloud.arrows:
        shafts = arrows[min(frame, len(arrows) - 1)]
        shafts = shafts[np.isfinite(shafts).all((1, 2))]
        tips, along = shafts[:, 1], shafts[:, 1] - shafts[:, 0]
        back = along * np.minimum(0.3, 0.03 / np.maximum(np.linalg.norm(along, axis=1, keepdims=True), 1e-6))
        barbs = [np.stack([tips, tips - back + side * np.cross(back, forward)], 1) for side in (-0.5, 0.5)]
        ends = np.concatenate([shafts, *barbs])
        rods.append(_Rods(ends, np.full(len(ends), 0.004), [colour_name] * len(ends)))
    return rods
