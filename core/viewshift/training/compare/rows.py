"""The rows of a comparison: what each changes, what it is called, and where its runs are kept."""

import hashlib
import re
from pathlib import Path

from viewshift.data.io.text import split_words
from viewshift.errors import BadFile, UserError
from viewshift.geometry import schemes
from viewshift.models.registry import Objective
from viewshift.training.config import parse_changes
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
