"""What is drawn: values are read back from the marks, by the labels of the axes, as a reader would."""

import numpy as np
import pytest

from figure_reading import marks_of
from viewshift.drawing.charts.bars import Bars, Scores, ValueList
from viewshift.drawing.charts.importance import ImportanceMap
from viewshift.drawing.charts.legends import FlowKey, Legend
from viewshift.drawing.charts.lines import Curves
from viewshift.drawing.charts.matrix import Matrix
from viewshift.drawing.charts.polar import PolarChart, PolarCurve
from viewshift.drawing.charts.robustness import Baseline, RobustnessChart, RobustnessCurve, robustness_panel
from viewshift.drawing.charts.scatter import Scatter
from viewshift.drawing.display_list import Fill, Image, Lines, Text, middle
from viewshift.drawing.palette import DARK, HEAT
from viewshift.drawing.style import Style
from viewshift.evaluation.robustness.changes import Condition
from viewshift.export import fonts
from viewshift.export.figure.plots.contents import Numbers, Plot
from viewshift.export.figure.plots.page import lay_out_plot
from viewshift.export.figure.settings import FigureSettings
from viewshift.export.video.film import Film
from viewshift.export.video.settings import FilmSettings
from viewshift.geometry.cameras import Box
from viewshift.geometry.layouts import NTU25
from viewshift.panels.sheets import Cell, Sheet

BOX = Box(30, 20, 630, 420)
STYLE = Style(DARK, "sans", 13, fonts.length)


def of_kind(marks, kind, colour_name=None):
    return [
        mark
        for mark in marks_of(marks)
        if isinstance(mark, kind) and (colour_name is None or mark.colour == DARK[colour_name])
    ]


def label(marks, text):
    return next(mark for mark in of_kind(marks, Text) if mark.text == text)


def values_at(points, marks):
    """Read places (N, 2) off the axes. The numbers of y are flush right, and those of x centred; both must rise."""
    numbers = [(mark, mark.text.replace("−", "-")) for mark in of_kind(marks, Text)]
    numbers = [(mark, float(text)) for mark, text in numbers if text.lstrip("-").replace(".", "").isdigit()]
    x = np.polyfit(*np.transpose([(mark.x, value) for mark, value in numbers if mark.align == "center"][:2]), 1)
    y = np.polyfit(*np.transpose([(mark.y, value) for mark, value in numbers if mark.align == "right"]), 1)
    assert x[0] > 0 > y[0]
    return np.stack([np.polyval(x, points[:, 0]), np.polyval(y, points[:, 1])], 1)


def longest(lines):
    return max(lines, key=lambda mark: mark.points.shape[1]).points[0]


def test_a_films_curves_and_cursor_stand_at_their_values():
    frames = np.arange(1.0, 41)
    values = np.stack([frames**2 / 40, -frames / 2], 1)
    values[20, 1] = np.nan
    curves = Curves("Turn, °", "", ("up", "down"), values, ("green", "lens"), dashed=("down",))
    marks = Film(Sheet([Cell(curves)]), (960, 540), FilmSettings()).page(24).marks
    for colour_name, own in zip(curves.colour_names, values.T, strict=True):
        read = values_at(longest(of_kind(marks, Lines, colour_name)), marks)
        assert np.allclose(read, np.stack([frames, own], 1), atol=0.01, equal_nan=True)
    assert [any(one.dashed for one in of_kind(marks, Lines, colour_name)) for colour_name in curves.colour_names] == [
        False,
        True,
    ]
    (cursor,) = of_kind(marks, Lines, "text")
    assert values_at(cursor.points[0], marks)[:, 0] == pytest.approx([25, 25])


def robustness(joined):
    values = np.array([90.0, 70, 40])
    return RobustnessChart(
        "Yaw",
        x_name="yaw, °",
        y_name="accuracy, %",
        conditions=tuple(Condition("yaw", amount) for amount in (0, 45, 90)),
        x=np.array([0.0, 45, 90]),
        ticks=("0", "45", "90"),
        joined=joined,
        curves=(RobustnessCurve("m", "series 1", values, values - [5, 10, 20], values + np.array([4, 8, 16])),),
        baselines=(Baseline("chance", "muted", 25),),
    )


def printed(chart):
    plot = Plot([robustness_panel(chart, [""])], Numbers((), ()))
    return lay_out_plot(plot, [], 240, DARK, FigureSettings()).marks


@pytest.mark.parametrize("draw", [printed, lambda chart: chart.draw(BOX, STYLE).marks])
def test_bands_and_error_bars_span_their_intervals_in_a_figure_and_on_a_screen(draw):
    low, high = [(0, 85), (45, 60), (90, 20)], [(0, 94), (45, 78), (90, 56)]
    marks = draw(robustness(joined=True))
    (band,) = of_kind(marks, Fill, "series 1")
    assert np.allclose(values_at(band.points, marks), [*low, *high[::-1]], atol=0.01) and band.opacity > 0.1
    curve = longest(of_kind(marks, Lines, "series 1"))
    assert np.allclose(values_at(curve, marks), [(0, 90), (45, 70), (90, 40)], atol=0.01)
    assert values_at(of_kind(marks, Lines, "muted")[0].points[0], marks)[:, 1] == pytest.approx([25, 25])

    marks = draw(robustness(joined=False))
    bars = of_kind(marks, Lines, "series 1")[0].points
    assert np.allclose([values_at(bars[:, end], marks) for end in (0, 1)], [low, high], atol=0.01)


def test_a_point_of_a_robustness_chart_is_hit_where_it_is_drawn():
    drawing = robustness(joined=True).draw(BOX, STYLE)
    x, y = longest(of_kind(drawing.marks, Lines, "series 1"))[1]
    assert drawing.hit(x + 3, y).value == (0, ("yaw", 45)) and "70% (60% to 78%)" in drawing.hit(x, y).text
    assert drawing.hit(x, y + 100).value is None


def test_bars_are_as_long_as_their_values_and_carry_their_names():
    members = (np.array([1]), np.array([2, 3]))
    bars = Bars("", names=("a", "b"), values=np.array([0.5, 1.5]), texts=("x", "y"), members=members, top=2, basis="")
    scores = Scores((("a", 0.25), ("b", 0.75)))
    for chart, names in ((scores, ("a", "b")), (bars, ("a: x", "b: y"))):
        drawing = chart.draw(BOX, STYLE)
        fills = [fill.points for fill in of_kind(drawing.marks, Fill, "bar") if fill.opacity == 1]
        assert [(fill[:, 0].min(), np.ptp(fill[:, 0])) for fill in fills] == [(30, 150), (30, 450)]
        for fill, name in zip(fills, names, strict=True):
            assert fill[:, 1].min() < label(drawing.marks, name).y < fill[:, 1].max()
    assert drawing.hit(100, label(drawing.marks, "b: y").y).value == ("b", members[1])


def test_a_long_name_is_shortened_and_leaves_its_value_free():
    marks = ValueList((("start " + "long" * 30 + " end", "12 cm", ""),)).draw(Box(0, 0, 200, 20), STYLE).marks
    name, value = of_kind(marks, Text)
    assert name.text.startswith("start") and name.text.endswith("end")
    assert name.x + name.size * fonts.length(name.text, "sans") < value.x - STYLE.length(value.text)


def test_a_polar_curve_has_its_scores_as_radii_and_a_click_gives_its_angle():
    curve = PolarCurve("m", "green", np.array([0, 90, 180, -90]), np.array([1, 0.5, 0.25, 0]))
    drawing = PolarChart("", curves=[curve], hand=0).draw(BOX, STYLE)
    points = longest(of_kind(drawing.marks, Lines, "green"))
    rim = of_kind(drawing.marks, Lines, "grid")[0].points[-1]
    centre, radius = rim[:-1].mean(0), np.ptp(rim[:, 1]) / 2
    assert np.allclose((points - centre) / radius, [(0, 1), (-0.5, 0), (0, -0.25), (0, 0), (0, 1)])
    at = label(drawing.marks, "+90°")
    assert at.x < centre[0] and drawing.hit(at.x, at.y).value == 90


def test_a_matrix_has_a_row_for_each_label_and_a_column_for_each_answer():
    names = ("sit", "walk")
    counts = np.array([[1, 3], [0, 2]])
    cells = np.array([1, 0, 1, 3, 1, 3])
    chart = Matrix("", actions=names, numbers=(1, 2), classes=names, counts=counts, rows=np.arange(6), cells=cells)
    drawing = chart.draw(BOX, STYLE)
    texts = {(mark.text, mark.turned): mark for mark in of_kind(drawing.marks, Text)}
    mistake = texts["75", False]
    assert (mistake.x, mistake.y) == pytest.approx((texts["walk", True].x, texts["sit", False].y))
    shades = {tuple(fill.points[:4].mean(0).round()): sum(fill.colour) for fill in of_kind(drawing.marks, Fill)}
    by_percent = [shades[round(texts[text, False].x), round(texts[text, False].y)] for text in ("25", "75", "100")]
    assert by_percent == sorted(set(by_percent))
    name, rows = drawing.hit(mistake.x, mistake.y).value
    assert name == "sit, taken for walk" and rows.tolist() == [0, 2, 4]


def test_a_scatter_plot_has_each_point_at_its_values_in_its_groups_colour():
    points = np.array([(0.0, 10), (4, -10), (8, 30)])
    chart = Scatter("", points=points, rows=np.arange(3), groups=np.array([0, 1, 0]), names=("a", "b"), axes=("x", "y"))
    marks = chart.draw(BOX, STYLE).marks
    for colour_name, own in (("series 1", points[::2]), ("series 2", points[1:2])):
        shapes = of_kind(marks, Lines, colour_name)[0].points
        assert np.allclose(values_at((shapes.min(1) + shapes.max(1)) / 2, marks), own, atol=0.01)


def test_a_map_of_importance_is_hot_beside_the_joints_name_and_over_the_frames_number():
    values = np.zeros((20, 1, 25))
    values[9, 0, NTU25.joints.index("head")] = 2
    drawing = ImportanceMap(values, 2, NTU25, (("all", tuple(range(25))),)).draw(BOX, STYLE)
    image = of_kind(drawing.marks, Image)[-1]
    ((row, column),) = np.argwhere((image.pixels == DARK[HEAT[-1]]).all(-1))
    x, y = image.box.left + (column + 0.5) / 20 * image.box.width, image.box.top + (row + 0.5) / 25 * image.box.height
    assert (x, y) == pytest.approx((label(drawing.marks, "10").x, label(drawing.marks, "head").y))
    assert drawing.hit(x, y).value == 9 and drawing.moving(9)[0].points[0, :, 0] == pytest.approx([x, x])


def test_a_legend_wraps_within_its_box_with_each_colour_before_its_name():
    entries = [(f"camera {number}", f"series {number}") for number in range(1, 7)]
    marks = Legend.of(entries).draw(Box(0, 0, 200, 30), STYLE).marks
    for name, colour_name in entries:
        text, (x, y) = label(marks, name), of_kind(marks, Lines, colour_name)[0].points[0, 1]
        assert 0 < text.x - x < text.size and text.y == y and 0 < y < 30
        assert text.x + text.size * fonts.length(name, "sans") <= 200.01


def test_the_flow_key_is_red_at_the_end_that_says_right():
    marks = FlowKey(15).draw(BOX, STYLE).marks
    ramp = of_kind(marks, Image)[0]
    assert ramp.pixels[0, [0, -1]].tolist() == [[1, 128, 128], [255, 128, 128]]
    assert label(marks, "left 15").x < middle(ramp.box)[0] < label(marks, "15 right").x == ramp.box.right
