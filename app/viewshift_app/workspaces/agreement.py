"""Do the cameras agree afterwards?"""

from dataclasses import replace

from PySide6.QtWidgets import QGridLayout, QHBoxLayout, QVBoxLayout

from viewshift.panels import agreement
from viewshift.panels.sheets import Cell, InkKey, across, down
from viewshift_app.canvas.curves import CurvesView
from viewshift_app.state.session import Session
from viewshift_app.widgets.controls import button, check, controls, label, tip
from viewshift_app.widgets.scene_views import SceneViews, reset_button
from viewshift_app.widgets.titled import Key
from viewshift_app.workspaces.base import Workspace


class AgreementWorkspace(Workspace):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.spaces, self.spread = SceneViews(session), CurvesView("Spread, cm", session.playback.seek)
        self.about, self.key = label(style="muted", wrap=True), Key()
        self.means = [(label(), label(style="heading")) for _ in range(4)]
        about = "Keep this clip beside the next ones that you open. A right click in the list pins any other."
        self.pin = button("Pin this clip", about, lambda: session.pin(session.clip) if session.clip else None)
        self.unpin = button("Unpin all", "", lambda: session.choose(pins=()))
        about = "Keep each pinned clip at the frame at which it was pinned, to compare a posture."
        self.hold = check("Hold their frames", about, lambda on: session.choose(hold_pins=on))

        table = QGridLayout()
        for place, pair in enumerate(self.means):
            for column, part in enumerate(pair):
                table.addWidget(part, place, column)
        table.setColumnStretch(0, 1)
        side = QVBoxLayout()
        side.addWidget(self.spread, 1)
        side.addLayout(table)
        body = QHBoxLayout()
        body.addWidget(self.spaces, 5)
        body.addLayout(side, 2)
        self.heading(self.about, controls(reset_button(session), self.model_box("view")))
        self.heading(self.key, controls(self.hold, self.unpin, self.pin))
        self.column.addLayout(body, 1)

    @property
    def panels(self) -> agreement.Agreement:
        return self.session.panels["agreement"]

    def show_choices(self) -> None:
        super().show_choices()
        choices = self.session.choices
        self.hold.setChecked(choices.hold_pins)
        for part in (self.hold, self.unpin):
            part.setEnabled(bool(choices.pins))
        self._show_spaces()

    def show_feed(self, name: str) -> None:
        made = self.panels
        self.spread.show_curves(made.spread, made.lacks)
        self.key.show_entries(made.cameras)
        self.about.setText("    ".join([f"Model: {made.model or 'none has run'}", *made.notes]))
        for place, (title, figure) in enumerate(self.means):
            name, centimetres, about = made.means[place] if made.means else ("", 0, "")
            title.setText(name and f"Mean spread, {name}")
            figure.setText(name and f"{centimetres:.1f} cm")
            for part in (title, figure):
                part.setToolTip(tip(name and f"{agreement.SPREAD} {about}"))
        self._show_spaces()

    def show_frame(self, frame: int) -> None:
        self.spaces.show_frame(frame)
        self.spread.show_frame(frame)

    def models(self) -> list[str]:
        return [self.panels.model, *(pin.model for pin in self.session.panels["pins"].values())]

    def remarks(self) -> list[str]:
        return [note.removesuffix(".") for note in self.panels.notes]

    def cells(self) -> list[Cell]:
        spaces = down(self.spaces.cells(), Cell(InkKey(self.panels.cameras)), weights=(14, 1))
        return across(spaces, Cell(self.panels.spread), weights=(5, 2))

    def _show_spaces(self) -> None:
        made, choices, ready = self.panels, self.session.choices, self.session.panels["pins"]
        pins = [(name, frame) for name, frame in choices.pins if name in ready]
        self.spaces.held = {column: frame for column, (_, frame) in enumerate(pins, 1) if choices.hold_pins}
        rows = [[("Before", made.before)], [("After", made.after)]]
        for name, frame in pins:
            title = name + f", frame {frame + 1}" * choices.hold_pins
            rows[0].append((title, replace(ready[name].before, caption="")))
            rows[1].append(("", replace(ready[name].after, caption="after")))
        self.spaces.show_spaces(rows if pins else [rows[0] + rows[1]])
