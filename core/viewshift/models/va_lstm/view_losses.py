"""Our losses on VA-LSTM's virtual camera, which ask for one steady, upright viewpoint. The paper has none of them."""

import torch
from torch import Tensor
from torch.nn.functional import normalize, pad

from viewshift.geometry.layout_record import Layout
from viewshift.models.va_lstm.network import rotation_from, transform
from viewshift.models.va_lstm.settings import VaSettings
from viewshift.training.task import Terms

_OPENING = 3  # frames; later ones would pull the camera along with the action


def weighted_view_losses(settings: VaSettings) -> tuple[str, ...]:
    """Name those of these losses that the settings give a weight."""
    names = ("agreement", "steadiness", "likeness", "facing", "upright")
    return tuple(name for name in names if getattr(settings, name))


def view_losses(
    rotation: Tensor, translation: Tensor, joints: Tensor, present: Tensor, layout: Layout, settings: VaSettings
) -> Terms:
    """Give the losses of a camera, (B, T, 3, 3) and (B, T, 3), on joints (B, T, P, J, 3), each by its weight's name.

    With `agreement`, the second half of the batch must be the first half from other directions.
    """
    moved = transform(rotation, translation, joints, present)
    terms = {"upright": _off_upright(moved, present, layout)} if settings.upright else {}
    if settings.agreement:
        one, other = moved.chunk(2)
        terms["agreement"] = _distance(one, other, present.chunk(2)[0])
    if settings.likeness:
        # Agreement leaves each clip free to have a viewpoint of its own, which sensor error then shifts.
        poses = moved[:, :_OPENING]
        there = present[:, :_OPENING]
        usual = poses.detach().sum((0, 1)) / there.sum((0, 1)).clamp(min=1)[:, None, None]
        terms["likeness"] = _distance(poses, usual, there)
    if settings.facing:
        terms["facing"] = _off_facing(rotation, joints, present)
    if settings.steadiness:
        # Alone, agreement is met by a camera that follows the body and so erases the motion.
        late = transform(rotation[:, :-1], translation[:, :-1], joints[:, 1:], present[:, 1:])
        terms["steadiness"] = _distance(late, moved[:, 1:], present[:, 1:])
    return terms


def _distance(a: Tensor, b: Tensor, present: Tensor) -> Tensor:
    """Give the mean distance in metres between the joints of two versions of a batch."""
    lengths = ((a - b).square().sum(-1) + 1e-6).sqrt().mean(-1)
    return (lengths * present).sum() / present.sum().clamp(min=1)


def _off_upright(joints: Tensor, present: Tensor, layout: Layout) -> Tensor:
    """Measure how far a batch's bodies are, on average, from standing along +Y at the origin.

    One person should face the viewer, and two should stand side by side.
    """
    body = joints[:, :, 0]
    real = present[:, :, :1]
    left, right = layout.pair("shoulder")
    across = body[:, :, right] - body[:, :, left]
    if joints.shape[2] == 2:
        centres = layout.midpoint(joints, layout.centre)
        across = torch.where(present[:, :, 1:], centres[:, :, 1] - centres[:, :, 0], across)
    left_ankle, right_ankle = layout.ankles  # a list as an index would wait for the GPU
    up = layout.midpoint(body, layout.neck) - (body[:, :, left_ankle] + body[:, :, right_ankle]) / 2
    axes = (normalize(torch.stack([across, up]), dim=-1) * real).sum((1, 2)) / real.sum()
    wanted = torch.eye(3, device=joints.device)[:2]
    return (axes - wanted).square().sum() + layout.midpoint(body[:, 0], layout.centre).mean(0).square().sum()


def _off_facing(rotation: Tensor, joints: Tensor, present: Tensor) -> Tensor:
    """Estimate the radians by which the camera must pan for each clip's mean pose so far to fit the batch's best.

    A Kinect turns the shoulders of someone seen from the side towards itself. An outstretched arm it places well.
    """
    with torch.no_grad():  # or the camera would tilt to make the poses fit
        there = present[..., None, None].float()
        middle = joints.mean(3, keepdim=True).mul(there).sum(2, keepdim=True) / there.sum(2, keepdim=True).clamp(min=1)
        so_far = ((joints - middle) * there).cumsum(1) / there.cumsum(1).clamp(min=1)
        x, _, z = transform(rotation, torch.zeros_like(rotation[..., 0]), so_far, present).unbind(-1)
        usual_x = x.sum((0, 1))
        usual_z = z.sum((0, 1))
        pan = torch.atan2((x * usual_z - z * usual_x).sum((2, 3)), (x * usual_x + z * usual_z).sum((2, 3)))
        angles = pad(pan[..., None], (1, 1))  # none about x or z
        wanted = rotation_from(angles) @ rotation
    apart = ((rotation - wanted).square().sum((2, 3)) / 2 + 1e-4).sqrt()
    return (apart * present[..., 0]).sum() / present[..., 0].sum()
