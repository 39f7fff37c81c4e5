"""What every export dialog is: a form of settings beside a live preview."""

from collections.abc import Callable, Collection, Mapping, Sequence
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
    QGridLayout,
    QHBoxLayout,
    QLineEdit,
    QScrollArea,
    QVBoxLayout,
    QWidget,
)

from viewshift.errors import UserError
from viewshift.export.options import Option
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


class CheckGrid(QWidget):
    """Check boxes in two columns, for a setting that is a list of names. `changed` gets those that are ticked."""

    def __init__(self, titles: Mapping[str, str], changed: Callable[[list[str]], object]) -> None:
        super().__init__()
        self._offered: Sequence[str] = ()
        self._grid = QGridLayout(self)
        self._grid.setContentsMargins(0, 0, 0, 0)
        self.boxes = {
            name: check(title.replace("&", "&&"), "", lambda _: changed(self._ticked()))
            for name, title in titles.items()
        }

    def offer(self, names: Sequence[str], ticked: Collection[str]) -> None:
        """Show only the boxes of these names, in their order."""
        self._offered = names
        for name, box in self.boxes.items():
            self._grid.removeWidget(box)
            if name in names:
                self._grid.addWidget(box, *divmod(names.index(name), 2))
            box.setChecked(name in ticked)
            box.setVisible(name in names)

    def _ticked(self) -> list[str]:
        return [name for name in self._offered if self.boxes[name].isChecked()]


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
        self.option_rows: dict[str, QHBoxLayout] = {}  # by the name of the first option in each
        self._options: Mapping[str, Option] = {}
        self.preview = Preview()
        self.message = label(wrap=True)
        self.save_button = button("Save…", "Choose the file and its format.", self.save)
        self.save_button.setObjectName("primary")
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

    def add_options(self, options: Mapping[str, Option], beside: Mapping[str, QWidget] | None = None) -> None:
        """Add a row for each option, with any widget that goes `beside` it. A field that is in `fields` is kept."""
        self._options = options
        for name, option in options.items():
            if name not in self.fields:
                self.fields[name] = self._field(name, option)
            if not option.same_row:
                layout = self.option_rows[name] = QHBoxLayout()
                self.form.addRow("" if option.type is bool else option.label, layout)
            layout.addWidget(self.fields[name])
            if beside and name in beside:
                layout.addWidget(beside[name])

    def show_options(self, features: Collection[str]) -> None:
        """Show only the rows that apply to an export with these features."""
        for name, layout in self.option_rows.items():
            self.form.setRowVisible(layout, self._options[name].applies(features))

    def _field(self, name: str, option: Option) -> QWidget:
        value = self.values.get(name, option.default)
        field: QWidget
        if name == "hide_faces":
            field = self._faces(option)
        elif option.type is bool:
            field = check(option.label, "", lambda on: self.put(**{name: on}))
            field.setChecked(value)
        elif option.choices and option.repeatable:
            field = CheckGrid(option.choices, lambda ticked: self.put(**{name: ticked or None}))
            field.offer(list(option.choices), value or option.choices)
        elif option.choices:
            field = self._choice(name, option, value)
        else:
            field = self._line(name, option)
        field.setAccessibleName(option.label)
        field.setToolTip(tip(option.help))
        return field

    def _choice(self, name: str, option: Option, value: Any) -> QComboBox:
        titles = option.choices if value in option.choices else {**option.choices, value: str(value)}
        field = combo(option.label, [(title, choice) for choice, title in titles.items()])
        field.setCurrentIndex(list(titles).index(value))
        field.activated.connect(lambda: self.put(**{name: field.currentData()}))
        return field

    def _line(self, name: str, option: Option) -> QLineEdit:
        """Make a text field. Left empty, the setting has its default. A repeatable one has | between its values."""
        value = self.values.get(name, "")
        text = (" | " if option.repeatable else ", ").join(map(str, value)) if isinstance(value, tuple) else str(value)
        usual = str(option.default) if isinstance(option.default, int | float | str) else ""
        field = QLineEdit(text, placeholderText=option.hint or ("first | second | …" if option.repeatable else usual))

        def put(typed: str) -> None:
            read = [part.strip() for part in typed.split("|")] if option.repeatable else typed.strip()
            self.put(**{name: read if typed else None})

        field.textChanged.connect(put)
        return field

    def _faces(self, option: Option) -> QCheckBox:
        """Make the box for the window's one setting. A figure's recipe does not overrule it."""
        field = check(option.label, "", self.session.set_hide_faces)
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
