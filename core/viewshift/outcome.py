"""What the commands that write files for many clips have in common: carrying on, and accounting for every clip."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from viewshift.clip import Clip
from viewshift.data.catalogue import Catalogue, Problem
from viewshift.errors import UserError


@dataclass(repr=False)
class FolderOutcome:
    """The clips that are in a folder now, and all that was left out.

    Attributes:
        written: The names of the clips that were written.
        kept: Those that an earlier run wrote.
        problems: Each clip or file that was left out, with its `clip` and `cause`.
    """

    written: list[str] = field(default_factory=list)
    kept: list[str] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)

    def __repr__(self) -> str:
        return f"<{len(self.written):,} clips written, {len(self.kept):,} kept, {len(self.problems):,} left out>"


def listing_problems(catalogue: Catalogue, only: str | None) -> list[Problem]:
    """Give what listing the data left out: all of it, or what bears the name of the `only` clip that was asked for."""
    if only is None:
        return list(catalogue.problems)
    return [one for one in catalogue.problems if only.lower() in (one.clip.lower(), Path(one.clip).stem.lower())]


def joints_key(clip: Clip) -> str:
    """Hash the clip's joints, wherever its file has been moved. Empty if they cannot be read."""
    try:
        return clip.bodies().fingerprint()
    except UserError:
        return ""


def left_out_count(problems: Sequence[Problem]) -> str:
    """Say how many clips or files were left out."""
    return "1 clip or file was left out" if len(problems) == 1 else f"{len(problems)} clips or files were left out"
