"""What the commands that write files for many clips have in common: carrying on, and accounting for every clip."""

from dataclasses import dataclass, field
from pathlib import Path

from viewshift.clip import Clip
from viewshift.data.catalogue import Catalogue, Problem
from viewshift.errors import UserError


@dataclass
class FolderOutcome:
    """The names of the clips that are in the folder now, and all that was left out."""

    written: list[str] = field(default_factory=list)
    kept: list[str] = field(default_factory=list)  # an earlier run wrote them
    problems: list[Problem] = field(default_factory=list)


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
