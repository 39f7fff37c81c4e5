import subprocess
import sys

import numpy as np
import pypdf
import pytest
from PySide6.QtCore import QEvent, QPoint, QPointF, Qt
from PySide6.QtGui import QImage, QMouseEvent, QWheelEvent
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QApplication, QHBoxLayout, QToolTip, QWidget

from driver import LEFT, where
from viewshift.drawing.charts.lines import Curves, Line
from viewshift.drawing.palette import DARK, THEMES
from viewshift.panels.runs import baselines
from viewshift_app import theme
from viewshift_app.canvas.line_plot import CurvesView
from viewshift_app.canvas.pyqtgraph_import import pyqtgraph_import
from viewshift_app.export import snapshots

NO_BUTTON, NO_KEYS = Qt.MouseButton.NoButton, Qt.KeyboardModifier.NoModifier


def ramp(name="ramp"):
    return Curves("Turn, °", "", (name,), np.arange(1.0, 101)[:, None], ("series 2",))


@pytest.fixture
def view(qtbot):
    """A plot of y = x over 100 frames. The frames that it is asked to go to are in `sought`."""
    qtbot.waitUntil(lambda: pyqtgraph_import().done, timeout=60_000)
    sought = []
    view = CurvesView(sought.append)
    view.sought = sought
    qtbot.addWidget(view)
    view.show_curves(ramp())
    view.resize(420, 300)
    with qtbot.waitExposed(view):
        view.show()
    yield view
    if theme.name != "dark":
        theme.apply(QApplication.instance())


def pixels(image):
    image = image.convertToFormat(QImage.Format.Format_RGBX8888)
    return np.array(image.constBits()).reshape(image.height(), image.width(), 4)[..., :3].astype(int)


def drawn(plot, colour=DARK["series 2"]):
    """Where that colour is on the screen, as (N, 2) in the axes' coordinates."""
    places = where(pixels(plot.grab().toImage()), colour)
    return np.array([plot.under(QPointF(x + 0.5, y + 0.5)) for y, x in places.tolist()])


def at(plot, x, y):
    return QPointF(*plot.to_pixels(np.array([x, y])))


def wheel(plot, place, amount=600):
    phase = Qt.ScrollPhase.NoScrollPhase
    event = QWheelEvent(place, QPointF(), QPoint(), QPoint(0, amount), NO_BUTTON, NO_KEYS, phase, False)
    QApplication.sendEvent(plot, event)


def drag(qtbot, plot, start, end):
    qtbot.mousePress(plot, LEFT, pos=start.toPoint())
    qtbot.mouseMove(plot, end.toPoint())
    qtbot.mouseRelease(plot, LEFT, pos=end.toPoint())


@pytest.mark.parametrize("name", ["dark", "light"])
def test_a_curve_is_drawn_where_its_values_are_in_each_theme(view, name):
    view.grab()
    if name != theme.name:
        theme.apply(QApplication.instance(), name)
    x, y = drawn(view, THEMES[name]["series 2"]).T
    assert x.min() < 3 and x.max() > 98 and np.abs(x - y).max() < 1.5


def test_the_wheel_zooms_a_drag_pans_and_the_button_shows_all(view, qtbot):
    plot = view
    whole = plot.limits.copy()
    place = at(plot, 30, 30)
    wheel(plot, place)
    x, y = drawn(plot).T
    assert 15 < x.min() < 30 < x.max() < 55 and np.abs(x - y).max() < 0.5
    assert plot.under(place) == pytest.approx([30, 30])

    drag(qtbot, plot, at(plot, 45, 40), at(plot, 35, 40))
    assert plot.under(place)[0] == pytest.approx(40, abs=0.3) and not view.sought
    qtbot.mouseClick(plot.reset_button, LEFT)
    assert np.allclose(plot.limits, whole) and not plot.reset_button.isVisible()

    wheel(plot, place)
    view.show_curves(ramp("another clip's"))
    assert np.allclose(plot.limits, whole)


def test_the_cursor_is_dragged_whether_zoomed_or_not_and_moves_without_redrawing_the_curves(view, qtbot, monkeypatch):
    plot = view
    drag(qtbot, plot, at(plot, 10, 50), at(plot, 30, 50))
    assert view.sought == [9, 29]
    wheel(plot, at(plot, 30, 30))
    view.show_frame(29)
    drag(qtbot, plot, at(plot, 30, 30), at(plot, 40, 30))
    assert view.sought[-1] == 39

    plot.grab()
    monkeypatch.setattr(plot, "paint_still", lambda _: pytest.fail("the curves were drawn again"))
    view.show_frame(39)
    assert np.median(drawn(plot, DARK["text"])[:, 0]) == pytest.approx(40, abs=0.3)


def test_the_value_under_the_pointer_is_told_and_a_name_stays_text(view):
    view.show_curves(ramp("<b>mine</b>"))
    place = at(view, 42.2, 80)
    move = QMouseEvent(QEvent.Type.MouseMove, place, view.mapToGlobal(place), NO_BUTTON, NO_BUTTON, NO_KEYS)
    QApplication.sendEvent(view, move)
    assert "frame 42<br>&lt;b&gt;mine&lt;/b&gt;: 42<" in QToolTip.text()
    QToolTip.hideText()


def test_a_spike_of_one_sample_in_200000_is_drawn(view):
    values = np.zeros(200_000)
    values[123_457] = 1
    view.show_lines([Line(np.column_stack([np.arange(len(values)), values]), "series 2")])
    points = drawn(view)
    x, y = points[points[:, 1].argmax()]
    assert y > 0.97 and abs(x - 123_457) < 1500


def test_a_log_axis_straightens_a_decay_and_gives_way_to_a_value_of_zero(view):
    steps = np.arange(101.0)
    decay = np.column_stack([steps, 10 ** (-steps / 25)])
    view.show_lines([Line(decay, "series 2", name="loss")], logarithmic=True)
    x, y = drawn(view).T
    assert np.abs(y + x / 25).max() < 0.06
    assert {"0.001", "0.1"} <= {text for _, text in view.chart().y_ticks}
    assert view.readout(at(view, 50, -1)) == ["frame 50", "loss: 0.01"]
    view.show_lines([Line(np.array([[0, 1.0], [1, 0]]), "series 2")], logarithmic=True)
    assert not view.logarithmic and drawn(view)[:, 1].min() < 0.02


def test_a_first_point_shows_as_a_dot(view):
    view.show_lines([Line(np.array([[10, 0.5]]), "series 2")], least_span=1)
    assert drawn(view).mean(0) == pytest.approx([10, 0.5], abs=0.02)


def test_saved_and_copied_plots_are_vectors_of_what_is_in_view(view, qtbot, tmp_path):
    group = QWidget()
    qtbot.addWidget(group)
    other = CurvesView(print)
    other.show_curves(ramp())
    QHBoxLayout(group).addWidget(other)
    group.show()
    wheel(view, at(view, 30, 30))
    for panel in (group, view):
        for suffix in ("pdf", "svg"):
            snapshots.save(panel, "credit", tmp_path / f"plot.{suffix}")
        page = pypdf.PdfReader(tmp_path / "plot.pdf").pages[0]
        svg = (tmp_path / "plot.svg").read_text()
        assert not page.images and "<image" not in svg
        assert "#{:02x}{:02x}{:02x}".format(*DARK["series 2"]) in svg and "50" in page.extract_text() + svg
    assert QSvgRenderer(str(tmp_path / "plot.svg")).isValid()

    snapshots.copy(view, "credit")
    clipboard = QApplication.clipboard()
    assert bytes(clipboard.mimeData().data("image/svg+xml").data()).decode() == svg
    copied = pixels(clipboard.image())[: 2 * view.height()]
    clipboard.clear()
    x, y = np.array([view.under(QPointF(x / 2, y / 2)) for y, x in where(copied, DARK["series 2"]).tolist()]).T
    assert 15 < x.min() < 30 < x.max() < 55 and np.abs(x - y).max() < 0.5


def test_validation_curves_stand_beside_their_baseline():
    rows = [{"step": 1, "loss": 2.0}, {"step": 2, "loss": 1.0, "accuracy": 0.7, "commonest_class": 0.4}]
    assert not baselines([rows[:1]], "accuracy") and not baselines([rows], "loss")
    (level,) = baselines([rows, rows], "accuracy")
    assert (level.name, level.points.tolist()) == ("commonest class", [[0, 40], [2, 40]])
    (level,) = baselines([[{"step": 5, "loss": 1.0, "cross_view": 0.8}]], "cross_view")
    assert (level.name, level.points.tolist()) == ("no motion", [[0, 1], [5, 1]])


def test_pyqtgraph_is_imported_only_after_a_plot_has_been_painted():
    script = """
import sys
import numpy as np
from PySide6.QtWidgets import QApplication
import viewshift_app.main
from viewshift_app import theme
from viewshift_app.canvas.line_plot import Line, LinePlot, pyqtgraph_import
theme.apply(application := QApplication([]))
plot = LinePlot()
plot.show_lines([Line(np.eye(2)[::-1], "text")])
before = plot.grab().toImage()
assert "pyqtgraph" not in sys.modules
pyqtgraph_import().finished.connect(application.quit)
application.exec()
assert plot.grab().toImage() != before
"""
    subprocess.run([sys.executable, "-c", script], check=True, timeout=120)
