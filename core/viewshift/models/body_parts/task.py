"""The body-parts network's objective. It learns from the studio alone, which knows each pixel's body part."""

from collections.abc import Iterator
from typing import Any

import torch
from torch import Tensor, nn

from viewshift.evaluation.metrics.squared_error import flow_errors
from viewshift.models.body_parts.examples import FilmedPairs
from viewshift.models.body_parts.network import BodyPartsNetwork, spread
from viewshift.models.body_parts.predictor import BodyPartsModel
from viewshift.models.body_parts.settings import BodyPartsSettings
from viewshift.models.body_parts.spec import BodyPartsSpec
from viewshift.models.card import Card
from viewshift.models.checkpoint import new_network
from viewshift.models.devices import reduced_precision
from viewshift.progress import Progress
from viewshift.sceneflow.depth_crop import CELLS
from viewshift.training.rendered_motions import read_motions, validation_crops, variety_of
from viewshift.training.task import FLOW_CLIP_COST, Terms, TrainingData, affordable_clips

VALIDATION_CLIPS = 24


class BodyPartsTask:
    """The `Task` of a body-parts network."""

    best_metric = ("cross_view", -1)
    studio = True

    def __init__(self, settings: BodyPartsSettings, data: TrainingData, progress: Progress) -> None:
        self.settings = settings
        self.spec = BodyPartsSpec(**settings.model_dump(include=set(BodyPartsSpec.model_fields)))
        motions = read_motions(data.train, data.validation, progress)
        self.clips = motions.clips
        self.problems = motions.problems
        self.card_fields = {"rendered": True, "fingerprints": motions.fingerprints}
        pairs = FilmedPairs(motions.mannequins, self.spec, variety_of(settings), settings.seed)
        self.load = pairs.batch
        most = affordable_clips(settings, VALIDATION_CLIPS, FLOW_CLIP_COST)
        self._held = validation_crops(motions.held, self.spec.crop_format, most, progress)
        self.validation_cost: float = FLOW_CLIP_COST * len(self._held)

    def network(self) -> nn.Module:
        return new_network(self.spec, self.settings.seed)

    def losses(self, network: BodyPartsNetwork, batch: Any, step: int) -> Iterator[Tensor | Terms]:
        settings = self.settings
        with reduced_precision(batch.flow.device, settings.bf16):
            terms = loss_terms(network, batch, settings.quiet)
        yield terms["own"] + terms["cross"] + settings.shares * terms["shares"] + settings.pose * terms["pose"]
        yield terms

    def validate(self, network: BodyPartsNetwork, card: Card) -> dict[str, float]:
        return flow_errors(BodyPartsModel(network, card), self._held.values())


def loss_terms(network: BodyPartsNetwork, batch: Any, quiet: float) -> dict[str, Tensor]:
    """Give the errors on a `PairBatch` of tensors: of the own and the cross-view flow, the shares and the pose.

    A frame's flow error is divided by the root of `quiet` plus its motion's mean square. Otherwise a few fast motions
    would make up most of the loss. The turn between the cameras, and which person a patch shows, are the true ones.
    """
    patches = batch.patches
    parts = network.parts(patches)
    motion = network.motion(patches, parts, batch.people)
    with torch.autocast(batch.flow.device.type, enabled=False):
        of_partner = motion.joint_velocities.unflatten(0, (-1, 2)).flip(1).flatten(0, 1)
        cross = spread(patches, parts.shares, batch.people, of_partner @ batch.turn[:, None].mT)
        weight = (batch.energy + quiet).rsqrt()[batch.frame] / (3 * CELLS**2 * len(batch.energy))
        body = 1 - batch.shares[:, -1]
        covered = patches.coverage / (patches.coverage @ body).clamp(min=1)  # so that a wall does not thin it out
        pose = torch.cat([parts.to_centre, parts.across, parts.upward], 1)
        pose_error = (pose - batch.pose).square()
        # Where the centre is tells two people apart, so it counts for more than the directions.
        pose_error = 3 * (pose_error[:, :3].sum(1) + 0.003).sqrt() + pose_error[:, 3:].sum(1)
        return {
            "own": (motion.flow - batch.flow).square().sum(1) @ weight,
            "cross": (cross - batch.flow).square().sum(1) @ weight,
            "shares": -(batch.shares * parts.logits.log_softmax(1)).sum(1) @ covered,
            "pose": (pose_error * body) @ covered,
        }
