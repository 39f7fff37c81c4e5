"""The list of clips, with its filters and its order."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, QPoint, Qt
from PySide6.QtWidgets import QApplication, QGridLayout, QHeaderView, QLineEdit, QMenu, QTableView, QVBoxLayout, QWidget

from viewshift.clip import Clip
from viewshift.data.selection import FIELDS, Filter
from viewshift.errors import UserError
from viewshift.evaluation.data_set_inference import DataSetResults
from viewshift.panels.agreement import SPREAD
from viewshift.workspaces.data_set import inference_query
from viewshift.workspaces.flow_error import FLOW_ERROR
from viewshift_app import theme
from viewshift_app.state.session import Session
from viewshift_app.widgets.controls import button, combo, fill, label, row, tip
from viewshift_app.widgets.left_out import LeftOut

Index = QModelIndex | QPersistentModelIndex
_TOP = QModelIndex()
# By field of the survey: its name, whether the greatest comes first, its definition, and why it may be lacking.
_ORDERS = {
    "error": (
        "Highest error",
        True,
        "Error: 100% less the score of the clip's label. For a flow model, its cross-view error as a percentage of "
        "that of predicting no motion.",
        "the model's classes are not this data's",
    ),
    "confidence": ("Lowest confidence", False, "Confidence: the score of the top class.", "it has no classifier"),
    "spread": ("Widest spread", True, SPREAD, "that needs a skeleton model, and cameras recorded in step"),
}


class ClipListModel(QAbstractTableModel):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.all: Sequence[Clip] = ()
        self.rows = np.zeros(0, int)  # of those, the ones that are listed
        self._values, self._order = np.zeros(0), ""

    def show_rows(self, clips: Sequence[Clip], rows: np.ndarray, values: np.ndarray, order: str) -> None:
        self.beginResetModel()
        self.all, self.rows, self._values, self._order = clips, rows, values, order
        self.endResetModel()

    def clip(self, place: int) -> Clip:
        return self.all[int(self.rows[place])]

    def rowCount(self, parent: Index = _TOP) -> int:
        return 0 if parent.isValid() else len(self.rows)

    def columnCount(self, parent: Index = _TOP) -> int:
        return 3

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        column = index.column()
        if role == Qt.ItemDataRole.DisplayRole:
            clip = self.clip(index.row())
            if column < 2:
                return (clip.action, clip.name)[column]
            value = self._values[self.rows[index.row()]] if len(self._values) else np.nan
            return "" if np.isnan(value) else f"{value:.1f} cm" if self._order == "spread" else f"{value:.0%}"
        if role == Qt.ItemDataRole.ToolTipRole:
            clip = self.clip(index.row())
            about = f"{clip.action}, {clip.name}: {', '.join(clip.modalities)}"
            return tip(_ORDERS[self._order][2] if column == 2 and self._order else about)
        return theme.colour("muted") if role == Qt.ItemDataRole.ForegroundRole and column == 1 else None


class Browser(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self._picked, self._following = session, ("", np.zeros(0, int)), False
        self._ranked: object = None
        self.search = QLineEdit(placeholderText="Search actions and clip names", clearButtonEnabled=True)
        self.filters = {name: combo(f"Filter by {name}", characters=8) for name in FIELDS}
        orders = [("In order", ""), *((order[0], name) for name, order in _ORDERS.items())]
        self.order = combo("Sort by the model's results, which runs it over every clip", orders)
        self.count, self.everything = label(style="muted", wrap=True), button("Show all", "", self._show_all)
        self.left_out = LeftOut("Left out of this data")
        self.clips = ClipListModel(self)
        self.table = table = QTableView(showGrid=False, wordWrap=False)
        table.setAlternatingRowColors(True)
        table.setModel(self.clips)
        table.setTabKeyNavigation(False)
        table.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        table.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        table.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        table.verticalHeader().hide()
        table.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 8)
        table.horizontalHeader().hide()
        table.horizontalHeader().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)

        grid = QGridLayout()
        for place, box in enumerate(self.filters.values()):
            grid.addWidget(box, *divmod(place, 2))
            box.activated.connect(self._list)
        layout = QVBoxLayout(self)
        layout.addWidget(self.search)
        layout.addLayout(grid)
        layout.addWidget(self.order)
        layout.addWidget(table, 1)
        layout.addLayout(row(self.count, self.everything))
        layout.addWidget(self.left_out)
        self.everything.hide()

        self.search.textChanged.connect(self._list)
        self.search.returnPressed.connect(table.setFocus)
        self.order.activated.connect(self._sort)
        table.selectionModel().selectionChanged.connect(self._pick)
        table.customContextMenuRequested.connect(self._offer)
        session.data_changed.connect(self._show_data)
        session.clip_changed.connect(self._show_clip)
        session.picked.connect(self._show_picked)
        session.scheduler.answered.connect(self._follow_survey)
        session.view_state_changed.connect(self._follow_survey)

    def step(self, rows: int) -> None:
        if count := len(self.clips.rows):
            self.table.selectRow((self.table.currentIndex().row() + rows) % count)

    def _pick(self) -> None:
        if self._following:
            return
        if QApplication.mouseButtons() == Qt.MouseButton.RightButton:  # its menu is about the clip beside the open one
            self._show_clip(scroll=False)
            return
        for index in self.table.selectionModel().selectedIndexes()[:1]:
            self._session.select(self.clips.clip(index.row()))

    def _offer(self, where: QPoint) -> None:
        if (place := self.table.indexAt(where).row()) >= 0:
            session, clip, menu = self._session, self.clips.clip(place), QMenu(self)
            menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
            menu.addAction("Pin beside the open clip", lambda: session.pin(clip))
            menu.addAction(
                "Swap in as the flow's source", lambda: session.choose(swapped=clip.name, workspace=FLOW_ERROR.name)
            )
            menu.popup(self.table.viewport().mapToGlobal(where))

    def _show_data(self) -> None:
        assert self._session.data
        index = self._session.data.index
        self.left_out.show_problems(self._session.catalogue.problems)
        for name, box in self.filters.items():
            fill(box, [(f"Any {name}", None), *index.options(name)])
            box.setEnabled(box.count() > 1)
        self.table.setColumnWidth(1, min(self.fontMetrics().horizontalAdvance(index.longest_name) + 12, 170))
        self._picked = "", np.zeros(0, int)
        self.search.clear()
        self._list()

    def _show_picked(self, name: str, rows: np.ndarray) -> None:
        self._picked = name, rows
        for box in self.filters.values():
            box.setCurrentIndex(0)
        self.search.clear()
        self._list()

    def _show_all(self) -> None:
        self._show_picked("", np.zeros(0, int))

    def _sort(self) -> None:
        self._session.rank(bool(self.order.currentData()))
        self._list()
        self.table.scrollToTop()

    def _survey(self) -> DataSetResults | str | None:
        """Give the results to sort by, or why there are none. None if the clips are to stay in their own order."""
        if not (self.order.currentData() and self._session.clip):
            return None
        return self._session.answers[inference_query(self._session.view_state)]

    def _follow_survey(self) -> None:
        if self._survey() is not self._ranked:
            scrolled = self.table.verticalScrollBar().value()
            self._list()
            self.table.verticalScrollBar().setValue(scrolled)

    def _list(self) -> None:
        if not (data := self._session.data):
            return
        (name, picked), order, survey = self._picked, self.order.currentData(), self._survey()
        try:
            rows = data.index.rows(
                Filter(**{n: b.currentData() for n, b in self.filters.items()}, words=self.search.text())
            )
        except UserError as error:
            rows = np.zeros(0, int)
            self._session.error.emit(str(error))
        rows = picked[np.isin(picked, rows) & (picked < len(data.catalogue))] if name else rows
        self._ranked, values, note = survey, np.zeros(0), f". {survey}" * isinstance(survey, str)
        if isinstance(survey, DataSetResults) and len(survey.usable) == len(data.catalogue):
            values, (_, falling, _, lack) = getattr(survey, order), _ORDERS[order]
            rows = rows[np.argsort(values[rows] * (-1 if falling else 1), kind="stable")]
            note = f", {survey.looked:,} ranked so far" * (survey.looked < len(values))
            note = note if np.isfinite(values).any() else f". No {order}: {lack}."
        self.clips.show_rows(data.catalogue.clips, rows, values, order)
        self.table.setColumnHidden(2, not np.isfinite(values).any())
        self.table.setColumnWidth(
            2, self.fontMetrics().horizontalAdvance("00.0 cm" if order == "spread" else "100%") + 10
        )
        self.count.setText(f"{len(rows):,} of {len(data.catalogue):,} clips{f': {name}' * bool(name)}{note}")
        self.everything.setVisible(bool(name))
        self._show_clip()

    def _show_clip(self, scroll: bool = True) -> None:
        data, clip = self._session.data, self._session.clip
        places = np.flatnonzero(self.clips.rows == (data.index.row(clip) if data and clip else None))
        self._following = True
        self.table.setAutoScroll(False)
        self.table.selectRow(int(places[0])) if len(places) else self.table.clearSelection()
        self.table.setAutoScroll(True)
        self._following = False
        in_sight = self.table.viewport().rect().contains(self.table.visualRect(self.table.currentIndex()).bottomLeft())
        if scroll and len(places) and not in_sight:
            self.table.scrollTo(self.table.currentIndex(), QTableView.ScrollHint.PositionAtCenter)
