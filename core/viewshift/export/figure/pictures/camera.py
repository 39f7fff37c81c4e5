"""The figure `camera`: a take's real and virtual cameras in the room, their axes, and what they see."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from viewshift.drawing.orbit_camera import OrbitCamera
from viewshift.errors import Unfit, UserError
from viewshift.export.figure import automatic_selection, wording
from viewshift.export.figure.pictures import camera_scene, coordinate_axes
from viewshift.export.figure.pictures.contents import Caption, ColumnGroup, PictureTable, Row, Still
from viewshift.export.figure.pictures.coordinate_axes import CoordinateSystems
from viewshift.export.figure.request import FigureContent, FigureRequest, model_labels
from viewshift.models.prediction import no_camera_message
from viewshift.models.protocols import can_adapt
from viewshift.panels.camera_room import CameraRoom, camera_room_panels
from viewshift.panels.contents import Scene3D
from viewshift.panels.views import AdaptedTake

_AXES = (
    "O is the origin that the clip is centred on, with the sensor's axes. The primed axes stand at d from "
    "it, turned by α, β and γ about X, Y and Z."
)


@dataclass(frozen=True, eq=False)
class _Shown:
    """A model that places a virtual camera, with what it made of the take."""

    label: str  # empty if the figure has no other model and the user gave none
    take: AdaptedTake
    room: CameraRoom


def camera(request: FigureRequest) -> FigureContent:
    """Show the virtual cameras of each model for one clip's take, over the answers of the models that have one."""
    if len(request.clips) > 1:
        raise UserError("clip: a camera figure shows one clip, with the other cameras of its take")
    clip = request.clips[0]
    models = request.view_models()
    labels = model_labels(models, request.settings)
    is_labelled = len(models) > 1 or bool(request.settings.model_labels)
    shown = []
    answers = []
    abouts = []
    for label, model in zip(labels, models, strict=True):
        views = request.views(clip, model)
        abouts.append(views.model)
        lines = wording.answer_lines([views.scores])
        if can_adapt(model):
            take = request.take(clip, model)
            shown.append(_Shown(label if is_labelled else "", take, camera_room_panels(take)))
        if lines or not can_adapt(model):
            answers.append(Row(label, (), captions=lines or [[wording.NO_ANSWER]]))
    if not shown:
        raise Unfit(no_camera_message(models[0]))
    skeleton = shown[0].take.skeletons[0]
    if request.frames[0]:
        frames = automatic_selection.checked(request.frames[0], skeleton.frames, clip)
    else:
        frames = [automatic_selection.telling_frame(skeleton)]

    makers = {"scene": _scenes, "axes": _axes, "through": _through}
    made = [makers[row](request, shown, frames) for row in request.rows]
    blocks = [block for block, _ in made]
    blocks[-1] = replace(blocks[-1], rows=[*blocks[-1].rows, *answers])
    orbit_camera = next((viewpoint for _, viewpoint in made if viewpoint), None)
    viewpoint = " or ".join(dict.fromkeys(one.take.viewpoint for one in shown))
    notes = [f"{clip.camera_name}′ is the {viewpoint} of {clip.camera_name}, drawn set back along its axis."]
    if set(request.rows) == {"axes"}:  # which names no camera
        notes = [f"The {viewpoint} is drawn set back along its axis."]
    if "axes" in request.rows:
        notes.append(_AXES)
    if "scene" in request.rows:
        notes += dict.fromkeys(note for one in shown for note in one.room.notes)
    notes += [*wording.data_notes([clip]), *wording.model_notes(models, labels, abouts)]
    table = PictureTable([[block] for block in blocks])
    return FigureContent(table, notes, models, [frames], orbit_camera, automatic_selection.skeleton_faults(clip.take))


def _scenes(request: FigureRequest, shown: Sequence[_Shown], frames: Sequence[int]) -> tuple[ColumnGroup, OrbitCamera]:
    """Show the room, with a row for each model and a column for each frame."""
    stopped = [[camera_scene.at_frame(one.room.scene, frame) for frame in frames] for one in shown]
    viewpoint = request.settings.angled(camera_scene.clearest_viewpoint([room for own in stopped for room in own]))
    rendered = wording.is_of_studio(request.clips[0])
    rows = []
    for one, own in zip(shown, stopped, strict=True):
        stills = [
            Still(room, frame, viewpoint, rendered=rendered, annotations=camera_scene.sights_and_names(room))
            for room, frame in zip(own, frames, strict=True)
        ]
        rows.append(Row(one.label, stills, 170))
    return ColumnGroup("", wording.times(frames) if len(frames) > 1 else [""], rows), viewpoint


def _axes(request: FigureRequest, shown: Sequence[_Shown], frames: Sequence[int]) -> tuple[ColumnGroup, OrbitCamera]:
    """Show both coordinate systems about a pale person, with a row for each model and a column for each frame."""
    systems = [[CoordinateSystems.of(one.take, frame) for frame in frames] for one in shown]
    viewpoint = request.settings.angled(coordinate_axes.clearest_viewpoint([one for own in systems for one in own]))
    rendered = wording.is_of_studio(request.clips[0])
    rows = []
    for one, own in zip(shown, systems, strict=True):
        bodies = one.room.scene.bodies
        assert bodies
        pale = replace(bodies, colour_names=("floor",) * len(bodies.faint), inferred=None)
        stills = []
        for system, frame in zip(own, frames, strict=True):
            room = Scene3D(pale, frusta=(system.camera(),))
            stills.append(Still(room, frame, viewpoint, rendered=rendered, annotations=system.annotations()))
        rows.append(Row(one.label, stills, 185, [[Caption(system.values()) for system in own]]))
    return ColumnGroup("", wording.times(frames) if len(frames) > 1 else [""], rows), viewpoint


def _through(request: FigureRequest, shown: Sequence[_Shown], frames: Sequence[int]) -> tuple[ColumnGroup, None]:
    """Show the person from the direction of the clip's camera, and from that of each model's."""
    clip = request.clips[0]
    cameras = []
    for one in shown:
        for frustum in one.room.scene.frusta:
            if frustum.camera == clip.camera_name and (frustum.learned or one is shown[0]):
                whose = f"\n{one.label}" if frustum.learned and one.label else ""
                cameras.append((f"From {camera_scene.camera_name(frustum)}{whose}", frustum))
    person = Scene3D(shown[0].room.scene.bodies)
    stills = [
        Still(person, frame, camera_scene.facing(frustum, frame), rendered=wording.is_of_studio(clip))
        for frame in frames
        for _, frustum in cameras
    ]
    return ColumnGroup("", [label for _ in frames for label, _ in cameras], [Row("", stills, 84)]), None
