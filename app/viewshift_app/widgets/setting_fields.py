"""The settings of a run in the Train tab: a control for each usual one, and a line that completes the others."""

from collections.abc import Mapping, Sequence
from typing import Literal, get_args, get_origin

from pydantic.fields import FieldInfo
from PySide6.QtCore import QStringListModel, Signal
from PySide6.QtWidgets import QComboBox, QCompleter, QGridLayout, QLineEdit, QVBoxLayout, QWidget

from viewshift.geometry import schemes
from viewshift.training.config import as_change
from viewshift.training.settings import Settings
from viewshift_app.widgets.controls import combo, fill, label, tip

_USUAL = {
    "scheme": "Viewpoint",
    "mode": "Encoder",
    "epochs": "Epochs",
    "steps": "Steps",
    "lr": "Learning rate",
    "batch_size": "Batch size",
    "seed": "Seed",
}
_CHOICES = ("scheme", "mode")


def captioned(caption: str, field: QWidget) -> QWidget:
    """Put a field under its name."""
    widget = QWidget()
    layout = QVBoxLayout(widget)
    layout.setContentsMargins(0, 0, 0, 0)
    layout.setSpacing(2)
    layout.addWidget(label(caption, "note"))
    layout.addWidget(field)
    return widget


def _title(key: str, value: object) -> str:
    if key != "scheme":
        return str(value)
    return f"{schemes.title(str(value))} ({'fixed' if value in schemes.FIXED else 'learned'})"


def _values(field: FieldInfo) -> Sequence[object]:
    """List all the values that a setting can have, if they are few."""
    if field.annotation is bool:
        return (True, False)
    return get_args(field.annotation) if get_origin(field.annotation) is Literal else ()


class UsualSettings(QWidget):
    """A control for each setting that users often change. One that is left alone shows the preset's value."""

    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.fields: dict[str, QComboBox | QLineEdit] = {}
        self._rows: dict[str, QWidget] = {}
        self._shown: list[str] = []
        self._grid = QGridLayout(self)
        self._grid.setContentsMargins(0, 0, 0, 0)
        for key, caption in _USUAL.items():
            field = self.fields[key] = combo(caption, characters=6) if key in _CHOICES else QLineEdit()
            (field.activated if isinstance(field, QComboBox) else field.textChanged).connect(self.changed)
            field.setAccessibleName(caption)
            self._rows[key] = captioned(caption, field)
            self._rows[key].setParent(self)

    def show_preset(self, preset: Settings) -> None:
        """Offer the settings that this preset has. Its length is given in steps or in epochs, as it gives it."""
        known = type(preset).model_fields
        self._shown = [key for key in _USUAL if key in known and key != ("epochs" if preset.steps else "steps")]
        for key, row in self._rows.items():
            self._grid.removeWidget(row)
            row.setVisible(key in self._shown)
        places = (divmod(place, 2) for place in range(2, 2 + len(_USUAL)))
        for key in self._shown:
            field = self.fields[key]
            usual = getattr(preset, key)
            field.setToolTip(tip(known[key].description or ""))
            if isinstance(field, QComboBox):
                values = [(_title(key, value), "" if value == usual else value) for value in _values(known[key])]
                fill(field, values, field.currentData() or "")
                self._grid.addWidget(self._rows[key], 0, 0, 1, 2)
            else:
                field.setPlaceholderText(f"{usual:g}")
                self._grid.addWidget(self._rows[key], *next(places))

    def changes(self) -> list[str]:
        """Give a `key=value` for each control that the user has set."""
        fields = {key: self.fields[key] for key in self._shown}
        texts = {key: one.currentData() if isinstance(one, QComboBox) else one.text() for key, one in fields.items()}
        return [as_change(key, text.strip()) for key, text in texts.items() if text.strip()]


class _LastWordCompleter(QCompleter):
    def splitPath(self, path: str) -> list[str]:
        return [path.rpartition(" ")[2]]


class ChangesField(QLineEdit):
    """A line of `key=value` changes, which completes the one that is being typed."""

    def __init__(self) -> None:
        super().__init__(placeholderText="key=value, such as weight_decay=0.01")
        self._offered = QStringListModel(self)
        self.completions = _LastWordCompleter(self._offered, self)
        self.completions.setWidget(self)
        self.completions.activated.connect(self._complete)
        self.textEdited.connect(self._offer)
        self._about: Mapping[str, FieldInfo] = {}

    def show_preset(self, preset: Settings) -> None:
        """Complete to this preset's keys: with each value that one can have, or else with the value that it has."""
        self._about = type(preset).model_fields
        keys = sorted(self._about.keys() - {"version", "model"})
        values = {key: _values(self._about[key]) or [getattr(preset, key)] for key in keys}
        self._offered.setStringList([as_change(key, value) for key in keys for value in values[key]])

    def _offer(self, text: str) -> None:
        about = self._about.get(text.rpartition(" ")[2].partition("=")[0])
        self.setToolTip(tip(about.description or "") if about else "")
        self.completions.setCompletionPrefix(text)
        self.completions.complete()

    def _complete(self, change: str) -> None:
        """Put a change in place of the last word, with its value selected so that typing replaces it."""
        before, space, _ = self.text().rpartition(" ")
        self.setText(before + space + change)
        value = change.partition("=")[2]
        self.setSelection(len(self.text()) - len(value), len(value))
