"""The skeletons of a take laid over each other, before and after the transform, and how far apart they are."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from viewshift.clip import Clip, Skeleton
from viewshift.evaluation.metrics import view_measures as measures
from viewshift.models.references import ViewAdapter
from viewshift.models.results import ViewAdaptation, apply_fixed
from viewshift.panels.camera_room import camera_ink, left_out
from viewshift.panels.contents import Bodies, Curves, Scene3D
from viewshift.panels.views import footing, remark, side_by_side

SPREAD = (
    "Spread: centimetres between the same joint as two cameras saw it, the mean over the main actor's first 20 joints "
    "and the pairs of cameras."
)
_ROWS = {
    "before": "The skeletons are only centred.",
    "S-rota": "Each skeleton is turned so that its first frame faces the viewer.",
    "after": "Each skeleton is as its virtual camera sees it.",
    "whole-clip fit": (
        "Each pair is aligned by one rigid motion for the whole clip, fitted to both skeletons by least squares. "
        "It is no bound: a virtual camera moves in every frame, and can do better."
    ),
}


@dataclass(frozen=True, eq=False)
class Agreement:
    before: Scene3D
    after: Scene3D
    cameras: tuple[tuple[str, str], ...] = ()  # the name and ink of each
    spread: Curves | None = None
    means: tuple[tuple[str, float, str], ...] = ()  # for each curve: its name, centimetres, and its definition
    lacks: str = ""  # why there is no spread
    model: str = ""
    notes: tuple[str, ...] = ()  # on cameras that are left out


def agreement_panels(
    clips: Sequence[Clip], skeletons: Sequence[Skeleton], results: Sequence[ViewAdaptation], viewer: ViewAdapter
) -> Agreement:
    """The cameras of one take; the first is the open clip."""
    centred, source = [apply_fixed("s-trans", skeleton) for skeleton in skeletons], clips[0]
    cameras = tuple((clip.camera_name, camera_ink(clip)) for clip in clips)

    def space(versions: Sequence[ViewAdaptation], caption: str) -> Scene3D:
        floor = footing(source, skeletons[0], versions[0])
        actors = [np.where(one.present[:, :1, None, None], one.transformed[:, :1] - floor, np.nan) for one in versions]
        points = side_by_side(actors, max(map(len, actors)))
        return Scene3D(
            Bodies(points, skeletons[0].layout, (False,) * len(clips), tuple(map(camera_ink, clips))), caption
        )

    before, after = space(centred, f"centred only{remark(source)}"), space(results, "as the virtual cameras see it")
    made = Agreement(
        before, after, tuple(sorted(cameras)), model=viewer.about(results[0]), notes=tuple(left_out(clips))
    )
    if len(clips) < 2:
        return replace(made, lacks="Spread needs a second camera of this take, with a skeleton.")
    if source.aligned:
        return replace(made, lacks="No spread: this data was already turned to face the camera.")
    if not measures.in_step(source):
        return replace(made, lacks="No spread: these cameras were not recorded in step.")
    turned = [apply_fixed("s-trans+s-rota", skeleton) for skeleton in skeletons]
    rows = (centred, False), (turned, False), (results, False), (centred, True)
    means = [100 * measures.spread([take], fit=fit) for take, fit in rows]
    if np.isnan(means).any():
        return replace(made, lacks="No spread: no two cameras have the main actor in the same frame.")
    values = [np.ma.masked_invalid(measures.distances(take, fit=fit)).mean(0).filled(np.nan) for take, fit in rows]
    inks, baselines = ("muted", "series 4", "text", "series 6"), ("before", "S-rota", "whole-clip fit")
    curves = Curves("Spread, cm", SPREAD, tuple(_ROWS), 100 * np.stack(values, 1), inks, 10, baselines)
    return replace(made, spread=curves, means=tuple(zip(_ROWS, means, _ROWS.values(), strict=True)))
