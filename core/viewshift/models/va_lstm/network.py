"""The view adaptive network of Zhang et al. (ICCV 2017)."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn

from viewshift.geometry.layouts import layout_named
from viewshift.models.devices import full_precision_lstms
from viewshift.models.va_lstm.spec import VaSpec
from viewshift.models.va_lstm.weight_mapping import mapped_weights


def rotation_from(angles: Tensor) -> Tensor:
    """(..., 3) radians -> (..., 3, 3): Rx(α) Ry(β) Rz(γ), each turning the axes anticlockwise."""
    ca, cb, cg = angles.cos().unbind(-1)
    sa, sb, sg = angles.sin().unbind(-1)
    rows = [
        *(cb * cg, cb * sg, -sb),
        *(sa * sb * cg - ca * sg, sa * sb * sg + ca * cg, sa * cb),
        *(ca * sb * cg + sa * sg, ca * sb * sg - sa * cg, ca * cb),
    ]
    return torch.stack(rows, -1).unflatten(-1, (3, 3))


def transform(rotation: Tensor, translation: Tensor, joints: Tensor, present: Tensor) -> Tensor:
    """R (v - d) for joints (B, T, P, J, 3). People who are not `present` (B, T, P) stay zero."""
    moved = (joints.flatten(2, 3) - translation[:, :, None]) @ rotation.transpose(-1, -2)
    return moved.view(joints.shape) * present[..., None, None]


@dataclass(frozen=True)
class Dropout:
    """Dropout with its own generator, as torch's is shared with whatever else runs in the process."""

    share: float = 0
    generator: torch.Generator | None = None

    def __call__(self, features: Tensor) -> Tensor:
        if not self.share:
            return features
        draws = torch.rand(features.shape, generator=self.generator, device=features.device)
        return features * (draws >= self.share) / (1 - self.share)


NO_DROPOUT = Dropout()


def _run_lstm(lstm: nn.Module, frames: Tensor) -> Tensor:
    with full_precision_lstms():
        return lstm(frames)[0]


class Branch(nn.Module):
    """One half of the view adaptation subnetwork: an LSTM and a layer that gives three numbers a frame."""

    def __init__(self, inputs: int, hidden: int) -> None:
        super().__init__()
        self.lstm = nn.LSTM(inputs, hidden, batch_first=True)
        self.out = nn.Linear(hidden, 3)

    def forward(self, frames: Tensor, dropout: Dropout = NO_DROPOUT) -> Tensor:
        return self.out(dropout(_run_lstm(self.lstm, frames)))


class VaLstm(nn.Module):
    """Two view branches that place a virtual camera, and the main network that classifies what that camera sees.

    Every LSTM runs forward only, so padding after a clip's last frame cannot reach its result.
    """

    def __init__(self, spec: VaSpec) -> None:
        super().__init__()
        self.spec = spec
        inputs = spec.people * len(layout_named(spec.layout).joints) * 3
        self.rotate = Branch(inputs, spec.hidden) if spec.scheme in ("va", "va-rota") else None
        self.translate = Branch(inputs, spec.hidden) if spec.scheme in ("va", "va-trans") else None
        sizes = (inputs, spec.hidden, spec.hidden)
        self.main = nn.ModuleList(nn.LSTM(size, spec.hidden, batch_first=True) for size in sizes)
        self.classify = nn.Linear(spec.hidden, len(spec.classes))

    @torch.no_grad()
    def initialise(self, generator: torch.Generator) -> None:
        """Draw the weights as Keras does, which the paper used. The virtual camera starts out as the real one."""
        for parameter in self.parameters():
            parameter.zero_()
        for lstm in (module for module in self.modules() if isinstance(module, nn.LSTM)):
            weights = dict(lstm.named_parameters())
            nn.init.xavier_uniform_(weights["weight_ih_l0"], generator=generator)
            nn.init.orthogonal_(weights["weight_hh_l0"], generator=generator)
            weights["bias_ih_l0"].chunk(4)[1].fill_(1)
        nn.init.xavier_uniform_(self.classify.weight, generator=generator)

    @torch.no_grad()
    def scale_recurrent_weights(self, gain: float) -> None:
        """Multiply the weights by which each LSTM reads its own last output."""
        for name, weights in self.named_parameters():
            if name.endswith("weight_hh_l0"):
                weights.mul_(gain)

    def weights_from(self, other: "VaLstm") -> tuple[dict[str, Tensor], list[str]]:
        """Give another VA-LSTM's weights for this one's joints, people and classes, and say what has no counterpart."""
        return mapped_weights(other.state_dict(), other.spec, self.state_dict(), self.spec)

    def viewpoint(self, joints: Tensor, dropout: Dropout = NO_DROPOUT) -> tuple[Tensor, Tensor]:
        """Centred joints (B, T, P, J, 3) -> rotation (B, T, 3, 3) and translation (B, T, 3) in metres."""
        frames = joints.flatten(2) * self.spec.gain
        still = frames.new_zeros(*frames.shape[:2], 3)
        angles = self.rotate(frames, dropout) if self.rotate else still
        translation = self.translate(frames, dropout) if self.translate else still
        return rotation_from(angles), translation

    def logits(self, joints: Tensor, real: Tensor, dropout: Dropout = NO_DROPOUT) -> Tensor:
        """Transformed joints (B, T, P, J, 3) -> (B, classes) logits, averaged over the `real` (B, T) frames."""
        return self.classify(self.encode(joints, real, dropout))

    def encode(self, joints: Tensor, real: Tensor, dropout: Dropout = NO_DROPOUT) -> Tensor:
        """Transformed joints (B, T, P, J, 3) -> (B, hidden), averaged over the `real` (B, T) frames."""
        features = joints.flatten(2) * self.spec.gain
        if torch.is_autocast_enabled("cpu"):  # which leaves an LSTM's input as it finds it
            features = features.bfloat16()
        for lstm in self.main:
            features = dropout(_run_lstm(lstm, features))
        weights = real / real.sum(1, keepdim=True)
        return (features * weights[..., None]).sum(1)

    def adapted(self, joints: Tensor, present: Tensor) -> Tensor:
        """The joints as the virtual camera sees them."""
        return transform(*self.viewpoint(joints), joints, present) if self.rotate or self.translate else joints

    def forward(self, joints: Tensor, present: Tensor) -> Tensor:
        return self.logits(self.adapted(joints, present), present[..., 0])
