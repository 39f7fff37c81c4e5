"""The families of models that can be trained here. Reading the registry needs no torch.

To add a family, write a package with a `Family` record, and add its line to `FAMILIES`.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pkgutil import resolve_name
from typing import Any

from viewshift.models.spec import Spec

# The first is the one that a card or a config file means if it names none.
FAMILIES = [
    "viewshift.models.va_lstm.family:FAMILY",
    "viewshift.models.cross_view.family:FAMILY",
    "viewshift.models.body_parts.family:FAMILY",
]


@dataclass(frozen=True)
class Lazy:
    """A class or function that is imported when it is first called, because its module needs torch."""

    path: str  # "package.module:name"

    def __call__(self, *arguments: Any) -> Any:
        return resolve_name(self.path)(*arguments)


@dataclass(frozen=True)
class NamedRow:
    """A row of a comparison that has a name of its own, as the rows of a paper's table have."""

    changes: tuple[str, ...]  # key=value
    encoder_row: str = ""  # the row of an earlier comparison whose runs are this row's encoders


@dataclass(frozen=True)
class Objective:
    """One way to train a family's network. The setting `model` chooses it."""

    title: str  # for the window's list
    settings: type[Any]  # a subclass of `training.settings.Settings`
    task: Lazy  # (settings, TrainingData, progress) -> Task
    takes_pictures: bool = False  # it trains on pictures, recorded or rendered, and not on joints
    named_rows: Mapping[str, NamedRow] = field(default_factory=dict)
    # The protocol that an encoder is trained under, where it is not that of the run that starts from it.
    encoder_protocols: Mapping[str, str] = field(default_factory=dict)
    # (settings, protocol, evaluation) -> the figure that a paper gives for such a run, if any
    published: Callable[[Any, str, Mapping[str, Any]], float | None] | None = None

    @property
    def name(self) -> str:
        """The value of the setting `model`."""
        return self.settings.model_fields["model"].default


@dataclass(frozen=True)
class Family:
    """All that the rest of viewshift knows of one kind of network."""

    spec: type[Spec]
    network: Lazy  # (spec) -> a torch module with `initialise(generator)`, which sets every weight and buffer
    predictor: Lazy  # (network, card) -> a `TrainedModel` with the spec's capabilities
    objectives: tuple[Objective, ...]
    # (model, test clips, progress) -> figures by name, beyond those that `evaluate` gives for its capabilities
    metrics: Lazy | None = None
    spec_defaults: Mapping[str, Any] = field(default_factory=dict)  # what a card given to `save_model` may leave out

    @property
    def kind(self) -> str:
        """The name that cards store."""
        return self.spec.model_fields["kind"].default


def families() -> dict[str, Family]:
    """List the families by the kind that their cards store."""
    records = [resolve_name(path) for path in FAMILIES]
    return {family.kind: family for family in records}


def objectives() -> dict[str, Objective]:
    """List every family's objectives by the value of the setting `model`."""
    return {objective.name: objective for family in families().values() for objective in family.objectives}


def family_of(spec: Spec) -> Family:
    """Find the family that a spec belongs to."""
    return families()[spec.kind]


def objective_of(settings: Any) -> Objective:
    """Find the objective that some settings are for."""
    return objectives()[settings.model]
