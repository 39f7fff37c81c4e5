"""The card of a classifier that another program trained: its classes, and how a clip is prepared for it."""

from collections import Counter
from typing import Literal, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator, model_validator

from viewshift.data.formats.ntu import NTU
from viewshift.data.formats.nucla import NUCLA
from viewshift.errors import UserError, first_fault
from viewshift.geometry.layouts import layout_named

VERSION = 1
DATA_SETS = {dataset.key: dataset for dataset in (NTU, NUCLA)}  # those that a card can name

# How joints are centred, turned and brought to a fixed length. Each is named after the repository that defines it.
Convention = Literal["st-gcn", "2s-agcn", "ctr-gcn", "ctr-gcn-120", "ctr-gcn-ucla", "hpgnet", "pyskl", "sgn"]
Stream = Literal["joint", "bone", "joint-motion", "bone-motion"]
CROPPING = ("ctr-gcn", "ctr-gcn-120")

# For each joint, the one that its bone starts from. These repositories agree on them, and `Layout.bones` differs.
BONE_STARTS = {
    "ntu25": (1, 20, 20, 2, 20, 4, 5, 6, 20, 8, 9, 10, 0, 12, 13, 14, 0, 16, 17, 18, 20, 22, 7, 24, 11),
    "kinect20": (1, 2, 2, 2, 2, 4, 5, 6, 2, 8, 9, 10, 0, 12, 13, 14, 0, 16, 17, 18),
}


class ClassifierCard(BaseModel):
    """All that viewshift knows of such a classifier, apart from its weights.

    Attributes:
        name: What lists and figures call it.
        classes: The name of each of its outputs.
        layout: The name of the joint layout that it takes.
        joints: The joints of that layout that it takes, in its order. Empty if it takes them all.
        convention: How a clip is prepared for it.
        stream: Whether it takes joints or bones, and their places or their changes from frame to frame.
        frames: The length of its input.
        crop: The share of a clip, about its middle, that CTR-GCN's conventions for NTU keep.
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
    joints: tuple[int, ...] = ()
    convention: Convention
    stream: Stream = "joint"
    frames: int = Field(ge=1, le=10_000)
    crop: float = Field(default=1, gt=0, le=1)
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

    @field_validator("classes")
    @classmethod
    def _distinct_classes(cls, classes: tuple[str, ...]) -> tuple[str, ...]:
        name, count = Counter(classes).most_common(1)[0]
        if count > 1:
            raise ValueError(f"{name!r} is listed {count} times")
        return classes

    @model_validator(mode="after")
    def _parts_agree(self) -> Self:
        if self.dataset and self.dataset not in DATA_SETS:
            raise ValueError(f"the data set is {self.dataset!r}, but must be {' or '.join(DATA_SETS)}")
        count = len(layout_named(self.layout).joints)
        if not all(0 <= joint < count for joint in self.joints):
            raise ValueError(f"the joints of {self.layout} are numbered from 0 to {count - 1}")
        if self.takes_bones and (self.joints or self.layout not in BONE_STARTS):
            raise ValueError(f"the bone streams are known only for all the joints of {' and '.join(BONE_STARTS)}")
        if self.convention == "hpgnet" and self.stream != "joint":
            raise ValueError("the hpgnet convention has only the joint stream")
        if self.convention == "sgn" and self.people != 1:
            raise ValueError("the sgn convention has one body in each frame of its input, so people must be 1")
        if self.crop != 1 and self.convention not in CROPPING:
            raise ValueError(f"only the conventions {' and '.join(CROPPING)} crop a clip")
        return self

    @property
    def is_of_ntu(self) -> bool:
        """Whether it was trained on NTU, so that the rate and the distance of its training clips are known."""
        return self.dataset == NTU.key

    @property
    def takes_bones(self) -> bool:
        return self.stream in ("bone", "bone-motion")

    @property
    def takes_motion(self) -> bool:
        return self.stream in ("joint-motion", "bone-motion")

    @property
    def input_shapes(self) -> list[tuple[int, ...]]:
        """The frames, people, joints and coordinates of each of its inputs. Only HPGNet has two."""
        shape = (self.frames, self.people, len(self.joints or layout_named(self.layout).joints), 3)
        return [shape, shape] if self.convention == "hpgnet" else [shape]


def card_fault(error: ValidationError) -> str:
    """Say in one line what is wrong with a card. A fault between fields has no field's name before it."""
    return first_fault(error).removeprefix(": ")
