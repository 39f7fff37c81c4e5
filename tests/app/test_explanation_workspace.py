"""The Explanation workspace, and faint joints, in the window."""

from dataclasses import replace

import numpy as np
from PySide6.QtCore import QPointF

import makers
from driver import where
from stubs import JointReader
from viewshift.drawing.palette import DARK, HEAT
from viewshift.export.video.film import Film
from viewshift.export.video.settings import FilmSettings
from viewshift.geometry.layouts import NTU25
from viewshift.panels.contents import INFERRED, Bodies, Picture
from viewshift_app.canvas.picture import PictureView

HAND = NTU25.joints.index("right hand")
FOR = DARK[HEAT[-1]]


def test_the_joint_that_a_model_reads_is_hot_on_the_skeleton_on_the_map_and_in_a_film(bare, tmp_path):
    joints = makers.person(16, stride=0)
    joints[12:, HAND, 1] += 0.3
    makers.write_ntu(tmp_path, "S001C001P001R001A001", joints)
    reader = JointReader(HAND, slice(12, 13), classes=("drink water", "drop"))
    bare.enter("explanation", tmp_path, models=[reader], view_model="s-trans")
    scenes, _, heat_map, curves = (cell.view for cell in bare.cells.values())

    row, column = where(bare.pixels(heat_map)[:-45], FOR).mean(0)
    assert heat_map.drawing.hit(column, row).text.startswith("right hand: +3 in frame 13")
    assert not len(where(bare.pixels(scenes), FOR))
    bare.click_at(heat_map, QPointF(column, row))
    assert bare.playback.frame == 12 and len(where(bare.pixels(scenes), FOR))
    assert curves.curves.values[-1, 0] > curves.curves.values[0, 0] + 20

    film = Film(bare.window.workspace_stack.sheet(), (960, 540), FilmSettings())
    assert len(where(film.frame(0)[:300, 400:, :3].astype(int), FOR)) > 100
    assert [bool(len(where(film.frame(at)[:, :380, :3].astype(int), FOR))) for at in (0, 12)] == [False, True]

    bare.choose(
        bare.control("The class"), bare.control("The class").itemText(bare.control("The class").findData("drop"))
    )
    bare.settle()
    assert "“drop”" in bare.notes and "right hand: -3 " in heat_map.drawing.hit(column, row).text


def test_a_model_of_other_classes_is_explained_only_on_request(bare, tmp_path):
    makers.write_ntu(tmp_path, "S001C001P001R001A001", makers.person(4))
    widget = bare.enter("explanation", tmp_path, models=[JointReader(HAND)], view_model="s-trans")
    assert "No scores" in bare.notes and len(widget.area.views) == 1 and not bare.control("The class").isEnabled()
    bare.control("Show scores anyway").click()
    bare.settle()
    assert bare.view("importance").chart.values[:, 0, HAND].any() and bare.control("The class").count() == 3


def test_an_inferred_bone_is_fainter_over_a_picture_and_the_tooltip_says_why(qtbot):
    points = np.full((2, 1, 25, 2), np.nan)
    points[:, 0, :2] = (0.5, 0.1), (0.5, 0.9)
    inferred = np.zeros((2, 1, 25), bool)
    inferred[1, 0, 1] = True
    picture = Picture(np.zeros((2, 8, 8, 3), np.uint8), bodies=Bodies(points, NTU25, (False,), inferred=inferred))
    view = PictureView()
    view.resize(400, 400)
    view.show_picture(picture)
    brightness = []
    for frame in (0, 1):
        view.show_frame(frame)
        brightness.append(view.grab().toImage().pixelColor(200, 200).value())
    assert 0 < brightness[1] < 0.6 * brightness[0] and INFERRED in view.toolTip()
    view.show_picture(replace(picture, bodies=replace(picture.bodies, inferred=None)))
    assert not view.toolTip()
