"""Rows of films, with a column for each camera."""

from collections.abc import Mapping, Sequence
from functools import partial

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QGridLayout, QSizePolicy, QWidget

from viewshift.panels.contents import Picture
from viewshift_app.canvas.legend import FlowLegend
from viewshift_app.canvas.picture import PictureView
from viewshift_app.widgets.controls import label


class _RowName(QWidget):
    """Text that runs up the side of a row."""

    def __init__(self, text: str) -> None:
        super().__init__()
        self._text = text
        self.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Ignored)

    def sizeHint(self) -> QSize:
        return QSize(self.fontMetrics().height() + 2, 1)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.rotate(-90)
            painter.drawText(-self.height(), 0, self.height(), self.width(), Qt.AlignmentFlag.AlignCenter, self._text)


class Pictures(QWidget):
    """A grid of moving pictures with three columns, one for each camera, above the legend of the flow's colours."""

    picked = Signal(int)  # a camera

    def __init__(self, titles: Sequence[str]) -> None:
        super().__init__()
        self.names = [label(style="heading") for _ in range(3)]
        self.legend = FlowLegend()
        self.rows = [[PictureView() for _ in range(3)] for _ in titles]
        self._cameras: list[int] = []
        grid = QGridLayout(self)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setSpacing(4)
        for column, name in enumerate(self.names, 1):
            grid.addWidget(name, 0, column, Qt.AlignmentFlag.AlignHCenter)
            grid.setColumnStretch(column, 1)
        for place, (title, views) in enumerate(zip(titles, self.rows, strict=True), 1):
            grid.addWidget(_RowName(title), place, 0)
            grid.setRowStretch(place, 1)
            for column, view in enumerate(views):
                grid.addWidget(view, place, column + 1)
                view.clicked.connect(partial(self._pick, column))
        grid.addWidget(self.legend, len(titles) + 1, 1, 1, 3)
        self.setProperty("panel", True)

    def show_row(
        self, row: int, pictures: Mapping[int, Picture], source: int | None = None, overlay: bool = True
    ) -> None:
        """Fill a row with each camera's picture. That of the camera `source` gets its frame."""
        cameras = list(pictures)
        for column, view in enumerate(self.rows[row]):
            if column < len(cameras):
                view.show_picture(pictures[cameras[column]], cameras[column] == source, overlay)
            else:
                view.show_picture(Picture())

    def name_columns(self, cameras: Sequence[int], source: int | None) -> None:
        """Write each camera's name above its column."""
        self._cameras = list(cameras)
        for column, name in enumerate(self.names):
            if column >= len(cameras):
                name.clear()
            elif cameras[column] == source:
                name.setText(f"C{cameras[column]:03d} · source")
            else:
                name.setText(f"C{cameras[column]:03d}")

    def show_frame(self, frame: int) -> None:
        for views in self.rows:
            for view in views:
                view.show_frame(frame)

    def _pick(self, column: int) -> None:
        if column < len(self._cameras):
            self.picked.emit(self._cameras[column])
