"""Any camera, worked with the mouse."""

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt

from driver import LEFT
from viewshift.session_file import SavedScene
from viewshift.workspaces.any_camera import CAMERA_ANGLE


def pixel_of(view, angle, height=0.0):
    camera = view.orbit_camera
    x, y, z = camera.pose(view.scene.ring.points(angle, height))
    scale = camera.focal(view.height()) / z
    return QPoint(round(view.width() / 2 + scale * x), round(view.height() / 2 - scale * y))


def angle(driver):
    return CAMERA_ANGLE.of(driver.session.view_state)


def test_the_camera_follows_the_pointer_and_the_picture_follows_the_camera(bare):
    bare.enter("any camera", clip="throw-p1-c1", frame=40)
    view, mouse = bare.view("ring"), bare.qtbot
    viewpoint, before = view.orbit_camera, bare.pixels(bare.view("predicted"))
    top = view.scene.ring.height

    mouse.mousePress(view, LEFT, pos=pixel_of(view, 60, top))
    assert angle(bare) == 60 and view.cursor().shape() == Qt.CursorShape.ClosedHandCursor
    for target in (100, 170, -120):
        mouse.mouseMove(view, pixel_of(view, target, top))
        assert angle(bare) == pytest.approx(target, abs=2) and view.scene.ring.angle == angle(bare)
    mouse.mouseRelease(view, LEFT, pos=pixel_of(view, -120, top))
    bare.settle()
    assert bare.cells["predicted"].cell.heading == f"Predicted at −{-angle(bare):.0f}°"
    assert np.abs(bare.pixels(bare.view("predicted")) - before).mean() > 1 and not bare.panel("predicted").caption
    assert view.orbit_camera == viewpoint and view.cursor().shape() == Qt.CursorShape.OpenHandCursor

    mouse.mouseClick(view, LEFT, pos=pixel_of(view, 20))
    assert angle(bare) == pytest.approx(20, abs=2)

    stored = bare.session.scene().model_dump_json()
    placed = angle(bare)
    mouse.mousePress(view, LEFT, pos=QPoint(5, 5))
    mouse.mouseMove(view, QPoint(65, 5))
    mouse.mouseRelease(view, LEFT, pos=QPoint(65, 5))
    assert angle(bare) == placed and view.orbit_camera.azimuth == pytest.approx(viewpoint.azimuth + 30)

    bare.enter("any camera", clip="wave-p1-c1")
    bare.session.restore(SavedScene.model_validate_json(stored))
    bare.settle()
    assert bare.view("ring").scene.ring.angle == placed
