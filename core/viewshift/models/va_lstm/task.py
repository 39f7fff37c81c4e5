"""VA-LSTM's objective: recognise the action and, in our recipe, settle on one steady, upright viewpoint."""

from collections.abc import Iterator, Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import cross_entropy, normalize

from viewshift.clip import Clip
from viewshift.data.reading import read_bodies
from viewshift.errors import UserError
from viewshift.evaluation.metrics.accuracy import Accuracy
from viewshift.evaluation.metrics.view_measures import residual
from viewshift.geometry.layouts import LAYOUTS, Layout
from viewshift.models.card import Card
from viewshift.models.checkpoint import new_network
from viewshift.models.devices import reduced_precision
from viewshift.models.model_input import ModelInput
from viewshift.models.va_lstm import augment
from viewshift.models.va_lstm.network import VaLstm, rotation_from, transform
from viewshift.models.va_lstm.predictor import VaModel
from viewshift.models.va_lstm.sequences import SkeletonBatch, sequence
from viewshift.models.va_lstm.settings import VaSettings
from viewshift.models.va_lstm.spec import VaSpec
from viewshift.progress import Progress
from viewshift.training.left_out import unlabelled
from viewshift.training.task import TrainingData

# On a CPU a batch is worked through in groups of about this many clips of like length, so that little is padding.
GROUP = 32
_OPENING = 3  # frames; later ones would pull the camera along with the action


def make_task(settings: VaSettings, data: TrainingData, progress: Progress) -> "VaTask":
    """Read a run's skeletons."""
    return VaTask(settings, data.classes, data.train, data.held, progress)


class VaTask:
    """The `Task` of a VA-LSTM."""

    watched = ("accuracy", 1)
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
        self.spec = VaSpec(
            scheme=settings.scheme,
            layout=skeletons[self.clips[0]].layout.name,
            people=(people := settings.people or max(skeletons[clip].people for clip in self.clips)),
            hidden=settings.hidden,
            gain=settings.gain,
            classes=classes,
            frames=settings.frames,
            stride=settings.stride,
            mirror=settings.mirror,
            swap=settings.swap and people == 2,
        )
        fingerprints = {skeletons[clip].shape_fingerprint() for clip in self.clips}
        self.facts = {"rendered": self.clips[0].rendered, "fingerprints": tuple(sorted(fingerprints))}
        self.sequences = [sequence(skeletons.pop(clip), self.spec) for clip in self.clips]
        self.labels = np.array([clip.label for clip in self.clips])
        self.held = skeletons

    def network(self) -> VaLstm:
        return new_network(self.spec, self.settings.seed)

    def load(self, examples: np.ndarray, step: int) -> np.ndarray:
        """The sequences are all in memory."""
        return examples

    def losses(self, network: VaLstm, examples: np.ndarray, rng: np.random.Generator, step: int) -> Iterator[Tensor]:
        sequences = [augment.temporal_crop(self.sequences[i], self.spec, self.settings, rng) for i in examples]
        for group in self.groups(sequences, network.classify.weight.device):
            loss = self.loss(
                network, SkeletonBatch.of([sequences[i] for i in group]), self.labels[examples[group]], rng
            )
            yield loss * (len(group) / len(examples))

    def groups(self, sequences: list[np.ndarray], device: torch.device) -> list[np.ndarray]:
        by_length = np.argsort([len(one) for one in sequences], kind="stable")
        whole = self.spec.frames or device.type != "cpu"  # a GPU waits for frames, not for clips
        return np.array_split(by_length, 1 if whole else max(1, len(sequences) // GROUP))

    def loss(self, network: VaLstm, batch: SkeletonBatch, labels: np.ndarray, rng: np.random.Generator) -> Tensor:
        settings, spec, device = self.settings, self.spec, network.classify.weight.device
        batch = augment.rebuilt(batch, spec, settings, rng)
        if settings.agreement:  # for every scheme, so that all of them train on the same amount
            batch = SkeletonBatch(np.concatenate([batch.joints] * 2), np.concatenate([batch.present] * 2))
            labels = np.concatenate([labels] * 2)
        if settings.yaw or settings.tilt:
            batch = augment.turned(batch, augment.turns(len(batch.joints), settings, rng), spec)
        error = augment.sensor_error(batch, settings, rng)
        seen = batch.moved_to(batch.joints + error).prepared(spec)
        joints, present = torch.from_numpy(seen.joints).to(device), torch.from_numpy(seen.present).to(device)

        loss = joints.new_zeros(())
        if spec.scheme.startswith("va"):
            rotation, translation = network.viewpoint(joints)
            if any((settings.agreement, settings.steadiness, settings.likeness, settings.facing, settings.upright)):
                true = joints - torch.from_numpy(error).to(device)
                loss = self._view_losses(rotation, translation, true, present)
            joints = transform(rotation, translation, joints, present)

        noise = torch.Generator(device).manual_seed(int(rng.integers(2**62)))
        targets = torch.eye(len(spec.classes), device=device)[torch.from_numpy(labels)]
        if settings.mixup and spec.frames:
            share = torch.from_numpy(rng.beta(settings.mixup, settings.mixup, len(labels))).to(device, torch.float32)
            joints = torch.lerp(joints, joints.roll(1, 0), share.view(-1, 1, 1, 1, 1))
            targets = torch.lerp(targets, targets.roll(1, 0), share[:, None])
        # Not for the camera, where millimetres count; nor on CUDA, whose LSTMs would take it as float16.
        with reduced_precision(device, settings.bf16 and device.type == "cpu"):
            logits = network.logits(joints, present[..., 0], settings.dropout, noise)
        return loss + cross_entropy(logits.float(), targets, label_smoothing=settings.label_smoothing)

    def _view_losses(self, rotation: Tensor, translation: Tensor, true: Tensor, present: Tensor) -> Tensor:
        """Judged on the joints without the added sensor error, which the camera should learn to see through."""
        settings = self.settings
        moved = transform(rotation, translation, true, present)
        loss = settings.upright * _off_upright(moved, present, LAYOUTS[self.spec.layout])
        if settings.agreement:
            one, other = moved.chunk(2)
            loss = loss + settings.agreement * _distance(one, other, present.chunk(2)[0])
        if settings.likeness:
            # Agreement leaves each clip free to have a viewpoint of its own, which sensor error then shifts.
            poses, there = moved[:, :_OPENING], present[:, :_OPENING]
            usual = poses.detach().sum((0, 1)) / there.sum((0, 1)).clamp(min=1)[:, None, None]
            loss = loss + settings.likeness * _distance(poses, usual, there)
        if settings.facing:
            loss = loss + settings.facing * _off_facing(rotation, true, present)
        if settings.steadiness and true.shape[1] > 1:
            # Alone, agreement is met by a camera that follows the body and so erases the motion.
            late = transform(rotation[:, :-1], translation[:, :-1], true[:, 1:], present[:, 1:])
            loss = loss + settings.steadiness * _distance(late, moved[:, 1:], present[:, 1:])
        return loss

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


def _distance(a: Tensor, b: Tensor, present: Tensor) -> Tensor:
    """Mean metres between the joints of two versions of a batch."""
    lengths = ((a - b).square().sum(-1) + 1e-6).sqrt().mean(-1)
    return (lengths * present).sum() / present.sum().clamp(min=1)


def _off_upright(joints: Tensor, present: Tensor, layout: Layout) -> Tensor:
    """Over the batch, bodies stand along +Y about the origin; one faces the viewer, and two stand side by side."""
    body, real = joints[:, :, 0], present[:, :, :1]
    left, right = layout.pair("shoulder")
    across = body[:, :, right] - body[:, :, left]
    if joints.shape[2] == 2:
        centres = joints[:, :, :, layout.centre]
        across = torch.where(present[:, :, 1:], centres[:, :, 1] - centres[:, :, 0], across)
    up = body[:, :, layout.neck] - body[:, :, layout.ankles].mean(2)
    axes = (normalize(torch.stack([across, up]), dim=-1) * real).sum((1, 2)) / real.sum()
    wanted = torch.eye(3, device=joints.device)[:2]
    return (axes - wanted).square().sum() + body[:, 0, layout.centre].mean(0).square().sum()


def _off_facing(rotation: Tensor, joints: Tensor, present: Tensor) -> Tensor:
    """About the radians by which the camera must pan for each clip's mean pose so far to fit the batch's best.

    A Kinect turns the shoulders of someone seen from the side towards itself. An outstretched arm it places well.
    """
    with torch.no_grad():  # or the camera would tilt to make the poses fit
        there = present[..., None, None].float()
        middle = joints.mean(3, keepdim=True).mul(there).sum(2, keepdim=True) / there.sum(2, keepdim=True).clamp(min=1)
        so_far = ((joints - middle) * there).cumsum(1) / there.cumsum(1).clamp(min=1)
        x, _, z = transform(rotation, torch.zeros_like(rotation[..., 0]), so_far, present).unbind(-1)
        usual_x, usual_z = x.sum((0, 1)), z.sum((0, 1))
        pan = torch.atan2((x * usual_z - z * usual_x).sum((2, 3)), (x * usual_x + z * usual_z).sum((2, 3)))
        wanted = rotation_from(pan[..., None] * pan.new_tensor([0, 1, 0])) @ rotation
    apart = ((rotation - wanted).square().sum((2, 3)) / 2 + 1e-4).sqrt()
    return (apart * present[..., 0]).sum() / present[..., 0].sum()
