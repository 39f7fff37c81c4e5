"""What a user can choose of a figure."""

import re
from typing import Annotated, Literal

from pydantic import AfterValidator, BeforeValidator, Field, PositiveInt

from viewshift.evaluation.robustness.changes import CHANGES, ChangeName
from viewshift.evaluation.robustness.result import DEFAULT_CLIPS
from viewshift.export.options import (
    AXES,
    DATA_SET,
    MODELS,
    PAGE,
    PNG,
    ROWS,
    FilterText,
    Label,
    Labels,
    Option,
    SharedSettings,
    Word,
)

WIDTHS = {"cvpr": 3.25, "cvpr-wide": 6.875, "neurips": 5.5}  # inches
WIDE = 4.5  # inches from which a figure spans the page
PAGE_HEIGHT = 8.0  # inches. CVPR's text is 8.875 tall and NeurIPS's 9, which leaves room for a caption
MAX_COLUMNS = 16
MAX_ROWS = 16
MAX_MODELS = 8
MOST_TILES = 200
_UNITS = {"in": 1, "cm": 2.54, "mm": 25.4, "pt": 72}  # to the inch


def inches(width: str) -> float:
    """Read a width, such as `cvpr` or `120mm`, as inches."""
    return WIDTHS.get(width) or _length(width)


def _length(text: str) -> float:
    """Read a number with its unit as inches, or give 0 if the text is none."""
    match = re.fullmatch(rf"(\d*\.?\d+) ?({'|'.join(_UNITS)})", text)
    return float(match[1]) / _UNITS[match[2]] if match else 0


def _known_width(width: str) -> str:
    if not 2 <= inches(width) <= 20:
        raise ValueError(f"{width!r} is not {', '.join(WIDTHS)}, or a length from 2in to 20in, such as 120mm")
    return width


def _known_height(height: str) -> str:
    if not 1 <= _length(height) <= 100:
        raise ValueError(f"{height!r} is not a length from 1in to 100in, such as 120mm")
    return height


def _split_words(given: object) -> object:
    """Split a text, or each of several, at its commas and spaces."""
    texts = [given] if isinstance(given, str) else given
    if isinstance(texts, list | tuple) and all(isinstance(text, str) for text in texts):
        return ",".join(texts).replace(",", " ").split()
    return given


def _two_ends(limits: tuple[float, ...]) -> tuple[float, ...]:
    if limits and (len(limits) != 2 or limits[0] >= limits[1]):
        raise ValueError("takes the low end and then the high one, such as 0,100")
    return limits


_Limits = Annotated[tuple[float, ...], BeforeValidator(_split_words), AfterValidator(_two_ends)]


class FigureSettings(SharedSettings):
    """The settings of a figure. What is left empty is chosen to suit the kind, the width and the motion."""

    frames: Annotated[
        tuple[PositiveInt, ...],
        Field(max_length=MAX_COLUMNS),
        BeforeValidator(_split_words),
        Option("Frames", "The frames to show, counted from 1 as in the window.", "N,N,...", only_for=(ROWS,)),
    ] = ()
    rows: Annotated[
        tuple[Word, ...],
        Field(max_length=MAX_ROWS),
        BeforeValidator(_split_words),
        Option("Rows", "The rows in order, such as picture,original,model.", "ROW,...", only_for=(ROWS,)),
    ] = ()
    camera_angles: Annotated[
        tuple[Annotated[float, Field(ge=-360, le=360)], ...],
        Field(max_length=MAX_COLUMNS - 1),
        BeforeValidator(_split_words),
        Option("Camera angles", "Degrees round the person from the source.", "DEG,...", only_for=("orbit",)),
    ] = ()
    where: Annotated[
        FilterText,
        Option(
            "Filter",
            "Which clips, such as 'camera=2 throw swing>30'. With {clip} in the file's name, each gets a figure.",
            "FILTER",
            only_for=(DATA_SET, "paired", "grid"),
            hint="All clips",
        ),
    ] = ""
    unseen: Annotated[
        bool,
        Option(
            "Unseen only",
            "Leave out the clips that a model was trained on.",
            flag="--unseen/--all",
            only_for=(DATA_SET,),
            window="unseen_only",
        ),
    ] = False
    tiles: Annotated[
        int,
        Field(ge=1, le=MOST_TILES),
        Option("Most clips", "How many clips a grid shows; 24 by default.", "N", only_for=("grid",)),
    ] = 24
    by: Annotated[
        Literal["action", "view"],
        Option("Colour by", "What colours the map of encodings.", only_for=("encodings",), window="colour_by"),
    ] = "action"
    metrics: Annotated[
        tuple[Word, ...],
        Field(max_length=MAX_COLUMNS),
        BeforeValidator(_split_words),
        Option(
            "Metrics",
            "A panel of the training curves.",
            "NAME",
            "--metric",
            ("training",),
            repeatable=True,
            hint="loss, accuracy",
        ),
    ] = ()
    changes: Annotated[
        tuple[ChangeName, ...],
        BeforeValidator(_split_words),
        Option(
            "Changes",
            "A change that robustness is tested against; all by default.",
            "NAME",
            "--change",
            ("robustness",),
            repeatable=True,
            choices={name: change.title for name, change in CHANGES.items()},
        ),
    ] = ()
    clips: Annotated[
        PositiveInt | Literal["all"],
        Option("Sample", "The number of clips in the robustness sample, or all.", "N", only_for=("robustness",)),
    ] = DEFAULT_CLIPS
    protocol: Annotated[
        Label | None,
        Option(
            "Protocol",
            "The split that the robustness sample is drawn from, or all.",
            "NAME",
            only_for=("robustness",),
            hint="The model's split",
            same_row=True,
        ),
    ] = None
    seed: Annotated[int, Option("Seed", "Draws the robustness sample.", "N", only_for=("robustness",))] = 0
    explained: Annotated[
        Label | None,
        Option(
            "Class",
            "The class that importance is measured for.",
            "NAME",
            "--class",
            ("importance",),
            hint="The clip's label",
            window="explained",
        ),
    ] = None
    width: Annotated[
        Annotated[Word, AfterValidator(_known_width)] | None,
        Option(
            "Size",
            "The width: cvpr, cvpr-wide, neurips, or such as 120mm or 4in.",
            "W",
            only_for=(PAGE,),
            choices={
                None: "To suit the kind",
                "cvpr": "CVPR, one column",
                "cvpr-wide": "CVPR, two columns",
                "neurips": "NeurIPS",
            },
        ),
    ] = None
    height: Annotated[
        Annotated[Word, AfterValidator(_known_height)] | None,
        Option(
            "Height",
            "A plot's height, or the most for any other figure; 8in by default.",
            "H",
            only_for=(PAGE,),
            hint="Height",
            same_row=True,
        ),
    ] = None
    x_limits: Annotated[
        _Limits, Option("Axes", "The ends of a plot's x axis.", "LOW,HIGH", only_for=(AXES,), hint="x: low, high")
    ] = ()
    y_limits: Annotated[
        _Limits,
        Option("y axis", "The ends of its y axis.", "LOW,HIGH", only_for=(AXES,), hint="y: low, high", same_row=True),
    ] = ()
    model_labels: Annotated[
        Labels,
        Option(
            "Model labels",
            "The name of each model or run in turn.",
            "TEXT",
            "--model-label",
            (MODELS, "training"),
            repeatable=True,
        ),
    ] = ()
    labels: Annotated[
        Labels,
        Option(
            "Column labels",
            "The label of each column or x axis in turn.",
            "TEXT",
            "--label",
            (PAGE,),
            repeatable=True,
        ),
    ] = ()
    row_labels: Annotated[
        Labels,
        Option(
            "Row labels",
            "The label of each row or y axis in turn.",
            "TEXT",
            "--row-label",
            (PAGE,),
            repeatable=True,
        ),
    ] = ()
    headings: Annotated[
        Labels,
        Option(
            "Headings", "The heading of each block or panel in turn.", "TEXT", "--heading", (PAGE,), repeatable=True
        ),
    ] = ()
    note: Annotated[
        bool,
        Option(
            "Note at the foot",
            "Say at the foot which data and models are shown. On by default.",
            flag="--note/--no-note",
            only_for=(PAGE,),
        ),
    ] = True
    font: Annotated[
        Literal["serif", "sans"], Option("Font", "Serif, the default, matches Times.", only_for=(PAGE,))
    ] = "serif"
    dpi: Annotated[
        int, Field(ge=36, le=1200), Option("DPI of a PNG", "A PNG's resolution; 300 by default.", "N", only_for=(PNG,))
    ] = 300
    transparent: Annotated[
        bool,
        Option(
            "Transparent",
            "Leave out the white background.",
            flag="--transparent/--opaque",
            only_for=(PAGE,),
            same_row=True,
        ),
    ] = False

    @property
    def height_in_points(self) -> float:
        """The height that was asked for, or else that of a page."""
        return 72 * (_length(self.height) if self.height else PAGE_HEIGHT)
