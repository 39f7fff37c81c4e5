"""Hides the panels that have nothing to show, so that the others get their room, and says why in one line.

It owns the visibility of every panel in a workspace, and of every widget that holds one. A workspace uses `offer` in
place of `setVisible` for those, and groups panels with `beside` and `above`, whose room goes with their last panel.
"""

from collections.abc import Hashable, Iterator

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QBoxLayout, QLabel, QWidget

from viewshift.panels.packing import for_others, is_waiting, lack, sentences
from viewshift_app.canvas.layered import Layered
from viewshift_app.canvas.picture import PictureView
from viewshift_app.canvas.plots import Plot
from viewshift_app.canvas.polar import PolarView
from viewshift_app.canvas.robustness_plot import RobustnessPlot
from viewshift_app.canvas.scene_view import SceneView
from viewshift_app.canvas.scores import ScoresView
from viewshift_app.canvas.tallies import BarsView, MatrixView
from viewshift_app.widgets.controls import CONTROLS, label
from viewshift_app.widgets.titled import Titled

PACKED = "packed"  # names a widget that leaves out its empty panels itself
_WITHHELD = "withheld"
_MOST_HELD_LINES = 4  # a label that is taller was stretched, and holding that would make the window grow
_ALL_THE_ROOM = 1000  # a stretch factor


class Fitting(QWidget):
    """A widget that must do more than a layout does when some of its panels come or go."""

    def fit(self) -> None:
        """Follow the panels that are not hidden now."""


def offer(widget: QWidget, is_offered: bool) -> None:
    """Say whether a panel, or a widget that holds some, has a place whenever it has something to show."""
    widget.setProperty(_WITHHELD, not is_offered)


def is_withheld(widget: QWidget) -> bool:
    """Tell whether `offer` has taken the widget's place away."""
    return bool(widget.property(_WITHHELD))


def beside(*parts: tuple[QWidget, int]) -> QWidget:
    """Put widgets side by side, each with its share of the width."""
    return _group(QBoxLayout.Direction.LeftToRight, parts)


def above(*parts: tuple[QWidget, int]) -> QWidget:
    """Put widgets one above another, each with its share of the height."""
    return _group(QBoxLayout.Direction.TopToBottom, parts)


def _group(direction: QBoxLayout.Direction, parts: tuple[tuple[QWidget, int], ...]) -> QWidget:
    group = QWidget()
    layout = QBoxLayout(direction, group)
    layout.setContentsMargins(0, 0, 0, 0)
    for part, share in parts:
        layout.addWidget(part, share)
    return group


def panels_in(widget: QWidget) -> list[QWidget]:
    """List the single panels within a widget, each with its title if it has one."""
    parents = [(view, view.parentWidget()) for kind in (Layered, PictureView) for view in widget.findChildren(kind)]
    return [parent if isinstance(parent, Titled) else view for view, parent in parents]


def _children(widget: QWidget) -> list[QWidget]:
    return [child for child in widget.children() if isinstance(child, QWidget)]


def _view_of(widget: QWidget) -> QWidget | None:
    """Give the view that paints a single panel, or None if the widget is not one."""
    view = widget.content if isinstance(widget, Titled) else widget
    return view if isinstance(view, Layered | PictureView) else None


def _lack(view: QWidget, for_audience: bool) -> str | None:
    match view:
        case PictureView():
            return lack(view.picture)
        case SceneView():
            return lack(view.scene)
        case ScoresView() if for_audience:
            return lack(view.scores)
        case ScoresView():
            return None if view.scores.top else view.scores.caption
        case RobustnessPlot() | BarsView() | MatrixView():
            return lack(view.chart)
        case Plot() | PolarView():
            return view.lack
    return None


def shows_fault(panel: QWidget) -> bool:
    """Tell whether a panel is empty, with a message that may be the text of an error."""
    view = _view_of(panel)
    message = _lack(view, for_audience=True) if view else None
    return for_others(message) != message


def _lacks(widget: QWidget, for_audience: bool) -> Iterator[tuple[QWidget, str | None]]:
    """Yield each panel within a widget, with the reason why it is empty, or None."""
    for child in _children(widget):
        view = _view_of(child)
        if view is not None:
            message = _lack(view, for_audience)
            yield child, for_others(message) if for_audience else message
        elif child.objectName() not in (CONTROLS, PACKED) and not is_withheld(child):
            yield from _lacks(child, for_audience)


class Room:
    """Shares out the room of one workspace's widget. Its `line` is added at the foot of that widget's column."""

    def __init__(self, workspace: QWidget, column: QBoxLayout) -> None:
        self.line = label(style="muted", wrap=True)
        self._workspace = workspace
        self._column = column
        self._sort: Hashable = None
        self._shown: dict[Hashable, dict[QWidget, bool]] = {}  # by sort of clip: which panels had something last
        column.addWidget(self.line)

    def share(self, sort: Hashable, for_audience: bool) -> None:
        """Hide what is empty, and show what is not. With `for_audience`, the line has no advice or error.

        A panel that is waiting stays as it last was for the same `sort` of clip and models, and no text shrinks
        meanwhile. So nothing moves while one pages through like clips.
        """
        lacks = dict(_lacks(self._workspace, for_audience))
        is_loading = any(is_waiting(message) for panel, message in lacks.items() if not is_withheld(panel))
        shown = self._shown.setdefault(sort, {})
        for panel, message in lacks.items():
            is_undecided = is_waiting(message) or (message == "" and is_loading)
            if not is_undecided:
                shown[panel] = message is None
        texts = [text for text in self._workspace.findChildren(QLabel) if text.wordWrap()]
        for text in texts:
            is_held = is_loading and sort == self._sort and text.isVisible()
            height = min(text.height(), _MOST_HELD_LINES * text.fontMetrics().lineSpacing())
            text.setMinimumHeight(height if is_held else 0)
        self._sort = sort

        is_empty = self._show(self._workspace, shown) is False
        said = " ".join(text.text() for text in texts if text is not self.line and text.isVisibleTo(self._workspace))
        self.line.setText(" ".join(one for one in sentences(lacks.values()) if one not in said))
        self.line.setVisible(bool(self.line.text() or self.line.minimumHeight()))
        self.line.setAlignment(Qt.AlignmentFlag.AlignCenter if is_empty else Qt.AlignmentFlag.AlignLeft)
        self._column.setStretchFactor(self.line, _ALL_THE_ROOM if is_empty else 0)

    def _show(self, widget: QWidget, shown: dict[QWidget, bool]) -> bool | None:
        """Show or hide the widget's children. Tell whether it has any panel left, or give None if it never had one."""
        verdicts = []
        for child in _children(widget):
            has_panel: bool | None = None
            if is_withheld(child):
                has_panel = False
            elif _view_of(child) is not None:
                has_panel = shown.get(child, True)
            elif child.objectName() not in (CONTROLS, PACKED):
                has_panel = self._show(child, shown)
            if has_panel is not None:
                child.setVisible(has_panel)
                verdicts.append(has_panel)
        if isinstance(widget, Fitting):
            widget.fit()
        return any(verdicts) if verdicts else None
