"""The Robustness workspace as cells and notes, for films and talks. The window has a widget of its own."""

from functools import lru_cache

from viewshift.evaluation.robustness import report
from viewshift.evaluation.robustness.result import Robustness
from viewshift.panels.packing import is_waiting
from viewshift.panels.robustness import ChangedClip, RobustnessChart, robustness_charts
from viewshift.panels.sheets import Cell, InkKey, across, down
from viewshift.workspaces.common_cells import scene_cells

_COLUMNS = 3  # of charts


def robustness_cells(result: Robustness | str, clip: ChangedClip, unseen_only: bool) -> list[Cell]:
    """Lay out a chart for each change, beside the open clip as recorded and as changed. `result` may say why not."""
    _, charts = _charted(result, unseen_only)
    if not charts:
        return scene_cells([[("", clip.recorded), ("", clip.changed)]])
    cells = [Cell(chart) for chart in charts]
    cells += [Cell(None) for _ in range(-len(cells) % _COLUMNS)]
    grid = down(*(across(*cells[start : start + _COLUMNS]) for start in range(0, len(cells), _COLUMNS)))
    entries = [(curve.name, curve.ink) for curve in charts[0].curves]
    entries += [(f"{baseline.name} (dashed)", baseline.ink) for baseline in charts[0].baselines]
    keyed = down(grid, Cell(InkKey(tuple(entries))), weights=(18, 1))
    return across(keyed, scene_cells([[("", clip.recorded)], [("", clip.changed)]]), weights=(4, 1))


def robustness_remarks(result: Robustness | str, unseen_only: bool) -> list[str]:
    """Say what the charts measure and on which clips, or that there are none."""
    if isinstance(result, str):
        return [result if is_waiting(result) else "There are no charts, as the test could not be run"]
    shown, charts = _charted(result, unseen_only)
    if shown is None or not charts:
        return ["There are no charts, as no clip is left to test"]
    remarks = [report.summary(shown), *report.training_notes(shown), "Bands and bars are 95% intervals"]
    if len(shown) < len(result):
        remarks.append(f"Without the {report.clip_count(len(result) - len(shown))} that a model was trained on")
    return remarks


@lru_cache(maxsize=1)  # the window asks for the cells at every change, to measure its timeline
def _charted(result: Robustness | str, unseen_only: bool) -> tuple[Robustness | None, list[RobustnessChart]]:
    """Give the part of a result that is shown, and its charts."""
    if isinstance(result, str):
        return None, []
    shown = result.only(~result.seen) if unseen_only else result
    return shown, robustness_charts(shown) if len(shown) else []
