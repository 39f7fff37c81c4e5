"""The footage that a cross-view model or its classifier is judged on."""

from collections.abc import Container
from contextlib import suppress
from dataclasses import replace

import numpy as np

from viewshift.clip import Clip
from viewshift.errors import BadFile, Unfit
from viewshift.models.card import FlowSpec
from viewshift.sceneflow.footage import Footage
from viewshift.sceneflow.footage_sources import Depth, uses_studio
from viewshift.sceneflow.prepared import prepare
from viewshift.sceneflow.rendered import rendered_footage
from viewshift.studio.sensor_rig import place_sensors


def held_out_footage(clip: Clip, spec: FlowSpec, depth: Depth, mates: Container[Clip] | None) -> list[Footage]:
    """The clip's camera, then the studio's others or those of its take that are among the `mates`.

    The mates are the clips on its own side of the split. With None, as for a classifier, there is just the one camera,
    and its flow is not solved unless the model takes that.
    """
    colour = spec.input == "colour"
    if uses_studio(clip, depth):
        scene = place_sensors(clip)
        sensors = scene.sensors[:1] if mates is None else scene.sensors
        return rendered_footage(replace(scene, sensors=sensors), spec.size, spec.gap, colour)

    def read(one: Clip) -> Footage:
        prepared = prepare(one, spec.size, spec.gap, colour, mates is not None or spec.input == "flow")
        return replace(prepared.read(np.arange(len(prepared))), view=one.view)

    footage = [read(clip)]
    for other in clip.take:
        if other is not clip and other in (mates or ()):
            with suppress(BadFile, Unfit):  # it is reported when its own turn comes
                footage.append(read(other))
    return footage
