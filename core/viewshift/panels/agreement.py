"""The skeletons of a take laid over each other, before and after the transform, and how far apart they are."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from viewshift.drawing.charts.lines import Curves
from viewshift.evaluation.metrics import view_measures as measures
from viewshift.geometry.schemes import BASELINE
from viewshift.models.fixed import apply_fixed
from viewshift.models.results import ViewAdaptation
from viewshift.panels.camera_room import left_out
from viewshift.panels.contents import Bodies, Scene3D
from viewshift.panels.real_cameras import camera_colour
from viewshift.panels.views import AdaptedTake, footing, inferred_side_by_side, remark, side_by_side

SPREAD = (
    "Spread: centimetres between the same joint as two cameras saw it, the mean over the main actor's first 20 joints "
    "and the pairs of cameras."
)
_ROWS = {
    "before": "The skeletons are only centred.",
    "Torso": "The best fixed rule: each skeleton is turned so that its mean pose stands upright and faces the viewer.",
    "after": "Each skeleton is as the chosen model or scheme transforms it.",
    "whole-clip fit": (
        "Each pair is aligned by one rigid motion for the whole clip, fitted to both skeletons by least squares. "
        "It is no bound: a virtual camera moves in every frame, and can do better."
    ),
}


@dataclass(frozen=True, eq=False)
class Agreement:
    """The panels that show how well the cameras of a take agree."""

    before: Scene3D
    after: Scene3D
    cameras: tuple[tuple[str, str], ...] = ()  # the name and colour of each
    spread: Curves | None = None
    means: tuple[tuple[str, float, str], ...] = ()  # for each curve: its name, centimetres, and its definition
    lacks: str = ""  # why there is no spread
    model: str = ""
    notes: tuple[str, ...] = ()  # on cameras that are left out


def agreement_panels(take: AdaptedTake) -> Agreement:
    """Overlay the main actor as each camera of the take saw them, and measure the spread where that has a meaning."""
    source = take.clips[0]
    centred = [apply_fixed("s-trans", skeleton) for skeleton in take.skeletons]
    panels = Agreement(
        _overlay(take, centred, f"centred only{remark(source)}"),
        _overlay(
            take, take.results, f"as {take.scheme} places them" if take.scheme else "as the virtual cameras see it"
        ),
        tuple(sorted((clip.camera_name, camera_colour(clip)) for clip in take.clips)),
        model=take.about,
        notes=tuple(left_out(take.clips)),
    )
    if len(take.clips) < 2:
        return replace(panels, lacks="Spread needs a second camera of this take, with a skeleton.")
    if source.aligned:
        return replace(panels, lacks="No spread: this data was already turned to face the camera.")
    if not measures.in_step(source):
        return replace(panels, lacks="No spread: these cameras were not recorded in step.")

    turned = [apply_fixed(BASELINE, skeleton) for skeleton in take.skeletons]
    versions = [(centred, False), (turned, False), (take.results, False), (centred, True)]  # in the order of _ROWS
    means = [100 * measures.spread([results], fit=fit) for results, fit in versions]
    if np.isnan(means).any():
        return replace(panels, lacks="No spread: no two cameras have the main actor in the same frame.")
    distances = [np.ma.masked_invalid(measures.distances(results, fit=fit)) for results, fit in versions]
    values = 100 * np.stack([of_pairs.mean(0).filled(np.nan) for of_pairs in distances], 1)
    colour_names = ("muted", "text", "lens", "muted")  # the other hues are the cameras'
    curves = Curves("Spread, cm", SPREAD, tuple(_ROWS), values, colour_names, 10, ("Torso", "whole-clip fit"))
    return replace(panels, spread=curves, means=tuple(zip(_ROWS, means, _ROWS.values(), strict=True)))


def _overlay(take: AdaptedTake, results: Sequence[ViewAdaptation], caption: str) -> Scene3D:
    floor = footing(take.clips[0], take.skeletons[0], results[0])
    actors = [np.where(one.present[:, :1, None, None], one.transformed[:, :1] - floor, np.nan) for one in results]
    points = side_by_side(actors, max(map(len, actors)))
    colour_names = tuple(map(camera_colour, take.clips))
    inferred = inferred_side_by_side([skeleton.only([0]) for skeleton in take.skeletons], len(points))
    return Scene3D(
        Bodies(points, take.skeletons[0].layout, (False,) * len(colour_names), colour_names, inferred=inferred), caption
    )
