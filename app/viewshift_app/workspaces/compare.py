"""How do two models differ?"""

from dataclasses import replace
from typing import Any

import numpy as np
from PySide6.QtWidgets import QHBoxLayout, QVBoxLayout, QWidget

from viewshift.panels.contents import Curves, Flows, Picture, Scene3D, Views
from viewshift.panels.sheets import Cell, FlowKey, across, down
from viewshift.panels.views import ANGLES
from viewshift_app.canvas.curves import CurvesView
from viewshift_app.canvas.scores import ScoresView
from viewshift_app.state.session import Session
from viewshift_app.widgets.controls import controls, label
from viewshift_app.widgets.pictures import Pictures
from viewshift_app.widgets.runs import Runs
from viewshift_app.widgets.scene_views import SceneViews
from viewshift_app.widgets.titled import Titled
from viewshift_app.workspaces.base import Workspace

_INKS = ("lens", "series 4")


class CompareWorkspace(Workspace):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.spaces, self.scores = SceneViews(session), (ScoresView(), ScoresView())
        self.angles = CurvesView("Rotation, °", session.playback.seek)
        self.pictures, self.runs = Pictures(("True flow", "A", "B")), Runs(session)
        self.about, self.subject = label(style="muted", wrap=True), self.subject_box()
        self.boxes = {kind: (self.model_box(kind), self.model_box(kind, other=True)) for kind in ("view", "flow")}
        self.pictures.picked.connect(session.choose_source)

        self._skeletons, plots, body = QWidget(), QHBoxLayout(), QHBoxLayout()
        for plot in (self.angles, Titled("Scores of A", self.scores[0]), Titled("Scores of B", self.scores[1])):
            plots.addWidget(plot, 1)
        layout = QVBoxLayout(self._skeletons)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(self.spaces, 5)
        layout.addLayout(plots, 2)
        for part, share in ((self._skeletons, 3), (self.pictures, 3), (self.runs, 1)):
            body.addWidget(part, share)
        (a, b), (flow_a, flow_b) = self.boxes.values()
        self.column.addWidget(controls(self.subject, label("   A"), a, flow_a, label("   B"), b, flow_b, None))
        self.column.addWidget(self.about)
        self.column.addLayout(body, 1)

    def show_choices(self) -> None:
        super().show_choices()
        subject = self.session.choices.subject
        for kind, boxes in self.boxes.items():
            for part in (*boxes, self._skeletons if kind == "view" else self.pictures):
                part.setVisible(kind == subject)
        self.runs.show_choices()

    def show_feed(self, name: str) -> None:
        a, b = self._pair()
        self.about.setText(f"A: {a.model or 'none has run'}.    B: {b.model or 'none has run'}.")
        if isinstance(a, Views):
            shown = [(title, replace(views.after, caption="")) for title, views in (("After A", a), ("After B", b))]
            self.spaces.show_spaces([[("Before", _with_both_cameras(a, b)), *shown]])
            self.angles.show_curves(_both_headings(a, b), "No transform.")
            for view, views in zip(self.scores, (a, b), strict=True):
                view.show_scores(views.scores)
        else:
            self.pictures.name_columns(list(a.true), self.session.source)
            for place, pictures in enumerate((a.true, a.predicted, _rescaled(b, a.scale))):
                self.pictures.show_row(place, pictures)
            self.pictures.legend.show_scale(a.scale)

    def show_frame(self, frame: int) -> None:
        for part in (self.spaces, self.angles, self.pictures):
            part.show_frame(frame)

    def models(self) -> list[str]:
        return [f"{title} is {one.model}" for title, one in zip("AB", self._pair(), strict=True) if one.model]

    def cells(self) -> list[Cell]:
        a, b = self._pair()
        if isinstance(a, Views):
            plots = across(Cell(self.angles.curves), Cell(a.scores, "Scores of A"), Cell(b.scores, "Scores of B"))
            return down(self.spaces.cells(), plots, weights=(5, 2))
        rows = {"True flow": a.true, "A": a.predicted, "B": _rescaled(b, a.scale)}
        films = (across(*(Cell(one, f"{title}, C{n:03d}") for n, one in row.items())) for title, row in rows.items())
        return down(*films, Cell(FlowKey(a.scale)), weights=(4, 4, 4, 1))

    def _pair(self) -> tuple[Any, Any]:
        feed = f"{self.session.choices.subject}s"
        return self.session.panels[feed], self.session.panels[f"other {feed}"]


def _with_both_cameras(a: Views, b: Views) -> Scene3D:
    named = zip((a, b), "AB", _INKS, strict=True)
    frusta = [replace(frustum, name=name, ink=ink) for one, name, ink in named for frustum in one.before.frusta]
    return replace(a.before, frusta=tuple(frusta))


def _both_headings(a: Views, b: Views) -> Curves | None:
    if not (a.angles and b.angles) or len(a.angles.values) != len(b.angles.values):
        return None
    values = np.stack([one.values[:, 1] for one in (a.angles, b.angles)], 1)
    values[:, 1] -= 360 * np.round((values[:, 1] - values[:, 0]).mean() / 360)
    return Curves("Angle round the person, β, °", ANGLES, ("A", "B"), values, _INKS, 30)


def _rescaled(flows: Flows, scale: int | None) -> dict[int, Picture]:
    """One legend stands for both models, whose scales differ if they span other frames or have no true flow."""
    if not (scale and flows.scale) or scale == flows.scale:
        return flows.predicted
    table = np.clip(128 + (np.arange(256) - 128) * flows.scale / scale, 1, 255).astype(np.uint8)
    pictures = flows.predicted.items()
    return {n: one if one.frames is None else replace(one, frames=table[one.frames]) for n, one in pictures}
