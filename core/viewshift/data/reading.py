"""Reading many clips' skeletons, past the ones that cannot be used."""

from collections.abc import Sequence
from dataclasses import replace

from viewshift.clip import Clip, Skeleton
from viewshift.data.catalogue import Problem
from viewshift.errors import UserError
from viewshift.progress import Progress, tracked


def read_bodies(clips: Sequence[Clip], progress: Progress) -> tuple[dict[Clip, Skeleton], list[Problem]]:
    """The joints of each clip that has someone in it, and why the others were left out."""
    skeletons = {}
    problems = []
    for clip in tracked(clips, "Reading skeletons", progress):
        try:
            skeletons[clip] = replace(clip.bodies(), depth_pixels=None, colour_pixels=None)
        except UserError as error:
            problems.append(Problem(clip.name, str(error)))
    return skeletons, problems
