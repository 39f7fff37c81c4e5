"""Counts of clips, as bars and as a matrix. A click on one opens its clips."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QImage, QMouseEvent, QPainter
from PySide6.QtWidgets import QToolTip

from viewshift.panels.data_set_charts import Bars, Chart, Matrix
from viewshift_app import theme
from viewshift_app.canvas.layered import Layered
from viewshift_app.widgets.controls import paint_fitted, paint_message, tip

_ALIGN = Qt.AlignmentFlag


class _Tally(Layered):
    """A chart of counts. `picked` gives the name of what was clicked, and the rows of its clips."""

    picked = Signal(str, object)

    def __init__(self) -> None:
        super().__init__()
        self.chart = Chart("")
        self.setMinimumSize(180, 110)

    def show_chart(self, chart: Chart) -> None:
        self.chart = chart
        self.renew()


class BarsView(_Tally):
    """A horizontal bar for each group of clips."""

    def bar(self, index: int) -> QRectF:
        room = QRectF(self.rect()).adjusted(8, 8, -8, -8)
        count = len(self.chart.names) if isinstance(self.chart, Bars) else 1
        height = min(room.height() / count, 3.2 * self.fontMetrics().height())
        return QRectF(room.left(), room.center().y() + (index - count / 2) * height, room.width(), height - 4)

    def paint_still(self, painter: QPainter) -> None:
        chart = self.chart
        if not isinstance(chart, Bars):
            paint_message(painter, QRectF(self.rect()), chart.lacks)
            return
        painter.setPen(theme.colour("text"))
        for index, (name, value, text) in enumerate(zip(chart.names, chart.values.tolist(), chart.texts, strict=True)):
            bar = self.bar(index)
            painter.fillRect(bar, theme.colour("stripe"))
            painter.fillRect(bar.adjusted(0, 0, (value / chart.top - 1) * bar.width(), 0), theme.colour("bar"))
            paint_fitted(painter, bar.adjusted(6, 0, -2, 0), f"{name}: {text}")

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if isinstance(self.chart, Bars) and event.button() == Qt.MouseButton.LeftButton:
            for index, (name, rows) in enumerate(zip(self.chart.names, self.chart.members, strict=True)):
                if self.bar(index).contains(event.position()):
                    self.picked.emit(name, rows)


class MatrixView(_Tally):
    """A confusion matrix, with a row for each true action and a column for each predicted class."""

    def __init__(self) -> None:
        super().__init__()
        self.setMouseTracking(True)

    def cell(self, row: int, column: int) -> QRectF:
        chart = self.chart
        assert isinstance(chart, Matrix)
        metrics = self.fontMetrics()
        rows, columns = chart.counts.shape
        left = min(max(map(metrics.horizontalAdvance, self._row_names(chart))) + 10, 0.42 * self.width())
        below = min(0.3 * self.height(), 7 * metrics.height()) if self._names_columns(chart) else metrics.height()
        area = QRectF(self.rect()).adjusted(left, 6, -6, -below - 6)
        width, height = area.width() / columns, area.height() / rows
        return QRectF(area.left() + column * width, area.top() + row * height, width, height)

    def paint_still(self, painter: QPainter) -> None:
        chart = self.chart
        if not isinstance(chart, Matrix):
            paint_message(painter, QRectF(self.rect()), chart.lacks)
            return
        rows, columns = chart.counts.shape
        first = self.cell(0, 0)
        area = first.united(self.cell(rows - 1, columns - 1))
        line = self.fontMetrics().height()
        shares = chart.counts / np.maximum(chart.counts.sum(1, keepdims=True), 1)
        empty, full = (np.array(theme.palette[ink]) for ink in ("stripe", "text"))
        pixels = (empty + (full - empty) * np.sqrt(shares)[..., None]).astype(np.uint8).repeat(4, 0).repeat(4, 1)
        painter.drawImage(area, QImage(pixels.data, 4 * columns, 4 * rows, 12 * columns, QImage.Format.Format_RGB888))

        painter.setPen(theme.colour("muted"))
        every = int(np.ceil(0.8 * line / first.height()))
        for row, name in list(enumerate(self._row_names(chart)))[::every]:
            box = QRectF(4, self.cell(row, 0).top(), area.left() - 8, first.height())
            paint_fitted(painter, box, name, _ALIGN.AlignRight)
        if self._names_columns(chart):
            painter.rotate(-90)
            for column, name in enumerate(chart.classes):
                box = QRectF(
                    4 - self.height(), self.cell(0, column).left(), self.height() - area.bottom() - 8, first.width()
                )
                paint_fitted(painter, box, name, _ALIGN.AlignRight)
            painter.rotate(90)
        else:
            numbers = chart.numbers if chart.actions == chart.classes else range(1, columns + 1)
            for column in range(0, columns, int(np.ceil((0.7 * line * len(str(max(numbers)))) / first.width()))):
                box = QRectF(self.cell(0, column).center().x() - 20, area.bottom() + 2, 40, line)
                painter.drawText(box, _ALIGN.AlignCenter, str(numbers[column]))
        if first.height() > 0.8 * line and first.width() > 1.3 * line:
            for row, column in np.argwhere(chart.counts).tolist():
                painter.setPen(theme.colour("background" if shares[row, column] > 0.45 else "text"))
                box = self.cell(row, column).adjusted(-9, -9, 9, 9)
                painter.drawText(box, _ALIGN.AlignCenter, f"{max(100 * shares[row, column], 1):.0f}")

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        found = self._under(event.position())
        if found:
            QToolTip.showText(
                event.globalPosition().toPoint(), tip(f"{found[0]}: {len(found[1]):,} of the clips"), self
            )

    def mousePressEvent(self, event: QMouseEvent) -> None:
        found = self._under(event.position())
        if event.button() == Qt.MouseButton.LeftButton and found:
            self.picked.emit(*found)

    def _row_names(self, chart: Matrix) -> list[str]:
        """Label the rows by name, with a number if the columns are the same classes, or by number if crowded."""
        roomy = self.height() / (len(chart.actions) + 2) > 0.8 * self.fontMetrics().height()
        same = chart.actions == chart.classes
        return [
            (f"{name}  {n}" if same else name) if roomy else str(n)
            for n, name in zip(chart.numbers, chart.actions, strict=True)
        ]

    def _names_columns(self, chart: Matrix) -> bool:
        return chart.actions != chart.classes and len(chart.classes) * self.fontMetrics().height() < 0.7 * self.width()

    def _under(self, pointer: QPointF) -> tuple[str, np.ndarray] | None:
        chart = self.chart
        if not isinstance(chart, Matrix):
            return None
        first = self.cell(0, 0)
        rows, columns = chart.counts.shape
        row = int((pointer.y() - first.top()) // first.height())
        column = int((pointer.x() - first.left()) // first.width())
        if not (0 <= row < rows and 0 <= column < columns):
            return None
        name = f"{chart.actions[row]}, taken for {chart.classes[column]}"
        return name, chart.rows[chart.cells == row * columns + column]
