"""The colours and type with which an exported figure or film is drawn."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

from matplotlib.colors import is_color_like, to_rgb

from viewshift.drawing.palette import LIGHT, Colour, Palette
from viewshift.errors import UserError
from viewshift.export import fonts
from viewshift.export.display_list import Mark, Text, middle
from viewshift.geometry.cameras import Box

LEADING = 1.2  # from one line to the next, in sizes of type
_BLACK = (0, 0, 0)
_WHITE = (255, 255, 255)
# Inks that meet in a figure differ in lightness as well as in hue, so that grey print keeps them apart.
PRINT: Palette = {
    **LIGHT,
    "text": (0, 0, 0),
    "muted": (80, 84, 92),
    "floor": (232, 234, 239),
    "grid": (196, 200, 210),
    "shadow": (208, 211, 219),
    "left": (250, 184, 56),
    "right": (12, 84, 160),
    "middle": (138, 142, 152),
    "faint": (222, 224, 229),
    "left 2": (232, 92, 36),
    "right 2": (58, 18, 116),
    "middle 2": (30, 32, 40),
    "source": (0, 0, 0),
    "cross": (190, 194, 204),
    "series 1": (240, 165, 20),
    "series 2": (10, 70, 140),
    "series 3": (20, 146, 104),
    "correct": (0, 110, 70),
    "wrong": (190, 30, 30),
}
# For an ink, those that follow it when a user replaces it: each is that share of the way to black or white.
_SHADES = {
    "left": (("left 2", _BLACK, 0.4),),
    "right": (("right 2", _BLACK, 0.4),),
    "middle": (("middle 2", _BLACK, 0.6), ("plain left", _WHITE, 0.35), ("plain right", _BLACK, 0.35)),
    "lens": (("pale lens", _WHITE, 0.5), ("deep lens", _BLACK, 0.45)),
}


def recoloured(palette: Palette, colours: Mapping[str, str]) -> Palette:
    """Copy a palette with some inks replaced by colours that the user named."""
    changed = dict(palette)
    for ink, colour in colours.items():
        if not is_color_like(colour):
            raise UserError(f"colours: {colour!r} is not a colour; give one such as #0072b2 or navy")
        red, green, blue = (round(255 * part) for part in to_rgb(colour))
        changed[ink] = red, green, blue
        for shade, towards, share in _SHADES.get(ink, ()):
            if shade not in colours:
                changed[shade] = mixed(changed[ink], towards, share)
    return changed


def mixed(colour: Colour, other: Colour, share: float) -> Colour:
    """Move a colour that share of the way to another."""
    red, green, blue = (round(a + share * (b - a)) for a, b in zip(colour, other, strict=True))
    return red, green, blue


@dataclass(frozen=True)
class Style:
    """A palette, a font and a size of type. It measures text, and makes the marks that write it."""

    inks: Palette
    font: str
    size: float  # of type; lines and gaps go by it too

    @property
    def leading(self) -> float:
        return LEADING * self.size

    def scaled(self, factor: float) -> "Style":
        return replace(self, size=factor * self.size)

    def length(self, text: str) -> float:
        return self.size * fonts.length(text, self.font)

    def wrapped(self, text: str, width: float) -> list[str]:
        return fonts.wrapped(text, self.font, self.size, width)

    def packed(self, sentences: Iterable[str], width: float) -> str:
        """Join sentences, starting a new line wherever the next would not fit in the width."""
        lines = [""]
        for sentence in filter(None, sentences):
            if lines[-1] and self.length(f"{lines[-1]} {sentence}") > width:
                lines.append("")
            lines[-1] = f"{lines[-1]} {sentence}".lstrip()
        return "\n".join(lines)

    def text(self, text: str, x: float, y: float, ink: str = "text") -> Text:
        """Write one line, centred on a point."""
        return Text(text, x, y, self.size, self.inks[ink])

    def left(self, text: str, x: float, y: float, ink: str = "text") -> Text:
        return replace(self.text(text, x, y, ink), align="left")

    def right(self, text: str, x: float, y: float, ink: str = "text") -> Text:
        return replace(self.text(text, x, y, ink), align="right")

    def fitting(self, text: str, width: float) -> "Style":
        """Give this style, or a smaller one that writes the text in one line of that width."""
        return self.scaled(min(1, max(width, 1) / max(self.length(text), 1e-6)))

    def paragraph(self, text: str, box: Box, ink: str = "text", turned: bool = False) -> list[Mark]:
        """Write wrapped text in the middle of a box, in smaller type if it would not fit."""
        along, across = (box.height, box.width) if turned else (box.width, box.height)
        lines = self.wrapped(text, along + 0.01)
        if len(lines) * self.leading > across + 0.01 and self.size > 3:
            return self.scaled(0.9).paragraph(text, box, ink, turned)
        x, y = middle(box)
        marks: list[Mark] = []
        for index, words in enumerate(lines):
            offset = self.leading * (index - (len(lines) - 1) / 2)
            if turned:
                marks.append(replace(self.text(words, x + offset, y, ink), turned=True))
            else:
                marks.append(self.text(words, x, y + offset, ink))
        return marks
