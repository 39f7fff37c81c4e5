"""A figure for a paper, with a live preview."""

from collections import ChainMap
from collections.abc import Hashable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtGui import QColor, QGuiApplication, QIcon, QImage, QPixmap
from PySide6.QtWidgets import QColorDialog, QLineEdit, QWidget
from shiboken6 import isValid

from viewshift.data.selection import Filter
from viewshift.drawing.orbit_camera import OrbitCamera
from viewshift.errors import UserError
from viewshift.export.figure.build import DrawnFigure, draw, draw_runs
from viewshift.export.figure.kinds import KINDS, FigureKind
from viewshift.export.figure.plots.training_plot import run_folders
from viewshift.export.figure.request import Memo
from viewshift.export.figure.settings import MOST_TILES, FigureSettings
from viewshift.export.painter import to_bytes
from viewshift.export.recipe import FigureRecipe, UsedModel
from viewshift.export.style import PRINT, recoloured
from viewshift.file_names import escaped, printable, unescaped
from viewshift.geometry.schemes import FIXED, title
from viewshift.models.bundled import retrained_note
from viewshift.progress import Progress
from viewshift.workspaces.robustness import has_second_model, robustness_options
from viewshift.workspaces.view_state import ViewState
from viewshift_app.export.dialog import CheckGrid, ExportDialog
from viewshift_app.export.figure_models import FigureModels
from viewshift_app.state.session import Session
from viewshift_app.widgets.controls import button, combo, row

_OPTIONS = FigureSettings.options()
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
        """The form is filled from the `recipe`, or else from the window."""
        assert session.clip
        state = session.view_state
        if recipe:
            kind = KINDS[recipe.kind]
            values = recipe.settings.model_dump(exclude_defaults=True)
        else:
            kind = next((one for one in KINDS.values() if one.suits(state)), KINDS["views"])
            values = _settings_of_view(state) | _angle_settings(orbit_camera)
        super().__init__(session, parent, "Export a figure", values)
        self.figure: DrawnFigure | None = None
        self._drawn_with = recipe.models if recipe else ()
        self._memo: ChainMap[Hashable, Any] = ChainMap()
        self._recipe = recipe

        self.kind = combo("The kind of figure", [(one.title, name) for name, one in KINDS.items()])
        self.kind.setCurrentIndex(self.kind.findData(kind.name))
        self.models = FigureModels(session, not recipe and _compares_two(state), recipe.models if recipe else ())
        self.clips = QLineEdit(
            escaped(", ".join(recipe.clips) if recipe else session.clip.name), placeholderText="One that fits"
        )
        self.clips.setAccessibleName("The clips, with commas between")
        self.add_clip = button("Add", "Add the clip that the window shows.", self._add_clip)
        self.add_frame = button("Add", "Add the frame that the window shows.", self._add_frame)
        self.take_angle = button("Window's", "Take the angle of the window's 3D views.", self._take_angle)
        self.copy_caption = button("Copy as caption", "Copy the note's text, for your caption.", self._copy_note)
        self.rows = CheckGrid(
            {name: title(name) if name in FIXED else name.capitalize() for one in KINDS.values() for name in one.rows},
            lambda ticked: self.put(rows=ticked or None),
        )
        self.colour_buttons = {
            colour_name: button(
                colour_name.removeprefix("series ").capitalize(),
                "Choose this colour.",
                partial(self._ask_colour, colour_name),
            )
            for colour_name in dict.fromkeys(colour_name for one in KINDS.values() for colour_name in one.colour_names)
        }
        colours = QWidget()
        swatches = row(*self.colour_buttons.values(), None)
        swatches.setContentsMargins(0, 0, 0, 0)
        colours.setLayout(swatches)
        self._clips_row = row(self.clips, self.add_clip)
        self.form.addRow("Kind", self.kind)
        self.form.addRow("Compare", self.models)
        self.form.addRow("Clips", self._clips_row)
        self.fields |= {"rows": self.rows, "colours": colours}
        self.add_options(_OPTIONS, {"frames": self.add_frame, "elevation": self.take_angle, "note": self.copy_caption})
        self._show_fields(
            max(KINDS.values(), key=lambda one: len(one.colour_names)), FigureSettings()
        )  # the widest form

        self.kind.activated.connect(self._change_kind)
        self.clips.textChanged.connect(self._change_clips)
        self.fields["frames"].textChanged.connect(self._change_clips)
        self.models.changed.connect(self._change_models)
        self._followed = self.models.chosen()
        session.view_state_changed.connect(self._follow)
        session.data_changed.connect(self.close)
        self.ready(660)

    def redraw(self) -> None:
        kind = KINDS[self.kind.currentData()]
        catalogue = self.session.catalogue
        self.models.show_for(kind)
        models = self._followed = self.models.chosen()
        runs = list(self.models.runs)
        # What this drawing uses goes into the front map, and only that is kept once it is done.
        memo = self._memo = self._memo.new_child()
        frames = self._recipe.frames if self._recipe else ()
        self.save_button.setEnabled(False)
        try:
            # Only the rows and the width decide which options apply. A hidden field must not stop the preview.
            shape = FigureSettings.of(rows=self.values.get("rows", ()), width=self.values.get("width"))
            features = self._show_fields(kind, shape)
            settings = FigureSettings.of(
                **{name: value for name, value in self.values.items() if _OPTIONS[name].applies(features)}
            )
        except UserError as error:
            self.refuse(str(error))
            return
        if kind.source == "runs" and not runs:
            self.refuse("No run is chosen. Tick one under Runs, train one, or open a run's folder.")
            return
        typed = self.clips.text() if kind.source == "clips" else ""
        names = [unescaped(name.strip()) for name in typed.split(",") if name.strip()]

        def work(progress: Progress) -> Iterator[tuple[DrawnFigure, QImage]]:
            if kind.source == "runs":
                figure = draw_runs(kind.name, run_folders(runs), settings)
            else:
                clips = [catalogue[name] for name in names]
                figure = draw(kind.name, catalogue, clips, models, settings, frames, progress, memo)
            dpi = 72 * _PIXELS / max(figure.page.width, figure.page.height)
            yield figure, QImage.fromData(to_bytes(figure.page, "png", dpi))

        def tell(what: str, done: int, total: int) -> None:
            if what:
                self.say(f"{what}… {done} of {total}" if total > 1 else f"{what}…")

        self.say("Drawing…")
        self.session.jobs.start(self.queue, work, partial(self._drawn, memo.maps[0]), self.refuse, tell)

    def save(self) -> None:
        figure = self.figure
        if figure is None:
            return
        kind = figure.recipe.kind
        name = f"{figure.recipe.clips[0]}-{kind}" if KINDS[kind].source == "clips" else kind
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

    def _drawn(self, memo: Memo, answer: tuple[DrawnFigure, QImage]) -> None:
        self._memo = ChainMap(memo)
        self.figure, image = answer
        page = self.figure.page
        recipe = self.figure.recipe
        self.preview.show_image(image)
        self.save_button.setEnabled(True)
        if recipe.frames:
            frames = [own[0] for own in recipe.frames] if len(recipe.frames[0]) == 1 else recipe.frames[0]
            self.fields["frames"].setPlaceholderText(", ".join(map(str, frames)))
        for name, angle in _angle_settings(recipe.eye).items():
            self.fields[name].setPlaceholderText(f"{angle:g}")
        size = f"{page.width / 72:.2f} × {page.height / 72:.2f} inches."
        self.say(f"{size} Its first model is the one that the window shows." if recipe.models else size)
        if self._drawn_with and recipe.models and recipe.models != self._drawn_with:
            self.fail(_other_models_note(self._drawn_with, recipe.models))
        if faults := self.figure.faults:
            more = [f"and {len(faults) - _MOST_FAULTS} more"] if len(faults) > _MOST_FAULTS else []
            self.fail("; ".join([*faults[:_MOST_FAULTS], *more]))

    def _show_fields(self, kind: FigureKind, settings: FigureSettings) -> set[str]:
        """Show only the fields that apply to this figure, and give its features."""
        features = kind.features_with(settings, "png")
        self.show_options(features)
        self.form.setRowVisible(self._clips_row, kind.source == "clips")
        self.rows.offer(kind.rows, kind.shown_rows(settings, len(self.models.chosen())))
        palette = recoloured(PRINT, self.values.get("colours", {}))
        swatch = QPixmap(12, 12)
        for colour_name, chooser in self.colour_buttons.items():
            swatch.fill(QColor(*palette[colour_name]))
            chooser.setIcon(QIcon(swatch.copy()))
            chooser.setVisible(colour_name in kind.colour_names)
        self.form.setRowVisible(self.option_rows["colours"], bool(kind.colour_names))
        return features

    def _follow(self) -> None:
        if self.models.chosen() != self._followed:
            self._followed = self.models.chosen()
            self.touch()

    def _change_kind(self) -> None:
        for name in (
            "frames",
            "height",
            "labels",
            "row_labels",
            "headings",
        ):  # they were meant for other columns and rows
            self.fields[name].clear()
        self._recipe = None
        self._drawn_with = ()
        kind = KINDS[self.kind.currentData()]
        self.models.show_for(kind)
        self._show_fields(kind, FigureSettings())
        self.put(rows=None)

    def _change_models(self) -> None:
        self._drawn_with = ()
        self.touch()

    def _change_clips(self) -> None:
        self._recipe = None  # its frames were picked for other clips, or are overruled
        self.touch()

    def _add_clip(self) -> None:
        if clip := self.session.clip:
            _append(self.clips, escaped(clip.name))

    def _add_frame(self) -> None:
        _append(self.fields["frames"], str(self.session.playback.frame + 1))

    def _take_angle(self) -> None:
        angles = _angle_settings(self.session.orbit_camera)
        for name in ("azimuth", "elevation"):
            self.fields[name].setText(str(angles.get(name, "")))

    def _ask_colour(self, colour_name: str) -> None:
        colours = self.values.get("colours", {})
        colour = QColorDialog.getColor(QColor(*recoloured(PRINT, colours)[colour_name]), self)
        if colour.isValid():
            self.put(colours=colours | {colour_name: colour.name()})

    def _copy_note(self) -> None:
        if self.figure:
            QGuiApplication.clipboard().setText(printable(self.figure.recipe.caption))
            self.say("The note's text is on the clipboard.")


def _compares_two(state: ViewState) -> bool:
    """Tell whether the workspace shows a model B beside A."""
    return state.workspace == "compare" or (state.workspace == "robustness" and has_second_model(state))


def _settings_of_view(state: ViewState) -> dict[str, Any]:
    """Give the settings with which a figure shows what the window does."""
    robustness = robustness_options(state)
    seen = {name: getattr(state, option.window) for name, option in _OPTIONS.items() if option.window}
    seen |= {"clips": robustness.clips or "all", "protocol": robustness.protocol}
    if state.workspace == "grid" and state.selection:
        seen |= {"where": str(Filter(clips=state.selection[:MOST_TILES])), "title": state.selection_name[:200]}
    return {name: value for name, value in seen.items() if value not in (None, "")}


def _angle_settings(orbit_camera: OrbitCamera | None) -> dict[str, float]:
    """Give the settings with which a figure looks from where an orbit camera does."""
    if orbit_camera is None:
        return {}
    return {"azimuth": round(orbit_camera.azimuth, 1), "elevation": round(orbit_camera.elevation, 1)}


def _append(field: QLineEdit, word: str) -> None:
    words = [part.strip() for part in field.text().split(",") if part.strip()]
    field.setText(", ".join(dict.fromkeys([*words, word])))


def _other_models_note(then: Sequence[UsedModel], now: Sequence[UsedModel]) -> str:
    """Say how the models of a figure that is drawn again differ from those that it had."""
    changed = [(old, new) for old, new in zip(then, now, strict=False) if old != new]
    if len(then) == len(now) and all(old.bundled and new.bundled and old.name == new.name for old, new in changed):
        return retrained_note([new.name for _, new in changed], "figure")
    theirs = ", ".join(f"{model.name} {model.hash}".rstrip() for model in then)
    return f"This is drawn with {', '.join(model.name for model in now)}, not with the figure's {theirs}."
