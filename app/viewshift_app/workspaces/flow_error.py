"""The widget of the Flow error workspace: one camera's flow and its error, as pictures, a curve and a point cloud."""

from itertools import chain, islice

import numpy as np
from PySide6.QtWidgets import QBoxLayout, QWidget

from viewshift.panels.body_parts import PART_INKS
from viewshift.panels.contents import Picture
from viewshift.panels.flow_error import FlowErrorPanels
from viewshift.workspaces.flow_error import (
    BODY_PARTS,
    FLOW_ERRORS,
    cloud_colourings,
    shown_colouring,
    shown_scene,
    target_camera,
    target_cloud,
    target_panels,
)
from viewshift.workspaces.query import AnyQuery
from viewshift_app.canvas.cloud_view import CloudView
from viewshift_app.canvas.curves import CurvesView
from viewshift_app.canvas.legend import FlowLegend
from viewshift_app.canvas.picture import PictureView
from viewshift_app.state.session import Session
from viewshift_app.widgets.controls import button, combo, controls, fill, label, tip
from viewshift_app.widgets.enlarged import bring_along
from viewshift_app.widgets.room import above, beside
from viewshift_app.widgets.scene_views import SceneViews
from viewshift_app.widgets.titled import InkLegend, Titled
from viewshift_app.workspaces.base import WorkspaceWidget

_TITLES = ("True flow", "Predicted flow", "Error")
_HINT = "Point at a picture for its values.\n \n "
_VALUES = "Millimetres per frame in this camera's axes, as the mean over the patch, whose background counts as still."
_SWAP = (
    "The model reads a clip of another action, and each camera's depth stays. If the error does not rise, the model "
    "ignores its source. A right click in the list swaps in any clip."
)
_SWAP_SEARCH = 2000  # clips that are looked through for one to swap in


class FlowErrorWidget(WorkspaceWidget):
    """Shows where and when the predicted flow of one camera is wrong."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.pictures = [PictureView() for _ in _TITLES]
        self._titled = [Titled(title, view, centred=True) for title, view in zip(_TITLES, self.pictures, strict=True)]
        self.legends = FlowLegend(), FlowLegend(heat=True)
        self.parts = PictureView()
        self.parts.clicked.connect(lambda: session.choose(cloud_colouring=BODY_PARTS))
        self.parts_panel = Titled("Body parts found", self.parts, centred=True, key=InkLegend(PART_INKS))
        self.arrow_key = InkLegend()
        self.cloud_view = CloudView()
        self.scenes = SceneViews(session, lambda: self.cloud_view)
        self.scenes.show_scenes([[("", self.cloud_view.scene)]])
        self.over_time = CurvesView("Error, mm per frame", session.playback.seek)
        self.about = label(style="muted", wrap=True)
        self.values = label(_HINT, wrap=True)
        self.values.setToolTip(tip(_VALUES))
        self.target = combo("The camera whose flow is shown", characters=14)
        self.target.activated.connect(lambda _: session.choose(target=self.target.currentData()))
        self.colouring = combo("What colours the point cloud", characters=14)
        self.colouring.activated.connect(lambda _: session.choose(cloud_colouring=self.colouring.currentData()))
        self.swap = button("Swap the source", _SWAP, self._swap)
        self.swap.setCheckable(True)
        self._pointer: tuple[float, float] | None = None

        below_cloud = beside((controls(self.colouring, None), 1), (self.arrow_key, 0))
        below_pictures = beside((self.over_time, 3), (self.parts_panel, 2))
        self._left = above((self._picture_panel(), 6), (below_pictures, 5))
        body = beside((self._left, 3), (above((self.scenes, 1), (below_cloud, 0)), 2))
        self.heading(self.about, controls(self.target, self.swap, self.model_box("flow_model")))
        self.column.addWidget(body, 1)

    def show_view_state(self) -> None:
        super().show_view_state()
        self.swap.setChecked(bool(self.session.view_state.swapped))
        self.show_answer(FLOW_ERRORS)

    def show_answer(self, query: AnyQuery) -> None:
        answers = self.session.answers
        flows = answers[FLOW_ERRORS].flows
        camera = target_camera(answers)
        panels = target_panels(answers)
        self._list_cameras(list(answers[FLOW_ERRORS].cameras), camera)
        pictures = (flows.true[camera], flows.predicted[camera], panels.map)
        for view, picture in zip(self.pictures, pictures, strict=True):
            view.show_picture(picture)
        for legend in self.legends:
            legend.show_scale(flows.scale)
        self.over_time.show_curves(panels.over_time, panels.map.message)
        self.parts.show_picture(panels.parts.outlined if panels.parts else Picture())

        cloud = target_cloud(answers)
        scene, arrow_key = shown_scene(answers)
        self.scenes.show_scenes([[("", scene)]])
        self.arrow_key.show_entries(arrow_key.entries)
        self.cloud_view.show_cloud(cloud)
        colourings = [(name.capitalize(), name) for name in cloud_colourings(answers)]
        fill(self.colouring, colourings, shown_colouring(answers))
        self.colouring.setEnabled(cloud is not None)

        about = f"Model: {flows.model or 'none has run'}"
        if swapped := self.session.view_state.swapped:
            about += f". The source is {swapped}, not this clip."
        self.about.setText(about)

    def show_frame(self, frame: int) -> None:
        for view in (*self.pictures, self.parts):
            view.show_frame(frame)
        self.scenes.show_frame(frame)
        self.over_time.show_frame(frame)
        if self._pointer:
            self._point_at(self._pointer)

    def fit(self) -> None:
        """Without the error, the two pictures that are left are larger side by side."""
        layout = self._left.layout()
        assert isinstance(layout, QBoxLayout)
        directions = QBoxLayout.Direction
        has_error = not self.over_time.isHidden()
        layout.setDirection(directions.TopToBottom if has_error else directions.LeftToRight)
        layout.setStretch(1, 5 if has_error else 3)

    def _picture_panel(self) -> QWidget:
        """Lay out the three pictures, with their legends and the values under the pointer."""
        for titled, view, legend in zip(self._titled, self.pictures, (self.legends[0], *self.legends), strict=True):
            view.setMouseTracking(True)
            view.pointed.connect(self._point_at)
            bring_along(titled, legend)
        true, predicted, error = self._titled
        flows = above((beside((true, 1), (predicted, 1)), 1), (self.legends[0], 0))
        pictures = beside((flows, 2), (above((error, 1), (self.legends[1], 0)), 1))
        panel = above((pictures, 1), (self.values, 0))
        panel.setProperty("panel", True)
        return panel

    def _list_cameras(self, cameras: list[int], target: int) -> None:
        """Fill the box of cameras. The first of `cameras` is the source."""
        items = []
        for camera in sorted(cameras):
            name = f"C{camera:03d}"
            if camera == cameras[0]:
                name += " (the source)"
            items.append((name, camera))
        fill(self.target, items, target)

    def _point_at(self, shares: tuple[float, float] | None) -> None:
        """Mark the patch at these shares of a picture's width and height, and write its values. None clears both."""
        self._pointer = shares
        panels = target_panels(self.session.answers)
        patch = None
        text = _HINT
        if shares and panels.predicted is not None:
            rows, columns = panels.predicted.shape[1:3]
            patch = int(shares[1] * rows), int(shares[0] * columns)
            text = _patch_values(panels, self.session.playback.frame, patch)
        self.values.setText(text)
        for view in self.pictures:
            view.mark = patch
            view.update()

    def _swap(self) -> None:
        """Swap another clip in as the source, or swap it out again."""
        name = ""
        if self.session.clip and not self.session.view_state.swapped:
            name = self._clip_to_swap_in()
            self.session.error.emit("" if name else "This data has no other take to swap in.")
        self.session.choose(swapped=name)

    def _clip_to_swap_in(self) -> str:
        """Name the next clip of another take that has the same modalities, and if possible another action."""
        clip = self.session.clip
        if not (clip and self.session.data):
            return ""
        clips = self.session.catalogue.clips
        start = self.session.data.index.row(clip) or 0
        following = (clips[row] for row in islice(chain(range(start, len(clips)), range(start)), _SWAP_SEARCH))
        others = [one for one in following if one.modalities == clip.modalities and one.take_name != clip.take_name]
        best = [one for one in others if one.label != clip.label] or others
        return best[0].name if best else ""


def _patch_values(panels: FlowErrorPanels, frame: int, patch: tuple[int, int]) -> str:
    """Write the flows and the error of one patch. It is always three lines, so that the layout stays still."""
    millimetres = {}
    for name, flow in (("True", panels.true), ("Predicted", panels.predicted)):
        if flow is not None:
            millimetres[name] = 1000 * flow[min(frame, len(flow) - 1)][patch]
    lines = [
        f"{name}: {right:+.1f} right, {down:+.1f} down, {away:+.1f} away, in mm per frame"
        for name, (right, down, away) in millimetres.items()
    ]
    if "True" in millimetres:
        error = np.linalg.norm(millimetres["Predicted"] - millimetres["True"])
        motion = np.linalg.norm(millimetres["True"])
        lines.append(f"Error: {error:.1f} mm per frame; predicting no motion has {motion:.1f}")
    else:
        lines += [" ", " "]
    return "\n".join(lines)
