"""From a clip and a model to panels. A generator yields them again whenever more is ready."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from viewshift.clip import Clip
from viewshift.data.glitches import broken_frames
from viewshift.drawing.charts.bars import Scores
from viewshift.errors import Unfit, UserError
from viewshift.evaluation.metrics.next_frame_error import next_frames_of
from viewshift.models.fixed import FixedScheme
from viewshift.models.model_input import ModelInput
from viewshift.models.prediction import adapt_and_classify, no_camera_message, take_flows
from viewshift.models.protocols import (
    CarriesFlow,
    Model,
    PredictsFlow,
    ShowsParts,
    can_adapt,
    can_carry_flow,
    can_classify,
    can_show_parts,
)
from viewshift.models.references import ModelReference, describe, flow_model, no_flow_message, view_model
from viewshift.models.seen_parts import SeenParts
from viewshift.panels import viewpoint_sweep
from viewshift.panels.agreement import Agreement, agreement_panels
from viewshift.panels.camera_pictures import has_real_pair
from viewshift.panels.camera_room import CameraRoom, camera_room_panels
from viewshift.panels.contents import Scene3D, Shareable, Views
from viewshift.panels.flows import FlowRun
from viewshift.panels.next_frame import NextFrameError
from viewshift.panels.relief import Relief
from viewshift.panels.views import AdaptedTake, classifier_views, remark, score_panel, view_panels
from viewshift.progress import Progress, silent
from viewshift.sceneflow.camera_placement import with_poses
from viewshift.sceneflow.crop_sources import Depth, depth_crops, uses_studio
from viewshift.sceneflow.depth_crop import CropFormat, DepthCrop


def adapt_take(clip: Clip, reference: ModelReference, others: bool = True) -> AdaptedTake:
    """Run a model on the clip and then, with `others`, on those of its take that it can be run on."""
    given = ModelInput(clip)
    return _adapted_take(view_model(reference, clip, given.skeleton()), given, others)


def _adapted_take(model: Model, given: ModelInput, others: bool) -> AdaptedTake:
    inputs = [given]
    results = adapt_and_classify(model, inputs)
    mates = [ModelInput(other) for other in given.clip.take if others and other is not given.clip]
    for mate in mates:
        with suppress(UserError):  # the row of cameras says what is wrong with it
            if mate.skeleton().layout == given.skeleton().layout:
                results += adapt_and_classify(model, [mate])
                inputs.append(mate)
    clips = [one.clip for one in inputs]
    return AdaptedTake(clips, [one.skeleton() for one in inputs], results, model, model.about(given))


def views(clip: Clip, reference: ModelReference, others: bool = False, other_classes: bool = False) -> Views:
    """Show the skeleton before and after the model's camera, and its scores, as far as it has those.

    A classifier without a camera also scores the take's other clips.
    """
    given = ModelInput(clip)
    model = view_model(reference, clip, given.skeleton())
    if can_classify(model) and not can_adapt(model):
        mates = [other for other in clip.take if other is not clip and not model.crop_format]
        return classifier_views(model, given, mates, other_classes)
    return input_views(model, given, others, other_classes)


def input_views(model: Model, given: ModelInput, others: bool = False, other_classes: bool = False) -> Views:
    """Make the panels of one input with a model that is loaded."""
    if can_classify(model) and not can_adapt(model):
        return classifier_views(model, given, other_classes=other_classes)
    return view_panels(_adapted_take(model, given, others), other_classes)


def camera_room(clip: Clip, reference: ModelReference) -> CameraRoom:
    """Show the room, with the take's real cameras and, if it has any, the model's."""
    take, lack = _take_or_centred(clip, reference, others=True)
    room = camera_room_panels(take)
    if not lack:
        return room
    real = tuple(frustum for frustum in room.scene.frusta if not frustum.learned)
    return CameraRoom(replace(room.scene, frusta=real), None, (lack, *room.notes), room.model)


def agreement(clip: Clip, reference: ModelReference, others: bool = True) -> Agreement:
    """Lay the take's skeletons over each other, before and, if it has any, after the model's cameras."""
    take, lack = _take_or_centred(clip, reference, others)
    panels = agreement_panels(take)
    if not lack:
        return panels
    return replace(panels, after=Scene3D(message=lack), spread=None, means=(), lacks=lack)


def _take_or_centred(clip: Clip, reference: ModelReference, others: bool) -> tuple[AdaptedTake, str]:
    """Adapt the take. For a model without a camera, only centre it, and give a sentence that says so."""
    given = ModelInput(clip)
    model = view_model(reference, clip, given.skeleton())
    if can_adapt(model):
        return _adapted_take(model, given, others), ""
    centred = _adapted_take(FixedScheme("s-trans"), given, others)
    return replace(centred, about=model.about(given)), Shareable(f"{no_camera_message(model)}.")


def what_if(
    clip: Clip, reference: ModelReference, turn: float, angles: Sequence[float] | None, other_classes: bool = False
) -> Views:
    """Make `views` with the real camera `turn` degrees round the person and, if given, the virtual one at `angles`."""
    given = ModelInput(clip)
    model = view_model(reference, clip, given.skeleton())
    if turn:
        viewpoint_sweep.require_turnable(model)
        (given,) = viewpoint_sweep.turned(given, [turn])
    if angles is None or not can_adapt(model):
        panels = input_views(model, given, other_classes=other_classes)
    else:
        panels = _views_at_angles(model, given, angles, other_classes)
    if turn:
        caption = f"{clip.camera_name} moved {turn:+.0f}° round the person{remark(clip)}"
        panels = replace(panels, before=replace(panels.before, caption=caption))
    return panels


def _views_at_angles(model: Model, given: ModelInput, angles: Sequence[float], other_classes: bool) -> Views:
    take = _adapted_take(model, given, others=False)
    result = viewpoint_sweep.with_angles(take.results[0], model, given, angles)
    panels = view_panels(replace(take, results=[result]), other_classes)
    panels = replace(panels, after=replace(panels.after, caption="with your angles"))
    if can_classify(model) and not result.classes:
        lack = Shareable(f"{model.name} cannot be given angles, so there are no scores.")
        return replace(panels, scores=Scores(caption=lack))
    return panels


def flows(
    clip: Clip,
    reference: ModelReference,
    depth: Depth = "auto",
    source: int | None = None,
    progress: Progress = silent,
    swapped: Clip | None = None,
    with_parts: bool = False,
    other_classes: bool = False,
    every_camera: bool = False,
) -> Iterator[FlowRun]:
    """Yield a take's crops, then those with the model's flows, their next-frame errors, and any slow true flow.

    In place of the clip's own camera, the model reads the rendered camera numbered `source`, or the `swapped` clip.
    `with_parts` adds the body parts that the model found, if it works through any. Two real cameras get a
    rendered third only with `every_camera`.
    """
    described = describe(reference)
    card = described.card
    if card is None:
        yield _with_next_frame_errors(clip, _given_flows(clip, flow_model(reference), swapped, other_classes), progress)
        return
    spec = card.architecture
    if "flow" not in spec.capabilities or spec.crop_format is None:
        raise Unfit(no_flow_message(described.name, spec.capabilities))
    # The card tells what to read, so the pictures are up before torch has loaded.
    crop_format = spec.crop_format
    takes_flow = crop_format.input == "flow"
    if depth == "auto" and has_real_pair(clip) and not every_camera:
        depth = "recorded"

    def take(crop_format: CropFormat, solve: bool) -> list[DepthCrop]:
        crops = depth_crops(clip, crop_format, depth, progress, solve)
        return sorted(crops, key=lambda view: view.camera != source)

    crops = take(replace(crop_format, poses=False), solve=takes_flow)
    glitches = broken_frames(clip.bodies()) if any(view.posed_by for view in crops) else None
    run = FlowRun(crops, None, f"{card.name}, {card.provenance}", reliefs=list(map(Relief, crops)), glitches=glitches)
    yield run
    if crop_format.poses:
        crops = with_poses(clip, crops, progress)
        run = replace(run, crops=crops)

    model = flow_model(reference)
    assert can_carry_flow(model)
    wrong_source = None
    if swapped:  # as `evaluate`'s wrong-source control
        kind: Depth = "rendered" if uses_studio(clip, depth) else "recorded"
        (wrong_source,) = depth_crops(swapped, crop_format, kind, progress, alone=True)
        run = replace(run, predicted=take_flows(model, crops, wrong_source), swapped=swapped.name)
    else:
        scores = _scores(model, ModelInput(clip, crop=crops[0]), other_classes)
        run = replace(run, predicted=take_flows(model, crops), scores=scores)
    if with_parts and can_show_parts(model):
        run = replace(run, parts=_seen_parts(model, crops, wrong_source))
    if any(not view.rendered for view in crops):
        yield run
    run = _with_next_frame_errors(clip, run, progress, model)
    yield run
    if any(view.flow is None and not view.lacks for view in crops):
        yield replace(run, crops=take(crop_format, solve=True))


def _with_next_frame_errors(clip: Clip, run: FlowRun, progress: Progress, model: CarriesFlow | None = None) -> FlowRun:
    """Measure the flow of each camera that has real depth, and beside it what the `model` reads from that depth."""
    assert run.predicted is not None
    errors = {}
    own_readings: dict[int, NextFrameError] = {}
    for done, (view, predicted) in enumerate(zip(run.crops, run.predicted, strict=True)):
        if view.rendered or min(view.box.width, view.box.height) <= 1:  # a given flow need not say where it lies
            continue
        progress("Measuring the error", done, len(run.crops))
        with suppress(UserError):  # the row of cameras names a bad file, and a camera may lack what the model reads
            next_frames = next_frames_of(clip, view.camera_name)
            if next_frames and (error := NextFrameError.of(next_frames, predicted, view)):
                errors[view.camera] = error
                if model and (done or run.swapped):
                    own = NextFrameError.of(next_frames, model.own_flow(model.read_source(view), view), view)
                    own_readings |= {view.camera: own} if own else {}
    return replace(run, next_frame=errors, own_reading=own_readings)


def _seen_parts(model: ShowsParts, take: Sequence[DepthCrop], wrong_source: DepthCrop | None) -> list[SeenParts]:
    """Give each camera's body parts, with the velocities of the first camera or of the `wrong_source`."""
    source = model.loop_source(model.read_source(wrong_source or take[0]), len(take[0].depth))
    return [model.seen_parts(source, view) for view in take]


def _given_flows(clip: Clip, model: PredictsFlow, swapped: Clip | None, other_classes: bool) -> FlowRun:
    """Show the flows of a model that reads the clip itself."""
    if swapped:
        raise Unfit(f"{model.name} is known only by its predictions, so its source cannot be swapped.")
    given = ModelInput(clip)
    return replace(FlowRun.of(model.flow(given), model.about(given)), scores=_scores(model, given, other_classes))


def _scores(model: Model, given: ModelInput, other_classes: bool) -> Scores | None:
    if not can_classify(model):
        return None
    (result,) = model.classify([given])
    return score_panel(given.clip, result.scores, result.classes, model, other_classes)
