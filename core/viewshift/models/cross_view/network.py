"""The cross-view flow network of Li et al. (NeurIPS 2018)."""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.functional import avg_pool2d

from viewshift.clip import VIEWS
from viewshift.models.cross_view.resnet import ResidualBlock, resnet18
from viewshift.models.cross_view.spec import FlowSpec


class ConvLstm(nn.Module):
    """An LSTM over frames whose gates are convolutions, so that its state keeps the layout of the picture."""

    def __init__(self, channels: int, kernel: int) -> None:
        super().__init__()
        self.from_input = nn.Conv2d(channels, 4 * channels, kernel, padding=kernel // 2)
        self.from_hidden = nn.Conv2d(channels, 4 * channels, kernel, padding=kernel // 2, bias=False)

    def forward(self, frames: Tensor) -> Tensor:
        """(B, T, k, h, w) -> the hidden state after each frame, of the same shape."""
        states: list[Tensor] = []
        cell = frames.new_zeros(())
        for gates in self.from_input(frames.flatten(0, 1)).unflatten(0, frames.shape[:2]).unbind(1):
            if states:
                gates = gates + self.from_hidden(states[-1])
            enter, forget, out, candidate = gates.chunk(4, 1)
            cell = forget.sigmoid() * cell + enter.sigmoid() * candidate.tanh()
            states.append(out.sigmoid() * cell.tanh())
        return torch.stack(states, 1)


def deconv(inputs: int, width: int) -> nn.Sequential:
    """Four fractionally strided convolutions: (N, inputs, 7, 7) -> (N, 3, 28, 28)."""
    layers: list[nn.Module] = []
    for outputs, kernel, stride in ((width, 3, 1), (width, 3, 1), (width // 2, 4, 2)):
        layers += [nn.ConvTranspose2d(inputs, outputs, kernel, stride, 1, bias=False)]
        layers += [nn.BatchNorm2d(outputs), nn.ReLU(inplace=True)]
        inputs = outputs
    return nn.Sequential(*layers, nn.ConvTranspose2d(inputs, 3, 4, 2, 1))


class ReverseGradient(torch.autograd.Function):
    """The identity, whose gradient has the opposite sign."""

    @staticmethod
    def forward(ctx: Any, features: Tensor) -> Tensor:
        return features.view_as(features)

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> Tensor:
        return -gradients[0]


def channels_last(pictures: Tensor) -> Tensor:
    """Store pictures with their channels last in memory, the order in which convolutions are fastest."""
    return pictures.contiguous(memory_format=torch.channels_last)


class Encoder(nn.Module):
    """A ResNet on each frame, then a ConvLSTM in each direction of time: the paper's Conv and BiLSTM."""

    def __init__(self, spec: FlowSpec) -> None:
        super().__init__()
        self.spec = spec
        self.conv = resnet18(spec.planes, spec.width, spec.channels, spec.size)
        self.onward = ConvLstm(spec.channels, spec.kernel)
        self.back = ConvLstm(spec.channels, spec.kernel)

    def encode(self, features: Tensor) -> Tensor:
        """Windows of `conv` features (B, T, k, 7, 7) -> encodings (B, T, 2k, 7, 7)."""
        return torch.cat([self.onward(features), self.back(features.flip(1)).flip(1)], 2)


class ActionClassifier(Encoder):
    """An encoder, and one linear layer that scores each frame's encoding for each action."""

    def __init__(self, spec: FlowSpec) -> None:
        super().__init__(spec)
        self.score = nn.Linear(2 * spec.channels * 49, len(spec.classes))

    def forward(self, windows: Tensor) -> Tensor:
        """Pictures (B, T, C, size, size) -> encodings."""
        return self.encode(self.conv(channels_last(windows.flatten(0, 1))).unflatten(0, windows.shape[:2]))

    def logits(self, encodings: Tensor) -> Tensor:
        """(B, T, 2k, 7, 7) -> (B, classes): the mean of the frames' scores."""
        return self.score(encodings.flatten(2)).mean(1)


class CrossView(Encoder):
    """An encoder of one camera's frames, with decoders of that camera's flow and of any other camera's.

    Pictures go in as (N, C, size, size); flows come out as (N, 3, 28, 28), right, down and away.
    """

    def __init__(self, spec: FlowSpec) -> None:
        super().__init__(spec)
        k = spec.channels
        self.anchor = resnet18(1, spec.width, k, spec.size)
        self.cross_decoder = deconv((5 if spec.guided else 3) * k, spec.decoder)
        self.own_decoder = deconv(2 * k, spec.decoder)
        self.view_classifier = nn.Sequential(nn.Linear(2 * k * 49, k), nn.ReLU(), nn.Linear(k, len(VIEWS)))
        self.action = ActionClassifier(spec) if spec.classes else None

    def classifier(self) -> ActionClassifier:
        assert self.action is not None
        return self.action

    @torch.no_grad()
    def initialise(self, generator: torch.Generator) -> None:
        """Draw the weights by the rule of He et al. (2015)."""
        for module in self.modules():
            if isinstance(module, nn.BatchNorm2d):
                module.reset_parameters()
            elif isinstance(module, nn.Conv2d | nn.ConvTranspose2d | nn.Linear):
                nn.init.kaiming_normal_(module.weight, generator=generator)
                if module.bias is not None:
                    module.bias.zero_()

    @torch.no_grad()
    def start_at_zero(self) -> "CrossView":
        """Make the residual blocks the identity and the decoders give zero flow, which speeds up the first steps."""
        blocks = [module.second[1] for module in self.modules() if isinstance(module, ResidualBlock)]
        for layer in (*blocks, self.cross_decoder[-1], self.own_decoder[-1]):
            for parameter in layer.parameters():
                parameter.zero_()
        return self

    def own_flow(self, encodings: Tensor, pictures: Tensor) -> Tensor:
        """The source camera's flow, from the encodings (N, 2k, 7, 7) of its frames and their depth."""
        return self._within(self.own_decoder(encodings), pictures)

    def cross_flow(self, encodings: Tensor, pictures: Tensor, anchors: Tensor | None = None) -> Tensor:
        """Another camera's flow, from the source's encodings and that camera's pictures, or their `anchor` features."""
        parts = [encodings, self.anchor(pictures) if anchors is None else anchors]
        if self.spec.guided:  # a limb is at the same height in every camera, but anywhere across
            parts.append(encodings.sum(3, keepdim=True).expand_as(encodings) / 2)
        return self._within(self.cross_decoder(torch.cat(parts, 1)), pictures)

    def _within(self, flow: Tensor, pictures: Tensor) -> Tensor:
        """Scale each patch's flow by how much of it the person covers, which 7x7 features cannot tell."""
        if not self.spec.guided:
            return flow
        return flow * avg_pool2d((pictures[:, :1] > 0).float(), self.spec.size // flow.shape[-1])

    def view_logits(self, encodings: Tensor) -> Tensor:
        """Score the five views. Their loss teaches the classifier to tell the view, and the encoder to hide it."""
        return self.view_classifier(ReverseGradient.apply(encodings).flatten(1))
