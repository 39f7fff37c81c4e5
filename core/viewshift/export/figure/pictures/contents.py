"""A figure of pictures as a table of stills, with no word on sizes."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from viewshift.drawing.orbit_camera import OrbitCamera
from viewshift.export.figure.pictures.annotations import Annotations
from viewshift.panels.contents import Picture, Scene3D


@dataclass(frozen=True, eq=False)
class Still:
    """A frame of a picture, or of a 3D scene as an orbit camera sees it."""

    panel: Picture | Scene3D
    frame: int
    orbit_camera: OrbitCamera = field(default_factory=OrbitCamera)
    border: str | None = None  # a colour
    rendered: bool = False  # the figure says so, whatever its labels and its note
    annotations: Annotations = field(default_factory=Annotations)  # over a 3D scene


@dataclass(frozen=True)
class Caption:
    """A few words below stills, such as a model's answer."""

    text: str
    colour_name: str = "text"


@dataclass(frozen=True, eq=False)
class Row:
    """A labelled row of stills, one for each column of its block. That of a plain classifier has captions alone."""

    label: str
    stills: Sequence[Still]
    tallest: float = 96  # points. Rows of 3D views that have the same limit are drawn to one scale
    captions: Sequence[Sequence[Caption]] = ()  # lines; the captions of a line share the block's width equally
    centred: bool = True  # each 3D view on its people. Else all show one place, so that a walk is seen

    @property
    def scenes(self) -> list[Still]:
        return [still for still in self.stills if isinstance(still.panel, Scene3D)]


@dataclass(frozen=True, eq=False)
class ColumnGroup:
    """A block of the table: some columns under one heading, with their rows."""

    heading: str
    labels: Sequence[str]  # of its columns
    rows: Sequence[Row]


@dataclass(frozen=True, eq=False)
class PictureTable:
    """All that a figure of pictures shows, but for its title and its note."""

    bands: Sequence[Sequence[ColumnGroup]]  # one below another. The blocks of a band stand side by side, with like rows
    key: Sequence[tuple[str, str]] = ()  # names and colours
    flow_scale: int | None = None
    even: bool = False  # whether a band with fewer blocks than the first has columns as narrow as the first's
    error_scale: int | None = None
