"""Why did the model give this answer?"""

from viewshift.panels.contents import percent
from viewshift.workspaces.explanation import EXPLANATION_PANELS
from viewshift.workspaces.query import AnyQuery
from viewshift_app.widgets.camera_box import CameraBox
from viewshift_app.widgets.controls import combo, controls, fill
from viewshift_app.widgets.score_box import OtherClassesBox
from viewshift_app.workspaces.cells import CellsWidget


class ExplanationWidget(CellsWidget):
    """Shows the Explanation workspace's cells, under a box that chooses the class to explain."""

    def add_heading(self) -> None:
        self.classes = combo("The class to explain. The likeliest come first", characters=24)
        self.classes.activated.connect(lambda _: self.session.choose(explained=self.classes.currentData()))
        self.other_classes = OtherClassesBox(self.session)
        models = *self.boxes.values(), CameraBox(self.session)
        self.column.addWidget(controls(self.classes, self.other_classes, None, *models))
        self.column.addWidget(self.about)
        self.other_classes.hide()

    def show_view_state(self) -> None:
        super().show_view_state()
        self._list_classes()

    def show_answer(self, query: AnyQuery) -> None:
        super().show_answer(query)
        answers = self.session.answers
        if answers.request.clip.dataset.is_demo:
            self.other_classes.hide()
        else:
            self.other_classes.offer_for(answers[EXPLANATION_PANELS].scores)
        self._list_classes()

    def _list_classes(self) -> None:
        panels = self.session.answers[EXPLANATION_PANELS]
        default = "Explain the label" if panels.scores.truth else "Explain the first choice"
        classes = [(f"{name}, {percent(score)}", name) for name, score in panels.ranking]
        fill(self.classes, [(default, ""), *classes], self.session.view_state.explained)
        self.classes.setEnabled(bool(classes))
