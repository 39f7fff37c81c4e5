"""The model card: all that is known about a checkpoint, and all that decides how a clip is prepared for it."""

import json
from collections.abc import Mapping
from pathlib import Path

from pydantic import BaseModel, ConfigDict, Field, SerializeAsAny, ValidationError, field_validator
from safetensors import SafetensorError, safe_open

from viewshift.data import splits
from viewshift.errors import BadFile, first_fault
from viewshift.files import refuse_newer, typed_path
from viewshift.geometry import schemes
from viewshift.models.registry import families
from viewshift.models.spec import Spec
from viewshift_assets import ROOT

# 2 added `input`, `classes`, `untrained` and `pretraining`. 3 added `split_rule`, `started_from` and shape
# fingerprints. 4 added `camera`, and the scheme `torso`.
VERSION = 4
KEY = "viewshift"
SUFFIX = ".safetensors"
NO_PROTOCOL = "all"  # stands in a card from a user's own loop that does not say how the data was split
FLOW_GAIN = 50  # the flow networks take and give flow as metres times this


class _Section(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class CameraTraining(_Section):
    """What taught a virtual camera, besides the loss of recognition."""

    losses: tuple[str, ...]  # on the camera itself, by their settings' names
    random_turns: bool  # of the training clips

    def __str__(self) -> str:
        count = len(self.losses)
        losses = f"and {count} added loss{'es' * (count > 1)}" if count else "alone"
        return f"camera taught by recognition {losses}, {'with' if self.random_turns else 'without'} random turns"


class Training(_Section):
    """What a card says of the data and the run that its weights come from."""

    dataset: str  # DataSet.key
    title: str
    protocol: str
    fold: int
    clips: int
    performers: tuple[int, ...]  # whose clips it was trained on
    rendered: bool
    step: int
    steps: int
    command: str  # repeats the run, given DATA, RUN and any model that it started from
    # Of its skeletons, for `Skeleton.is_among`. Those of cards before version 3 match exact copies only.
    fingerprints: tuple[str, ...] = Field(default=(), repr=False)
    split_rule: int = Field(default=1, ge=1, le=splits.RULE)  # the `splits.RULE` of its time
    untrained: tuple[str, ...] = ()  # parts of the network, by its family's names for them, as after an ablation
    camera: CameraTraining | None = None  # None without a learned camera, or if the card does not say
    pretraining: "Training | None" = None  # of the flow network that an action classifier started from
    started_from: "Training | None" = None  # of the model whose weights the run began with
    not_carried_over: tuple[str, ...] = ()  # what of that model was not used

    @property
    def data(self) -> str:
        """The training data, in a few words."""
        return f"rendered {self.title}" if self.rendered else self.title


class Card(_Section):
    """A checkpoint's name, architecture, training and validation scores."""

    version: int = VERSION
    name: str
    architecture: SerializeAsAny[Spec]
    training: Training
    scores: dict[str, float] = {}  # on validation data

    @field_validator("architecture", mode="before")
    @classmethod
    def _of_its_family(cls, given: object) -> object:
        """Check stored fields against the spec of the family that their `kind` names."""
        if not isinstance(given, Mapping):
            return given
        known = families()
        kind = given.get("kind")
        if not isinstance(kind, str) or kind not in known:
            raise ValueError(f"kind is {kind!r}, but must be {' or '.join(known)}")
        return known[kind].spec.model_validate(given)

    def after(self, **training: object) -> "Card":
        """Copy this card with other facts about its training."""
        return self.model_copy(update={"training": self.training.model_copy(update=training)})

    @property
    def provenance(self) -> str:
        """A few words on what the model has seen, to stand beside its results."""
        training = self.training
        if training.step == 0 and not training.started_from:
            return "untrained"
        words = f"trained on {training.data}"
        if training.step < training.steps:
            words += f", step {training.step} of {training.steps}"
        if training.started_from and training.started_from.data != training.data:
            words += f"; started from a model of {training.started_from.data}"
        if training.pretraining and training.pretraining.data != training.data:
            words += f"; flow on {training.pretraining.data}"
        if training.camera:
            words += f"; {training.camera}"
        if scheme := self.architecture.fixed_scheme:
            words += f"; its viewpoint is the fixed rule {schemes.title(scheme)}"
        if remark := self.architecture.provenance_remark(training.untrained):
            words += f"; {remark}"
        return words


def bundled() -> dict[str, Path]:
    """List the checkpoints that ship with viewshift, by name."""
    return {path.stem: path for path in sorted((ROOT / "models").glob(f"*{SUFFIX}"), key=lambda path: path.stem)}


def locate(model: str | Path) -> Path:
    """Find the checkpoint that a bundled name, a run folder or a file stands for."""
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
    """Read a checkpoint's card, and none of its weights."""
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
