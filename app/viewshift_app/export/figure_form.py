"""The fields in which a figure's settings are chosen."""

from collections.abc import Collection, Sequence
from functools import partial

from PySide6.QtGui import QColor, QIcon, QPixmap
from PySide6.QtWidgets import QColorDialog, QGridLayout, QLayout, QLineEdit, QWidget

from viewshift.drawing.orbit_camera import OrbitCamera
from viewshift.evaluation.robustness.changes import CHANGES
from viewshift.evaluation.robustness.result import DEFAULT_CLIPS
from viewshift.export.figure.recipe import FigureRecipe
from viewshift.export.settings import (
    OPTIONS,
    ROWS,
    FigureKind,
    FigureSettings,
    is_plot,
)
from viewshift.export.style import PRINT, recoloured
from viewshift.file_names import escaped
from viewshift.geometry.schemes import FIXED, title
from viewshift_app.export.dialog import ExportDialog
from viewshift_app.export.figure_defaults import angle_settings, compares_two, nearest_kind, settings_of_view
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
_WIDTHS = {"CVPR, one column": "cvpr", "CVPR, two columns": "cvpr-wide", "NeurIPS": "neurips"}
_INKS = {  # that have a button, whenever the figure is drawn with them
    "left": "Left",
    "right": "Right",
    "middle": "Middle",
    "source": "Source",
    "cross": "Other views",
    **{f"series {number}": str(number) for number in range(1, 5)},
}
WORDING = {"labels": "Column labels", "row_labels": "Row labels", "headings": "Headings"}


class FigureForm(ExportDialog):
    """The form of a figure's settings, filled from a recipe or else from the window. A subclass draws and saves."""

    def __init__(
        self, session: Session, parent: QWidget, orbit_camera: OrbitCamera | None, recipe: FigureRecipe | None
    ) -> None:
        assert session.clip
        state = session.view_state
        kind = recipe.kind if recipe else nearest_kind(state)
        values = (
            recipe.settings.model_dump(exclude_defaults=True)
            if recipe
            else settings_of_view(state) | angle_settings(orbit_camera)
        )
        super().__init__(session, parent, "Export a figure", values)
        self._option_rows: dict[str, QWidget | QLayout] = {}  # the form's rows that only some kinds have

        self.kind = combo("The kind of figure", [(text, kind) for kind, text in _KINDS.items()])
        self.kind.setCurrentIndex(self.kind.findData(kind))
        self.models = FigureModels(session, not recipe and compares_two(state), recipe.models if recipe else ())
        self.clips = QLineEdit(
            escaped(", ".join(recipe.clips) if recipe else session.clip.name), placeholderText="One that fits"
        )
        self.clips.setAccessibleName("The clips, with commas between")
        self.add_clip = button("Add", "Add the clip that the window shows.", self._add_clip)
        self.add_frame = button("Add", "Add the frame that the window shows.", self._add_frame)
        self.take_angle = button("Window's", "Take the angle of the window's 3D views.", self._take_angle)
        self.copy_caption = button("Copy as caption", "Copy the note's text, for your caption.", self.copy_note)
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
        self.show_inks(("left", "right", "middle"))
        self.show_fields("strip", FigureSettings())  # whose form is the widest

    def copy_note(self) -> None:
        """Put the text of the figure's note on the clipboard."""
        raise NotImplementedError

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
        for name, text in {"model_labels": "Model labels", **WORDING}.items():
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

    def show_fields(self, kind: FigureKind, settings: FigureSettings) -> None:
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
            label.setProperty("text", of_plot if is_plot(kind) else WORDING[name])

    def show_inks(self, used: Collection[str]) -> None:
        """Show a button in its colour for each of these inks, and hide the others."""
        inks = recoloured(PRINT, self.values.get("colours", {}))
        swatch = QPixmap(12, 12)
        for ink, chooser in self.inks.items():
            swatch.fill(QColor(*inks[ink]))
            chooser.setIcon(QIcon(swatch.copy()))
            chooser.setVisible(ink in used)

    def _tick_changes(self) -> None:
        self.put(changes=[name for name, box in self.changes.items() if box.isChecked()] or None)

    def _tick_rows(self) -> None:
        offered = ROWS.get(self.kind.currentData(), ())  # the last kind's boxes stay until the next preview
        ticked = [name for name in offered if self.rows[name].isChecked()]
        self.put(rows=ticked or None)

    def _add_clip(self) -> None:
        if clip := self.session.clip:
            _append(self.clips, escaped(clip.name))

    def _add_frame(self) -> None:
        _append(self.fields["frames"], str(self.session.playback.frame + 1))

    def _take_angle(self) -> None:
        angles = angle_settings(self.session.orbit_camera)
        for name in ("azimuth", "elevation"):
            self.fields[name].setText(str(angles.get(name, "")))

    def _ask_colour(self, ink: str) -> None:
        colours = self.values.get("colours", {})
        colour = QColorDialog.getColor(QColor(*recoloured(PRINT, colours)[ink]), self)
        if colour.isValid():
            self.put(colours=colours | {ink: colour.name()})


def _words(text: str) -> Sequence[str]:
    return text.replace(",", " ").split()


def _parts(text: str) -> Sequence[str]:
    return [part.strip() for part in text.split("|")]


def _append(field: QLineEdit, word: str) -> None:
    words = [part.strip() for part in field.text().split(",") if part.strip()]
    field.setText(", ".join(dict.fromkeys([*words, word])))
