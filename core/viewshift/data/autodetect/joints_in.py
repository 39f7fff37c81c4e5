"""A user's override of where a file has its joints: under a key, or in some of its columns."""

import re
from collections.abc import Iterable, Sequence
from fnmatch import fnmatchcase
from pathlib import Path

from viewshift.data.io.arrays import Unrelated

_RANGE = re.compile(r"(?P<first>\d{1,6})(?:\s*(?P<dash>-)\s*(?P<last>\d{1,6})?)?(?:\s*/\s*(?P<every>[1-9]\d{0,5}))?")


class Unlocated(Unrelated):
    """A file that may hold joints, if the user says where."""


def are_columns(text: str) -> bool:
    return all(_RANGE.fullmatch(part.strip()) for part in text.split(","))


def columns_in(path: Path, text: str, numbers: Sequence[int], headings: Sequence[str] = ()) -> list[int]:
    """Find the places of the columns that some text names, among those with these numbers and headings.

    Commas part its items. Each is a number, a range such as "3-77" or "3-", a range that comes again every so many
    columns such as "3-5/7", or a heading, in which "*" stands for any text.
    """
    places = []
    for item in map(str.strip, text.split(",")):
        if match := _RANGE.fullmatch(item):
            first = int(match["first"])
            last = int(match["last"] or (numbers[-1] if match["dash"] else first))
            every = int(match["every"] or numbers[-1] + 1)
            found = [
                place
                for place, number in enumerate(numbers)
                if number >= first and (number - first) % every <= last - first
                if last + (number - first) // every * every <= numbers[-1]
            ]
        else:
            pattern = item.lower().replace("[", "[[]")
            found = [place for place, heading in enumerate(headings) if fnmatchcase(heading.lower(), pattern)]
        if not found or (match and not first):
            has = f"its columns are {numbers[0]} to {numbers[-1]}{_such_as(headings)}"
            raise Unlocated(path, f"has no columns {item!r:.40}, which --joints-in names; {has}")
        places += found
    return list(dict.fromkeys(places))


def key_in(path: Path, text: str, keys: Sequence[str]) -> str:
    """Find the key that some text names, in any case. Keys inside others are written as "frames/pose", or as "pose"."""
    wanted = text.strip("/").lower()
    found = [key for key in keys if key.lower() == wanted] or [
        key for key in keys if key.lower().endswith(f"/{wanted}")
    ]
    if text in keys or len(found) == 1:
        return text if text in keys else found[0]
    count = "several keys" if found else "no key"
    raise Unlocated(
        path, f"has {count} {text!r:.40}, which --joints-in names; it has {listed(found or keys) or 'none'}"
    )


def listed(keys: Iterable[str]) -> str:
    return " ".join(", ".join(keys).split())[:200]


def _such_as(headings: Sequence[str]) -> str:
    return f", named {listed(headings[:6])}, ..." if any(headings) else ""
