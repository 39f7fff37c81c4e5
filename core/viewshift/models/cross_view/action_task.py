"""The action classifier's objective, on an encoder that is new, fixed, or fine-tuned."""

from collections.abc import Iterator, Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import cross_entropy

from viewshift.clip import Clip
from viewshift.errors import UserError
from viewshift.evaluation.leakage import seen_clips
from viewshift.evaluation.metrics.accuracy import Accuracy
from viewshift.models.card import Card, Training, locate, read_card
from viewshift.models.checkpoint import load_checkpoint, new_network
from viewshift.models.cross_view.batches import ActionBatch
from viewshift.models.cross_view.examples import Examples
from viewshift.models.cross_view.network import CrossView
from viewshift.models.cross_view.predictor import FlowModel
from viewshift.models.cross_view.settings import ActionSettings
from viewshift.models.cross_view.spec import PARTS, FlowSpec
from viewshift.models.devices import reduced_precision
from viewshift.models.model_input import ModelInput
from viewshift.progress import Progress
from viewshift.training.run_data import unlabelled
from viewshift.training.task import Terms, TrainingData, affordable_clips

VALIDATION_CLIPS = 200
_CLIP_COST = 3  # training examples that take as long as validating on one clip


def make_task(settings: ActionSettings, data: TrainingData, progress: Progress) -> "ActionTask":
    """Check a new run's encoder against its test clips, and read or prepare its depth crops."""
    if not data.resumed_from:
        refuse_leak(settings, data.all_clips, data.test, progress)
    return ActionTask(settings, data.classes, data.train, data.validation, progress, data.resumed_from)


class ActionTask:
    """Trains an action classifier on the cross-view network's encoder."""

    best_metric = ("accuracy", 1)

    def __init__(
        self,
        settings: ActionSettings,
        classes: tuple[str, ...],
        train: Sequence[Clip],
        held: Sequence[Clip],
        progress: Progress,
        resumed_from: Training | None = None,
    ) -> None:
        """`resumed_from` describes the run if it is being resumed. Its encoder is then not read, and may be gone."""
        labelled = [[clip for clip in side if clip.label is not None] for side in (train, held)]
        if not labelled[0]:
            raise UserError(f"none of the {len(train)} training clips can be used: none has a label")
        self.settings = settings
        self.spec = FlowSpec(classes=classes, **settings.model_dump(include=set(FlowSpec.model_fields)))
        examples = Examples(settings, self.spec, labelled[0], labelled[1], progress)
        self.load = examples.windows.action_batch
        self.clips = examples.clips
        self.problems = [*examples.problems, *unlabelled([*train, *held])]
        self.studio = not examples.recorded
        self._resumed = resumed_from is not None
        before = resumed_from.pretraining if resumed_from else pretraining(settings)
        self.card_fields = {
            "rendered": examples.rendered,
            "fingerprints": tuple(sorted(examples.fingerprints)),
            "untrained": before.untrained if before else PARTS,
            "pretraining": before,
        }
        self.held = examples.validation(affordable_clips(settings, VALIDATION_CLIPS, _CLIP_COST), progress)
        self.validation_cost: float = _CLIP_COST * len(self.held)

    def network(self) -> CrossView:
        """Only the classifier learns. It has an encoder of its own, so the decoders keep the one that they know."""
        settings = self.settings
        network = new_network(self.spec, self.settings.seed)
        classifier = network.classifier()
        if settings.mode != "scratch" and not self._resumed:
            weights = load_checkpoint(locate(settings.encoder), torch.device("cpu"))[0].state_dict()
            network.load_state_dict(weights, strict=False)
            classifier.load_state_dict(weights, strict=False)
        elif settings.zero_start:
            network.start_at_zero()
        network.requires_grad_(False)
        learning = classifier.score if settings.mode == "fix" else classifier
        learning.requires_grad_(True)
        return network

    def losses(self, network: CrossView, batch: ActionBatch, step: int) -> Iterator[Tensor | Terms]:
        classifier = network.classifier().train(self.settings.mode != "fix")  # fixed means its batch statistics too
        with reduced_precision(batch.pictures.device, self.settings.bf16):
            logits = classifier.logits(classifier(batch.pictures))
        loss = cross_entropy(logits.float(), batch.labels)
        yield loss
        yield {"recognition": loss}

    def validate(self, network: CrossView, card: Card) -> dict[str, float]:
        model = FlowModel(network, card)
        inputs = (ModelInput(clip, crop=source) for clip, (source,) in self.held.items())
        guesses = [model.classify([given])[0].scores.argmax() for given in inputs]
        return Accuracy.of(np.array([clip.label for clip in self.held]), guesses).figures() if guesses else {}


def pretraining(settings: ActionSettings) -> Training | None:
    return None if settings.mode == "scratch" else read_card(locate(settings.encoder)).training


def refuse_leak(settings: ActionSettings, clips: Sequence[Clip], test: Sequence[Clip], progress: Progress) -> None:
    """As in the paper, an encoder must not have seen the classifier's test clips, even without their labels."""
    before = pretraining(settings)
    if before is None:
        return
    seen = seen_clips(before, test, clips, progress)
    if seen:
        raise UserError(
            f"{settings.encoder}: this encoder was trained on {len(seen)} of this run's test clips, under protocol "
            f"{before.protocol}; choose an encoder of other data, or give the two runs matching protocols"
        )
