"""Learning which inks a page is drawn with, so that a colour which would change nothing can be refused."""

from collections.abc import Iterator, Mapping

from viewshift.drawing.palette import Colour, Palette


class WatchedPalette(Mapping[str, Colour]):
    """A palette that notes each ink that is looked up in it."""

    def __init__(self, palette: Palette) -> None:
        self.used: set[str] = set()
        self._palette = palette

    def __getitem__(self, ink: str) -> Colour:
        self.used.add(ink)
        return self._palette[ink]

    def __iter__(self) -> Iterator[str]:
        return iter(self._palette)

    def __len__(self) -> int:
        return len(self._palette)
