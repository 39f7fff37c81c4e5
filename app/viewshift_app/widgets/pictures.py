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
    picked = Signal(int)  # a camera

    def __init__(self, titles: Sequence[str]) -> None:
        super().__init__()
        self.names, self.legend = [label(style="heading") for _ in range(3)], FlowLegend()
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
        for view, (camera, picture) in zip(self.rows[row], [*pictures.items(), *[(0, Picture())] * 3], strict=False):
            view.show_picture(picture, camera == source, overlay)

    def name_columns(self, cameras: Sequence[int], source: int | None) -> None:
        self._cameras = list(cameras)
        for name, camera in zip(self.names, [*cameras, 0, 0, 0], strict=False):
            name.setText((f"C{camera:03d}" + " · source" * (camera == source)) * bool(camera))

    def show_frame(self, frame: int) -> None:
        for views in self.rows:
            for view in views:
                view.show_frame(frame)

    def _pick(self, column: int) -> None:
        if column < len(self._cameras):
            self.picked.emit(self._cameras[column])
