"""The metrics of a model that takes pictures: the errors of its flow, or the accuracy of its classifier."""

from collections.abc import Callable, Sequence
from typing import Any, Literal

import numpy as np

from viewshift.clip import Clip
from viewshift.data.catalogue import Problem
from viewshift.errors import BadFile, Unfit
from viewshift.evaluation.leakage import Copies
from viewshift.evaluation.metrics.baselines import ClipRows, accuracy, answer_row, has_one_of, metric
from viewshift.evaluation.metrics.next_frame_error import by_next_frames, next_frame_metrics, take_by_take
from viewshift.evaluation.metrics.squared_error import FlowErrors, ScoredTake, sums_row
from viewshift.evaluation.metrics.view_probe import FOLDS, MOST_CLIPS, ViewProbe
from viewshift.models.card import FLOW_GAIN, Card
from viewshift.models.model_input import ModelInput
from viewshift.models.protocols import CarriesFlow, Classifies
from viewshift.progress import Progress, tracked
from viewshift.sceneflow.crop_sources import Depth, depth_crops, uses_studio
from viewshift.sceneflow.depth_crop import CropFormat, DepthCrop
from viewshift.sceneflow.recorded import has_real_depth

# Only "mixed" puts rendered cameras beside a real source. "auto" gives a take all real or all rendered cameras.
EvaluatedDepth = Literal["auto", "rendered", "recorded", "mixed"]
_MOST_PLACEMENTS = 3  # that are told in the notes: those of one setup


def chosen_depth(card: Card, test: Sequence[Clip], depth: EvaluatedDepth) -> EvaluatedDepth:
    """Choose the depth that a model is judged on if the user names none.

    A model that has only seen the studio is judged there, unless the data has nothing to pose a mannequin with.
    """
    if depth != "auto":
        return depth
    if card.training.rendered:
        return "rendered" if all(clip.has("skeleton") and not clip.rendered for clip in test) else "auto"
    return "recorded" if card.architecture.classes else "auto"


def flow_metrics(
    model: CarriesFlow,
    test: Sequence[Clip],
    copies: Copies,
    depth: EvaluatedDepth,
    next_frames: bool,
    problems: list[Problem],
    progress: Progress,
) -> tuple[dict[str, Any], ClipRows]:
    """Measure a model's flow on the test clips that it was not trained on. The others are added to `problems`.

    With `next_frames`, a clip's real depth gets the next-frame error, on whatever `depth` the rest is measured.
    """
    for clip in test:
        if clip in copies.found:
            problems.append(Problem(clip.name, f"{clip.name} is a copy of a training clip"))
    unseen = [clip for clip in test if clip not in copies.found]
    errors = FlowErrors(model)
    next_frame_errors = FlowErrors(model)
    placements: dict[str, None] = {}
    mates = set(unseen)
    probe = ViewProbe()
    has_encodings = False
    rows: ClipRows = {}

    def judge(clip: Clip, take: list[DepthCrop]) -> None:
        nonlocal has_encodings
        source = model.read_source(take[0])
        row = {}
        if next_frames and has_real_depth(clip):
            real = take
            if take[0].rendered:
                takes_flow = model.crop_format.input == "flow"
                real = depth_crops(clip, model.crop_format, "recorded", solve=takes_flow, mates=mates)
            real_source = source if real is take else model.read_source(real[0])
            row = sums_row("next_frame", *next_frame_errors.add(by_next_frames(clip, real), real_source))
            placements.update((view.placed, None) for view in real if view.placed and view.camera > real[0].camera)
        rows[clip] = row | sums_row("flow", *errors.add(ScoredTake.by_true_flow(take, clip.take_name), source))
        encodings = model.frame_encodings(source)
        if encodings is not None:
            has_encodings = True
            probe.add(encodings, take[0].view, clip.take_name)

    # Shuffled, as the take before is the wrong source.
    shuffled = take_by_take([unseen[index] for index in np.random.default_rng(0).permutation(len(unseen))])
    result = _judge_each(shuffled, model.crop_format, depth, False, judge, problems, progress)
    notes = result["notes"]
    pooled = errors.finish()
    metrics = {name: one.as_metric() for name, one in pooled.items()}
    if cross := pooled.get("cross_view"):
        to_loss = FLOW_GAIN**2 / cross.elements
        metrics["cross_view_loss"] = metric(cross.error * to_loss, cross.zero * to_loss, "zero flow")
    else:
        notes.append("No cross-view error against a true flow: no take has two cameras with one among these clips.")
    if of_real_depth := next_frame_metrics(next_frame_errors.finish()):
        metrics |= of_real_depth
        notes.append("The next-frame errors are of real depth. Its noise keeps even a right flow well above 0.")
        notes += list(placements)[:_MOST_PLACEMENTS]
        if len(placements) > _MOST_PLACEMENTS:
            notes.append(f"{len(placements) - _MOST_PLACEMENTS} more pairs of cameras are not listed.")
    if len({clip.take_name for clip in unseen}) == 1:
        notes.append("No wrong-source control: it needs two takes.")
    if probed := probe.finish():
        metrics["view_probe"] = metric(*probed, "chance")
        if len(unseen) > MOST_CLIPS:
            notes.append(f"The view probe is of {MOST_CLIPS} clips at most, drawn at random.")
    elif has_encodings:
        notes.append(f"No view probe: it needs two views with {FOLDS} takes each.")
    else:
        notes.append("No view probe: this model has no encodings of frames.")
    return result | {"figures": metrics}, rows


def crop_accuracy(
    model: Classifies,
    card: Card,
    test: Sequence[Clip],
    copies: Copies,
    depth: EvaluatedDepth,
    problems: list[Problem],
    progress: Progress,
) -> tuple[dict[str, Any], ClipRows]:
    """Score a classifier of pictures on the test clips. Those that it cannot be scored on are added to `problems`."""
    assert model.crop_format
    classes = card.architecture.classes
    labelled = []
    for clip in test:
        if has_one_of(clip, classes):
            labelled.append(clip)
        else:
            problems.append(Problem(clip.name, f"{clip.name} has none of the model's classes"))
    rows: ClipRows = {}

    def judge(clip: Clip, take: list[DepthCrop]) -> None:
        rows[clip] = answer_row(model.classify([ModelInput(clip, crop=take[0])])[0])

    result = _judge_each(labelled, model.crop_format, depth, True, judge, problems, progress)
    if rows:
        result |= accuracy({clip: row["answer"] for clip, row in rows.items()}, classes, copies)
    return result, rows


def _judge_each(
    clips: Sequence[Clip],
    crop_format: CropFormat,
    depth: EvaluatedDepth,
    alone: bool,
    judge: Callable[[Clip, list[DepthCrop]], None],
    problems: list[Problem],
    progress: Progress,
) -> dict[str, Any]:
    """Judge each clip that can be, and say what kind of depth that was. Real cameras must be among the `clips`."""
    mates = set(clips)
    sources_rendered = set()
    mixed_takes = 0
    for clip in tracked(clips, "Evaluating", progress):
        try:
            take = depth_crops(clip, crop_format, depth_of(clip, depth), mates=mates, alone=alone, keep=True)
            judge(clip, take)
        except (BadFile, Unfit) as error:
            problems.append(Problem(clip.name, str(error)))
            continue
        sources_rendered.add(take[0].rendered)
        if not take[0].rendered and any(view.rendered for view in take):
            mixed_takes += 1
    notes = []
    if len(sources_rendered) > 1:
        notes.append("These figures pool rendered and recorded clips.")
    if mixed_takes:
        notes.append(f"In {mixed_takes} clips the source is real depth, and cameras that it lacks are rendered.")
    return {"rendered": any(sources_rendered) or mixed_takes > 0, "notes": notes}


def depth_of(clip: Clip, depth: EvaluatedDepth) -> Depth:
    if depth == "mixed":
        return "auto"
    return "rendered" if uses_studio(clip, depth) else "recorded"
