"""The skeleton before and after the virtual camera, and what the camera did."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from viewshift.clip import Clip, Skeleton
from viewshift.data.formats import video
from viewshift.data.glitches import broken_frames
from viewshift.drawing.charts.bars import Scores, percent
from viewshift.drawing.charts.lines import Curves
from viewshift.drawing.palette import AXES
from viewshift.errors import UserError
from viewshift.evaluation.model_data import was_trained_on
from viewshift.geometry import schemes
from viewshift.geometry.floor import ANKLE_HEIGHT, level
from viewshift.geometry.layout_record import Layout
from viewshift.geometry.rotations import Rigid
from viewshift.models.behind_camera import control_for, fixed_scheme
from viewshift.models.labels import has_classes_of, other_classes_note, true_class
from viewshift.models.model_input import ModelInput
from viewshift.models.prediction import no_camera_message
from viewshift.models.protocols import Classifies, Model
from viewshift.models.results import ViewAdaptation
from viewshift.panels.camera_pictures import likely_ghosts
from viewshift.panels.contents import Bodies, Frustum, Scene3D, Shareable, Views

TOP = 4
_BACK_OFF = 1.1  # metres behind its place at which the virtual camera is drawn beside a skeleton
ANGLES = (
    "Degrees by which the new viewpoint is turned from the real camera: α tips it down, β takes it round the person, "
    "and γ rolls it. Where β is near ±90°, α and γ turn about nearly one axis, so both can be large and cancel."
)
_PLACE = "Centimetres from the main actor's first body centre to the new viewpoint: x right, y up, z away."


@dataclass(frozen=True, eq=False)
class AdaptedTake:
    """The cameras of one take, the open clip's first, with what a model made of each."""

    clips: Sequence[Clip]
    skeletons: Sequence[Skeleton]
    results: Sequence[ViewAdaptation]
    model: Model
    about: str  # the model's name, and what it was trained on

    @property
    def scheme(self) -> str:
        """The name of the fixed scheme that chose the viewpoint. It is empty if a model did."""
        return schemes.title(fixed_scheme(self.model))

    @property
    def viewpoint(self) -> str:
        """What the chosen viewpoint is called. Only a learned one is a virtual camera."""
        return "fixed viewpoint" if self.scheme else "virtual camera"


@dataclass(frozen=True, eq=False)
class OtherClassScores(Scores):
    """Scores over another data set's classes. Unless the user has asked for them, they hold only a caption."""


@dataclass(frozen=True, eq=False)
class ClassifierViews(Views):
    """The panels of a model that places no virtual camera, so that `after` holds only a message."""

    of_other_cameras: tuple[tuple[str, Scores], ...] = ()  # the name of each other camera of the take, and its scores


def has_camera(views: Views) -> bool:
    """Tell whether the panels' model may place a virtual camera."""
    return not isinstance(views, ClassifierViews)


def no_views(message: str) -> Views:
    """Put a message in place of the skeleton."""
    return Views(Scene3D(message=message), Scene3D(message=message), scores=Scores(caption=message))


def waiting_views(clip: Clip, skeleton: Skeleton, message: str) -> Views:
    """Show the skeleton as recorded, while there is no transform to show."""
    return Views(as_recorded(clip, [skeleton]), Scene3D(message=message))


def view_panels(take: AdaptedTake, other_classes: bool = False) -> Views:
    """Show the take's first clip before and after its virtual camera. The other cameras are drawn faintly."""
    clip = take.clips[0]
    result = take.results[0]
    floor = footing(clip, take.skeletons[0], result)
    joints = [np.where(_there(one), one.transformed - floor, np.nan) for one in take.results]
    if result.classes:
        scores = score_panel(clip, result.scores, result.classes, take.model, other_classes)
        if scores.top and (control := control_for(take.model)):
            (answer,) = control.classify([ModelInput(clip, take.skeletons[0])])
            of_control = f"behind {control.camera.name}: {answer.top_class} {percent(answer.scores.max())}"
            scores = replace(scores, caption=f"{scores.caption}; {of_control}")
    else:
        scores = Scores(caption=Shareable(f"{take.model.name} has no classifier."))
    caption = f"as {take.scheme} places it" if take.scheme else "as the virtual camera sees it"
    return Views(
        as_recorded(clip, take.skeletons, result),
        Scene3D(_bodies(clip, take.skeletons, joints), caption),
        Curves("Rotation, °", ANGLES, ("α", "β", "γ"), np.degrees(result.angles), AXES, 30),
        Curves("Translation, cm", _PLACE, ("x", "y", "z"), 100 * result.translation, AXES, 20),
        scores,
        take.about,
        take.viewpoint,
    )


def classifier_views(
    model: Classifies, given: ModelInput, mates: Sequence[Clip] = (), other_classes: bool = False
) -> ClassifierViews:
    """Show the skeleton as recorded, and the scores of a model that places no virtual camera: for `mates` too."""

    def scores_of(one: ModelInput) -> Scores:
        (result,) = model.classify([one])
        return score_panel(one.clip, result.scores, result.classes, model, other_classes)

    scores = scores_of(given)
    of_mates = []
    for mate in mates if scores.top else ():
        with suppress(UserError):  # the row of cameras says what is wrong with it
            of_mates.append((mate.camera_name, scores_of(ModelInput(mate))))
    return ClassifierViews(
        before_scene(given.clip, [given.skeleton()]),
        Scene3D(message=Shareable(f"{no_camera_message(model)}.")),
        scores=scores,
        model=model.about(given),
        of_other_cameras=tuple(of_mates),
    )


def score_panel(
    clip: Clip, scores: np.ndarray, classes: Sequence[str], model: Model, other_classes: bool = False
) -> Scores:
    """List the likeliest classes, with the label's rank and score. Another data set's classes need `other_classes`."""
    card = model.card
    top = tuple((classes[index], float(scores[index])) for index in np.argsort(-scores)[:TOP])
    if label := true_class(card, classes, clip):
        score = float(scores[classes.index(label)])
        seen = was_trained_on(model, clip)
        caption = f"label: {label}" + ("; trained on this clip" if seen else "")
        return Scores(top, label, caption, int((scores >= score).sum()), score, seen)
    if note := other_classes_note(card, classes, clip):
        if not other_classes:
            return OtherClassScores(caption=note)
        whose = f"classes of {card.training.title}" if card else "the model's own classes"
        return OtherClassScores(top, caption=f"{whose}, not of this data")
    if clip.label is None:
        return Scores(top, caption="the clip has no label")
    if has_classes_of(card, classes, clip):
        return Scores(top, caption=f"all wrong: its {len(classes)} classes lack the label, {clip.action}")
    return Scores(top, caption="the model's own classes, which it does not name")


def footing(clip: Clip, skeleton: Skeleton, result: ViewAdaptation) -> np.ndarray:
    """Find the point (3,) of the floor below the transformed people. It is not levelled, which would hide a tilt."""
    return _floor_below(result.transformed[result.present & ~np.array(likely_ghosts(clip, skeleton))], skeleton.layout)


def _floor_below(bodies: np.ndarray, layout: Layout) -> np.ndarray:
    origin = bodies[:, layout.centre].mean(0)
    origin[1] = np.median(bodies[:, layout.ankles, 1].min(1)) - ANKLE_HEIGHT
    return origin


def room_of(clip: Clip, skeleton: Skeleton) -> Rigid:
    """Find the rigid motion from the clip's camera to the room, whose floor is at y = 0."""
    return level(skeleton.joints[skeleton.present & ~np.array(likely_ghosts(clip, skeleton))], skeleton.layout)


def learned_camera(skeleton: Skeleton, result: ViewAdaptation, room: Rigid, set_back: float) -> Frustum:
    """Place the virtual camera in the room. It stands within the body, so it is drawn `set_back` metres behind."""
    first = int((skeleton.present & result.present)[:, 0].argmax())
    centring = skeleton.joints[first, 0, 0] - result.skeleton[first, 0, 0]
    position = result.translation + centring - set_back * result.rotation[:, 2]
    return Frustum(result.rotation @ room.rotation.T, room(position))


def before_scene(clip: Clip, skeletons: Sequence[Skeleton]) -> Scene3D:
    """Show the skeletons in the levelled room, from the height of the clip's camera."""
    rooms = [room_of(clip, one) for one in skeletons]
    sensor = rooms[0](np.zeros(3))
    distance = np.hypot(sensor[0], sensor[2])
    elevation = float(np.degrees(np.arctan2(sensor[1] - 0.9, distance))) if distance > 0.8 else 10
    return replace(_placed_scene(clip, skeletons, rooms), elevation=float(np.clip(elevation, 3, 45)))


def as_recorded(clip: Clip, skeletons: Sequence[Skeleton], result: ViewAdaptation | None = None) -> Scene3D:
    """Show the skeletons in their cameras' own axes, as a model is given them and as its result is shown.

    Were they levelled, a model that does nothing would seem to tilt the person by the sensor's pitch.
    """
    people = [one.joints[one.present & ~np.array(likely_ghosts(clip, one))] for one in skeletons]
    shifts = [Rigid(np.eye(3), _floor_below(bodies, skeletons[0].layout)) for bodies in people]
    scene = _placed_scene(clip, skeletons, shifts)
    if result is None:
        return scene
    camera = learned_camera(skeletons[0], result, shifts[0], 0).backed_off(_BACK_OFF)
    return replace(scene, frusta=(camera,), glitches=broken_frames(skeletons[0]))


def _placed_scene(clip: Clip, skeletons: Sequence[Skeleton], rooms: Sequence[Rigid]) -> Scene3D:
    joints = [np.where(_there(one), room(one.joints), np.nan) for one, room in zip(skeletons, rooms, strict=True)]
    return Scene3D(_bodies(clip, skeletons, joints), f"as {clip.camera_name} sees it{remark(clip)}")


def remark(clip: Clip) -> str:
    """Give the words that end a caption where the skeleton is not as a sensor gave it."""
    if clip.dataset.is_demo:
        return " (made from key poses, with a tracker's faults)"
    if clip.rendered:
        return " (rendered)"
    if video.source_of(clip):
        return " (estimated)"
    return " (already turned)" if clip.aligned else ""


def side_by_side(joints: Sequence[np.ndarray], frames: int) -> np.ndarray:
    """Join several (T, P, J, 3) as the people of one, cut or made up with NaN to `frames`."""
    gaps = [((0, max(0, frames - len(one))), (0, 0), (0, 0), (0, 0)) for one in joints]
    padded = [np.pad(one[:frames], gap, constant_values=np.nan) for one, gap in zip(joints, gaps, strict=True)]
    return np.concatenate(padded, 1).astype(np.float32)


def inferred_side_by_side(skeletons: Sequence[Skeleton], frames: int) -> np.ndarray:
    """Join the skeletons' inferred joints (T, P, J) as `side_by_side` joins their places."""
    flags = [np.zeros(one.joints.shape[:3]) if one.inferred is None else one.inferred for one in skeletons]
    return side_by_side([one[..., None].astype(float) for one in flags], frames)[..., 0] == 1


def _there(owner: Skeleton | ViewAdaptation) -> np.ndarray:
    return owner.present[..., None, None]


def _bodies(clip: Clip, skeletons: Sequence[Skeleton], joints: Sequence[np.ndarray]) -> Bodies:
    faint = likely_ghosts(clip, skeletons[0]) + (True,) * sum(skeleton.people for skeleton in skeletons[1:])
    frames = skeletons[0].frames
    inferred = inferred_side_by_side(skeletons, frames)
    return Bodies(side_by_side(joints, frames), skeletons[0].layout, faint, inferred=inferred)
