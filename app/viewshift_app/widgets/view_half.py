"""The right half: the skeleton before and after the virtual camera, the camera's motion, and the class scores."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QGridLayout, QLabel, QPushButton, QSizePolicy, QVBoxLayout, QWidget

from viewshift.card import VaSpec
from viewshift.geometry import schemes
from viewshift.scene.panels import LENS, SIDES
from viewshift_app import theme
from viewshift_app.canvas.plots import CurvesView, ScoresView
from viewshift_app.canvas.spaces import SpacesCanvas
from viewshift_app.loaders import AUTO
from viewshift_app.session import Session
from viewshift_app.widgets.parts import combo, fill, label, row


def _key(title: str, entries: dict[str, str]) -> QLabel:
    words = " ".join(f'<span style="color: {colour}"><b>{name}</b></span>' for name, colour in entries.items())
    return QLabel(f"{title} {words}")


class ViewHalf(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.model = combo("The model, or a fixed scheme, that places the virtual camera", characters=18)
        self.about = label(style="muted", wrap=True)
        self.others = QCheckBox("Other cameras")
        self.others.setToolTip("Add the other cameras' skeletons in grey. After a good transform they coincide.")
        reset = QPushButton("Reset view")
        reset.setToolTip("Drag to orbit, scroll to zoom, Shift-drag to pan. A double click resets too.")
        self.spaces = SpacesCanvas()
        self.spaces.widget.setMinimumSize(300, 160)
        self.spaces.widget.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.captions = [label(wrap=True) for _ in range(2)]
        self.messages = [label(style="message", wrap=True) for _ in range(2)]
        self.angles, self.translation, self.scores = CurvesView(30), CurvesView(20), ScoresView()

        views = QGridLayout()
        views.setHorizontalSpacing(0)
        views.addWidget(self.spaces.widget, 1, 0, 1, 2)
        views.setRowStretch(1, 1)
        for column, (caption, message) in enumerate(zip(self.captions, self.messages, strict=True)):
            for one, place in ((caption, 0), (message, 1)):
                one.setAlignment(Qt.AlignmentFlag.AlignCenter)
                views.addWidget(one, place, column)
            views.setColumnStretch(column, 1)
        plots = QGridLayout()
        titled: list[tuple[QLabel, QWidget]] = [
            (_key("Rotation, °", dict(zip("αβγ", theme.CURVES, strict=True))), self.angles),
            (_key("Translation, cm", dict(zip("xyz", theme.CURVES, strict=True))), self.translation),
            (label("Class scores"), self.scores),
        ]
        for column, (title, plot) in enumerate(titled):
            plots.addWidget(title, 0, column)
            plots.addWidget(plot, 1, column)
            plots.setColumnStretch(column, 1)
        plots.setRowStretch(1, 1)
        colours = {"left": SIDES["left"], "right": SIDES["right"], "virtual camera": LENS}
        key = _key("", {f"■ {name}": f"rgb{colour}" for name, colour in colours.items()})
        layout = QVBoxLayout(self)
        layout.setContentsMargins(4, 0, 0, 0)
        layout.addLayout(row(label("Learned viewpoint", "heading"), None, self.model))
        layout.addWidget(self.about)
        layout.addLayout(row(key, None, self.others, reset))
        layout.addLayout(views, 5)
        layout.addLayout(plots, 2)

        reset.clicked.connect(self.spaces.reset_view)
        self.model.activated.connect(lambda _: session.choose(view_model=self.model.currentData()))
        self.others.clicked.connect(lambda on: session.choose(others=on))
        for curves in (self.angles, self.translation):
            curves.picked.connect(session.playback.seek)
        session.playback.moved.connect(self._show_frame)
        session.choices_changed.connect(self._show_choices)
        session.views_changed.connect(self._show_views)
        self._show_choices()
        self._show_views()

    def _show_choices(self) -> None:
        session = self._session
        models = [(name, name) for name in session.model_names(VaSpec)]
        fixed = [(f"{schemes.title(scheme)} (fixed)", scheme) for scheme in schemes.FIXED]
        fill(self.model, [("Best bundled model", AUTO), *models, *fixed], session.choices.view_model)
        self.others.setChecked(session.choices.others)
        self.others.setEnabled(session.clip is not None and len(session.clip.take) > 1)

    def _show_views(self) -> None:
        views = self._session.views
        for title, space, caption, message in zip(
            ("Before", "After"), (views.before, views.after), self.captions, self.messages, strict=True
        ):
            caption.setText(f"{title}: {space.caption}" if space.caption else title)
            message.setText(space.message)
            message.setVisible(bool(space.message))
        self.spaces.show_spaces(views.before, views.after, self._session.playback.frame)
        self.angles.show_curves(views.angles)
        self.translation.show_curves(views.translation)
        self.scores.show_scores(views.scores)
        self._show_frame(self._session.playback.frame)
        self.about.setText(
            "VA-LSTM moves a virtual camera so that an action looks alike from whichever side it was filmed. "
            f"Drag to orbit, scroll to zoom.\nModel: {views.model or 'none has run'}"
        )

    def _show_frame(self, frame: int) -> None:
        for part in (self.spaces, self.angles, self.translation):
            part.show_frame(frame)
