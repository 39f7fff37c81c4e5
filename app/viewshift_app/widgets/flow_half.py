"""The left half: the take's cameras, with true and predicted flow below each."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QCheckBox, QGridLayout, QVBoxLayout, QWidget

from viewshift.card import FlowSpec
from viewshift.scene.panels import Picture
from viewshift.sceneflow.recorded import has_depth
from viewshift_app import theme
from viewshift_app.canvas.legend import FlowLegend
from viewshift_app.canvas.picture import PictureView
from viewshift_app.session import Session
from viewshift_app.widgets.parts import combo, fill, label, row


class _RowName(QWidget):
    """Text that runs up the side of a row."""

    def __init__(self, text: str) -> None:
        super().__init__()
        self._text = text
        self.setFixedWidth(self.fontMetrics().height() + 2)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setPen(QColor(theme.TEXT))
            painter.rotate(-90)
            painter.drawText(-self.height(), 0, self.height(), self.width(), Qt.AlignmentFlag.AlignCenter, self._text)


class FlowHalf(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.model = combo("The cross-view model", characters=14)
        self.kind = combo(
            "What the cameras show", [(kind.capitalize(), kind) for kind in ("colour", "depth", "infrared")]
        )
        self.depth_kind = combo(
            "The depth that the flow comes from", [("Real depth", "auto"), ("Rendered depth", "rendered")]
        )
        self.overlay, self.whole = QCheckBox("Skeleton"), QCheckBox("Whole frame")
        self.about = label(style="muted", wrap=True)
        self.legend = FlowLegend()
        self.names = [label(style="heading") for _ in range(3)]
        self.cameras, self.true, self.predicted = ([PictureView() for _ in range(3)] for _ in range(3))

        grid = QGridLayout()
        grid.setSpacing(4)
        for column, name in enumerate(self.names, 1):
            grid.addWidget(name, 0, column, Qt.AlignmentFlag.AlignHCenter)
            grid.setColumnStretch(column, 1)
        rows = {"Camera": self.cameras, "True flow": self.true, "Predicted flow": self.predicted}
        for place, (title, views) in enumerate(rows.items(), 1):
            grid.addWidget(_RowName(title), place, 0)
            grid.setRowStretch(place, 1)
            for column, view in enumerate(views):
                grid.addWidget(view, place, column + 1)
                view.clicked.connect(partial(self._pick, column))
                session.playback.moved.connect(view.show_frame)
        grid.addWidget(self.legend, 4, 1, 1, 3)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 4, 0)
        layout.addLayout(row(label("Cross-view flow", "heading"), None, self.model))
        layout.addWidget(self.about)
        layout.addLayout(row(self.kind, self.overlay, self.whole, None, self.depth_kind))
        layout.addLayout(grid, 1)

        for box, key in ((self.model, "flow_model"), (self.kind, "kind"), (self.depth_kind, "depth")):
            box.activated.connect(lambda _, box=box, key=key: session.choose(**{key: box.currentData()}))
        self.overlay.clicked.connect(lambda on: session.choose(overlay=on))
        self.whole.clicked.connect(lambda on: session.choose(whole=on))
        session.choices_changed.connect(self._show_choices)
        session.cameras_changed.connect(self._show_cameras)
        session.flows_changed.connect(self._show_flows)
        self._show_choices()
        self._show_flows()

    def _pick(self, column: int) -> None:
        if column < len(cameras := list(self._session.cameras.pictures)):
            self._session.choose_source(cameras[column])

    def _show_choices(self) -> None:
        session, choices = self._session, self._session.choices
        names = session.model_names(FlowSpec)
        fill(self.model, zip(names, names, strict=True), choices.flow_model)
        self.kind.setCurrentIndex(self.kind.findData(choices.kind))
        self.depth_kind.setCurrentIndex(self.depth_kind.findData(choices.depth))
        clip = session.clip
        self.depth_kind.setVisible(clip is not None and has_depth(clip) and clip.has("skeleton") and not clip.rendered)
        self.overlay.setChecked(choices.overlay)
        self.whole.setChecked(choices.whole)
        self._show_cameras()

    def _show_cameras(self) -> None:
        session = self._session
        for name, view, (camera, picture) in zip(
            self.names, self.cameras, session.cameras.pictures.items(), strict=False
        ):
            name.setText(f"C{camera:03d}" + " · source" * (camera == session.source))
            view.show_picture(picture, camera == session.source, session.choices.overlay)

    def _show_flows(self) -> None:
        flows = self._session.flows
        for views, pictures in ((self.true, flows.true), (self.predicted, flows.predicted)):
            for view, picture in zip(views, [*pictures.values(), *[Picture()] * 3], strict=False):
                view.show_picture(picture)
        self.legend.show_scale(flows.scale)
        self.about.setText(
            "From one camera's depth (blue), the model predicts the 3D motion that the others see (red). "
            f"Click a camera to make it the source.\nModel: {flows.model or 'none has run'}"
        )
