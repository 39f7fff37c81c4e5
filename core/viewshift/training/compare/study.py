"""A comparison's rows and runs. Each run has a folder of its own, so the whole resumes where it was interrupted."""

import hashlib
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product
from pathlib import Path

from viewshift.data import splits
from viewshift.data.catalogue import Catalogue
from viewshift.data.io.text import split_words
from viewshift.errors import BadFile, UserError
from viewshift.geometry import schemes
from viewshift.models.card import Training
from viewshift.models.registry import Objective
from viewshift.training.config import own_settings, parse_changes, preset_objective
from viewshift.training.resuming import as_begun, settings_of
from viewshift.training.run import Run
from viewshift.training.run_folder import RunFolder
from viewshift.training.settings import Settings

EVALUATION = "evaluation.json"  # in the folder of a run that is done


def row_changes(row: str, objective: Objective) -> list[str]:
    """Give the `key=value` changes of a row: one that the objective has a name for, or the changes written out."""
    if row in objective.named_rows:
        return list(objective.named_rows[row].changes)
    try:
        return split_words(row)
    except ValueError as error:
        raise UserError(f"--row {row!r}: {error}") from None


def title(row: str, settings: Settings, objective: Objective) -> str:
    """Give a row's name in the table."""
    changed = parse_changes(row_changes(row, objective))
    if changed.keys() == {"scheme"}:
        return schemes.title(settings.model_dump()["scheme"])
    remarks = [words for key, words in settings.table_remarks().items() if key not in changed]
    return ", ".join([row or "as it is", *remarks])


def run_folder(comparison: Path, row: str, protocol: str, seed: int, fold: int) -> Path:
    """Give the folder of one run. A row whose text does not suit a file name gets a hash in it."""
    name = re.sub(r"[^a-z0-9=+.-]+", "_", row.lower()).strip(".")[:80]
    if name != row:
        name += f"-{hashlib.sha256(row.encode()).hexdigest()[:8]}"
    return comparison / "runs" / (name or "as-is") / protocol / f"seed{seed}-fold{fold}"


def ablations(objective: Objective) -> list[str]:
    """List the objective's named rows that need no encoder."""
    rows = [name for name, row in objective.named_rows.items() if not row.encoder_row]
    if not rows:
        raise UserError(f"--ablations: model {objective.name} has none; give the rows with --row")
    return rows


def on_encoders(objective: Objective, encoders: Path) -> list[str]:
    """List the objective's named rows that can start from the runs of the comparison in that folder."""
    sources = {name: row.encoder_row for name, row in objective.named_rows.items() if row.encoder_row}
    if not sources:
        raise UserError(f"--encoders: model {objective.name} takes no encoder")
    rows = [name for name, source in sources.items() if (encoders / "runs" / source).is_dir()]
    if not rows:
        raise BadFile(encoders, "holds no comparison that was made with --ablations")
    return rows


def encoder_run(objective: Objective, encoders: Path, row: str, protocol: str, seed: int, fold: int) -> Path:
    """Find the finished run in the comparison `encoders` that one run of a named row starts from."""
    protocol = objective.encoder_protocols.get(protocol, protocol)
    folder = run_folder(encoders, objective.named_rows[row].encoder_row, protocol, seed, fold)
    if not (folder / EVALUATION).is_file():
        raise BadFile(folder, f"is not a finished run; that comparison needs protocol {protocol} and {seed + 1} seeds")
    return folder


@dataclass(frozen=True)
class PlannedRow:
    """One row under one protocol, with its runs."""

    row: str
    protocol: str
    settings: Settings
    runs: tuple[tuple[Run, ...], ...]  # by seed, then fold
    notes: Sequence[str]  # on the settings that these runs keep from the comparison's earlier ones


@dataclass(frozen=True)
class Study:
    """A request for a comparison: a preset, the rows that vary it, and the seeds and folds to run each over."""

    preset: str
    data: tuple[str, ...]
    out: Path
    rows: Sequence[str]  # each is key=value changes with spaces between; "" is the preset as it is
    changes: Sequence[str] = ()  # for every row
    protocols: Sequence[str] = ()
    seeds: int = 3
    folds: Sequence[int] = ()  # all, if none is named
    encoders: Path | None = None  # the comparison whose runs are the encoders of named rows

    @cached_property
    def objective(self) -> Objective:
        """What the preset trains. It gives some rows their names."""
        return preset_objective(self.preset, self.changes)

    def cells(self, catalogue: Catalogue) -> list[PlannedRow]:
        """Plan every run, with its settings checked: a mistake in the last row should not wait for hours to show."""
        cells = [self._cell(row, name, catalogue) for row, name in product(self.rows, self.protocols or [""])]
        if len({cell.settings.model for cell in cells}) > 1:
            raise UserError("the rows of one table must train the same model")
        return list({(cell.row, cell.protocol): cell for cell in cells}.values())

    def first_training(self) -> Training | None:
        """Give what the card of the first stored run says of its training, if the comparison has such a run."""
        stored = (RunFolder(config.parent).training() for config in sorted(self.out.glob("runs/*/*/*/config.toml")))
        return next(filter(None, stored), None)

    def _cell(self, row: str, protocol_name: str, catalogue: Catalogue) -> PlannedRow:
        key = catalogue.dataset.key
        changes = [*self.changes, *row_changes(row, self.objective)]
        typed = parse_changes(changes).keys()
        if fixed := typed & {"seed", "fold"}:
            raise UserError(f"a comparison sets {fixed.pop()} itself; use --seeds and --fold")
        if protocol_name and "protocol" in typed:
            raise UserError("the protocol is given both as a setting and by --protocol; leave one out")
        if self._takes_encoder(row) and "encoder" in typed:
            raise UserError("the encoder is given both as a setting and by --encoders; leave one out")
        protocol = splits.protocol_named(
            protocol_name or own_settings(self.preset, changes, key).protocol, catalogue.clips
        )
        changes.append(f"protocol={protocol.name}")
        folds = sorted(set(self.folds)) or range(1, protocol.folds + 1)
        for fold in folds:
            if not all(splits.split(catalogue.clips, protocol, fold)):
                raise UserError(f"{catalogue.title}: one side of {protocol.name}, fold {fold}, has no clips")

        first = self._run(row, changes, protocol.name, 0, folds[0])
        as_it_began, notes = as_begun(first, self._earlier(first.out.parent), key)
        kept = as_it_began.kept
        runs = tuple(
            tuple(replace(self._run(row, [*kept, *changes], protocol.name, seed, fold), kept=kept) for fold in folds)
            for seed in range(self.seeds)
        )
        return PlannedRow(row, protocol.name, settings_of(as_it_began, key), runs, notes)

    def _takes_encoder(self, row: str) -> bool:
        named = self.objective.named_rows.get(row)
        return bool(self.encoders and named and named.encoder_row)

    def _earlier(self, own: Path) -> list[RunFolder]:
        """List the first stored run of each row and protocol, with that in the folder `own` last."""
        first: dict[Path, RunFolder] = {}
        for config in sorted(self.out.glob("runs/*/*/*/config.toml")):
            first.setdefault(config.parent.parent, RunFolder(config.parent))
        return [first[cell] for cell in sorted(first, key=lambda cell: cell == own)]

    def _run(self, row: str, changes: Sequence[str], protocol: str, seed: int, fold: int) -> Run:
        changes = (*changes, f"seed={seed}", f"fold={fold}")
        if self.encoders and self._takes_encoder(row):
            changes = (*changes, f"encoder={encoder_run(self.objective, self.encoders, row, protocol, seed, fold)}")
        return Run(self.preset, self.data, run_folder(self.out, row, protocol, seed, fold), changes, resume=True)
