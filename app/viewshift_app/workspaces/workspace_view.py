"""The one widget that shows any workspace: its controls, its cells, its key and its notes."""

from collections.abc import Hashable, Sequence
from dataclasses import replace
from typing import get_args

from PySide6.QtWidgets import QHBoxLayout, QLabel, QSizePolicy, QVBoxLayout, QWidget

from viewshift.clip import Clip
from viewshift.drawing.charts.legends import FlowKey
from viewshift.panels.contents import Picture
from viewshift.panels.packing import is_waiting, lack, without
from viewshift.panels.sheets import Cell, Sheet, inferred_notes
from viewshift.workspaces.common_cells import OTHER_CLASSES
from viewshift.workspaces.controls import Bar, Heading, Options, Place
from viewshift.workspaces.query import Request
from viewshift_app.canvas.chart_view import KeyView
from viewshift_app.state.session import Session
from viewshift_app.widgets.controls import CONTROLS, label, tip
from viewshift_app.widgets.icons import IconButton
from viewshift_app.workspaces.cell_area import CellArea
from viewshift_app.workspaces.cell_view import CellView
from viewshift_app.workspaces.control_views import ControlBars

_ANY_HEIGHT = 2**24 - 1  # Qt's greatest
_OPEN_MODEL = (
    "Scores need a model of this data's classes. For NTU's, open an HPGNet checkpoint or an imported classifier. "
    "For other data, train a model in the Train tab."
)


def clip_line(clip: Clip) -> str:
    """Name a clip and its data set, for a credit line."""
    line = f"{clip.name}, {clip.dataset.title}"
    if clip.rendered:
        return f"{line} (rendered)"
    return f"{line} (already turned)" if clip.aligned else line


class WorkspaceView(QWidget):
    """Shows the session's workspace as it describes itself, and as a film or a slide of it would."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.sheet = Sheet([])  # that is on show
        self.area = CellArea(session)
        self.summary = label(wrap=True)
        self.flow_keys = (KeyView(), KeyView())  # of flow, and of its error
        self.key = KeyView()
        self.remarks = label(style="note", wrap=True)
        self.open_model = IconButton("open", _OPEN_MODEL, session.model_wanted.emit, "Open a model…")
        self.notes = label(style="muted", wrap=True)  # all of them, for an audience or when they are asked for
        self.notes_button = IconButton("info", "Notes", self._show_notes)
        self.group = QWidget()  # the cells with their keys
        self._session = session
        self._bars = {place: ControlBars(session) for place in get_args(Place)}
        self._sort: Hashable = None
        self._presenting = False

        self.summary.setContentsMargins(2, 2, 2, 2)
        self._bars["bottom"].setContentsMargins(0, 0, 0, 4)
        self.open_model.setObjectName("offer")
        self.notes_button.setCheckable(True)
        self.notes_button.setFixedSize(22, 22)
        self.group.setProperty("panel", True)
        self.area.split_moved.connect(self._align_halves)
        for bars in self._bars.values():
            bars.setObjectName(CONTROLS)
        for place in ("top", "top left", "top right", "bottom"):  # they give way before the window must grow
            self._bars[place].setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self._lay_out()

    def present(self, presenting: bool) -> None:
        """Write out the notes for an audience, which cannot hover; or go back to the remarks alone."""
        self._presenting = presenting
        self._show_notes()

    def refresh(self, is_public: bool, told: str) -> None:
        """Follow the results and the view state. If others see it, it shows no advice and no text of an error.

        `told` is the error that the window shows above it, and that it does not repeat.

        While a clip loads that is like the last, all keeps its place, so that nothing moves as one pages through clips.
        """
        session = self._session
        sheet = session.workspace.sheet(session.results, private=not is_public, told=told)
        if self._presenting:
            sheet = sheet.alone(session.enlarged)
        flow_keys = [cell for cell in sheet.cells if _is_flow_key_at_foot(cell)]
        sort = (self._sort_of_scene(), is_public)
        is_loading = any(is_waiting(lack(cell.panel)) for cell in sheet.cells)
        keep_places = is_loading and sort == self._sort and set(sheet.faults) <= set(self.sheet.faults)
        if not keep_places:
            self.sheet = sheet
            self.key.show_key(sheet.legend)
            self._show_flow_keys([cell.panel for cell in flow_keys if isinstance(cell.panel, FlowKey)])
        self._sort = sort
        for text in (self.summary, self.notes):
            text.setToolTip(tip(session.workspace.definitions))

        bars = _under_question(session.workspace.bars(session.results), session.workspace.question)
        for place, widget in self._bars.items():
            widget.show_bars([bar for bar in bars if bar.place == place], keep_places)
        _show_text(self.summary, sheet.summary, keep_places)
        notes = [note for note in sheet.footnotes if note != sheet.summary]
        self.notes.setText(" ".join(notes))
        self._show_remarks("" if is_public else " ".join(sheet.remarks), keep_places)
        self.remarks.setToolTip("".join(map(tip, sheet.remarks)))
        self.notes_button.setToolTip("".join(map(tip, notes)))
        self.notes_button.setVisible(not is_public)
        if not keep_places:
            self.open_model.setVisible(not is_public and _hides_scores(bars, session.results.request))
            self._place_remarks(own_line=bool(flow_keys))
        self._show_notes()
        self.area.show_cells(without(sheet.cells, flow_keys), keep_places)

    def credit(self, panel: QWidget) -> list[str]:
        """List what must be said beneath a picture of that panel."""
        cell = panel.cell if isinstance(panel, CellView) else Cell(None)
        if cell.credit:
            return list(cell.credit)
        results = self._session.results
        said = []  # by headings or tooltips, which are not in the picture
        if cell.short:
            said = [cell.heading]
        elif isinstance(panel, CellView) and panel.is_under_headings and isinstance(cell.panel, Picture):
            said = [", ".join(filter(None, [cell.heading, "synthetic" * cell.panel.rendered, cell.panel.caption]))]
        if cell.notes is not None:
            notes = [*cell.notes, *inferred_notes([cell.panel] if cell.overlay else [])]
        elif self.notes.isVisible() and panel.isAncestorOf(self.notes):
            notes = []
        else:
            notes = self._session.workspace.sheet(results).footnotes
        return [*said, clip_line(results.request.clip), *notes]

    def _lay_out(self) -> None:
        self._halves = QHBoxLayout()
        self._halves.setSpacing(12)
        self._halves.addWidget(self._bars["top left"], 1)
        self._halves.addWidget(self._bars["top right"], 1)
        self._said = QWidget(self.group)  # the remarks, with what they offer
        said = QHBoxLayout(self._said)
        said.addWidget(self.remarks, 1000)
        said.addWidget(self.open_model)
        said.addStretch(1)
        said.setContentsMargins(0, 0, 0, 0)
        self._foot = QHBoxLayout()
        self._foot.setSpacing(12)
        for key in self.flow_keys:
            self._foot.addWidget(key)
        self._foot.addStretch(1)
        self._foot.addWidget(self.key)
        self._foot.addWidget(self.notes_button)
        self._group = group = QVBoxLayout(self.group)
        group.addWidget(self.area, 1)
        group.addLayout(self._foot)
        body = QHBoxLayout()
        body.setSpacing(0)
        body.addWidget(self.group, 1)
        body.addWidget(self._bars["side"])
        column = QVBoxLayout(self)
        column.addWidget(self._bars["top"])
        column.addLayout(self._halves)
        column.addWidget(self.summary)
        column.addLayout(body, 1)
        column.addWidget(self._bars["bottom"])
        column.addWidget(self.notes)
        for layout in (group, column):
            layout.setContentsMargins(0, 0, 0, 0)
            layout.setSpacing(3)

    def _align_halves(self, split: int) -> None:
        """Stand the controls of each half above its cells."""
        gap = self._halves.spacing()
        shares = (split - gap, self.area.width() - split) if split else (1, int(self._bars["top right"].is_filled))
        for index, share in enumerate(shares):
            self._halves.setStretch(index, share)

    def _show_flow_keys(self, keys: Sequence[FlowKey]) -> None:
        for index, view in enumerate(self.flow_keys):
            view.setVisible(index < len(keys))
        for view, key in zip(self.flow_keys, keys, strict=False):
            view.show_key(replace(key, in_line=True))
            view.setToolTip(tip(key.about))

    def _show_remarks(self, text: str, keep_height: bool) -> None:
        """Write the remarks on as many lines as they need, and no wider, so that what they offer stands beside them."""
        _show_text(self.remarks, text, keep_height)
        self.remarks.ensurePolished()
        self.remarks.setMaximumWidth(self.remarks.fontMetrics().horizontalAdvance(text) + 4)

    def _place_remarks(self, own_line: bool) -> None:
        """Put the remarks before the legend, or below it where the keys to flow leave them no room."""
        if own_line:
            self._group.addWidget(self._said)
        else:
            self._foot.insertWidget(0, self._said, 1000)
        self._said.setVisible(bool(self.remarks.text()))

    def _show_notes(self) -> None:
        self.notes.setVisible(self._presenting or self.notes_button.isChecked())

    def _sort_of_scene(self) -> Hashable:
        """Give a value that is equal for clips and models that are likely to fill the same panels."""
        request = self._session.results.request
        clip = request.clip
        models = tuple(request.capabilities.values())
        return request.catalogue, clip.dataset.key, clip.modalities, len(clip.take), models, request.view_state.subject


def _under_question(bars: Sequence[Bar], question: str) -> Sequence[Bar]:
    """Begin the top bar with the question that the workspace answers, unless it has headings of its own."""
    if any(isinstance(control, Heading) for bar in bars for control in bar.controls):
        return bars
    first = next((bar for bar in bars if bar.place == "top"), Bar([]))
    return [Bar([Heading(question), *filter(None, first.controls)]), *(bar for bar in bars if bar is not first)]


def _hides_scores(bars: Sequence[Bar], request: Request) -> bool:
    """Tell whether scores are withheld as another data set's, so that a model of this one's is worth opening."""
    controls = [control for bar in bars for control in bar.controls]
    controls += [inner for control in controls if isinstance(control, Options) for inner in control.controls]
    return OTHER_CLASSES in controls and not request.follows_any_class


def _is_flow_key_at_foot(cell: Cell) -> bool:
    """Tell whether a cell is a key that the window writes on one line with the legend."""
    return isinstance(cell.panel, FlowKey) and cell.box.bottom > 0.999


def _show_text(widget: QLabel, text: str, keep_height: bool) -> None:
    if keep_height and widget.isVisible():
        widget.setFixedHeight(widget.height())
    else:
        widget.setMinimumHeight(0)
        widget.setMaximumHeight(_ANY_HEIGHT)
        widget.setVisible(bool(text))
    widget.setText(text)
