"""What a user can choose of a figure or a film."""

import re
from dataclasses import replace
from typing import Annotated, Any, Literal, Self, get_args

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationError, field_validator

from viewshift.drawing.orbit_camera import OrbitCamera
from viewshift.drawing.palette import LIGHT
from viewshift.errors import UserError
from viewshift.geometry.schemes import FIXED

FigureKind = Literal["views", "strip", "camera", "flow"]
FIGURE_KINDS: tuple[FigureKind, ...] = get_args(FigureKind)
WIDTHS = {"cvpr": 3.25, "cvpr-wide": 6.875, "neurips": 5.5}  # inches
WIDE = 4.5  # inches from which a figure spans the page
FILM_SIZES = {".mp4": (1920, 1080), ".gif": (960, 540)}  # unless another is asked for
MAX_COLUMNS = 16
_UNITS = {"in": 1, "cm": 2.54, "mm": 25.4, "pt": 72}  # to the inch
_SKELETON_ROWS = ("picture", "original", *FIXED, "model")
ROWS: dict[FigureKind, tuple[str, ...]] = {  # what each kind can show
    "views": _SKELETON_ROWS,
    "strip": _SKELETON_ROWS,
    "camera": ("scene", "through"),
    "flow": ("picture", "true", "predicted"),
}


def usual_width(kind: FigureKind) -> str:
    """Name the width that this kind of figure has unless another is asked for."""
    return "cvpr-wide" if kind in ("strip", "flow") else "cvpr"


def usual_rows(kind: FigureKind, width: float) -> tuple[str, ...]:
    """Give the rows that this kind of figure has in the papers. `width` is in inches."""
    if kind == "views":
        return ("picture", "original", "model")
    if kind == "strip":
        return ("picture", "original", "f-trans+f-rota", "model")
    return ("true", "predicted") if kind == "flow" and width < WIDE else ROWS[kind]


def inches(width: str) -> float:
    """Read a width, such as `cvpr` or `120mm`, as inches."""
    if width in WIDTHS:
        return WIDTHS[width]
    match = re.fullmatch(rf"(\d*\.?\d+) ?({'|'.join(_UNITS)})", width)
    if not match or not 2 <= float(match[1]) / _UNITS[match[2]] <= 20:
        raise ValueError(f"{width!r} is not {', '.join(WIDTHS)}, or a length from 2in to 20in, such as 120mm")
    return float(match[1]) / _UNITS[match[2]]


def _printable(text: str) -> str:
    if re.search(r"[\x00-\x09\x0b-\x1f\x7f\ud800-\udfff]", text):
        raise ValueError(f"{text!r} has a character that cannot be printed")
    return text


Label = Annotated[str, Field(max_length=200), AfterValidator(_printable)]
Word = Annotated[str, AfterValidator(lambda word: word.strip().lower())]


class SharedSettings(BaseModel):
    """The settings that figures and films share."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    title: Label | None = None
    azimuth: float | None = None  # degrees; None is the window's own angle
    elevation: float | None = Field(default=None, ge=-89, le=89)
    colours: dict[Word, str] = {}  # an ink, and what matplotlib calls a colour
    picture: Literal["colour", "depth", "infrared"] = "colour"
    depth: Literal["auto", "rendered"] = "auto"  # that the flow comes from
    overlay: bool = True  # the skeleton on the pictures
    hide_faces: bool = True

    @classmethod
    def of(cls, **values: Any) -> Self:
        """Make the settings as the constructor does, but raise a UserError for a bad value."""
        try:
            return cls(**values)
        except ValidationError as error:
            first = error.errors()[0]
            raise UserError(f"{first['loc'][0]}: {first['msg'].removeprefix('Value error, ')}") from None

    def angled(self, orbit_camera: OrbitCamera) -> OrbitCamera:
        """Turn an orbit camera to the azimuth and elevation that were asked for, if any were."""
        return replace(orbit_camera, **self.model_dump(include={"azimuth", "elevation"}, exclude_none=True))

    @field_validator("colours")
    @classmethod
    def _known(cls, colours: dict[str, str]) -> dict[str, str]:
        for ink in colours.keys() - LIGHT.keys():
            raise ValueError(f"no ink is named {ink!r}; there are {', '.join(LIGHT)}")
        return colours


class FigureSettings(SharedSettings):
    """The settings of a figure. What is left empty is chosen to suit the kind, the width and the motion."""

    frames: tuple[Annotated[int, Field(ge=1)], ...] = Field(
        default=(), max_length=MAX_COLUMNS
    )  # from 1, as in the window
    rows: tuple[Word, ...] = Field(default=(), max_length=len(_SKELETON_ROWS))
    labels: tuple[Label, ...] = ()  # of the columns, in order
    row_labels: tuple[Label, ...] = ()
    headings: tuple[Label, ...] = ()  # over the clips of a strip, or the cameras of a flow
    width: Word | None = None
    font: Literal["serif", "sans"] = "serif"
    dpi: int = Field(default=300, ge=36, le=1200)  # of a PNG
    transparent: bool = False

    @field_validator("width")
    @classmethod
    def _length(cls, width: str | None) -> str | None:
        if width is not None:
            inches(width)
        return width

    def rows_of(self, kind: FigureKind) -> tuple[str, ...]:
        """Give the rows that were asked for, or else the usual ones for that kind of figure at this width."""
        return self.rows or usual_rows(kind, inches(self.width or usual_width(kind)))


Side = Annotated[int, Field(ge=16, le=4096)]


class FilmSettings(SharedSettings):
    """The settings of a film."""

    size: tuple[Side, Side] | None = None  # pixels
    fps: float | None = Field(default=None, ge=1, le=120)  # None is the clip's own
    orbit: float = 0  # degrees that the 3D views turn over the film
    flight: bool = False  # from the real camera to the learned one
    theme: Literal["dark", "light"] = "dark"
