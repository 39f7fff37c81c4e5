"""What a model card says of a VA-LSTM."""

from typing import Literal

from pydantic import Field

from viewshift.geometry.schemes import FIXED, Scheme
from viewshift.models.spec import Capability, LayoutName, Spec


class VaSpec(Spec):
    """The shape of a VA-LSTM, and the frames that its scores come from."""

    kind: Literal["va-lstm"] = "va-lstm"
    scheme: Scheme
    layout: LayoutName
    people: int = Field(ge=1, le=2)
    hidden: int = Field(ge=1, le=4096)
    gain: float  # metres are multiplied by this on their way into an LSTM
    classes: tuple[str, ...] = Field(min_length=1)
    frames: int = Field(ge=0, le=1000)  # evenly spaced frames that the scores come from
    stride: int = Field(default=1, ge=1)  # or, if `frames` is 0, one frame in this many
    samplings: int = Field(default=1, ge=1, le=32)  # choices of those frames that the scores are averaged over
    mirror: bool  # the scores also average the mirrored clip
    swap: bool  # and the two people in the other order

    @property
    def capabilities(self) -> frozenset[Capability]:
        return frozenset({"adapt", "classify", "embed"})

    @property
    def fixed_scheme(self) -> str:
        return self.scheme if self.scheme in FIXED else ""

    def suitability(self, layout: str, people: int) -> int:
        """The number of people counts for more than the layout, which can be converted."""
        rating = 0
        if people == self.people:
            rating += 2
        if layout == self.layout:
            rating += 1
        return rating
