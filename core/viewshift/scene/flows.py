"""The two rows of flow: true above predicted, on one scale."""

from collections.abc import Sequence

import numpy as np

from viewshift.clip import Clip
from viewshift.scene.cameras import columns
from viewshift.scene.panels import Flows, Picture
from viewshift.sceneflow.colours import shared_scale, to_rgb
from viewshift.sceneflow.footage import Footage


def no_flows(clip: Clip, message: str) -> Flows:
    pictures = dict.fromkeys(columns(clip), Picture(message=message))
    return Flows(pictures, pictures)


def flow_panels(
    clip: Clip, footage: Sequence[Footage], predicted: np.ndarray | None, rendered: bool, model: str = ""
) -> Flows:
    """`footage` has the source first, and `predicted` a flow for each of them, or is None while the model runs."""
    flows = [view.flow for view in footage if view.flow is not None] or ([] if predicted is None else list(predicted))
    scale = shared_scale(flows) if flows else None
    absent = Picture(message="No depth from this camera. The model needs it to know where the person is in this view.")
    true = dict.fromkeys(columns(clip), Picture(message="No depth from this camera, so no true flow."))
    guessed = dict.fromkeys(columns(clip), absent)
    for index, view in enumerate(footage):
        camera, source = view.camera, index == 0
        if camera not in true:
            continue
        if view.flow is None or scale is None:
            true[camera] = Picture(message=view.lacks or "Solving the true flow from colour and depth…")
        else:
            caption = "exact" if rendered else "solved from colour and depth"
            true[camera] = Picture(to_rgb(view.flow, scale), caption=caption, detail=view.detail, rendered=rendered)
        if predicted is None or scale is None:
            guessed[camera] = Picture(message="Predicting…")
            continue
        flow = predicted[index, : len(view.depth)]
        caption = "own view" if source else f"from C{footage[0].camera:03d}"
        detail = "From rendered depth" if rendered else "From real depth"
        if view.flow is not None and (zero := np.square(view.flow[: len(flow)]).sum()):
            caption += f" · error {np.square(flow - view.flow[: len(flow)]).sum() / zero:.2f}"
            detail += ". The error is a share of the error of predicting no motion: 0 is perfect, 1 is no use."
        guessed[camera] = Picture(
            to_rgb(flow, scale), "", caption, detail, rendered, role="source" if source else "cross"
        )
    return Flows(true, guessed, scale, model)
