"""A workspace costs one module, toy_workspace.py, and one line in the registry."""

import numpy as np
import pytest
from PIL import Image
from pypdf import PdfReader

import makers
import toy_panel
import toy_workspace
import viewshift
from driver import where
from viewshift.drawing.charts.bars import Bars
from viewshift.drawing.palette import DARK
from viewshift.errors import BadFile
from viewshift.export.video.film import Film
from viewshift.export.video.settings import FilmSettings
from viewshift.export.video.shots import write_film
from viewshift.panels.sheets import Cell
from viewshift.session_file import read_saved
from viewshift.workspaces.registry import WORKSPACES
from viewshift.workspaces.workspace import Workspace


@pytest.fixture
def added():
    WORKSPACES.extend([toy_workspace.BODY_HEIGHT, toy_panel.GAUGE])  # the one line of each
    yield
    del WORKSPACES[-2:]


def test_a_new_workspace_is_in_the_window_in_sessions_and_in_both_kinds_of_film(added, bare, tmp_path):
    joints = makers.person(6)
    joints[..., 1] += 0.01 * np.arange(6).reshape(-1, *[1] * (joints.ndim - 2))
    makers.write_ntu(tmp_path / "data", "S001C001P001R001A001", joints)
    bare.enter("cameras", tmp_path / "data", view_model="s-trans")
    stack = bare.window.workspace_stack

    bare.menu("Body height: How high is the body?")
    assert bare.window.navigation.views[toy_workspace.BODY_HEIGHT].isChecked() and bare.playback.frames == 6
    swatch, after, heights = (cell.view for cell in bare.cells.values())
    assert len(where(bare.pixels(swatch), toy_workspace.GREEN)) > 1000
    assert np.diff(heights.curves.values[:, 0]).mean() == pytest.approx(1, abs=0.3)
    assert swatch.mapTo(stack, swatch.rect().center()).y() < after.mapTo(stack, after.rect().center()).y()
    bare.playback.seek(4)
    assert after.frame == 4 and "S-trans, a fixed rule" in stack.credit(swatch)

    bare.window.session_io.save(tmp_path / "my.viewshift")
    bare.menu("Cameras: Where did the model put its camera?")
    bare.drop(tmp_path / "my.viewshift")
    assert bare.session.workspace is toy_workspace.BODY_HEIGHT and len(bare.cells) == 3

    write_film([stack.sheet()], tmp_path / "window.gif", FilmSettings(size=(320, 240)))
    viewshift.video(tmp_path / "data", tmp_path / "command.gif", layout="body-height", model="s-trans", size=(320, 240))
    assert (tmp_path / "window.gif").read_bytes() == (tmp_path / "command.gif").read_bytes()
    with Image.open(tmp_path / "command.gif") as film:
        assert film.n_frames == 6 and len(where(np.array(film.convert("RGB"), int), toy_workspace.GREEN)) > 500


def test_a_new_panel_follows_a_new_slider_in_the_window_in_a_session_and_on_a_slide(added, bare, tmp_path):
    def filled(pixels):
        return np.ptp(where(pixels, DARK["green"])[:, 1]) / pixels.shape[1]

    bare.enter("gauge")
    (gauge,) = (cell.view for cell in bare.cells.values())
    assert filled(bare.pixels(gauge)) == pytest.approx(0.2, abs=0.02)
    bare.click(gauge, x=0.4)
    assert bare.control("Level").value() == pytest.approx(40, abs=1)
    bare.click(bare.control("Level"), x=0.75)
    assert filled(bare.pixels(gauge)) == pytest.approx(0.75, abs=0.02)

    bare.menu("Bookmark this scene")
    bare.window.session_io.save(tmp_path / "my.viewshift")
    bare.click(gauge, x=0.1)
    bare.drop(tmp_path / "my.viewshift")
    film = Film(bare.window.workspace_stack.sheet(), (960, 540), FilmSettings())
    assert filled(film.frame(0)[..., :3].astype(int)) == pytest.approx(0.75, abs=0.03)
    viewshift.talk(tmp_path / "my.viewshift", tmp_path / "talk.pdf")
    assert "Level" in PdfReader(tmp_path / "talk.pdf").pages[0].extract_text()


def test_a_chart_can_be_a_cell_of_a_new_workspace(bare):
    bars = Bars("Counts", names=("a",), values=np.ones(1), texts=("1",), members=(np.zeros(0),), top=2, basis="")
    WORKSPACES.append(Workspace("counts", "How many?", lambda state: [], lambda results: [Cell(bars, name="bars")]))
    try:
        bare.enter("counts")
        assert bare.cells["bars"].title.text() == "Counts"
        assert len(where(bare.pixels(bare.view("bars")), DARK["bar"])) > 5000
        bare.enter("cameras", view_model="s-trans", cloud=False)
    finally:
        WORKSPACES.pop()


def test_the_timeline_is_as_long_as_a_workspaces_cells(bare):
    heights = toy_workspace.HEIGHTS
    alone = Workspace("heights", "How high?", lambda state: [heights], lambda answers: [Cell(answers[heights])])
    WORKSPACES.append(alone)
    try:
        bare.enter("heights")
        assert bare.playback.frames == bare.session.clip.bodies().frames
        bare.enter("cameras", view_model="s-trans", cloud=False)
    finally:
        WORKSPACES.remove(alone)


def test_a_session_that_names_an_unknown_workspace_is_refused(tmp_path):
    path = tmp_path / "my.viewshift"
    path.write_text('{"version": 2, "bookmarks": [{"choices": {"workspace": "body height"}}]}')
    with pytest.raises(BadFile, match="there is no workspace 'body height'; there are overview"):
        read_saved(path)
