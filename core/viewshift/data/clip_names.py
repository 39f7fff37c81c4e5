"""Clip names, which end up as the names of output files, and the side of a split that a name tells."""

import re
from collections.abc import Iterable

_DEVICES = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\..*)?", re.IGNORECASE)
FILE_ENDING = re.compile(r"\.(skeleton|npy|json|txt|csv|avi|mp4)$", re.IGNORECASE)  # that a stored name may have
PART = re.compile(r"(?<![a-z])(train|training|val|valid|validation|eval|test|testing)(?![a-z])", re.IGNORECASE)


def part_in(text: str) -> str | None:
    """The side of a split that a file name or key names: "train", or "test", which takes in validation."""
    sides = {"train" if word.lower().startswith("train") else "test" for word in PART.findall(text)}
    return sides.pop() if len(sides) == 1 else None


def safe_name(text: str) -> str:
    """`text` as a file name that is valid on any system and stays in its folder."""
    name = re.sub(r"[^\w.-]+", "_", text).encode()[:120].decode(errors="ignore").strip("._-") or "clip"
    return f"clip_{name}" if _DEVICES.fullmatch(name) else name


class Names:
    """A source of unique names, which hands out each once, whatever its case, and numbers the repeats."""

    def __init__(self, taken: Iterable[str] = ()) -> None:
        self._count = {name.lower(): 1 for name in taken}

    def fresh(self, wanted: str) -> str:
        name = wanted
        while name.lower() in self._count:
            self._count[wanted.lower()] += 1
            name = f"{wanted}-{self._count[wanted.lower()]}"
        self._count[name.lower()] = 1
        return name
