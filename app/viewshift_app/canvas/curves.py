"""Curves over a clip's frames, with a cursor that follows the timeline and can be dragged."""

from collections.abc import Callable

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QMouseEvent, QPainter

from viewshift.panels.contents import Curves
from viewshift_app import theme
from viewshift_app.canvas.plots import Line, LinePlot
from viewshift_app.widgets.controls import paint_fitted
from viewshift_app.widgets.titled import Titled


class _Frames(LinePlot):
    def __init__(self, seek: Callable[[int], None]) -> None:
        super().__init__()
        self._seek = seek

    def paint_marks(self, painter: QPainter) -> None:
        super().paint_marks(painter)
        painter.setClipping(False)
        painter.setPen(theme.colour("muted"))
        corner = QRectF(2, self.area().bottom() + 3, self.area().left() - 6, self.fontMetrics().height())
        paint_fitted(painter, corner, "frame")

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self.lack is None and event.buttons() == event.buttons().LeftButton:
            self._seek(round(self.under(event.position())[0]) - 1)


class CurvesView(Titled):
    def __init__(self, title: str, seek: Callable[[int], None]) -> None:
        super().__init__(title, plot := _Frames(seek))
        self.plot = plot
        self.curves: Curves | None = None

    def show_curves(self, curves: Curves | None, lack: str = "") -> None:
        self.curves, lines = curves, []
        if curves:  # else the title and the key's room stay, so that the layout does not jump while a clip loads
            self.name(curves.title, curves.about)
            self.key.show_entries(zip(curves.names, curves.inks, strict=True), curves.dashed)
            frames = np.arange(1, len(curves.values) + 1)
            for name, ink, values in zip(curves.names, curves.inks, curves.values.T, strict=True):
                lines.append(Line(np.column_stack([frames, values]), ink, name in curves.dashed))
        self.key.blank(curves is None)
        self.plot.show_lines(lines, lack, curves.least_span if curves else 0)

    def show_frame(self, frame: int) -> None:
        self.plot.show_cursor(frame + 1)
