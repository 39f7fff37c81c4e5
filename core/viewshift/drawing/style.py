"""The colours and the type with which marks are drawn."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace

from viewshift.drawing.display_list import Mark, Text, middle
from viewshift.drawing.palette import Colour, Palette
from viewshift.geometry.cameras import Box

LEADING = 1.2  # from one line to the next, in sizes of type


def mixed(colour: Colour, other: Colour, share: float) -> Colour:
    """Move a colour that share of the way to another."""
    red, green, blue = (round(a + share * (b - a)) for a, b in zip(colour, other, strict=True))
    return red, green, blue


@dataclass(frozen=True)
class Style:
    """A palette, a font and a size of type. It measures text, and makes the marks that write it."""

    palette: Palette
    font: str
    size: float  # of type; lines and gaps go by it too
    measure: Callable[[str, str], float]  # the width of a text in a font, in sizes of type. It is the painter's own

    @property
    def leading(self) -> float:
        return LEADING * self.size

    def scaled(self, factor: float) -> "Style":
        return replace(self, size=factor * self.size)

    def length(self, text: str) -> float:
        return self.size * self.measure(text, self.font)

    def wrapped(self, text: str, width: float) -> list[str]:
        """Break text into lines no longer than `width`, between words where that is enough."""
        lines = []
        for paragraph in text.splitlines():
            lines.append("")
            for word in re.findall(r" *[^ ]+", paragraph):
                for piece in [word] if self.length(word.strip()) <= width else word:
                    if lines[-1] and self.length(lines[-1] + piece) > width:
                        lines.append(piece.lstrip())
                    else:
                        lines[-1] += piece
        return lines

    def packed(self, sentences: Iterable[str], width: float) -> str:
        """Join sentences, starting a new line wherever the next would not fit in the width."""
        lines = [""]
        for sentence in filter(None, sentences):
            if lines[-1] and self.length(f"{lines[-1]} {sentence}") > width:
                lines.append("")
            lines[-1] = f"{lines[-1]} {sentence}".lstrip()
        return "\n".join(lines)

    def text(self, text: str, x: float, y: float, colour_name: str = "text") -> Text:
        """Write one line, centred on a point."""
        return Text(text, x, y, self.size, self.palette[colour_name])

    def left(self, text: str, x: float, y: float, colour_name: str = "text") -> Text:
        return replace(self.text(text, x, y, colour_name), align="left")

    def right(self, text: str, x: float, y: float, colour_name: str = "text") -> Text:
        return replace(self.text(text, x, y, colour_name), align="right")

    def fitting(self, text: str, width: float) -> "Style":
        """Give this style, or a smaller one that writes the text in one line of that width."""
        return self.scaled(min(1, max(width, 1) / max(self.length(text), 1e-6)))

    def shortened(self, text: str, width: float) -> str:
        """Give the text, or as much of its two ends as fits in that width."""
        half = len(text) // 2
        short = text
        while half > 0 and self.length(short) > width:
            short = f"{text[:half].rstrip()}…{text[-half:].lstrip()}"
            half -= 1
        return short

    def paragraph(self, text: str, box: Box, colour_name: str = "text", turned: bool = False) -> list[Mark]:
        """Write wrapped text in the middle of a box, in smaller type if it would not fit."""
        along, across = (box.height, box.width) if turned else (box.width, box.height)
        lines = self.wrapped(text, along + 0.01)
        if len(lines) * self.leading > across + 0.01 and self.size > 3:
            return self.scaled(0.9).paragraph(text, box, colour_name, turned)
        x, y = middle(box)
        marks: list[Mark] = []
        for index, words in enumerate(lines):
            offset = self.leading * (index - (len(lines) - 1) / 2)
            if turned:
                marks.append(replace(self.text(words, x + offset, y, colour_name), turned=True))
            else:
                marks.append(self.text(words, x, y + offset, colour_name))
        return marks
