"""The body-parts network.

From one frame it tells which joints each patch of depth belongs to. From the frames about it, it reads how each patch
moves. The joints' velocities are then the least-squares answer to both, and any camera's flow is those velocities,
turned into its axes and spread over its own patches. Velocities here are metres per frame times FLOW_GAIN.

The 21 joints are NTU's, with hand tips and thumbs counted as hands. Motion is read from two frames before and one, two
and four after, in pixels and with a weight for how sure it is. A learned prior holds a bone's ends together, so a
hidden joint follows its neighbours. People are told apart by clustering each patch's guess at its person's centre.
Furniture, floor, walls and anyone outside the source's picture get no motion, and a bone's roll is unknown. A clip's
encoding is how much each joint moves each way, in the body's own axes.
"""

from typing import Any, NamedTuple

import torch
from torch import Tensor, nn

from viewshift.geometry.layouts import NTU25
from viewshift.models.body_parts.layers import Gated, Mixer, TokenStage, in_rows, nearness_bias, normalised
from viewshift.models.body_parts.patches import SAMPLE_PLACES
from viewshift.models.body_parts.spec import BodyPartsSpec
from viewshift.models.card import FLOW_GAIN
from viewshift.studio.mannequin import PART_JOINTS

_BONES = [(parent, child) for parent, child in NTU25.bones if child < PART_JOINTS]
_OCTAVES = 4  # of the sines that describe a position; the longest has a period of 2.5 m
_POSITION = 3 + 6 * _OCTAVES
_SAME_SURFACE = 0.06  # metres: a smaller change of a pixel's depth is a surface that moves, a larger one an edge


class PartGuesses(NamedTuple):
    """What the network sees in single frames, for each of N patches."""

    logits: Tensor  # (N, 22) of the joints' shares, and last that of what is no body, such as the floor
    to_centre: Tensor  # (N, 3) metres from the patch to the centre of its person
    across: Tensor  # (N, 3) the direction from that person's left to their right
    upward: Tensor  # (N, 3) the direction from their ankles to their neck
    patch_features: Tensor
    token_features: Tensor
    bias: Tensor

    @property
    def shares(self) -> Tensor:
        """The (N, 21) share of each joint in a patch's depth. They add up to 1 where all of it is a body."""
        return self.logits.softmax(-1)[:, :PART_JOINTS]


class MotionGuess(NamedTuple):
    """How the source camera's people move."""

    joint_velocities: Tensor  # (F, P, 21, 3)
    flow: Tensor  # (N, 3) the mean over each patch, its background counted as zero


class BodyPartsNetwork(nn.Module):
    """Takes `Patches` of tensors. `parts` serves every camera, and `motion` only the source."""

    def __init__(self, spec: BodyPartsSpec) -> None:
        super().__init__()
        self.spec = spec
        width, narrow, samples = spec.width, 2 * spec.width // 3, len(SAMPLE_PLACES)
        self.shape_in = nn.Linear(2 * samples + _POSITION + 3, narrow)
        self.shape_mixer = Mixer(narrow, narrow)
        self.position_in = nn.Linear(_POSITION, width)
        self.part_stage = TokenStage(narrow, width, spec.part_blocks)
        self.part_mixer = Mixer(narrow, width)
        self.part_out = nn.Linear(narrow, PART_JOINTS + 1 + 9)

        self.change_in = Gated(2 * samples * len(spec.context), width)
        self.patches_across = nn.Linear(narrow, width)
        self.tokens_across = nn.Linear(width, width)
        self.change_mixer = Mixer(width, width)
        self.motion_stage = TokenStage(width, width, spec.motion_blocks)
        self.motion_mixer = Mixer(width, width)
        self.motion_out = nn.Linear(width, 7)
        # The logarithms of how firmly a bone's ends are held together, and of how firmly a joint is held still.
        self.stiffness = nn.Parameter(torch.empty(len(_BONES)))
        self.damping = nn.Parameter(torch.empty(PART_JOINTS))
        self.bone_ends: Tensor  # (bones, 21): -1 at the parent and 1 at the child
        self.register_buffer("bone_ends", torch.empty(len(_BONES), PART_JOINTS))

    @torch.no_grad()
    def initialise(self, generator: torch.Generator) -> None:
        """Draw the weights, so that each residual layer starts near the identity and the flow near zero."""
        for name, module in self.named_modules():
            if isinstance(module, nn.Linear):
                gain = 0.1 if name.endswith(("outward", "_out", "_across")) else 1.0
                module.weight.normal_(0, gain / module.in_features**0.5, generator=generator)
                module.bias.zero_()
        self.stiffness.fill_(-2.5)
        self.damping.fill_(-4)
        self.bone_ends.zero_()
        for bone, (parent, child) in enumerate(_BONES):
            self.bone_ends[bone, parent] = -1
            self.bone_ends[bone, child] = 1

    def parts(self, patches: Any) -> PartGuesses:
        """Find the body parts. This looks at the first frame of each context alone, so it knows nothing of motion."""
        slope = patches.point[:, :2] / patches.point[:, 2:]
        scale = FLOW_GAIN * patches.pixel_size[:, None] - 1
        features = self.shape_in(torch.cat([_shape(patches), _position(patches.centred), 3 * slope, 2 * scale], 1))
        bias = nearness_bias(patches.token_point, patches.token_slot, patches.token_filled)
        tokens = self.position_in(_position(patches.token_point))
        layout = patches.quarter, patches.token_slot, patches.token_filled, bias
        features, tokens = self.part_stage(self.shape_mixer(features), tokens, *layout)
        features = normalised(self.part_mixer(features))
        logits, to_centre, across, upward = self.part_out(features).float().split([PART_JOINTS + 1, 3, 3, 3], 1)
        return PartGuesses(3 * logits, 0.3 * to_centre, across, upward, features, normalised(tokens), bias)

    def motion(self, patches: Any, parts: PartGuesses, people: Tensor) -> MotionGuess:
        """Read the motion. `people` (N, P) is each person's share of a patch."""
        features = self.change_in(torch.cat([_shape(patches), _changes(patches.samples)], 1))
        features = self.change_mixer(features + self.patches_across(parts.patch_features))
        layout = patches.quarter, patches.token_slot, patches.token_filled, parts.bias
        features, _ = self.motion_stage(features, self.tokens_across(parts.token_features), *layout)
        in_picture, away, trust, blend = self.motion_out(self.motion_mixer(features)).float().split([2, 1, 3, 1], 1)

        with torch.autocast(features.device.type, enabled=False):
            # The network reads pixels. The lens turns them into metres, at any distance and anywhere in the picture.
            slope = patches.point[:, :2] / patches.point[:, 2:]
            velocity = torch.cat([in_picture * FLOW_GAIN * patches.pixel_size[:, None] + slope * away, away], 1)
            shares = parts.shares
            body = shares.sum(1, keepdim=True)
            weights = (3 * torch.tanh(trust / 3)).exp() * patches.coverage[:, None]
            joints = self._joint_velocities(patches, shares, people, body * velocity, weights)
            direct = patches.coverage[:, None] * body * velocity
            return MotionGuess(joints, torch.lerp(direct, spread(patches, shares, people, joints), blend.sigmoid()))

    def _joint_velocities(self, patches: Any, shares: Tensor, people: Tensor, flow: Tensor, weights: Tensor) -> Tensor:
        """Solve shares x velocities = flow for each frame, person and axis. A hidden joint follows its neighbours."""
        by_person = (people[:, :, None] * weights[:, None]).flatten(1)
        packed = in_rows(torch.cat([shares, flow, by_person], 1), patches.slot, patches.filled)
        shares, flow, by_person = packed.split([PART_JOINTS, 3, by_person.shape[1]], 2)
        weighted = (by_person[..., None] * shares[:, :, None]).flatten(2)  # (F, most, P * 3 * 21)
        moments = weighted.mT @ torch.cat([shares, flow], 2)
        normal, targets = moments.unflatten(1, (-1, 3, PART_JOINTS)).split([PART_JOINTS, 3], -1)
        targets = targets.diagonal(dim1=2, dim2=4).transpose(2, 3)  # each axis has its own weights
        prior = self.bone_ends.T @ (self.stiffness.exp()[:, None] * self.bone_ends) + (self.damping.exp() + 1e-3).diag()
        # `solve` would wait for the device, to check for a singular matrix, which the prior rules out.
        return torch.linalg.solve_ex(normal + prior, targets[..., None]).result[..., 0].mT


def spread(patches: Any, shares: Tensor, people: Tensor, joint_velocities: Tensor) -> Tensor:
    """Give the (N, 3) flow of the patches whose joints move at (F, P, 21, 3), in the same camera's axes."""
    weights = in_rows((people[:, :, None] * shares[:, None]).flatten(1), patches.slot, patches.filled)
    flow = (weights @ joint_velocities.flatten(1, 2)).flatten(0, 1).index_select(0, patches.slot)
    return flow * patches.coverage[:, None]


def _position(points: Tensor) -> Tensor:
    """Describe (N, 3) metres by themselves and by sines and cosines of them."""
    angles = torch.cat([points * (2.5 * 2**octave) for octave in range(_OCTAVES)], 1)
    return torch.cat([3 * points, angles.sin(), angles.cos()], 1)


def _shape(patches: Any) -> Tensor:
    """Describe each patch's surroundings: where there is depth, and how far it is from the patch's own."""
    depth = patches.samples[:, 0]
    seen = depth.sign()
    return torch.cat([seen - 0.5, (depth - patches.point[:, 2:]).mul_(8).tanh_().mul_(seen).mul_(2)], 1)


def _changes(samples: Tensor) -> Tensor:
    """Describe how each other frame differs from the first, at the scale of an edge and at that of a surface."""
    nearer = (samples[:, :1] - samples[:, 1:]).flatten(1)
    # A pixel without depth counts as far away, though its 0 makes it the nearest.
    one_missing = (samples[:, :1].sign() - samples[:, 1:].sign()).flatten(1)
    coarse = torch.addcmul((6 * nearer).tanh_(), one_missing, one_missing.new_full((), -2.5))
    fine = (50 * nearer).tanh_().mul_(nearer.abs_().lt_(_SAME_SURFACE))
    return torch.cat([coarse, fine], 1).mul_(2)
