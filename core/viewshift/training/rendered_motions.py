"""What any family needs to train in the studio: clips as mannequins, and crops to validate on. Needs no torch."""

from collections.abc import Sequence
from dataclasses import dataclass, fields

import numpy as np

from viewshift.clip import Clip
from viewshift.data.catalogue import Problem
from viewshift.data.checks import read_bodies
from viewshift.errors import UserError
from viewshift.geometry.floor import level
from viewshift.geometry.layouts import NTU25
from viewshift.progress import Progress, tracked
from viewshift.sceneflow.crop_sources import Depth, depth_crops
from viewshift.sceneflow.depth_crop import CropFormat, DepthCrop
from viewshift.studio.mannequin import Mannequin
from viewshift.studio.variety import Variety
from viewshift.training.settings import RenderedMotionSettings

_VALIDATION_PIXELS = 250_000_000  # 1 GB of depth


@dataclass(frozen=True, eq=False)
class Motions:
    """The usable clips of a run that trains in the studio."""

    clips: list[Clip]  # to train on
    mannequins: list[Mannequin]  # one for each of those, standing on the room's floor
    held: list[Clip]  # to validate on
    fingerprints: tuple[str, ...]  # of the training clips, for the card
    problems: list[Problem]  # the clips of either side that cannot be used


def read_motions(train: Sequence[Clip], held: Sequence[Clip], progress: Progress) -> Motions:
    """Read the skeletons of both sides, and pose a mannequin from each training clip."""
    skeletons, problems = read_bodies([*train, *held], progress)
    clips = [clip for clip in train if clip in skeletons]
    if not clips:
        raise UserError(f"none of the {len(train)} training clips can be used: this needs a skeleton with a body in it")
    fingerprints = {skeletons[clip].shape_fingerprint() for clip in clips}
    mannequins = []
    for clip in clips:
        mannequin = Mannequin.of(skeletons.pop(clip))
        mannequins.append(mannequin.seen_from(level(mannequin.bodies, NTU25)))
    usable_held = [clip for clip in held if clip in skeletons]
    return Motions(clips, mannequins, usable_held, tuple(sorted(fingerprints)), problems)


def variety_of(settings: RenderedMotionSettings) -> Variety:
    """Give how far these settings let a training motion depart from the recorded one."""
    return Variety(**settings.model_dump(include={field.name for field in fields(Variety)}))


def validation_crops(
    held: Sequence[Clip],
    crop_format: CropFormat,
    most: int,
    progress: Progress,
    depth: Depth = "rendered",
    alone: bool = False,
) -> dict[Clip, list[DepthCrop]]:
    """Give the takes of some validation clips: `most` at most, and no more than memory holds with ease.

    With `alone`, as for a classifier, a take is its source camera only.
    """
    chosen = [held[index] for index in np.random.default_rng(0).permutation(len(held))[:most]]
    mates = set(held)
    takes = {}
    pixels = 0
    for clip in tracked(chosen, "Preparing validation", progress):
        if pixels < _VALIDATION_PIXELS:
            takes[clip] = depth_crops(clip, crop_format, depth, mates=mates, alone=alone, keep=True)
            pixels += sum(view.depth.size for view in takes[clip])
    return takes
