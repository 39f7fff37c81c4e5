"""Why did the model give this answer?"""

from viewshift.panels.contents import percent
from viewshift.workspaces.explanation import EXPLANATION_PANELS
from viewshift.workspaces.query import AnyQuery
from viewshift_app.state.session import Session
from viewshift_app.widgets.controls import combo, fill
from viewshift_app.workspaces.cells import CellsWidget


class ExplanationWidget(CellsWidget):
    """Shows the Explanation workspace's cells, under a box that chooses the class to explain."""

    def __init__(self, session: Session) -> None:
        classes = combo("The class to explain. The likeliest come first", characters=20)
        super().__init__(session, [classes])
        self.classes = classes
        classes.activated.connect(lambda _: session.choose(explained=classes.currentData()))

    def show_view_state(self) -> None:
        super().show_view_state()
        self._list_classes()

    def show_answer(self, query: AnyQuery) -> None:
        super().show_answer(query)
        self._list_classes()

    def _list_classes(self) -> None:
        panels = self.session.answers[EXPLANATION_PANELS]
        default = "Explain the label" if panels.scores.truth else "Explain the first choice"
        classes = [(f"{name}, {percent(score)}", name) for name, score in panels.ranking]
        fill(self.classes, [(default, ""), *classes], self.session.view_state.explained)
        self.classes.setEnabled(bool(classes))
