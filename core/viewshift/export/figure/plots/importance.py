"""The panel of the figure `importance`: a skeleton beside the map of its limbs against time."""

from dataclasses import replace

from viewshift.drawing.display_list import Mark, fitted
from viewshift.drawing.orbit_camera import home
from viewshift.drawing.style import Style
from viewshift.export import scene_drawing
from viewshift.export.figure.plots.contents import ImportancePanel
from viewshift.geometry.cameras import Box


def importance_marks(panel: ImportancePanel, box: Box, style: Style) -> list[Mark]:
    """Draw a skeleton with each joint's total, and beside it the map of joints against time."""
    people = panel.importance.values.shape[1]
    stage = replace(box, right=box.left + min(0.2 * people, 0.3) * box.width, bottom=box.bottom - style.leading)
    chart = replace(panel.importance, x=panel.x, y=panel.y).draw(replace(box, left=stage.right), style)
    return [*_body_marks(panel, stage, style), *chart.marks]


def _body_marks(panel: ImportancePanel, box: Box, style: Style) -> list[Mark]:
    assert panel.body.bodies
    bodies = panel.body.bodies
    at = slice(panel.frame, panel.frame + 1)
    heat = None if bodies.heat is None else bodies.heat[at]
    scene = replace(panel.body, bodies=replace(bodies, points=bodies.points[at], heat=heat, inferred=None), floor=0)
    view = fitted(box, min(box.width / box.height, 1.5))
    return scene_drawing.scene_marks(scene, 0, home([scene], view.width / view.height, 0.1), view, style)
