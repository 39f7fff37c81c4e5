"""The cross-view network's objective: predict the other cameras' flow, reconstruct its own, and hide the view."""

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import cross_entropy

from viewshift.card import Card, FlowSpec
from viewshift.clip import Clip
from viewshift.data.reading import read_bodies
from viewshift.errors import UserError
from viewshift.geometry.floor import level
from viewshift.geometry.layouts import NTU25
from viewshift.inference.flow_measures import flow_errors
from viewshift.inference.flow_model import FlowModel
from viewshift.models.cross_view import FLOW_GAIN, CrossView
from viewshift.models.devices import reduced_precision
from viewshift.progress import Progress, silent, tracked
from viewshift.sceneflow.footage import Footage, network_input
from viewshift.sceneflow.recorded import Recording, has_depth
from viewshift.sceneflow.takes import take_footage
from viewshift.studio.mannequin import Mannequin
from viewshift.training.config import FlowSettings
from viewshift.training.flow_windows import Window, recorded_window, rendered_window

VALIDATION_CLIPS = 24
_CACHED_PIXELS = 500_000_000  # of recorded depth: 2 GB
_QUIET = 0.02  # mean square of a scaled flow below which `balance` gives a window no more weight


class FlowTask:
    watched = ("cross_view", -1)

    def __init__(self, settings: FlowSettings, train: Sequence[Clip], held: Sequence[Clip], progress: Progress) -> None:
        self.settings, self._progress = settings, progress
        self.spec = FlowSpec(**settings.model_dump(include=set(FlowSpec.model_fields)))
        self._footage = lru_cache(_CACHED_PIXELS // (80 * settings.size**2))(self._read_footage)
        self.recorded = settings.depth == "recorded" or (settings.depth == "auto" and bool(_with_mates(train)))
        self.fingerprints: set[str] = set()
        if self.recorded:
            clips = [
                clip for clip in tracked(_with_mates([*train, *held]), "Reading depth", progress) if self._fit(clip)
            ]
            self.clips, held_clips = (_with_mates([c for c in clips if c in side]) for side in (set(train), set(held)))
        else:
            skeletons, _ = read_bodies([*train, *held], progress)
            self.clips, held_clips = ([clip for clip in side if clip in skeletons] for side in (train, held))
            self.fingerprints = {skeletons[clip].fingerprint() for clip in self.clips}
            posed = (Mannequin.of(skeletons.pop(clip)) for clip in self.clips)
            self.mannequins = [mannequin.seen_from(level(mannequin.bodies, NTU25)) for mannequin in posed]
        if not self.clips:
            need = "two cameras of a take with depth and colour" if self.recorded else "a skeleton with a body in it"
            raise UserError(f"none of the {len(train)} training clips can be used: this needs {need}")
        self.left_out = len(train) + len(held) - len(self.clips) - len(held_clips)
        self.rendered = not self.recorded or self.clips[0].rendered
        self._side = dict.fromkeys(self.clips, "train") | dict.fromkeys(held_clips, "validation")
        chosen = np.random.default_rng(0).permutation(len(held_clips))[:VALIDATION_CLIPS]
        self.held = [self._take(held_clips[i]) for i in tracked(chosen.tolist(), "Preparing validation", progress)]
        self._progress = silent  # from here on a stop must wait for the step, and save

    def _read_footage(self, clip: Clip) -> Footage:
        return Recording.of(clip).footage(self.spec.size, self.spec.gap, progress=self._progress)

    def _fit(self, clip: Clip) -> bool:
        try:
            return self._footage(clip).flow is not None
        except UserError:
            return False

    def _take(self, clip: Clip) -> list[Footage]:
        """Only cameras on the clip's own side of the split: a test camera must not be a training target."""
        if not self.recorded:
            return take_footage(clip, self.spec, "rendered")
        mates = [other for other in clip.take if other is not clip and self._side.get(other) == self._side[clip]]
        return [self._footage(one) for one in (clip, *mates)]

    def _window(self, example: int, rng: np.random.Generator) -> Window:
        if not self.recorded:
            return rendered_window(self.mannequins[example], self.settings, rng)
        clip = self.clips[example]
        return recorded_window(self._take(clip), clip.view or 0, self.settings, rng)

    def losses(self, network: CrossView, examples: np.ndarray, rng: np.random.Generator, step: int) -> Iterator[Tensor]:
        settings, device = self.settings, next(network.parameters()).device
        windows = [self._window(example, rng) for example in examples]

        def tensor(arrays: Iterable[np.ndarray]) -> Tensor:
            return torch.from_numpy(np.concatenate(list(arrays))).to(device)

        source = tensor(network_input(w.depth, w.later if settings.change else None) for w in windows)
        anchors = tensor(network_input(w.anchors) for w in windows)
        rows = tensor(i * settings.window + w.moments for i, w in enumerate(windows))
        own, others = (
            tensor(flows).permute(0, 3, 1, 2) * FLOW_GAIN
            for flows in zip(*((w.flow, w.targets) for w in windows), strict=True)
        )

        with reduced_precision(device, settings.bf16):
            features = network.conv(_by_pixel(source)), network.anchor(_by_pixel(anchors))
            encodings = network.encode(features[0].unflatten(0, (len(windows), -1))).flatten(0, 1)
            cross = network.cross_flow(_by_pixel(encodings[rows]), anchors, features[1])
            reconstructed = network.own_flow(_by_pixel(encodings), source)
            views = network.view_logits(encodings) if step >= settings.adversarial_after else None

        weight = torch.ones(len(own), device=device)
        if settings.balance:  # else a few fast windows make up most of the loss, and quiet actions are never learned
            energy = own.square().reshape(len(windows), -1).mean(1)
            weight = (energy + _QUIET).rsqrt().repeat_interleave(settings.window)
        cameras = (
            sum(len(w.moments) for w in windows)
            / len(windows)
            / min(settings.decoded or settings.window, settings.window)
        )
        loss = cameras * (_error(cross, others) * weight[rows]).mean()  # Equation 3 sums over the other cameras
        loss = loss + settings.reconstruction * (_error(reconstructed, own) * weight).mean()
        if settings.heading and not self.recorded:
            # Sideways flow cannot cross views until both CNNs know which way the person faces, and the flow alone
            # teaches that very slowly. So their first two channels are asked for it.
            for side, maps in enumerate(features):
                wanted = tensor(w.headings[side] for w in windows if w.headings)
                loss = loss + settings.heading * (maps[:, :2].float() - wanted[..., None, None]).square().mean()
        if views is not None:
            labels = torch.tensor([window.view for window in windows], device=device).repeat_interleave(settings.window)
            loss = loss + settings.adversarial * cross_entropy(views.float(), labels)
        yield loss

    def validate(self, network: CrossView, card: Card) -> dict[str, float]:
        return flow_errors(FlowModel(network, card, card.name), self.held)


def _with_mates(clips: Sequence[Clip]) -> list[Clip]:
    """Those of the clips that have depth and a true flow, as has another of them in the same take."""
    whole = {clip for clip in clips if has_depth(clip) and (clip.has("colour") or clip.has("flow"))}
    return [clip for clip in clips if clip in whole and len(whole.intersection(clip.take)) > 1]


def _by_pixel(pictures: Tensor) -> Tensor:
    """The memory order that convolutions are fastest in."""
    return pictures.contiguous(memory_format=torch.channels_last)


def _error(predicted: Tensor, target: Tensor) -> Tensor:
    """Mean squared error of each frame."""
    return (predicted.float() - target).square().mean((1, 2, 3))
