"""Frames that the window draws per second of the demo, alone and while a thread trains. Needs a display.

python tests/benchmarks/playback.py
"""

import tempfile
import time
from pathlib import Path

from PySide6.QtCore import QEventLoop, QTimer
from PySide6.QtWidgets import QApplication

from viewshift.training.run import Run
from viewshift_app import main, theme
from viewshift_app.loaders import SPARE_THREADS

main.prepare()
theme.apply(application := QApplication([]))
window = main.Window()
main.collect_on_gui_thread(window)
window.resize(1600, 900)
window.show()
window.session.open(["demo"])
drawn = []
window.view_half.spaces.canvas.events.draw.connect(lambda _: drawn.append(time.perf_counter()))


def rate(seconds):
    drawn.clear()
    QTimer.singleShot(1000 * seconds, (loop := QEventLoop()).quit)
    loop.exec()
    return len(drawn) / seconds


while window.session.jobs.busy:
    rate(1)
alone = rate(5)
with tempfile.TemporaryDirectory() as folder:
    window.trainer.start(Run("va", ("demo",), Path(folder), ("steps=100000", f"threads={SPARE_THREADS}")))
    rate(5)
    training = rate(5)
    window.close()
    while window.isVisible():
        rate(1)
print(f"{alone:.0f} of 30 frames/s alone, {training:.0f} while training: {training / alone:.2f} of that")
