"""The switch for scores over another data set's classes."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox

from viewshift.panels.contents import Scores
from viewshift.panels.views import OtherClassScores
from viewshift_app.state.session import Session
from viewshift_app.widgets.controls import tip

_ABOUT = "Show the model's scores although its classes are another data set's, so that none of them can be right."


class OtherClassesBox(QCheckBox):
    """Shows and changes the view state's `other_classes`."""

    def __init__(self, session: Session) -> None:
        super().__init__("Show scores anyway")
        self._session = session
        self.setToolTip(tip(_ABOUT))
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.clicked.connect(lambda: session.choose(other_classes=self.isChecked()))
        session.view_state_changed.connect(self._follow)
        self._follow()

    def offer_for(self, *panels: Scores | None) -> None:
        """Show the box only if one of these is over other classes. Panels that are still loading change nothing."""
        answered = [scores for scores in panels if scores and (scores.top or scores.caption)]
        if answered:
            self.setVisible(any(isinstance(scores, OtherClassScores) for scores in answered))

    def _follow(self) -> None:
        self.setChecked(self._session.view_state.other_classes)
