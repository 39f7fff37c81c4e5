"""The one timeline."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QHBoxLayout, QPushButton, QWidget

from viewshift.session_file import SPEEDS
from viewshift_app.state.playback import Playback
from viewshift_app.widgets.controls import combo, label, slider


class Timeline(QWidget):
    """The controls of playback: play, step, scrub, speed and loop."""

    def __init__(self, playback: Playback) -> None:
        super().__init__()
        self._playback = playback
        self._resume = False
        self.play = QPushButton("Pause")
        self.back = QPushButton("‹")
        self.onward = QPushButton("›")
        self.slider = slider("Frame", 0, 0)
        self.position = label()
        self.position.setFixedWidth(self.fontMetrics().horizontalAdvance("frame 0000 / 0000   00.00 s"))
        self.position.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.speed = combo("Speed ([ and ])", [(f"{speed:g}×", speed) for speed in SPEEDS])
        self.loop = QCheckBox("Loop")
        tips = {
            self.play: "Space",
            self.back: "One frame back (Left)",
            self.onward: "One frame on (Right)",
            self.loop: "L",
        }
        for button, text in tips.items():
            button.setToolTip(text)
        for button in (self.back, self.onward):
            button.setFixedWidth(32)
        layout = QHBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        for part in (self.play, self.back, self.onward, self.slider, self.position, self.speed, self.loop):
            part.setFocusPolicy(Qt.FocusPolicy.NoFocus)
            layout.addWidget(part, part is self.slider)

        self.play.clicked.connect(playback.toggle)
        self.back.clicked.connect(lambda: playback.step(-1))
        self.onward.clicked.connect(lambda: playback.step(1))
        self.slider.sliderPressed.connect(self._hold)
        self.slider.sliderReleased.connect(self._release)
        self.slider.actionTriggered.connect(lambda _: playback.seek(self.slider.sliderPosition()))
        self.speed.activated.connect(lambda _: playback.set_speed(self.speed.currentData()))
        self.loop.clicked.connect(playback.set_looping)
        playback.moved.connect(self._show_frame)
        playback.changed.connect(self._show_state)
        self._show_state()

    def _hold(self) -> None:
        self._resume = self._playback.playing
        self._playback.play(False)

    def _release(self) -> None:
        if self._resume:
            self._playback.play()

    def _show_state(self) -> None:
        playback = self._playback
        self.play.setText("Pause" if playback.playing else "Play")
        self.slider.setMaximum(max(playback.frames - 1, 0))
        self.speed.setCurrentIndex(SPEEDS.index(playback.speed))
        self.loop.setChecked(playback.looping)
        self._show_frame(playback.frame)

    def _show_frame(self, frame: int) -> None:
        playback = self._playback
        self.slider.setValue(frame)
        if playback.frames:
            self.position.setText(f"frame {frame + 1} / {playback.frames}   {frame / playback.fps:.2f} s")
        else:
            self.position.clear()
