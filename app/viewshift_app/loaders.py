"""What the worker threads do for a clip. Each yields its panels again whenever more of them is ready."""

import os
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from typing import TYPE_CHECKING

from viewshift.card import FlowSpec
from viewshift.clip import Clip
from viewshift.errors import UserError
from viewshift.geometry.schemes import FIXED
from viewshift.inference.choice import best_view_model, bundled_cards
from viewshift.inference.results import apply_fixed
from viewshift.progress import Progress
from viewshift.scene.flows import flow_panels
from viewshift.scene.panels import Flows, Views
from viewshift.scene.views import view_panels, waiting_views
from viewshift.sceneflow.takes import Depth, take_footage, uses_studio

if TYPE_CHECKING:
    from viewshift.inference.loading import Model

AUTO = ""  # the bundled model that fits the clip best
FLOW_MODEL = "studio-depth"
SPARE_THREADS = max(1, min((os.cpu_count() or 2) - 1, 8))  # one core is left to the window


def load(name: str) -> "Model":
    from viewshift.inference.loading import load_model

    return load_model(name)


_bundled = lru_cache(load)


def _ready(choice: "str | Model") -> "Model":
    model = _bundled(choice) if isinstance(choice, str) else choice
    import torch

    torch.set_num_threads(SPARE_THREADS)  # each thread has a count of its own
    return model


def views(clip: Clip, choice: "str | Model", others: bool, progress: Progress) -> Iterator[Views]:
    """`choice` is AUTO, a fixed scheme, a bundled name or a model."""
    skeletons = [clip.bodies()]
    yield waiting_views(clip, skeletons[0], "Running the model…")
    for other in clip.take if others else ():
        with suppress(UserError):  # the row of cameras says what is wrong with it
            skeletons += [other.bodies()] * (other is not clip)
    if isinstance(choice, str) and choice in FIXED:
        yield view_panels(clip, skeletons, [apply_fixed(choice, skeleton) for skeleton in skeletons], None)
        return
    model = _ready(best_view_model(clip, skeletons[0]) if choice == AUTO else choice)
    from viewshift.inference.va_model import VaModel

    assert isinstance(model, VaModel)
    yield view_panels(clip, skeletons, model.adapt(skeletons), model.card)


def flows(clip: Clip, choice: "str | Model", depth: Depth, source: int | None, progress: Progress) -> Iterator[Flows]:
    """`source` is a virtual camera to predict from, in place of the clip's own."""
    card = bundled_cards()[choice] if isinstance(choice, str) else choice.card
    assert isinstance(card.architecture, FlowSpec)
    rendered, about = clip.rendered or uses_studio(clip, depth), f"{card.name}, {card.provenance}"
    footage = take_footage(clip, card.architecture, depth, progress, solve=False)
    footage.sort(key=lambda view: view.camera != source)
    yield flow_panels(clip, footage, None, rendered, about)
    model = _ready(choice)
    from viewshift.inference.flow_model import FlowModel

    assert isinstance(model, FlowModel)
    predicted = model.flows(footage)
    yield flow_panels(clip, footage, predicted, rendered, about)
    if any(view.flow is None and not view.lacks for view in footage):
        yield flow_panels(clip, take_footage(clip, card.architecture, depth, progress), predicted, rendered, about)
