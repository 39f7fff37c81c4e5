"""What the pages of all figures share: the type, the title at the top and the note at the foot."""

from collections.abc import Sequence
from dataclasses import replace

from viewshift.drawing.display_list import Mark, Page
from viewshift.drawing.palette import Palette
from viewshift.drawing.style import Style
from viewshift.export import fonts
from viewshift.export.figure.settings import FigureSettings
from viewshift.geometry.cameras import Box

# Points.
TYPE = {"serif": 8.0, "sans": 7.0}  # which look equally large
EDGE = 0.6
PAD = 3.0


class PageWriter:
    """Fills a page from the top, beginning with its title. `y` is how far it has come."""

    def __init__(self, width: float, palette: Palette, settings: FigureSettings) -> None:
        self.marks: list[Mark] = []
        self.y = EDGE
        self.style = Style(palette, settings.font, TYPE[settings.font], fonts.length)
        self.whole_width = Box(EDGE, 0, width - EDGE, 0)
        self._width = width
        self._settings = settings
        self.write([settings.title or ""], [self.whole_width], self.style.scaled(1.125), after=PAD)

    def take(self, height: float) -> Box:
        """Give the next strip of the page, of that height."""
        self.y += height
        return replace(self.whole_width, top=self.y - height, bottom=self.y)

    def write(
        self,
        texts: Sequence[str],
        columns: Sequence[Box],
        style: Style,
        colour_names: Sequence[str] = (),
        after: float = 0,
    ) -> None:
        """Write texts side by side, in as many lines as the longest needs."""
        lines = max(len(style.wrapped(text, box.width)) for text, box in zip(texts, columns, strict=True))
        if lines:
            room = self.take(lines * style.leading)
            for text, box, colour_name in zip(texts, columns, colour_names or ["text"] * len(texts), strict=True):
                if text:
                    self.marks += style.paragraph(text, replace(box, top=room.top, bottom=room.bottom), colour_name)
            self.y += after

    def finish(self, notes: Sequence[str]) -> Page:
        """Write the note, unless it is turned off, and give the page."""
        if self._settings.note:
            small = self.style.scaled(0.8125)
            self.write([" ".join(notes)], [self.whole_width], small, ["muted"])
        background = None if self._settings.transparent else self.style.palette["background"]
        return Page(self._width, self.y + EDGE, self.marks, self._settings.font, background)
