"""The plot `robustness`: each model's accuracy against each change to the clips."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from viewshift.drawing.palette import series
from viewshift.evaluation.robustness import report
from viewshift.evaluation.robustness.changes import CHANGES
from viewshift.evaluation.robustness.measure import measure_robustness
from viewshift.evaluation.robustness.result import RobustnessOptions
from viewshift.export.figure import wording
from viewshift.export.figure.plots.charts import printed_label
from viewshift.export.figure.plots.contents import Axis, Numbers, Plot, Series, Value, XYPanel
from viewshift.export.figure.request import FigureContent, FigureRequest, model_labels
from viewshift.panels.robustness import RobustnessChart, robustness_charts

_INTERVALS = "Bands and bars are 95% intervals."
_SIDE_BY_SIDE = 0.5  # the share of the room between two ticks that the models' error bars take


def robustness(request: FigureRequest) -> FigureContent:
    """Test the models as `viewshift robustness` does, from the same cache, and give each change a panel."""
    settings = request.settings
    models = request.view_models()
    labels = model_labels(models, settings)
    changes = tuple(dict.fromkeys(settings.changes or CHANGES))
    sample = None if settings.clips == "all" else settings.clips
    options = RobustnessOptions(changes, sample, settings.seed, settings.protocol)
    result = request.once(measure_robustness, tuple(models), request.catalogue, options, progress=request.progress)
    named = (replace(model, name=label) for model, label in zip(result.models, labels, strict=True))
    result = replace(result, models=tuple(named))
    charts = robustness_charts(result)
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
    plot = Plot(panels, Numbers(columns, rows), wide=len(charts) > 2)
    return FigureContent(plot, notes, models, faults=faults)


def robustness_panel(chart: RobustnessChart, labels: Sequence[str]) -> XYPanel:
    """Draw one change's curves with their intervals and baselines. `labels` name the models."""
    spare = 0.04 * float(np.ptp(chart.x)) if chart.joined else 0.5
    limits = (float(chart.x[0]) - spare, float(chart.x[-1]) + spare)
    drawn = []
    for place, (label, curve) in enumerate(zip(labels, chart.curves, strict=True)):
        interval = (curve.low, curve.high)
        if chart.joined:
            drawn.append(Series(label, chart.x, curve.values, series(place), "line", place, interval))
        else:
            x = chart.x + _SIDE_BY_SIDE * ((place + 0.5) / len(labels) - 0.5)
            drawn.append(Series(label, x, curve.values, series(place), "dots", place, interval))
    for place, baseline in enumerate(chart.baselines):
        name = printed_label(baseline.name)
        if len(chart.baselines) > 1:
            name = f"{labels[place]}, {report.BASELINES['agreement']}"
        drawn.append(Series(name, np.array(limits), np.full(2, baseline.value), baseline.ink, "dashes"))
    ticks = tuple((x, text.replace("-", "−")) for x, text in zip(chart.x.tolist(), chart.ticks, strict=True))
    x_axis = Axis(printed_label(chart.x_name), limits, ticks)
    return XYPanel(chart.title, x_axis, Axis(printed_label(chart.y_name), (0, 100)), drawn, 0.55)
