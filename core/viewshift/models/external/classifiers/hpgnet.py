"""HPGNet (Wang, Ni and Yang, TPAMI 2020), for inference from its published tensors.

Two streams, of places and of motion, each go from 25 joints to 5 parts of the body. Their features are joined, and
averaged over parts, frames and people. Each batch norm is folded into the layer before it.

Features are (B, T, V, C): bodies, frames, joints or parts, and channels.
"""

import io
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from viewshift.files import reading
from viewshift.models.external.classifiers.hpgnet_file import CLASSES, FRAMES, needs_import

Weights = Mapping[str, Tensor]

_JOINTS = 25
_REACH = 4  # a convolution in time reads this many frames to either side
_BODIES_AT_ONCE = 8  # more would not fit the processor's cache


def _scale_and_shift(weights: Weights, name: str) -> tuple[Tensor, Tensor]:
    """Give what a batch norm multiplies each channel by, and what it then adds."""
    scale = weights[f"{name}.weight"] / (weights[f"{name}.running_var"] + 1e-5).sqrt()
    return scale, weights[f"{name}.bias"] - weights[f"{name}.running_mean"] * scale


class _TimeConvolution:
    """A filter in time for each channel, a ReLU, and a mixing of the channels."""

    def __init__(self, weights: Weights, name: str, stride: int) -> None:
        self._stride = stride
        scale, self._filter_shift = _scale_and_shift(weights, f"{name}.1")
        self._filters = weights[f"{name}.0.weight"] * scale[:, None, None, None]
        scale, self._mix_shift = _scale_and_shift(weights, f"{name}.4")
        self._mix = weights[f"{name}.3.weight"].flatten(1) * scale[:, None]

    def __call__(self, features: Tensor) -> Tensor:
        filtered = functional.conv2d(
            features.permute(0, 3, 1, 2),
            self._filters,
            self._filter_shift,
            stride=(self._stride, 1),
            padding=(_REACH, 0),
            groups=len(self._filters),
        )
        return functional.linear(filtered.relu_().permute(0, 2, 3, 1), self._mix, self._mix_shift)


class _Block:
    """A graph convolution in which each channel has a graph of its own, then a convolution in time.

    Attributes:
        blank: Its output (1, T, V, C) for a body that is absent throughout.
    """

    def __init__(self, weights: Weights, name: str, stride: int, shortcut: bool, blank_input: Tensor) -> None:
        self._stride = stride
        self._graphs = weights[f"{name}.gcn.dw_gcn_weight"] * weights[f"{name}.gcn.A"]
        scale, self._shift = _scale_and_shift(weights, f"{name}.tcn.conv.0")
        self._mix = weights[f"{name}.gcn.pw_gcn_weight"] * scale
        self._in_time = _TimeConvolution(weights, f"{name}.tcn.conv.2", stride)
        self._shortcut = shortcut
        self._strided_shortcut = None
        if shortcut and stride > 1:
            self._strided_shortcut = _TimeConvolution(weights, f"{name}.residual.0", stride)
        self._blank_input = blank_input
        self.blank = self._whole(blank_input)

    def __call__(self, start: Tensor) -> Tensor:
        """Take the first frames of an input that goes on as an absent body's does, and give the same of the output.

        Most of a padded clip is padding. Output frames that read nothing else are those of `blank`, and are left out.
        """
        reached = (start.shape[1] - 1 + _REACH) // self._stride + 1
        read = (reached - 1) * self._stride + _REACH + 1
        return self._whole(_continued(start, self._blank_input[:, :read]))[:, :reached]

    def _whole(self, features: Tensor) -> Tensor:
        bodies, frames, joints, channels = features.shape
        by_channel = features.reshape(-1, channels).T.contiguous().view(channels, -1, joints)
        gathered = torch.bmm(by_channel, self._graphs).flatten(1)
        mixed = torch.addmm(self._shift, gathered.T, self._mix).relu_()
        output = self._in_time(mixed.view(bodies, frames, -1, len(self._shift)))
        if self._strided_shortcut:
            output += self._strided_shortcut(features)
        elif self._shortcut:
            output += features
        return output.relu_()


def _continued(start: Tensor, blank: Tensor) -> Tensor:
    """Add the frames of `blank` that lie beyond the end of `start`."""
    return torch.cat([start, blank[:, start.shape[1] :].expand(len(start), -1, -1, -1)], 1)


class _Stage:
    """Blocks in a row, each given by its stride and by whether it has a shortcut."""

    def __init__(self, weights: Weights, name: str, blocks: Sequence[tuple[int, bool]], blank_input: Tensor) -> None:
        self._blocks = []
        self.blank = blank_input
        for index, (stride, shortcut) in enumerate(blocks):
            self._blocks.append(_Block(weights, f"{name}.{index}", stride, shortcut, self.blank))
            self.blank = self._blocks[-1].blank

    def __call__(self, start: Tensor) -> Tensor:
        for block in self._blocks:
            start = block(start)
        return start


class _Stream:
    """The layers that one of the two inputs has to itself."""

    def __init__(self, weights: Weights, norm: str, name: str) -> None:
        self._scale, self._shift = (values.view(_JOINTS, 3) for values in _scale_and_shift(weights, norm))
        blocks = [(2, False), (2, True), (2, False), (1, True)]
        self._stage = _Stage(weights, name, blocks, self._shift.expand(1, FRAMES, -1, -1))
        self.blank = self._stage.blank

    def __call__(self, start: Tensor) -> Tensor:
        return self._stage(start * self._scale + self._shift)


class Hpgnet:
    """The network, on the CPU."""

    def __init__(self, weights: Weights) -> None:
        weights = {name.removeprefix("module.").removeprefix("fusion_net."): value for name, value in weights.items()}
        self._places = _Stream(weights, "data_bn", "skeleton_net")
        self._motion = _Stream(weights, "motion_bn", "motion_net")
        joined = torch.cat([self._places.blank, self._motion.blank], -1)
        self._fusion = _Stage(weights, "fusion", [(2, True), (1, True)], joined)
        self._classifier = weights["fcn.weight"].view(len(CLASSES), self._fusion.blank.shape[-1])
        self._class_shift = weights["fcn.bias"]

    @torch.inference_mode()
    def __call__(self, places: np.ndarray, motion: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Give the logits (N, 60) and the encodings (N, 256) of two inputs that are (N, 200, P, 25, 3) each."""
        filled = places.any((3, 4)) | motion.any((3, 4))
        lengths = (filled * np.arange(1, FRAMES + 1)[:, None]).max(1)  # (N, P): from there on, all is padding
        encodings = self._fusion.blank.mean((1, 2)).repeat(*lengths.shape, 1)
        bodies = np.argwhere(lengths)
        bodies = bodies[np.argsort(lengths[lengths > 0], kind="stable")]
        for first in range(0, len(bodies), _BODIES_AT_ONCE):
            clips, people = bodies[first : first + _BODIES_AT_ONCE].T
            frames = lengths[clips, people].max()
            of_places = self._places(torch.from_numpy(places[clips, :frames, people]))
            of_motion = self._motion(torch.from_numpy(motion[clips, :frames, people]))
            fused = self._fusion(torch.cat([of_places, of_motion], -1))
            encodings[clips, people] = _continued(fused, self._fusion.blank).mean((1, 2))
        of_clips = encodings.mean(1)
        return functional.linear(of_clips, self._classifier, self._class_shift).numpy(), of_clips.numpy()


def load_hpgnet(path: Path) -> Hpgnet:
    """Build the network from a checkpoint. No code in the file is run."""
    with reading(path, "a checkpoint of plain tensors"):
        weights = torch.load(io.BytesIO(path.read_bytes()), map_location="cpu", weights_only=True)
    try:
        return Hpgnet({name: value.detach().float() for name, value in weights.items()})
    except (AttributeError, KeyError, RuntimeError):  # tensors of other names or shapes: a changed network
        raise needs_import(path) from None
