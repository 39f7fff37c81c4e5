"""The one widget that shows any workspace: its controls, its cells, its key and its notes."""

from collections import Counter
from collections.abc import Hashable, Sequence
from typing import Any, get_args

from PySide6.QtWidgets import QHBoxLayout, QLabel, QVBoxLayout, QWidget

from viewshift.clip import Clip
from viewshift.panels.packing import is_waiting, lack
from viewshift.panels.sheets import Sheet
from viewshift.workspaces.controls import Bar, Place, Slider
from viewshift_app.canvas.chart_view import KeyView
from viewshift_app.state.session import Session
from viewshift_app.widgets.controls import CONTROLS, label, tip
from viewshift_app.workspaces.cell_area import CellArea
from viewshift_app.workspaces.cell_view import CellView
from viewshift_app.workspaces.control_views import CONTROL_VIEWS, ControlView

_ANY_HEIGHT = 2**24 - 1  # Qt's greatest


def clip_line(clip: Clip) -> str:
    """Name a clip and its data set, for a credit line."""
    line = f"{clip.name}, {clip.dataset.title}"
    return f"{line} (rendered)" if clip.rendered else line


class ControlBars(QWidget):
    """The rows of controls in one place. A talk hides them."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._views: dict[Hashable, ControlView[Any]] = {}
        self._rows: list[list[Hashable]] = []  # the keys of the views on show, and None for spare room
        self._column = QVBoxLayout(self)
        self._column.setContentsMargins(0, 0, 0, 0)
        self.setObjectName(CONTROLS)

    def show_bars(self, bars: Sequence[Bar], keep_places: bool) -> None:
        """Show these controls. With `keep_places`, those that have gone stay, unless another has come."""
        rows: list[list[Hashable]] = []
        uses = Counter[Hashable]()
        for bar in bars:
            rows.append([])
            for control in bar.controls:
                if control is None:
                    rows[-1].append(None)
                    continue
                sort = (type(control).__name__, *(getattr(control, part, None) for part in ("field", "text", "role")))
                uses[sort] += 1
                key = (sort, uses[sort])
                rows[-1].append(key)
                if key not in self._views:
                    self._views[key] = CONTROL_VIEWS[type(control)](self._session, control)
                self._views[key].control = control
                self._views[key].refresh()
        shown = {key for keys in self._rows for key in keys}
        if rows != self._rows and not (keep_places and all(shown.issuperset(keys) for keys in rows)):
            self._arrange(rows)

    def _arrange(self, rows: list[list[Hashable]]) -> None:
        self._rows = rows
        while (item := self._column.takeAt(0)) is not None:
            if old := item.layout():
                while old.takeAt(0) is not None:
                    pass
                old.deleteLater()
        for keys in rows:
            line = QHBoxLayout()
            self._column.addLayout(line)
            for key in keys:
                if key is None:
                    line.addStretch(1)
                else:
                    line.addWidget(self._views[key], isinstance(self._views[key].control, Slider))
        for key, view in self._views.items():
            view.setVisible(any(key in keys for keys in rows))


class WorkspaceView(QWidget):
    """Shows the session's workspace as it describes itself, and as a film or a slide of it would."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.sheet = Sheet([])  # that is on show
        self.area = CellArea(session)
        self.summary = label(wrap=True)
        self.key = KeyView()
        self.notes = label(style="muted", wrap=True)
        self._session = session
        self._bars = {place: ControlBars(session) for place in get_args(Place)}
        self._sort: Hashable = None

        halves = QHBoxLayout()
        halves.setSpacing(12)
        halves.addWidget(self._bars["top left"], 1)
        halves.addWidget(self._bars["top right"], 1)
        body = QHBoxLayout()
        body.addWidget(self.area, 1)
        body.addWidget(self._bars["side"])
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(4)
        column.addWidget(self._bars["top"])
        column.addLayout(halves)
        column.addWidget(self.summary)
        column.addLayout(body, 1)
        for part in (self.key, self._bars["bottom"], self.notes):
            column.addWidget(part)

    def refresh(self, is_public: bool) -> None:
        """Follow the results and the view state. If others see it, it shows no advice and no text of an error.

        While a clip loads that is like the last, all keeps its place, so that nothing moves as one pages through clips.
        """
        session = self._session
        sheet = session.workspace.sheet(session.results, private=not is_public)
        sort = (self._sort_of_scene(), is_public)
        is_loading = any(is_waiting(lack(cell.panel)) for cell in sheet.cells)
        keep_places = is_loading and sort == self._sort and set(sheet.faults) <= set(self.sheet.faults)
        if not keep_places:
            self.sheet = sheet
            self.key.show_key(sheet.legend)
        self._sort = sort
        for text in (self.summary, self.notes):
            text.setToolTip(tip(session.workspace.definitions))

        bars = session.workspace.bars(session.results)
        for place, widget in self._bars.items():
            widget.show_bars([bar for bar in bars if bar.place == place], keep_places)
        _show_text(self.summary, sheet.summary, keep_places)
        _show_text(self.notes, " ".join(note for note in sheet.footnotes if note != sheet.summary), keep_places)
        self.area.show_cells(sheet.cells, keep_places)

    def credit(self, panel: QWidget) -> list[str]:
        """List what must be said beneath a picture of that panel."""
        if isinstance(panel, CellView) and panel.cell.credit:
            return list(panel.cell.credit)
        results = self._session.results
        notes = [] if panel.isAncestorOf(self.notes) else self._session.workspace.sheet(results).footnotes
        return [clip_line(results.request.clip), *notes]

    def _sort_of_scene(self) -> Hashable:
        """Give a value that is equal for clips and models that are likely to fill the same panels."""
        request = self._session.results.request
        clip = request.clip
        models = tuple(request.capabilities.values())
        return request.catalogue, clip.dataset.key, clip.modalities, len(clip.take), models, request.view_state.subject


def _show_text(widget: QLabel, text: str, keep_height: bool) -> None:
    if keep_height and widget.isVisible():
        widget.setFixedHeight(widget.height())
    else:
        widget.setMinimumHeight(0)
        widget.setMaximumHeight(_ANY_HEIGHT)
        widget.setVisible(bool(text))
    widget.setText(text)
