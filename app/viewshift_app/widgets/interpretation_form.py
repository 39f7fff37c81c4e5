"""The controls that state how a file is read, where that would otherwise be auto-detected."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtWidgets import (
    QComboBox,
    QDoubleSpinBox,
    QFileDialog,
    QGridLayout,
    QWidget,
)

from viewshift.data.autodetect.conventions import HANDEDNESSES, OWN_ORDER, UNITS, UP_AXES, Convention
from viewshift.data.autodetect.file_contents import Contents
from viewshift.data.autodetect.overrides import Override
from viewshift.data.own_layouts import read_layout
from viewshift.errors import UserError
from viewshift.file_names import printable
from viewshift.geometry.layouts import LAYOUTS, layout_named
from viewshift_app.widgets.controls import button, combo, fill, label, tip

_AUTO_DETECTED = ("Auto-detected", None)


class InterpretationForm(QWidget):
    """Starts at the override in force."""

    changed = Signal()
    failed = Signal(str)

    def __init__(self, saved: Override) -> None:
        super().__init__()
        self._saved = saved
        convention = saved.convention
        self.layout_box = combo("Joint layout")
        self._list_layouts(convention.layout, convention.joint_order)
        self.up = self._box("Which way is up", ((Convention(up=up).describe(), up) for up in UP_AXES), convention.up)
        hands = ((f"{hand}-handed", hand) for hand in HANDEDNESSES)
        self.handedness = self._box("Handedness", hands, convention.handedness)
        units = ((Convention(unit=unit).describe().split(" (")[0], unit) for unit in UNITS)
        self.unit = self._box("Unit", units, convention.unit)
        self.fps = QDoubleSpinBox(minimum=0, maximum=1000, decimals=2)
        self.fps.setKeyboardTracking(False)
        self.fps.setSpecialValueText("As the file says, or 30")
        self.fps.setAccessibleName("Frames a second")
        self.fps.setValue(saved.fps or 0)
        self.fps.valueChanged.connect(self.changed)
        self.layout_box.activated.connect(self.changed)
        form = QGridLayout(self)
        form.setContentsMargins(0, 0, 0, 0)
        for column, control in enumerate((self.layout_box, self.up, self.handedness, self.unit, self.fps)):
            form.addWidget(label(control.accessibleName(), "muted"), 0, column)
            form.addWidget(control, 1, column)
        form.addWidget(button("Layout file…", "Your joints' names and parents", self._ask_for_layout), 1, 5)
        self.joints_in = self._joints_in_box(saved.joints_in)
        self.contents = label("", "muted", wrap=True)
        self._where = (label(self.joints_in.accessibleName(), "muted"), self.joints_in, self.contents)
        form.addWidget(self._where[0], 2, 0)
        form.addWidget(self.joints_in, 3, 0, Qt.AlignmentFlag.AlignTop)
        form.addWidget(self.contents, 3, 1, 1, 5)
        self.offer(None)

    def _joints_in_box(self, current: str | None) -> QComboBox:
        box = combo("Joints in")
        box.setEditable(True)
        box.setInsertPolicy(QComboBox.InsertPolicy.NoInsert)
        box.setCompleter(None)  # type: ignore[arg-type]
        box.setToolTip(
            tip("A key, or columns from 1: 3-77, or 3-5/7 for three of every seven, or headings such as world_*")
        )
        box.setEditText(current or "")
        field = box.lineEdit()
        assert field is not None
        field.setPlaceholderText(_AUTO_DETECTED[0])
        box.editTextChanged.connect(self.changed)
        return box

    def offer(self, contents: Contents | None) -> None:
        """Let the user say where the joints are among a file's contents, or with None hide that."""
        for widget in self._where:
            widget.setVisible(contents is not None)
        if contents is not None:
            self.contents.setText(printable(contents.summary))
            if contents.keys and not self.joints_in.count():
                with QSignalBlocker(self.joints_in):
                    typed = self.joints_in.currentText()
                    self.joints_in.addItems(contents.keys)
                    self.joints_in.setCurrentIndex(-1)
                    self.joints_in.setEditText(typed)

    def _box(self, name: str, items: Iterable[tuple[str, str]], current: str | None) -> QComboBox:
        box = combo(name)
        fill(box, [_AUTO_DETECTED, *items], current)
        box.activated.connect(self.changed)
        return box

    def _list_layouts(self, current: str | None, joint_order: str | None) -> None:
        """List each layout in each of its orders, and the user's own if that is the current one."""
        self._layouts = [Convention()]
        for name in dict.fromkeys(filter(None, [*LAYOUTS, current])):
            orders = (OWN_ORDER, *layout_named(name).other_orders)
            self._layouts += [Convention(name, joint_order=order) for order in orders]
        texts = [one.describe().removeprefix("layout ") or _AUTO_DETECTED[0] for one in self._layouts]
        chosen = self._layouts.index(Convention(current, joint_order=joint_order or OWN_ORDER)) if current else 0
        fill(self.layout_box, zip(texts, range(len(texts)), strict=True), chosen)

    def _ask_for_layout(self) -> None:
        if path := QFileDialog.getOpenFileName(self, "Open a layout file")[0]:
            try:
                self._list_layouts(read_layout(Path(path)).name, None)
            except UserError as error:
                self.failed.emit(str(error))
            else:
                self.changed.emit()

    def stated(self) -> Override:
        """Give what the controls state. What they have no place for stays as it was saved."""
        saved = self._saved
        convention = replace(
            self._layouts[self.layout_box.currentData()],
            axes=saved.convention.axes,
            up=self.up.currentData(),
            handedness=self.handedness.currentData(),
            unit=self.unit.currentData(),
        )
        fps = max(self.fps.value(), 1) if self.fps.value() else None
        return Override(convention, fps, saved.labels, self.joints_in.currentText().strip() or None)
