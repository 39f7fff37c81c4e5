"""The part of a model card that describes the network. Each family has a subclass of its own."""

from collections.abc import Sequence
from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel, ConfigDict

from viewshift.errors import UserError
from viewshift.geometry.layouts import layout_named
from viewshift.sceneflow.depth_crop import CropFormat

# Each stands for a protocol in `models.protocols`.
Capability = Literal["adapt", "classify", "embed", "flow"]


def _known_layout(name: str) -> str:
    try:
        return layout_named(name).name
    except UserError as error:
        raise ValueError(str(error)) from None


LayoutName = Annotated[str, AfterValidator(_known_layout)]


class Spec(BaseModel):
    """The shape of a network and how a clip is prepared for it. It tells what a model can do without loading torch."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    kind: str  # the family's name. A subclass gives it as a Literal with a default
    classes: tuple[str, ...] = ()  # empty without a classifier

    @property
    def capabilities(self) -> frozenset[Capability]:
        """The protocols that a trained model of this spec implements."""
        raise NotImplementedError

    @property
    def crop_format(self) -> CropFormat | None:
        """The pictures that the model takes, or None if it takes skeletons."""
        return None

    @property
    def fixed_scheme(self) -> str:
        """The rule that chooses its viewpoint in place of a learned camera, if one does."""
        return ""

    def suitability(self, layout: str, people: int) -> int:
        """Rate how well the model suits a skeleton of that layout and that many people. More is better."""
        return 0

    def provenance_remark(self, parts: Sequence[str]) -> str:
        """Say in a few words what else a reader of its results must know, given its untrained parts."""
        return ""
