"""The model card: all that is known about a checkpoint, and all that decides how a clip is prepared for it."""

import json
from pathlib import Path
from typing import Annotated, Literal, get_args

from pydantic import BaseModel, ConfigDict, Field, ValidationError
from safetensors import SafetensorError, safe_open

from viewshift.errors import BadFile, first_fault
from viewshift.files import refuse_newer, typed_path
from viewshift.geometry.schemes import Scheme
from viewshift_assets import ROOT

# 2 added `input`, `classes`, `untrained` and `pretraining`. 3 added `split_rule` and shape fingerprints.
VERSION = 3
KEY = "viewshift"
SUFFIX = ".safetensors"
NO_PROTOCOL = "all"  # stands in a card from a user's own loop that does not say how the data was split
FLOW_GAIN = 50  # the cross-view network takes and gives flow as metres times this


class _Section(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class VaSpec(_Section):
    kind: Literal["va-lstm"] = "va-lstm"
    scheme: Scheme
    layout: Literal["ntu25", "kinect20", "openni15"]
    people: int = Field(ge=1, le=2)
    hidden: int = Field(ge=1, le=4096)
    gain: float  # metres are multiplied by this on their way into an LSTM
    classes: tuple[str, ...] = Field(min_length=1)
    frames: int = Field(ge=0, le=1000)  # evenly spaced frames that the scores come from
    stride: int = Field(default=1, ge=1)  # or, if `frames` is 0, one frame in this many
    mirror: bool  # the scores also average the mirrored clip
    swap: bool  # and the two people in the other order


Input = Literal["depth", "colour", "flow"]
Part = Literal["cross-view decoder", "reconstruction decoder", "view classifier"]
PARTS: tuple[Part, ...] = get_args(Part)


class FlowSpec(_Section):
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
    input: Input = "depth"  # what the encoder sees
    classes: tuple[str, ...] = ()  # of the action classifier; empty without one

    @property
    def planes(self) -> int:
        """Channels of the encoder's input. A flow is a change already."""
        return 3 if self.input == "flow" else (3 if self.input == "colour" else 1) * (1 + self.change)


class Training(_Section):
    dataset: str  # DataSet.key
    title: str
    protocol: str
    fold: int
    clips: int
    performers: tuple[int, ...]  # whose clips it was trained on
    rendered: bool
    step: int
    steps: int
    command: str  # repeats the run, given DATA, RUN and any ENCODER
    # Of its skeletons, for `Skeleton.is_among`. Those of cards before version 3 match exact copies only.
    fingerprints: tuple[str, ...] = Field(default=(), repr=False)
    split_rule: int = Field(default=1, ge=1, le=2)  # the `splits.RULE` of its time
    untrained: tuple[Part, ...] = ()  # as after an ablation, or beside a classifier that was trained from scratch
    pretraining: "Training | None" = None  # of the cross-view network that an action classifier started from

    @property
    def data(self) -> str:
        return f"rendered {self.title}" if self.rendered else self.title


class Card(_Section):
    version: int = VERSION
    name: str
    architecture: Annotated[VaSpec | FlowSpec, Field(discriminator="kind")]
    training: Training
    scores: dict[str, float] = {}  # on validation data

    def after(self, **training: object) -> "Card":
        """This card with other facts about its training."""
        return self.model_copy(update={"training": self.training.model_copy(update=training)})

    @property
    def provenance(self) -> str:
        """A few words on what the model has seen, to stand beside its results."""
        training = self.training
        if training.step == 0:
            return "untrained"
        words = f"trained on {training.data}"
        words += f", step {training.step} of {training.steps}" * (training.step < training.steps)
        if training.pretraining and training.pretraining.data != training.data:
            words += f"; flow on {training.pretraining.data}"
        decoders = [part for part in training.untrained if part.endswith("decoder")]
        return words + f"; {'flow' if len(decoders) > 1 else 'reconstruction'} untrained" * bool(decoders)


def bundled() -> dict[str, Path]:
    return {path.stem: path for path in sorted((ROOT / "models").glob(f"*{SUFFIX}"))}


def locate(model: str | Path) -> Path:
    """The checkpoint that a bundled name, a run folder or a file stands for."""
    if isinstance(model, str) and model in bundled():
        return bundled()[model]
    path = typed_path(model)
    if path.is_dir():
        for name in ("best", "last"):
            if (path / f"{name}{SUFFIX}").is_file():
                return path / f"{name}{SUFFIX}"
        raise BadFile(path, "this folder has no checkpoint")
    if not path.exists():
        raise BadFile(path, f"no such file or run folder, and not a bundled model ({', '.join(bundled())})")
    return path


def read_card(path: Path) -> Card:
    try:
        with safe_open(path, "numpy") as file:
            fields = json.loads((file.metadata() or {})[KEY])
        refuse_newer(path, fields["version"], VERSION)
        return Card.model_validate(fields)
    except (SafetensorError, OSError):
        pickled = path.suffix.lower() in (".pt", ".pth", ".ckpt", ".pkl")
        cause = "a pickled checkpoint of another program" if pickled else "cut short, or not a safetensors checkpoint"
        raise BadFile(path, cause) from None
    except ValidationError as error:
        raise BadFile(path, f"bad model card: {first_fault(error)}") from None
    except (KeyError, TypeError, ValueError):
        raise BadFile(path, "a checkpoint of another program: it has no viewshift model card") from None
