"""Pictures and 3D scenes as plain data, which the window and the exported files paint. Charts are in `drawing`.

An colour is the name of a colour in a palette, so that one panel can be drawn in any theme.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Literal, Protocol

import numpy as np

from viewshift.drawing.charts.bars import Scores
from viewshift.drawing.charts.lines import Curves
from viewshift.geometry.cameras import Box
from viewshift.geometry.layout_record import Layout
from viewshift.geometry.rotations import wrapped

GLITCH = "tracker glitch"
INFERRED = "Thin, faint joints are those that the tracker inferred and did not see."


class Shareable(str):
    """The message of an empty panel that holds no text of an error. Only such a message may go into an export."""


class Waiting(Shareable):
    """The message of a panel that is yet to be filled. Any other message says why a panel will stay empty."""


@dataclass(frozen=True, eq=False)
class Bodies:
    """Skeletons over time, in a picture or in a 3D scene."""

    points: np.ndarray  # (T, P, J, 2) as shares of a picture's sides, or (T, P, J, 3) metres; NaN where not drawn
    layout: Layout
    faint: tuple[bool, ...]  # for each person
    colour_names: tuple[str, ...] = ()  # one for each whole person, in place of one for each side
    # (T, P, J) bool: the joints that the tracker guessed, as `Skeleton.inferred`. None if no tracker tells.
    # It has no default, so that no panel can forget it.
    inferred: np.ndarray | None = field(kw_only=True)
    heat: np.ndarray | None = field(
        default=None, kw_only=True
    )  # (T, P, J) from -1 to 1: colours in place of the colours
    plain: bool = field(default=False, kw_only=True)  # in greys, on a screen whose hues mean something else

    @property
    def people(self) -> list[int]:
        """The people who are told apart: not the faint ones, nor one person's skeletons from several cameras."""
        return [] if self.colour_names else [person for person, faint in enumerate(self.faint) if not faint]

    @property
    def shows_sides(self) -> bool:
        """Whether anyone is drawn in the hues of left and right."""
        return bool(self.people) and not self.plain and self.heat is None

    @property
    def shows_inferred(self) -> bool:
        """Whether any joint that is drawn was guessed by the tracker."""
        return self.inferred is not None and bool(np.isfinite(self.points[self.inferred]).any())

    def inferred_in(self, frame: int) -> np.ndarray:
        """Tell (P, J) which joints of a frame are drawn faintly, each with the bone that ends in it."""
        if self.inferred is None:
            return np.zeros(self.points.shape[1:3], bool)
        return self.inferred[frame]

    def colour_name(self, person: int, joint: int) -> str:
        """Name the colour of one joint of one person, and of the bone that ends in it."""
        if self.faint[person]:
            return "faint"
        if self.colour_names:
            return self.colour_names[person]
        side = self.layout.side(joint)
        if self.plain and side != "middle":
            return f"plain {side}"
        return f"{side} 2" if person % 2 else side


def side_key(all_bodies: Iterable[Bodies | None]) -> list[tuple[str, str]]:
    """Give the names and colours of a legend of left and right: for each person, if any of these has two."""
    if not any(bodies and len(bodies.people) > 1 for bodies in all_bodies):
        return [("body's left", "left"), ("right", "right")]
    return [("person 1: left", "left"), ("right", "right"), ("person 2: left", "left 2"), ("right", "right 2")]


class Painting(Protocol):
    """What draws a picture of patches frame by frame, as `flow_painting.PatchMap` does."""

    @property
    def view(self) -> Box:
        """The square of the patches that is shown, in shares of their side."""

    def pixels(self, frame: int, shown_side: float = np.inf) -> np.ndarray:
        """Draw one frame, as RGB or RGBA."""

    def arrows(self, frame: int) -> np.ndarray:
        """Give lines (N, K, 2) to lay over it, in shares of its side."""


class LazyFrames:
    """Stands for an array (T, H, W, 3) of frames. Each is made when it is first asked for, and then kept."""

    def __init__(self, count: int, make: Callable[[int], np.ndarray]) -> None:
        self._make = cache(make)
        self.shape = count, *self._make(0).shape

    def __len__(self) -> int:
        return self.shape[0]

    def __getitem__(self, frame: int) -> np.ndarray:
        return self._make(range(len(self))[frame])


@dataclass(frozen=True, eq=False)
class Picture:
    """One camera's frames over a clip, or a message that says why there are none."""

    frames: np.ndarray | LazyFrames | None = None  # (T, H, W, 3) uint8 RGB
    message: str = ""
    caption: str = ""
    detail: str = ""  # more than a caption has room for
    rendered: bool = False
    bodies: Bodies | None = None
    role: Literal["source", "cross"] | None = None  # the colour of its frame
    faces: bool = False  # it shows real people
    located: bool = False  # the sensor measured `bodies` in these very frames, so they tell where the heads are
    stream: str = ""  # "colour", "depth" or "infrared"; empty for a map of flow or error
    posed_by: int | None = None  # the camera whose skeleton it was rendered from just now
    glitches: np.ndarray | None = None  # (T,) bool: the frames in which that skeleton is broken
    pending: np.ndarray | None = None  # (T,) bool: the frames whose values are yet to come
    patch_map: Painting | None = None  # of a flow or an error. It draws the picture, and `frames` are its patches

    def __len__(self) -> int:
        return 0 if self.frames is None else len(self.frames)

    def pixels(self, frame: int, shown_side: float = np.inf) -> np.ndarray:
        """Give one frame as RGB, or as RGBA if the background is to show through.

        A painting that will be only `shown_side` pixels wide may have fewer than it otherwise would.
        """
        assert self.frames is not None
        return self.patch_map.pixels(frame, shown_side) if self.patch_map else self.frames[frame]

    def has_glitch(self, frame: int) -> bool:
        return self.glitches is not None and bool(self.glitches[frame : frame + 1].any())


@dataclass(frozen=True, eq=False)
class Cameras:
    """The picture from each camera of a take, with remarks on what could not be shown."""

    pictures: dict[int, Picture]  # by camera number
    notes: tuple[str, ...] = ()
    faults: tuple[str, ...] = ()  # each names a file and a cause


@dataclass(frozen=True, eq=False)
class Frustum:
    """A camera drawn in a 3D scene. One that stands still has T = 1; one that moves is drawn with its trail."""

    rotation: np.ndarray  # (T, 3, 3); the rows are its right, up and forward
    position: np.ndarray  # (T, 3)
    colour_name: str = "lens"
    name: str = ""  # without one, nothing is written beside it
    detail: str = ""  # how it was placed
    learned: bool = True
    camera: str = ""  # the real camera that it is, or that it was learned from, such as "C001"
    scheme: str = ""  # the fixed scheme that placed it, where a model would have learned it
    beam: float = 0  # metres to what it looks at. With these it is drawn solid, and lights the way there

    @property
    def label(self) -> str:
        """What is written beside it. Sessions know it by its name, which is the same whatever placed it."""
        return f"{self.scheme} from {self.camera}" if self.scheme else self.name

    def backed_off(self, metres: float) -> "Frustum":
        """Copy it further back along its axis, with a beam to where it stood."""
        return replace(self, position=self.position - metres * self.rotation[:, 2], beam=self.beam + metres)


@dataclass(frozen=True, eq=False)
class Cloud:
    """The points that a depth sensor saw, with arrows for their motion. Points that are NaN are not drawn."""

    points: np.ndarray  # (T, N, 3) metres
    arrows: tuple[tuple[str, np.ndarray], ...] = ()  # a colour, and (T, M, 2, 3) tails and tips


@dataclass(frozen=True)
class Ring:
    """A circle on the floor about the middle of the room, along which a camera on a stand is dragged."""

    radius: float  # metres
    height: float  # of the stand
    zero: float  # the bearing, as `on_circle` takes it, from which its degrees are counted
    angle: float = 0  # degrees of the stand, whose foot is the handle

    def points(self, degrees: np.ndarray | float, height: np.ndarray | float = 0) -> np.ndarray:
        """Give the points (..., 3) at those angles, that high above it."""
        bearings = np.radians(self.zero + np.asarray(degrees))
        x, z = -self.radius * np.sin(bearings), -self.radius * np.cos(bearings)
        return np.stack(np.broadcast_arrays(x, height, z), -1)

    def angle_of(self, point: np.ndarray) -> float:
        """Give the degrees, from -180 to 180, at which a point (3,) lies from its middle."""
        return wrapped(float(np.degrees(np.arctan2(-point[0], -point[2]))) - self.zero)


@dataclass(frozen=True, eq=False)
class Scene3D:
    """Skeletons, cameras and points on a floor at y = 0. x is right in the video, y up and z away."""

    bodies: Bodies | None = None
    caption: str = ""
    message: str = ""
    frusta: tuple[Frustum, ...] = ()
    elevation: float = 10  # degrees from which to look down on it at first
    azimuth: float = 0  # and from which side
    cloud: Cloud | None = None
    floor: float = 2.5  # its radius in metres; 0 for none
    whole_room: bool = False  # it shows the room with its cameras, and is not centred on the person
    ring: Ring | None = None
    glitches: np.ndarray | None = None  # (T,) bool: the frames in which the tracker broke the main actor

    def __len__(self) -> int:
        if self.bodies:
            return len(self.bodies.points)
        if self.cloud:
            return len(self.cloud.points)
        return 0

    def plain(self) -> "Scene3D":
        """Copy this scene with its bodies in greys, for a screen whose hues mean something else."""
        return replace(self, bodies=replace(self.bodies, plain=True)) if self.bodies else self


@dataclass(frozen=True, eq=False)
class Views:
    """A skeleton before and after a view adapter, with the transform over time and the class scores."""

    before: Scene3D
    after: Scene3D
    angles: Curves | None = None
    translation: Curves | None = None
    scores: Scores = field(default_factory=Scores)
    model: str = ""
    viewpoint: str = "virtual camera"  # what the pyramid in `before` is called
