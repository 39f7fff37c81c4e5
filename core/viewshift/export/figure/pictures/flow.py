"""The figure `flow`: each camera's true scene flow above each model's prediction, on one scale."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from viewshift.clip import Clip
from viewshift.data.checks import picture_faults
from viewshift.data.glitches import glitches
from viewshift.evaluation.metrics.squared_error import squares
from viewshift.export.figure import automatic_selection, wording
from viewshift.export.figure.pictures.contents import Caption, ColumnGroup, PictureTable, Row, Still
from viewshift.export.figure.request import FigureContent, FigureRequest, model_labels
from viewshift.export.figure.settings import WIDE
from viewshift.panels.camera_pictures import camera_panels
from viewshift.panels.contents import Picture
from viewshift.panels.flows import PAINTED, RENDERED_FLOW, FlowRun, flow_panels, what_moves
from viewshift.progress import silent
from viewshift.sceneflow.depth_crop import DepthCrop

_BOXES = (("source view, reconstructed", "source"), ("other view, predicted", "cross"))
_ERROR = "The error is squared, and over the whole clip."


def flow(request: FigureRequest) -> FigureContent:
    """Show the true and the predicted flow of each camera of each clip's take."""
    models = request.flow_models()
    labels = model_labels(models, request.settings)
    runs = [[request.flows(clip, model) for model in models] for clip in request.clips]
    look = request.settings.flow_look
    scale = look.scale(max(own[0].scales[look.style] for own in runs))
    all_frames = []
    bands = []
    notes = wording.data_notes(request.clips)
    for clip, asked, own in zip(request.clips, request.frames, runs, strict=True):
        crops = own[0].crops
        frames = _frames(request, clip, asked, own)
        pictures = {}
        if "picture" in request.rows:
            of_take = request.once(
                camera_panels, clip, request.settings.picture, False, silent, len(crops) > 2
            ).pictures
            pictures = {view.camera: of_take[view.camera] for view in crops if view.camera in of_take}
        blocks = _blocks(request, clip, list(zip(labels, own, strict=True)), pictures, frames, scale)
        bands += [blocks] if request.inches >= WIDE else [[block] for block in blocks]
        all_frames.append(frames)
        notes += [f"{view.camera_name} has no true flow." for view in crops if view.flow is None]
        notes += wording.rendered_notes(list(pictures.values()))
        notes.append(depth_note(own[0]))
        if look.style == "person" and own[0].reliefs:
            notes.append(PAINTED)
    notes = [*dict.fromkeys(notes), *wording.model_notes(models, labels, [run.model for run in runs[0]])]
    key: Sequence[tuple[str, str]] = ()
    if "predicted" in request.rows:
        key = _BOXES[: max(len(own[0].crops) for own in runs)]
        if any(view.flow is not None for own in runs for view in own[0].crops):
            notes.append(_ERROR)
    faults = picture_faults([one for clip in request.clips for one in clip.take]) if "picture" in request.rows else ()
    return FigureContent(PictureTable(bands, key, scale), notes, models, all_frames, faults=faults)


def depth_note(run: FlowRun) -> str:
    """Say which cameras' depth is recorded, and which is rendered."""
    rendered = [view.camera_name for view in run.crops if view.rendered]
    if not rendered:
        return "Recorded depth."
    if len(rendered) == len(run.crops):
        return f"Depth and true flow are rendered. {RENDERED_FLOW}"
    return f"Recorded depth; the depth and true flow of {' and '.join(rendered)} are rendered. {RENDERED_FLOW}"


def camera_heading(run: FlowRun, index: int) -> str:
    """Name one camera of a run, and say where its flow is predicted from."""
    source = run.crops[0]
    view = run.crops[index]
    return f"{view.camera_name}, the source" if view is source else f"{view.camera_name}, from {source.camera_name}"


def _frames(request: FigureRequest, clip: Clip, asked: Sequence[int], runs: Sequence[FlowRun]) -> list[int]:
    """Give the frames asked for, else as many as fit, with equally much motion between them."""
    first = runs[0]
    assert first.predicted is not None
    source = first.crops[0]
    length = min(run.predicted.shape[1] for run in runs if run.predicted is not None)
    motion = np.abs(first.predicted[0] if source.flow is None else source.flow).sum((1, 2, 3))[:length]
    if asked:
        return automatic_selection.checked(asked, len(motion), clip)
    side_by_side = len(first.crops) if request.inches >= WIDE else 0.9
    count = max(round(1.35 * request.inches / side_by_side), 1)
    shares = (np.arange(count) + 0.5) / count
    if not (source.rendered and clip.has("skeleton")):
        return automatic_selection.spread(motion, shares)
    # The flow is rendered from the skeleton, whose glitches would pass for the largest motions.
    of_frames = glitches(request.skeleton(clip))
    at = np.minimum(np.arange(length + 1), len(of_frames) - 1)
    ratings = np.maximum(of_frames[at[:-1]], of_frames[at[1:]])
    even = automatic_selection.spread(motion / np.maximum(ratings, 1), shares)
    return automatic_selection.off_glitches(even, ratings)


def _blocks(
    request: FigureRequest,
    clip: Clip,
    models: Sequence[tuple[str, FlowRun]],
    pictures: dict[int, Picture],
    frames: Sequence[int],
    scale: int,
) -> list[ColumnGroup]:
    """Make a block for each camera of the first model's run. `models` has each one's label and run."""
    first = models[0][1]
    panels = [flow_panels(clip, run).shown(request.settings.flow_look, scale) for _, run in models]
    has_truth = any(view.flow is not None for view in first.crops)
    names = [name for name in request.rows if name != "true" or has_truth] or request.rows

    def stills(film: Picture | None, may_say_rendered: bool = True) -> list[Still]:
        film = replace(film or Picture(), message="none")
        return [Still(film, frame, border=film.role, rendered=film.rendered and may_say_rendered) for frame in frames]

    blocks = []
    for index, view in enumerate(first.crops):
        rows = []
        for name in names:
            if name == "picture":
                rows.append(Row(wording.picture_label(list(pictures.values())), stills(pictures.get(view.camera))))
            elif name == "true":
                whose = _whose_lines(view, pictures.get(view.camera))
                rows.append(Row("True", stills(panels[0].true.get(view.camera)), captions=whose))
            else:
                for (label, run), flows in zip(models, panels, strict=True):
                    captions = _error_lines(run, view.camera)
                    if index == 0:
                        captions += wording.answer_lines([run.scores])
                    predicted = stills(flows.predicted.get(view.camera), may_say_rendered="true" not in names)
                    rows.append(Row(label, predicted, captions=captions))
        heading = camera_heading(first, index)
        if len(request.clips) > 1:
            heading = f"{clip.action}: {heading}"
        times = wording.times(frames) if request.inches >= WIDE or index == 0 else [""] * len(frames)
        blocks.append(ColumnGroup(heading, times, rows))
    return blocks


def _whose_lines(view: DepthCrop, picture: Picture | None) -> list[list[Caption]]:
    """Give a line that names the skeleton which rendered flow is of, if the picture above it is not of that one."""
    if view.posed_by is None or picture is None or picture.posed_by == view.posed_by:
        return []
    return [[Caption(f"flow of {what_moves(view)}", "muted")]]


def _error_lines(run: FlowRun, camera: int) -> list[list[Caption]]:
    """Give a line with the error of one camera's prediction, if that camera has a true flow and anything moves."""
    assert run.predicted is not None
    for view, predicted in zip(run.crops, run.predicted, strict=True):
        if view.camera == camera and view.flow is not None:
            error, zero = squares(predicted[: len(view.depth)], view.flow).sum((1, 2, 3))
            if zero:
                return [[Caption(f"error {error / zero:.2f} (no motion: 1)")]]
    return []
