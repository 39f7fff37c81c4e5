"""The table that lists clips. It gives each clip two lines where one would cut its action or name short."""

from collections.abc import Sequence

from PySide6.QtCore import QAbstractItemModel, QModelIndex, QPersistentModelIndex, Qt
from PySide6.QtGui import QPainter, QResizeEvent
from PySide6.QtWidgets import QHeaderView, QStyle, QStyledItemDelegate, QStyleOptionViewItem, QTableView

from viewshift_app import theme

_ACTION, _NAME, _VALUE = range(3)  # the model's columns
_PADDING = 10  # pixels of a cell that its text cannot use


class _TwoLines(QStyledItemDelegate):
    """Paints a clip's action above its name."""

    def paint(
        self, painter: QPainter, option: QStyleOptionViewItem, index: QModelIndex | QPersistentModelIndex
    ) -> None:
        is_selected = bool(option.state & QStyle.StateFlag.State_Selected)
        if is_selected:
            painter.fillRect(option.rect, option.palette.highlight())
        room = option.rect.adjusted(3, 2, -3, -2)
        for column, colour_name, side in (
            (_ACTION, "text", Qt.AlignmentFlag.AlignTop),
            (_NAME, "muted", Qt.AlignmentFlag.AlignBottom),
        ):
            text = index.sibling(index.row(), column).data()
            painter.setPen(option.palette.highlightedText().color() if is_selected else theme.colour(colour_name))
            painter.drawText(
                room, side, option.fontMetrics.elidedText(text, Qt.TextElideMode.ElideMiddle, room.width())
            )


class ClipTableView(QTableView):
    """Shows a model whose columns are a clip's action, its name, and a value that the clips are sorted by."""

    def __init__(self, model: QAbstractItemModel) -> None:
        super().__init__(showGrid=False, wordWrap=False)
        self._two_lines = _TwoLines(self)
        self._one_line = QStyledItemDelegate(self)
        self._widths = [0, 0, 0]  # that the columns need
        self.setModel(model)
        self.setAlternatingRowColors(True)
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
        self.setItemDelegateForColumn(_ACTION, self._two_lines if has_two_lines else self._one_line)
        self.setColumnHidden(_NAME, has_two_lines)
        self.setColumnHidden(_VALUE, not self._widths[_VALUE])
        for column in (_NAME, _VALUE):
            self.setColumnWidth(column, self._widths[column])
        line = self.fontMetrics().height()
        height = 2 * line + 4 if has_two_lines else line + 8
        if height != self.verticalHeader().defaultSectionSize():
            self.verticalHeader().setDefaultSectionSize(height)
