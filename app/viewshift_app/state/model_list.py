"""The models and runs that the window lists."""

from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from platformdirs import user_data_path

from viewshift.errors import UserError
from viewshift.files import typed_path
from viewshift.geometry.schemes import FIXED
from viewshift.models.card import bundled, locate
from viewshift.models.external import result_files
from viewshift.models.references import AUTO, ModelCategory, ModelReference, describe
from viewshift.session_file import FROM_SCRIPT
from viewshift.training.run_folder import RunFolder
from viewshift.workspaces.view_state import ModelRole


def runs_folder() -> Path:
    """Give the folder in which the window's runs are kept, unless the user chooses another."""
    return user_data_path("viewshift") / "runs"


def is_run(path: Path) -> bool:
    """Tell whether a folder holds a training run."""
    return (path / "config.toml").is_file() and (path / "metrics.jsonl").is_file()


@dataclass(frozen=True)
class ModelEntry:
    """A model as the window lists it. Its weights are not loaded."""

    reference: ModelReference
    category: ModelCategory
    name: str
    stored: bool = False  # results, which fit their own clips only
    run: Path | None = None

    @property
    def role(self) -> ModelRole:
        """The field of the view state that shows this model."""
        return "flow_model" if self.category == "flow" else "view_model"

    @property
    def role_when_compared(self) -> ModelRole:
        """The field of the view state that makes this model B in Compare."""
        return "other_flow_model" if self.category == "flow" else "other_view_model"

    @staticmethod
    def of(reference: ModelReference) -> "ModelEntry":
        """Describe a model from the head of its file. Raises a UserError if that is no model."""
        described = describe(reference)
        category = described.category
        name = described.name
        card = described.card
        if not isinstance(reference, str) or reference in (AUTO, *FIXED, *bundled()):
            return ModelEntry(reference, category, name, not isinstance(reference, str) and reference.stored)
        path = (locate(reference) if card else typed_path(reference)).absolute()
        run = next(filter(is_run, path.parents[:2]), None)
        if run and card and path.parent == run:
            path = RunFolder(run).checkpoints().get(card.training.step, path)  # which training will not write over
        return ModelEntry(str(path), category, name, bool(result_files(reference)), run)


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
                self._known[key] = ModelEntry.of(key)
            except UserError:  # the panels that use it say why
                return ModelEntry(key, "view", Path(key).name)
        return self.opened.get(key) or self._known[key]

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
