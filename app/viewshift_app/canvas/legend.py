"""The keys to the colours of flow and of its error."""

import numpy as np
from PySide6.QtCore import QRectF, QSize, Qt
from PySide6.QtGui import QColor, QLinearGradient, QPainter, QPaintEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from viewshift.drawing.flow_colours import DIRECTIONS, to_heat, to_rgb
from viewshift_app import theme


class FlowLegend(QWidget):
    """Colour ramps with their scale: one for each direction of flow, or with `heat`, one for the size of an error."""

    def __init__(self, heat: bool = False) -> None:
        super().__init__()
        self.scale: int | None = None
        self._heat = heat
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)

    def sizeHint(self) -> QSize:
        return QSize(100, 2 * self.fontMetrics().height() + 12)

    def show_scale(self, scale: int | None) -> None:
        self.scale = scale
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        scale = self.scale
        if scale is None:
            return
        if self._heat:
            ramps = [(to_heat(np.linspace(0, 1, 9)), "0", f"{scale} or more")]
            note = "mm per frame"
        else:
            ends = [to_rgb(np.outer([-1, 1], axis), 1) for axis in np.eye(3)]
            ramps = [
                (end, f"{less} {scale}", f"{scale} {more}") for end, (less, more) in zip(ends, DIRECTIONS, strict=True)
            ]
            note = "mm per frame, on one scale for all; grey is still"
        line = self.fontMetrics().height()
        width = self.width() / len(ramps)
        align = Qt.AlignmentFlag
        with QPainter(self) as painter:
            painter.setPen(theme.colour("muted"))
            for place, (colours, low, high) in enumerate(ramps):
                bar = QRectF(place * width + 6, 2, width - 12, 8)
                ramp = QLinearGradient(bar.topLeft(), bar.topRight())
                for stop, colour in zip(np.linspace(0, 1, len(colours)), colours.tolist(), strict=True):
                    ramp.setColorAt(stop, QColor(*colour))
                painter.fillRect(bar, ramp)
                below = QRectF(bar.left(), 11, bar.width(), line)
                painter.drawText(below, align.AlignLeft, low)
                painter.drawText(below, align.AlignRight, high)
            painter.drawText(QRectF(0, 11 + line, self.width(), line), align.AlignHCenter, note)
