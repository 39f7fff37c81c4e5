"""The settings of a VA-LSTM run."""

from typing import Literal

from pydantic import Field

from viewshift.geometry.schemes import Scheme
from viewshift.training.settings import Requirement, Settings


class VaSettings(Settings):
    """The network's size, the sampling of frames, the augmentation, and the weights of the view losses."""

    model: Literal["va-lstm"] = "va-lstm"
    scheme: Scheme = Field(
        "va", description="How the viewpoint is chosen: learned (va, va-trans, va-rota) or by a fixed rule."
    )
    hidden: int = Field(100, ge=1, le=4096, description="Neurons in each LSTM layer.")
    people: int = Field(
        0, ge=0, le=2, description="How many people the network sees: 1, 2, or 0 for as many as the data has."
    )
    gain: float = Field(1, gt=0, description="A factor on the metres that go into an LSTM.")
    recurrent_gain: float = Field(1, gt=0, description="A factor on the LSTMs' initial, orthogonal recurrent weights.")
    dropout: float = Field(0.5, ge=0, lt=1, description="The share of the main network's features that is dropped.")
    view_dropout: float = Field(0, ge=0, lt=1, description="The share of the view branches' features that is dropped.")
    view_noise: float = Field(0, ge=0, description="Metres of noise on each joint that only the view branches see.")
    label_smoothing: float = Field(
        0, ge=0, lt=1, description="The share of each label that is spread over all classes."
    )
    frames: int = Field(
        0, ge=0, le=1000, description="How many frames are sampled from a clip. With 0, clips keep their lengths."
    )
    stride: int = Field(1, ge=1, description="With frames=0, one frame in this many is used.")
    samplings: int = Field(
        1,
        ge=1,
        le=32,
        description="How many samplings of a clip's frames its scores are averaged over, in validation and "
        "afterwards. Each is a little later than the one before.",
    )
    crop: float = Field(0, ge=0, lt=1, description="The largest share of a clip's length that is cut off at random.")
    warp: float = Field(0, ge=0, le=1, description="How uneven a clip's speed may be made. Needs frames above 0.")
    yaw: float = Field(0, ge=0, le=180, description="Random turns of each clip about the vertical, in ± degrees.")
    tilt: float = Field(0, ge=0, le=90, description="Random turns of each clip about the other two axes, in ± degrees.")
    scale: float = Field(0, ge=0, lt=1, description="Random change in the body's size, as a ± share.")
    limbs: float = Field(0, ge=0, lt=1, description="Random change in each bone's length, as a ± share.")
    noise: float = Field(0, ge=0, description="Metres of noise on each joint, new in every frame.")
    offset: float = Field(0, ge=0, description="Metres of error on each joint, lasting the whole clip.")
    swap: bool = Field(False, description="Swap two people at random. Scores then average both orders.")
    mixup: float = Field(
        0, ge=0, description="The parameter of the beta distribution by which clips are blended. Needs frames above 0."
    )
    agreement: float = Field(
        0,
        ge=0,
        description="Weight of the loss that makes two random turns of a clip give one skeleton. Each clip is then in "
        "its batch twice.",
    )
    steadiness: float = Field(
        0,
        ge=0,
        description="Weight of the loss that keeps the camera steady: a frame's joints must land in the same place "
        "under the previous frame's transform. Without it, agreement erases the motion.",
    )
    likeness: float = Field(
        0, ge=0, description="Weight of the loss that keeps a clip's first three frames near the batch's mean pose."
    )
    facing: float = Field(
        0,
        ge=0,
        description="Weight of the loss that pans the camera until the clip's mean pose so far fits the batch's. It "
        "lowers the spread, and makes the camera follow part of a turn of the body.",
    )
    upright: float = Field(
        0,
        ge=0,
        description="Weight of the loss that stands a batch's bodies along +Y at the origin. One person faces the "
        "viewer, and two stand side by side.",
    )

    def requirements(self) -> dict[str, Requirement]:
        sampled = Requirement("frames", self.frames > 0, "frames above 0")
        strided = Requirement("frames", not self.frames or self.stride == 1, "frames=0")
        enough_to_sample = self.frames > 0 or self.samplings <= self.stride
        learns_view = Requirement("scheme", self.scheme.startswith("va"), "a scheme with a learned camera")
        return super().requirements() | {
            "mixup": sampled,
            "warp": sampled,
            "stride": strided,
            "samplings": Requirement("frames", enough_to_sample, "frames above 0, or a stride of at least that"),
            "view_dropout": learns_view,
            "view_noise": learns_view,
        }
