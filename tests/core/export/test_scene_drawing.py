"""A 3D scene's marks in a file."""

from dataclasses import replace

from viewshift.drawing.display_list import Text
from viewshift.drawing.orbit_camera import home
from viewshift.drawing.palette import DARK
from viewshift.drawing.style import Style
from viewshift.export import fonts
from viewshift.export.scene_drawing import scene_marks
from viewshift.geometry.cameras import Box
from viewshift.panels import builders


def test_a_camera_outside_the_view_leaves_no_name_on_the_next_panel(demo):
    scene = builders.camera_room(demo["wave-p1-c1"], "s-trans").scene
    view, style = Box(100, 50, 500, 350), Style(DARK, "sans", 10, fonts.length)
    whole = home([scene], view.width / view.height, 0.1)

    def names(camera):
        return [mark for mark in scene_marks(scene, 0, camera, view, style) if isinstance(mark, Text)]

    assert {"C001", "C002", "C003"} <= {name.text for name in names(whole)}
    near = names(replace(whole, field=whole.field / 4))
    assert len(near) < len(names(whole)) and all(view.left <= name.x <= view.right for name in near)
