"""What Data set shows of several models: how each differs from the first, and on which clips."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache, partial

import numpy as np

from viewshift.drawing.charts.differences import Differences
from viewshift.evaluation.data_set_inference import infer_data_set
from viewshift.evaluation.data_set_results import DataSetResults
from viewshift.evaluation.paired import report
from viewshift.evaluation.paired.pairing import ACCURACY, Compared, ComparedClips, Paired, paired_with_first
from viewshift.evaluation.robustness.report import clip_count
from viewshift.evaluation.several_models import distinct_names
from viewshift.panels.contents import Shareable, Waiting
from viewshift.panels.paired_charts import Focus, change_names, group_charts, overall_charts
from viewshift.panels.sheets import Actions, Cell, across, down
from viewshift.progress import Progress
from viewshift.workspaces.common_cells import placeholder
from viewshift.workspaces.compared_models import compared_keys, compared_models, focus_changes, focus_of, roles
from viewshift.workspaces.controls import Button, Control, LeftOutList, ProgressBar
from viewshift.workspaces.grid import FIGURE, GRID, grid_cell
from viewshift.workspaces.query import Query, Request, Results, why_empty
from viewshift.workspaces.view_state import ModelRole, ViewState

_PairsByKeys = dict[tuple[str, ...], list[Paired]]  # so that the last models' pairs do not pass for the next ones'

_TABLE_FILES = "LaTeX (*.tex);;Markdown (*.md);;CSV (*.csv)"
_AXIS_ROWS = 1.8  # the height of a chart's title and axis, in rows


def _pairs(request: Request, progress: Progress) -> Iterator[_PairsByKeys]:
    """Run the models side by side, so that there are pairs from the start."""
    runs = [infer_data_set(request.catalogue.clips, model, progress) for model in compared_models(request)]
    results = [next(run) for run in runs]
    names = distinct_names([one.model_name for one in results])
    while True:
        pairs = paired_with_first(names, results)
        report.notes(pairs)  # which computes them here, and not on the window's thread
        yield {compared_keys(request): pairs}
        slowest = min(range(len(runs)), key=lambda place: results[place].looked)
        if results[slowest].looked == len(request.catalogue):
            return
        results[slowest] = next(runs[slowest])


@cache
def _query(of_roles: tuple[ModelRole, ModelRole]) -> Query[_PairsByKeys]:
    return Query(
        f"pairs with {of_roles[0]}",
        _pairs,
        blank=lambda clip, message: {},
        models=of_roles,
        depends=compared_keys,
        per_clip=False,
        heavy=True,
    )


def pairs_query(state: ViewState) -> Query[_PairsByKeys]:
    """Give the query that compares the chosen kind of models."""
    return _query(roles(state))


def _pairs_of(results: Results) -> list[Paired]:
    return results[pairs_query(results.request.view_state)].get(compared_keys(results.request), [])


@dataclass(frozen=True, eq=False)
class ChosenRow:
    """The row of the charts whose clips are shown."""

    focus: Focus
    paired: Paired
    compared: Compared
    clips: ComparedClips

    @staticmethod
    def of(results: Results) -> "ChosenRow | None":
        """Find the row that the user chose, or else the nearest that there is."""
        focus = focus_of(results.request)
        for paired in _pairs_of(results)[focus.model :][:1]:
            for compared in sorted(paired.compared, key=lambda one: one.quantity.key != focus.quantity)[:1]:
                groups = compared.by_class | compared.by_view
                focus = Focus(focus.model, compared.quantity.key, focus.group if focus.group in groups else "")
                return ChosenRow(focus, paired, compared, groups.get(focus.group, compared.whole))
        return None

    @property
    def changes(self) -> dict[str, np.ndarray]:
        """The rows of the clips on which B does better, and worse, under what those are called."""
        return dict(zip(change_names(self.compared.quantity), (self.clips.better, self.clips.worse), strict=True))

    def title(self, change: str) -> str:
        words = f"{change} {'by' if self.compared.quantity is ACCURACY else 'in'} {self.paired.names[1]} (B)"
        return f"{words}, {self.focus.group}" if self.focus.group else words


def _looked(results: Results) -> int:
    return min((one.looked for one in _all_results(results)), default=0)


def _all_results(results: Results) -> list[DataSetResults]:
    pairs = _pairs_of(results)
    return [*(first.a for first in pairs[:1]), *(paired.b for paired in pairs)]


def cells(results: Results) -> list[Cell]:
    """Lay out the charts of differences, and beside them the grids of the chosen row's clips."""
    request = results.request
    pairs = _pairs_of(results)
    row = ChosenRow.of(results)
    overall = overall_charts(pairs, row.focus if row else None) if pairs else []
    if not overall:
        if not pairs:
            message = why_empty(results, pairs_query(request.view_state))
        elif _looked(results) < len(request.catalogue):
            message = Waiting("Running both models on every clip…")
        else:
            message = Shareable(report.why_nothing(pairs[0]))
        return [Cell(placeholder(message), name="differences")]
    credit = (request.clip.dataset.title, *models(results), *report.notes(pairs), *remarks(results)[:1])

    def cell(chart: Differences) -> Cell:
        def choose(actions: Actions, focus: Focus) -> None:
            actions.choose(**focus_changes(request.view_state, focus))

        title = chart.title + " (rendered)" * chart.rendered
        return Cell(chart, title, name=chart.title.lower(), credit=tuple(dict.fromkeys(credit)), on_pick=choose)

    charts = [*overall, *(group_charts(row.paired, row.compared, row.focus.model, row.focus) if row else ())]
    left = down(*map(cell, charts), weights=[_AXIS_ROWS + min(len(chart.rows), 9) for chart in charts])
    grids = []
    sizes = []
    if row:
        for name, (change, rows) in zip(("better", "worse"), row.changes.items(), strict=True):
            grids.append(grid_cell(results, name, row.title(change), request.catalogue.clips.at(rows)))
            sizes.append(10 if len(rows) else 1)
    if len(charts) == 1:
        return down(left, across(*grids), weights=(_AXIS_ROWS + len(charts[0].rows), 10))
    return across(left, down(*grids, weights=sizes), weights=(2, 3))


def summary(results: Results) -> str:
    """Give the verdict on the chosen model, with its figures."""
    row = ChosenRow.of(results)
    if row is None:
        return ""
    so_far = "So far: " * (_looked(results) < len(results.request.catalogue))
    return so_far + report.finding(row.paired, row.compared)


def models(results: Results) -> list[str]:
    return [one.model for one in _all_results(results)]


def remarks(results: Results) -> list[str]:
    """Say which clips take no part."""
    pairs = _pairs_of(results)
    total = len(results.request.catalogue)
    if not pairs:
        return []
    unfinished = [f"Only the first {_looked(results):,} of {total:,} clips were run"] * (_looked(results) < total)
    idle = [f"{one.names[1]} has nothing to be compared on" for one in pairs if len(pairs) > 1 and not one.compared]
    return [*unfinished, *report.caveats(pairs[min(focus_of(results.request).model, len(pairs) - 1)]), *idle]


def controls(results: Results) -> tuple[list[Control], list[Control]]:
    """Give the controls for the bar, and those for its options: the buttons that list clips."""
    pairs = _pairs_of(results)
    total = len(results.request.catalogue)
    row = ChosenRow.of(results)
    query = pairs_query(results.request.view_state)
    is_done = _looked(results) == total
    main: list[Control] = []
    problems = list(dict.fromkeys(problem for one in _all_results(results) for problem in one.problems))
    if problems:
        main.append(LeftOutList(problems))
    if not is_done and not results.why_unavailable(query):
        main.append(ProgressBar(query, _looked(results), total))
    if row is None:
        return main, []

    def save(actions: Actions) -> None:
        actions.ask_to_save("Export the table", "paired.tex", _TABLE_FILES, partial(report.write_table, pairs))

    main.append(Button("Table…", "Export the differences as LaTeX, Markdown or CSV.", save, enabled=is_done))
    main.append(replace(FIGURE, enabled=is_done))
    groups = {change: (row.title(change), rows) for change, rows in row.changes.items()}
    groups |= {why: (why, rows) for why, rows in row.paired.set_aside.items()}
    listing: list[Control] = [
        Button(
            f"List {text}", f"Show these {clip_count(len(rows))} in Grid.", partial(_list, name, rows), len(rows) > 0
        )
        for text, (name, rows) in groups.items()
    ]
    return main, listing


def _list(name: str, rows: np.ndarray, actions: Actions) -> None:
    actions.pick(name, rows)
    actions.choose(workspace=GRID.name)
