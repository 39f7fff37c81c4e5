"""The panel of the figure `importance`: a skeleton beside the map of its limbs against time."""

from dataclasses import replace

import numpy as np

from viewshift.drawing.charts.axes import TICK_TYPE, Axis, Scale, axis_labels, horizontal_ticks, number
from viewshift.drawing.charts.matrix import colour_bar
from viewshift.drawing.display_list import Image, Mark, fitted, inset, middle
from viewshift.drawing.orbit_camera import home
from viewshift.drawing.palette import HEAT, heat_steps
from viewshift.drawing.style import Style
from viewshift.export import scene_drawing
from viewshift.export.figure.plots.contents import ImportancePanel
from viewshift.geometry.cameras import Box

_BAR = 1.75  # the room of a colour bar with its texts, in sizes of type


def importance_marks(panel: ImportancePanel, box: Box, style: Style) -> list[Mark]:
    """Draw a skeleton with each joint's total, and beside it the map of joints against time over its colour bar."""
    small = style.scaled(TICK_TYPE)
    importance = panel.importance
    frames, people, _ = importance.values.shape
    groups = [
        (name if people == 1 else f"{name} {person + 1}", importance.heat[:, person, list(joints)].T)
        for person in range(people)
        for name, joints in importance.limbs
    ]
    stage = replace(box, right=box.left + min(0.2 * people, 0.3) * box.width, bottom=box.bottom - style.leading)
    beside = replace(box, left=stage.right, bottom=box.bottom - _BAR * style.size)
    left = max(small.length(name) for name, _ in groups) + 0.5 * style.size + (style.leading if panel.y.label else 0)
    plot = inset(beside, left, 0, 0.7 * style.size, small.leading + 0.3 * style.size + style.leading)
    colours = np.array([style.palette[colour_name] for colour_name in HEAT], np.uint8)
    marks = _body_marks(panel, stage, style)
    height = plot.height / len(groups)
    for index, (name, heat) in enumerate(groups):
        band = replace(plot, top=plot.top + index * height, bottom=plot.top + (index + 1) * height - style.size / 10)
        marks.append(Image(colours[heat_steps(heat)], band))
        marks.append(small.right(name, plot.left - 0.35 * style.size, middle(band)[1]))
    axis = Axis(limits=(0.5, frames + 0.5), whole_numbers=True)
    marks += horizontal_ticks(Scale.of(axis, np.zeros(0), int(plot.width / (2.6 * style.size))), plot, small)
    marks += axis_labels(panel.x, panel.y, beside, plot, style)
    full = number(float(f"{importance.scale:.2g}"))
    bar = Box(beside.left, beside.bottom + 0.2 * style.size, plot.right, box.bottom)
    return marks + colour_bar(colours[None], (f"−{full}", "log-odds per joint and frame", full), bar, style)


def _body_marks(panel: ImportancePanel, box: Box, style: Style) -> list[Mark]:
    assert panel.body.bodies
    bodies = panel.body.bodies
    at = slice(panel.frame, panel.frame + 1)
    heat = None if bodies.heat is None else bodies.heat[at]
    scene = replace(panel.body, bodies=replace(bodies, points=bodies.points[at], heat=heat, inferred=None), floor=0)
    view = fitted(box, min(box.width / box.height, 1.5))
    return scene_drawing.scene_marks(scene, 0, home([scene], view.width / view.height, 0.1), view, style)
