"""The first screen, with both models on the open clip, and the two films that show one half of it."""

from dataclasses import replace
from functools import partial

from viewshift.drawing.charts.legends import FlowKey
from viewshift.geometry.schemes import FIXED
from viewshift.panels.camera_pictures import large_picture
from viewshift.panels.sheets import Cell, across, down
from viewshift.panels.views import ClassifierViews, OtherClassScores
from viewshift.sceneflow.recorded import has_depth
from viewshift.workspaces.common_cells import (
    RESET_VIEW,
    before_and_after,
    other_classes_toggle,
    picture_cell,
    placeholder,
    scene_cell,
    score_cell,
    shows_camera,
)
from viewshift.workspaces.common_queries import (
    CAMERA_PICTURES,
    FLOW_PANELS,
    NEEDS_SKELETON,
    VIEW_PANELS,
    flow_controls,
    flow_keys,
    reference_cell,
    shown_flows,
)
from viewshift.workspaces.controls import (
    Bar,
    Choice,
    Control,
    Heading,
    ModelChoice,
    Options,
    Toggle,
)
from viewshift.workspaces.query import Results
from viewshift.workspaces.workspace import Workspace

_FLOW = "From the camera that you click, the source, the model predicts the 3D motion that the others see."
_VIEW_MODEL = "VA-LSTM moves a virtual camera so that an action looks alike from any side that it was filmed from."
_FIXED_SCHEME = "A fixed scheme moves each skeleton by a rule, and learns nothing."
_CLASSIFIER = "A classifier that the view does not sway gives the same answer from every camera of a take."
_STEP_BACK = 0.25  # metres by which the virtual camera is drawn further from the body than in narrower panels


def _picture_cells(results: Results) -> dict[int, Cell]:
    request = results.request
    state = request.view_state
    cells = {}
    for camera, picture in results[CAMERA_PICTURES].pictures.items():
        cell = picture_cell("camera", camera, picture, f"C{camera:03d}")
        if camera == request.source_camera:
            cell = replace(cell, panel=replace(picture, role="source"), title=f"{cell.title} · source")
        larger = partial(large_picture, request.clip, camera, state.kind, state.whole)
        cells[camera] = replace(cell, overlay=state.overlay, larger=larger, notes=())
    return cells


def _flow_cells(results: Results, wide: bool) -> list[Cell]:
    """Give each camera a column: its picture, the true flow and the predicted one. If `wide`, the flows share a row."""
    flows = shown_flows(results)
    key = FlowKey(flows.scale)
    columns = []
    for camera, picture in _picture_cells(results).items():
        true = replace(reference_cell(flows, camera), notes=flows.notes)
        predicted = picture_cell(
            "predicted", camera, flows.predicted.get(camera), f"Predicted flow, C{camera:03d}", key
        )
        predicted = replace(predicted, about=_FLOW, notes=(f"Model: {flows.model}", *flows.notes))
        pair = (predicted, true) if all(map(flows.lacks_truth, flows.true)) else (true, predicted)  # an error is last
        columns.append(down(picture, across(*pair), weights=(3, 2)) if wide else down(picture, *pair))
    return down(across(*columns), flow_keys(flows), weights=(13, 1))


def _view_cells(results: Results) -> list[Cell]:
    """Lay out the skeleton before and after, beside the virtual camera's curves and the class scores."""
    views = results[VIEW_PANELS]
    frusta = tuple(frustum.backed_off(_STEP_BACK) for frustum in views.before.frusta)
    scenes = before_and_after(results, replace(views, before=replace(views.before, frusta=frusta)))
    if isinstance(views, ClassifierViews) and views.of_other_cameras:  # in a column, where long names fit
        own = score_cell(results, views, f"Class scores, from {results.request.clip.camera_name}")
        others = [
            Cell(scores, f"From {camera}", name=f"scores from {camera}") for camera, scores in views.of_other_cameras
        ]
        return across(scenes, down(*own, *others), weights=(5, 7))
    scores = [] if _hidden_scores(results) else score_cell(results, views, "Class scores")
    if not shows_camera(results, views):
        return down(scenes, scores, weights=(2, 1))
    curves = {"angles": views.angles, "translation": views.translation}
    plots = [Cell(one or placeholder(views.after.message), name=name) for name, one in curves.items()]
    return across(down(*scenes), down(*plots, *scores), weights=(5, 3))


def _hidden_scores(results: Results) -> str:
    """Say why the view model's scores are not shown, if that is because its classes are another data set's."""
    scores = results[VIEW_PANELS].scores
    return scores.caption if isinstance(scores, OtherClassScores) and not scores.top else ""


def _cells(results: Results) -> list[Cell]:
    """Lay out both halves, but leave out what the clip cannot fill."""
    if results.why_unavailable(FLOW_PANELS):
        left = across(*_picture_cells(results).values())
    else:
        left = _flow_cells(results, wide=False)
    if results.why_unavailable(VIEW_PANELS):
        return left
    notes = (f"Model: {results[VIEW_PANELS].model}",)
    return across(left, [replace(cell, notes=notes) for cell in _view_cells(results)])


def _models(results: Results) -> list[str]:
    models = []
    if not results.why_unavailable(FLOW_PANELS):
        models.append(results[FLOW_PANELS].model)
    if not results.why_unavailable(VIEW_PANELS):
        models.append(results[VIEW_PANELS].model)
    return models


def _remarks(results: Results) -> list[str]:
    no_views = "No virtual camera or class scores could be shown" if results.why_unavailable(VIEW_PANELS) else ""
    if no_views and not results.request.clip.has("skeleton"):
        no_views = NEEDS_SKELETON
    if results.why_unavailable(FLOW_PANELS):
        return [*results[CAMERA_PICTURES].notes, "No flow could be shown", no_views]
    flows = results[FLOW_PANELS]
    no_scores = "" if results.request.clip.dataset.is_demo else _hidden_scores(results)  # no model has its classes
    remarks = [*results[CAMERA_PICTURES].notes, no_views, no_scores]
    if flows.scores and flows.scores.top:
        top = ", ".join(f"{name} {score:.0%}" for name, score in flows.scores.top[:3])
        remarks.append(f"The flow model's class scores: {top} ({flows.scores.caption})")
    return remarks


def _faults(results: Results) -> list[str]:
    has_skeleton = results.request.clip.has("skeleton")  # else the remarks say all that there is to say
    return [results.why_unavailable(FLOW_PANELS), results.why_unavailable(VIEW_PANELS) if has_skeleton else ""]


def _footnotes(results: Results) -> list[str]:
    of_flow = [] if results.why_unavailable(FLOW_PANELS) else results[FLOW_PANELS].footnotes
    return of_flow if results.why_unavailable(VIEW_PANELS) else [*of_flow, _hidden_scores(results)]


def _advice(results: Results) -> list[str]:
    scores = results[FLOW_PANELS].scores
    return [scores.caption] if scores and not scores.top else []


def _flow_controls(results: Results) -> list[Bar]:
    clip = results.request.clip
    streams = [(kind.capitalize(), kind) for kind in ("colour", "depth", "infrared")]
    source = results[CAMERA_PICTURES].pictures.get(results.request.source_camera)
    shown = source.stream if source else ""  # which is another if the clip lacks the chosen one
    options: list[Control] = [Choice("kind", "What the cameras show", streams, shown or None)]
    if any(one.has("skeleton") for one in clip.take):
        options.append(Toggle("overlay", "Skeleton", "Lay the skeleton over the pictures"))
    options.append(Toggle("whole", "Whole frame", "Do not crop to the people"))
    if has_depth(clip) and clip.has("skeleton") and not clip.rendered:
        depths = [("Real depth", "auto"), ("Rendered depth", "rendered")]
        options.append(Choice("depth", "The depth that the flow comes from", depths))
    options += flow_controls(results)
    heading = Heading("Predicted flow", _FLOW, "motion, from one camera")
    model = ModelChoice("flow_model", about=results[FLOW_PANELS].model)
    return [Bar([heading, model, Options(options)], "top left")]


def _view_controls(results: Results) -> list[Bar]:
    request = results.request
    options = other_classes_toggle(results[VIEW_PANELS].scores, results[FLOW_PANELS].scores)
    heading = Heading("Classifier", _CLASSIFIER)
    if request.may("view_model", "adapt"):
        is_fixed = request.view_state.view_model in FIXED
        heading = Heading("Fixed viewpoint", _FIXED_SCHEME) if is_fixed else Heading("Learned camera", _VIEW_MODEL)
        about = "Add the other cameras' skeletons in grey. After a good transform they coincide."
        options.append(Toggle("others", "Other cameras", about, enabled=len(request.clip.take) > 1))
    if not request.clip.has("skeleton"):
        return []
    model = ModelChoice("view_model", about=results[VIEW_PANELS].model)
    return [Bar([heading, model, Options([*options, RESET_VIEW])], "top right")]


def _before_after_cells(results: Results) -> list[Cell]:
    views = results[VIEW_PANELS]
    before = scene_cell("before", "Before", replace(views.before, frusta=()))
    return across(before, scene_cell("after", "After", views.after))


OVERVIEW = Workspace(
    "overview",
    "Both models on the open clip",
    tab="Clip",
    queries=lambda state: [VIEW_PANELS, CAMERA_PICTURES, FLOW_PANELS],
    cells=_cells,
    models=_models,
    remarks=_remarks,
    footnotes=_footnotes,
    faults=_faults,
    controls=lambda results: [*_flow_controls(results), *_view_controls(results)],
    advice=_advice,
)
BEFORE_AFTER = Workspace(
    "before-after",
    "What does the virtual camera do to the skeleton?",
    queries=lambda state: [VIEW_PANELS],
    cells=_before_after_cells,
    models=lambda results: [results[VIEW_PANELS].model],
)
FLOW = Workspace(
    "flow",
    "What flow is predicted for each camera?",
    queries=lambda state: [CAMERA_PICTURES, FLOW_PANELS],
    cells=lambda results: _flow_cells(results, wide=True),
    models=lambda results: [results[FLOW_PANELS].model],
    footnotes=lambda results: results[FLOW_PANELS].footnotes,
    has_3d_views=False,
)
