"""The settings of figures, films and talks as type checkers and editors see them. A test holds them to the fields."""

from collections.abc import Mapping, Sequence
from typing import Literal, TypedDict


class _SharedKeywords(TypedDict, total=False):
    title: str | None
    azimuth: float | None
    elevation: float | None
    colours: Mapping[str, str] | Sequence[str]
    picture: Literal["colour", "depth", "infrared"]
    depth: Literal["auto", "rendered"]
    every_camera: bool
    flow_style: Literal["person", "patches"]
    gain: float
    arrows: bool
    overlay: bool


class FiguresKeywords(_SharedKeywords, total=False):
    """Those of `figures`, which takes `where` as an argument of its own."""

    frames: Sequence[int] | str
    rows: Sequence[str]
    unseen: bool
    tiles: int
    camera_angles: Sequence[float] | str
    by: Literal["action", "view"]
    metrics: Sequence[str]
    changes: Sequence[str]
    clips: int | Literal["all"]
    protocol: str | None
    seed: int
    explained: str | None
    width: str | None
    height: str | None
    x_limits: Sequence[float] | str
    y_limits: Sequence[float] | str
    model_labels: Sequence[str]
    labels: Sequence[str]
    row_labels: Sequence[str]
    headings: Sequence[str]
    note: bool
    font: Literal["serif", "sans"]
    dpi: int
    transparent: bool
    hide_faces: bool


class FigureKeywords(FiguresKeywords, total=False):
    where: str


class TalkKeywords(TypedDict, total=False):
    size: tuple[int, int] | str | None
    theme: Literal["dark", "light"]
    hide_faces: bool


class FilmKeywords(_SharedKeywords, TalkKeywords, total=False):
    captions: Sequence[str]
    slow: float
    loops: int
    hold: float
    orbit: float
    camera_angle: float
    flight: bool
    fps: float | None
    other_classes: bool
