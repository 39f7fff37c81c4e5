"""From a clip and a choice of model to panels. A generator yields them again whenever more is ready."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from viewshift.clip import Clip, Skeleton
from viewshift.errors import Unfit, UserError
from viewshift.models.card import FlowSpec
from viewshift.models.external import ExternalModel
from viewshift.models.references import ViewAdapter, describe, flow_model, loaded
from viewshift.models.results import FlowPrediction, ViewAdaptation
from viewshift.panels import viewpoint_sweep
from viewshift.panels.agreement import Agreement, agreement_panels
from viewshift.panels.camera_room import CameraRoom, camera_room_panels
from viewshift.panels.contents import Scores, Views
from viewshift.panels.flows import FlowRun
from viewshift.panels.views import remark, score_panel, view_panels
from viewshift.progress import Progress, silent
from viewshift.sceneflow.footage_sources import Depth, take_footage, uses_studio

if TYPE_CHECKING:
    from viewshift.models.references import ModelReference


def run_take(
    clip: Clip, choice: "ModelReference", others: bool = True
) -> tuple[list[Clip], list[Skeleton], list[ViewAdaptation], ViewAdapter]:
    """The clip first and then, with `others`, those of its take that the model can be run on."""
    clips, skeletons = [clip], [clip.bodies()]
    viewer = ViewAdapter.of(choice, clip, skeletons[0])
    results = viewer.run(clips, skeletons)
    for other in clip.take if others else ():
        with suppress(UserError):  # the row of cameras says what is wrong with it
            if other is not clip and (skeleton := other.bodies()).layout == skeletons[0].layout:
                results += viewer.run([other], [skeleton])
                clips.append(other)
                skeletons.append(skeleton)
    return clips, skeletons, results, viewer


def views(clip: Clip, choice: "ModelReference", others: bool = False) -> Views:
    return view_panels(clip, *run_take(clip, choice, others)[1:])


def rig(clip: Clip, choice: "ModelReference") -> CameraRoom:
    return camera_room_panels(*run_take(clip, choice))


def agreement(clip: Clip, choice: "ModelReference", others: bool = True) -> Agreement:
    return agreement_panels(*run_take(clip, choice, others))


def what_if(clip: Clip, choice: "ModelReference", turn: float, angles: Sequence[float] | None) -> Views:
    """With the real camera `turn` degrees round the person and, if given, the virtual one at those angles."""
    viewer = ViewAdapter.of(choice, clip, skeleton := clip.bodies())
    if turn:
        viewpoint_sweep.require_live(viewer)
    ((moved, skeleton),) = viewpoint_sweep.turned(clip, skeleton, [turn])
    (result,) = viewer.run([moved], [skeleton])
    scored = bool(result.classes)
    result = result if angles is None else viewpoint_sweep.overridden(result, skeleton, viewer, angles)
    made = view_panels(clip, [skeleton], [result], viewer)
    if turn:
        made = replace(
            made,
            before=replace(
                made.before, caption=f"{clip.camera_name} moved {turn:+.0f}° round the person{remark(clip)}"
            ),
        )
    if angles is not None:
        made = replace(made, after=replace(made.after, caption="with your angles"))
    if scored and not result.classes:
        made = replace(made, scores=Scores(caption="Your own model cannot be given angles, so there are no scores."))
    return made


def flows(
    clip: Clip,
    choice: "ModelReference",
    depth: Depth = "auto",
    source: int | None = None,
    progress: Progress = silent,
    swapped: Clip | None = None,
) -> Iterator[FlowRun]:
    """`source` is a virtual camera to predict from, and `swapped` a clip, in place of the clip's own camera."""
    _, name, card = describe(choice)
    if card is None:
        yield _guest_flow(clip, loaded(choice), swapped)
        return
    if not isinstance(spec := card.architecture, FlowSpec):
        raise Unfit(f"{name} places a virtual camera; it predicts no flow")
    footage = take_footage(clip, spec, depth, progress, solve=spec.input == "flow")
    footage.sort(key=lambda view: view.camera != source)
    rendered = clip.rendered or uses_studio(clip, depth)
    yield (run := FlowRun(footage, None, rendered, f"{card.name}, {card.provenance}"))

    model = flow_model(choice)
    assert not isinstance(model, ExternalModel)
    if swapped:  # as `evaluate`'s wrong-source control: its encodings, looped, with this clip's depth as anchors
        kind: Depth = "rendered" if uses_studio(clip, depth) else "recorded"
        theirs = model.encode(take_footage(swapped, spec, kind, progress, solve=spec.input == "flow")[0])
        looped = theirs[np.arange(len(footage[0].depth)) % len(theirs)]
        predicted = np.stack([model.decode(looped, view.depth, own=not at) for at, view in enumerate(footage)])
        yield (run := replace(run, predicted=predicted, swapped=swapped.name))
    else:
        scores = score_panel(clip, model.scores(footage[0]), spec.classes, card) if spec.classes else None
        yield (run := replace(run, predicted=model.flows(footage), scores=scores))
    if any(view.flow is None and not view.lacks for view in footage):
        yield replace(run, footage=take_footage(clip, spec, depth, progress))


def _guest_flow(clip: Clip, guest: object, swapped: Clip | None) -> FlowRun:
    assert isinstance(guest, ExternalModel)
    if swapped:
        raise Unfit(f"{guest.name} is known only by its predictions, so its source cannot be swapped.")
    if not isinstance(result := guest.predict(clip), FlowPrediction):
        raise Unfit(f"{guest.name} places a virtual camera; it predicts no flow")
    run = FlowRun.of(result, guest.about(result))
    if result.scores is not None and result.classes:
        return replace(run, scores=score_panel(clip, result.scores, result.classes, None))
    return run
