"""What the dialogs for a film and for a talk share: a file that takes long to write, and can be cancelled."""

from collections.abc import Callable, Iterator

from PySide6.QtGui import QImage
from PySide6.QtWidgets import QProgressBar, QWidget

from viewshift.errors import UserError
from viewshift.export.video.settings import FilmSettings
from viewshift.export.video.shots import FilmShot
from viewshift.progress import Progress
from viewshift_app import theme
from viewshift_app.export.dialog import ExportDialog
from viewshift_app.state.session import Session
from viewshift_app.widgets.controls import button

_PIXELS = 1280  # along the preview's longer side


class WritingDialog(ExportDialog):
    """An export dialog whose values are a film's settings. While it writes, it shows progress and Cancel."""

    def __init__(self, session: Session, parent: QWidget, title: str) -> None:
        super().__init__(session, parent, title, {"theme": theme.name})
        self.bar = QProgressBar(format="%v of %m")
        self.cancel_button = button("Cancel", "Stop, and leave no file.", self._cancel)
        self.foot.insertWidget(1, self.bar, 1)
        self.foot.insertWidget(2, self.cancel_button)
        self._show_writing(False)

    def settings(self) -> FilmSettings | None:
        """Read the form, or say what is wrong with it and give None."""
        try:
            return FilmSettings.of(**self.values)
        except UserError as error:
            self.refuse(str(error))
            return None

    def draw_preview(
        self, settings: FilmSettings, find: Callable[[Progress], tuple[FilmShot, str]], share: float
    ) -> None:
        """Show a shot at its `start`, when that share of it is over. A worker calls `find` for it and a message."""

        def work(progress: Progress) -> Iterator[tuple[QImage, str]]:
            shot, line = find(progress)
            size = settings.size_for(".mp4")
            width, height = (max(round(side * _PIXELS / max(size)), 1) for side in size)
            pixels = shot.film((width, height), settings).frame(shot.start, share)
            yield QImage(pixels.data, width, height, QImage.Format.Format_RGBX8888).copy(), line

        def drawn(result: tuple[QImage, str]) -> None:
            self.preview.show_image(result[0])
            self.save_button.setEnabled(True)
            self.say(result[1])

        self.session.jobs.start(self.queue, work, drawn, self.refuse)

    def write(self, work: Callable[[Progress], str]) -> None:
        """Write the file in a worker, and then say what `work` gives."""

        def done(text: str) -> None:
            self._show_writing(False)
            self.say(text)

        def failed(text: str) -> None:
            self._show_writing(False)
            self.fail(text)

        def tell(what: str, step: int, steps: int) -> None:
            self.say(f"{what}…")
            self.bar.setRange(0, steps)
            self.bar.setValue(step)

        self.timer.stop()
        self._show_writing(True)
        self.session.jobs.start(self.queue, lambda progress: [work(progress)], done, failed, tell)

    def _cancel(self) -> None:
        self.session.jobs.cancel(self.queue)
        self._show_writing(False)
        self.say("Cancelled.")

    def _show_writing(self, writing: bool) -> None:
        self.bar.reset()
        for widget in (self.bar, self.cancel_button):
            widget.setVisible(writing)
        for other in (self.save_button, self.close_button):
            other.setVisible(not writing)
        self.side.setEnabled(not writing)
