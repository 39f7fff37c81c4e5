"""The cross-view network's objective: predict the other cameras' flow, reconstruct its own, and hide the view."""

from collections.abc import Iterator, Sequence

import torch
from torch import Tensor
from torch.nn.functional import cross_entropy

from viewshift.clip import Clip
from viewshift.evaluation.metrics.squared_error import flow_errors
from viewshift.models.card import FLOW_GAIN, Card
from viewshift.models.checkpoint import new_network
from viewshift.models.cross_view.batches import NO_VIEW, FlowBatch
from viewshift.models.cross_view.examples import Examples
from viewshift.models.cross_view.network import CrossView, channels_last
from viewshift.models.cross_view.predictor import FlowModel
from viewshift.models.cross_view.settings import FlowSettings
from viewshift.models.cross_view.spec import FlowSpec, NetworkPart
from viewshift.models.devices import reduced_precision
from viewshift.progress import Progress
from viewshift.training.task import FLOW_CLIP_COST, Terms, TrainingData, affordable_clips

VALIDATION_CLIPS = 24


def make_task(settings: FlowSettings, data: TrainingData, progress: Progress) -> "FlowTask":
    """Read or prepare a run's takes."""
    return FlowTask(settings, data.train, data.validation, progress)


class FlowTask:
    """Trains the cross-view network on recorded takes, or on skeletons that the studio renders."""

    best_metric = ("cross_view", -1)

    def __init__(
        self,
        settings: FlowSettings,
        train: Sequence[Clip],
        held: Sequence[Clip],
        progress: Progress,
    ) -> None:
        self.settings = settings
        self.spec = FlowSpec(**settings.model_dump(include=set(FlowSpec.model_fields)))
        examples = Examples(settings, self.spec, train, held, progress)
        self.examples = examples
        self.load = examples.windows.flow_batch
        self.clips = examples.clips
        self.problems = examples.problems
        self.studio = not examples.recorded
        weights: dict[NetworkPart, float] = {
            "reconstruction decoder": settings.reconstruction,
            "view classifier": settings.adversarial,
        }
        self.card_fields = {
            "rendered": examples.rendered,
            "fingerprints": tuple(sorted(examples.fingerprints)),
            "untrained": tuple(part for part, weight in weights.items() if not weight),
        }
        self.held = examples.validation(affordable_clips(settings, VALIDATION_CLIPS, FLOW_CLIP_COST), progress)
        self.validation_cost: float = FLOW_CLIP_COST * len(self.held)

    def network(self) -> CrossView:
        network = new_network(self.spec, self.settings.seed)
        return network.start_at_zero() if self.settings.zero_start else network

    def losses(self, network: CrossView, batch: FlowBatch, step: int) -> Iterator[Tensor | Terms]:
        settings = self.settings
        device = batch.pictures.device
        windows = len(batch.pictures) // settings.window
        own_flow = batch.source_flow.permute(0, 3, 1, 2) * FLOW_GAIN
        other_flow = batch.other_flow.permute(0, 3, 1, 2) * FLOW_GAIN
        weight = torch.ones(len(own_flow), device=device)
        if settings.balance:  # else a few fast windows make up most of the loss, and quiet actions are never learned
            energy = own_flow.square().reshape(windows, -1).mean(1, keepdim=True)
            weight = (energy + settings.quiet).rsqrt().expand(-1, settings.window).flatten()

        with reduced_precision(device, settings.bf16):
            features = network.conv(channels_last(batch.pictures))
            anchors = network.anchor(channels_last(batch.other_depth))
            encodings = network.encode(features.unflatten(0, (windows, -1))).flatten(0, 1)
            cross = network.cross_flow(channels_last(encodings[batch.source_frames]), batch.other_depth, anchors)
            # Equation 3 sums over the other cameras, however many the take has.
            loss = (_error(cross, other_flow) * weight[batch.source_frames]).sum() / (windows * batch.decoded)
            terms = {"cross_view": loss}
            if settings.reconstruction:
                depth = batch.pictures if batch.source_depth is None else batch.source_depth
                reconstructed = network.own_flow(channels_last(encodings), depth)
                terms["reconstruction"] = (_error(reconstructed, own_flow) * weight).mean()
                loss = loss + settings.reconstruction * terms["reconstruction"]
            if settings.adversarial and step >= settings.adversarial_after:
                logits = network.view_logits(encodings).float()
                view_error = cross_entropy(logits, batch.views, ignore_index=NO_VIEW, reduction="none")
                terms["adversarial"] = view_error.mean()
                loss = loss + settings.adversarial * terms["adversarial"]
        if settings.heading and not self.examples.recorded:
            # Sideways flow cannot cross views until both CNNs know which way the person faces, and the flow alone
            # teaches that very slowly. So their first two channels are asked for it.
            for maps, headings in ((features, batch.source_headings), (anchors, batch.other_headings)):
                error = (maps[:, :2].float() - headings[..., None, None]).square().mean()
                terms["heading"] = terms.get("heading", 0) + error
                loss = loss + settings.heading * error
        yield loss
        yield terms

    def validate(self, network: CrossView, card: Card) -> dict[str, float]:
        return flow_errors(FlowModel(network, card), self.held.values())


def _error(predicted: Tensor, target: Tensor) -> Tensor:
    """Give the mean squared error of each frame."""
    return (predicted.float() - target).square().mean((1, 2, 3))
