"""The dialog for a film of one workspace and clip, or of several after one another."""

from dataclasses import replace

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QLineEdit, QListWidget, QWidget

from viewshift.export.options import PAGE, PICTURES, VIEWS_3D
from viewshift.export.video.settings import FilmSettings
from viewshift.export.video.shots import FilmShot, clip_shot, write_film
from viewshift.file_names import printable
from viewshift.panels.contents import Scene3D
from viewshift.panels.sheets import Sheet, can_fly
from viewshift.progress import Progress
from viewshift_app.export.writing_dialog import WritingDialog
from viewshift_app.state.session import Session
from viewshift_app.widgets.controls import button, row

_ADD = "Leave this dialog open, choose another clip or workspace in the window, and add it as the next shot."


class FilmDialog(WritingDialog):
    """Exports sheets of panels as an MP4 or a GIF. It begins with one, and the window can add more."""

    sheet_wanted = Signal()  # whoever opened the dialog answers with `add`

    def __init__(self, session: Session, sheet: Sheet, parent: QWidget) -> None:
        super().__init__(session, parent, "Export a film")
        self._sheets: list[Sheet] = []
        self._captions: list[str] = []
        self._frame = session.playback.frame
        self._name = session.clip.name if session.clip else "film"
        self.shots = QListWidget()
        self.shots.setAccessibleName("Shots")
        self.shots.setFixedHeight(5 * self.fontMetrics().lineSpacing() + 16)
        self.shots.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.caption = QLineEdit(placeholderText="Of the chosen shot", maxLength=200)
        self.add_button = button("Add what the window shows", _ADD, self.sheet_wanted.emit)
        self.remove_button = button("Remove", "The chosen shot", self._remove)

        form = self.form
        form.addRow(self.shots)
        form.addRow(row(self.add_button, self.remove_button))
        self.fields["captions"] = self.caption
        self.add_options({name: option for name, option in FilmSettings.options().items() if not option.window})
        self.fields["title"].setPlaceholderText("The action and the clip")
        self.fields["title"].setToolTip("Written at the top; a space leaves it out.")
        self.fields["fps"].setPlaceholderText(f"{sheet.fps:g}")
        self.shots.currentRowChanged.connect(self._show_chosen)
        self.caption.textEdited.connect(self._set_caption)
        self.add(sheet)
        self.timer.stop()
        self.ready(600)

    def add(self, sheet: Sheet) -> None:
        """Add a shot at the end, unless the film is being written."""
        if not self.side.isEnabled():
            return
        self._sheets.append(sheet)
        self._captions.append("")
        self.shots.addItem(printable(sheet.title))
        self.shots.setCurrentRow(len(self._sheets) - 1)

    def redraw(self) -> None:
        settings = self.settings()
        if settings is None:
            return
        sheets = list(self._sheets)
        chosen = self.shots.currentRow()
        frame = min(self._frame, max(len(sheets[chosen]) - 1, 0))
        fps = settings.fps or sheets[0].fps

        def find(_: Progress) -> tuple[FilmShot, str]:
            shots = [clip_shot(sheet, index, settings, sheets[0].fps, fps) for index, sheet in enumerate(sheets)]
            frames = sum(shot.length + shot.hold for shot in shots)
            return replace(shots[chosen], start=frame), f"{frames} frames, {frames / fps:.1f} seconds."

        self.draw_preview(settings, find, frame / max(len(sheets[chosen]), 1))

    def save(self) -> None:
        settings = self.settings()
        path = self.where(self._name, "MP4 (*.mp4);;GIF (*.gif)")
        if settings is None or path is None:
            return
        sheets = list(self._sheets)

        def work(progress: Progress) -> str:
            film = write_film(sheets, path, settings, progress)
            return f"Saved {path}: {film.frames} frames at {film.size[0]}x{film.size[1]}"

        self.write(work)

    def _show_chosen(self) -> None:
        """Follow a change of the shots, or of which is chosen."""
        self.caption.setText(self._captions[self.shots.currentRow()])
        self.remove_button.setEnabled(len(self._sheets) > 1)
        panels = [cell.panel for sheet in self._sheets for cell in sheet.cells]
        has_3d_views = any(isinstance(panel, Scene3D) for panel in panels)
        self.show_options({PAGE, PICTURES, VIEWS_3D} if has_3d_views else {PAGE, PICTURES})
        self.fields["flight"].setEnabled(any(map(can_fly, panels)))
        self.put(captions=tuple(self._captions))

    def _set_caption(self, text: str) -> None:
        self._captions[self.shots.currentRow()] = text
        self.put(captions=tuple(self._captions))

    def _remove(self) -> None:
        chosen = self.shots.currentRow()
        self.shots.takeItem(chosen)
        del self._sheets[chosen], self._captions[chosen]
        self._show_chosen()
