"""Curves over time, and the class scores."""

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QRectF, QSize, Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QVBoxLayout, QWidget

from viewshift.scene.panels import Curves, Scores
from viewshift.scene.views import TOP
from viewshift_app import theme
from viewshift_app.widgets.parts import label


class Plot(pg.PlotWidget):
    """A plot to read, not to drag about."""

    def __init__(self) -> None:
        super().__init__(background=theme.PANEL, enableMenu=False)
        self.setMouseEnabled(False, False)
        self.hideButtons()
        self.setMinimumSize(120, 90)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.getPlotItem().setContentsMargins(0, 8, 8, 0)
        for side in ("left", "bottom"):
            self.getAxis(side).setTextPen(theme.MUTED)
            self.getAxis(side).setPen("#4a5060")
            self.getAxis(side).setStyle(maxTickLevel=1)

    def sizeHint(self) -> QSize:
        return QSize(200, 150)


class CurvesView(Plot):
    picked = Signal(int)

    def __init__(self, least_span: float) -> None:
        """The axis covers `least_span` at least, so that a steady camera looks steady."""
        super().__init__()
        self._least_span = least_span
        self.getAxis("left").setWidth(self.fontMetrics().horizontalAdvance("-180") + 8)  # or it jumps between clips
        self.lines = [self.plot(pen=pg.mkPen(colour, width=2)) for colour in theme.CURVES]
        self._cursor = pg.InfiniteLine(pen=pg.mkPen(theme.TEXT))
        self.addItem(self._cursor, ignoreBounds=True)
        self._lack = label("No transform.", "muted")
        QVBoxLayout(self).addWidget(self._lack, alignment=Qt.AlignmentFlag.AlignBottom)
        self.show_curves(None)

    def show_curves(self, curves: Curves | None) -> None:
        values = np.zeros((0, 3)) if curves is None else curves.values.astype(float)
        for line, own in zip(self.lines, values.T, strict=True):
            line.setData(np.arange(1, len(own) + 1), own)
        low, high = values.min(initial=0), values.max(initial=0)
        spare = max(self._least_span - (high - low), 0) / 2
        self.setYRange(low - spare, high + spare, padding=0.08)
        if curves is not None:
            self.setXRange(1, max(len(values), 2), padding=0)
        for part in (self._cursor, self.getAxis("left"), self.getAxis("bottom")):
            part.setVisible(curves is not None)
        self._lack.setVisible(curves is None)

    def show_frame(self, frame: int) -> None:
        self._cursor.setValue(frame + 1)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if event.buttons() & Qt.MouseButton.LeftButton:
            self.picked.emit(
                round(self.getViewBox().mapSceneToView(self.mapToScene(event.position().toPoint())).x()) - 1
            )

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        event.accept()


class ScoresView(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.scores = Scores()
        self.setMinimumSize(150, (TOP + 3) * self.fontMetrics().height())

    def show_scores(self, scores: Scores) -> None:
        self.scores = scores
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        align, metrics = Qt.AlignmentFlag, self.fontMetrics()
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(theme.PANEL))
            room = QRectF(self.rect()).adjusted(8, 6, -8, -6)
            painter.setPen(QColor(theme.MUTED))
            flags = align.AlignBottom | Qt.TextFlag.TextWordWrap
            painter.drawText(room, flags, self.scores.caption)
            height = min((room.height() - painter.boundingRect(room, flags, self.scores.caption).height()) / TOP, 30)
            painter.setPen(QColor(theme.TEXT))
            for place, (name, score) in enumerate(self.scores.top):
                bar = QRectF(room.left(), room.top() + place * height, room.width(), height - 3)
                colour = QColor("#2e7d4f" if name == self.scores.truth else "#3b4a6e")
                painter.fillRect(bar.adjusted(0, 0, (score - 1) * bar.width(), 0), colour)
                share, text = f"{score:.0%}", bar.adjusted(4, -3, -4, 3)
                name = metrics.elidedText(
                    name, Qt.TextElideMode.ElideRight, int(text.width()) - metrics.horizontalAdvance(share) - 4
                )
                painter.drawText(text, align.AlignVCenter, name)
                painter.drawText(text, align.AlignVCenter | align.AlignRight, share)
