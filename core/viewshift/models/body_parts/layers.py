"""The layers of the body-parts network, which work on the patches and tokens that have depth."""

import torch
from torch import Tensor, nn
from torch.nn.functional import rms_norm, scaled_dot_product_attention, silu

HEADS = 4
_REACH = (0.15, 0.3, 0.6, 3.0)  # metres about a token that each head attends to, before it has learned otherwise


def in_rows(values: Tensor, slot: Tensor, filled: Tensor) -> Tensor:
    """Lay out (N, C) values as (F, most, C), one row for each frame, with zeros in the empty slots."""
    rows = values.new_zeros(filled.numel(), values.shape[1])
    return rows.index_copy_(0, slot, values).unflatten(0, filled.shape)


def normalised(features: Tensor) -> Tensor:
    """Scale each row to a root mean square of 1."""
    return rms_norm(features, features.shape[-1:], eps=1e-5)


def nearness_bias(points: Tensor, slot: Tensor, filled: Tensor) -> Tensor:
    """Give the (F, heads, most, most) bias that makes tokens attend to those near them, and to no empty slot."""
    rows = in_rows(points, slot, filled)
    distance = torch.cdist(rows, rows) + 1e4 * ~filled[:, None]
    return torch.stack([distance * (-1 / reach) for reach in _REACH], 1)


class Gated(nn.Module):
    """A linear layer times the SiLU of another. Such products are what reading motion from pictures needs."""

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        self.both = nn.Linear(inputs, 2 * outputs)

    def forward(self, features: Tensor) -> Tensor:
        gate, value = self.both(features).chunk(2, -1)
        return silu(gate) * value


class Mixer(nn.Module):
    """A residual layer that mixes the features of each patch or token by itself."""

    def __init__(self, width: int, hidden: int) -> None:
        super().__init__()
        self.inward = Gated(width, hidden)
        self.outward = nn.Linear(hidden, width)

    def forward(self, features: Tensor) -> Tensor:
        return features + self.outward(self.inward(normalised(features)))


class AttentionBlock(nn.Module):
    """Self-attention among the tokens of each frame, then a mixer."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.inward = nn.Linear(width, 3 * width)
        self.outward = nn.Linear(width, width)
        self.mixer = Mixer(width, 3 * width // 2)

    def forward(self, tokens: Tensor, slot: Tensor, filled: Tensor, bias: Tensor) -> Tensor:
        rows = in_rows(self.inward(normalised(tokens)), slot, filled)
        queries, keys, values = rows.unflatten(2, (3, HEADS, -1)).permute(2, 0, 3, 1, 4)
        attended = scaled_dot_product_attention(queries, keys, values, bias.to(queries.dtype))
        attended = attended.transpose(1, 2).flatten(2).flatten(0, 1).index_select(0, slot)
        return self.mixer(tokens + self.outward(attended))


class TokenStage(nn.Module):
    """Merges each four patches into a token, lets the tokens attend to each other, and hands the result back."""

    def __init__(self, patch_width: int, width: int, blocks: int) -> None:
        super().__init__()
        self.merge = nn.Linear(4 * patch_width, width)
        self.blocks = nn.ModuleList(AttentionBlock(width) for _ in range(blocks))
        self.split = nn.Linear(width, 4 * patch_width)

    def forward(
        self, patches: Tensor, tokens: Tensor, quarter: Tensor, slot: Tensor, filled: Tensor, bias: Tensor
    ) -> tuple[Tensor, Tensor]:
        """Add to the patches' features (N, patch_width) and the tokens' (K, width), and return both."""
        width = patches.shape[1]
        quarters = patches.new_zeros(4 * len(tokens), width).index_copy_(0, quarter, patches)
        tokens = tokens + self.merge(quarters.view(len(tokens), 4 * width))
        for block in self.blocks:
            tokens = block(tokens, slot, filled, bias)
        handed_back = self.split(normalised(tokens)).view(4 * len(tokens), width).index_select(0, quarter)
        return patches + handed_back, tokens
