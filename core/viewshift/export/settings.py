"""What a user can choose of a figure."""

import re
from typing import Annotated, Literal, get_args

from pydantic import Field, PositiveInt, field_validator

from viewshift.evaluation.robustness.changes import ChangeName
from viewshift.evaluation.robustness.result import DEFAULT_CLIPS
from viewshift.export.shared_settings import Label, SharedSettings, Word
from viewshift.geometry.schemes import FIXED

FigureKind = Literal[
    "views",
    "strip",
    "camera",
    "flow",
    "angles",
    "confusion",
    "encodings",
    "spread",
    "error",
    "training",
    "robustness",
    "importance",
]
FIGURE_KINDS: tuple[FigureKind, ...] = get_args(FigureKind)
OF_FLOW_MODELS: tuple[FigureKind, ...] = ("flow", "error")
OF_DATA_SETS: tuple[FigureKind, ...] = ("angles", "confusion", "encodings", "robustness")  # and not of a few clips
WIDTHS = {"cvpr": 3.25, "cvpr-wide": 6.875, "neurips": 5.5}  # inches
WIDE = 4.5  # inches from which a figure spans the page
PAGE_HEIGHT = 8.0  # inches. CVPR's text is 8.875 tall and NeurIPS's 9, which leaves room for a caption
MAX_COLUMNS = 16
MAX_MODELS = 8
_UNITS = {"in": 1, "cm": 2.54, "mm": 25.4, "pt": 72}  # to the inch
_SKELETON_ROWS = ("picture", "original", *FIXED, "model")
ROWS: dict[FigureKind, tuple[str, ...]] = {  # what each kind can show. The kinds that have no rows are plots
    "views": _SKELETON_ROWS,
    "strip": _SKELETON_ROWS,
    "camera": ("scene", "axes", "through"),
    "flow": ("picture", "true", "predicted"),
}

_OF_PICTURES = ("picture", "overlay", "hide_faces")
_OF_3D_VIEWS = ("azimuth", "elevation")
_OF_MODELS = ("model", "model_labels")
_OF_STILLS = ("clip", "frames", "rows", *_OF_MODELS)
_OF_DATA_SET = ("where", "unseen", *_OF_MODELS)
OPTIONS: dict[FigureKind, tuple[str, ...]] = {  # that a kind takes, besides those that every kind does
    "views": (*_OF_STILLS, *_OF_PICTURES, *_OF_3D_VIEWS),
    "strip": (*_OF_STILLS, *_OF_PICTURES, *_OF_3D_VIEWS),
    "camera": (*_OF_STILLS, *_OF_3D_VIEWS),
    "flow": (*_OF_STILLS, *_OF_PICTURES, "depth"),
    "angles": _OF_DATA_SET,
    "confusion": _OF_DATA_SET,
    "encodings": (*_OF_DATA_SET, "by"),
    "spread": ("clip", *_OF_MODELS),
    "error": ("clip", *_OF_MODELS, "depth"),
    "training": ("model_labels", "metrics"),
    "robustness": (*_OF_MODELS, "changes", "clips", "seed", "protocol"),
    "importance": ("clip", *_OF_MODELS, "explained"),
}


def options_of_others(kind: FigureKind) -> set[str]:
    """Give the options that some kinds of figure take, but not this one."""
    return {option for options in OPTIONS.values() for option in options} - set(OPTIONS[kind])


def is_plot(kind: FigureKind) -> bool:
    """Tell whether this kind of figure is a plot of numbers, and not a table of pictures."""
    return kind not in ROWS


def usual_width(kind: FigureKind) -> str:
    """Name the width that a figure of this kind has unless another is asked for. A large plot may take more."""
    return "cvpr-wide" if kind in ("strip", "flow") else "cvpr"


def usual_rows(kind: FigureKind, width: float, models: int) -> tuple[str, ...]:
    """Give the rows that this kind of figure has in the papers. `width` is in inches."""
    if kind == "strip" and models == 1:  # several models are each other's baselines
        return ("picture", "original", "f-trans+f-rota", "model")
    if kind in ("views", "strip"):
        return ("picture", "original", "model")
    if kind == "camera":
        return ("scene", "through")
    return ("true", "predicted") if kind == "flow" and width < WIDE else ROWS.get(kind, ())


def inches(width: str) -> float:
    """Read a width, such as `cvpr` or `120mm`, as inches."""
    if width in WIDTHS:
        return WIDTHS[width]
    length = _length(width)
    if not 2 <= length <= 20:
        raise ValueError(f"{width!r} is not {', '.join(WIDTHS)}, or a length from 2in to 20in, such as 120mm")
    return length


def _length(text: str) -> float:
    """Read a number with its unit as inches, or give 0 if the text is none."""
    match = re.fullmatch(rf"(\d*\.?\d+) ?({'|'.join(_UNITS)})", text)
    return float(match[1]) / _UNITS[match[2]] if match else 0


class FigureSettings(SharedSettings):
    """The settings of a figure. What is left empty is chosen to suit the kind, the width and the motion."""

    frames: tuple[Annotated[int, Field(ge=1)], ...] = Field(
        default=(), max_length=MAX_COLUMNS
    )  # from 1, as in the window
    rows: tuple[Word, ...] = Field(default=(), max_length=len(_SKELETON_ROWS))
    labels: tuple[Label, ...] = ()  # of the columns, or of a plot's horizontal axes, in order
    row_labels: tuple[Label, ...] = ()  # of the rows, or of a plot's vertical axes
    headings: tuple[Label, ...] = ()  # over the clips of a strip, the cameras of a flow, or the panels of a plot
    model_labels: tuple[Label, ...] = ()  # in place of the names of the models or runs
    width: Word | None = None
    height: Word | None = None  # of a plot; the most for any other figure
    note: bool = True  # whether the foot says which data and models are shown
    font: Literal["serif", "sans"] = "serif"
    dpi: int = Field(default=300, ge=36, le=1200)  # of a PNG
    transparent: bool = False
    where: Label = ""  # the filter that chooses the clips for a plot of a data set
    unseen: bool = False  # whether such a plot leaves out the clips that a model was trained on
    by: Literal["action", "view"] = "action"  # what colours the map of encodings
    metrics: tuple[Word, ...] = Field(default=(), max_length=MAX_COLUMNS)  # of the training curves
    changes: tuple[ChangeName, ...] = ()  # that robustness is tested against; none stands for all
    clips: PositiveInt | Literal["all"] = DEFAULT_CLIPS  # in its sample
    seed: int = 0  # of that sample
    protocol: Label | None = None  # the split that the sample is drawn from
    explained: Label | None = None  # the class that importance is measured for; None is the clip's label

    @field_validator("rows", "labels", "row_labels", "headings", "model_labels", "metrics", "changes", mode="before")
    @classmethod
    def _one_or_several(cls, texts: object) -> object:
        return (texts,) if isinstance(texts, str) else texts

    @field_validator("width")
    @classmethod
    def _known_width(cls, width: str | None) -> str | None:
        if width is not None:
            inches(width)
        return width

    @field_validator("height")
    @classmethod
    def _known_height(cls, height: str | None) -> str | None:
        if height is not None and not 1 <= _length(height) <= 100:
            raise ValueError(f"{height!r} is not a length from 1in to 100in, such as 120mm")
        return height

    @property
    def height_in_points(self) -> float:
        """The height that was asked for, or else that of a page."""
        return 72 * (_length(self.height) if self.height else PAGE_HEIGHT)

    def rows_of(self, kind: FigureKind, models: int = 1) -> tuple[str, ...]:
        """Give the rows that were asked for, or else the usual ones for that kind of figure at this width."""
        return self.rows or usual_rows(kind, inches(self.width or usual_width(kind)), models)
