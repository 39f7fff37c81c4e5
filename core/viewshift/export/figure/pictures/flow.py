"""The figure `flow`: each camera's true scene flow above each model's prediction, on one scale."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from viewshift.clip import Clip
from viewshift.data.checks import picture_faults
from viewshift.data.glitches import glitches
from viewshift.errors import Unfit
from viewshift.evaluation.metrics.squared_error import squares
from viewshift.export.figure import automatic_selection, wording
from viewshift.export.figure.pictures.contents import Caption, ColumnGroup, PictureTable, Row, Still
from viewshift.export.figure.request import FigureContent, FigureRequest, model_labels
from viewshift.export.figure.settings import WIDE
from viewshift.panels.camera_pictures import camera_panels
from viewshift.panels.contents import Picture
from viewshift.panels.flows import PAINTED, RENDERED_FLOW, FlowRun, Flows, flow_panels, what_moves
from viewshift.panels.next_frame import NEXT_FRAME, OWN_VIEW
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
    panels = [[flow_panels(clip, run) for run in own] for clip, own in zip(request.clips, runs, strict=True)]
    of_clips = [own[0].scales for own in runs]
    scales = {name: max(other.get(name, 0) for other in of_clips) for one in of_clips for name in one}
    names = _row_names(request, [own[0] for own in panels])
    all_frames = []
    bands = []
    notes = wording.data_notes(request.clips)
    for clip, asked, own, of_models in zip(request.clips, request.frames, runs, panels, strict=True):
        crops = own[0].crops
        frames = _frames(request, clip, asked, own)
        pictures = {}
        if "picture" in request.rows:
            of_take = request.once(
                camera_panels, clip, request.settings.picture, False, silent, len(crops) > 2
            ).pictures
            pictures = {view.camera: of_take[view.camera] for view in crops if view.camera in of_take}
        shown = [flows.shown(look, scales) for flows in of_models]
        blocks = _blocks(request, clip, list(zip(labels, own, shown, strict=True)), pictures, frames, names)
        bands += [blocks] if request.inches >= WIDE else [[block] for block in blocks]
        all_frames.append(frames)
        if "true" in names:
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
    if {"predicted", "error"} & set(names) and any(own[0].next_frame for own in runs):
        notes += [NEXT_FRAME, OWN_VIEW] if any(own[0].own_reading for own in runs) else [NEXT_FRAME]
    faults = picture_faults([one for clip in request.clips for one in clip.take]) if "picture" in request.rows else ()
    error_scale = look.scale(scales["next frame"]) if "error" in names else None
    table = PictureTable(bands, key, look.scale(scales[look.style]), error_scale=error_scale)
    return FigureContent(table, notes, models, all_frames, faults=faults)


def _row_names(request: FigureRequest, of_clips: Sequence[Flows]) -> list[str]:
    """List the rows. Unless they were asked for, the next-frame error is added where there is no true flow."""
    if "error" in request.rows and not any(flows.next_frame for flows in of_clips):
        raise Unfit("rows: the row 'error' is the next-frame error, which needs real depth in which something moves")
    names = list(request.rows)
    if not request.settings.rows and any(flows.lacks_truth(camera) for flows in of_clips for camera in flows.true):
        names.append("error")
    if not any(len(picture) for flows in of_clips for picture in flows.true.values()):
        names = [name for name in names if name != "true"] or names
    return names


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
    models: Sequence[tuple[str, FlowRun, Flows]],
    pictures: dict[int, Picture],
    frames: Sequence[int],
    rows_wanted: Sequence[str],
) -> list[ColumnGroup]:
    """Make a block for each camera of the first model's run. `models` has each one's label, run and pictures."""
    _, first, first_flows = models[0]
    has_truth = any(view.flow is not None for view in first.crops)
    names = [name for name in rows_wanted if name != "true" or has_truth] or rows_wanted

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
                rows.append(Row("True", stills(first_flows.true.get(view.camera)), captions=whose))
            elif name == "error":
                for label, _, flows in models:
                    label = f"Error of {label}" if len(models) > 1 else "Error"
                    rows.append(Row(label, stills(flows.next_frame.get(view.camera))))
            else:
                for label, run, flows in models:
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
    """Give a line for each error that one camera's prediction has: against a true flow, and of the next frame."""
    assert run.predicted is not None
    lines = []
    for view, predicted in zip(run.crops, run.predicted, strict=True):
        if view.camera == camera and view.flow is not None:
            error, zero = squares(predicted[: len(view.depth)], view.flow).sum((1, 2, 3))
            if zero:
                lines.append([Caption(f"error {error / zero:.2f} (no motion: 1)")])
    if figure := run.next_frame_figure(camera):
        lines.append([Caption(f"next-frame error {figure}")])
    return lines
