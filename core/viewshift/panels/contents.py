"""Panels: all that is needed to draw, with no word on how. An ink is the name of a colour in a palette."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from viewshift.geometry.layouts import Layout


@dataclass(frozen=True, eq=False)
class Bodies:
    """Skeletons over time, in a picture or in space."""

    points: np.ndarray  # (T, P, J, 2) as shares of a picture's sides, or (T, P, J, 3) metres; NaN where not drawn
    layout: Layout
    faint: tuple[bool, ...]  # for each person
    inks: tuple[str, ...] = ()  # one for each whole person, in place of one for each side

    def ink(self, person: int, joint: int) -> str:
        return "faint" if self.faint[person] else self.inks[person] if self.inks else self.layout.side(joint)


@dataclass(frozen=True, eq=False)
class Picture:
    """A film, or the reason that there is none."""

    frames: np.ndarray | None = None  # (T, H, W, 3) uint8 RGB
    message: str = ""
    caption: str = ""
    detail: str = ""  # more than a caption has room for
    rendered: bool = False
    bodies: Bodies | None = None
    role: Literal["source", "cross"] | None = None  # the ink of its frame
    faces: bool = False  # it shows real people
    located: bool = False  # the sensor measured `bodies` in these very frames, so they tell where the heads are

    def __len__(self) -> int:
        return 0 if self.frames is None else len(self.frames)


@dataclass(frozen=True, eq=False)
class Cameras:
    pictures: dict[int, Picture]  # by camera number
    notes: tuple[str, ...] = ()
    faults: tuple[str, ...] = ()  # each names a file and a cause


@dataclass(frozen=True, eq=False)
class Frustum:
    """A camera in a Space. One that stands still has T = 1; one that moves is drawn with its trail."""

    rotation: np.ndarray  # (T, 3, 3); the rows are its right, up and forward
    position: np.ndarray  # (T, 3)
    ink: str = "lens"
    name: str = ""  # written beside it
    detail: str = ""  # how it was placed
    learned: bool = True


@dataclass(frozen=True, eq=False)
class Cloud:
    """What a depth sensor saw, and how it moves. NaN where not drawn."""

    points: np.ndarray  # (T, N, 3) metres
    arrows: tuple[tuple[str, np.ndarray], ...] = ()  # an ink, and (T, M, 2, 3) tails and tips


@dataclass(frozen=True, eq=False)
class Scene3D:
    """Things on a floor at y = 0. x is right in the video, y up and z away."""

    bodies: Bodies | None = None
    caption: str = ""
    message: str = ""
    frusta: tuple[Frustum, ...] = ()
    elevation: float = 10  # degrees from which to look down on it at first
    azimuth: float = 0  # and from which side
    cloud: Cloud | None = None
    floor: float = 2.5  # its radius in metres; 0 for none

    def __len__(self) -> int:
        return len(self.bodies.points) if self.bodies else len(self.cloud.points) if self.cloud else 0


@dataclass(frozen=True, eq=False)
class Curves:
    """Values over the frames of a clip."""

    title: str  # with the unit
    about: str  # defines them
    names: tuple[str, ...]
    values: np.ndarray  # (T, len(names)); NaN where there is none
    inks: tuple[str, ...]
    least_span: float = 0  # the axis covers this and zero, so that what is steady looks steady
    dashed: tuple[str, ...] = ()  # the names of baselines


@dataclass(frozen=True, eq=False)
class Scores:
    top: tuple[tuple[str, float], ...] = ()
    truth: str | None = None  # the clip's label, if it is among the model's classes
    caption: str = ""


@dataclass(frozen=True, eq=False)
class Flows:
    true: dict[int, Picture]
    predicted: dict[int, Picture]
    scale: int | None = None  # mm per frame at full colour
    model: str = ""  # its name, and what it was trained on
    scores: Scores | None = None  # of a model that has an action classifier


@dataclass(frozen=True, eq=False)
class Views:
    before: Scene3D
    after: Scene3D
    angles: Curves | None = None
    translation: Curves | None = None
    scores: Scores = Scores()
    model: str = ""
