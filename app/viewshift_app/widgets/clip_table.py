"""The table that lists clips. It gives each clip two lines where one would cut its action or name short."""

from collections.abc import Sequence

from PySide6.QtCore import QAbstractItemModel, QModelIndex, QPersistentModelIndex, QRect, Qt
from PySide6.QtGui import QPainter, QResizeEvent
from PySide6.QtWidgets import QHeaderView, QStyle, QStyledItemDelegate, QStyleOptionViewItem, QTableView

from viewshift_app import theme

_ACTION, _NAME, _VALUE = range(3)  # the model's columns
_PADDING = 16  # pixels of a cell that its text cannot use


class _Row(QStyledItemDelegate):
    """Paints a row's part of a rounded highlight, and its text. With `two_lines`, the action has the rest below it."""

    def __init__(self, table: QTableView) -> None:
        super().__init__(table)
        self.two_lines = False
        self._viewport = table.viewport()

    def paint(
        self, painter: QPainter, option: QStyleOptionViewItem, index: QModelIndex | QPersistentModelIndex
    ) -> None:
        painter.save()
        painter.setClipRect(option.rect)
        if option.state & QStyle.StateFlag.State_Selected:
            whole_row = QRect(0, option.rect.top() + 1, self._viewport.width(), option.rect.height() - 2)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(theme.colour("selected"))
            painter.drawRoundedRect(whole_row, 6, 6)
        room = option.rect.adjusted(_PADDING // 2, 4, -_PADDING // 2, -4)
        if index.column() == _ACTION and self.two_lines:
            _write(painter, room, Qt.AlignmentFlag.AlignTop, index.data(), "text")
            small = painter.font()
            small.setPixelSize(11)
            painter.setFont(small)
            name, value = (index.sibling(index.row(), column).data() for column in (_NAME, _VALUE))
            _write(painter, room, Qt.AlignmentFlag.AlignBottom | Qt.AlignmentFlag.AlignRight, value, "text")
            room.setRight(room.right() - painter.fontMetrics().horizontalAdvance(value))
            _write(painter, room, Qt.AlignmentFlag.AlignBottom, name, "muted")
        else:
            colour_name = "muted" if index.column() == _NAME else "text"
            _write(painter, room, Qt.AlignmentFlag.AlignVCenter, index.data(), colour_name)
        painter.restore()


def _write(painter: QPainter, room: QRect, side: Qt.AlignmentFlag, text: str, colour_name: str) -> None:
    painter.setPen(theme.colour(colour_name))
    painter.drawText(room, side, painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideMiddle, room.width() + 1))


class ClipTableView(QTableView):
    """Shows a model whose columns are a clip's action, its name, and a value that the clips are sorted by."""

    def __init__(self, model: QAbstractItemModel) -> None:
        super().__init__(showGrid=False, wordWrap=False)
        self._row = _Row(self)
        self._widths = [0, 0, 0]  # that the columns need
        self.setModel(model)
        self.setObjectName("clips")
        self.setItemDelegate(self._row)
        self.setTabKeyNavigation(False)
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        self.verticalHeader().hide()
        self.horizontalHeader().hide()
        self.horizontalHeader().setSectionResizeMode(_ACTION, QHeaderView.ResizeMode.Stretch)

    def make_room_for(self, actions: Sequence[str], longest_name: str) -> None:
        """Fit the columns to the data's actions and names."""
        self._widths[_ACTION] = max(map(self._width, actions), default=0)
        self._widths[_NAME] = self._width(longest_name)
        self._fit()

    def show_values(self, widest: str) -> None:
        """Show the column of values with room for that text, or with "" hide it."""
        self._widths[_VALUE] = self._width(widest) if widest else 0
        self._fit()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit()

    def _width(self, text: str) -> int:
        return self.fontMetrics().horizontalAdvance(text) + _PADDING

    def _fit(self) -> None:
        # The scroll bar's room is always counted, or its coming and going would change the number of lines.
        room = self.contentsRect().width() - self.verticalScrollBar().sizeHint().width()
        has_two_lines = sum(self._widths) > room
        self._row.two_lines = has_two_lines
        self.setColumnHidden(_NAME, has_two_lines)
        self.setColumnHidden(_VALUE, has_two_lines or not self._widths[_VALUE])
        for column in (_NAME, _VALUE):
            self.setColumnWidth(column, self._widths[column])
        line = self.fontMetrics().height()
        height = 2 * line + 8 if has_two_lines else line + 12
        if height != self.verticalHeader().defaultSectionSize():
            self.verticalHeader().setDefaultSectionSize(height)
