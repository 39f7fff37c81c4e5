"""Rows of films, with a column for each camera."""

from collections.abc import Mapping, Sequence
from functools import partial

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QGridLayout, QSizePolicy, QWidget

from viewshift.panels.contents import Picture
from viewshift_app.canvas.legend import FlowLegend
from viewshift_app.canvas.picture import PictureView
from viewshift_app.widgets.controls import label
from viewshift_app.widgets.enlarged import bring_along
from viewshift_app.widgets.room import Fitting, above

_COLUMNS = 3
# The grid's rows. The first, and the one after the legend, take the room that a row of pictures cannot use.
_CAMERA_NAMES, _TOP_NAMES, _FIRST_PICTURES = 1, 2, 3
_ALL_THE_ROOM = 1000  # a stretch factor
_ANY_HEIGHT = 2**24 - 1  # Qt's greatest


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


class Pictures(Fitting):
    """A grid of moving pictures with a column for each camera, above the legend of the flow's colours.

    Rows and columns without pictures are left out. One camera's pictures stand side by side, if that makes them larger.
    `first_flow_row` is the first row that the legend is for.
    """

    picked = Signal(int)  # a camera

    def __init__(self, titles: Sequence[str], first_flow_row: int = 0) -> None:
        super().__init__()
        self.names = [label(style="heading") for _ in range(_COLUMNS)]
        self.legend = FlowLegend()
        self.rows = [[PictureView() for _ in range(_COLUMNS)] for _ in titles]
        self._titles = titles
        self._first_flow_row = first_flow_row
        self._cameras: list[int] = []
        self._side_names = [_RowName(title) for title in titles]
        self._top_names = [label(title) for title in titles]
        # The grid holds slots, which stay when their widgets are enlarged.
        self._slots = [[above((view, 1)) for view in views] for views in self.rows]
        self._legend_slot = above((self.legend, 0))
        self._arrangement: object = None
        self._grid = QGridLayout(self)
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._grid.setSpacing(4)
        for text in (*self.names, *self._top_names):
            text.setAlignment(Qt.AlignmentFlag.AlignHCenter)
        for row, views in enumerate(self.rows):
            for column, view in enumerate(views):
                view.clicked.connect(partial(self._pick, column))
                if row >= first_flow_row:
                    bring_along(view, self.legend)
        self.setProperty("panel", True)
        self._arrange(list(range(len(titles))), list(range(_COLUMNS)), in_a_row=False)

    @property
    def has_flow(self) -> bool:
        """Whether any picture of flow is shown, or awaited."""
        return any(not slot.isHidden() for slots in self._slots[self._first_flow_row :] for slot in slots)

    def show_row(
        self, row: int, pictures: Mapping[int, Picture], source: int | None = None, overlay: bool = True
    ) -> None:
        """Fill a row with each camera's picture. That of the camera `source` gets its frame."""
        cameras = list(pictures)
        for column, view in enumerate(self.rows[row]):
            if column < len(cameras):
                view.show_picture(pictures[cameras[column]], cameras[column] == source, overlay)
                view.setAccessibleName(f"{self._titles[row]}, C{cameras[column]:03d}")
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

    def fit(self) -> None:
        is_shown = [[not slot.isHidden() for slot in slots] for slots in self._slots]
        rows = [row for row, line in enumerate(is_shown) if any(line)]
        columns = [column for column in range(_COLUMNS) if any(line[column] for line in is_shown)]
        if rows:
            in_a_row = len(columns) == 1 and self.width() > self.height()
            self._arrange(rows, columns, in_a_row)
            height = self._height_in_a_row(rows, columns[0]) if in_a_row else _ANY_HEIGHT
            for slots in self._slots:
                for slot in slots:
                    slot.setMaximumHeight(height)
        self._legend_slot.setVisible(self.has_flow)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.fit()

    def _height_in_a_row(self, rows: list[int], column: int) -> int:
        """Give the height that a camera's pictures can fill side by side. More would part them from their names."""
        films = [self.rows[row][column].picture.frames for row in rows]
        tallest = max(1 if frames is None else frames.shape[1] / frames.shape[2] for frames in films)
        return max(round(tallest * self.width() / len(rows)), self.rows[0][0].minimumHeight())

    def _arrange(self, rows: list[int], columns: list[int], in_a_row: bool) -> None:
        if (rows, columns, in_a_row) == self._arrangement:
            return
        self._arrangement = (rows, columns, in_a_row)
        grid = self._grid
        while grid.count():
            grid.takeAt(0)
        width = len(rows) if in_a_row else len(columns)
        legend_row = _FIRST_PICTURES + max(len(self.rows), _COLUMNS)
        for margin in (0, legend_row + 1):
            grid.setRowStretch(margin, 1 if in_a_row else 0)
        for place in range(max(len(self.rows), _COLUMNS)):
            grid.setColumnStretch(1 + place, place < width)
            is_filled = place < (1 if in_a_row else len(rows))
            grid.setRowStretch(_FIRST_PICTURES + place, _ALL_THE_ROOM if is_filled else 0)
        for across, column in enumerate(columns):
            grid.addWidget(self.names[column], _CAMERA_NAMES, 1 + across, 1, width if in_a_row else 1)
        for down, row in enumerate(rows):
            if in_a_row:
                grid.addWidget(self._top_names[row], _TOP_NAMES, 1 + down)
                grid.addWidget(self._slots[row][columns[0]], _FIRST_PICTURES, 1 + down)
            else:
                grid.addWidget(self._side_names[row], _FIRST_PICTURES + down, 0)
                for across, column in enumerate(columns):
                    grid.addWidget(self._slots[row][column], _FIRST_PICTURES + down, 1 + across)
        grid.addWidget(self._legend_slot, legend_row, 1, 1, width)
        for column, name in enumerate(self.names):
            name.setVisible(column in columns)
        for row, (side_name, top_name) in enumerate(zip(self._side_names, self._top_names, strict=True)):
            side_name.setVisible(row in rows and not in_a_row)
            top_name.setVisible(row in rows and in_a_row)

    def _pick(self, column: int) -> None:
        if column < len(self._cameras):
            self.picked.emit(self._cameras[column])
