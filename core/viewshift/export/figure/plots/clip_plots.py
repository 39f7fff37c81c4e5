"""The plots of a clip over time: `spread`, `error` and `importance`."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from viewshift.clip import Clip
from viewshift.drawing.charts.axes import Axis, Series, XYPanel
from viewshift.errors import Unfit
from viewshift.evaluation.metrics import view_measures
from viewshift.evaluation.metrics.squared_error import squares
from viewshift.export.figure import automatic_selection, wording
from viewshift.export.figure.pictures.flow import camera_heading, depth_note
from viewshift.export.figure.plots.contents import ImportancePanel, Numbers, Plot
from viewshift.export.figure.request import FigureContent, FigureRequest, model_labels
from viewshift.geometry.schemes import BASELINE, BODY_JOINTS, title
from viewshift.models.fixed import FixedScheme
from viewshift.models.protocols import Model
from viewshift.panels.agreement import agreement_panels
from viewshift.panels.explanation import ExplanationPanels, explanation_panels, resolution_note
from viewshift.panels.flows import FlowRun
from viewshift.panels.next_frame import NEXT_FRAME_CURVE, OWN_VIEW
from viewshift.panels.runs import model_colours
from viewshift.progress import Progress
from viewshift.sceneflow.depth_crop import DepthCrop
from viewshift.text_tables import Value

_FRAMES = Axis("Frame", covers=(0,), whole_numbers=True)
_SPREAD = (
    "Spread is the distance between the same joint as two cameras saw it, as the mean over the main actor's first "
    f"{BODY_JOINTS} joints and the pairs of cameras. Original is only centred."
)
_ERROR = "The error is the root mean square over the picture of predicted minus true scene flow."
_NEXT_FRAME_FIGURE = "As one number, it is squared and a share of that for no motion."
_IMPORTANCE = (
    "Importance is what a joint's motion adds to the class's log-odds, found by holding joints still. "
    "The skeleton has each joint's sum over the clip, on a scale of its own."
)


def spread(request: FigureRequest) -> FigureContent:
    """Plot how far apart the cameras of each clip's take see the person: as recorded, and after each model."""
    models = request.view_models()
    labels = model_labels(models, request.settings)
    curves = [(*named, False) for named in zip(labels, models, model_colours(request.models), strict=True)]
    for name, scheme, colour_name in ((title(BASELINE), BASELINE, "text"), ("Original", "s-trans", "series 9")):
        if FixedScheme(scheme) not in models:
            curves.insert(0, (name, FixedScheme(scheme), colour_name, True))
    panels = []
    notes = [_SPREAD]
    rows: list[Sequence[Value]] = []
    for index, clip in enumerate(request.clips):
        drawn = []
        for label, model, colour_name, is_baseline in curves:
            take = request.take(clip, model)
            agreement = agreement_panels(take)
            if agreement.lacks:
                raise Unfit(f"{clip.name}: {agreement.lacks}")
            notes += agreement.notes
            centimetres = 100 * _mean_over_pairs(view_measures.distances(take.results))
            mean = f" ({100 * view_measures.spread([take.results]):.1f} cm)" if len(request.clips) == 1 else ""
            drawn.append(_over_time(label + mean, centimetres, colour_name, is_baseline))
            rows += [(clip.name, label, frame, value) for frame, value in enumerate(centimetres.tolist(), 1)]
        panels.append(
            XYPanel(
                _clip_heading(request, index),
                _FRAMES,
                Axis("Spread (cm)", covers=(0,)),
                drawn,
                rendered=wording.is_of_studio(clip),
            )
        )
    if len(request.clips) == 1:
        notes.append("In brackets is the mean.")
    abouts = [request.take(request.clips[0], model).about for model in models]
    notes = [*dict.fromkeys(notes), *_clip_notes(request.clips), *wording.model_notes(models, labels, abouts)]
    plot = Plot(panels, Numbers(("clip", "model", "frame", "spread_cm"), rows), wide=len(panels) > 2)
    return FigureContent(plot, notes, models, faults=automatic_selection.skeleton_faults(request.clips[0].take))


def error(request: FigureRequest) -> FigureContent:
    """Plot each model's error in every camera, against its true flow or else its next frames, beside no motion's."""
    models = request.flow_models()
    labels = model_labels(models, request.settings)
    keys = list(zip(labels, model_colours(request.models), strict=True))
    panels = []
    notes = []
    rows: list[Sequence[Value]] = []
    for clip in request.clips:
        runs = [request.flows(clip, model) for model in models]
        notes.append(depth_note(runs[0]))
        for index, view in enumerate(runs[0].crops):
            camera = view.camera_name
            measure = "next frame" if view.flow is None else "true flow"
            curves = (_next_frame_curves if view.flow is None else _true_flow_curves)(view, keys, runs)
            if not curves:
                notes.append(f"{camera} has no true flow.")
                continue
            notes += [NEXT_FRAME_CURVE, _NEXT_FRAME_FIGURE, OWN_VIEW] if view.flow is None else [_ERROR]
            for curve in curves:
                of_frames = zip(curve.x.astype(int).tolist(), curve.y.tolist(), strict=True)
                rows += [(clip.name, camera, view.rendered, curve.name, *point, measure) for point in of_frames]
            heading = camera_heading(runs[0], index)
            if view.flow is None and len(runs) == 1:
                heading += f": {runs[0].next_frame_figure(view.camera)}"
            if len(request.clips) > 1:
                heading = f"{clip.action}: {heading}"
            y = Axis(f"{'Next-frame error' if view.flow is None else 'Error'} (mm/frame)")
            panels.append(XYPanel(heading, _FRAMES, y, curves, rendered=view.rendered))
    if not panels:
        raise Unfit(f"{request.clips[0].name}: an error needs a true flow, or real depth in which something moves")
    for at, panel in enumerate(panels):  # the panels of one measure share their scale
        highest = max(float(one.y.max()) for other in panels if other.y.label == panel.y.label for one in other.series)
        panels[at] = replace(panel, y=replace(panel.y, covers=(0, highest)))
    notes = [*dict.fromkeys(notes), *_clip_notes(request.clips)]
    notes += wording.model_notes(models, labels, [run.model for run in runs])
    numbers = Numbers(("clip", "camera", "rendered", "model", "frame", "error_mm_per_frame", "against"), rows)
    return FigureContent(Plot(panels, numbers, wide=len(panels) > 2), notes, models)


def _true_flow_curves(view: DepthCrop, keys: Sequence[tuple[str, str]], runs: Sequence[FlowRun]) -> list[Series]:
    assert view.flow is not None
    curves = [_over_time("No motion", _millimetres(np.zeros_like(view.flow), view.flow), "series 9", True)]
    for (label, colour_name), run in zip(keys, runs, strict=True):
        assert run.predicted is not None
        for own, predicted in zip(run.crops, run.predicted, strict=True):
            if own.camera == view.camera and own.flow is not None:
                curves.append(_over_time(label, _millimetres(predicted, own.flow), colour_name, False))
    return curves


def _next_frame_curves(view: DepthCrop, keys: Sequence[tuple[str, str]], runs: Sequence[FlowRun]) -> list[Series]:
    """Give the curves of no motion, and of each model with its own reading; none if the camera has no such error."""
    curves: list[Series] = []
    for (label, colour_name), run in zip(keys, runs, strict=True):
        if error := (run.next_frame or {}).get(view.camera):
            curves = curves or [Series("No motion", error.frames + 1.0, error.over_time[1], "series 9", "dashes")]
            curves.append(Series(label, error.frames + 1.0, error.over_time[0], colour_name, "line"))
        if own := run.own_reading.get(view.camera):
            curves.append(Series(f"{label}, own view", own.frames + 1.0, own.over_time[0], colour_name, "dashes"))
    return curves


def importance(request: FigureRequest) -> FigureContent:
    """Map which joints in which frames speak for a class, with a panel for each clip and model."""
    models = request.view_models()
    labels = model_labels(models, request.settings)
    wanted = request.settings.explained
    panels = []
    resolutions = []
    rows: list[Sequence[Value]] = []
    for clip in request.clips:
        explained = [request.once(_explanation, clip, model, wanted, progress=request.progress) for model in models]
        for label, model, own in zip(labels, models, explained, strict=True):
            if not (own.explanation and own.importance and own.scene.bodies):
                raise Unfit(f"model: the classes of {model.name} are not this data's; name one of its own with --class")
            name = own.explanation.explained
            if wanted and name != wanted:
                raise Unfit(
                    f"explained: {model.name} has no class {wanted!r}; it has {', '.join(sorted(dict(own.ranking)))}"
                )
            values = own.importance.values
            totals = np.nansum(values, 0)
            heat = np.broadcast_to(totals / (np.abs(totals).max() or 1), values.shape)
            body = replace(own.scene, bodies=replace(own.scene.bodies, heat=heat))
            heading = f"{label}: “{name}”, {dict(own.ranking)[name]:.0%}"
            if own.scores.truth is None and clip.label is not None:
                heading = f"{label}: its class “{name}”"
            if len(request.clips) > 1:
                heading = f"{clip.action}, by {heading}"
            frame = automatic_selection.telling_frame(request.skeleton(clip))
            panels.append(
                ImportancePanel(
                    heading, Axis("Frame"), Axis(), own.importance, body, frame, rendered=wording.is_of_studio(clip)
                )
            )
            resolutions.append(f"{resolution_note(own.explanation)}.")
            joints = own.importance.layout.joints
            for at, person, joint in np.argwhere(np.isfinite(values)).tolist():
                rows.append(
                    (clip.name, label, name, at + 1, person + 1, joints[joint], float(values[at, person, joint]))
                )
    notes = [
        _IMPORTANCE,
        resolutions[0] if len(set(resolutions)) == 1 else "It is measured in groups of joints and frames.",
    ]
    notes += [*_clip_notes(request.clips), *wording.model_notes(models, labels, [own.model for own in explained])]
    numbers = Numbers(("clip", "model", "class", "frame", "person", "joint", "log_odds"), rows)
    return FigureContent(Plot(panels, numbers, 220, wide=len(panels) > 3), notes, models)


def _explanation(clip: Clip, model: Model, explained: str | None, progress: Progress) -> ExplanationPanels:
    *_, finished = explanation_panels(model, clip, explained, other_classes=bool(explained), progress=progress)
    return finished


def _mean_over_pairs(distances: np.ndarray) -> np.ndarray:
    """Average (pairs, T) in the frames that have the most pairs, or the curve would jump where one camera stops."""
    known = np.isfinite(distances).sum(0)
    return np.where(known == known.max(), np.nansum(distances, 0) / known.max(), np.nan)


def _over_time(name: str, values: np.ndarray, colour_name: str, is_baseline: bool) -> Series:
    return Series(name, np.arange(1.0, len(values) + 1), values, colour_name, "dashes" if is_baseline else "line")


def _millimetres(predicted: np.ndarray, true: np.ndarray) -> np.ndarray:
    """Give each frame's root mean square error (T,)."""
    return 1000 * np.sqrt(squares(predicted, true)[0].mean((1, 2)))


def _clip_heading(request: FigureRequest, index: int) -> str:
    return wording.lettered(index, request.clips[index].action) if len(request.clips) > 1 else ""


def _clip_notes(clips: Sequence[Clip]) -> list[str]:
    """Name the clips and their data, as no picture shows them."""
    return [*(f"{clip.name} ({clip.action})." for clip in clips), *wording.data_notes(clips)]
