"""What a model card says of a cross-view network."""

from collections.abc import Sequence
from typing import Literal, get_args

from pydantic import Field

from viewshift.models.spec import Capability, Spec
from viewshift.sceneflow.depth_crop import CropFormat, InputModality

# The parts that a run can leave untrained.
NetworkPart = Literal["cross-view decoder", "reconstruction decoder", "view classifier"]
PARTS: tuple[NetworkPart, ...] = get_args(NetworkPart)


class FlowSpec(Spec):
    """The shape of a cross-view network, and the frames that it looks at. With `classes`, it has a classifier too."""

    kind: Literal["cross-view"] = "cross-view"
    size: Literal[112, 224]  # side of the depth crop, pixels
    width: int = Field(ge=1, le=256)  # channels of the ResNet's first stage
    channels: int = Field(ge=1, le=512)  # the paper's k
    decoder: int = Field(ge=4, le=2048)  # channels of the first deconvolution
    kernel: Literal[1, 3, 5, 7]  # of the ConvLSTM
    window: int = Field(ge=1, le=64)  # frames that the encoder sees at once
    step: int = Field(ge=1, le=30)  # frames between those
    gap: int = Field(ge=1, le=30)  # frames that one flow spans
    change: bool  # the encoder also gets the change of depth across the gap
    guided: bool  # the decoders know the outline of the person, and what moves anywhere at the same height
    input: InputModality = "depth"  # what the encoder sees

    @property
    def planes(self) -> int:
        """The channels of the encoder's input. A flow is a change already."""
        if self.input == "flow":
            return 3
        channels = 3 if self.input == "colour" else 1
        return 2 * channels if self.change else channels

    @property
    def capabilities(self) -> frozenset[Capability]:
        if self.classes:
            return frozenset({"flow", "embed", "classify"})
        return frozenset({"flow", "embed"})

    @property
    def crop_format(self) -> CropFormat:
        return CropFormat(self.size, self.gap, self.input)

    def provenance_remark(self, parts: Sequence[str]) -> str:
        if "cross-view decoder" in parts:
            return "flow untrained"
        if "reconstruction decoder" in parts:
            return "reconstruction untrained"
        return ""
