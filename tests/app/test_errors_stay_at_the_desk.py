"""The window shows a model's error to the user, but not in a talk, a film or a picture of a workspace."""

import pytest
from pypdf import PdfReader
from PySide6.QtWidgets import QLabel

import makers
from viewshift.workspaces.registry import WORKSPACES
from viewshift_app.canvas.scene_view import SceneView
from viewshift_app.export import snapshots
from viewshift_app.widgets.titled import panels_in

GOOD, BAD = "S001C001P001R001A008", "S001C001P002R001A008"


class Failing:
    def predict(self, clip):
        if clip.name == BAD:
            raise OSError("no /home/Jane Doe/secret project/weights.pt")
        joints = clip.bodies().joints
        return {"skeleton": joints, "transformed": joints, "scores": [0.4, 0.6]}


@pytest.fixture
def data(tmp_path):
    for name in (GOOD, BAD):
        makers.write_ntu(tmp_path / "data", name, makers.person(6))
    return tmp_path / "data"


def saved_text(stack, path):
    with stack.exporting():
        snapshots.save(stack, stack.credit(stack), path)
    return "".join(PdfReader(path).pages[0].extract_text().split())


def shown_text(stack):
    texts = [label.text() for label in stack.findChildren(QLabel) if label.isVisible()]
    return " ".join(texts + [view.scene.message for view in stack.findChildren(SceneView) if view.isVisible()])


@pytest.mark.parametrize(
    "workspace", [one.name for one in WORKSPACES if one.tab != "Flow" and one.name not in ("data set", "grid")]
)
def test_a_models_error_is_shown_at_the_desk_alone(workspace, bare, data):
    bare.enter(workspace, data, GOOD, models=[Failing()])
    bare.session.select(bare.session.catalogue[BAD])
    bare.settle()
    stack = bare.window.workspace_stack
    assert "secret" not in saved_text(stack, data.with_name("w.pdf")) + " ".join(stack.sheet().notes)
    assert "secret" in shown_text(stack)
    stack.present(True)
    assert "secret" not in shown_text(stack)


def test_an_enlarged_panel_that_fails_gives_way(bare, data):
    widget = bare.enter("agreement", data, GOOD, models=[Failing()])
    stack = bare.window.workspace_stack
    stack.enlarged.borrow(panels_in(widget)[0])
    bare.session.select(bare.session.catalogue[BAD])
    bare.settle()
    assert "secret" not in saved_text(stack, data.with_name("w.pdf")) and "secret" in shown_text(stack)
