"""The cells and controls that several workspaces share."""

from dataclasses import replace

from viewshift.drawing.charts.bars import Scores
from viewshift.drawing.charts.chart import Chart
from viewshift.drawing.charts.legends import FlowKey
from viewshift.panels.contents import Picture, Scene3D, Views
from viewshift.panels.sheets import Cell
from viewshift.panels.views import OtherClassScores, has_camera
from viewshift.workspaces.controls import Button, Choice, Control, Toggle
from viewshift.workspaces.query import Results
from viewshift.workspaces.view_state import ModelRole

_ROWS = {"camera": "Camera", "true": "True flow", "error": "Next-frame error", "predicted": "Predicted"}
RESET_VIEW = Button(
    "Reset view",
    "Drag to orbit, scroll to zoom, Shift-drag to pan. R or a double click resets too.",
    lambda actions: actions.look(None),
)
SUBJECT = Choice("subject", "Which kind of model", [("Skeleton models", "view"), ("Flow models", "flow")])
OTHER_CLASSES = Toggle(
    "other_classes",
    "Show scores anyway",
    "Show the model's scores although its classes are another data set's, so that none of them can be right.",
)


def other_classes_toggle(*panels: Scores | None) -> list[Control]:
    """Give the switch for scores over another data set's classes, if any of these panels has such scores."""
    return [OTHER_CLASSES] if any(isinstance(scores, OtherClassScores) for scores in panels) else []


def placeholder(message: str, title: str = "") -> Chart:
    """Stand in for a chart that is yet to come, or say why there is none."""
    return Chart(title, lacks=message)


def scene_cell(name: str, title: str, scene: Scene3D) -> Cell:
    """Put a 3D scene under its title, which may be empty, and its caption."""
    if title and scene.caption:
        return Cell(scene, f"{title}: {scene.caption}", name=name, short=title)
    return Cell(scene, title or scene.caption[:1].upper() + scene.caption[1:], name=name)


def picture_cell(row: str, camera: int, picture: Picture | None, title: str, key: FlowKey | None = None) -> Cell:
    """Make a cell of a grid with a column for each camera. A click on it makes that camera the flow's source."""
    return Cell(
        picture,
        title,
        name=f"{row} {camera}",
        column=f"C{camera:03d}",
        row=_ROWS.get(row, row),
        key=key,
        on_pick=lambda actions, _: actions.choose_source(camera),
    )


def shows_camera(results: Results, views: Views, role: ModelRole = "view_model") -> bool:
    """Tell whether a model places a virtual camera, or is expected to while its panels are loading."""
    return has_camera(views) and (bool(views.model) or results.request.may(role, "adapt"))


def score_cell(results: Results, views: Views, title: str, role: ModelRole = "view_model") -> list[Cell]:
    """Give the cell of a model's class scores, or none while a model that has no classifier is loading."""
    is_expected = bool(views.model) or results.request.may(role, "classify")
    return [Cell(views.scores, title, name=f"scores of {role}")] if is_expected else []


def before_and_after(results: Results, views: Views, first: str = "Before") -> list[Cell]:
    """Give the skeleton before and after the virtual camera. Without a camera, there is only the one."""
    if not shows_camera(results, views):
        return [scene_cell("before", "", views.before)]
    frusta = tuple(replace(frustum, name=views.viewpoint) for frustum in views.before.frusta)
    after = scene_cell("after", "After", views.after)
    if frusta:
        after = replace(after, short="After: its view", outline=frusta[0].colour_name)
    return [scene_cell("before", first, replace(views.before, frusta=frusta)), after]
