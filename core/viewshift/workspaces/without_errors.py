"""Keeping the text of errors out of a sheet's cells. It can hold anything, such as a user's name and folders."""

from dataclasses import replace

from viewshift.panels.contents import Picture, Scene3D, Scores
from viewshift.panels.data_set_charts import Chart
from viewshift.panels.packing import NOT_FILLED, fault
from viewshift.panels.sheets import Cell


def without_errors(cell: Cell) -> Cell:
    """Give a cell as others may see it. One with no fault stays the same object, which need not be painted anew."""
    if not fault(cell.panel):
        return cell
    match cell.panel:
        case Picture() | Scene3D() as panel:
            return replace(cell, panel=replace(panel, message=NOT_FILLED))
        case Scores() as scores:
            return replace(cell, panel=replace(scores, caption=NOT_FILLED))
        case Chart() as chart:
            return replace(cell, panel=replace(chart, lacks=NOT_FILLED))
    return replace(cell, panel=None)
