"""How does it stand up to another view?"""

import numpy as np
from PySide6.QtWidgets import QGridLayout, QProgressBar, QWidget

from viewshift.clip import Clip
from viewshift.evaluation.robustness import report
from viewshift.evaluation.robustness.changes import CHANGES, Condition
from viewshift.evaluation.robustness.result import DEFAULT_CLIPS, Robustness
from viewshift.file_names import escaped, printable, unescaped
from viewshift.geometry.schemes import FIXED
from viewshift.models import spelling
from viewshift.models.bundled import bundled_view_models
from viewshift.models.references import AUTO
from viewshift.panels.contents import Waiting
from viewshift.panels.data_set_charts import Chart
from viewshift.panels.robustness import class_chart, robustness_charts
from viewshift.workspaces.query import AnyQuery
from viewshift.workspaces.robustness import CHANGED_CLIP, QUICK_LOOK, ROBUSTNESS_TEST, shown_condition
from viewshift.workspaces.view_state import ViewState
from viewshift_app.canvas.robustness_plot import RobustnessPlot
from viewshift_app.canvas.tallies import BarsView
from viewshift_app.state.session import Session
from viewshift_app.widgets.camera_box import CameraBox
from viewshift_app.widgets.controls import button, check, combo, controls, fill, label, tip
from viewshift_app.widgets.enlarged import bring_along
from viewshift_app.widgets.left_out import LeftOut
from viewshift_app.widgets.room import above, beside, offer
from viewshift_app.widgets.scene_views import SceneViews
from viewshift_app.widgets.titled import InkLegend, Titled
from viewshift_app.workspaces.base import WorkspaceWidget

_COLUMNS = 3
_CLASSES_SHOWN = 6
_NO_SECOND_MODEL = ViewState().other_view_model
_SIZES = [
    ("Quick look", "quick"),
    *((f"{clips:,} clips", clips) for clips in (100, DEFAULT_CLIPS, 1000, 3000)),
    ("All clips", "all"),
]
_RETRIEVAL = (
    "Cross-camera retrieval: how often a clip's nearest neighbour among the other cameras' clips, by the cosine of "
    "their encodings, is of its own take."
)


class RobustnessWidget(WorkspaceWidget):
    """Shows the Robustness workspace: a chart for each change, beside the open clip under the chosen one."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.result: Robustness | None = None  # as it is charted, which may be without the clips that were trained on
        self._drawn: tuple[object, ...] = ()
        self._chosen_model = 0
        self._make_controls()
        self.summary = label(wrap=True)
        self.notes = label(style="muted", wrap=True)
        self.notes.setToolTip(tip(_RETRIEVAL))
        self.plots = {name: RobustnessPlot() for name in CHANGES}
        self.key = InkLegend()
        self.scenes = SceneViews(session)
        self.answers = label(wrap=True)
        self.classes = BarsView()
        self._titles = {name: Titled(CHANGES[name].title, plot) for name, plot in self.plots.items()}
        self._titled_classes = Titled("", self.classes)
        for titled in self._titles.values():
            titled.setProperty("panel", False)
            bring_along(titled, self.key)

        choices = (self.first, self.second, self.size_box, self.all_sides, self.unseen)
        self.column.addWidget(controls(*choices, None, self.bar, self.stop))
        self.heading(self.summary, controls(CameraBox(session), self.left_out))
        self.column.addWidget(self._panels(), 1)
        self.column.addWidget(self.notes)

        for plot in self.plots.values():
            plot.picked.connect(self._pick_point)
        self.classes.picked.connect(self._open_clips)
        session.jobs.began.connect(self._show_progress)
        session.jobs.ended.connect(self._show_progress)

    def _make_controls(self) -> None:
        session = self.session
        self.first = self.model_box("view_model")
        self.second = combo("A second classifier, to test on the same clips", characters=24)
        self.second.activated.connect(lambda _: session.choose(other_view_model=unescaped(self.second.currentData())))
        limits = f"{QUICK_LOOK.clips} clips or {QUICK_LOOK.seconds} seconds"
        self.size_box = combo(f"How many test clips to draw. A quick look ends at {limits}", _SIZES)
        self.size_box.activated.connect(lambda _: session.choose(robustness_clips=self.size_box.currentData()))
        about = "Draw from every clip and not only from the test side, as --protocol all does"
        self.all_sides = check("Any split", about, lambda on: session.choose(robustness_all_sides=on))
        about = "Leave out the clips that a model was trained on"
        self.unseen = check("Unseen clips only", about, lambda on: session.choose(unseen_only=on))
        self.bar = QProgressBar(format="%v of %m clips")
        self.stop = button("Stop", "The charts keep what is done", self._stop_or_go_on)
        self.left_out = LeftOut("Left out")

    def _panels(self) -> QWidget:
        self._charts = QWidget()
        self._charts.setProperty("panel", True)  # the charts are copied together, as they share one key
        grid = QGridLayout(self._charts)
        grid.setContentsMargins(0, 0, 0, 0)
        for place, titled in enumerate(self._titles.values()):
            row, column = divmod(place, _COLUMNS)
            grid.addWidget(titled, row, column)
            grid.setRowStretch(row, 1)
            grid.setColumnStretch(column, 1)
        grid.addWidget(self.key, grid.rowCount(), 0, 1, _COLUMNS)
        self.message = RobustnessPlot()  # in place of all the charts, while there is nothing to chart
        side = above((self.scenes, 1), (self.answers, 0), (self._titled_classes, 1))
        return beside((self.message, 9), (self._charts, 9), (side, 4))

    def show_view_state(self) -> None:
        super().show_view_state()
        state = self.session.view_state
        others = [(printable(name), escaped(key)) for key, name in self._second_models().items()]
        fill(self.second, [("No second model", _NO_SECOND_MODEL), *others], escaped(state.other_view_model))
        sizes = list(_SIZES)
        if state.robustness_clips not in dict(sizes).values():  # a session file may ask for any number
            sizes.append((f"{state.robustness_clips:,} clips", state.robustness_clips))
        fill(self.size_box, sizes, state.robustness_clips)
        self.all_sides.setChecked(state.robustness_all_sides)
        self.unseen.setChecked(state.unseen_only)
        self._show_result()

    def _second_models(self) -> dict[str, str]:
        """Name, by key, the other models, and the first one behind each camera that comes with viewshift."""
        state = self.session.view_state
        first = state.view_model
        listed = self.session.model_list.listed("view", state.other_view_model)
        names = {key: name for name, key in listed if key not in (*FIXED, first)}
        is_named = first not in (AUTO, *FIXED) and isinstance(self.session.model(first), str)
        if is_named and not spelling.split_pair(first):
            for camera in (*bundled_view_models(), _NO_SECOND_MODEL):
                names[spelling.joined(first, camera)] = f"The same, behind {camera}"
        return names

    def show_answer(self, query: AnyQuery) -> None:
        if query is ROBUSTNESS_TEST:
            self._show_result()
            return
        shown = self.session.answers[CHANGED_CLIP]
        self.scenes.show_scenes([[("", shown.recorded), ("", shown.changed)]])
        self.answers.setText("\n".join(shown.answers))

    def show_frame(self, frame: int) -> None:
        self.scenes.show_frame(frame)

    def credit(self, clip: Clip, panel: QWidget) -> list[str]:
        of_clip = super().credit(clip, panel)
        if self.result is None or panel is self.scenes or self.scenes.isAncestorOf(panel):
            return of_clip
        models = [model.about for model in self.result.models]
        is_chart = panel in (self._titled_classes, self._charts)
        return [self.summary.text(), *models, *(() if is_chart else of_clip)]

    def _show_result(self) -> None:
        answer = self.session.answers[ROBUSTNESS_TEST]
        unseen_only = self.session.view_state.unseen_only
        if self._drawn != (answer, unseen_only):
            self._drawn = (answer, unseen_only)
            if isinstance(answer, str):
                self._show_message(answer)
            elif unseen_only and answer.seen.all():
                self._show_message("All of these clips were trained on.")
            else:
                self._show_charts(answer, unseen_only)
            self.left_out.show_problems(() if isinstance(answer, str) else answer.problems)
            self.unseen.setVisible(isinstance(answer, Robustness) and bool(answer.seen.any()))
        self._show_choice()
        self._show_progress()

    def _show_message(self, message: str) -> None:
        self.result = None
        self.message.show_chart(Chart("", lacks=message))
        offer(self.message, True)
        offer(self._charts, False)
        for plot in self.plots.values():  # one may be enlarged
            plot.show_chart(self.message.chart)
        self.summary.clear()
        self.notes.clear()

    def _show_charts(self, whole: Robustness, unseen_only: bool) -> None:
        result = whole.only(~whole.seen) if unseen_only else whole
        self.result = result
        charts = robustness_charts(result)
        for name, chart in zip(result.options.changes, charts, strict=True):
            self.plots[name].show_chart(chart)
            self._titles[name].set_title(chart.title, chart.about)
        self.message.show_chart(Chart(""))
        offer(self.message, False)
        offer(self._charts, True)
        curves = [(model.about, curve.ink) for model, curve in zip(result.models, charts[0].curves, strict=True)]
        baselines = [(baseline.name, baseline.ink) for baseline in charts[0].baselines]
        self.key.show_entries([*curves, *baselines], dashed=tuple(name for name, _ in baselines))
        sentences = [report.summary(result), *report.training_notes(result)]
        if len(result) < len(whole):
            sentences.append(f"Without the {report.clip_count(len(whole) - len(result))} that a model was trained on.")
        self.summary.setText(" ".join(sentences))
        hint = "Bands and bars are 95% intervals. Click a point to open the clips that changed."
        self.notes.setText("\n".join(filter(None, [hint, *map(report.retrieval_note, result.models)])))

    def _show_choice(self) -> None:
        """Ring the chosen point, and list the classes that break first under its change."""
        result = self.result
        chart = Chart("The classes that break first", lacks=self.message.chart.lacks)
        if result is not None:
            condition = shown_condition(self.session.view_state)
            model = min(self._chosen_model, len(result.models) - 1)
            for plot in self.plots.values():
                plot.show_chosen(model, condition)
            chart = class_chart(result, result.models[model], condition.change, _CLASSES_SHOWN)
        self.classes.show_chart(chart)
        self._titled_classes.set_title(chart.title, chart.about)

    def _show_progress(self) -> None:
        if self.session.clip is None:
            return
        answer = self.session.answers[ROBUSTNESS_TEST]
        running = self.session.jobs.running(ROBUSTNESS_TEST)
        has_failed = bool(self.session.answers.why_unavailable(ROBUSTNESS_TEST))
        is_finished = isinstance(answer, Robustness) and answer.finished
        if isinstance(answer, Robustness):
            self.bar.setRange(0, answer.drawn)
            self.bar.setValue(answer.looked)
        else:
            self.bar.setRange(0, 0)
        self.bar.setVisible(not is_finished and (running or isinstance(answer, Robustness)))
        self.stop.setText("Stop" if running else "Go on")
        self.stop.setVisible(not (has_failed or is_finished))
        if isinstance(answer, Waiting):
            self._show_message(Waiting("Testing the first clips…") if running else "No clip has been tested yet.")

    def _stop_or_go_on(self) -> None:
        jobs = self.session.jobs
        if jobs.running(ROBUSTNESS_TEST):
            jobs.cancel(ROBUSTNESS_TEST)
        else:
            self.session.scheduler.renew(ROBUSTNESS_TEST)
        self._show_progress()

    def _pick_point(self, model: int, condition: Condition) -> None:
        result = self.result
        assert result is not None
        self._chosen_model = model
        self.session.choose(robustness_point=tuple(condition))
        places = result.changed_clips(result.models[model], condition)
        if len(places):
            self._open_clips(f"{condition.title} changes the answer of {result.models[model].name}", places)
        else:
            self.session.picked.emit(f"{condition.title} changes no answer", places)

    def _open_clips(self, title: str, places: np.ndarray) -> None:
        data = self.session.data
        assert data is not None
        assert self.result is not None
        self.session.pick(title, np.array([data.index.row(data.catalogue[name]) for name in self.result.names[places]]))
