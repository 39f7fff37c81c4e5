"""The text of an error, which may name the user and their folders, goes to the user and into no export."""

import warnings

import numpy as np
import pytest
from PIL import Image
from pypdf import PdfReader

import makers
import viewshift
from ntu_videos import write_video
from viewshift.drawing.charts.bars import Scores
from viewshift.drawing.charts.chart import Chart
from viewshift.panels.contents import Picture, Scene3D, Shareable
from viewshift.panels.packing import NOT_FILLED, lack, without_errors
from viewshift.panels.sheets import Cell
from viewshift.session_file import SavedScene, SessionFile, write_saved
from viewshift.workspaces.registry import WORKSPACES
from viewshift.workspaces.view_state import ViewState

NAME, MATE = "S001C001P001R001A008", "S001C002P001R001A008"
MODEL = f"""
class Mine:
    def predict(self, clip):
        if clip.name == "{MATE}":
            raise OSError("no /home/Jane Doe/secret project/weights.pt")
        joints = clip.bodies().joints
        return {{"skeleton": joints, "transformed": joints}}
"""


def talk_of(folder, scenes, **options):
    """Give the text of a talk's pages, and that of the warnings."""
    paths = (str(folder / "data"),)
    write_saved(folder / "t.viewshift", SessionFile(bookmarks=tuple(SavedScene(paths=paths, **one) for one in scenes)))
    with warnings.catch_warnings(record=True) as told:
        warnings.simplefilter("always")
        viewshift.talk(folder / "t.viewshift", folder / "t.pdf", **options)
    pages = " ".join(page.extract_text() for page in PdfReader(folder / "t.pdf").pages)
    return pages, " ".join(str(warning.message) for warning in told)


@pytest.fixture
def home(tmp_path):
    folder = tmp_path / "Jane Doe"
    (folder / "data").mkdir(parents=True)
    for name in (NAME, MATE):
        makers.write_ntu(folder / "data", name, makers.person(6))
    return folder


def test_a_models_error_is_in_the_warnings_and_on_no_slide(home):
    (home / "mine.py").write_text(MODEL)
    model = f"{home / 'mine.py'}:Mine"
    states = [ViewState(workspace=one.name, view_model=model) for one in WORKSPACES if one.name != "flow error"]
    scenes = [{"choices": state, "clip": NAME} for state in states[:1]]  # the model is first run on a good clip
    scenes += [{"choices": state, "clip": MATE} for state in states]
    scenes.append({"choices": ViewState(workspace="agreement", view_model=model, pins=((MATE, 0),)), "clip": NAME})
    pages, told = talk_of(home, scenes, model=model)
    assert NOT_FILLED in pages and not [word for word in ("Doe", "secret", "weights.pt", "OSError") if word in pages]
    assert told.count("/home/Jane Doe/secret project/weights.pt") >= 6


def test_a_film_warns_of_the_error_that_it_does_not_show(home):
    (home / "data" / f"{NAME}.skeleton").unlink()
    write_video(home / "data" / f"{NAME}_rgb.avi", [np.zeros((54, 96, 3), np.uint8)] * 6, original=False)
    with pytest.warns(UserWarning) as told:
        viewshift.video(home / "data", home / "f.gif", clip=NAME, size=(96, 64))
    assert any("flow needs masked depth" in str(warning.message) for warning in told)


@pytest.mark.parametrize(("bad", "cause"), [("depth", "cut short"), ("colour", "512x100")])
def test_a_files_fault_is_in_the_warnings_and_on_no_slide(bad, cause, home):
    (depth := home / "data" / NAME).mkdir()
    for number in range(1, 7):
        Image.fromarray(np.full((424, 512), 3000, np.uint16)).save(depth / f"MDepth-{number:08d}.png")
    if bad == "depth":
        (depth / "MDepth-00000002.png").write_text("no picture")
    else:
        write_video(home / "data" / f"{NAME}_rgb.avi", [np.zeros((100, 512, 3), np.uint8)] * 6, original=False)
    workspaces = ("cameras", "overview") if bad == "colour" else ("cameras",)
    scenes = [{"choices": ViewState(workspace=name, view_model="s-trans"), "clip": NAME} for name in workspaces]
    pages, told = talk_of(home, scenes)
    assert cause in told and "cloud" in pages and cause not in pages and "Doe" not in pages


def write_depth(home):
    (depth := home / "data" / NAME).mkdir()
    frame = np.zeros((424, 512), np.uint16)
    frame[120:330, 220:290] = 3000
    for number in range(1, 7):
        Image.fromarray(frame).save(depth / f"MDepth-{number:08d}.png")


def test_a_slide_says_that_true_flow_needs_colour_and_speaks_of_no_flow_that_it_lacks(home):
    write_depth(home)
    pages, _ = talk_of(home, [{"choices": ViewState(workspace="flow error", target=1), "clip": NAME}])
    assert "True flow needs" in pages and NOT_FILLED not in pages
    assert "Rendered flow" not in pages and "true predicted" not in " ".join(pages.split())


@pytest.mark.parametrize("workspace", ["cameras", "agreement", "explanation"])
def test_a_slide_says_that_a_clip_has_no_skeleton(workspace, home):
    write_depth(home)
    (home / "data" / f"{NAME}.skeleton").unlink()
    pages, _ = talk_of(home, [{"choices": ViewState(workspace=workspace), "clip": NAME}])
    assert "need a skeleton" in pages and NOT_FILLED not in pages


@pytest.mark.parametrize(
    "empty",
    [
        lambda message: Picture(message=message),
        lambda message: Scene3D(message=message),
        lambda message: Scores(caption=message),
        lambda message: Chart("", lacks=message),
    ],
)
def test_a_message_is_kept_only_if_it_is_marked_as_shareable(empty):
    assert lack(without_errors(Cell(empty("Jane's disk is full"))).panel) == NOT_FILLED
    cell = Cell(empty(Shareable("There is no second camera.")))
    assert without_errors(cell) is cell
