"""A figure for a paper, with a live preview."""

from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtGui import QColor, QIcon, QImage, QPixmap
from PySide6.QtWidgets import QColorDialog, QGridLayout, QLineEdit, QWidget
from shiboken6 import isValid

from viewshift.drawing.orbit_camera import OrbitCamera
from viewshift.errors import UserError
from viewshift.export.figure.build import DrawnFigure, draw
from viewshift.export.figure.kinds import FigureCache
from viewshift.export.figure.recipe import FigureRecipe
from viewshift.export.painter import to_bytes
from viewshift.export.settings import ROWS, FigureKind, FigureSettings
from viewshift.export.style import PRINT, recoloured
from viewshift.file_names import escaped, unescaped
from viewshift.geometry.schemes import FIXED, title
from viewshift.models.bundled_weights import retrained_note
from viewshift.progress import Progress
from viewshift.workspaces.cameras import CAMERAS
from viewshift.workspaces.compare import COMPARE
from viewshift.workspaces.flow_error import FLOW_ERROR
from viewshift.workspaces.workspace import Workspace
from viewshift_app.export.dialog import ExportDialog
from viewshift_app.state.session import Session
from viewshift_app.widgets.controls import button, check, combo, row

_KINDS = {
    "views": "Views: one posture from several cameras",
    "strip": "Strip: frames over time",
    "camera": "Camera: the real and the virtual ones",
    "flow": "Flow: true above predicted",
}
_OF_WORKSPACE: dict[Workspace, FigureKind] = {CAMERAS: "camera", FLOW_ERROR: "flow", COMPARE: "strip"}
_WIDTHS = {"CVPR, one column": "cvpr", "CVPR, two columns": "cvpr-wide", "NeurIPS": "neurips"}
_SIDES = {"left": "Left", "right": "Right", "middle": "Middle"}
_INKS = {
    "views": _SIDES,
    "strip": _SIDES,
    "camera": {f"series {number}": f"Camera {number}" for number in (1, 2, 3)},
    "flow": {"source": "Source", "cross": "Other views"},
}
_WORDING = {"labels": "Column labels", "row_labels": "Row labels", "headings": "Headings"}
_PIXELS = 1500  # along the preview's longer side


class FigureDialog(ExportDialog):
    """The dialog that exports a figure. It draws with the models that the window shows, even as they change."""

    def __init__(
        self,
        session: Session,
        parent: QWidget,
        orbit_camera: OrbitCamera | None = None,
        recipe: FigureRecipe | None = None,
    ) -> None:
        assert session.clip
        state = session.view_state
        seen: dict[str, Any] = {"picture": state.kind, "depth": state.depth, "overlay": state.overlay}
        values = recipe.settings.model_dump(exclude_defaults=True) if recipe else seen | _angles(orbit_camera)
        super().__init__(session, parent, "Export a figure", values)
        self.figure: DrawnFigure | None = None
        self._drawn_with = recipe.models if recipe else ()
        self._cache = FigureCache()
        self._recipe = recipe

        self.kind = combo("The kind of figure", [(text, kind) for kind, text in _KINDS.items()])
        self.kind.setCurrentIndex(
            self.kind.findData(recipe.kind if recipe else _OF_WORKSPACE.get(session.workspace, "views"))
        )
        self.clips = QLineEdit(
            escaped(", ".join(recipe.clips) if recipe else session.clip.name), placeholderText="One that fits"
        )
        self.clips.setAccessibleName("The clips, with commas between")
        self.add_clip = button("Add", "Add the clip that the window shows.", self._add_clip)
        self.add_frame = button("Add", "Add the frame that the window shows.", self._add_frame)
        self.take_angle = button("Window's", "Take the angle of the window's 3D views.", self._take_angle)
        names = dict.fromkeys(name for rows in ROWS.values() for name in rows)
        self.rows = {
            name: check(
                title(name).replace("&", "&&") if name in FIXED else name.capitalize(), "", lambda _: self._tick_rows()
            )
            for name in names
        }
        self.inks = {
            ink: button(text, "Choose this colour.", partial(self._ask_colour, ink))
            for inks in _INKS.values()
            for ink, text in inks.items()
        }
        self._rows_grid = QGridLayout()
        self._fill_form()
        self._show_fields(self.kind.currentData(), FigureSettings())

        self.kind.activated.connect(self._change_kind)
        self.clips.textChanged.connect(self._change_clips)
        self.fields["frames"].textChanged.connect(self._change_clips)
        self._followed = self._model()
        session.view_state_changed.connect(self._follow)
        session.data_changed.connect(self.close)
        self.ready(700)

    def redraw(self) -> None:
        kind = self.kind.currentData()
        catalogue = self.session.catalogue
        model = self._model()
        cache = self._cache
        frames = self._recipe.frames if self._recipe else ()
        self.save_button.setEnabled(False)
        try:
            settings = FigureSettings.of(**self.values)
            self._show_fields(kind, settings)
        except UserError as error:
            self.refuse(str(error))
            return
        names = [unescaped(name.strip()) for name in self.clips.text().split(",") if name.strip()]

        def work(progress: Progress) -> Iterator[tuple[DrawnFigure, QImage]]:
            cache.progress = progress
            figure = draw(kind, catalogue, [catalogue[name] for name in names], model, settings, frames, cache)
            dpi = 72 * _PIXELS / max(figure.page.width, figure.page.height)
            yield figure, QImage.fromData(to_bytes(figure.page, "png", dpi))

        def tell(what: str, done: int, total: int) -> None:
            self.say(f"{what}… {done} of {total}" if total > 1 else f"{what}…")

        self.say("Drawing…")
        self.session.jobs.start(self.queue, work, self._drawn, self.refuse, tell)

    def save(self) -> None:
        figure = self.figure
        if figure is None:
            return
        name = f"{figure.recipe.clips[0]}-{figure.recipe.kind}"
        session = self.session

        def work(path: Path, _: Progress) -> Iterator[str]:
            figure.save(path)
            yield f"Saved {path}"

        def tell(text: str, style: str) -> None:  # the dialog may be closed by then
            if isValid(self):
                self.say(text, style)
            else:
                (session.error if style == "error" else session.status).emit(text)

        if path := self.where(name, "PDF (*.pdf);;SVG (*.svg);;PNG (*.png)"):
            self.say("Saving…")
            session.jobs.start(
                f"{self.queue} file", partial(work, path), partial(tell, style="muted"), partial(tell, style="error")
            )

    def _fill_form(self) -> None:
        form = self.form
        values = self.values
        frames = ", ".join(map(str, values.get("frames", ())))
        form.addRow("Kind", self.kind)
        form.addRow("Clips", row(self.clips, self.add_clip))
        form.addRow("Frames", row(self.line("frames", "Frames, counted from 1", "", _numbers, frames), self.add_frame))
        form.addRow("Rows", self._rows_grid)
        own = {values["width"]: values["width"]} if values.get("width", "cvpr") not in _WIDTHS.values() else {}
        form.addRow("Width", self.choice("width", "The width", {"To suit the kind": None, **_WIDTHS, **own}.items()))
        angles = self.line("azimuth", "Degrees round the scene"), self.line("elevation", "Degrees above the floor")
        form.addRow("Angle", row(*angles, self.take_angle))
        form.addRow("Title", self.line("title", "Written at the top"))
        for name, text in _WORDING.items():
            form.addRow(text, self.line(name, text, "first | second | …", _parts, " | ".join(values.get(name, ()))))
        form.addRow("Type", self.choice("font", "The type", [("Serif, as Times", "serif"), ("Sans serif", "sans")]))
        form.addRow("Colours", row(*self.inks.values()))
        kinds = self.choice(
            "picture", "What the cameras show", [(k.capitalize(), k) for k in ("colour", "depth", "infrared")]
        )
        depths = [("Real depth if any", "auto"), ("Rendered depth", "rendered")]
        form.addRow("Pictures", row(kinds, self.choice("depth", "The depth that the flow comes from", depths)))
        form.addRow("", row(self.tick("overlay", "Skeleton", "Lays it over the pictures.", True), self.faces(), None))
        clear = self.tick("transparent", "Transparent", "Leaves out the white background.")
        form.addRow("DPI of a PNG", row(self.line("dpi", "Dots per inch", "300"), clear))

    def _show_fields(self, kind: FigureKind, settings: FigureSettings) -> None:
        """Show only the rows, colours and fields that this kind of figure has."""
        shown = settings.rows_of(kind)
        for name, box in self.rows.items():
            self._rows_grid.removeWidget(box)
            if name in ROWS[kind]:
                self._rows_grid.addWidget(box, *divmod(ROWS[kind].index(name), 2))
            box.setChecked(name in shown)
            box.setVisible(name in ROWS[kind])
        inks = recoloured(PRINT, settings.colours)
        swatch = QPixmap(12, 12)
        for ink, chooser in self.inks.items():
            swatch.fill(QColor(*inks[ink]))
            chooser.setIcon(QIcon(swatch.copy()))
            chooser.setVisible(ink in _INKS[kind])
        for widget in (self.fields["azimuth"], self.fields["elevation"], self.take_angle):
            widget.setEnabled(kind != "flow")
        self.fields["depth"].setVisible(kind == "flow")

    def _drawn(self, answer: tuple[DrawnFigure, QImage]) -> None:
        self.figure, image = answer
        page = self.figure.page
        recipe = self.figure.recipe
        self.preview.show_image(image)
        self.save_button.setEnabled(True)
        frames = [own[0] for own in recipe.frames] if recipe.kind == "views" else recipe.frames[0]
        self.fields["frames"].setPlaceholderText(", ".join(map(str, frames)))
        for name, angle in _angles(recipe.eye).items():
            self.fields[name].setPlaceholderText(f"{angle:g}")
        self.say(f"{page.width / 72:.2f} × {page.height / 72:.2f} inches. The model is the one that the window shows.")
        if self._drawn_with and recipe.models and recipe.models[0] not in self._drawn_with:
            then = self._drawn_with[0]
            now = recipe.models[0]
            if then.bundled and now.bundled and then.name == now.name:
                self.fail(retrained_note([now.name], "figure"))
            else:
                self.fail(f"This is drawn with {now.name}, not with the figure's {then.name} {then.hash}.")
        if self.figure.faults:
            self.fail("; ".join(self.figure.faults))

    def _model(self) -> Any:
        state = self.session.view_state
        return self.session.model(state.flow_model if self.kind.currentData() == "flow" else state.view_model)

    def _follow(self) -> None:
        model = self._model()
        if model != self._followed:
            self._followed = model
            self.touch()

    def _change_kind(self) -> None:
        for name in ("frames", *_WORDING):  # they were meant for other columns and rows
            self.fields[name].clear()
        self._recipe = None
        self._drawn_with = ()
        self.put(rows=None)

    def _change_clips(self) -> None:
        self._recipe = None  # its frames were picked for other clips, or are overruled
        self.touch()

    def _tick_rows(self) -> None:
        ticked = [name for name in ROWS[self.kind.currentData()] if self.rows[name].isChecked()]
        self.put(rows=ticked or None)

    def _add_clip(self) -> None:
        if clip := self.session.clip:
            _append(self.clips, escaped(clip.name))

    def _add_frame(self) -> None:
        _append(self.fields["frames"], str(self.session.playback.frame + 1))

    def _take_angle(self) -> None:
        angles = _angles(self.session.orbit_camera)
        for name in ("azimuth", "elevation"):
            self.fields[name].setText(str(angles.get(name, "")))

    def _ask_colour(self, ink: str) -> None:
        colours = self.values.get("colours", {})
        colour = QColorDialog.getColor(QColor(*recoloured(PRINT, colours)[ink]), self)
        if colour.isValid():
            self.put(colours=colours | {ink: colour.name()})


def _angles(orbit_camera: OrbitCamera | None) -> dict[str, float]:
    if orbit_camera is None:
        return {}
    return {"azimuth": round(orbit_camera.azimuth, 1), "elevation": round(orbit_camera.elevation, 1)}


def _numbers(text: str) -> Sequence[str]:
    return text.replace(",", " ").split()


def _parts(text: str) -> Sequence[str]:
    return [part.strip() for part in text.split("|")]


def _append(field: QLineEdit, word: str) -> None:
    words = [part.strip() for part in field.text().split(",") if part.strip()]
    field.setText(", ".join(dict.fromkeys([*words, word])))
