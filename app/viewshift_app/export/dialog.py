"""What both dialogs are: a form of settings beside a live preview."""

from collections.abc import Callable, Iterable
from itertools import count
from pathlib import Path
from typing import Any

from PySide6.QtCore import QRectF, Qt, QTimer
from PySide6.QtGui import QImage, QPainter, QPaintEvent
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QDialog,
    QFormLayout,
    QFrame,
    QHBoxLayout,
    QLineEdit,
    QScrollArea,
    QVBoxLayout,
    QWidget,
)

from viewshift.errors import UserError
from viewshift_app import theme
from viewshift_app.export.save_location import ask_where
from viewshift_app.state.session import Session
from viewshift_app.widgets.controls import button, check, combo, label, row, tip

_PAUSE = 250  # ms after the last change, before the preview is drawn


class Preview(QWidget):
    """Shows the picture that the dialog would save, scaled to fit."""

    def __init__(self) -> None:
        super().__init__()
        self.image = QImage()
        self.stale = True
        self.setAccessibleName("Preview")
        self.setMinimumSize(420, 300)

    def show_image(self, image: QImage | None) -> None:
        """Show a new picture, or with None fade the last one."""
        self.image = image or self.image
        self.stale = image is None
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), theme.colour("floor"))
            if self.image.isNull():
                return
            ratio = self.devicePixelRatioF()
            keep = Qt.AspectRatioMode.KeepAspectRatio
            room = self.rect().adjusted(10, 10, -10, -10).size() * ratio
            scaled = self.image.scaled(room, keep, Qt.TransformationMode.SmoothTransformation)
            area = QRectF(0, 0, scaled.width() / ratio, scaled.height() / ratio)
            area.moveCenter(QRectF(self.rect()).center())
            painter.setOpacity(0.45 if self.stale else 1)
            painter.drawImage(area.toRect(), scaled)


class ExportDialog(QDialog):
    """A form of settings beside a live preview. A subclass fills the form, and says how to draw and to save.

    `values` are the settings, by name. Each field writes its own, so one that has no field is kept.
    """

    def __init__(self, session: Session, parent: QWidget, title: str, values: dict[str, Any]) -> None:
        super().__init__(parent)
        taken = {other.queue for other in parent.findChildren(ExportDialog) if other is not self}
        names = (f"export {number}" for number in count())
        self.queue: str = next(name for name in names if name not in taken)  # of this dialog's jobs
        self.session = session
        self.values = values
        self.fields: dict[str, Any] = {}
        self.preview = Preview()
        self.message = label(wrap=True)
        self.save_button = button("Save…", "Choose the file and its format.", self.save)
        self.close_button = button("Close", "", self.close)
        self.timer = QTimer(self, singleShot=True, interval=_PAUSE)
        self.timer.timeout.connect(self.redraw)
        self.finished.connect(self._end)

        sheet = QWidget()
        self.form = QFormLayout(sheet)
        self.form.setContentsMargins(0, 0, 8, 0)
        self.form.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
        self.side = QScrollArea(widgetResizable=True)
        self.side.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.side.setFrameShape(QFrame.Shape.NoFrame)
        self.side.setWidget(sheet)
        halves = QHBoxLayout()
        layout = QVBoxLayout(self)
        halves.addWidget(self.side)
        halves.addWidget(self.preview, 1)
        self.foot = row(self.message, self.save_button, self.close_button)
        layout.addLayout(halves, 1)
        layout.addLayout(self.foot)
        self.setWindowTitle(title)

    def ready(self, height: int) -> None:
        """Size the dialog and draw the first preview. Call this once the form is filled."""
        self.side.setFixedWidth(self.form.sizeHint().width() + 24)
        for child in self.findChildren(type(self.save_button)):
            child.setAutoDefault(False)  # Enter ends a field, and presses nothing
        self.resize(1180, height)
        self.redraw()

    def redraw(self) -> None:
        """Draw the preview anew, in this dialog's queue."""
        raise NotImplementedError

    def save(self) -> None:
        """Ask for a file, and write it."""
        raise NotImplementedError

    def put(self, **values: Any) -> None:
        """Change these settings. None leaves one to its default."""
        self.values = {name: value for name, value in (self.values | values).items() if value is not None}
        self.touch()

    def touch(self) -> None:
        """Mark the preview as out of date, and draw it again after a pause."""
        self.session.jobs.cancel(self.queue)
        self.save_button.setEnabled(False)
        self.timer.start()

    def say(self, text: str, style: str = "muted") -> None:
        """Show a line beside the buttons, in that colour of the theme."""
        self.message.setText(text)
        self.message.setStyleSheet(f"color: {theme.colour(style).name()}")

    def fail(self, text: str) -> None:
        """Show an error beside the buttons."""
        self.say(text, "error")

    def refuse(self, text: str) -> None:
        """Say why these settings give no picture, and fade the preview."""
        self.preview.show_image(None)
        self.fail(text)

    def where(self, name: str, filters: str) -> Path | None:
        """Ask for a file to write. Give None if the user gives up, or chooses a place inside the data."""
        try:
            return ask_where(self, self.windowTitle(), name, filters, self.session.catalogue.paths)
        except UserError as error:
            self.fail(str(error))
            return None

    def line(
        self, name: str, about: str, hint: str = "", read: Callable[[str], Any] = str, text: str = ""
    ) -> QLineEdit:
        """Make a text field for a setting. Left empty, the setting has its default, which `hint` names."""
        if not text and read is str:
            text = str(self.values.get(name, ""))
        field = QLineEdit(text, placeholderText=hint)
        self.fields[name] = field
        field.setAccessibleName(about)
        field.setToolTip(tip(about))
        field.textChanged.connect(lambda typed: self.put(**{name: read(typed.strip()) if typed else None}))
        return field

    def choice(self, name: str, about: str, items: Iterable[tuple[str, Any]]) -> QComboBox:
        """Make a drop-down list for a setting."""
        field = combo(about, items)
        self.fields[name] = field
        field.setCurrentIndex(max(field.findData(self.values.get(name)), 0))
        field.activated.connect(lambda: self.put(**{name: field.currentData()}))
        return field

    def tick(self, name: str, text: str, about: str, usual: bool = False) -> QCheckBox:
        """Make a check box for a setting, whose default is `usual`."""
        field = check(text, about, lambda on: self.put(**{name: on}))
        self.fields[name] = field
        field.setChecked(self.values.get(name, usual))
        return field

    def faces(self) -> QCheckBox:
        """Make the box for the window's one setting. A figure's recipe does not overrule it."""
        about = "Blurs all of a real picture but the tracked bodies: in figures, films, pictures of panels and talks."
        field = check("Hide faces", about, self.session.set_hide_faces)
        self.fields["hide_faces"] = field
        field.setChecked(self.session.hide_faces)
        self.values["hide_faces"] = self.session.hide_faces
        self.session.hide_faces_changed.connect(self._follow_faces)
        return field

    def _follow_faces(self, hide: bool) -> None:
        self.fields["hide_faces"].setChecked(hide)
        self.values["hide_faces"] = hide
        if self.side.isEnabled():  # else a film is being written, which a new preview would cancel
            self.touch()

    def _end(self) -> None:
        self.timer.stop()
        self.session.jobs.cancel(self.queue)
