"""The settings of a VA-LSTM run. docs/training.md describes each key."""

from typing import Literal

from pydantic import Field

from viewshift.geometry.schemes import Scheme
from viewshift.training.settings import Requirement, Settings


class VaSettings(Settings):
    """The network's size, the sampling of frames, the augmentation, and the weights of the view losses."""

    model: Literal["va-lstm"] = "va-lstm"
    scheme: Scheme = "va"
    hidden: int = Field(100, ge=1, le=4096)
    people: int = Field(0, ge=0, le=2)
    gain: float = Field(1, gt=0)
    recurrent_gain: float = Field(1, gt=0)
    dropout: float = Field(0.5, ge=0, lt=1)
    view_dropout: float = Field(0, ge=0, lt=1)
    view_noise: float = Field(0, ge=0)
    label_smoothing: float = Field(0, ge=0, lt=1)
    frames: int = Field(0, ge=0, le=1000)
    stride: int = Field(1, ge=1)
    samplings: int = Field(1, ge=1, le=32)
    crop: float = Field(0, ge=0, lt=1)
    warp: float = Field(0, ge=0, le=1)
    yaw: float = Field(0, ge=0, le=180)
    tilt: float = Field(0, ge=0, le=90)
    scale: float = Field(0, ge=0, lt=1)
    limbs: float = Field(0, ge=0, lt=1)
    noise: float = Field(0, ge=0)
    offset: float = Field(0, ge=0)
    swap: bool = False
    mixup: float = Field(0, ge=0)
    agreement: float = Field(0, ge=0)
    steadiness: float = Field(0, ge=0)
    likeness: float = Field(0, ge=0)
    facing: float = Field(0, ge=0)
    upright: float = Field(0, ge=0)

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
