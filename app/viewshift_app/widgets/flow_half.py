"""The overview's left half: the take's cameras, with true and predicted flow below each."""

from PySide6.QtWidgets import QComboBox, QVBoxLayout, QWidget

from viewshift.panels.camera_pictures import large_picture
from viewshift.panels.contents import Picture
from viewshift.sceneflow.recorded import has_depth
from viewshift.workspaces.common_queries import CAMERA_PICTURES, FLOW_PANELS
from viewshift_app.state.session import Session
from viewshift_app.widgets.controls import check, combo, controls, label, row, tip
from viewshift_app.widgets.pictures import Pictures
from viewshift_app.widgets.room import Fitting

_LARGE_PICTURE = "large picture"  # a queue of jobs
_SCORES = "The model's probability of each of its likeliest classes, in percent."
_WHAT = "From the camera that you click, the source, the model predicts the 3D motion that the others see."


class FlowHalf(Fitting):
    """The cameras' pictures above their true and predicted flow, with the controls for them."""

    def __init__(self, session: Session, model: QComboBox) -> None:
        super().__init__()
        self._session = session
        self.model = model
        self.kind = combo("What the cameras show", [(k.capitalize(), k) for k in ("colour", "depth", "infrared")])
        depths = [("Real depth", "auto"), ("Rendered depth", "rendered")]
        self.depth_kind = combo("The depth that the flow comes from", depths)
        self.overlay = check("Skeleton", "Lay the skeleton over the pictures", lambda on: session.choose(overlay=on))
        self.whole = check("Whole frame", "Do not crop to the people", lambda on: session.choose(whole=on))
        self.about = label(style="muted", wrap=True)
        self._what = label(_WHAT, "muted", wrap=True)
        self.scores = label(wrap=True)
        self.scores.setToolTip(tip(_SCORES))
        self.pictures = Pictures(("Camera", "True flow", "Predicted flow"), first_flow_row=1)
        self.cameras, self.true, self.predicted = self.pictures.rows
        self._enlarged: int | None = None  # the column whose camera's picture fills the window
        self._large: dict[Picture, Picture] = {}  # for a picture shown large, the same with more pixels

        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 4, 0)
        layout.addLayout(row(label("Cross-view flow", "heading"), None, controls(model)))
        layout.addWidget(controls(self._what))
        layout.addWidget(self.about)
        layout.addWidget(controls(self.kind, self.overlay, self.whole, None, self.depth_kind))
        layout.addWidget(self.pictures, 1)
        layout.addWidget(self.scores)

        self.kind.activated.connect(lambda _: session.choose(kind=self.kind.currentData()))
        self.depth_kind.activated.connect(lambda _: session.choose(depth=self.depth_kind.currentData()))
        self.pictures.picked.connect(session.choose_source)

    def show_view_state(self) -> None:
        state = self._session.view_state
        clip = self._session.clip
        self.kind.setCurrentIndex(self.kind.findData(state.kind))
        self.depth_kind.setCurrentIndex(self.depth_kind.findData(state.depth))
        self.depth_kind.setVisible(clip is not None and has_depth(clip) and clip.has("skeleton") and not clip.rendered)
        self.overlay.setVisible(clip is not None and any(one.has("skeleton") for one in clip.take))
        self.overlay.setChecked(state.overlay)
        self.whole.setChecked(state.whole)
        self.show_cameras()

    def show_cameras(self) -> None:
        session = self._session
        pictures = self._session.answers[CAMERA_PICTURES].pictures
        self.pictures.name_columns(list(pictures), session.source)
        self._make_large(pictures)
        sharpest = {camera: self._large.get(picture, picture) for camera, picture in pictures.items()}
        self.pictures.show_row(0, sharpest, session.source, session.view_state.overlay)

    def show_enlarged(self, panel: QWidget | None) -> None:
        """Give a camera's picture more pixels for as long as it fills the window."""
        self._enlarged = next((column for column, view in enumerate(self.cameras) if view is panel), None)
        self.show_cameras()

    def _shown_large(self, pictures: dict[int, Picture]) -> tuple[int, Picture]:
        """Find the camera and picture that fill the window: the enlarged one, or a lone one with no skeleton."""
        columns = dict(enumerate(pictures.items()))
        if self._enlarged in columns:
            return columns[self._enlarged]
        filled = [(camera, picture) for camera, picture in pictures.items() if len(picture)]
        if len(filled) == 1 and not self._session.answers.request.clip.has("skeleton"):
            return filled[0]
        return 0, Picture()

    def _make_large(self, pictures: dict[int, Picture]) -> None:
        """Have a picture that is shown large made again in a worker, if it is new, and let go of any other."""
        camera, picture = self._shown_large(pictures)
        if picture in self._large:
            return
        session = self._session
        session.jobs.cancel(_LARGE_PICTURE)
        self._large = {picture: picture}
        if not len(picture):
            return
        clip = session.answers.request.clip
        state = session.view_state

        def show(large: Picture) -> None:
            self._large = {picture: large}
            self.show_cameras()

        session.jobs.start(
            _LARGE_PICTURE,
            lambda progress: [large_picture(clip, camera, state.kind, state.whole, progress)],
            show,
            session.error.emit,
        )

    def show_flows(self) -> None:
        flows = self._session.answers[FLOW_PANELS]
        self.pictures.show_row(1, flows.true)
        self.pictures.show_row(2, flows.predicted)
        self.pictures.legend.show_scale(flows.scale)
        self.about.setText(f"Model: {flows.model or 'none has run'}")
        self.scores.setVisible(flows.scores is not None)
        if flows.scores:
            top = ", ".join(f"{name} {score:.0%}" for name, score in flows.scores.top[:3])
            self.scores.setText(f"Class scores: {top} ({flows.scores.caption})" if top else flows.scores.caption)

    def fit(self) -> None:
        for text in (self._what, self.about):
            text.setVisible(self.pictures.has_flow)

    def show_frame(self, frame: int) -> None:
        self.pictures.show_frame(frame)
