"""Colours and type: what turns a panel into marks."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

from matplotlib.colors import is_color_like, to_rgb

from viewshift.drawing.palette import LIGHT, Colour, Palette
from viewshift.errors import UserError
from viewshift.export import fonts
from viewshift.export.display_list import Mark, Text, middle
from viewshift.geometry.cameras import Box

LEADING = 1.2  # from one line to the next, in sizes of type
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
    "source": (10, 50, 190),
    "cross": (250, 70, 40),
    "series 1": (240, 165, 20),
    "series 2": (10, 70, 140),
    "series 3": (200, 84, 140),
}


def recoloured(palette: Palette, colours: Mapping[str, str]) -> Palette:
    mine = dict(palette)
    for ink, colour in colours.items():
        if not is_color_like(colour):
            raise UserError(f"colours: {colour!r} is not a colour; give one such as #0072b2 or navy")
        red, green, blue = (round(255 * part) for part in to_rgb(colour))
        mine[ink] = red, green, blue
    return mine


def mixed(colour: Colour, other: Colour, share: float) -> Colour:
    red, green, blue = (round(a + share * (b - a)) for a, b in zip(colour, other, strict=True))
    return red, green, blue


@dataclass(frozen=True)
class Style:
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
        """With line breaks between sentences, where the next would not fit."""
        lines = [""]
        for sentence in filter(None, sentences):
            if lines[-1] and self.length(f"{lines[-1]} {sentence}") > width:
                lines.append("")
            lines[-1] = f"{lines[-1]} {sentence}".lstrip()
        return "\n".join(lines)

    def text(self, text: str, x: float, y: float, ink: str = "text") -> Text:
        """Centred there."""
        return Text(text, x, y, self.size, self.inks[ink])

    def left(self, text: str, x: float, y: float, ink: str = "text") -> Text:
        return replace(self.text(text, x, y, ink), align="left")

    def right(self, text: str, x: float, y: float, ink: str = "text") -> Text:
        return replace(self.text(text, x, y, ink), align="right")

    def fitting(self, text: str, width: float) -> "Style":
        """This pen, or a smaller one that writes the text in one line of that width."""
        return self.scaled(min(1, max(width, 1) / max(self.length(text), 1e-6)))

    def paragraph(self, text: str, box: Box, ink: str = "text", turned: bool = False) -> list[Mark]:
        """In the middle of the box, in smaller type if it would not fit."""
        along, across = (box.height, box.width) if turned else (box.width, box.height)
        lines = self.wrapped(text, along + 0.01)
        if len(lines) * self.leading > across + 0.01 and self.size > 3:
            return self.scaled(0.9).paragraph(text, box, ink, turned)
        (x, y), steps = middle(box), [self.leading * (index - (len(lines) - 1) / 2) for index in range(len(lines))]
        return [
            replace(self.text(words, x + step * turned, y + step * (not turned), ink), turned=turned)
            for words, step in zip(lines, steps, strict=True)
        ]
