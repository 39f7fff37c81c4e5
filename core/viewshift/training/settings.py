"""The settings that every run has, which a family's settings extend. docs/training.md describes each key."""

from collections.abc import Mapping, Set
from typing import Annotated, ClassVar, Literal, NamedTuple, Self

from pydantic import BaseModel, ConfigDict, Field

from viewshift.data import splits
from viewshift.files import typed_path
from viewshift.models.card import Training, locate, read_card

# 2 added settings, whose defaults are what 1 did. 3 added more, and made `encoder` relative to the file.
# 4 added `walks` and `props`.
VERSION = 4


class Requirement(NamedTuple):
    """What a setting needs of another one in order to have any effect."""

    other: str
    met: bool
    wanted: str  # as in "frames above 0"


class Settings(BaseModel):
    """All that a run is made with, but for its data. A subclass gives `model` as a Literal with a default."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    # The settings that name another model, each with the word that stands for its path in a card's command.
    MODEL_PATHS: ClassVar[Mapping[str, str]] = {"start_from": "MODEL"}
    # The values of the setting `mode`, if there is one. A TOML file may have a [for.MODE] table for each.
    MODES: ClassVar[tuple[str, ...]] = ()

    version: int = Field(VERSION, ge=1, le=VERSION)
    model: str
    name: str = Field("", max_length=200)
    protocol: str = "auto"
    fold: int = Field(1, ge=1)
    split_rule: int = Field(splits.RULE, ge=1, le=splits.RULE)
    validation: float = Field(0.15, ge=0, lt=1)
    seed: int = Field(0, ge=0, lt=2**32)
    device: str = "auto"
    threads: int = Field(0, ge=0, le=1024)
    workers: Annotated[int, Field(ge=0, le=256)] | Literal["auto"] = "auto"
    start_from: str = ""
    epochs: int = Field(100, ge=1)
    steps: int = Field(0, ge=0)
    batch_size: int = Field(32, ge=1)
    lr: float = Field(0.005, gt=0)
    schedule: Literal["constant", "one-cycle", "halve", "plateau"] = "constant"
    halve_every: int = Field(20_000, ge=1)
    patience: int = Field(5, ge=1)
    weight_decay: float = Field(0, ge=0)
    optimiser: Literal["adam", "adamw", "muon"] = "adam"
    clip_norm: float = Field(0, ge=0)
    average: float = Field(0, ge=0, le=1)
    keep: Literal["last", "best"] = "last"
    checks: Annotated[int, Field(ge=1)] | Literal["auto"] = "auto"
    history: float = Field(1000, ge=0)
    mirror: bool = False
    bf16: bool = False

    def requirements(self) -> dict[str, Requirement]:
        """List the settings that depend on another, so that a change which can do nothing gets a warning."""
        return {
            "epochs": Requirement("steps", not self.steps, "steps=0"),
            "halve_every": Requirement("schedule", self.schedule == "halve", "schedule=halve"),
            "patience": Requirement("schedule", self.schedule == "plateau", "schedule=plateau"),
            "schedule": Requirement(
                "validation", self.validation > 0 or self.schedule != "plateau", "validation above 0"
            ),
            "keep": Requirement("validation", self.validation > 0 or self.keep == "last", "validation above 0"),
        }

    def in_effect(self, studio: bool) -> Self:
        """Replace an "auto" by what the data decided. `studio` tells whether the studio renders the examples."""
        return self

    def learning_rate(self, parameter: str) -> float:
        """Give the full learning rate of the network's parameter of that name."""
        return self.lr

    def derived_keys(self) -> frozenset[str]:
        """Name the settings that `completed` takes from another model."""
        return frozenset()

    def completed(self, typed: Set[str], origin: str) -> Self:
        """Fill in the `derived_keys`. Those that were `typed` as changes must agree. `origin` begins a message."""
        return self

    def names_same_model(self, key: str, stored: Self, resumed_from: Training | None) -> bool:
        """Tell whether one of the `MODEL_PATHS` names the model that a stored run began with.

        `resumed_from` is what the run's newest checkpoint says, if it has one.
        """
        place = typed_path(getattr(stored, key))
        if typed_path(getattr(self, key)).resolve() == place.resolve():
            return True
        if key != "start_from" or resumed_from is None or place.exists():
            return False
        return read_card(locate(self.start_from)).training == resumed_from.started_from  # it has been moved

    def table_remarks(self) -> dict[str, str]:
        """Give the words, by setting, that a comparison's row must carry even if the row did not set them."""
        return {}


class RenderedMotionSettings(Settings):
    """The settings of a run that can train on motions which the studio varies and renders."""

    slowest: float = Field(1, gt=0)
    fastest: float = Field(1, gt=0)
    sensor_noise: float = Field(0, ge=0, le=1)
    gestures: float = Field(0, ge=0, le=1)
    jitter: float = Field(0, ge=0, le=1)
    pairs: float = Field(0, ge=0, le=1)
    walks: float = Field(0, ge=0, le=1)
    props: float = Field(0, ge=0, le=1)

    def requirements(self) -> dict[str, Requirement]:
        noisy = Requirement("sensor_noise", self.sensor_noise > 0 or not self.props, "sensor_noise above 0")
        return super().requirements() | {"props": noisy}
