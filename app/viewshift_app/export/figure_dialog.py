"""A figure for a paper, with a live preview."""

from collections.abc import Collection, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtGui import QColor, QGuiApplication, QIcon, QImage, QPixmap
from PySide6.QtWidgets import QColorDialog, QGridLayout, QLayout, QLineEdit, QWidget
from shiboken6 import isValid

from viewshift.drawing.orbit_camera import OrbitCamera
from viewshift.errors import UserError
from viewshift.evaluation.robustness.changes import CHANGES
from viewshift.evaluation.robustness.result import DEFAULT_CLIPS
from viewshift.export.figure.build import DrawnFigure, draw, draw_training
from viewshift.export.figure.plots.training_plot import run_folders
from viewshift.export.figure.recipe import FigureRecipe, UsedModel
from viewshift.export.figure.request import FigureCache
from viewshift.export.painter import to_bytes
from viewshift.export.settings import (
    OF_DATA_SETS,
    OPTIONS,
    ROWS,
    FigureKind,
    FigureSettings,
    is_plot,
    options_of_others,
)
from viewshift.export.style import PRINT, recoloured
from viewshift.file_names import escaped, printable, unescaped
from viewshift.geometry.schemes import FIXED, title
from viewshift.models.bundled_weights import retrained_note
from viewshift.models.card import bundled
from viewshift.models.references import AUTO
from viewshift.progress import Progress
from viewshift.workspaces.robustness import has_second_model, robustness_options
from viewshift.workspaces.view_state import ViewState
from viewshift_app.export.dialog import ExportDialog
from viewshift_app.export.figure_models import FigureModels
from viewshift_app.state.session import Session
from viewshift_app.widgets.controls import button, check, combo, row

_KINDS: dict[FigureKind, str] = {
    "views": "Views: one posture from several cameras",
    "strip": "Strip: frames over time",
    "camera": "Camera: the real and the virtual ones",
    "flow": "Flow: true above predicted",
    "angles": "Plot: viewpoint's angle by view",
    "confusion": "Plot: confusion",
    "encodings": "Plot: map of the encodings",
    "spread": "Plot: spread over time",
    "error": "Plot: flow error over time",
    "training": "Plot: training curves",
    "robustness": "Plot: robustness",
    "importance": "Plot: joint importance",
}
_OF_WORKSPACE: dict[str, tuple[FigureKind, FigureKind]] = {  # for a view model, and where it shows a flow model
    "agreement": ("spread", "spread"),
    "cameras": ("camera", "camera"),
    "compare": ("strip", "flow"),
    "data set": ("confusion", "encodings"),
    "explanation": ("importance", "importance"),
    "flow error": ("flow", "flow"),
    "robustness": ("robustness", "robustness"),
}
_WIDTHS = {"CVPR, one column": "cvpr", "CVPR, two columns": "cvpr-wide", "NeurIPS": "neurips"}
_INKS = {  # that have a button, whenever the figure is drawn with them
    "left": "Left",
    "right": "Right",
    "middle": "Middle",
    "source": "Source",
    "cross": "Other views",
    **{f"series {number}": str(number) for number in range(1, 5)},
}
_WORDING = {"labels": "Column labels", "row_labels": "Row labels", "headings": "Headings"}
_MOST_FAULTS = 3  # that the line beside the buttons names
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
        kind = recipe.kind if recipe else _kind_of(state)
        values = recipe.settings.model_dump(exclude_defaults=True) if recipe else _seen(state) | _angles(orbit_camera)
        super().__init__(session, parent, "Export a figure", values)
        self.figure: DrawnFigure | None = None
        self._drawn_with = recipe.models if recipe else ()
        self._cache = FigureCache()
        self._recipe = recipe
        self._option_rows: dict[str, QWidget | QLayout] = {}  # the form's rows that only some kinds have

        self.kind = combo("The kind of figure", [(text, kind) for kind, text in _KINDS.items()])
        self.kind.setCurrentIndex(self.kind.findData(kind))
        self.models = FigureModels(session, not recipe and _compares(state), self._drawn_with)
        self.clips = QLineEdit(
            escaped(", ".join(recipe.clips) if recipe else session.clip.name), placeholderText="One that fits"
        )
        self.clips.setAccessibleName("The clips, with commas between")
        self.add_clip = button("Add", "Add the clip that the window shows.", self._add_clip)
        self.add_frame = button("Add", "Add the frame that the window shows.", self._add_frame)
        self.take_angle = button("Window's", "Take the angle of the window's 3D views.", self._take_angle)
        self.copy_caption = button("Copy as caption", "Copy the note's text, for your caption.", self._copy_caption)
        names = dict.fromkeys(name for rows in ROWS.values() for name in rows)
        self.rows = {
            name: check(
                title(name).replace("&", "&&") if name in FIXED else name.capitalize(), "", lambda _: self._tick_rows()
            )
            for name in names
        }
        self.changes = {
            name: check(one.title, one.about, lambda _: self._tick_changes()) for name, one in CHANGES.items()
        }
        self.inks = {
            ink: button(text, "Choose this colour.", partial(self._ask_colour, ink)) for ink, text in _INKS.items()
        }
        self._rows_grid = QGridLayout()
        self._fill_form()
        self._show_inks(("left", "right", "middle"))
        self._show_fields("strip", FigureSettings())  # whose form is the widest

        self.kind.activated.connect(self._change_kind)
        self.clips.textChanged.connect(self._change_clips)
        self.fields["frames"].textChanged.connect(self._change_clips)
        self.models.changed.connect(self._change_models)
        self._followed = self.models.chosen()
        session.view_state_changed.connect(self._follow)
        session.data_changed.connect(self.close)
        self.ready(660)

    def redraw(self) -> None:
        kind = self.kind.currentData()
        catalogue = self.session.catalogue
        self.models.show_for(kind)
        models = self._followed = self.models.chosen()
        runs = list(self.models.runs)
        cache = self._cache
        frames = self._recipe.frames if self._recipe else ()
        self.save_button.setEnabled(False)
        of_other_kinds = options_of_others(kind)
        try:
            settings = FigureSettings.of(
                **{name: value for name, value in self.values.items() if name not in of_other_kinds}
            )
            self._show_fields(kind, settings)
        except UserError as error:
            self.refuse(str(error))
            return
        if kind == "training" and not runs:
            self.refuse("No run is chosen. Tick one under Runs, train one, or open a run's folder.")
            return
        typed = "" if kind in OF_DATA_SETS else self.clips.text()
        names = [unescaped(name.strip()) for name in typed.split(",") if name.strip()]

        def work(progress: Progress) -> Iterator[tuple[DrawnFigure, QImage]]:
            cache.progress = progress
            if kind == "training":
                figure = draw_training(run_folders(runs), settings)
            else:
                figure = draw(kind, catalogue, [catalogue[name] for name in names], models, settings, frames, cache)
            dpi = 72 * _PIXELS / max(figure.page.width, figure.page.height)
            yield figure, QImage.fromData(to_bytes(figure.page, "png", dpi))

        def tell(what: str, done: int, total: int) -> None:
            if what:
                self.say(f"{what}… {done} of {total}" if total > 1 else f"{what}…")

        self.say("Drawing…")
        self.session.jobs.start(self.queue, work, self._drawn, self.refuse, tell)

    def save(self) -> None:
        figure = self.figure
        if figure is None:
            return
        kind = figure.recipe.kind
        name = f"{figure.recipe.clips[0]}-{kind}" if "clip" in OPTIONS[kind] else kind
        filters = "PDF (*.pdf);;SVG (*.svg);;PNG (*.png)"
        if figure.numbers:
            filters += ";;Its numbers (*.csv)"
        session = self.session

        def work(path: Path, _: Progress) -> Iterator[str]:
            figure.save(path)
            yield f"Saved {path}"

        def tell(text: str, style: str) -> None:  # the dialog may be closed by then
            if isValid(self):
                self.say(text, style)
            else:
                (session.error if style == "error" else session.status).emit(text)

        if path := self.where(name, filters):
            self.say("Saving…")
            session.jobs.start(
                f"{self.queue} file", partial(work, path), partial(tell, style="muted"), partial(tell, style="error")
            )

    def _fill_form(self) -> None:
        form = self.form
        values = self.values
        form.addRow("Kind", self.kind)
        form.addRow("Compare", self.models)
        self._add_choices_of_data()
        self._add_option("rows", "Rows", self._rows_grid)
        own = {values["width"]: values["width"]} if values.get("width", "cvpr") not in _WIDTHS.values() else {}
        widths = self.choice("width", "The width", {"To suit the kind": None, **_WIDTHS, **own}.items())
        height = self.line("height", "A plot's height, or the most for any other figure, such as 3in", "Height")
        form.addRow("Size", row(widths, height))
        angles = self.line("azimuth", "Degrees round the scene"), self.line("elevation", "Degrees above the floor")
        self._add_option("azimuth", "Angle", row(*angles, self.take_angle))
        form.addRow("Title", self.line("title", "Written at the top"))
        for name, text in {"model_labels": "Model labels", **_WORDING}.items():
            form.addRow(text, self.line(name, text, "first | second | …", _parts, " | ".join(values.get(name, ()))))
        note = self.tick("note", "At the foot", "Says which data and models are shown.", True)
        form.addRow("Note", row(note, self.copy_caption, None))
        form.addRow("Type", self.choice("font", "The type", [("Serif, as Times", "serif"), ("Sans serif", "sans")]))
        form.addRow("Colours", row(*self.inks.values(), None))
        kinds = [(kind.capitalize(), kind) for kind in ("colour", "depth", "infrared")]
        self._add_option("picture", "Pictures", self.choice("picture", "What the cameras show", kinds))
        overlay = self.tick("overlay", "Skeleton", "Lays it over the pictures.", True)
        self._add_option("overlay", "", row(overlay, self.faces(), None))
        depths = [("Real depth if any", "auto"), ("Rendered depth", "rendered")]
        self._add_option("depth", "Flow from", self.choice("depth", "The depth that the flow comes from", depths))
        clear = self.tick("transparent", "Transparent", "Leaves out the white background.")
        form.addRow("DPI of a PNG", row(self.line("dpi", "Dots per inch", "300"), clear))

    def _add_choices_of_data(self) -> None:
        """Add the rows that choose the clips, the frames and the measures."""
        values = self.values
        frames = self.line(
            "frames", "Frames, counted from 1", "", _words, ", ".join(map(str, values.get("frames", ())))
        )
        self._add_option("clip", "Clips", row(self.clips, self.add_clip))
        self._add_option("frames", "Frames", row(frames, self.add_frame))
        where = self.line("where", "A filter, such as camera=2", "All clips")
        unseen = self.tick("unseen", "Unseen only", "Leaves out the clips that a model was trained on.")
        self._add_option("where", "Filter", row(where, unseen))
        groups = [("Action", "action"), ("View", "view")]
        self._add_option("by", "Colour by", self.choice("by", "What colours the points", groups))
        metrics = self.line("metrics", "The metrics", "loss, accuracy", _words, ", ".join(values.get("metrics", ())))
        self._add_option("metrics", "Metrics", metrics)
        grid = QGridLayout()
        for place, box in enumerate(self.changes.values()):
            grid.addWidget(box, *divmod(place, 2))
        self._add_option("changes", "Changes", grid)
        sample = self.line("clips", "The number of clips in the sample, or all", str(DEFAULT_CLIPS))
        self._add_option(
            "clips", "Sample", row(sample, self.line("protocol", "The split, or all", "The model's split"))
        )
        self._add_option("explained", "Class", self.line("explained", "The class to explain", "The clip's label"))

    def _add_option(self, option: str, label: str, field: QWidget | QLayout) -> None:
        """Add a row that is shown for the kinds of figure that take that option."""
        self.form.addRow(label, field)
        self._option_rows[option] = field

    def _show_fields(self, kind: FigureKind, settings: FigureSettings) -> None:
        """Show only the rows and fields that this kind of figure has."""
        for option, field in self._option_rows.items():
            self.form.setRowVisible(field, option in OPTIONS[kind])
        shown = settings.rows_of(kind, len(self.models.chosen()))
        offered = ROWS.get(kind, ())
        for name, box in self.rows.items():
            self._rows_grid.removeWidget(box)
            if name in offered:
                self._rows_grid.addWidget(box, *divmod(offered.index(name), 2))
            box.setChecked(name in shown)
            box.setVisible(name in offered)
        for change, box in self.changes.items():
            box.setChecked(change in (settings.changes or CHANGES))
        for name, of_plot in (("labels", "x labels"), ("row_labels", "y labels")):
            label = self.form.labelForField(self.fields[name])
            label.setProperty("text", of_plot if is_plot(kind) else _WORDING[name])

    def _show_inks(self, used: Collection[str]) -> None:
        inks = recoloured(PRINT, self.values.get("colours", {}))
        swatch = QPixmap(12, 12)
        for ink, chooser in self.inks.items():
            swatch.fill(QColor(*inks[ink]))
            chooser.setIcon(QIcon(swatch.copy()))
            chooser.setVisible(ink in used)

    def _drawn(self, answer: tuple[DrawnFigure, QImage]) -> None:
        self.figure, image = answer
        page = self.figure.page
        recipe = self.figure.recipe
        self.preview.show_image(image)
        self.save_button.setEnabled(True)
        self._show_inks(self.figure.inks)
        if recipe.frames:
            frames = [own[0] for own in recipe.frames] if recipe.kind == "views" else recipe.frames[0]
            self.fields["frames"].setPlaceholderText(", ".join(map(str, frames)))
        for name, angle in _angles(recipe.eye).items():
            self.fields[name].setPlaceholderText(f"{angle:g}")
        size = f"{page.width / 72:.2f} × {page.height / 72:.2f} inches."
        self.say(f"{size} Its first model is the one that the window shows." if recipe.models else size)
        if self._drawn_with and recipe.models and recipe.models != self._drawn_with:
            self.fail(_other_models_note(self._drawn_with, recipe.models))
        if faults := self.figure.faults:
            more = [f"and {len(faults) - _MOST_FAULTS} more"] if len(faults) > _MOST_FAULTS else []
            self.fail("; ".join([*faults[:_MOST_FAULTS], *more]))

    def _follow(self) -> None:
        if self.models.chosen() != self._followed:
            self._followed = self.models.chosen()
            self.touch()

    def _change_kind(self) -> None:
        for name in ("frames", "height", *_WORDING):  # they were meant for other columns and rows
            self.fields[name].clear()
        self._recipe = None
        self._drawn_with = ()
        self.models.show_for(self.kind.currentData())
        self.put(rows=None)

    def _change_models(self) -> None:
        self._drawn_with = ()
        self.touch()

    def _change_clips(self) -> None:
        self._recipe = None  # its frames were picked for other clips, or are overruled
        self.touch()

    def _copy_caption(self) -> None:
        if self.figure:
            QGuiApplication.clipboard().setText(printable(self.figure.recipe.caption))
            self.say("The note's text is on the clipboard.")

    def _tick_changes(self) -> None:
        self.put(changes=[name for name, box in self.changes.items() if box.isChecked()] or None)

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


def _kind_of(state: ViewState) -> FigureKind:
    """Choose the kind of figure that is nearest to what the workspace shows."""
    of_view_model, of_flow_model = _OF_WORKSPACE.get(state.workspace, ("views", "views"))
    if of_view_model == "confusion" and state.view_model in (AUTO, *bundled(), *FIXED):
        of_view_model = "angles"  # those seldom have the data's classes
    return of_flow_model if state.subject == "flow" else of_view_model


def _compares(state: ViewState) -> bool:
    """Tell whether the workspace shows a model B beside A."""
    return state.workspace == "compare" or (state.workspace == "robustness" and has_second_model(state))


def _seen(state: ViewState) -> dict[str, Any]:
    """Give the settings with which a figure shows what the window does."""
    robustness = robustness_options(state)
    seen = {
        "picture": state.kind,
        "depth": state.depth,
        "overlay": state.overlay,
        "by": state.colour_by,
        "unseen": state.unseen_only,
        "clips": robustness.clips or "all",
        "protocol": robustness.protocol,
        "explained": state.explained or None,
    }
    return {name: value for name, value in seen.items() if value is not None}


def _other_models_note(then: Sequence[UsedModel], now: Sequence[UsedModel]) -> str:
    """Say how the models of a figure that is drawn again differ from those that it had."""
    changed = [(old, new) for old, new in zip(then, now, strict=False) if old != new]
    if len(then) == len(now) and all(old.bundled and new.bundled and old.name == new.name for old, new in changed):
        return retrained_note([new.name for _, new in changed], "figure")
    theirs = ", ".join(f"{model.name} {model.hash}".rstrip() for model in then)
    return f"This is drawn with {', '.join(model.name for model in now)}, not with the figure's {theirs}."


def _angles(orbit_camera: OrbitCamera | None) -> dict[str, float]:
    if orbit_camera is None:
        return {}
    return {"azimuth": round(orbit_camera.azimuth, 1), "elevation": round(orbit_camera.elevation, 1)}


def _words(text: str) -> Sequence[str]:
    return text.replace(",", " ").split()


def _parts(text: str) -> Sequence[str]:
    return [part.strip() for part in text.split("|")]


def _append(field: QLineEdit, word: str) -> None:
    words = [part.strip() for part in field.text().split(",") if part.strip()]
    field.setText(", ".join(dict.fromkeys([*words, word])))
