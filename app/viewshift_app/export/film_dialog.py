"""A workspace as a film, with progress and a way to cancel."""

from collections.abc import Iterator

from PySide6.QtGui import QImage
from PySide6.QtWidgets import QProgressBar, QWidget

from viewshift.errors import UserError
from viewshift.export.video.film import Film, write_film
from viewshift.export.video.settings import FILM_SIZES, FilmSettings
from viewshift.panels.contents import Scene3D
from viewshift.panels.sheets import Sheet, can_fly
from viewshift.progress import Progress
from viewshift_app import theme
from viewshift_app.export.dialog import ExportDialog
from viewshift_app.state.session import Session
from viewshift_app.widgets.controls import button

_PIXELS = 1280  # along the preview's longer side
_ORBITS = [("None", None), ("Quarter turn", 90), ("Half turn", 180), ("Whole turn", 360)]


class FilmDialog(ExportDialog):
    """The dialog that exports a film of a sheet of panels, as an MP4 or a GIF."""

    def __init__(self, session: Session, sheet: Sheet, parent: QWidget) -> None:
        super().__init__(session, parent, "Export a film", {"theme": theme.name})
        self._sheet = sheet
        self._frame = min(session.playback.frame, max(len(sheet) - 1, 0))
        self._name = session.clip.name if session.clip else "film"
        self.bar = QProgressBar(format="%v of %m frames")
        self.cancel_button = button("Cancel", "Stop, and leave no file.", self._cancel)
        self.foot.insertWidget(1, self.bar, 1)
        self.foot.insertWidget(2, self.cancel_button)

        form = self.form
        sizes = "1920x1080; a GIF, 960x540"
        form.addRow(
            "Size",
            self.line("size", "Width x height, in pixels", sizes, lambda t: t.lower().replace("×", "x").split("x")),
        )
        form.addRow("Frames a second", self.line("fps", "Fewer is slow motion", f"{sheet.fps:g}"))
        form.addRow("Title", self.line("title", "Written at the top; a space leaves it out", sheet.title))
        form.addRow("Theme", self.choice("theme", "The theme", [("Dark", "dark"), ("Light", "light")]))
        form.addRow("Orbit", self.choice("orbit", "How far the 3D views turn over the film", _ORBITS))
        form.addRow("", self.tick("flight", "Fly to the learned camera", "Needs the workspace that shows the cameras."))
        form.addRow("", self.faces())
        self.fields["orbit"].setEnabled(any(isinstance(cell.panel, Scene3D) for cell in sheet.cells))
        self.fields["flight"].setEnabled(any(can_fly(cell.panel) for cell in sheet.cells))
        self._writing(False)
        self.ready(560)

    def redraw(self) -> None:
        sheet = self._sheet
        frame = self._frame
        try:
            settings = FilmSettings.of(**self.values)
        except UserError as error:
            self.refuse(str(error))
            return

        def work(_: Progress) -> Iterator[QImage]:
            size = settings.size or FILM_SIZES[".mp4"]
            width, height = (max(round(side * _PIXELS / max(size)), 1) for side in size)
            pixels = Film(sheet, (width, height), settings).frame(frame)
            yield QImage(pixels.data, width, height, QImage.Format.Format_RGBX8888).copy()

        def drawn(image: QImage) -> None:
            self.preview.show_image(image)
            self.save_button.setEnabled(True)
            self.say(f"{len(sheet)} frames, {len(sheet) / (settings.fps or sheet.fps):.1f} seconds.")

        self.session.jobs.start(self.queue, work, drawn, self.refuse)

    def save(self) -> None:
        path = self.where(self._name, "MP4 (*.mp4);;GIF (*.gif)")
        if path is None:
            return
        sheet = self._sheet
        settings = FilmSettings.of(**self.values)

        def done(size: tuple[int, int]) -> None:
            self._writing(False)
            self.say(f"Saved {path}: {len(sheet)} frames at {size[0]}x{size[1]}")

        def failed(text: str) -> None:
            self._writing(False)
            self.fail(text)

        def work(progress: Progress) -> Iterator[tuple[int, int]]:
            yield write_film(sheet, path, settings, progress)

        def tell(what: str, frame: int, frames: int) -> None:
            self.say(f"{what}…")
            self.bar.setValue(frame)

        self._writing(True)
        self.session.jobs.start(self.queue, work, done, failed, tell)

    def _cancel(self) -> None:
        self.session.jobs.cancel(self.queue)
        self._writing(False)
        self.say("Cancelled.")

    def _writing(self, writing: bool) -> None:
        self.bar.setRange(0, len(self._sheet))
        self.bar.setValue(0)
        for widget in (self.bar, self.cancel_button):
            widget.setVisible(writing)
        for other in (self.save_button, self.close_button):
            other.setVisible(not writing)
        self.side.setEnabled(not writing)
