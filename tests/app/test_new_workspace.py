"""A workspace costs one module, toy_workspace.py, and one line in the registry."""

import numpy as np
import pytest
from PIL import Image

import makers
import toy_workspace
import viewshift
from driver import where
from viewshift.errors import BadFile
from viewshift.export.video.settings import FilmSettings
from viewshift.export.video.shots import write_film
from viewshift.panels.sheets import Cell
from viewshift.session_file import read_saved
from viewshift.workspaces.registry import WORKSPACES
from viewshift.workspaces.workspace import Workspace
from viewshift_app.workspaces.cells import CellsWidget


@pytest.fixture
def added():
    WORKSPACES.append(toy_workspace.BODY_HEIGHT)  # the one line
    yield
    WORKSPACES.remove(toy_workspace.BODY_HEIGHT)


def test_a_new_workspace_is_in_the_window_in_sessions_and_in_both_kinds_of_film(added, bare, tmp_path):
    joints = makers.person(6)
    joints[..., 1] += 0.01 * np.arange(6).reshape(-1, *[1] * (joints.ndim - 2))
    makers.write_ntu(tmp_path / "data", "S001C001P001R001A001", joints)
    bare.enter("cameras", tmp_path / "data", view_model="s-trans")
    stack = bare.window.workspace_stack

    bare.menu("How high is the body?")
    assert stack.tabs.tabText(stack.tabs.currentIndex()) == "Body height" and bare.playback.frames == 6
    swatch, after, heights = (cell.view for cell in stack.current.area.views)
    assert len(where(bare.pixels(swatch), toy_workspace.GREEN)) > 1000
    assert np.diff(heights.curves.values[:, 0]).mean() == pytest.approx(1, abs=0.3)
    assert swatch.mapTo(stack, swatch.rect().center()).y() < after.mapTo(stack, after.rect().center()).y()
    bare.playback.seek(4)
    assert after.views[0].frame == 4 and "S-trans: a fixed rule" in stack.credit(swatch)

    bare.window.session_io.save(tmp_path / "my.viewshift")
    bare.menu("Where did the model put its camera?")
    bare.drop(tmp_path / "my.viewshift")
    assert bare.session.workspace is toy_workspace.BODY_HEIGHT and isinstance(stack.current, CellsWidget)

    write_film([stack.sheet()], tmp_path / "window.gif", FilmSettings(size=(320, 240)))
    viewshift.video(tmp_path / "data", tmp_path / "command.gif", layout="body-height", model="s-trans", size=(320, 240))
    assert (tmp_path / "window.gif").read_bytes() == (tmp_path / "command.gif").read_bytes()
    with Image.open(tmp_path / "command.gif") as film:
        assert film.n_frames == 6 and len(where(np.array(film.convert("RGB"), int), toy_workspace.GREEN)) > 500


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
