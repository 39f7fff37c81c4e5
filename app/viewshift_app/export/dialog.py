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
    def __init__(self) -> None:
        super().__init__()
        self.image, self.stale = QImage(), True
        self.setAccessibleName("Preview")
        self.setMinimumSize(420, 300)

    def show_image(self, image: QImage | None) -> None:
        """None fades the last one."""
        self.image, self.stale = image or self.image, image is None
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), theme.colour("floor"))
            if self.image.isNull():
                return
            ratio, keep = self.devicePixelRatioF(), Qt.AspectRatioMode.KeepAspectRatio
            room = self.rect().adjusted(10, 10, -10, -10).size() * ratio
            scaled = self.image.scaled(room, keep, Qt.TransformationMode.SmoothTransformation)
            area = QRectF(0, 0, scaled.width() / ratio, scaled.height() / ratio)
            area.moveCenter(QRectF(self.rect()).center())
            painter.setOpacity(0.45 if self.stale else 1)
            painter.drawImage(area.toRect(), scaled)


class ExportDialog(QDialog):
    """`values` are the settings, by name. Each field writes its own, so one that has no field is kept."""

    def __init__(self, session: Session, parent: QWidget, title: str, values: dict[str, Any]) -> None:
        super().__init__(parent)
        taken = {getattr(other, "lane", "") for other in parent.findChildren(ExportDialog)}
        self.queue = next(lane for number in count() if (lane := f"export {number}") not in taken)
        self.session, self.values = session, values
        self.fields: dict[str, Any] = {}
        self.preview, self.message = Preview(), label(wrap=True)
        self.save_button = button("Save…", "Choose the file and its format.", self.save)
        self.close_button = button("Close", "", self.close)
        self.timer = QTimer(self, singleShot=True, interval=_PAUSE)
        self.timer.timeout.connect(self.redraw)
        self.finished.connect(self._end)

        self.form = QFormLayout(sheet := QWidget())
        self.form.setContentsMargins(0, 0, 8, 0)
        self.form.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
        self.side = QScrollArea(widgetResizable=True)
        self.side.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.side.setFrameShape(QFrame.Shape.NoFrame)
        self.side.setWidget(sheet)
        halves, layout = QHBoxLayout(), QVBoxLayout(self)
        halves.addWidget(self.side)
        halves.addWidget(self.preview, 1)
        self.foot = row(self.message, self.save_button, self.close_button)
        layout.addLayout(halves, 1)
        layout.addLayout(self.foot)
        self.setWindowTitle(title)

    def ready(self, height: int) -> None:
        """Once the form is filled."""
        self.side.setFixedWidth(self.form.sizeHint().width() + 24)
        for child in self.findChildren(type(self.save_button)):
            child.setAutoDefault(False)  # Enter ends a field, and presses nothing
        self.resize(1180, height)
        self.redraw()

    def redraw(self) -> None:
        raise NotImplementedError

    def save(self) -> None:
        raise NotImplementedError

    def put(self, **values: Any) -> None:
        """None leaves a setting to its default."""
        self.values = {name: value for name, value in (self.values | values).items() if value is not None}
        self.touch()

    def touch(self) -> None:
        self.session.jobs.cancel(self.queue)
        self.save_button.setEnabled(False)
        self.timer.start()

    def say(self, text: str, style: str = "muted") -> None:
        self.message.setText(text)
        self.message.setStyleSheet(f"color: {theme.colour(style).name()}")

    def fail(self, text: str) -> None:
        self.say(text, "error")

    def refuse(self, text: str) -> None:
        """These settings give no picture."""
        self.preview.show_image(None)
        self.fail(text)

    def where(self, name: str, filters: str) -> Path | None:
        try:
            return ask_where(self, self.windowTitle(), name, filters, self.session.catalogue.paths)
        except UserError as error:
            self.fail(str(error))
            return None

    def line(
        self, name: str, about: str, hint: str = "", read: Callable[[str], Any] = str, text: str = ""
    ) -> QLineEdit:
        """Left empty, it has its default, which `hint` names."""
        made = self.fields[name] = QLineEdit(
            text or str(self.values.get(name, "")) * (read is str), placeholderText=hint
        )
        made.setAccessibleName(about)
        made.setToolTip(tip(about))
        made.textChanged.connect(lambda typed: self.put(**{name: read(typed.strip()) if typed else None}))
        return made

    def choice(self, name: str, about: str, items: Iterable[tuple[str, Any]]) -> QComboBox:
        made = self.fields[name] = combo(about, items)
        made.setCurrentIndex(max(made.findData(self.values.get(name)), 0))
        made.activated.connect(lambda: self.put(**{name: made.currentData()}))
        return made

    def tick(self, name: str, text: str, about: str, usual: bool = False) -> QCheckBox:
        made = self.fields[name] = check(text, about, lambda on: self.put(**{name: on}))
        made.setChecked(self.values.get(name, usual))
        return made

    def faces(self) -> QCheckBox:
        """Make the box for the window's one setting. A figure's recipe does not overrule it."""
        about = "Blurs all of a real picture but the tracked bodies: in figures, films, pictures of panels and talks."
        made = self.fields["hide_faces"] = check("Hide faces", about, self.session.set_hide_faces)
        made.setChecked(self.session.hide_faces)
        self.values["hide_faces"] = self.session.hide_faces
        self.session.hide_faces_changed.connect(self._follow_faces)
        return made

    def _follow_faces(self, hide: bool) -> None:
        self.fields["hide_faces"].setChecked(hide)
        self.values["hide_faces"] = hide
        if self.side.isEnabled():  # else a film is being written, which a new preview would cancel
            self.touch()

    def _end(self) -> None:
        self.timer.stop()
        self.session.jobs.cancel(self.queue)
