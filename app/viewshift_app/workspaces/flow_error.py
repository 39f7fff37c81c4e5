"""Where is the predicted flow wrong?"""

from itertools import chain

import numpy as np
from PySide6.QtWidgets import QGridLayout, QHBoxLayout, QWidget

from viewshift.panels.contents import Flows, Picture, Scene3D
from viewshift.panels.flow_error import PREDICTED_INK, TRUE_INK, FlowErrorPanels
from viewshift.panels.sheets import Cell, FlowKey, InkKey, across, down
from viewshift_app.canvas.curves import CurvesView
from viewshift_app.canvas.legend import FlowLegend
from viewshift_app.canvas.picture import PictureView
from viewshift_app.state.session import Session
from viewshift_app.widgets.controls import button, combo, controls, fill, label, tip
from viewshift_app.widgets.scene_views import SceneViews
from viewshift_app.widgets.titled import Key, Titled
from viewshift_app.workspaces.base import Workspace

_TITLES = ("True flow", "Predicted flow", "Error")
_ARROWS = (("true", TRUE_INK), ("predicted", PREDICTED_INK))
_HINT = "Point at a picture for its values.\n \n "
_VALUES = "Millimetres per frame in this camera's axes, as the mean over the patch, whose background counts as still."
_SWAP = (
    "The encoder sees a clip of another action, and the depth anchors stay. If the error does not rise, the model "
    "ignores its source. A right click in the list swaps in any clip."
)


class FlowErrorWorkspace(Workspace):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.pictures = [PictureView() for _ in _TITLES]
        self.legends = FlowLegend(), FlowLegend(heat=True)
        self.spaces, self.over_time = SceneViews(session), CurvesView("Error, mm per frame", session.playback.seek)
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
        cloud.addWidget(Key(_ARROWS))
        body.addWidget(films, 0, 0)
        body.addWidget(self.over_time, 1, 0, 2, 1)
        body.addWidget(self.spaces, 0, 1, 2, 1)
        body.addLayout(cloud, 2, 1)
        for place, share in enumerate((3, 2)):
            body.setColumnStretch(place, share)
            body.setRowStretch(place, share)
        self.heading(self.about, controls(self.target, self.swap, self.model_box("flow")))
        self.column.addLayout(body, 1)
        self.target.activated.connect(lambda _: session.choose(target=self.target.currentData()))

    def shown(self) -> tuple[Flows, int, FlowErrorPanels]:
        """The chosen camera, else the first that is not the source."""
        flows, cameras = self.session.panels["mistakes"]
        order = [self.session.choices.target or 0, *list(cameras)[1:], *cameras]
        camera = next((camera for camera in order if camera in cameras), next(iter(flows.true)))
        lack = flows.predicted[camera].message
        return flows, camera, cameras.get(camera) or FlowErrorPanels(Picture(message=lack), Scene3D(message=lack))

    def show_choices(self) -> None:
        super().show_choices()
        self.swap.setChecked(bool(self.session.choices.swapped))
        self.show_feed("mistakes")

    def show_feed(self, name: str) -> None:
        (flows, camera, made), cameras = self.shown(), list(self.session.panels[name][1])
        names = [(f"C{one:03d}" + " (the source)" * (one == cameras[0]), one) for one in sorted(cameras)]
        fill(self.target, names, camera)
        for view, picture in zip(self.pictures, (flows.true[camera], flows.predicted[camera], made.map), strict=True):
            view.show_picture(picture)
        for legend in self.legends:
            legend.show_scale(flows.scale)
        self.over_time.show_curves(made.over_time, made.map.message)
        self.spaces.show_spaces([[("", made.space)]])
        swapped = self.session.choices.swapped
        source = f". The source is {swapped}, not this clip." * bool(swapped)
        self.about.setText(f"Model: {flows.model or 'none has run'}{source}")

    def show_frame(self, frame: int) -> None:
        for view in self.pictures:
            view.show_frame(frame)
        self.spaces.show_frame(frame)
        self.over_time.show_frame(frame)
        if self._pointer:
            self._point(self._pointer)

    def models(self) -> list[str]:
        return [self.shown()[0].model]

    def remarks(self) -> list[str]:
        (flows, camera, _), swapped = self.shown(), self.session.choices.swapped
        source = swapped or f"C{self.session.source:03d}"
        return [f"C{camera:03d} from {source}{', on rendered depth' * flows.predicted[camera].rendered}"]

    def cells(self) -> list[Cell]:
        scale = self.shown()[0].scale
        titles = (*_TITLES[:2], f"Error: black is 0, pale yellow {scale} mm" if scale else _TITLES[2])
        films = across(*(Cell(view.picture, title) for title, view in zip(titles, self.pictures, strict=True)))
        key = across(Cell(FlowKey(scale)), Cell(None), weights=(2, 1))
        cloud = down(self.spaces.cells(), Cell(InkKey(_ARROWS)), weights=(14, 1))
        return across(down(films, key, Cell(self.over_time.curves), weights=(5, 1, 4)), cloud, weights=(5, 2))

    def _point(self, shares: tuple[float, float] | None) -> None:
        self._pointer, made, mark, text = shares, self.shown()[2], None, _HINT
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
        if session.clip and session.data and not session.choices.swapped:
            clip, clips, start = session.clip, session.catalogue.clips, session.data.index.row(session.clip) or 0
            later = (clips[row] for row in chain(range(start, len(clips)), range(start)))
            alike = [one for one, _ in zip(later, range(2000), strict=False) if one.modalities == clip.modalities]
            others = [one for one in alike if one.take_name != clip.take_name]
            other = next((one.name for one in others if one.label != clip.label), others[0].name if others else "")
            session.trouble.emit("" if other else "This data has no other take to swap in.")
        session.choose(swapped=other)
