"""The window and its slides show one description, through two painters."""

import re
from dataclasses import replace
from functools import partial

import numpy as np
import pytest
from PySide6.QtGui import QColor, QImage, QPainter

import makers
import tiny
from driver import where
from figure_reading import marks_of, texts_of, words_in
from stubs import Halver
from viewshift.drawing.charts.axes import xy_layout
from viewshift.drawing.charts.legends import FlowKey, with_legend
from viewshift.drawing.charts.lines import Curves
from viewshift.drawing.display_list import Clipped, Fill, Image, Lines, Page, Text, corners, line
from viewshift.drawing.palette import DARK
from viewshift.export.figure.plots.training_plot import training
from viewshift.export.figure.settings import FigureSettings
from viewshift.export.painter import Canvas
from viewshift.export.talk.slides import checked_slide, opened_view_models, slide_shot
from viewshift.export.video.settings import FilmSettings
from viewshift.geometry.cameras import Box
from viewshift.geometry.rotations import yaw
from viewshift.panels.packing import without
from viewshift.progress import silent
from viewshift.training.loop import train
from viewshift.training.run_folder import RunFolder
from viewshift.workspaces.query import Request
from viewshift.workspaces.registry import WORKSPACES
from viewshift_app.canvas.marks import paint_marks, style_of
from viewshift_app.export import snapshots
from viewshift_app.widgets.runs import Runs

HUES = {colour for colour in DARK.values() if np.ptp(colour) > 60}


@pytest.fixture
def data(tmp_path):
    for action in (1, 2):
        joints = makers.person(8, seed=action) - [0, 0, 3]
        for camera in (1, 2):
            name = f"S001C00{camera}P001R001A00{action}"
            makers.write_ntu(tmp_path / "data", name, joints @ yaw(40 * camera).T + [0, 0, 3])
    return tmp_path / "data"


def slide_of(session, request_for):
    shot, _ = slide_shot(checked_slide(1, session.scene(), session.catalogue, request_for), silent)
    return shot


def words(lines):
    """Whole numbers are left out, as the ticks that an axis has room for go by its size."""
    return {word.rstrip(".") for text in lines for word in text.split() if not re.fullmatch(r"[-−\d.,/]+|·", word)}


@pytest.mark.parametrize("workspace", [one.name for one in WORKSPACES])
def test_a_slide_has_the_panels_curves_words_and_colours_of_the_window(bare, data, workspace):
    bare.window.resize(1900, 1050)
    models = [] if workspace == "any camera" else [Halver()]
    bare.enter(workspace, data, models=models, frame=3, turn=20, other_classes=True, robustness_all_sides=True)
    stack = bare.window.workspace_stack
    stack.present(True)
    shot = slide_of(bare.session, bare.session.model_list.request)
    page = shot.film((1920, 1080), FilmSettings(title="")).page(3)

    at_foot = [cell for cell in shot.sheet.cells if isinstance(cell.panel, FlowKey) and cell.box.bottom > 0.999]
    cells = without(shot.sheet.cells, at_foot)
    in_window = [(view.cell.heading, type(view.cell.panel), view.cell.box) for view in bare.cells.values()]
    assert in_window == [(cell.heading, type(cell.panel), cell.box) for cell in cells] and in_window
    scales = [view.key.scale for view in stack.current.flow_keys if view.isVisible()]
    assert scales == [cell.panel.scale for cell in at_foot]

    with stack.exporting():
        snapshots.save(stack, "", data.with_name("window.svg"))
    written, on_slide = words(words_in(data.with_name("window.svg"))), words(text.text for text in texts_of(page))
    shortened = [text for cell in cells if cell.short or cell.row for text in (cell.heading, cell.panel.caption)]
    headings = [text for cell in cells for text in (cell.short, cell.row, cell.column, "synthetic" * bool(cell.row))]
    if at_foot:
        shortened += ["scene flow, mm per frame", "error, or more"]
        headings.append(f"±{scales[0]} mm/frame")
    assert on_slide - written <= words([*shortened, "rendered" * ("synthetic" in written)])
    assert written - on_slide <= words(headings)

    for view, cell in zip(bare.cells.values(), cells, strict=True):
        if isinstance(cell.panel, Curves):
            assert np.allclose(view.view.curves.values, cell.panel.values, equal_nan=True, atol=1e-4)
        alone = replace(shot.sheet, cells=[replace(cell, box=Box(0, 0, 1, 1))], key=())
        own = marks_of(replace(shot, sheet=alone).film((960, 540), FilmSettings()).page(3).marks)
        drawn = {mark.colour for mark in own if isinstance(mark, Lines) and len(mark.points)}
        keyed = {DARK[colour_name] for _, colour_name in alone.side_key}
        pixels = bare.pixels(view.view)  # without its key
        missing = [colour for colour in (drawn & HUES) - keyed if not len(where(pixels, colour, lit=True))]
        assert not missing, cell.name
    assert stack.current.key.key == shot.sheet.legend


def test_the_open_clips_point_is_ringed_in_the_window_and_on_its_slide(bare):
    bare.enter("data set", clip="wave-p1-c2")
    row = bare.session.catalogue.row_of(bare.session.clip)
    (chart,) = (
        cell.panel for cell in slide_of(bare.session, bare.session.model_list.request).sheet.cells if cell.name == "map"
    )
    box, style = Box(0, 0, 600, 400), style_of(bare.view("map"))
    marks = list(marks_of(chart.draw(box, style).marks))
    (ring,) = (mark for mark in marks if isinstance(mark, Lines) and mark.points.shape == (1, 25, 2))
    plot, _ = with_legend(chart.legend, box, style)
    point = xy_layout(chart.axes_panel(chart.limits), plot, style).points(*chart.points[chart.rows == row].T)
    assert ring.points[0, 1:].mean(0) == pytest.approx(point[0], abs=0.5)

    view = bare.view("facing")
    (x, y), *_ = view.to_pixels(view.chart.points[view.chart.rows == row]).astype(int)
    assert len(where(bare.pixels(view)[y - 10 : y + 10, x - 10 : x + 10], DARK["text"])) > 5


def test_a_run_has_one_colour_in_every_view_slide_and_figure(bare, tmp_path):
    runs = [tmp_path / name for name in ("first", "second")]
    for run in runs:
        train(tiny.va_run(run, f"seed={len(run.name)}"))
    compare = bare.enter("compare", models=list(map(str, runs)))
    plot = compare.findChild(Runs).plot
    bare.wait(lambda: len(plot.lines) >= 2)
    colour_names = {curve.name: curve.colour_name for curve in plot.lines if not curve.dashed}
    assert len(set(colour_names.values())) == 2

    (on_slide,) = (cell for cell in slide_of(bare.session, Request).sheet.cells if cell.name == "runs")
    assert {line.name: line.colour_name for line in on_slide.panel.lines if not line.dashed} == colour_names
    assert "runs" not in bare.cells

    def colours_in(chart):
        return {
            name: curve.colour_name for curve in chart.curves for name in colour_names if curve.name.startswith(name)
        }

    state = bare.session.view_state
    for first in (state.other_view_model, "sbu-va"):
        bare.session.choose(workspace="what if", view_model=first, other_view_model="s-trans")
        bare.settle()
        assert colours_in(bare.panel("sweeps")) == colour_names
    opened = opened_view_models(bare.window.session_io.saved().opened)
    cells = slide_of(bare.session, partial(Request, opened_view_models=opened)).sheet.cells
    (polar,) = (cell.panel for cell in cells if cell.name == "sweeps")
    assert [curve[:2] for curve in polar.curves] == [curve[:2] for curve in bare.panel("sweeps").curves]

    bare.session.choose(workspace="robustness", view_model=state.other_view_model, other_view_model=state.view_model)
    bare.settle()
    assert colours_in(bare.panel("pitch")) == colour_names
    (panel, *_) = training([RunFolder(runs[1])], FigureSettings()).body.panels
    assert panel.series[0].colour_name == colour_names["second"]


@pytest.mark.parametrize(
    "mark",
    [
        Lines(np.array([[(10, 10), (60, 20), (np.nan, np.nan), (30, 70), (90, 90)]]), 6, (255, 0, 0)),
        Lines(line(10, 20, 90, 40), 5, (255, 0, 0), dashed=True),
        Fill(corners(Box(10, 20, 70, 40)), (0, 255, 0), 0.5),
        Image(np.array([[(255, 0, 0), (0, 0, 0)], [(0, 0, 0), (0, 0, 90)]], np.uint8), Box(10, 20, 50, 80)),
        Text("LTL", 90, 30, 30, (255, 255, 255), "right"),
        Text("LTL", 30, 90, 30, (255, 255, 255), "left", turned=True),
        Clipped(Box(0, 0, 40, 100), [Fill(corners(Box(10, 20, 70, 40)), (0, 255, 0))]),
    ],
)
def test_both_painters_put_a_mark_in_the_same_place(qapp, mark):
    image = QImage(100, 100, QImage.Format.Format_RGBX8888)
    image.fill(QColor("black"))
    with QPainter(image) as painter:
        paint_marks(painter, [mark])
    on_screen = np.array(image.constBits()).reshape(100, 100, 4)[..., :3].sum(-1, dtype=float)
    in_file = Canvas(Page(100, 100, [mark], "sans", (0, 0, 0))).frame([])[..., :3].sum(-1, dtype=float)
    centres = [np.indices(one.shape).reshape(2, -1) @ one.ravel() / one.sum() for one in (on_screen, in_file)]
    assert centres[0] == pytest.approx(centres[1], abs=3) and on_screen.sum() == pytest.approx(in_file.sum(), rel=0.2)


def test_a_bookmark_keeps_its_enlarged_panel_in_the_window_the_talk_and_the_slide(bare):
    bare.enter("what if", clip="wave-p1-c1")
    stack, talk = bare.window.workspace_stack, bare.window.talk
    stack.enlarged.borrow(bare.cells["after"])
    bare.menu("Bookmark this scene")
    assert [cell.name for cell in slide_of(bare.session, bare.session.model_list.request).sheet.cells] == ["after"]
    assert "still of frame 1" in talk.list.item(0).text() and not talk.speed.isEnabled()

    bare.session.choose(workspace="agreement")
    assert not stack.enlarged.panel and not bare.session.scene().enlarged
    talk.plays.click()
    bare.settle()
    assert stack.enlarged.panel is bare.cells["after"] and talk.isVisible()
    assert bare.session.bookmarks[0].playing and bare.playback.playing

    talk.start()
    bare.wait(lambda: bare.window.presenter.scenes)
    assert list(bare.cells) == ["after"] and "nucla-va" in bare.workspace.notes.text()
    bare.window.presenter.end()
    bare.settle()
    assert len(bare.cells) > 2 and not stack.enlarged.panel
