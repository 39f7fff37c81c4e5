"""The card of a classifier that another program trained: its classes, and how a clip is prepared for it."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field, field_validator

from viewshift.errors import UserError
from viewshift.geometry.layouts import layout_named

VERSION = 1

# How joints are centred, turned and brought to a fixed length. Each is named after the repository that defines it.
Convention = Literal["hpgnet"]
Stream = Literal["joint", "bone", "joint-motion", "bone-motion"]


class ClassifierCard(BaseModel):
    """All that viewshift knows of such a classifier, apart from its weights.

    Attributes:
        name: What lists and figures call it.
        classes: The name of each of its outputs.
        layout: The name of the joint layout that it takes.
        convention: How a clip is prepared for it.
        stream: Whether it takes joints or bones, and their places or their changes from frame to frame.
        frames: The length of its input.
        people: How many bodies its input has.
        has_encoding: Whether it also gives the vector that its last layer reads.
        dataset: The `DataSet.key` of its training data. Empty if that is not known.
        protocol: The name of the split that it was trained on. Empty if that is not known.
        provenance: A few words on what it has seen, to stand beside its results.
    """

    model_config = ConfigDict(frozen=True, extra="forbid")

    version: int = VERSION
    name: str = Field(min_length=1)
    classes: tuple[str, ...] = Field(min_length=2)
    layout: str
    convention: Convention
    stream: Stream = "joint"
    frames: int = Field(ge=1, le=10_000)
    people: int = Field(ge=1, le=16)
    has_encoding: bool = False
    dataset: str = ""
    protocol: str = ""
    provenance: str

    @field_validator("layout")
    @classmethod
    def _known_layout(cls, name: str) -> str:
        try:
            return layout_named(name).name
        except UserError as error:
            raise ValueError(str(error)) from None
