"""Users' arrays, results and models in the window, and the examples of docs/api.md."""

import re
from pathlib import Path

import numpy as np
import pytest
import torch

import makers
import viewshift
from driver import Driver
from stubs import Turner
from viewshift.geometry.rotations import yaw
from viewshift.workspaces.common_queries import FLOW_PANELS, VIEW_PANELS
from viewshift_app import main


@pytest.fixture
def shown(qtbot, monkeypatch):
    """`viewshift.show` does all that it does, but returns once the panels are made. This lists them."""
    panels = []

    def run(asked):
        driver = Driver(window := main.start(asked), qtbot)
        driver.settle()
        assert not window.error_label.isVisible(), window.error_label.text()
        panels.append({"views": window.session.results[VIEW_PANELS], "flows": window.session.results[FLOW_PANELS]})
        window.close()
        window.deleteLater()
        qtbot.wait(10)

    monkeypatch.setattr(main, "run", run)
    return panels


def test_two_tensors_show_the_camera_that_leads_from_one_to_the_other(shown):
    before = torch.tensor(makers.person(9), requires_grad=True)
    viewshift.show(before, (before - 0.1) @ torch.tensor(yaw(30).T, dtype=before.dtype))
    views = shown[0]["views"]
    assert np.allclose(views.angles.values, [0, 30, 0], atol=0.01) and np.allclose(
        views.translation.values, 10, atol=0.1
    )


def test_a_flow_and_its_target_open_channels_first(shown):
    target = torch.zeros(5, 3, 14, 14)
    target[:, 1] = 0.01
    viewshift.show(flow=0.9 * target, target=target)
    flows = shown[0]["flows"]
    assert flows.predicted[1].caption == "own view · error 0.01" and flows.true[1].frames[0, 0, 0].tolist() == [
        128,
        255,
        128,
    ]


def test_results_that_a_users_code_wrote_open_alone_and_beside_their_data(shown, tmp_path):
    name, joints = "S001C001P001R001A001", makers.person(9)
    makers.write_ntu(tmp_path / "data", name, joints)
    (tmp_path / "out").mkdir()
    np.savez(tmp_path / f"out/{name}.npz", skeleton=joints, rotation=yaw(-20), scores=[0.2, 0.8])
    viewshift.show(tmp_path / f"out/{name}.npz")
    viewshift.show(tmp_path / "data", models=[tmp_path / "out"])
    viewshift.show(viewshift.open(tmp_path / "data").clips[0], Turner(-20))
    assert all(np.allclose(panels["views"].angles.values[:, 1], -20, atol=0.01) for panels in shown)
    assert shown[1]["views"].scores.top[0][0] == "class 1"
    assert shown[1]["views"].model == f"{name}.npz, a stored result"


def test_the_examples_of_the_manual_run(shown, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    page = (Path(__file__).parents[2] / "docs/api.md").read_text(encoding="utf-8")
    names = {}
    for example in re.findall(r"```python\n(.*?)```", page, re.DOTALL):
        exec(example.replace("throw-p1-c1", "kick-p1-c1"), names)
    assert len(shown) == page.count("\nviewshift.show(")
    assert all(panels["views"].model or panels["flows"].model for panels in shown)
    assert "trained on my lab's data" in shown[-1]["views"].model
