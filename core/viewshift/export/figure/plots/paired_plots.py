"""The plots that set models side by side on a data set: `paired` differences, and a `grid` of clips."""

from collections.abc import Sequence
from dataclasses import replace

from viewshift.data.selection import Filter
from viewshift.drawing.charts.axes import Axis
from viewshift.errors import Unfit, UserError
from viewshift.evaluation.paired import report
from viewshift.evaluation.paired.pairing import paired_with_first
from viewshift.evaluation.robustness.report import clip_count
from viewshift.export.figure import wording
from viewshift.export.figure.plots.contents import ChartPanel, Numbers, Plot
from viewshift.export.figure.request import FigureContent, FigureRequest, model_labels
from viewshift.models.model_input import ModelInput
from viewshift.models.protocols import can_flow
from viewshift.panels.clip_grid import ClipGrid, TileMaker
from viewshift.panels.paired_charts import group_charts, overall_charts
from viewshift.text_tables import Value

_DOTS = (
    "Differences from {}, with 95% intervals that allow for the choice of takes, and not for the seed of training. "
    "Grey is within the noise, by Holm's rule among groups."
)
_OUTCOMES = ("answer", "change", "error", "spread", "flow_error", "next_frame_error")  # measures that are compared
_STILLS = "One frame of each clip: in grey as recorded, and in colour from a model's viewpoint."


def paired(request: FigureRequest) -> FigureContent:
    """Plot each later model's differences from the first: overall, and then by view and by class."""
    if len(request.models) < 2:
        raise UserError("model: a paired figure sets one model against another; give two or more")
    for threshold in Filter.parse(request.settings.where).thresholds:
        if threshold.measure in _OUTCOMES:
            raise UserError(
                f"where: {threshold} chooses clips by how well a model did, which would decide the comparison; "
                "a grid figure shows such clips"
            )
    models = request.any_models()
    labels = model_labels(models, request.settings)
    results = [request.data_set_results(model) for model in models]
    pairs = paired_with_first(labels, results)
    charts = overall_charts(pairs)
    if not charts:
        raise Unfit(f"model: {report.why_nothing(pairs[0])}")
    for pair in pairs:
        for compared in pair.compared[:1]:
            whose = f", {pair.names[1]}" if len(pairs) > 1 else ""
            for chart in group_charts(pair, compared):
                title = f"{compared.quantity.title.capitalize()} {chart.title.lower()}{whose}"
                charts.append(replace(chart, title=title))
    panels = [ChartPanel(chart.title, Axis(chart.label), Axis(), chart, rendered=chart.rendered) for chart in charts]
    notes = [_DOTS.format(labels[0]), *report.notes(pairs), *request.data_notes()]
    notes += wording.model_notes(models, labels, [one.model for one in results])
    columns, *rows = report.numbers(pairs)
    faults = wording.left_out_of_plot(problem for one in results for problem in one.problems)
    return FigureContent(Plot(panels, Numbers(list(map(str, columns)), rows)), notes, models, faults=faults)


def grid(request: FigureRequest) -> FigureContent:
    """Show the first of the chosen clips as small skeletons, before and after each model, with the models' answers."""
    used = request.any_models()
    models = [model for model in used if not can_flow(model)]  # a flow model may have chosen the clips
    clips = request.chosen[: request.settings.tiles]
    maker = request.once(TileMaker.of, tuple(models), tuple(request.clips), progress=request.progress)
    tiles = {clip: request.once(TileMaker.tile, maker, clip) for clip in clips}
    chart = ClipGrid(clips, maker, stills=list(tiles.values()))
    labels = model_labels(models, request.settings)
    notes = [_STILLS, *request.data_notes()]
    if len(clips) < len(request.chosen):
        is_list = request.settings.where.startswith("clips=")  # which may be only the start of the window's
        notes.append(f"The first {len(clips)} of {'the listed clips' if is_list else clip_count(len(request.chosen))}.")
    abouts = [model.about(ModelInput(request.clips[0])) for model in models]
    notes += wording.model_notes(models, maker.letters if len(models) > 1 else labels, abouts)
    names = dict(zip(maker.letters, labels, strict=True))
    rows: list[Sequence[Value]] = []
    for tile in tiles.values():
        answers: list[Sequence[Value]] = [(names[one.model], one.top_class, one.score) for one in tile.answers]
        rows += [(tile.name, tile.action, *answer) for answer in answers or [(None, None, None)]]
    panel = ChartPanel("", Axis(), Axis(), chart, rendered=wording.is_of_studio(clips[0]))
    plot = Plot([panel], Numbers(("clip", "action", "model", "top_class", "score"), rows), wide=True)
    return FigureContent(plot, notes, used, faults=[tile.fault for tile in tiles.values() if tile.fault])
