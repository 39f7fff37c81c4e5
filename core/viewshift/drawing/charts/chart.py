"""What every chart has in common: it is drawn in a box, as marks and as what the pointer can hit."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

from viewshift.drawing.display_list import (
    Mark,
)
from viewshift.drawing.style import Style
from viewshift.geometry.cameras import Box


class Hit(NamedTuple):
    """What lies under the pointer."""

    text: str = ""  # for a tooltip
    value: Any = None  # what a click there picks; None if nothing


@dataclass(frozen=True, eq=False)
class Drawing:
    """A chart as it is laid out in one box."""

    marks: Sequence[Mark]
    moving: Callable[[float], Sequence[Mark]] = lambda frame: ()  # painted over `marks` at each time of the clip
    hit: Callable[[float, float], Hit] = lambda x, y: Hit()
    follows_drag: bool = False  # a drag goes on picking, as a slider does


class Drawable(Protocol):
    """A kind of panel that draws itself. Any such record can be put in a cell."""

    def draw(self, box: Box, style: Style) -> Drawing:
        """Lay it out in a box, without its title. Lengths go by the size of the style's type."""


@dataclass(frozen=True, eq=False)
class Chart:
    """A chart's title and definition. By itself, it is a chart that has nothing to show."""

    title: str
    about: str = ""
    lacks: str = ""  # why it is empty

    def draw(self, box: Box, style: Style) -> Drawing:
        return Drawing(style.paragraph(self.lacks, box, "muted"))
