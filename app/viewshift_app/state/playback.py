"""The one clock that every panel follows."""

import time
from collections.abc import Callable

from PySide6.QtCore import QObject, Qt, QTimer, Signal

from viewshift.session_file import SPEEDS


class Playback(QObject):
    """The frame that all panels show. It follows the wall clock, so a slow screen drops frames and keeps the pace."""

    moved = Signal(int)
    changed = Signal()  # anything but the frame

    def __init__(self, parent: QObject | None = None, now: Callable[[], float] = time.monotonic) -> None:
        super().__init__(parent)
        self.frame = 0
        self.frames = 0
        self.fps = 30.0
        self.speed = 1.0
        self.looping = True
        self.playing = False
        self._now = now
        self._position = 0.0
        self._then = now()
        self._timer = QTimer(self, interval=4, timerType=Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(self.tick)

    def set_length(self, frames: int, fps: float) -> None:
        """Set the clip's length and rate. With no frames the clip is still loading, and keeps its place."""
        if (frames, fps) != (self.frames, self.fps):
            self.frames = frames
            self.fps = fps
            if 0 < frames <= self.frame:
                self.seek(frames - 1)
            self.changed.emit()

    def cue(self, frame: int, playing: bool) -> None:
        """Go to a frame of a clip whose length is yet to be set."""
        self.frames = 0
        self._position = frame
        self._show(frame)
        self.play(playing)

    def play(self, playing: bool = True) -> None:
        """Start or stop playing. At the last frame, playing starts from the first."""
        if playing and self.frames and self.frame >= self.frames - 1:
            self.seek(0)
        self.playing = playing
        self._then = self._now()
        if playing:
            self._timer.start()
        else:
            self._timer.stop()
        self.changed.emit()

    def toggle(self) -> None:
        self.play(not self.playing)

    def seek(self, frame: int) -> None:
        """Go to a frame, or to the nearest that the clip has."""
        self._position = max(0, min(frame, self.frames - 1))
        self._then = self._now()
        self._show(int(self._position))

    def step(self, frames: int) -> None:
        """Pause, and move by that many frames."""
        self.play(False)
        self.seek((self.frame + frames) % self.frames if self.looping and self.frames else self.frame + frames)

    def set_speed(self, speed: float) -> None:
        self.speed = speed
        self.changed.emit()

    def change_speed(self, notches: int) -> None:
        """Go that many places up or down the list of speeds."""
        self.set_speed(SPEEDS[max(0, min(SPEEDS.index(self.speed) + notches, len(SPEEDS) - 1))])

    def set_looping(self, looping: bool) -> None:
        self.looping = looping
        self.changed.emit()

    def tick(self) -> None:
        """Move on by the time that has passed since the last tick."""
        now = self._now()
        elapsed = now - self._then
        self._then = now
        if not (self.playing and self.frames):
            return
        self._position += elapsed * self.fps * self.speed
        if self._position >= self.frames and not self.looping:
            self.play(False)
            self._position = self.frames - 1
        self._position %= self.frames
        self._show(int(self._position))

    def _show(self, frame: int) -> None:
        if frame != self.frame:
            self.frame = frame
            self.moved.emit(frame)
