"""The rows of a comparison: what each changes, what it is called, and where its runs are kept."""

import hashlib
import re
from pathlib import Path

from viewshift.data.io.text import split_words
from viewshift.errors import BadFile, UserError
from viewshift.geometry import schemes
from viewshift.training.config import Settings, VaSettings

EVALUATION = "evaluation.json"  # in the folder of a run that is done

# Li et al.'s Table 1, with the changes that each row makes.
ABLATIONS = {"cross-view-only": "reconstruction=0 adversarial=0", "no-adversary": "adversarial=0", "full-method": ""}
# Their Table 2: the classifier's mode, and the row above that its encoder comes from.
RECOGNITION = {
    "scratch": ("scratch", "full-method"),
    "fix": ("fix", "full-method"),
    "fine-tune-cross-view-only": ("fine-tune", "cross-view-only"),
    "fine-tune-no-adversary": ("fine-tune", "no-adversary"),
    "fine-tune": ("fine-tune", "full-method"),
}
# Camera 1, the classifier's test side, has no mate to be judged against, so the encoder has a split of its own.
_ENCODER_PROTOCOL = {"ntu60-xview": "ntu60-xview-8to1"}


def row_changes(row: str) -> list[str]:
    if row in RECOGNITION:
        return [f"mode={RECOGNITION[row][0]}"]
    try:
        return split_words(ABLATIONS.get(row, row))
    except ValueError as error:
        raise UserError(f"--row {row!r}: {error}") from None


def title(row: str, settings: Settings) -> str:
    if scheme := re.fullmatch(r"scheme=(\S+)", row):
        return schemes.title(scheme[1].lower())
    if isinstance(settings, VaSettings) or settings.input == "depth" or "input=" in row:
        return row or "as it is"
    return f"{row or 'as it is'}, {settings.input} input"


def run_folder(comparison: Path, row: str, protocol: str, seed: int, fold: int) -> Path:
    plain = re.sub(r"[^a-z0-9=+.-]+", "_", row.lower()).strip(".")[:80]
    name = (plain or "as-is") if plain == row else f"{plain}-{hashlib.sha256(row.encode()).hexdigest()[:8]}"
    return comparison / "runs" / name / protocol / f"seed{seed}-fold{fold}"


def recognition(encoders: Path) -> list[str]:
    """The rows that the runs in that comparison allow."""
    rows = [row for row, (_, source) in RECOGNITION.items() if (encoders / "runs" / source).is_dir()]
    if not rows:
        raise BadFile(encoders, "holds no comparison that was made with --ablations")
    return rows


def encoder_run(encoders: Path, row: str, protocol: str, seed: int, fold: int) -> Path:
    protocol = _ENCODER_PROTOCOL.get(protocol, protocol)
    folder = run_folder(encoders, RECOGNITION[row][1], protocol, seed, fold)
    if not (folder / EVALUATION).is_file():
        raise BadFile(folder, f"is not a finished run; that comparison needs protocol {protocol} and {seed + 1} seeds")
    return folder
