"""Painting a display list as a PDF, an SVG, a PNG or a film's frame, through matplotlib's renderers."""

import io
import threading
from collections.abc import Sequence
from typing import Any

import matplotlib
import numpy as np
from matplotlib import text as lettering
from matplotlib.artist import Artist
from matplotlib.backend_bases import GraphicsContextBase, RendererBase
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.figure import Figure
from matplotlib.path import Path
from matplotlib.transforms import Affine2D, Bbox, IdentityTransform

from viewshift.data.io.images import opencv
from viewshift.drawing.display_list import Clipped, Fill, Image, Lines, Mark, Page, Text
from viewshift.errors import UserError
from viewshift.export.fonts import font_for, with_stand_ins
from viewshift.file_names import printable
from viewshift.geometry.cameras import Box

MAX_PIXELS = 100_000_000
_CELLS = 64  # an image with no more rows than this is a map of patches, whose edges stay sharp
_LOCK = threading.RLock()  # matplotlib's settings are global
_SETTINGS: dict[Any, Any] = {
    "pdf.fonttype": 42,
    "pdf.use14corefonts": False,
    "svg.fonttype": "none",
    "svg.hashsalt": "viewshift",
    "svg.image_inline": True,
    "savefig.bbox": None,
    "figure.autolayout": False,
    "figure.constrained_layout.use": False,
}


class _Painter(Artist):
    """The one artist of a matplotlib figure, which paints all the marks of a page."""

    def __init__(self, page: Page, figure: Figure) -> None:
        super().__init__()
        self._page = page
        self._figure = figure

    def get_window_extent(self, renderer: RendererBase | None = None) -> Bbox:
        """Give the page's box, which `bbox_inches="tight"` then keeps."""
        return _placed(Box(0, 0, self._page.width, self._page.height), self._place())

    def _place(self) -> Affine2D:
        scale = self._figure.dpi / 72
        return Affine2D().scale(scale, -scale).translate(*self._figure.transFigure.transform((0, 1)))

    def draw(self, renderer: RendererBase) -> None:
        self.paint(renderer, self._page.marks)

    def paint(self, renderer: RendererBase, marks: Sequence[Mark], clip: Box | None = None) -> None:
        place = self._place()
        context = renderer.new_gc()
        context.set_capstyle("round")
        context.set_snap(False)
        context.set_clip_rectangle(_placed(clip, place) if clip else None)
        for mark in marks:
            match mark:
                case Lines(points, width, colour, opacity, dashed) if len(points):
                    context.set_linewidth(width)
                    context.set_dashes(0, [2 * width, 2.5 * width] if dashed else None)
                    context.set_foreground(_rgba(colour, opacity), True)
                    renderer.draw_path(context, _path(points), place)
                case Fill(points, colour, opacity) if len(points):
                    context.set_linewidth(0)
                    context.set_foreground(_rgba(colour, opacity), True)
                    renderer.draw_path(context, Path(points), place, _rgba(colour, opacity))
                case Image(pixels, box):
                    context.set_foreground((0, 0, 0, 1), True)
                    _paste(renderer, context, pixels, _placed(box, place))
                case Text():
                    self._write(renderer, mark, place)
                case Clipped(box, inside):
                    self.paint(renderer, inside, box)
        context.restore()

    def _write(self, renderer: RendererBase, text: Text, place: Affine2D) -> None:
        words = printable(text.text)
        is_pdf = self._figure.canvas.get_default_filetype() == "pdf"  # saving gives it the format's own canvas
        font = font_for(words, self._page.font, text.size, is_pdf)
        drop = 0.32 * text.size  # from the middle of a line to its baseline
        x, y = place.transform((text.x + drop, text.y) if text.turned else (text.x, text.y + drop))
        written = lettering.Text(
            x,
            y,
            words,
            color=_rgba(text.colour),
            fontproperties=font,
            horizontalalignment=text.align,
            verticalalignment="baseline",
            rotation=90 if text.turned else 0,
            rotation_mode="anchor",
            usetex=False,
            parse_math=False,
        )
        written.set(figure=self._figure, transform=IdentityTransform())
        with _LOCK, matplotlib.rc_context({"text.hinting": "no_hinting"}):  # hinted text is longer than was measured
            written.draw(renderer)


def _rgba(colour: tuple[int, int, int], opacity: float = 1) -> tuple[float, float, float, float]:
    return colour[0] / 255, colour[1] / 255, colour[2] / 255, opacity


def _path(lines: np.ndarray) -> Path:
    if len(lines) == 1:  # a limb, as most are, whose codes would cost more than its pixels
        return Path(lines[0])
    codes = np.full(lines.shape[:2], Path.LINETO)
    codes[:, 0] = Path.MOVETO
    return Path(lines.reshape(-1, 2), codes.ravel())


def _placed(box: Box, place: Affine2D) -> Bbox:
    return Bbox(place.transform([(box.left, box.bottom), (box.right, box.top)]))


def _paste(renderer: RendererBase, context: GraphicsContextBase, pixels: np.ndarray, box: Bbox) -> None:
    cv2 = opencv()
    patches = len(pixels) <= _CELLS
    if pixels.shape[2] == 3:
        pixels = cv2.cvtColor(pixels, cv2.COLOR_RGB2RGBA)
    if renderer.option_scale_image():  # a vector file holds the pixels as they are
        pixels = pixels.repeat(8, 0).repeat(8, 1) if patches else pixels  # some viewers blur whatever they are told
        place = Affine2D().scale(box.width, box.height)
        renderer.draw_image(context, box.x0, box.y0, pixels[::-1], place)
        return
    left, bottom, right, top = np.round(box.extents).astype(int).tolist()
    if patches:
        method = cv2.INTER_NEAREST_EXACT
    elif box.height < len(pixels) / 2:
        method = cv2.INTER_AREA
    else:
        method = cv2.INTER_LINEAR
    sized = cv2.resize(pixels, (max(right - left, 1), max(top - bottom, 1)), interpolation=method)
    renderer.draw_image(context, left, bottom, sized[::-1])


def page_figure(page: Page) -> Figure:
    """Make a matplotlib figure of the page's size, which paints the page under whatever else is added to it."""
    paper = _rgba(page.background) if page.background else "none"
    with _LOCK, matplotlib.rc_context(_SETTINGS):
        figure = Figure((page.width / 72, page.height / 72), facecolor=paper, frameon=page.background is not None)
    figure.add_artist(_Painter(page, figure)).set_zorder(-1)
    return figure


def to_bytes(page: Page, kind: str, dpi: float, stamp: str = "", figure: Figure | None = None) -> bytes:
    """Paint a page as a file of the `kind` pdf, svg or png. No date is written, so a page always gives one result.

    `figure` is its `page_figure`, if a user has added to that.
    """
    figure = figure or page_figure(page)
    size = own_size = figure.get_size_inches()
    if kind == "png":
        size = (np.round(size * dpi) + 0.01) / dpi  # matplotlib rounds down
        if size.prod() * dpi**2 > MAX_PIXELS:
            raise UserError(f"dpi: {dpi:g} gives this figure over {MAX_PIXELS // 10**6} megapixels; choose fewer")
    about: dict[str, dict[str, str | None]] = {
        "pdf": {"Creator": "viewshift", "Subject": stamp, "CreationDate": None},
        "svg": {"Creator": "viewshift", "Description": stamp, "Date": None},
        "png": {"Software": "viewshift", "Description": stamp},
    }
    buffer = io.BytesIO()
    with _LOCK, matplotlib.rc_context(_SETTINGS):
        figure.set_size_inches(*size)
        figure.savefig(
            buffer, format=kind, dpi=dpi, metadata=about[kind], facecolor="auto", edgecolor="none", transparent=False
        )
        figure.set_size_inches(*own_size)
    return with_stand_ins(buffer.getvalue()) if kind == "svg" else buffer.getvalue()


class Canvas:
    """A film's frames: a page that is painted once, with what moves painted over it each time."""

    def __init__(self, page: Page) -> None:
        assert page.background
        width, height = round(page.width), round(page.height)
        self._renderer = RendererAgg(width, height, 72)
        self._painter = _Painter(page, Figure((width / 72, height / 72), 72))
        self._pixels = np.asarray(self._renderer.buffer_rgba())
        self._pixels[:] = (*page.background, 255)
        self._painter.draw(self._renderer)
        self._still = self._pixels.copy()

    def frame(self, marks: Sequence[Mark]) -> np.ndarray:
        """Paint marks over the page, and give its pixels (H, W, 4) as RGBA. The next call overwrites them."""
        self._pixels[:] = self._still
        self._painter.paint(self._renderer, marks)
        return self._pixels
