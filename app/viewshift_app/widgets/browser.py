"""The list of clips, and its filters."""

from collections.abc import Callable, Sequence
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QAbstractItemView, QGridLayout, QHeaderView, QLineEdit, QTableView, QVBoxLayout, QWidget

from viewshift.clip import MODALITIES, Clip
from viewshift.data import splits
from viewshift.errors import UserError
from viewshift_app import theme
from viewshift_app.session import Session
from viewshift_app.widgets.parts import combo, fill, label, tip

Index = QModelIndex | QPersistentModelIndex
_TOP = QModelIndex()
_FIELDS: dict[str, str] = {"action": "{}", "performer": "P{:03d}", "camera": "C{:03d}", "setup": "S{:03d}"}


class ClipTable(QAbstractTableModel):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.clips: Sequence[Clip] = ()

    def show_clips(self, clips: Sequence[Clip]) -> None:
        self.beginResetModel()
        self.clips = clips
        self.endResetModel()

    def rowCount(self, parent: Index = _TOP) -> int:
        return 0 if parent.isValid() else len(self.clips)

    def columnCount(self, parent: Index = _TOP) -> int:
        return 2

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        clip = self.clips[index.row()]
        if role == Qt.ItemDataRole.DisplayRole:
            return (clip.action, clip.name)[index.column()]
        if role == Qt.ItemDataRole.ToolTipRole:
            return tip(f"{clip.action}, {clip.name}: {', '.join(clip.modalities)}")
        return QColor(theme.MUTED) if role == Qt.ItemDataRole.ForegroundRole and index.column() else None


class Browser(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._splits: list[Callable[[], list[Clip]]] = []
        self.search = QLineEdit(placeholderText="Search actions and clip names", clearButtonEnabled=True)
        self.filters = {name: combo(f"Filter by {name}", characters=8) for name in (*_FIELDS, "split", "modality")}
        self.count = label(style="muted")
        self.clips = ClipTable(self)
        self.table = QTableView(showGrid=False, wordWrap=False)
        self.table.setAlternatingRowColors(True)
        self.table.setModel(self.clips)
        self.table.setTabKeyNavigation(False)
        self.table.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectRows)
        self.table.setSelectionMode(QAbstractItemView.SelectionMode.SingleSelection)
        self.table.verticalHeader().hide()
        self.table.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 8)
        self.table.horizontalHeader().hide()
        self.table.horizontalHeader().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)

        grid = QGridLayout()
        for place, box in enumerate(self.filters.values()):
            grid.addWidget(box, *divmod(place, 2))
            box.activated.connect(self._filter)
        layout = QVBoxLayout(self)
        layout.addWidget(self.search)
        layout.addLayout(grid)
        layout.addWidget(self.table, 1)
        layout.addWidget(self.count)

        self.search.textChanged.connect(self._filter)
        self.search.returnPressed.connect(self.table.setFocus)
        self.table.selectionModel().selectionChanged.connect(self._pick)
        session.data_changed.connect(self._show_data)
        session.clip_changed.connect(self._show_clip)

    def step(self, rows: int) -> None:
        if self.clips.clips:
            self.table.selectRow((self.table.currentIndex().row() + rows) % len(self.clips.clips))

    def _pick(self) -> None:
        for index in self.table.selectionModel().selectedRows():
            self._session.select(self.clips.clips[index.row()])

    def _show_data(self) -> None:
        clips = self._session.catalogue.clips
        options: dict[str, list[tuple[str, Any]]] = {}
        for name, pattern in _FIELDS.items():
            options[name] = [(pattern.format(v), v) for v in sorted({getattr(c, name) for c in clips} - {None})]
        options["modality"] = [(f"With {kind}", kind) for kind in MODALITIES if any(c.has(kind) for c in clips)]
        options["split"] = [(name, index) for index, name in enumerate(self._list_splits(clips))]
        for name, box in self.filters.items():
            fill(box, [(f"Any {name}", None), *options[name]])
            box.setEnabled(bool(options[name]))
        longest = max((clip.name for clip in clips), key=len, default="")
        self.table.setColumnWidth(1, min(self.fontMetrics().horizontalAdvance(longest) + 12, 190))
        self.search.clear()
        self._filter()

    def _list_splits(self, clips: Sequence[Clip]) -> list[str]:
        names, self._splits = [], []
        for key in dict.fromkeys(clip.dataset.key for clip in clips):
            own = [clip for clip in clips if clip.dataset.key == key]
            for protocol in splits.protocols(own):
                for fold in range(1, protocol.folds + 1):
                    for side, word in enumerate(("train", "test")):
                        names.append(f"{protocol.name}{f' {fold}' * (protocol.folds > 1)}: {word}")
                        self._splits.append(lambda o=own, p=protocol, f=fold, s=side: splits.split(o, p, f)[s])  # type: ignore[misc]
        return names

    def _filter(self) -> None:
        clips: Sequence[Clip] = self._session.catalogue.clips
        chosen = {name: box.currentData() for name, box in self.filters.items() if box.currentIndex() > 0}
        if "split" in chosen:
            try:
                clips = self._splits[chosen.pop("split")]()
            except UserError as error:
                clips = ()
                self._session.trouble.emit(str(error))
        for name, value in chosen.items():
            clips = [c for c in clips if (c.has(value) if name == "modality" else getattr(c, name) == value)]
        for word in self.search.text().lower().split():
            clips = [clip for clip in clips if word in f"{clip.action} {clip.name}".lower()]
        self.clips.show_clips(clips)
        self.count.setText(f"{len(clips):,} of {len(self._session.catalogue):,} clips")
        self._show_clip()

    def _show_clip(self) -> None:
        if self._session.clip in self.clips.clips:
            self.table.selectRow(self.clips.clips.index(self._session.clip))
            self.table.scrollTo(self.table.currentIndex())
        else:
            self.table.clearSelection()
