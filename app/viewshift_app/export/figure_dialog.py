"""A figure for a paper, with a live preview."""

from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtGui import QGuiApplication, QImage
from PySide6.QtWidgets import QWidget
from shiboken6 import isValid

from viewshift.drawing.orbit_camera import OrbitCamera
from viewshift.errors import UserError
from viewshift.export.figure.build import DrawnFigure, draw, draw_training
from viewshift.export.figure.plots.training_plot import run_folders
from viewshift.export.figure.recipe import FigureRecipe, UsedModel
from viewshift.export.figure.request import FigureCache
from viewshift.export.painter import to_bytes
from viewshift.export.settings import (
    OF_DATA_SETS,
    OPTIONS,
    FigureSettings,
    options_of_others,
)
from viewshift.file_names import printable, unescaped
from viewshift.models.bundled_weights import retrained_note
from viewshift.progress import Progress
from viewshift_app.export.figure_defaults import angle_settings
from viewshift_app.export.figure_form import WORDING, FigureForm
from viewshift_app.state.session import Session

_MOST_FAULTS = 3  # that the line beside the buttons names
_PIXELS = 1500  # along the preview's longer side


class FigureDialog(FigureForm):
    """The dialog that exports a figure. It draws with the models that the window shows, even as they change."""

    def __init__(
        self,
        session: Session,
        parent: QWidget,
        orbit_camera: OrbitCamera | None = None,
        recipe: FigureRecipe | None = None,
    ) -> None:
        super().__init__(session, parent, orbit_camera, recipe)
        self.figure: DrawnFigure | None = None
        self._drawn_with = recipe.models if recipe else ()
        self._cache = FigureCache()
        self._recipe = recipe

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
            self.show_fields(kind, settings)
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

    def _drawn(self, answer: tuple[DrawnFigure, QImage]) -> None:
        self.figure, image = answer
        page = self.figure.page
        recipe = self.figure.recipe
        self.preview.show_image(image)
        self.save_button.setEnabled(True)
        self.show_inks(self.figure.inks)
        if recipe.frames:
            frames = [own[0] for own in recipe.frames] if recipe.kind == "views" else recipe.frames[0]
            self.fields["frames"].setPlaceholderText(", ".join(map(str, frames)))
        for name, angle in angle_settings(recipe.eye).items():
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
        for name in ("frames", "height", *WORDING):  # they were meant for other columns and rows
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

    def copy_note(self) -> None:
        if self.figure:
            QGuiApplication.clipboard().setText(printable(self.figure.recipe.caption))
            self.say("The note's text is on the clipboard.")


def _other_models_note(then: Sequence[UsedModel], now: Sequence[UsedModel]) -> str:
    """Say how the models of a figure that is drawn again differ from those that it had."""
    changed = [(old, new) for old, new in zip(then, now, strict=False) if old != new]
    if len(then) == len(now) and all(old.bundled and new.bundled and old.name == new.name for old, new in changed):
        return retrained_note([new.name for _, new in changed], "figure")
    theirs = ", ".join(f"{model.name} {model.hash}".rstrip() for model in then)
    return f"This is drawn with {', '.join(model.name for model in now)}, not with the figure's {theirs}."
