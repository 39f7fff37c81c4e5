"""Changes to the training code, which no setting shows. Work that is carried on across one says so."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Revision:
    """One change to the code that makes the same settings train differently."""

    number: int  # versions 0.1 and 0.2 are revision 1
    studio_only: bool  # whether it touches only runs whose examples the studio renders
    change: str


REVISIONS = (
    Revision(2, True, "version 0.3 changed the motions that the studio renders for training"),
    Revision(3, True, "version 0.4 changed the rooms and the sensors that the studio renders for training"),
)
NEWEST = REVISIONS[-1].number


def notes(since: int, studio: bool, work: str) -> list[str]:
    """Write a sentence for each change after revision `since` that touches the earlier work that `work` names."""
    changes = [one.change for one in REVISIONS if one.number > since and (studio or not one.studio_only)]
    return [f"{work} were trained differently from later ones: {change}." for change in changes]
