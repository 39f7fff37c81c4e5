"""The cross-view network's objective: predict the other cameras' flow, reconstruct its own, and hide the view."""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import cross_entropy

from viewshift.clip import Clip
from viewshift.evaluation.metrics.pooled_flow_error import flow_errors
from viewshift.models.card import FLOW_GAIN, Card
from viewshift.models.checkpoint import new_network
from viewshift.models.cross_view.examples import Examples, joined
from viewshift.models.cross_view.network import CrossView, channels_last
from viewshift.models.cross_view.predictor import FlowModel
from viewshift.models.cross_view.settings import FlowSettings
from viewshift.models.cross_view.spec import FlowSpec, Part
from viewshift.models.cross_view.windows import TrainingWindow
from viewshift.models.devices import reduced_precision
from viewshift.progress import Progress
from viewshift.training.task import TrainingData

VALIDATION_CLIPS = 24


def make_task(settings: FlowSettings, data: TrainingData, progress: Progress) -> "FlowTask":
    """Read or prepare a run's takes."""
    return FlowTask(settings, data.train, data.held, progress)


class FlowTask:
    """The `Task` of a cross-view network."""

    watched = ("cross_view", -1)

    def __init__(self, settings: FlowSettings, train: Sequence[Clip], held: Sequence[Clip], progress: Progress) -> None:
        self.settings = settings
        self.spec = FlowSpec(**settings.model_dump(include=set(FlowSpec.model_fields)))
        self.examples = examples = Examples(settings, self.spec, train, held, progress)
        self.clips = examples.clips
        self.problems = examples.problems
        self.studio = not examples.recorded
        weights: dict[Part, float] = {
            "reconstruction decoder": settings.reconstruction,
            "view classifier": settings.adversarial,
        }
        self.facts = {
            "rendered": examples.rendered,
            "fingerprints": tuple(sorted(examples.fingerprints)),
            "untrained": tuple(part for part, weight in weights.items() if not weight),
        }
        self.held = examples.validation(VALIDATION_CLIPS, progress)

    def network(self) -> CrossView:
        network = new_network(self.spec, self.settings.seed)
        return network.start_at_zero() if self.settings.zero_start else network

    def load(self, examples: np.ndarray, step: int) -> list[TrainingWindow]:
        return [self.examples.window(example, step) for example in examples]

    def losses(
        self, network: CrossView, batch: list[TrainingWindow], rng: np.random.Generator, step: int
    ) -> Iterator[Tensor]:
        settings, device = self.settings, next(network.parameters()).device
        tensor = partial(joined, device=device)
        sources, others = [w.source for w in batch], [shot for w in batch for shot in w.others]
        pictures, anchors = tensor(w.pictures for w in batch), tensor(shot.depth for shot in others)
        rows = tensor(i * settings.window + shot.moments for i, w in enumerate(batch) for shot in w.others)
        own, theirs = (tensor(s.flow for s in shots).permute(0, 3, 1, 2) * FLOW_GAIN for shots in (sources, others))
        weight = torch.ones(len(own), device=device)
        if settings.balance:  # else a few fast windows make up most of the loss, and quiet actions are never learned
            energy = own.square().reshape(len(batch), -1).mean(1)
            weight = (energy + settings.quiet).rsqrt().repeat_interleave(settings.window)

        with reduced_precision(device, settings.bf16):
            features = network.conv(channels_last(pictures)), network.anchor(channels_last(anchors))
            encodings = network.encode(features[0].unflatten(0, (len(batch), -1))).flatten(0, 1)
            cross = network.cross_flow(channels_last(encodings[rows]), anchors, features[1])
            # Equation 3 sums over the other cameras, however many the take has.
            loss = (_error(cross, theirs) * weight[rows]).sum() / (len(batch) * len(others[0].moments))
            if settings.reconstruction:
                again = network.own_flow(channels_last(encodings), tensor(shot.depth for shot in sources))
                loss = loss + settings.reconstruction * (_error(again, own) * weight).mean()
            if settings.adversarial and step >= settings.adversarial_after:
                views = tensor(np.full(settings.window, -1 if w.view is None else w.view) for w in batch)
                wrong = cross_entropy(network.view_logits(encodings).float(), views, ignore_index=-1, reduction="none")
                loss = loss + settings.adversarial * wrong.mean()
        if settings.heading and not self.examples.recorded:
            # Sideways flow cannot cross views until both CNNs know which way the person faces, and the flow alone
            # teaches that very slowly. So their first two channels are asked for it.
            for maps, shots in zip(features, (sources, others), strict=True):
                wanted = tensor(shot.headings for shot in shots)
                loss = loss + settings.heading * (maps[:, :2].float() - wanted[..., None, None]).square().mean()
        yield loss

    def validate(self, network: CrossView, card: Card) -> dict[str, float]:
        return flow_errors(FlowModel(network, card), self.held.values())


def _error(predicted: Tensor, target: Tensor) -> Tensor:
    """Mean squared error of each frame."""
    return (predicted.float() - target).square().mean((1, 2, 3))
