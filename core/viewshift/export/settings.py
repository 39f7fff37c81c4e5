"""What a user can choose of a figure."""

import re
from typing import Annotated, Literal, get_args

from pydantic import Field, field_validator

from viewshift.export.shared_settings import Label, SharedSettings, Word
from viewshift.geometry.schemes import FIXED

FigureKind = Literal["views", "strip", "camera", "flow"]
FIGURE_KINDS: tuple[FigureKind, ...] = get_args(FigureKind)
WIDTHS = {"cvpr": 3.25, "cvpr-wide": 6.875, "neurips": 5.5}  # inches
WIDE = 4.5  # inches from which a figure spans the page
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
