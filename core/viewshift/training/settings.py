"""The settings that every run has, which a family's settings extend."""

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

    # Reading any card imports every family's settings, so their validators are built only when they are used.
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)

    # The settings that name another model, each with the word that stands for its path in a card's command.
    MODEL_PATHS: ClassVar[Mapping[str, str]] = {"start_from": "MODEL"}
    # The values of the setting `mode`, if there is one. A TOML file may have a [for.MODE] table for each.
    MODES: ClassVar[tuple[str, ...]] = ()

    version: int = Field(
        VERSION, ge=1, le=VERSION, description="The version of this file's format. A run writes it; you need not."
    )
    model: str = Field(description="The kind of network: va-lstm, cross-view, action or body-parts.")
    name: str = Field(
        "", max_length=200, description="The name in the model's card. By default it is the run folder's."
    )
    protocol: str = Field(
        "auto", description="The split into training and test clips. auto is the data set's usual one."
    )
    fold: int = Field(1, ge=1, description="Which of the protocol's folds to use.")
    split_rule: int = Field(
        splits.RULE,
        ge=1,
        le=splits.RULE,
        description="1 splits as versions 0.1 and 0.2 did, and 2 as 0.3 did. Their runs keep that rule.",
    )
    validation: float = Field(
        0.15,
        ge=0,
        lt=1,
        description="The share of training performers set aside for validation. 0 trains on all of them.",
    )
    seed: int = Field(0, ge=0, lt=2**32, description="Fixes every random draw.")
    device: str = Field("auto", description="auto, cpu, cuda, cuda:N or mps. auto takes a CUDA GPU if there is one.")
    threads: int = Field(0, ge=0, le=1024, description="How many CPU threads the network uses. 0 leaves it to torch.")
    workers: Annotated[int, Field(ge=0, le=256)] | Literal["auto"] = Field(
        "auto",
        description="How many processes load batches, or 0 to load them in the training process. auto gives a GPU one "
        "for every core but one, up to 32, a CPU one for every four cores, and a run of under 30 steps "
        "none.",
    )
    start_from: str = Field(
        "", description="A checkpoint, run folder or bundled model whose weights the run starts from."
    )
    epochs: int = Field(
        100, ge=1, description="Passes over the training clips. Giving it cancels the steps of the preset."
    )
    steps: int = Field(0, ge=0, description="The length of the run in steps. Unless it is 0, it replaces epochs.")
    batch_size: int = Field(32, ge=1, description="Clips in a step, over all processes.")
    lr: float = Field(0.005, gt=0, description="The learning rate.")
    schedule: Literal["constant", "one-cycle", "halve", "plateau"] = Field(
        "constant", description="How the learning rate changes. one-cycle warms up, then follows a cosine."
    )
    halve_every: int = Field(
        20_000, ge=1, description="With schedule=halve, the steps after which the learning rate is halved."
    )
    patience: int = Field(
        5,
        ge=1,
        description="With schedule=plateau, the validations in a row without a new best after which the learning rate "
        "falls to a tenth. The two after a fall do not count.",
    )
    weight_decay: float = Field(0, ge=0, description="How strongly the weights are pulled towards zero.")
    optimiser: Literal["adam", "adamw", "muon"] = Field(
        "adam", description="The optimiser. muon uses Adam for biases and thin layers."
    )
    clip_norm: float = Field(0, ge=0, description="The largest norm of the gradient. 0 does not clip.")
    average: float = Field(
        0, ge=0, le=1, description="Checkpoints hold a running mean of the weights over about this share of the run."
    )
    keep: Literal["last", "best"] = Field(
        "last", description="best also keeps the checkpoint that did best on validation data."
    )
    checks: Annotated[int, Field(ge=1)] | Literal["auto"] = Field(
        "auto",
        description="How many times the run is validated. auto is 20, or as many as take about a quarter of the run's "
        "time. A run on pictures that cannot afford even one validates on fewer clips.",
    )
    history: float = Field(1000, ge=0, description="Megabytes of earlier checkpoints to keep in steps/. 0 keeps none.")
    mirror: bool = Field(
        False,
        description="Mirror half of the examples, unless they are recorded pictures. VA-LSTM's scores then average "
        "both versions.",
    )
    bf16: bool = Field(False, description="Use mixed precision with bfloat16, where the hardware has it.")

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

    slowest: float = Field(1, gt=0, description="The lowest random speed of a rendered motion, as a factor.")
    fastest: float = Field(1, gt=0, description="The highest random speed of a rendered motion, as a factor.")
    sensor_noise: float = Field(
        0,
        ge=0,
        le=1,
        description="The share of windows that look like a Kinect's masked depth: with floor, sometimes a wall, "
        "creases, flickering edges, and either NTU's noise (1.5 to 35 mm) or the first Kinect's steps of "
        "depth.",
    )
    gestures: float = Field(
        0,
        ge=0,
        le=1,
        description="The share of windows in which the body all but stops and the limbs move by themselves.",
    )
    jitter: float = Field(
        0,
        ge=0,
        le=1,
        description="The share of the windows without sensor noise in which joints tremble and limbs jump, as a body "
        "tracker's do.",
    )
    pairs: float = Field(
        0,
        ge=0,
        le=1,
        description="The share of windows in which a second person joins someone who is alone. For a walk it is twice "
        "that.",
    )
    walks: float = Field(
        0,
        ge=0,
        le=1,
        description="The share of windows in which a synthetic walk of up to 1.5 m/s replaces the clip's motion.",
    )
    props: float = Field(
        0,
        ge=0,
        le=1,
        description="The share of the windows with sensor noise that have furniture, and things that are worn or held.",
    )

    def requirements(self) -> dict[str, Requirement]:
        noisy = Requirement("sensor_noise", self.sensor_noise > 0 or not self.props, "sensor_noise above 0")
        return super().requirements() | {"props": noisy}
