"""A new kind of panel, and a workspace with a slider, in one module: a gauge that the slider fills."""

from dataclasses import dataclass, replace

from viewshift.drawing.charts.chart import Drawing, Hit
from viewshift.drawing.display_list import Fill, corners
from viewshift.panels.sheets import Cell
from viewshift.workspaces.controls import Bar, Slider
from viewshift.workspaces.view_state import Setting
from viewshift.workspaces.workspace import Workspace

LEVEL = Setting("level", 20)


@dataclass(frozen=True)
class Gauge:
    percent: int

    def draw(self, box, style):
        filled = replace(box, right=box.left + box.width * self.percent / 100)
        return Drawing(
            [Fill(corners(filled), style.palette["green"])],
            hit=lambda x, y: Hit(value=round(100 * (x - box.left) / box.width)),
        )


def cells(results):
    state = results.request.view_state
    gauge = Gauge(LEVEL.of(state))
    return [Cell(gauge, "Level", on_pick=lambda actions, percent: actions.choose(**LEVEL.changes(state, percent)))]


GAUGE = Workspace(
    "gauge",
    "How full is it?",
    queries=lambda state: [],
    cells=cells,
    controls=lambda results: [Bar([Slider(LEVEL, "Level", "In percent", 0, 100, "{}%")])],
)
