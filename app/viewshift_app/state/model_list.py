"""The models and runs that the window lists."""

from collections import Counter
from dataclasses import dataclass, replace
from pathlib import Path

from platformdirs import user_data_path

from viewshift.clip import Clip
from viewshift.data.catalogue import Catalogue
from viewshift.errors import UserError
from viewshift.files import typed_path
from viewshift.geometry.schemes import FIXED
from viewshift.models import spelling
from viewshift.models.behind_camera import BehindCamera
from viewshift.models.card import Card, bundled, locate
from viewshift.models.external.python_files import NotRun
from viewshift.models.labels import same_data
from viewshift.models.references import AUTO, ModelCategory, ModelReference, describe, loaded
from viewshift.models.spec import Capability
from viewshift.session_file import FROM_SCRIPT
from viewshift.training.run_folder import RunFolder
from viewshift.workspaces.query import OpenedModel, Request
from viewshift.workspaces.view_state import MODEL_ROLES, ModelRole, ViewState


def runs_folder() -> Path:
    """Give the folder in which the window's runs are kept, unless the user chooses another."""
    return user_data_path("viewshift") / "runs"


def is_run(path: Path) -> bool:
    """Tell whether a folder holds a training run."""
    return RunFolder(path).exists()


@dataclass(frozen=True)
class ModelEntry:
    """A model as the window lists it. Its weights are not loaded."""

    reference: ModelReference
    category: ModelCategory
    name: str
    stored: bool = False  # results, which fit their own clips only
    run: Path | None = None
    capabilities: frozenset[Capability] = frozenset({"adapt", "classify"})  # assumed while it cannot be opened
    pair: tuple[str, str] | None = None  # the keys of its classifier and its camera
    untrained: str = ""  # says so of all of it, or of a part whose results are shown
    card: Card | None = None
    waits: bool = False  # for the user to agree to running its Python file

    @property
    def role(self) -> ModelRole:
        """The field of the view state that shows this model."""
        return "flow_model" if self.category == "flow" else "view_model"

    @property
    def role_when_compared(self) -> ModelRole:
        """The field of the view state that makes this model B in Compare."""
        return "other_flow_model" if self.category == "flow" else "other_view_model"

    def caution(self, clip: Clip | None) -> str:
        """Say in a few words that it is untrained, or was trained on other data than the clip's. Else give ""."""
        if self.untrained or not (self.card and clip):
            return self.untrained
        if self.card.training.rendered:
            return "" if clip.rendered else "trained on synthetic data"
        return "" if same_data(self.card, clip) else f"trained on {self.card.training.title}"

    @staticmethod
    def of(reference: ModelReference) -> "ModelEntry":
        """Describe a model from the head of its file. Raises a UserError if that is no model. Runs no user's code."""
        try:
            described = describe(reference)
        except NotRun:
            assert isinstance(reference, str)
            name = spelling.BEHIND.join(Path(part).name for part in spelling.parts(reference))
            return ModelEntry(spelling.moved(reference, _absolute), "view", name, waits=True)
        card = described.card
        entry = ModelEntry(reference, described.category, described.name, described.stored, card=card)
        entry = replace(entry, capabilities=described.capabilities)
        if not isinstance(reference, str) or reference == AUTO or spelling.is_built_in(reference):
            return entry
        if pair := spelling.split_pair(reference):
            classifier, camera = map(ModelEntry.of, pair)
            camera_name = describe(pair[1]).model_name if pair[1] in FIXED else camera.name  # short enough for a box
            name = spelling.joined(classifier.name, camera_name)
            keys = (str(classifier.reference), str(camera.reference))
            return replace(entry, reference=spelling.joined(*keys), name=name, pair=keys)
        path = (locate(reference) if card else typed_path(reference)).absolute()
        run = next(filter(is_run, path.parents[:2]), None)
        if run and card and path.parent == run:
            path = RunFolder(run).checkpoints().get(card.training.step, path)  # which training will not write over
        return replace(entry, reference=str(path), run=run, untrained=_untrained(card) if card else "")

    def behind(self, camera: "ModelEntry", keys: tuple[str, str]) -> "ModelEntry":
        """Describe this classifier behind a camera. `keys` are those of both. It may load them, so use a worker."""
        if isinstance(self.reference, str) and isinstance(camera.reference, str):
            return ModelEntry.of(spelling.joined(self.reference, camera.reference))
        return replace(ModelEntry.of(BehindCamera.of(loaded(self.reference), loaded(camera.reference))), pair=keys)


def _untrained(card: Card) -> str:
    training = card.training
    if training.step == 0 and not training.started_from:
        return "untrained"
    return card.architecture.provenance_remark(training.untrained) if training.untrained else ""


def _absolute(path: str) -> str:
    return str(typed_path(path).absolute())


class ModelList:
    """The models and runs that the user has opened or trained. The view state names a model by its key here."""

    def __init__(self) -> None:
        self.opened: dict[str, ModelEntry] = {}  # by key: its path, unless a script gave it
        self.runs: list[Path] = []  # opened or trained, the newest first
        self._known: dict[str, ModelEntry] = {}
        self._newest: dict[Path | None, str] = {}  # by run: the key that is listed only because it is the newest

    def add(self, entry: ModelEntry) -> str:
        """List a model, and give its key."""
        key = (
            entry.reference if isinstance(entry.reference, str) else f"{FROM_SCRIPT}{entry.name} {len(self.opened) + 1}"
        )
        if key not in bundled():
            self.opened[key] = entry
        if self._newest.get(entry.run) == key:  # the user has opened it, so it stays
            del self._newest[entry.run]
        if entry.run:
            self.add_run(entry.run)
        return key

    def add_newest(self, entry: ModelEntry) -> str:
        """List a run's newest checkpoint in place of the one that was its newest before. Returns its key."""
        if before := self._newest.pop(entry.run, None):
            del self.opened[before]
        key = str(entry.reference)
        if key not in self.opened:
            self._newest[entry.run] = key
        self.opened[key] = entry
        return key

    def add_run(self, folder: Path) -> None:
        """Put a run first in the list of runs."""
        self.runs = list(dict.fromkeys([folder.absolute(), *self.runs]))

    def entry(self, key: str) -> ModelEntry:
        """Describe the model with that key, even one that is not listed or cannot be opened."""
        if key not in self.opened and key not in self._known:
            try:
                entry = ModelEntry.of(key)
            except UserError:  # the panels that use it say why
                return ModelEntry(key, "view", Path(key).name)
            if entry.waits:
                return entry
            self._known[key] = entry
        return self.opened.get(key) or self._known[key]

    def request(self, catalogue: Catalogue, clip: Clip, view_state: ViewState) -> Request:
        """Make the request for a clip and a view state, with the models that are listed now."""
        shown = {role: self.entry(view_state.model_key(role)) for role in MODEL_ROLES}
        of_runs = {view_state.model_key(role): entry for role, entry in shown.items() if entry.run}
        view_models = tuple(
            OpenedModel(key, entry.name) for key, entry in (self.opened | of_runs).items() if entry.category == "view"
        )
        references = {key: entry.reference for key, entry in self.opened.items()}
        capabilities = {role: entry.capabilities for role, entry in shown.items()}
        return Request(catalogue, clip, view_state, references, view_models, capabilities)

    def cameras(self) -> list[tuple[str, str]]:
        """Give the name and key of each model that can be put in front of a classifier."""
        entries = [(name, key, self.entry(key)) for name, key in self.listed("view", AUTO) if key != AUTO]
        return [
            (name, key) for name, key, one in entries if "adapt" in one.capabilities and not (one.pair or one.waits)
        ]

    def listed(self, category: ModelCategory, current: str) -> list[tuple[str, str]]:
        """Give the name and key of each model of one category, and of `current`. Names that repeat are numbered."""
        keys = [key for key in (AUTO, *bundled(), *self.opened, *FIXED) if self.entry(key).category == category]
        keys = list(dict.fromkeys([*keys, current]))
        listed = []
        uses = Counter[str]()
        for key in keys:
            name = self.entry(key).name
            uses[name] += 1
            listed.append((name if uses[name] == 1 else f"{name} ({uses[name]})", key))
        return listed
