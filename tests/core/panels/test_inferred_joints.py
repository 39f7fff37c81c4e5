"""Joints that the tracker inferred are faint wherever a skeleton is drawn, and a missed label has its rank."""

from dataclasses import replace

import numpy as np
import pytest

import makers
from viewshift.clip import Clip, DataSet, Skeleton
from viewshift.drawing.display_list import Text
from viewshift.drawing.orbit_camera import home
from viewshift.drawing.palette import DARK
from viewshift.drawing.projection import shapes
from viewshift.drawing.style import Style
from viewshift.export import fonts
from viewshift.export.scene_drawing import picture_marks
from viewshift.geometry.cameras import Box
from viewshift.geometry.layouts import KINECT20, NTU25
from viewshift.models.fixed import FixedScheme
from viewshift.panels import builders
from viewshift.panels.camera_pictures import camera_picture
from viewshift.panels.contents import INFERRED
from viewshift.panels.sheets import Cell, Sheet
from viewshift.panels.views import score_panel

STYLE = Style(DARK, "sans", 12, fonts.length)
BOX = Box(0, 0, 300, 300)
ELBOW = KINECT20.joints.index("left elbow")


@pytest.fixture(scope="module")
def clip():
    """Its left elbow is inferred in the second of three frames."""
    inferred = np.zeros((3, 1, 20), bool)
    inferred[1, 0, ELBOW] = True
    skeleton = Skeleton(makers.person(3, layout=KINECT20)[:, None], np.ones((3, 1), bool), KINECT20, inferred=inferred)
    return Clip("clip", DataSet("letters", "Letters", tuple("abcdef"), 30), "take", 5, {}, lambda: skeleton)


def test_in_every_3d_view_the_joint_and_its_bone_are_thin_and_washed_out(clip):
    views = builders.views(clip, "s-trans+s-rota")
    agreement = builders.agreement(clip, "s-trans+s-rota")
    room = builders.camera_room(clip, "s-trans+s-rota").scene
    for scene in (views.before, views.after, agreement.before, agreement.after, room):
        sure = replace(scene, bodies=replace(scene.bodies, inferred=None))
        for frame, changed in enumerate((0, 2, 0)):
            ours, theirs = (shapes(one, frame, home([scene], 1), 300, 300).strokes for one in (scene, sure))
            assert sum(colour not in DARK.values() for colour in ours.colours(DARK)) == changed
            assert (ours.widths.sum() < theirs.widths.sum()) == bool(changed)
        assert Sheet([Cell(scene)]).footnotes == [INFERRED] and not Sheet([Cell(sure)]).footnotes


def test_over_a_picture_in_another_layout_its_bone_is_see_through(clip):
    picture = camera_picture(clip)
    assert np.argwhere(picture.bodies.inferred).tolist() == [[1, 0, NTU25.joints.index("left elbow")]]
    for frame, count in enumerate((0, 1, 0)):
        *_, overlay = picture_marks(picture, frame, BOX, STYLE, overlay=True, hide_faces=False)
        assert sum(len(lines.points) for lines in overlay.marks if lines.opacity < 1) == count
    assert not Sheet([Cell(picture, overlay=False)]).footnotes


@pytest.mark.parametrize(
    ("scores", "last"), [([50, 20, 15, 10, 4.7, 0.3], ["#6 f", "0.3%"]), ([50, 20, 15, 2, 3, 10], ["f", "10%"])]
)
def test_the_label_is_listed_once_whatever_its_rank(clip, scores, last):
    panel = score_panel(clip, np.array(scores) / 100, clip.dataset.classes, FixedScheme("raw"))
    texts = [mark.text for mark in panel.draw(BOX, STYLE).marks if isinstance(mark, Text)]
    assert texts[-3:] == [*last, "label: f"] and texts.count(last[0]) == 1
