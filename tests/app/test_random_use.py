"""Seeded random clicks, drags, keys and menus on the real window, with training and exports going on."""

import os
import random
from dataclasses import fields, is_dataclass
from itertools import count

import numpy as np
import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QApplication,
    QColorDialog,
    QComboBox,
    QDialog,
    QFileDialog,
    QLineEdit,
    QMessageBox,
    QSlider,
    QTabBar,
    QWidget,
)

import makers
import tiny
from driver import LEFT
from viewshift.errors import UserError
from viewshift.panels.contents import LazyFrames, Scene3D
from viewshift.panels.relief import Relief
from viewshift.workspaces.any_camera import AnyCamera
from viewshift.workspaces.compare import RUN_CURVES
from viewshift.workspaces.data_set import inference_query
from viewshift.workspaces.paired import pairs_query
from viewshift.workspaces.robustness import ROBUSTNESS_TEST
from viewshift_app.canvas.layered import Layered
from viewshift_app.canvas.picture import PictureView

ACTIONS = int(os.environ.get("VIEWSHIFT_RANDOM_ACTIONS", "300"))
KINDS = (QAbstractButton, QComboBox, QSlider, QLineEdit, QTabBar, QAbstractItemView, Layered, PictureView)
NEVER = {"Quit", "Open the demo", "Take the tour", "Tour"}  # the demo is tested elsewhere, and slow to render
TEXTS = ("", "", "drink", "2", "1, 3", "64x48", "<b>$x_1$", "ü 漢", "-5")


@pytest.fixture
def folders(tmp_path):
    for number, (action, joints) in enumerate(((1, makers.person(7)), (2, makers.person(1)), (55, makers.pair(5)))):
        for performer in (1, 2, 3):
            for camera in (1, 2, 3)[: 3 - number]:
                name = f"S001C00{camera}P00{performer}R001A{action:03d}"
                makers.write_ntu(tmp_path / "ntu", name, np.add(joints, [0.1 * camera, 0.01 * performer, 0]))
    (tmp_path / "ntu/S001C001P009R001A001.skeleton").write_text("3\n1\n")
    makers.write_ntu(tmp_path / "ntu", "S001C002P009R001A001", np.zeros((4, 25, 3)))
    makers.write_own(tmp_path / "own/a.npz", makers.person(6))
    return [str(tmp_path / name) for name in ("ntu", "ntu", "ntu", "own", "nothing")]


def same(a, b):
    if a is b:
        return True
    if isinstance(a, np.ndarray) and a.dtype.kind == "U":
        return np.array_equal(a, b)
    if isinstance(a, np.ndarray):
        return a.shape == b.shape and np.allclose(a, b, atol=1.01 if a.dtype == np.uint8 else 1e-3, equal_nan=True)
    if isinstance(a, dict):
        return list(a) == list(b) and same(list(a.values()), list(b.values()))
    if isinstance(a, list | tuple):
        return len(a) == len(b) and all(map(same, a, b))
    if isinstance(a, LazyFrames):
        return a.shape == b.shape and same(a[len(a) // 2], b[len(a) // 2])
    if isinstance(a, Relief):
        return same((a.crop.depth, a.view), (b.crop.depth, b.view))
    if is_dataclass(a):  # without what it has cached
        names = [field.name for field in fields(a) if not field.name.startswith("_")]
        return type(a) is type(b) and all(same(getattr(a, name), getattr(b, name)) for name in names)
    return a == (pytest.approx(b, abs=1e-3, nan_ok=True) if isinstance(a, float) else b)


def spaces_in(value):
    if isinstance(value, Scene3D):
        return [value]
    if isinstance(value, AnyCamera):
        return [value.stage.scene] if value.stage else []
    parts = value.values() if isinstance(value, dict) else vars(value).values() if hasattr(value, "__dict__") else value
    return [s for part in parts for s in spaces_in(part)] if isinstance(parts, tuple | list | type({}.values())) else []


def assert_nothing_is_stale(app):
    session, stack = app.session, app.window.workspace_stack
    app.window.presenter.hold()
    app.window.training.follow.setChecked(False)
    is_training = app.window.trainer.running
    app.settle()
    request = session.model_list.request(session.catalogue, session.clip, session.view_state)
    # Inference over the data set may have been stopped.
    stoppable = inference_query(request.view_state), pairs_query(request.view_state)
    queries = [one for one in session.workspace.queries(request.view_state) if one not in stoppable]
    if ROBUSTNESS_TEST in queries and app.controls("Go on"):  # so may this, which can then go on
        queries.remove(ROBUSTNESS_TEST)
    if RUN_CURVES in queries and is_training:  # they grow with every step, and are read again at each checkpoint
        queries.remove(RUN_CURVES)
    for query in queries:
        try:
            fresh = query.final_result(request)
        except UserError as error:
            fresh = query.blank(request.clip, str(error))
        assert same(session.results[query], fresh), query.name
    scenes = [scene for query in queries for scene in spaces_in(session.results[query]) if len(scene)]
    made = [(scene.bodies or scene.cloud).points for scene in scenes]  # a workspace may give them other colours
    for view in (view for view in stack.current.findChildren(Layered) if view.isVisible() and hasattr(view, "scene")):
        if len(view.scene):
            points = (view.scene.bodies or view.scene.cloud).points
            is_held_pin = len(points) == 1 and session.view_state.hold_pins  # which is one frame of its clip
            frames = [frame for one in made for frame in one if is_held_pin and frame.shape == points[0].shape]
            assert any(points is one for one in made) or any(
                np.allclose(points[0], one, equal_nan=True) for one in frames
            )
    assert stack.current is stack.widget(session.workspace) and session.clip.name in app.window.title.name.text()


def use(widget, app, rng):
    target = widget.viewport() if isinstance(widget, QAbstractItemView) else widget
    where = QPoint(rng.randrange(max(target.width(), 1)), rng.randrange(max(min(target.height(), 400), 1)))
    if isinstance(widget, QAbstractButton):
        widget.click()
    elif isinstance(widget, QComboBox):
        widget.setCurrentIndex(index := rng.randrange(max(widget.count(), 1)))
        widget.activated.emit(index) if widget.count() else None
    elif isinstance(widget, QLineEdit):
        widget.setText(rng.choice(TEXTS))
        widget.textEdited.emit(widget.text())
    elif isinstance(widget, Layered) and rng.random() < 0.3:
        keys, wheel = Qt.KeyboardModifier.NoModifier, QPoint(0, rng.randint(-900, 900))
        none, phase = Qt.MouseButton.NoButton, Qt.ScrollPhase.NoScrollPhase
        QApplication.sendEvent(
            widget, QWheelEvent(QPointF(where), QPointF(), QPoint(), wheel, none, keys, phase, False)
        )
    elif isinstance(widget, Layered | QSlider) and rng.random() < 0.5:
        app.drag(widget, rng.randint(-300, 300), rng.randint(-300, 300))
    else:
        app.qtbot.mouseClick(target, LEFT, pos=where)


def test_random_use_ends_in_no_crash_hang_or_stale_panel(bare, folders, tmp_path, monkeypatch):
    rng, window, names = random.Random(int(os.environ.get("VIEWSHIFT_RANDOM_SEED", "0"))), bare.window, count()

    def saved(dialog):
        return [str(tmp_path / f"out{next(names)}.{dialog.defaultSuffix()}")]

    def stored(*_, **__):
        return rng.sample(files := sorted(map(str, tmp_path.glob("out*"))), min(1, len(files))), ""

    monkeypatch.setattr(QFileDialog, "exec", lambda _: True)
    monkeypatch.setattr(QFileDialog, "selectedFiles", saved)
    monkeypatch.setattr(QFileDialog, "getOpenFileNames", stored)
    monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_, **__: ("".join(stored()[0]), ""))
    monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: rng.choice(folders))
    monkeypatch.setattr(QMessageBox, "exec", lambda _: 0)
    monkeypatch.setattr(QMessageBox, "question", lambda *_: QMessageBox.StandardButton.Yes)
    monkeypatch.setattr(QColorDialog, "getColor", lambda colour, *_: colour)
    window.resize(1200, 700)
    bare.open(folders[0])
    form, menus = window.training.form, [action for text, action in window.menus.actions.items() if text not in NEVER]
    form.list_models()

    for number in range(1, ACTIONS + 1):
        if number % 150 == 20 and not window.trainer.running:
            form.data.setText(folders[0])
            form.changes.setText(" ".join([*tiny.VA, "steps=300", "checks=6", "validation=0"]))
            window.training.start.click()
        if number % 100 == 40:
            window.menus.actions[("Make a figure…", "Film this workspace…")[number // 100 % 2]].trigger()
        if (dice := rng.random()) < 0.2:
            rng.choice(menus).trigger()
        elif dice < 0.25:
            bare.press(rng.choice([Qt.Key.Key_Right, Qt.Key.Key_PageDown, Qt.Key.Key_Escape, Qt.Key.Key_Up]))
        else:
            dialogs = [dialog for dialog in window.findChildren(QDialog) if dialog.isVisible()]
            area = rng.choice([window, window.workspace_stack, window.workspace_stack, *dialogs[-1:]])
            widgets = [
                widget
                for widget in area.findChildren(QWidget)
                if isinstance(widget, KINDS) and widget.isVisible() and widget.isEnabled()
                if not form.isAncestorOf(widget)
                and not (isinstance(widget, QAbstractButton) and widget.text() in NEVER)
            ]
            use(rng.choice(widgets), bare, rng) if widgets else None
            for dialog in dialogs[:-2]:
                dialog.close()
        bare.qtbot.wait(rng.choice([1, 1, 1, 20]))
        if number % 50 == 0:
            assert_nothing_is_stale(bare)
    assert bare.session.model_list.runs and next(names) > 0
