"""The list of clips, with its filters and its order."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, QPoint, Qt
from PySide6.QtWidgets import QApplication, QComboBox, QGridLayout, QLineEdit, QMenu, QTableView, QVBoxLayout, QWidget

from viewshift.clip import Clip
from viewshift.data.measure_names import MEASURES, ClipMeasure, Measured, lacking
from viewshift.data.selection import FIELDS, Filter
from viewshift.errors import UserError
from viewshift.evaluation.data_set_results import DataSetResults
from viewshift.evaluation.measured_clips import measures_of
from viewshift.evaluation.robustness.report import clip_count
from viewshift.workspaces.data_set import inference_query
from viewshift.workspaces.flow_error import FLOW_ERROR
from viewshift.workspaces.paired import ChosenRow
from viewshift.workspaces.query import why_empty
from viewshift_app.state.session import OpenData, Session
from viewshift_app.widgets.chips import Chips
from viewshift_app.widgets.clip_table import ClipTableView
from viewshift_app.widgets.controls import combo, fill, label, row, tip
from viewshift_app.widgets.left_out import LeftOut
from viewshift_app.widgets.popover import PopoverButton

_ModelIndex = QModelIndex | QPersistentModelIndex
_TOP = QModelIndex()
_ANY = {
    "people": "One or two people",
    "cameras": "Any take",
}  # the first entry of a filter, where "Any FIELD" will not do
_FILTER_NAMES = {
    "people": "Filter by the number of people",
    "cameras": "Filter by the number of cameras of a clip's take",
}
_VERDICTS = [("Right or wrong", None), ("Right only", "answer=right"), ("Wrong only", "answer=wrong")]
_ORDERS = [(one.order, f"sort={'-' * one.falling}{name}") for name, one in MEASURES.items() if one.order]
_SEARCH = (
    "Search actions and clip names, or filter by the model's results, as in swing>30, tilt<10 or sort=-swing. "
    f"The measures are {', '.join(name for name, one in MEASURES.items() if not one.words)}."
)
_COUNTING = "counting people"  # a queue of jobs


class ClipListModel(QAbstractTableModel):
    """The rows of the list of clips, for Qt's table: action, name, and the value that they are sorted by."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.all: Sequence[Clip] = ()
        self.rows = np.zeros(0, int)  # of those, the ones that are listed
        self._values = np.zeros(0)
        self._measure: ClipMeasure | None = None

    def show_rows(self, clips: Sequence[Clip], rows: np.ndarray, values: np.ndarray, of: ClipMeasure | None) -> None:
        """List these rows of `clips`. `values` are `of` a measure: one for each clip, or none."""
        self.beginResetModel()
        self.all = clips
        self.rows = rows
        self._values = values
        self._measure = of
        self.endResetModel()

    def clip(self, place: int) -> Clip:
        """Give the clip at that place in the list."""
        return self.all[int(self.rows[place])]

    def rowCount(self, parent: _ModelIndex = _TOP) -> int:
        return 0 if parent.isValid() else len(self.rows)

    def columnCount(self, parent: _ModelIndex = _TOP) -> int:
        return 3

    def data(self, index: _ModelIndex, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        column = index.column()
        if role == Qt.ItemDataRole.DisplayRole:
            clip = self.clip(index.row())
            if column < 2:
                return (clip.action, clip.name)[column]
            value = self._values[self.rows[index.row()]] if len(self._values) else np.nan
            return "" if self._measure is None or np.isnan(value) else self._measure.pattern.format(value)
        if role == Qt.ItemDataRole.ToolTipRole:
            clip = self.clip(index.row())
            about = f"{clip.action}, {clip.name}: {', '.join(clip.modalities)}"
            return tip(about) + tip(self._measure.about if self._measure else "")
        return None


class Browser(QWidget):
    """The Clips tab: searches, filters and sorts the clips, and opens the one that is clicked."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._picked = ("", np.zeros(0, int))
        self._wanted = Filter()
        self._mistake = ""  # in the search's text
        self._following = False
        self._ranked: object = None
        self._selection: tuple[str, ...] | None = None  # as it last told the session
        self.search = QLineEdit(placeholderText="Search clips", clearButtonEnabled=True)
        self.search.setToolTip(tip(_SEARCH))
        self.filters = {name: combo(_FILTER_NAMES.get(name, f"Filter by {name}"), characters=13) for name in FIELDS}
        about = "Filter by whether the model's top class is the label, which runs it over every clip"
        self.verdict = combo(about, _VERDICTS, characters=13)
        orders = [("In order", None), *_ORDERS]
        self.order = combo("Sort by the model's results, which runs it over every clip", orders, characters=13)
        self.count = label(style="note", wrap=True)
        self.chips = Chips()
        self.left_out = LeftOut("Left out of this data")
        self.clips = ClipListModel(self)
        table = ClipTableView(self.clips)
        self.table = table
        table.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)

        boxes = QWidget()
        grid = QGridLayout(boxes)
        grid.setContentsMargins(0, 0, 0, 0)
        for place, box in enumerate(self._boxes()):
            grid.addWidget(box, *divmod(place, 2))
        self.filter_button = PopoverButton("filter", "Filter and sort the clips", boxes)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(8, 4, 4, 12)
        layout.addLayout(row(self.search, self.filter_button))
        for part in (self.chips, table, self.count, self.left_out):
            layout.addWidget(part, part is table)
        self.count.setIndent(8)

        self.search.textChanged.connect(self._filter)
        self.search.returnPressed.connect(self._enter)
        for box in self.filters.values():
            box.activated.connect(self._filter)
        self.verdict.activated.connect(self._filter)
        self.order.activated.connect(self._filter)
        table.selectionModel().selectionChanged.connect(self._pick)
        table.customContextMenuRequested.connect(self._offer)
        session.data_changed.connect(self._show_data)
        session.clip_changed.connect(self._show_clip)
        session.picked.connect(self._show_picked)
        session.scheduler.result_changed.connect(self._follow)
        session.view_state_changed.connect(self._follow)

    def step(self, rows: int) -> None:
        """Open the clip that many rows further down the list, going round at its ends."""
        if count := len(self.clips.rows):
            self.table.selectRow((self.table.currentIndex().row() + rows) % count)

    def _boxes(self) -> list[QComboBox]:
        """List the filters and the order. The first entry of each leaves the list as it is."""
        return [*self.filters.values(), self.verdict, self.order]

    def _show_chips(self) -> None:
        """Show a chip for each filter that is set, and for the clips that a chart picked."""

        def unset(box: QComboBox) -> None:
            box.setCurrentIndex(0)
            box.activated.emit(0)

        chips = [(box.currentText(), partial(unset, box)) for box in self._boxes() if box.currentIndex()]
        name, _ = self._picked
        self.chips.show_chips([(name, self._show_all), *chips] if name else chips)

    def _enter(self) -> None:
        """Go on to the list, and open its clip if it has only one."""
        self.table.setFocus()
        if len(self.clips.rows) == 1:
            self._session.select(self.clips.clip(0))

    def _filter(self) -> None:
        """List the clips. If that needs skeletons to be read, it is done in the background, and the list grows."""
        session = self._session
        try:
            self._wanted, self._mistake = self._typed_and_chosen(), ""
        except UserError as error:  # which may be only half typed
            self._wanted, self._mistake = Filter(), str(error).rpartition(f"{self.search.text()!r}: ")[2]
        if session.data and session.data.index.uncounted and self._wanted.people:
            session.jobs.start(_COUNTING, session.data.index.count_people, self._list_in_place, session.error.emit)
        else:
            session.jobs.cancel(_COUNTING)
        session.rank(self._wanted.measures)
        self._list()

    def _typed_and_chosen(self) -> Filter:
        """Join the search's text and the boxes in one filter. A box overrules the text."""
        typed = Filter.parse(self.search.text())
        of_model = Filter.parse(f"{self.verdict.currentData() or ''} {self.order.currentData() or ''}")
        chosen = {field: box.currentData() for field, box in self.filters.items() if box.currentIndex() > 0}
        return replace(
            typed, **chosen, thresholds=typed.thresholds + of_model.thresholds, sort=of_model.sort or typed.sort
        )

    def _pick(self) -> None:
        if self._following:
            return
        if QApplication.mouseButtons() == Qt.MouseButton.RightButton:  # its menu is about the clip beside the open one
            self._show_clip(scroll=False)
            return
        for index in self.table.selectionModel().selectedIndexes()[:1]:
            self._session.select(self.clips.clip(index.row()))

    def _offer(self, where: QPoint) -> None:
        place = self.table.indexAt(where).row()
        if place >= 0:
            session = self._session
            clip = self.clips.clip(place)
            menu = QMenu(self)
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
            fill(box, [(_ANY.get(name, f"Any {name}"), None), *index.options(name)])
            box.setEnabled(box.count() > 1)
        self.table.make_room_for([action for action, _ in index.options("action")], index.longest_name)
        self._take_selection()

    def _take_selection(self) -> None:
        """List the clips that a scene was saved with, and nothing else."""
        state = self._session.view_state
        self._selection = state.selection
        self.order.setCurrentIndex(0)
        name = "" if state.selection is None else state.selection_name or "listed"
        self._show_picked(name, np.array(self._session.catalogue.rows_named(state.selection or ()), int))

    def _show_picked(self, name: str, rows: np.ndarray) -> None:
        self._picked = name, rows
        for box in (*self.filters.values(), self.verdict):
            box.setCurrentIndex(0)
        self.search.clear()
        self._filter()

    def _show_all(self) -> None:
        self._show_picked("", np.zeros(0, int))

    def _results(self) -> DataSetResults | str | None:
        """Give the results to sort or filter by, or why there are none. None if the list does not need any."""
        if not (self._wanted.measures and self._session.clip):
            return None
        results = self._session.results
        if "change" in self._wanted.measures and (row := ChosenRow.of(results)):
            return row.paired.b
        query = inference_query(self._session.view_state)
        so_far = results[query]
        return why_empty(results, query) if so_far is None else so_far

    def _follow(self) -> None:
        if self._session.is_updating:
            return
        if self._session.view_state.selection != self._selection:
            self._take_selection()
        elif self._results() is not self._ranked:
            self._list_in_place()

    def _list_in_place(self, _: object = None) -> None:
        """List the clips again, because more is known of them, and stay where the user has scrolled to."""
        scrolled = self.table.verticalScrollBar().value()
        self._list()
        self.table.verticalScrollBar().setValue(scrolled)

    def _filtered_rows(self, data: OpenData) -> np.ndarray:
        """Give the catalogue's rows that pass all but the measures, and are among any that a chart picked."""
        try:
            rows = data.index.rows(self._wanted)
        except UserError as error:
            self._session.error.emit(str(error))
            return np.zeros(0, int)
        name, picked = self._picked
        if name:
            return picked[np.isin(picked, rows)]
        return rows

    def _measured(self, data: OpenData) -> tuple[Measured, list[str]]:
        """Give the measures that the list needs, as far as they are known, with remarks on what they lack."""
        names = sorted(self._wanted.measures)
        results = self._ranked = self._results()
        if not isinstance(results, DataSetResults) or len(results.usable) != len(data.catalogue):
            unknown = dict.fromkeys(names, np.full(len(data.catalogue), np.nan))
            return unknown, [results] if isinstance(results, str) else []
        row = ChosenRow.of(self._session.results) if "change" in names else None
        measured = measures_of(row.paired.a, row.paired.b) if row else measures_of(results)
        if results.looked < len(results.usable):
            return measured, [f"The model has run on {results.looked:,} so far."]
        return measured, [f"{lacking(name)}." for name in names if np.isnan(measured[name]).all()]

    def _list(self) -> None:
        data = self._session.data
        if data is None:
            return
        wanted = self._wanted
        measured, remarks = self._measured(data)
        rows = wanted.by_measures(self._filtered_rows(data), measured)
        if self._mistake:
            remarks.append(f"{self._mistake[:1].upper()}{self._mistake[1:]}.")
        if wanted.people and data.index.uncounted:
            remarks.append(f"Counting the people of {data.index.uncounted:,} more…")
        named = [wanted.sort.removeprefix("-"), *(threshold.measure for threshold in wanted.thresholds)]
        shown = next((name for name in named if name and not MEASURES[name].words), "")
        values = measured.get(shown, np.zeros(0))
        self.clips.show_rows(data.catalogue.clips, rows, values, MEASURES.get(shown))
        self.table.show_values(MEASURES[shown].pattern.format(100) if np.isfinite(values).any() else "")

        count = f"{len(rows):,} of {clip_count(len(data.catalogue))}"
        self.count.setText(f"{count}. {' '.join(remarks)}" if remarks else count)
        self._show_chips()
        self._show_clip()
        self._tell_selection(data, rows)

    def _tell_selection(self, data: OpenData, rows: np.ndarray) -> None:
        """Let the grids show the listed clips."""
        typed = "" if self._mistake else self.search.text().strip()
        name = ", ".join(filter(None, [*self.chips.buttons, typed]))
        self._selection = tuple(data.catalogue.clips.name[rows].tolist()) if name else None
        state = self._session.view_state
        if (self._selection, name) != (state.selection, state.selection_name):
            self._session.choose(selection=self._selection, selection_name=name)

    def _show_clip(self, scroll: bool = True) -> None:
        data = self._session.data
        clip = self._session.clip
        places = np.flatnonzero(self.clips.rows == (data.index.row(clip) if data and clip else None))
        self._following = True
        self.table.setAutoScroll(False)
        if len(places):
            self.table.selectRow(int(places[0]))
        else:
            self.table.clearSelection()
        self.table.setAutoScroll(True)
        self._following = False
        in_sight = self.table.viewport().rect().contains(self.table.visualRect(self.table.currentIndex()).bottomLeft())
        if scroll and len(places) and not in_sight:
            self.table.scrollTo(self.table.currentIndex(), QTableView.ScrollHint.PositionAtCenter)
