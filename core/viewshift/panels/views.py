"""The skeleton before and after the virtual camera, and what the camera did."""

from collections.abc import Sequence

import numpy as np

from viewshift.clip import Clip, Skeleton
from viewshift.drawing.palette import SERIES
from viewshift.geometry.floor import ANKLE_HEIGHT, level
from viewshift.geometry.rotations import Rigid
from viewshift.models.card import Card
from viewshift.models.references import ViewAdapter, truth
from viewshift.models.results import ViewAdaptation
from viewshift.panels.camera_pictures import likely_ghosts
from viewshift.panels.contents import Bodies, Curves, Frustum, Scene3D, Scores, Views

TOP = 4
SCORES = "The model's probability of each of its likeliest classes, in percent. The clip's label has the amber bar."
ANGLES = (
    "Degrees by which the virtual camera is turned from the real one: α tips it down, β takes it round the person, "
    "and γ rolls it."
)
_PLACE = "Centimetres from the main actor's first body centre to the virtual camera: x right, y up, z away."


def no_views(message: str) -> Views:
    return Views(
        Scene3D(message=message), Scene3D(message="Nothing to transform."), scores=Scores(caption="No scores.")
    )


def waiting_views(clip: Clip, skeleton: Skeleton, message: str) -> Views:
    """The skeleton as recorded, while there is no transform to show."""
    return Views(before_space(clip, [skeleton], None), Scene3D(message=message))


def view_panels(
    clip: Clip, skeletons: Sequence[Skeleton], results: Sequence[ViewAdaptation], viewer: ViewAdapter
) -> Views:
    """The first skeleton and result are the clip's. Any others are other cameras', drawn faintly for comparison."""
    result, floor = results[0], footing(clip, skeletons[0], results[0])
    bodies = _bodies(clip, skeletons, [np.where(_there(one), one.transformed - floor, np.nan) for one in results])
    scores = Scores(caption=f"{viewer.name} has no classifier.")
    if result.classes:
        scores = score_panel(clip, result.scores, result.classes, viewer.model.card if viewer.model else None)
    return Views(
        before_space(clip, skeletons, result),
        Scene3D(bodies, "as the virtual camera sees it"),
        Curves("Rotation, °", ANGLES, ("α", "β", "γ"), np.degrees(result.angles), SERIES[:3], 30),
        Curves("Translation, cm", _PLACE, ("x", "y", "z"), 100 * result.translation, SERIES[:3], 20),
        scores,
        viewer.about(result),
    )


def score_panel(clip: Clip, scores: np.ndarray, classes: Sequence[str], card: Card | None) -> Scores:
    top = tuple((classes[index], float(scores[index])) for index in np.argsort(-scores)[:TOP])
    if label := truth(card, classes, clip):
        return Scores(top, label, f"label: {label}")
    whose = f"classes of {card.training.title}" if card else "the model's own classes"
    return Scores(top, None, f"{whose}; the clip has no label" if clip.label is None else f"{whose}, not of this data")


def footing(clip: Clip, skeleton: Skeleton, result: ViewAdaptation) -> np.ndarray:
    """(3,): the point of the floor below the transformed people. It is not levelled, which would hide a tilt."""
    moved = result.transformed[result.present & ~np.array(likely_ghosts(clip, skeleton))]
    origin = moved[:, skeleton.layout.centre].mean(0)
    origin[1] = np.median(moved[:, skeleton.layout.ankles, 1].min(1)) - ANKLE_HEIGHT
    return origin


def room_of(clip: Clip, skeleton: Skeleton) -> Rigid:
    """From the clip's camera to the room."""
    return level(skeleton.joints[skeleton.present & ~np.array(likely_ghosts(clip, skeleton))], skeleton.layout)


def learned_camera(skeleton: Skeleton, result: ViewAdaptation, room: Rigid, set_back: float) -> Frustum:
    """It stands within the body, so it is drawn `set_back` metres along its optical axis."""
    first = int((skeleton.present & result.present)[:, 0].argmax())
    centring = skeleton.joints[first, 0, 0] - result.skeleton[first, 0, 0]
    position = result.translation + centring - set_back * result.rotation[:, 2]
    return Frustum(result.rotation @ room.rotation.T, room(position))


def before_space(clip: Clip, skeletons: Sequence[Skeleton], result: ViewAdaptation | None) -> Scene3D:
    rooms = [room_of(clip, one) for one in skeletons]
    joints = [np.where(_there(one), room(one.joints), np.nan) for one, room in zip(skeletons, rooms, strict=True)]
    frusta = (learned_camera(skeletons[0], result, rooms[0], 1),) if result else ()
    eye = rooms[0](np.zeros(3))
    distance = np.hypot(eye[0], eye[2])
    elevation = float(np.degrees(np.arctan2(eye[1] - 0.9, distance))) if distance > 0.8 else 10
    caption = f"as {clip.camera_name} sees it{remark(clip)}"
    return Scene3D(_bodies(clip, skeletons, joints), caption, frusta=frusta, elevation=float(np.clip(elevation, 3, 45)))


def remark(clip: Clip) -> str:
    """To end a caption with, where the skeleton is not as a sensor gave it."""
    if clip.dataset.key == "demo":
        return " (made from key poses)"
    return " (rendered)" if clip.rendered else " (already turned)" * clip.aligned


def side_by_side(joints: Sequence[np.ndarray], frames: int) -> np.ndarray:
    """Several (T, P, J, 3) as the people of one, cut or made up with NaN to `frames`."""
    gaps = [((0, max(0, frames - len(one))), (0, 0), (0, 0), (0, 0)) for one in joints]
    padded = [np.pad(one[:frames], gap, constant_values=np.nan) for one, gap in zip(joints, gaps, strict=True)]
    return np.concatenate(padded, 1).astype(np.float32)


def _there(owner: Skeleton | ViewAdaptation) -> np.ndarray:
    return owner.present[..., None, None]


def _bodies(clip: Clip, skeletons: Sequence[Skeleton], joints: Sequence[np.ndarray]) -> Bodies:
    faint = likely_ghosts(clip, skeletons[0]) + (True,) * sum(skeleton.people for skeleton in skeletons[1:])
    return Bodies(side_by_side(joints, skeletons[0].frames), skeletons[0].layout, faint)
