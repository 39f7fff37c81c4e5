"""The part of the figure dialog that chooses the models, or the runs, that a figure compares."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QMenu, QPushButton, QWidget

from viewshift.export.figure.kinds import KINDS, FigureKind
from viewshift.export.recipe import UsedModel, has_name_of
from viewshift.geometry.schemes import FIXED
from viewshift.models.references import AUTO, ModelCategory, ModelReference
from viewshift.workspaces.compared_models import compared_keys, roles
from viewshift.workspaces.data_set import DATA_SET
from viewshift.workspaces.grid import GRID, tile_keys
from viewshift_app.state.model_list import is_run, runs_folder
from viewshift_app.state.session import Session
from viewshift_app.widgets.controls import check, row, tip

_USUAL_RUNS = 4  # the newest, that are drawn until the user chooses


class FigureModels(QWidget):
    """Chooses the window's model A, its B if that is ticked, and any others that the window lists."""

    changed = Signal()

    def __init__(self, session: Session, with_b: bool, used: Sequence[UsedModel]) -> None:
        """`used` are the models of a figure that is opened again. The window shows the first two of them."""
        super().__init__()
        self._session = session
        self._kind = KINDS["views"]
        self._others = [key for model in used[2:] if (key := self._key_of(model))]
        self.runs = self._known_runs()[:_USUAL_RUNS]
        self.with_b = check("A and B", "Adds the model that Compare has as B.", lambda _: self.changed.emit())
        self.with_b.setChecked(with_b or len(used) > 1)
        if not used and session.workspace in (DATA_SET, GRID):
            request = session.results.request
            _, *self._others = (session.workspace is GRID and tile_keys(request)) or compared_keys(request)
            if self._others[:1] == [request.view_state.model_key(roles(request.view_state)[1])]:
                self.with_b.setChecked(True)
                del self._others[0]
        self.menu = QMenu(self)
        self.menu.aboutToShow.connect(self.fill_menu)
        self._more = QPushButton()
        self._more.setMenu(self.menu)
        layout = row(self.with_b, self._more, None)
        layout.setContentsMargins(0, 0, 0, 0)
        self.setLayout(layout)

    def show_for(self, kind: FigureKind) -> None:
        """Offer what that kind of figure can show."""
        self._kind = kind
        of_runs = kind.source == "runs"
        self.with_b.setVisible(not of_runs)
        self._more.setText("Runs" if of_runs else "Others")
        self._more.setToolTip(tip("Tick the runs to draw." if of_runs else "Tick more models to compare."))

    def chosen(self) -> list[ModelReference]:
        """Give the models for this kind of figure, each once."""
        state = self._session.view_state
        category = self._category()
        keys = [state.flow_model if category == "flow" else state.view_model]
        if self.with_b.isChecked():
            keys.append(state.other_flow_model if category == "flow" else state.other_view_model)
        keys += [key for key in self._others if self._session.model_list.entry(key).category == category]
        return [self._session.model(key) for key in dict.fromkeys(keys)]

    def fill_menu(self) -> None:
        """List the runs or the models, with a tick on those that are added."""
        self.menu.clear()
        if self._kind.source == "runs":
            entries = [(run.name, run in self.runs, partial(self._toggle_run, run)) for run in self._known_runs()]
        else:
            listed = [(name, key) for name, key in self._session.model_list.listed(self._category(), AUTO) if key]
            entries = [(name, key in self._others, partial(self._toggle_model, key)) for name, key in listed]
        for name, is_ticked, toggle in entries:
            action = self.menu.addAction(name.replace("&", "&&"))
            action.setCheckable(True)
            action.setChecked(is_ticked)
            action.triggered.connect(toggle)

    def _category(self) -> ModelCategory:
        return self._kind.models or self._session.view_state.subject

    def _known_runs(self) -> list[Path]:
        own = sorted(filter(is_run, runs_folder().glob("*")), key=lambda run: -run.stat().st_mtime)
        return list(dict.fromkeys([*self._session.model_list.runs, *own]))

    def _key_of(self, model: UsedModel) -> str | None:
        """Find a figure's model by its name. The dialog warns if its weights turn out to be others."""
        if model.bundled:
            return model.name
        references: dict[str, ModelReference] = {scheme: scheme for scheme in FIXED}
        references |= {key: entry.reference for key, entry in self._session.model_list.opened.items()}
        return next((key for key in reversed(references) if has_name_of(references[key], model)), None)

    def _toggle_run(self, run: Path) -> None:
        self.runs = [one for one in self.runs if one != run] if run in self.runs else [*self.runs, run]
        self.changed.emit()

    def _toggle_model(self, key: str) -> None:
        self._others = [one for one in self._others if one != key] if key in self._others else [*self._others, key]
        self.changed.emit()
