"""Panels: all that is needed to draw, with no word on how."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from viewshift.geometry.layouts import Layout

Colour = tuple[int, int, int]
SIDES: dict[str, Colour] = {"left": (255, 176, 59), "right": (64, 208, 196), "middle": (226, 229, 236)}
FAINT: Colour = (120, 126, 140)  # a likely ghost, or another camera's skeleton
SOURCE: Colour = (66, 133, 244)
CROSS: Colour = (234, 67, 53)
LENS: Colour = (190, 150, 255)


@dataclass(frozen=True, eq=False)
class Bodies:
    """Skeletons over time, in a picture or in space."""

    points: np.ndarray  # (T, P, J, 2) as shares of a picture's sides, or (T, P, J, 3) metres; NaN where not drawn
    layout: Layout
    faint: tuple[bool, ...]  # for each person

    def colour(self, person: int, joint: int) -> Colour:
        return FAINT if self.faint[person] else SIDES[self.layout.side(joint)]


@dataclass(frozen=True, eq=False)
class Picture:
    """A film, or the reason that there is none."""

    frames: np.ndarray | None = None  # (T, H, W, 3) uint8 RGB
    message: str = ""
    caption: str = ""
    detail: str = ""  # more than a caption has room for
    rendered: bool = False
    bodies: Bodies | None = None
    role: Literal["source", "cross"] | None = None

    def __len__(self) -> int:
        return 0 if self.frames is None else len(self.frames)


@dataclass(frozen=True, eq=False)
class Cameras:
    pictures: dict[int, Picture]  # by camera number
    notes: tuple[str, ...] = ()
    faults: tuple[str, ...] = ()  # each names a file and a cause


@dataclass(frozen=True, eq=False)
class Flows:
    true: dict[int, Picture]
    predicted: dict[int, Picture]
    scale: int | None = None  # mm per frame at full colour
    model: str = ""  # its name, and what it was trained on


@dataclass(frozen=True, eq=False)
class Space:
    """Skeletons on a floor at y = 0. x is right in the video, y up and z away."""

    bodies: Bodies | None = None
    caption: str = ""
    message: str = ""
    camera: np.ndarray | None = None  # (T, 5, 3): the apex and corners of the virtual camera's frustum
    elevation: float = 10  # degrees from which the real camera looks down on the people


@dataclass(frozen=True, eq=False)
class Curves:
    names: tuple[str, ...]
    values: np.ndarray  # (T, len(names))


@dataclass(frozen=True, eq=False)
class Scores:
    top: tuple[tuple[str, float], ...] = ()
    truth: str | None = None  # the clip's label, if it is among the model's classes
    caption: str = ""


@dataclass(frozen=True, eq=False)
class Views:
    before: Space
    after: Space
    angles: Curves | None = None  # degrees
    translation: Curves | None = None  # centimetres
    scores: Scores = Scores()
    model: str = ""
