"""The plots of a whole data set: `angles`, `facing`, `confusion` and `encodings`, with a panel for each model."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Generic, TypeVar

import numpy as np

from viewshift.drawing.charts.axes import XYPanel, printed_label
from viewshift.drawing.charts.chart import Chart
from viewshift.drawing.charts.lines import padded_range
from viewshift.drawing.charts.matrix import Matrix, matrix_panel
from viewshift.drawing.charts.scatter import Scatter, banded_panel, keyed_groups, scatter_panel
from viewshift.errors import Unfit
from viewshift.evaluation.data_set_results import DataSetResults
from viewshift.evaluation.robustness.report import clip_count
from viewshift.export.figure import wording
from viewshift.export.figure.plots.contents import Numbers, Plot
from viewshift.export.figure.request import FigureContent, FigureRequest, model_labels
from viewshift.models.protocols import Model
from viewshift.panels.data_set_charts import FACING, Charts, accuracy, charts
from viewshift.text_tables import Value

ChartT = TypeVar("ChartT", bound=Chart)
_LEAST_SPAN = 30  # degrees, so that angles which are alike look alike
_ANGLES = (
    "Each point is a clip, at the mean over its frames of β, by which the viewpoint goes round the person. "
    "The stroke is the median."
)
_MAP = "Each point is a clip's encoding, along its first two principal components."


@dataclass(frozen=True, eq=False)
class _Charted(Generic[ChartT]):
    """One model's chart, with the results that it was made from."""

    label: str
    model: Model
    results: DataSetResults
    chart: ChartT
    summary: str


def angles(request: FigureRequest) -> FigureContent:
    """Plot the angle that each model chose for each clip, by the clip's real view. All panels have one scale."""
    charted = _charted(request, lambda four: four.headings, Scatter)
    span = 1.08 * max(_LEAST_SPAN, *(float(np.ptp(one.chart.points[:, 0])) for one in charted))
    every_angle = np.concatenate([one.chart.points[:, 0] for one in charted])
    is_one_axis = np.ptp(every_angle) < 1.5 * span  # else one model looks from quite another side
    if is_one_axis:
        span = max(span, 1.08 * float(np.ptp(every_angle)))
    panels = []
    for one in charted:
        panel = banded_panel(one.chart)
        shown = every_angle if is_one_axis else one.chart.points[:, 0]
        middle = float(shown.min() + shown.max()) / 2
        x = replace(panel.x, limits=(middle - span / 2, middle + span / 2))
        panels.append(replace(panel, title=_title(request, one), x=x, y=replace(panel.y, label="Real view")))
    numbers = _of_each_clip(charted, ["beta_degrees"])
    return _content(request, charted, Plot(panels, numbers), [_ANGLES])


def facing(request: FigureRequest) -> FigureContent:
    """Plot the angle that each model chose against the tracked body's own, with the line on which they are equal."""
    charted = _charted(request, lambda four: four.facing, Scatter)
    keyed = keyed_groups([one.chart for one in charted])
    span = padded_range(np.concatenate([one.chart.points - [0, one.chart.ideal or 0] for one in charted]), _LEAST_SPAN)
    panels = []
    for one in charted:
        chart = one.chart
        axes = chart.axes_panel(np.add.outer(span, [0, chart.ideal or 0]))
        series = [*scatter_panel(chart, keyed).series, *axes.series]
        x, y = (replace(axis, label=printed_label(axis.label)) for axis in (axes.x, axes.y))
        panels.append(XYPanel(_title(request, one), x, y, series, 0.85))
    notes = [FACING, *wording.summary_notes([one.label for one in charted], [one.chart.finding for one in charted])]
    numbers = _of_each_clip(charted, ["body_degrees", "beta_degrees"])
    return _content(request, charted, Plot(panels, numbers, 130, wide=len(panels) > 1), notes)


def encodings(request: FigureRequest) -> FigureContent:
    """Map each model's encodings of the clips, coloured by their action or their view."""
    charted = _charted(request, lambda four: four.map, Scatter)
    keyed = keyed_groups([one.chart for one in charted])
    panels = [replace(scatter_panel(one.chart, keyed), title=_title(request, one)) for one in charted]
    notes = [_MAP]
    groups = len({name for one in charted for name in one.chart.names})
    if groups > len(keyed):
        notes.append(f"The {len(keyed)} largest of {groups} groups are coloured.")
    numbers = _of_each_clip(charted, ["axis_1", "axis_2"])
    return _content(request, charted, Plot(panels, numbers, 110, wide=len(panels) > 2), notes)


def confusion(request: FigureRequest) -> FigureContent:
    """Count each model's top classes by the clips' labels, or by their actions if its classes are only numbered."""
    charted = _charted(request, lambda four: four.confusion, Matrix)
    panels = []
    notes = []
    rows: list[Sequence[Value]] = []
    for one in charted:
        chart = one.chart
        title = _title(request, one)
        kept = None
        if chart.actions == chart.classes:
            alike = [other.chart for other in charted if other.chart.actions == other.chart.classes == chart.classes]
            kept = np.any([other.occurring_classes() for other in alike], axis=0)
            if not kept.all():
                notes.append(f"{np.count_nonzero(~kept)} classes that are no clip's label or answer are left out.")
            if not chart.counts[kept].any(1).all():
                notes.append("A grey row has no clips.")
            if title:
                title += f", {_accuracy_heading(one, request.settings.note)}"
        panels.append(replace(matrix_panel(chart, kept), title=title))
        for action, counts in zip(chart.actions, chart.counts.tolist(), strict=True):
            if total := sum(counts):
                pairs = zip(chart.classes, counts, strict=True)
                rows += [(one.label, action, name, count, 100 * count / total) for name, count in pairs]
    notes += wording.summary_notes([one.label for one in charted], [one.summary for one in charted])
    numbers = Numbers(("model", "action", "top_class", "clips", "percent_of_action"), rows)
    is_wide = len(panels) > 1 or max(max(panel.percent.shape) for panel in panels) > 16
    return _content(request, charted, Plot(panels, numbers, 150, is_wide), list(dict.fromkeys(notes)))


def _accuracy_heading(one: _Charted[Matrix], has_note: bool) -> str:
    """Give a model's accuracy. Where no note says so, add its baseline and the clips that it was trained on."""
    score = accuracy(one.results, one.chart.rows)
    if has_note:
        return f"{score.value:.1%}"
    heading = f"{score.value:.1%}\ncommonest class {score.baseline:.1%}"
    if seen := int(one.results.seen[one.chart.rows].sum()):
        heading += f"\n{seen:,} of {score.clips:,} clips trained on"
    return heading


def _charted(request: FigureRequest, pick: Callable[[Charts], Chart], sort: type[ChartT]) -> list[_Charted[ChartT]]:
    """Run each model on the chosen clips, and make one of its charts. A model that has no such chart is refused."""
    settings = request.settings
    models = request.any_models()
    charted = []
    for label, model in zip(model_labels(models, settings), models, strict=True):
        results = request.data_set_results(model)
        four = charts(results, settings.by, settings.unseen)
        chart = pick(four)
        if not isinstance(chart, sort):
            raise Unfit(f"model: {model.name}: {chart.lacks}")
        charted.append(_Charted(label, model, results, chart, four.summary))
    return charted


def _title(request: FigureRequest, one: _Charted[ChartT]) -> str:
    return one.label if len(request.models) > 1 or request.settings.model_labels else ""


def _of_each_clip(charted: Sequence[_Charted[Scatter]], columns: Sequence[str]) -> Numbers:
    """List each point with its clip, and with as many of its coordinates as there are `columns`."""
    rows: list[Sequence[Value]] = []
    for one in charted:
        results = one.results
        for row, point in zip(one.chart.rows.tolist(), one.chart.points[:, : len(columns)].tolist(), strict=True):
            _, action = results.actions[results.action[row]]
            rows.append((one.label, str(results.name[row]), action, results.views[results.view[row]], *point))
    return Numbers(("model", "clip", "action", "view", *columns), rows)


def _content(
    request: FigureRequest, charted: Sequence[_Charted[ChartT]], plot: Plot, notes: Sequence[str]
) -> FigureContent:
    """Add the sentences on which clips are shown and which are left out, and on the models."""
    settings = request.settings
    notes = [*notes, *request.data_notes()]
    if settings.unseen:
        notes.append("Clips that a model is known to have been trained on are left out.")
    panels = []
    for panel, one in zip(plot.panels, charted, strict=True):
        takes_pictures = one.model.crop_format is not None
        is_rendered = one.results.rendered if takes_pictures else wording.is_of_studio(request.clips[0])
        panels.append(replace(panel, rendered=is_rendered))
    counts = {one.label: _count(one.results, one.chart) for one in charted if isinstance(one.chart, Scatter)}
    notes += wording.summary_notes(list(counts), list(counts.values()))
    models = [one.model for one in charted]
    notes += wording.model_notes(models, [one.label for one in charted], [one.results.model for one in charted])
    faults = wording.left_out_of_plot(problem for one in charted for problem in one.results.problems)
    return FigureContent(replace(plot, panels=panels), list(dict.fromkeys(notes)), models, faults=faults)


def _count(results: DataSetResults, chart: Scatter) -> str:
    seen = int(results.seen[chart.rows].sum())
    clips = clip_count(len(chart.rows))
    return f"{clips}, {seen:,} of them trained on." if seen else f"{clips}."
