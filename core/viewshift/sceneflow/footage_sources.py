"""The footage of a whole take. It is all recorded or all rendered, never a mix."""

from contextlib import suppress
from typing import Literal

import numpy as np

from viewshift.clip import Clip
from viewshift.errors import Unfit
from viewshift.models.card import FlowSpec
from viewshift.progress import Progress, silent
from viewshift.sceneflow.footage import Footage
from viewshift.sceneflow.prepared import prepare
from viewshift.sceneflow.prepared_store import PreparedStore
from viewshift.sceneflow.recorded import has_depth
from viewshift.sceneflow.rendered import rendered_footage
from viewshift.studio.sensor_rig import place_sensors

Depth = Literal["auto", "rendered", "recorded"]


def uses_studio(clip: Clip, depth: Depth) -> bool:
    if not has_depth(clip) and not clip.has("skeleton"):
        have = " and ".join(clip.modalities) or "no pictures"
        raise Unfit(f"{clip.name} has {have} only; flow needs masked depth, or a skeleton to render depth from")
    return depth == "rendered" or (depth == "auto" and not has_depth(clip))


def take_footage(
    clip: Clip, spec: FlowSpec, depth: Depth = "auto", progress: Progress = silent, solve: bool = True
) -> list[Footage]:
    """The clip's camera first, then the others that have depth of the same kind.

    With `solve` off, a true flow that takes seconds to find is left out, with no `lacks`, unless it is cached.
    """
    colour = spec.input == "colour"
    if uses_studio(clip, depth):
        return rendered_footage(place_sensors(clip), spec.size, spec.gap, colour)

    def whole(one: Clip) -> Footage:
        ready = prepare(one, spec.size, spec.gap, colour, True, progress, shelf=PreparedStore(keep=False), solve=solve)
        return ready.read(np.arange(len(ready)))

    footage = [whole(clip)]
    for other in clip.take:
        if other is not clip:
            with suppress(Unfit):
                footage.append(whole(other))
    return footage
