"""What a model card says of a body-parts network."""

from collections.abc import Sequence
from typing import Literal

from pydantic import Field

from viewshift.models.spec import Capability, Spec
from viewshift.sceneflow.depth_crop import CropFormat

SIZE = 112  # the side of the depth crop, in pixels


class BodyPartsSpec(Spec):
    """The shape of a body-parts network, and the frames that it looks at."""

    kind: Literal["body-parts"] = "body-parts"
    classes: tuple[()] = ()  # it has no classifier
    width: int = Field(ge=8, le=1024, multiple_of=8)  # features of a token
    part_blocks: int = Field(ge=1, le=24)  # attention blocks that find the parts
    motion_blocks: int = Field(ge=1, le=24)  # and those that find the motion
    gap: int = Field(ge=1, le=30)  # frames that one flow spans

    @property
    def capabilities(self) -> frozenset[Capability]:
        return frozenset({"flow", "embed"})

    @property
    def crop_format(self) -> CropFormat:
        return CropFormat(SIZE, self.gap, poses=True)

    def provenance_remark(self, parts: Sequence[str]) -> str:
        return "our own design, not the paper's, supervised by synthetic labels"

    @property
    def context(self) -> tuple[int, ...]:
        """The frames that a frame's flow is read from, counted from that frame."""
        return (0, -self.gap, (self.gap + 1) // 2, self.gap, 2 * self.gap)
