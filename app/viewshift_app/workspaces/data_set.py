"""What happens over the whole data set?"""

from dataclasses import replace

import numpy as np
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QProgressBar, QWidget

from viewshift.clip import Clip
from viewshift.drawing.palette import series
from viewshift.evaluation.data_set_inference import DataSetResults
from viewshift.panels import data_set_charts
from viewshift.workspaces.common_queries import VIEW_PANELS
from viewshift.workspaces.data_set import InferenceQuery, inference_query
from viewshift.workspaces.data_set_cells import clip_scene
from viewshift.workspaces.query import AnyQuery
from viewshift_app.canvas.scatter import MOST_NAMED, ScatterView, paint_points
from viewshift_app.canvas.scores import ScoresView
from viewshift_app.canvas.tallies import BarsView, MatrixView
from viewshift_app.state.session import Session
from viewshift_app.widgets.camera_box import CameraBox
from viewshift_app.widgets.controls import button, check, combo, controls, label, tip
from viewshift_app.widgets.left_out import LeftOut
from viewshift_app.widgets.room import above, beside
from viewshift_app.widgets.scene_views import SceneViews
from viewshift_app.widgets.score_box import OtherClassesBox
from viewshift_app.widgets.titled import InkLegend, Titled
from viewshift_app.workspaces.base import WorkspaceWidget


class _PointKey(InkLegend):
    def paint_mark(self, painter: QPainter, index: int, x: float, y: float, size: float) -> None:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        paint_points(painter, np.array([[x + size / 2, y]]), index, 0.7 * size)


class DataSetWidget(WorkspaceWidget):
    """Shows the Data set workspace: four charts of all the clips, beside the clip that is open."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.headings = ScatterView(self._name_of)
        self.map = ScatterView(self._name_of)
        self.by_view = BarsView()
        self.confusion = MatrixView()
        self.views: list[ScatterView | BarsView | MatrixView] = [self.headings, self.by_view, self.confusion, self.map]
        self.titled = [Titled("", view, key=_PointKey()) for view in self.views]
        self.scenes = SceneViews(session)
        self.scores = ScoresView()
        self.summary = label(wrap=True)
        self.about = label(style="muted", wrap=True)
        self.summary.setToolTip(
            tip(f"{data_set_charts.ACCURACY} The model's card tells which clips it was trained on.")
        )
        self.bar = QProgressBar(format="%v of %m clips")
        self.stop = button("Stop", "What is done is kept", self._stop)
        self.subject = self.subject_box()
        self.boxes = {"view": self.model_box("view_model"), "flow": self.model_box("flow_model")}
        self.camera = CameraBox(session)
        self.other_classes = OtherClassesBox(session)
        self.colours = combo("What colours the map", [(f"Map by {by}", by) for by in ("action", "view")])
        about = "Leave out the clips that the model was trained on"
        self.unseen = check("Unseen clips only", about, lambda on: session.choose(unseen_only=on))
        self.unusable = LeftOut("Left out")
        self.unusable.clicked.connect(self._list_unusable)
        self._drawn: tuple[object, ...] = ()

        self._titled_scores = Titled("Its class scores", self.scores)
        self._side_model = label(style="muted", wrap=True)
        self._side = above((self.scenes, 3), (self._titled_scores, 2), (self._side_model, 0))
        upper, lower = (beside(*((titled, 1) for titled in pair)) for pair in (self.titled[:2], self.titled[2:]))
        body = beside((above((upper, 2), (lower, 3)), 4), (self._side, 1))
        self.column.addWidget(
            controls(
                self.subject, *self.boxes.values(), self.camera, self.colours, self.unseen, None, self.bar, self.stop
            )
        )
        self.heading(self.summary, controls(self.other_classes, self.unusable))
        self.column.addWidget(self.about)
        self.column.addWidget(body, 1)

        self.colours.activated.connect(lambda _: session.choose(colour_by=self.colours.currentData()))
        session.jobs.began.connect(self._show_progress)
        session.jobs.ended.connect(self._show_progress)
        for view in self.views:
            view.picked.connect(session.pick)

    @property
    def query(self) -> InferenceQuery:
        """The query that runs the chosen kind of model over the data set."""
        return inference_query(self.session.view_state)

    def show_view_state(self) -> None:
        super().show_view_state()
        session = self.session
        state = self.session.view_state
        for kind, box in self.boxes.items():
            box.setVisible(kind == state.subject)
        self.camera.setVisible(state.subject == "view")
        self.colours.setCurrentIndex(self.colours.findData(state.colour_by))
        self.unseen.setChecked(state.unseen_only)
        for view in (self.headings, self.map):
            view.show_open(session.data.index.row(session.clip) if session.data and session.clip else None)
        self._show_results()

    def show_answer(self, query: AnyQuery) -> None:
        if query is not VIEW_PANELS:
            self._show_results()
            return
        views = self.session.answers[VIEW_PANELS]
        before = replace(clip_scene(views.before), caption="")
        after = replace(clip_scene(views.after), caption="")
        rows = [[("The open clip", before)]]
        if self.session.can("view_model", "adapt"):
            rows.append([("After", after)])
        self.scenes.show_scenes(rows)
        self.scores.show_scores(views.scores)
        self._side_model.setText(f"By {views.model}" if views.model else "")

    def show_frame(self, frame: int) -> None:
        self.scenes.show_frame(frame)

    def fit(self) -> None:
        self.colours.setVisible(not self.titled[3].isHidden())

    def credit(self, clip: Clip, panel: QWidget) -> list[str]:
        results = self.session.answers[self.query]
        of_clip = super().credit(clip, panel)
        if not isinstance(results, DataSetResults) or panel is self._side or self._side.isAncestorOf(panel):
            return of_clip
        which = ""
        if self.session.view_state.unseen_only and results.seen.any():
            which = ", without the clips that the model is known to have been trained on"
        return [
            f"{clip.dataset.title}{which}",
            results.model,
            self.summary.text(),
            *(() if panel in self.titled else of_clip),
        ]

    def _show_results(self) -> None:
        results = self.session.answers[self.query]
        state = self.session.view_state
        self._show_progress()
        drawn = (results, state.colour_by, state.unseen_only, state.other_classes)
        if self._drawn == drawn:
            return
        self._drawn = drawn
        if isinstance(results, DataSetResults):
            charts = data_set_charts.charts(results, state.colour_by, state.unseen_only, state.other_classes)
        else:
            charts = data_set_charts.no_charts(results)
        confusion = charts.confusion
        if isinstance(confusion, data_set_charts.Matrix):
            confusion = confusion.without_absent_classes()
        for view, titled, chart in zip(
            self.views, self.titled, (charts.headings, charts.by_view, confusion, charts.map), strict=True
        ):
            view.show_chart(chart)
            titled.set_title(chart.title, chart.about)
        self.other_classes.setVisible(isinstance(results, DataSetResults) and bool(results.other_classes_note))
        if isinstance(charts.by_view, data_set_charts.Bars):
            self.titled[1].title.setText(f"{charts.by_view.title}. {charts.by_view.basis}")
        names = charts.map.names if isinstance(charts.map, data_set_charts.Scatter) else ()
        if len(names) > MOST_NAMED:
            self.titled[3].title.setText(f"{charts.map.title} ({len(names)} actions share the colours)")
        self.titled[3].key.show_entries((name, series(at)) for at, name in enumerate(names) if len(names) <= MOST_NAMED)
        self.summary.setText(charts.summary)
        self.unusable.show_problems(results.problems if isinstance(results, DataSetResults) else [])
        self.unseen.setEnabled(isinstance(results, DataSetResults) and (results.traced or bool(results.seen.any())))
        self.about.setText(self._about(results) if isinstance(results, DataSetResults) else "")

    def _about(self, results: DataSetResults) -> str:
        part = ""
        if results.looked < len(results.usable):
            part = f" So far {results.looked:,} of {len(results.usable):,} clips."
        return f"Model: {results.model}.{part} Click a point, a bar or a cell to open its clips."

    def _show_progress(self) -> None:
        results = self.session.answers[self.query]
        total = len(self.session.catalogue)
        running = self.session.jobs.running(self.query)
        done = results.looked if isinstance(results, DataSetResults) else 0
        self.bar.setRange(0, total)
        self.bar.setValue(done)
        self.stop.setText("Stop" if running else "Go on")
        for part in (self.bar, self.stop):
            part.setVisible(running or done < total)

    def _list_unusable(self) -> None:
        results = self.session.answers[self.query]
        if isinstance(results, DataSetResults):
            self.session.pick("left out", np.flatnonzero(~results.usable[: results.looked]))

    def _stop(self) -> None:
        jobs = self.session.jobs
        if jobs.running(self.query):
            jobs.cancel(self.query)
        else:
            self.session.scheduler.renew(self.query)
        self._show_progress()

    def _name_of(self, row: int) -> str:
        clip = self.session.catalogue.clips[row]
        return f"{clip.name}, {clip.action}"
