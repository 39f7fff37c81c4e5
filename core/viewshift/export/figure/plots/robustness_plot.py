"""The plot `robustness`: each model's accuracy against each change to the clips."""

from collections.abc import Sequence
from dataclasses import replace

from viewshift.drawing.charts.axes import on_one_y_axis
from viewshift.drawing.charts.robustness import robustness_panel
from viewshift.evaluation.robustness import report
from viewshift.evaluation.robustness.changes import CHANGES
from viewshift.evaluation.robustness.measure import measure_robustness
from viewshift.evaluation.robustness.result import RobustnessOptions
from viewshift.export.figure import wording
from viewshift.export.figure.plots.contents import Numbers, Plot
from viewshift.export.figure.request import FigureContent, FigureRequest, model_labels
from viewshift.models.behind_camera import with_controls
from viewshift.panels.robustness import robustness_charts
from viewshift.text_tables import Value

_INTERVALS = "Bands and bars are 95% intervals."


def robustness(request: FigureRequest) -> FigureContent:
    """Test the models as `viewshift robustness` does, from the same cache, and give each change a panel."""
    settings = request.settings
    given = request.view_models()
    models = with_controls(given)
    labels = [*model_labels(given, settings), *(control.name for control in models[len(given) :])]
    changes = tuple(dict.fromkeys(settings.changes or CHANGES))
    sample = None if settings.clips == "all" else settings.clips
    options = RobustnessOptions(changes, sample, settings.seed, settings.protocol)
    result = request.once(measure_robustness, tuple(models), request.catalogue, options, progress=request.progress)
    named = (replace(model, name=label) for model, label in zip(result.models, labels, strict=True))
    result = replace(result, models=tuple(named))
    charts = robustness_charts(result, request.models)
    rows: list[Sequence[Value]] = []
    for chart in charts:
        for label, model, curve in zip(labels, result.models, chart.curves, strict=True):
            baseline = 100 * result.baseline(model)
            points = zip(chart.conditions, curve.values.tolist(), curve.low.tolist(), curve.high.tolist(), strict=True)
            rows += [
                (label, *condition, value, low, high, baseline, len(result)) for condition, value, low, high in points
            ]
    columns = ("model", "change", "amount", f"{result.measure}_percent", "low_95", "high_95", "baseline", "clips")
    notes = [report.summary(result), _INTERVALS, *report.training_notes(result)]
    if request.clips[0].dataset.is_demo:
        notes += wording.data_notes(request.clips)
    notes += wording.model_notes(models, labels, [model.about for model in result.models])
    elsewhere = {*request.catalogue.problems, *result.not_in_retrieval}
    faults = wording.left_out_of_plot(one for one in result.problems if one not in elsewhere)
    panels = [
        replace(robustness_panel(chart, labels), rendered=wording.is_of_studio(request.clips[0])) for chart in charts
    ]
    plot = Plot(on_one_y_axis(panels), Numbers(columns, rows), wide=len(charts) > 2)
    return FigureContent(plot, notes, given, faults=faults)
