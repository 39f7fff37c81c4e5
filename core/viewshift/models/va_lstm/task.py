"""VA-LSTM's objective: recognise the action and, in the `va` preset, settle on one steady, upright viewpoint."""

from collections.abc import Iterator, Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import cross_entropy

from viewshift.clip import Clip
from viewshift.data.checks import read_bodies
from viewshift.errors import UserError
from viewshift.evaluation.metrics.accuracy import Accuracy
from viewshift.evaluation.metrics.view_measures import residual
from viewshift.geometry.layouts import layout_named
from viewshift.models.card import CameraTraining, Card
from viewshift.models.checkpoint import new_network
from viewshift.models.devices import choose_device, reduced_precision
from viewshift.models.model_input import ModelInput
from viewshift.models.va_lstm.examples import ClipGroup, VaExamples
from viewshift.models.va_lstm.network import Dropout, VaLstm, transform
from viewshift.models.va_lstm.predictor import VaModel
from viewshift.models.va_lstm.sequences import sequence
from viewshift.models.va_lstm.settings import VaSettings
from viewshift.models.va_lstm.spec import VaSpec
from viewshift.models.va_lstm.view_losses import view_losses, weighted_view_losses
from viewshift.progress import Progress
from viewshift.training.run_data import unlabelled
from viewshift.training.task import Terms, TrainingData


def make_task(settings: VaSettings, data: TrainingData, progress: Progress) -> "VaTask":
    """Read a run's skeletons."""
    return VaTask(settings, data.classes, data.train, data.validation, progress)


class VaTask:
    """Trains a VA-LSTM on the labelled skeletons of some clips."""

    best_metric = ("accuracy", 1)
    studio = False

    def __init__(
        self,
        settings: VaSettings,
        classes: tuple[str, ...],
        train: Sequence[Clip],
        held: Sequence[Clip],
        progress: Progress,
    ) -> None:
        skeletons, problems = read_bodies([clip for clip in (*train, *held) if clip.label is not None], progress)
        self.settings = settings
        self.problems = [*problems, *unlabelled([*train, *held])]
        self.clips = [clip for clip in train if clip in skeletons]
        if not self.clips:
            reason = problems[0].cause if problems else "none has a label"
            raise UserError(f"none of the {len(train)} training clips can be used: {reason}")
        people = settings.people or max(skeletons[clip].people for clip in self.clips)
        self.spec = VaSpec(
            scheme=settings.scheme,
            layout=skeletons[self.clips[0]].layout.name,
            people=people,
            hidden=settings.hidden,
            gain=settings.gain,
            classes=classes,
            frames=settings.frames,
            stride=settings.stride,
            samplings=settings.samplings,
            mirror=settings.mirror,
            swap=settings.swap and people == 2,
        )
        fingerprints = {skeletons[clip].shape_fingerprint() for clip in self.clips}
        camera = CameraTraining(losses=weighted_view_losses(settings), random_turns=bool(settings.yaw or settings.tilt))
        self.card_fields = {
            "rendered": self.clips[0].rendered,
            "fingerprints": tuple(sorted(fingerprints)),
            "camera": None if self.spec.fixed_scheme else camera,
        }
        self.examples = VaExamples(
            sequences=[sequence(skeletons.pop(clip), self.spec) for clip in self.clips],
            labels=np.array([clip.label for clip in self.clips]),
            spec=self.spec,
            settings=settings,
            by_length=choose_device(settings.device).type == "cpu",
        )
        self.load = self.examples.batch
        self.held = skeletons
        self.validation_cost: float = len(self.held) * settings.samplings

    def network(self) -> VaLstm:
        network = new_network(self.spec, self.settings.seed)
        network.scale_recurrent_weights(self.settings.recurrent_gain)
        return network

    def losses(self, network: VaLstm, batch: list[ClipGroup], step: int) -> Iterator[Tensor | Terms]:
        for group in batch:
            terms = self.terms(network, group)
            yield self.weighted(terms) * group.share
            yield {name: term * group.share for name, term in terms.items()}

    def weighted(self, terms: Terms) -> Tensor:
        """Add up the terms of a loss. Those of the camera have their weights in the settings."""
        return torch.stack([getattr(self.settings, name, 1) * term for name, term in terms.items()]).sum()

    def terms(self, network: VaLstm, group: ClipGroup) -> Terms:
        """Give the mean losses of some clips: the error in their classes, and any losses on the virtual camera."""
        settings = self.settings
        joints = group.joints
        device = joints.device
        generator = torch.Generator(device).manual_seed(group.seed)
        terms: Terms = {}
        if not self.spec.fixed_scheme:
            seen = joints
            if settings.view_noise:
                noise = torch.randn(joints.shape, generator=generator, device=device)
                seen = joints + settings.view_noise * noise * group.present[..., None, None]
            rotation, translation = network.viewpoint(seen, Dropout(settings.view_dropout, generator))
            if weighted_view_losses(settings):
                # The camera is judged without the added sensor error, which it should learn to see through.
                true = joints if group.error is None else joints - group.error
                terms = view_losses(
                    rotation, translation, true, group.present, layout_named(self.spec.layout), settings
                )
            joints = transform(rotation, translation, joints, group.present)

        targets = torch.eye(len(self.spec.classes), device=device)[group.labels]
        if group.blend is not None:
            joints = torch.lerp(joints, joints.roll(1, 0), group.blend.view(-1, 1, 1, 1, 1))
            targets = torch.lerp(targets, targets.roll(1, 0), group.blend[:, None])
        # Not for the camera, where millimetres count; nor on CUDA, whose LSTMs would take it as float16.
        with reduced_precision(device, settings.bf16 and device.type == "cpu"):
            logits = network.logits(joints, group.present[..., 0], Dropout(settings.dropout, generator))
        return {"recognition": cross_entropy(logits.float(), targets, label_smoothing=settings.label_smoothing)} | terms

    def validate(self, network: VaLstm, card: Card) -> dict[str, float]:
        if not self.held:
            return {}
        model = VaModel(network, card)
        inputs = [ModelInput(clip, skeleton) for clip, skeleton in self.held.items()]
        guesses = [result.scores.argmax() for result in model.classify(inputs)]
        return {
            **Accuracy.of(np.array([clip.label for clip in self.held]), guesses).figures(),
            "residual": residual(model, inputs[:: 1 + len(inputs) // 32]),
        }
