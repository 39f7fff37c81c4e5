"""The one timeline."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QFont
from PySide6.QtWidgets import QHBoxLayout, QWidget

from viewshift.session_file import SPEEDS
from viewshift_app.state.playback import Playback
from viewshift_app.widgets.controls import combo, label, slider
from viewshift_app.widgets.icons import IconButton


class Timeline(QWidget):
    """The controls of playback: play, step, scrub, speed and loop."""

    def __init__(self, playback: Playback) -> None:
        super().__init__()
        self._playback = playback
        self._resume = False
        self.play = IconButton("pause", "Play or pause (Space)", playback.toggle)
        self.back = IconButton("back", "One frame back (Left)", lambda: playback.step(-1))
        self.onward = IconButton("onward", "One frame on (Right)", lambda: playback.step(1))
        self.slider = slider("Frame", 0, 0)
        self.position = label(style="muted")
        self.speed = combo("Speed ([ and ])", [(f"{speed:g}×", speed) for speed in SPEEDS])
        self.loop = IconButton("loop", "Loop (L)")

        self.play.setObjectName("play")
        self.play.colour = "#ffffff"
        self.speed.setObjectName("plain")
        self.speed.setFixedWidth(self.fontMetrics().horizontalAdvance("0.25×") + 36)
        self.loop.setCheckable(True)
        even_digits = self.font()
        even_digits.setFeature(QFont.Tag("tnum"), 1)
        self.position.setFont(even_digits)
        self.position.setFixedWidth(self.position.fontMetrics().horizontalAdvance("0000 / 0000    00.00 s"))
        self.position.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.position.setToolTip("The frame, and the time")
        layout = QHBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(4)
        for part in (self.back, self.play, self.onward, self.slider, self.position, self.speed, self.loop):
            part.setFocusPolicy(Qt.FocusPolicy.NoFocus)
            layout.addWidget(part, part is self.slider)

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
        self.play.icon_name = "pause" if playback.playing else "play"
        self.play.update()
        self.slider.setMaximum(max(playback.frames - 1, 0))
        self.speed.setCurrentIndex(SPEEDS.index(playback.speed))
        self.loop.setChecked(playback.looping)
        self._show_frame(playback.frame)

    def _show_frame(self, frame: int) -> None:
        playback = self._playback
        self.slider.setValue(frame)
        if playback.frames:
            self.position.setText(f"{frame + 1} / {playback.frames}    {frame / playback.fps:.2f} s")
        else:
            self.position.clear()
