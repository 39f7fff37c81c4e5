"""A whole workspace in one module, as a newcomer would add it: how high is the main actor's body centre?"""

import numpy as np

from viewshift.drawing.charts.lines import Curves
from viewshift.panels.contents import Picture
from viewshift.panels.sheets import Cell, down
from viewshift.workspaces.common_queries import VIEW_PANELS
from viewshift.workspaces.query import Query
from viewshift.workspaces.workspace import Workspace

GREEN = (0, 200, 0)


def heights(request, progress):
    skeleton = request.clip.bodies()
    centimetres = 100 * skeleton.joints[:, 0, skeleton.layout.centre, 1:2]
    yield Curves("Height, cm", "Of the body centre, above the camera.", ("centre",), centimetres, ("series 1",))


HEIGHTS = Query("heights", heights, blank=lambda clip, message: Picture(message=message))


def cells(answers):
    swatch = Picture(np.full((1, 8, 8, 3), GREEN, np.uint8), faces=False)
    return down(Cell(swatch, "A swatch"), Cell(answers[VIEW_PANELS].after, "After"), Cell(answers[HEIGHTS]))


BODY_HEIGHT = Workspace(
    "body height",
    "How high is the body?",
    queries=lambda state: [HEIGHTS, VIEW_PANELS],
    cells=cells,
    models=lambda answers: [answers[VIEW_PANELS].model],
)
