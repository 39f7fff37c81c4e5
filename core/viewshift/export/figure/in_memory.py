"""A figure that has not been written yet."""

from functools import cached_property
from typing import TYPE_CHECKING, Any

from viewshift import inline
from viewshift.checking import checked
from viewshift.errors import UserError
from viewshift.export.arguments import Place
from viewshift.export.figure.build import DrawnFigure, figure_format
from viewshift.export.painter import page_figure, to_bytes
from viewshift.files import refuse_existing, refuse_inside, typed_path, write_whole

if TYPE_CHECKING:
    import matplotlib.figure
    import pandas as pd

INLINE_DPI = 288  # shown at half its pixels, so one and a half times as large as in print, and sharp


class Figure:
    """What `viewshift.figure` gives without a path. It shows inline in a notebook.

    Attributes:
        recipe: All that is needed to draw it again. Its `caption` is the note at the foot.
    """

    def __init__(self, drawn: DrawnFigure, data: tuple[str, ...]) -> None:
        self.recipe = drawn.recipe
        self._drawn = drawn
        self._data = data

    @cached_property
    def figure(self) -> "matplotlib.figure.Figure":
        """Its matplotlib figure. What you add to that, such as text or an inset, is shown and saved with it.

        Its one Axes covers the page, from 0 to 1 each way, to annotate on. The drawing lies under that as one artist,
        whose own labels, limits and colours are changed by the settings.
        """
        figure = page_figure(self._drawn.page)
        figure.add_axes((0, 0, 1, 1), xlim=(0, 1), ylim=(0, 1)).set_axis_off()
        return figure

    @property
    def table(self) -> "pd.DataFrame":
        """The numbers of a plot, as its CSV has them."""
        import pandas as pd

        if self._drawn.numbers is None:
            raise UserError(f"a {self.recipe.kind} figure is a picture, and only a plot has a table")
        return pd.DataFrame(list(self._drawn.numbers.rows), columns=list(self._drawn.numbers.columns))

    @checked
    def save(self, path: Place, overwrite: bool = False) -> None:
        """Write it as a PDF, SVG or PNG, with its recipe; or write a plot's numbers as a CSV."""
        file = typed_path(path)
        form = figure_format(file, self.recipe.kind)
        refuse_inside(file, self._data)
        refuse_existing(file, overwrite)
        if form == "csv":
            self._drawn.save(file)
        else:
            write_whole(file, self._bytes(form, self.recipe.settings.dpi, self.recipe.stamp()))

    def _bytes(self, form: str, dpi: float, stamp: str = "") -> bytes:
        return to_bytes(self._drawn.page, form, dpi, stamp, vars(self).get("figure"))

    def __repr__(self) -> str:
        of = ", ".join(self.recipe.clips if self._drawn.numbers is None else ()) or self.recipe.dataset_title
        return f"<Figure: {self.recipe.kind}{f' of {of}' if of else ''}>"

    def _repr_png_(self) -> tuple[bytes, dict[str, Any]]:
        return inline.sharp_png(self._bytes("png", INLINE_DPI))
