"""Curves over a clip's frames, with a cursor that follows the timeline and can be dragged."""

from collections.abc import Callable

import numpy as np
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QMouseEvent

from viewshift.drawing.line_chart import Line
from viewshift.panels.contents import Curves
from viewshift_app.canvas.line_plot import LinePlot
from viewshift_app.widgets.titled import Titled

_REACH = 6  # pixels within which the pointer is on the cursor, or has not moved


class _FramePlot(LinePlot):
    """A click goes to a frame, and a drag moves the cursor. Once zoomed, a drag that starts off the cursor pans."""

    def __init__(self, seek: Callable[[int], None]) -> None:
        super().__init__("frame")
        self._seek = seek
        self._pressed_at = QPointF()
        self._seeking = False

    def mousePressEvent(self, event: QMouseEvent) -> None:
        super().mousePressEvent(event)
        self._pressed_at = event.position()
        on_cursor = self.cursor_at is not None and abs(self.x_pixel(self.cursor_at) - event.position().x()) <= _REACH
        self._seeking = event.button() == Qt.MouseButton.LeftButton and (on_cursor or not self.zoomed)
        if self._seeking:
            self._seek_to(event.position())

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._seeking and event.buttons() & Qt.MouseButton.LeftButton:
            self._seek_to(event.position())
        else:
            super().mouseMoveEvent(event)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        clicked = (event.position() - self._pressed_at).manhattanLength() < _REACH
        if event.button() == Qt.MouseButton.LeftButton and clicked and self.zoomed:
            self._seek_to(event.position())

    def _seek_to(self, pointer: QPointF) -> None:
        if self.lack is None:
            self._seek(round(self.under(pointer)[0]) - 1)  # the axis counts frames from 1


class CurvesView(Titled):
    """A plot of `Curves` under its title and over its key. `seek` is called with the frame that the user picks."""

    def __init__(self, title: str, seek: Callable[[int], None]) -> None:
        plot = _FramePlot(seek)
        super().__init__(title, plot)
        self.plot = plot
        self.curves: Curves | None = None

    def show_curves(self, curves: Curves | None, lack: str = "") -> None:
        """Show the curves, or the message `lack` if there are none."""
        if curves is not self.curves:
            self.plot.reset_zoom()
        self.curves = curves
        self.key.blank(curves is None)
        if curves is None:  # the title and the key's room stay, so that the layout does not jump while a clip loads
            self.plot.show_lines([], lack)
            return
        self.set_title(curves.title, curves.about)
        self.key.show_entries(zip(curves.names, curves.inks, strict=True), curves.dashed)
        frames = np.arange(1, len(curves.values) + 1)
        lines = []
        for name, ink, values in zip(curves.names, curves.inks, curves.values.T, strict=True):
            dashed = name in curves.dashed
            lines.append(Line(np.column_stack([frames, values]), ink, dashed, 1.5 if dashed else 2, name))
        self.plot.show_lines(lines, lack, curves.least_span)

    def show_frame(self, frame: int) -> None:
        self.plot.show_cursor(frame + 1)
