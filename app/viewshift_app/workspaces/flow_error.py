"""Where is the predicted flow wrong?"""

from itertools import chain

import numpy as np
from PySide6.QtWidgets import QGridLayout, QHBoxLayout, QWidget

from viewshift.workspaces.flow_error import ARROW_INKS, FLOW_ERRORS, target_camera, target_panels
from viewshift.workspaces.query import AnyQuery
from viewshift_app.canvas.curves import CurvesView
from viewshift_app.canvas.legend import FlowLegend
from viewshift_app.canvas.picture import PictureView
from viewshift_app.state.session import Session
from viewshift_app.widgets.controls import button, combo, controls, fill, label, tip
from viewshift_app.widgets.scene_views import SceneViews
from viewshift_app.widgets.titled import Key, Titled
from viewshift_app.workspaces.base import WorkspaceWidget

_TITLES = ("True flow", "Predicted flow", "Error")
_HINT = "Point at a picture for its values.\n \n "
_VALUES = "Millimetres per frame in this camera's axes, as the mean over the patch, whose background counts as still."
_SWAP = (
    "The encoder sees a clip of another action, and the depth anchors stay. If the error does not rise, the model "
    "ignores its source. A right click in the list swaps in any clip."
)


class FlowErrorWidget(WorkspaceWidget):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.pictures = [PictureView() for _ in _TITLES]
        self.legends = FlowLegend(), FlowLegend(heat=True)
        self.scenes, self.over_time = SceneViews(session), CurvesView("Error, mm per frame", session.playback.seek)
        self.about, self.values = label(style="muted", wrap=True), label(_HINT, wrap=True)
        self.values.setToolTip(tip(_VALUES))
        self.target = combo("The camera whose flow is shown", characters=14)
        self.swap = button("Swap the source", _SWAP, self._swap)
        self.swap.setCheckable(True)
        self._pointer: tuple[float, float] | None = None

        films = QWidget()
        films.setProperty("panel", True)
        grid = QGridLayout(films)
        grid.setContentsMargins(0, 0, 0, 0)
        for column, (title, view) in enumerate(zip(_TITLES, self.pictures, strict=True)):
            grid.addWidget(Titled(title, view, centred=True), 0, column)
            grid.setColumnStretch(column, 1)
            view.setMouseTracking(True)
            view.pointed.connect(self._point)
        grid.addWidget(self.legends[0], 1, 0, 1, 2)
        grid.addWidget(self.legends[1], 1, 2)
        grid.addWidget(self.values, 2, 0, 1, 3)
        grid.setRowStretch(0, 1)
        body, cloud = QGridLayout(), QHBoxLayout()
        cloud.addStretch(1)
        cloud.addWidget(Key(ARROW_INKS))
        body.addWidget(films, 0, 0)
        body.addWidget(self.over_time, 1, 0, 2, 1)
        body.addWidget(self.scenes, 0, 1, 2, 1)
        body.addLayout(cloud, 2, 1)
        for place, share in enumerate((3, 2)):
            body.setColumnStretch(place, share)
            body.setRowStretch(place, share)
        self.heading(self.about, controls(self.target, self.swap, self.model_box("flow_model")))
        self.column.addLayout(body, 1)
        self.target.activated.connect(lambda _: session.choose(target=self.target.currentData()))

    def show_view_state(self) -> None:
        super().show_view_state()
        self.swap.setChecked(bool(self.session.view_state.swapped))
        self.show_answer(FLOW_ERRORS)

    def show_answer(self, query: AnyQuery) -> None:
        answers = self.session.answers
        flows = answers[FLOW_ERRORS].flows
        cameras = list(answers[FLOW_ERRORS].cameras)
        camera = target_camera(answers)
        made = target_panels(answers)
        names = [(f"C{one:03d}" + " (the source)" * (one == cameras[0]), one) for one in sorted(cameras)]
        fill(self.target, names, camera)
        for view, picture in zip(self.pictures, (flows.true[camera], flows.predicted[camera], made.map), strict=True):
            view.show_picture(picture)
        for legend in self.legends:
            legend.show_scale(flows.scale)
        self.over_time.show_curves(made.over_time, made.map.message)
        self.scenes.show_scenes([[("", made.space)]])
        swapped = self.session.view_state.swapped
        source = f". The source is {swapped}, not this clip." * bool(swapped)
        self.about.setText(f"Model: {flows.model or 'none has run'}{source}")

    def show_frame(self, frame: int) -> None:
        for view in self.pictures:
            view.show_frame(frame)
        self.scenes.show_frame(frame)
        self.over_time.show_frame(frame)
        if self._pointer:
            self._point(self._pointer)

    def _point(self, shares: tuple[float, float] | None) -> None:
        self._pointer, made, mark, text = shares, target_panels(self.session.answers), None, _HINT
        if shares and made.predicted is not None:
            mark = int(shares[1] * made.predicted.shape[1]), int(shares[0] * made.predicted.shape[2])
            flows = {"True": made.true, "Predicted": made.predicted}
            frame = self.session.playback.frame
            at = {
                name: 1000 * flow[min(frame, len(flow) - 1)][mark] for name, flow in flows.items() if flow is not None
            }
            lines = [
                "{}: {:+.1f} right, {:+.1f} down, {:+.1f} away, in mm per frame".format(n, *v) for n, v in at.items()
            ]
            if "True" in at:
                error, zero = np.linalg.norm([at["Predicted"] - at["True"], at["True"]], axis=1)
                lines.append(f"Error: {error:.1f} mm per frame; predicting no motion has {zero:.1f}")
            text = "\n".join([*lines, " ", " "][:3])
        self.values.setText(text)
        for view in self.pictures:
            view.mark = mark
            view.update()

    def _swap(self) -> None:
        session, other = self.session, ""
        if session.clip and session.data and not session.view_state.swapped:
            clip, clips, start = session.clip, session.catalogue.clips, session.data.index.row(session.clip) or 0
            later = (clips[row] for row in chain(range(start, len(clips)), range(start)))
            alike = [one for one, _ in zip(later, range(2000), strict=False) if one.modalities == clip.modalities]
            others = [one for one in alike if one.take_name != clip.take_name]
            other = next((one.name for one in others if one.label != clip.label), others[0].name if others else "")
            session.error.emit("" if other else "This data has no other take to swap in.")
        session.choose(swapped=other)
