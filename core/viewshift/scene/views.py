"""The skeleton before and after the virtual camera, and what the camera did."""

from collections.abc import Sequence

import numpy as np

from viewshift.card import Card
from viewshift.clip import Clip, Skeleton
from viewshift.geometry.floor import ANKLE_HEIGHT, level
from viewshift.geometry.rotations import Rigid
from viewshift.inference.choice import same_data
from viewshift.inference.results import ViewAdaptation
from viewshift.scene.cameras import likely_ghosts
from viewshift.scene.panels import Bodies, Curves, Scores, Space, Views

TOP = 4
# In the virtual camera's own axes. It stands near the body, so it is drawn set back along its optical axis.
_FRUSTUM = np.array([(0, 0, 0), (-0.13, -0.1, 0.24), (0.13, -0.1, 0.24), (0.13, 0.1, 0.24), (-0.13, 0.1, 0.24)])
_SET_BACK = np.array([0, 0, -1.0])


def no_views(message: str) -> Views:
    return Views(Space(message=message), Space(message="Nothing to transform."), scores=Scores(caption="No scores."))


def waiting_views(clip: Clip, skeleton: Skeleton, message: str) -> Views:
    """The skeleton as recorded, while there is no transform to show."""
    return Views(_before(clip, [skeleton], None), Space(message=message))


def view_panels(
    clip: Clip, skeletons: Sequence[Skeleton], results: Sequence[ViewAdaptation], card: Card | None
) -> Views:
    """The first skeleton and result are the clip's. Any others are other cameras', drawn faintly for comparison."""
    result, skeleton = results[0], skeletons[0]
    moved = result.transformed[_people(clip, skeleton)]
    # Not levelled, which would hide a tilt that the transform leaves: the floor is only brought up to the feet.
    origin = moved[:, skeleton.layout.centre].mean(0)
    origin[1] = np.median(moved[:, skeleton.layout.ankles, 1].min(1)) - ANKLE_HEIGHT
    bodies = _bodies(clip, skeletons, [one.transformed - origin for one in results])
    after = Space(bodies, "as the virtual camera sees it")

    scores, model = Scores(caption="A fixed scheme has no classifier."), f"{result.model}: a fixed rule, no model"
    if card:
        own = same_data(card, clip)
        top = tuple((result.classes[i], float(result.scores[i])) for i in np.argsort(-result.scores)[:TOP])
        caption = f"label: {clip.action}" if own else f"classes of {card.training.title}, not of this data"
        scores, model = Scores(top, clip.action if own else None, caption), f"{card.name}, {card.provenance}"
    return Views(
        _before(clip, skeletons, result),
        after,
        Curves(("α", "β", "γ"), np.degrees(result.angles)),
        Curves(("x", "y", "z"), 100 * result.translation),
        scores,
        model,
    )


def _people(clip: Clip, skeleton: Skeleton) -> np.ndarray:
    """(T, P): who is present and no ghost."""
    return skeleton.present & ~np.array(likely_ghosts(clip, skeleton))


def _room(clip: Clip, skeleton: Skeleton) -> Rigid:
    return level(skeleton.joints[_people(clip, skeleton)], skeleton.layout)


def _before(clip: Clip, skeletons: Sequence[Skeleton], result: ViewAdaptation | None) -> Space:
    skeleton, room = skeletons[0], _room(clip, skeletons[0])
    bodies = _bodies(clip, skeletons, [_room(clip, one)(one.joints) for one in skeletons])
    frustum = None
    if result:
        first = int(skeleton.present[:, 0].argmax())
        centring = skeleton.joints[first, 0, 0] - result.skeleton[first, 0, 0]
        frustum = room((_FRUSTUM + _SET_BACK) @ result.rotation + result.translation[:, None] + centring)
    eye = room(np.zeros(3))
    distance = np.hypot(eye[0], eye[2])
    elevation = float(np.degrees(np.arctan2(eye[1] - 0.9, distance))) if distance > 0.8 else 10
    made = (
        "made from key poses"
        if clip.dataset.key == "demo"
        else "rendered"
        if clip.rendered
        else "already turned" * clip.aligned
    )
    caption = f"as {clip.camera_name} sees it" + f" ({made})" * bool(made)
    return Space(bodies, caption, camera=frustum, elevation=float(np.clip(elevation, 3, 45)))


def _bodies(clip: Clip, skeletons: Sequence[Skeleton], joints: Sequence[np.ndarray]) -> Bodies:
    frames = skeletons[0].frames
    parts = []
    for skeleton, points in zip(skeletons, joints, strict=True):
        shown = np.where(skeleton.present[..., None, None], points, np.nan)[:frames]
        parts.append(np.pad(shown, ((0, frames - len(shown)), (0, 0), (0, 0), (0, 0)), constant_values=np.nan))
    faint = likely_ghosts(clip, skeletons[0]) + (True,) * sum(skeleton.people for skeleton in skeletons[1:])
    return Bodies(np.concatenate(parts, 1).astype(np.float32), skeletons[0].layout, faint)
