"""Taking folders out of a sheet's texts. A message may name a file, and a film must not tell where it is kept."""

import os
import re
from collections.abc import Callable, Iterable
from dataclasses import replace

from viewshift.files import typed_path
from viewshift.panels.contents import Picture, Scene3D
from viewshift.panels.data_set_charts import Chart
from viewshift.panels.sheets import Cell, Sheet

_START = r"(?<![^\s(\"'=])"  # of a word
_SEPARATOR = r"[/\\]"
_FOLDERS = rf"(?:[^/\\\s]+{_SEPARATOR})"


def without_paths(sheet: Sheet, places: Iterable[str]) -> Sheet:
    """Cut each path in a sheet's notes and messages down to its last name.

    `places` are the paths of the data and the models. They are known by heart, as their folders' names may have spaces.
    """
    known = set()
    for path in map(typed_path, filter(None, places)):
        for form in (path, path.absolute()):
            known |= {str(folder) for folder in (form, *form.parents) if folder.name}
    longest_first = [re.escape(folder + os.sep) for folder in sorted(known, key=len, reverse=True)]
    roots = "|".join([*longest_first, rf"(?:~|[A-Za-z]:)?{_SEPARATOR}(?=\S)"])
    folders = re.compile(rf"{_START}(?:{roots}){_FOLDERS}*")

    def cut(text: str) -> str:
        return folders.sub("", text)

    return replace(sheet, cells=[_cell(cell, cut) for cell in sheet.cells], notes=tuple(map(cut, sheet.notes)))


def _cell(cell: Cell, cut: Callable[[str], str]) -> Cell:
    """Cut the paths in a cell's message. One without any stays the same object, which need not be painted anew."""
    match cell.panel:
        case Picture() | Scene3D() as panel if cut(panel.message) != panel.message:
            return replace(cell, panel=replace(panel, message=cut(panel.message)))
        case Chart() as chart if cut(chart.lacks) != chart.lacks:
            return replace(cell, panel=replace(chart, lacks=cut(chart.lacks)))
    return cell
