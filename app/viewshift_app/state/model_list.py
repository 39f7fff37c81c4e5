"""The models and runs that the window lists."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from platformdirs import user_data_path

from viewshift.errors import UserError
from viewshift.files import typed_path
from viewshift.geometry.schemes import FIXED
from viewshift.models.card import bundled, locate
from viewshift.models.external import ExternalModel, Kind, result_files
from viewshift.models.references import AUTO, describe
from viewshift.session_file import GUEST
from viewshift.training.run_folder import RunFolder

if TYPE_CHECKING:
    from viewshift.models.references import ModelReference


def runs_folder() -> Path:
    return user_data_path("viewshift") / "runs"


def is_run(path: Path) -> bool:
    return (path / "config.toml").is_file() and (path / "metrics.jsonl").is_file()


@dataclass(frozen=True)
class Entry:
    choice: "ModelReference"
    kind: Kind
    name: str
    stored: bool = False  # results, which fit their own clips only
    run: Path | None = None

    @staticmethod
    def of(choice: "ModelReference") -> "Entry":
        """Reads the head of its file, and raises if that is no model."""
        kind, name, card = describe(choice)
        if not isinstance(choice, str) or choice in (AUTO, *FIXED, *bundled()):
            return Entry(choice, kind, name, isinstance(choice, ExternalModel) and choice.stored)
        path = (locate(choice) if card else typed_path(choice)).absolute()
        if (run := next(filter(is_run, path.parents[:2]), None)) and card and path.parent == run:
            path = RunFolder(run).checkpoints().get(card.training.step, path)  # which training will not write over
        return Entry(str(path), kind, name, bool(result_files(choice)), run)


class ModelList:
    def __init__(self) -> None:
        self.opened: dict[str, Entry] = {}  # by key: its path, unless a script gave it
        self.runs: list[Path] = []  # opened or trained, the newest first
        self._known: dict[str, Entry] = {}
        self._newest: dict[Path | None, str] = {}  # by run: the key that is listed only because it is the newest

    def add(self, entry: Entry) -> str:
        """Returns its key."""
        key = entry.choice if isinstance(entry.choice, str) else f"{GUEST}{entry.name} {len(self.opened) + 1}"
        if key not in bundled():
            self.opened[key] = entry
        if self._newest.get(entry.run) == key:  # the user has opened it, so it stays
            del self._newest[entry.run]
        if entry.run:
            self.add_run(entry.run)
        return key

    def add_newest(self, entry: Entry) -> str:
        """List a run's newest checkpoint in place of the one that was its newest before. Returns its key."""
        if before := self._newest.pop(entry.run, None):
            del self.opened[before]
        if (key := str(entry.choice)) not in self.opened:
            self._newest[entry.run] = key
        self.opened[key] = entry
        return key

    def add_run(self, folder: Path) -> None:
        self.runs = list(dict.fromkeys([folder.absolute(), *self.runs]))

    def entry(self, key: str) -> Entry:
        if key not in self.opened and key not in self._known:
            try:
                self._known[key] = Entry.of(key)
            except UserError:  # the panels that use it say why
                return Entry(key, "view", Path(key).name)
        return self.opened.get(key) or self._known[key]

    def listed(self, kind: Kind, current: str) -> list[tuple[str, str]]:
        """The name and key of each model of one kind."""
        keys = [key for key in (AUTO, *bundled(), *self.opened, *FIXED) if self.entry(key).kind == kind]
        keys = list(dict.fromkeys([*keys, current]))
        names = [self.entry(key).name for key in keys]
        return [
            (f"{name} ({names[: at + 1].count(name)})" if name in names[:at] else name, key)
            for at, (name, key) in enumerate(zip(names, keys, strict=True))
        ]
