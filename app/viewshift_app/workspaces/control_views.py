"""A widget for each kind of control. Each is built once, and is then shown the control's newest record."""

from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from typing import Any, Generic, TypeVar

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QHBoxLayout, QProgressBar, QSizePolicy, QVBoxLayout, QWidget

from viewshift.file_names import escaped, printable, unescaped
from viewshift.geometry.schemes import FIXED
from viewshift.models import spelling
from viewshift.models.bundled import bundled_view_models
from viewshift.models.references import AUTO, ModelCategory
from viewshift.workspaces import controls as records
from viewshift.workspaces.view_state import ViewState
from viewshift_app.state.session import Session
from viewshift_app.widgets.controls import Aside, Badge, OneLine, button, check, combo, fill, label, row, slider, tip
from viewshift_app.widgets.left_out import LeftOut
from viewshift_app.widgets.popover import PopoverButton
from viewshift_app.widgets.runs import Runs

Record = TypeVar("Record")

_NO_SECOND_MODEL = ViewState().other_view_model
_CAMERA = "A view model or a fixed scheme that turns each skeleton before the classifier sees it"
_SECOND = "A second classifier, to test on the same clips"


class ControlView(QWidget, Generic[Record]):
    """Shows one control, as a row of widgets."""

    def __init__(self, session: Session, control: Record) -> None:
        super().__init__()
        self.session = session
        self.control = control
        layout = row(*self.build())
        layout.setContentsMargins(0, 0, 0, 0)
        self.setLayout(layout)

    def build(self) -> list[QWidget]:
        """Make its widgets, and connect them."""
        raise NotImplementedError

    def refresh(self) -> None:
        """Set its widgets to `control` and the view state."""

    def set_value(self, control: records.Bound, value: object) -> None:
        self.session.choose(**control.changes(self.session.view_state, value))


class ControlBars(QWidget):
    """The rows of controls in one place."""

    def __init__(self, session: Session, spacing: int = 4) -> None:
        super().__init__()
        self._session = session
        self._views: dict[Hashable, ControlView[Any]] = {}
        self._rows: list[list[Hashable]] = []  # the keys of the views on show, and None for spare room
        self._column = QVBoxLayout(self)
        self._column.setContentsMargins(0, 0, 0, 0)
        self._column.setSpacing(spacing)

    @property
    def is_filled(self) -> bool:
        """Whether it shows any control."""
        return bool(self._rows)

    def show_bars(self, bars: Sequence[records.Bar], keep_places: bool) -> None:
        """Show these controls. With `keep_places`, those that have gone stay, unless another has come."""
        rows: list[list[Hashable]] = []
        uses = Counter[Hashable]()
        for bar in bars:
            rows.append([])
            for control in bar.controls:
                if control is None:
                    rows[-1].append(None)
                    continue
                sort = (type(control).__name__, *(getattr(control, part, None) for part in ("field", "text", "role")))
                uses[sort] += 1
                key = (sort, uses[sort])
                rows[-1].append(key)
                if key not in self._views:
                    self._views[key] = CONTROL_VIEWS[type(control)](self._session, control)
                self._views[key].control = control
                self._views[key].refresh()
        shown = {key for keys in self._rows for key in keys}
        if rows != self._rows and not (keep_places and all(shown.issuperset(keys) for keys in rows)):
            self._arrange(rows)

    def _arrange(self, rows: list[list[Hashable]]) -> None:
        self._rows = rows
        while (item := self._column.takeAt(0)) is not None:
            if old := item.layout():
                while old.takeAt(0) is not None:
                    pass
                old.deleteLater()
        for keys in rows:
            line = QHBoxLayout()
            line.setSpacing(6)
            self._column.addLayout(line)
            for key in keys:
                if key is None:
                    line.addStretch(1)
                else:
                    view = self._views[key]
                    line.addWidget(view, isinstance(view.control, records.Slider | records.Heading))
        for key, view in self._views.items():
            view.setVisible(any(key in keys for keys in rows))


class ChoiceView(ControlView[records.Choice]):
    def build(self) -> list[QWidget]:
        self.box = combo(self.control.about, characters=self.control.characters)
        self.box.activated.connect(lambda _: self.set_value(self.control, self.box.currentData()))
        return [self.box]

    def refresh(self) -> None:
        choice = self.control
        fill(self.box, choice.options, choice.value(self.session.view_state) if choice.shown is None else choice.shown)
        self.box.setEnabled(choice.enabled)


class ToggleView(ControlView[records.Toggle]):
    def build(self) -> list[QWidget]:
        self.setContentsMargins(0, 0, 8, 0)
        self.box = check(self.control.text, self.control.about, self._set)
        return [self.box]

    def refresh(self) -> None:
        self.box.setChecked(self.control.value(self.session.view_state) != self.control.off)
        self.box.setEnabled(self.control.enabled)

    def _set(self, is_on: bool) -> None:
        self.set_value(self.control, self.control.on(self.session) if is_on else self.control.off)


class SliderView(ControlView[records.Slider]):
    def build(self) -> list[QWidget]:
        control = self.control
        self.slider = slider(control.text, control.low, control.high)
        self.slider.actionTriggered.connect(lambda _: self.set_value(self.control, float(self.slider.sliderPosition())))
        self.value = label()
        ends = (control.pattern.format(end) for end in (control.low, control.high))
        self.value.setMinimumWidth(max(map(self.fontMetrics().horizontalAdvance, ends)))
        self.value.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        for part in (self, self.slider):
            part.setToolTip(tip(control.about))
        self.setContentsMargins(0, 0, 8, 0)
        return [label(control.text), self.slider, self.value]

    def refresh(self) -> None:
        value = self.control.value(self.session.view_state)
        self.slider.setEnabled(value is not None)
        self.slider.setValue(round(min(max(value or 0, self.control.low), self.control.high)))
        self.value.setText("" if value is None else self.control.pattern.format(value))


class ButtonView(ControlView[records.Button]):
    def build(self) -> list[QWidget]:
        self.button = button(self.control.text, "", lambda: self.control.action(self.session))
        return [self.button]

    def refresh(self) -> None:
        self.button.setToolTip(tip(self.control.about))
        self.button.setEnabled(self.control.enabled)
        self.button.setCheckable(self.control.checked is not None)
        self.button.setChecked(bool(self.control.checked))


class LabelView(ControlView[records.Label]):
    def build(self) -> list[QWidget]:
        self.setToolTip(tip(self.control.about))
        return [label(self.control.text, "muted")]


class HeadingView(ControlView[records.Heading]):
    def build(self) -> list[QWidget]:
        self.setToolTip(tip(self.control.about))
        gloss = Aside(self.control.gloss, "muted")
        for part in (self, gloss):  # the gloss gives way first, then the heading, and only then any control
            part.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        heading = OneLine(self.control.text, "heading")
        heading.setSizePolicy(QSizePolicy.Policy.Maximum, QSizePolicy.Policy.Preferred)
        return [heading, gloss]


class ModelChoiceView(ControlView[records.ModelChoice]):
    def build(self) -> list[QWidget]:
        role = self.control.role
        self._category: ModelCategory = "view" if role in ("view_model", "other_view_model") else "flow"
        is_view = self._category == "view"
        self.box = Badge("The model, or a fixed scheme, that chooses the viewpoint" if is_view else "The flow model")
        self.box.activated.connect(lambda _: self.session.choose(**{role: unescaped(self.box.currentData())}))
        self.camera = Badge(_CAMERA)
        self.camera.setToolTip(tip(_CAMERA))
        self.camera.activated.connect(
            lambda _: self.session.put_camera(role, unescaped(self.camera.currentData()) or None)
        )
        self._camera_text = label("behind", "muted")
        self.caution, self.camera_caution = _tag(), _tag()
        return [self.caution, self.box, self._camera_text, self.camera, self.camera_caution]

    def refresh(self) -> None:
        models = self.session.model_list
        current = self.session.view_state.model_key(self.control.role)
        about = [self.control.about] if self.control.about else self.session.workspace.models(self.session.results)
        listed = models.listed(self._category, current)
        fill(self.box, [(printable(name), escaped(key)) for name, key in listed], escaped(current))

        entry = models.entry(current)
        chosen = [name for name in bundled_view_models() if any(f"{name}," in line for line in about)]
        shown = chosen[0] if current == AUTO and len(chosen) == 1 else current
        if entry.pair:  # whose camera has a badge of its own
            self.box.show_instead(printable(models.entry(entry.pair[0]).name))
        else:
            self.box.show_instead("" if shown == current else shown)
        self.box.setToolTip("".join(map(tip, dict.fromkeys(about))) or tip(entry.name))
        keys = entry.pair or (shown, "")
        for tag, key in zip((self.caution, self.camera_caution), keys, strict=True):
            tag.setText(printable(models.entry(key).caution(self.session.clip)) if key else "")
            tag.setToolTip(self.box.toolTip())
            tag.setVisible(bool(tag.text()))
        is_plain_classifier = "adapt" not in entry.capabilities and entry.category == "view" and not entry.stored
        takes_camera = bool(entry.pair) or is_plain_classifier
        for part in (self._camera_text, self.camera):
            part.setVisible(takes_camera)
        if takes_camera:
            in_front = entry.pair[1] if entry.pair else ""
            cameras = {key: name for name, key in models.cameras()}
            if in_front:
                cameras.setdefault(in_front, models.entry(in_front).name)
            items = [(printable(name), escaped(key)) for key, name in cameras.items()]
            fill(self.camera, [("no camera", ""), *items], escaped(in_front))


def _tag() -> OneLine:
    tag = OneLine(style="tag")
    tag.setFixedHeight(18)
    return tag


class SecondModelChoiceView(ControlView[records.SecondModelChoice]):
    def build(self) -> list[QWidget]:
        self.box = Badge(_SECOND)
        self.box.setToolTip(tip(_SECOND))
        self.box.activated.connect(lambda _: self.session.choose(other_view_model=unescaped(self.box.currentData())))
        return [self.box]

    def refresh(self) -> None:
        state = self.session.view_state
        first = state.view_model
        listed = self.session.model_list.listed("view", state.other_view_model)
        names = {key: name for name, key in listed if key not in (*FIXED, first)}
        is_named = first not in (AUTO, *FIXED) and isinstance(self.session.model(first), str)
        if is_named and not spelling.split_pair(first):
            for camera in (*bundled_view_models(), _NO_SECOND_MODEL):
                names[spelling.joined(first, camera)] = f"The same, behind {camera}"
        others = [(printable(name), escaped(key)) for key, name in names.items()]
        fill(self.box, [("No second model", _NO_SECOND_MODEL), *others], escaped(state.other_view_model))


class ProgressBarView(ControlView[records.ProgressBar]):
    def build(self) -> list[QWidget]:
        self.bar = QProgressBar(format="%v of %m clips")
        self.button = button("Stop", "What is done is kept", self._stop_or_go_on)
        self.session.jobs.began.connect(self.refresh)
        self.session.jobs.ended.connect(self.refresh)
        return [self.bar, self.button]

    def refresh(self) -> None:
        running = self.session.jobs.running(self.control.query)
        self.bar.setRange(0, self.control.total)
        self.bar.setValue(self.control.done)
        self.bar.setVisible(running or self.control.total > 0)
        self.button.setText("Stop" if running else "Go on")

    def _stop_or_go_on(self) -> None:
        if self.session.jobs.running(self.control.query):
            self.session.jobs.cancel(self.control.query)
        else:
            self.session.scheduler.renew(self.control.query)
        self.refresh()


class LeftOutListView(ControlView[records.LeftOutList]):
    def build(self) -> list[QWidget]:
        self.button = LeftOut("Left out")
        self.button.clicked.connect(lambda: self.control.action(self.session))
        return [self.button]

    def refresh(self) -> None:
        self.button.show_problems(self.control.problems)


class RunListView(ControlView[records.RunList]):
    def build(self) -> list[QWidget]:
        self.setContentsMargins(8, 0, 0, 0)
        self.runs = Runs(self.session)
        return [self.runs]

    def refresh(self) -> None:
        self.runs.show_view_state()


class OptionsView(ControlView[records.Options]):
    def build(self) -> list[QWidget]:
        self.bars = ControlBars(self.session, spacing=10)
        self.bars.setMinimumWidth(210)
        self.button = PopoverButton("options", "Options", self.bars)
        return [self.button]

    def refresh(self) -> None:
        self.bars.show_bars([records.Bar([control]) for control in self.control.controls], keep_places=False)


CONTROL_VIEWS: dict[type, Callable[[Session, Any], ControlView[Any]]] = {
    records.Choice: ChoiceView,
    records.Toggle: ToggleView,
    records.Slider: SliderView,
    records.Button: ButtonView,
    records.Label: LabelView,
    records.Heading: HeadingView,
    records.ModelChoice: ModelChoiceView,
    records.SecondModelChoice: SecondModelChoiceView,
    records.ProgressBar: ProgressBarView,
    records.LeftOutList: LeftOutListView,
    records.RunList: RunListView,
    records.Options: OptionsView,
}
