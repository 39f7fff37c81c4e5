"""A user's overrides of how files hold their joints. They are saved outside the data folders."""

import json
import os
import re
from collections.abc import Collection
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from platformdirs import user_data_path

from viewshift.data.autodetect.conventions import Convention
from viewshift.data.io.text import read_text
from viewshift.data.own_layouts import read_layout
from viewshift.errors import BadFile, UserError
from viewshift.files import refuse_inside, refuse_newer, typed_path, write_whole
from viewshift.geometry.layouts import LAYOUTS

VERSION = 2  # version 1 lacked `joints_in`, and all about videos
LABEL_SOURCES = ("folder", "name", "none")
VIDEO_POINTS = ("mirrored", "seconds", "estimate")
_POINTS = ("fps", "labels", "joints_in", *VIDEO_POINTS)  # of an override, besides its convention
_MOMENT = r"(?:(\d{1,4}):)?(\d{1,6}(?:\.\d+)?)"  # any minutes, and seconds
_SECONDS = re.compile(rf"{_MOMENT} *- *{_MOMENT}")


@dataclass(frozen=True)
class Override:
    """How to read some files. Whatever is None is taken from the file, or auto-detected.

    Attributes:
        convention: The layout, axes, up axis, handedness and unit.
        fps: Frames a second.
        labels: Where a clip's class comes from: the name of its "folder", the "name" of its file, or "none".
        joints_in: The key or the columns that hold the joints, as `joints_in.py` reads them.
        mirrored: Whether a video is a mirror image, which swaps the left and right of its estimated joints.
        seconds: The part of a video that makes the clip, as "10-25" or "2:10-2:25".
        estimate: Whether to estimate the joints of a data set's videos, in place of any that were measured.
    """

    convention: Convention = field(default_factory=Convention)
    fps: float | None = None
    labels: str | None = None
    joints_in: str | None = None
    mirrored: bool | None = None
    seconds: str | None = None
    estimate: bool | None = None

    def __post_init__(self) -> None:
        if self.fps is not None and not 1 <= self.fps <= 1000:
            raise UserError(f"fps is {self.fps:g}, not between 1 and 1000")
        if self.labels not in (None, *LABEL_SOURCES):
            raise UserError(f"labels is {self.labels!r:.40}, not one of {', '.join(LABEL_SOURCES)}")
        if self.joints_in is not None and not (isinstance(self.joints_in, str) and self.joints_in.strip()):
            raise UserError(f"joints_in is {self.joints_in!r:.40}, not text such as '3-77' or 'poses'")
        if self.seconds is not None and not (self.span and self.span[0] < self.span[1]):
            raise UserError(f"seconds is {self.seconds!r:.40}, not a start and a later end such as '10-25'")
        for name in ("mirrored", "estimate"):
            if getattr(self, name) not in (None, True, False):
                raise UserError(f"{name} is {getattr(self, name)!r:.40}, not True or False")

    @staticmethod
    def of(**fields: Any) -> "Override":
        """Make an override from the fields that `known` gives."""
        points = {name: fields.pop(name, None) for name in _POINTS}
        return Override(Convention(**fields), **points)

    @property
    def span(self) -> tuple[float, float] | None:
        """The start and the end of `seconds`."""
        match = _SECONDS.fullmatch(str(self.seconds))
        if not match:
            return None
        start, stop = (60 * int(match[at] or 0) + float(match[at + 1]) for at in (1, 3))
        return start, stop

    def known(self) -> dict[str, Any]:
        return self.convention.known() | self._points()

    def _points(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in _POINTS if getattr(self, name) is not None}

    def over(self, other: "Override") -> "Override":
        """Take from another override whatever this one leaves open."""
        if self is other or self == _NOTHING:
            return other
        return Override(laid_over(self.convention, other.convention), **other._points() | self._points())

    def describe(self) -> str:
        words = [f"joints in {self.joints_in}" if self.joints_in else "", self.convention.describe()]
        if self.fps:
            words.append(f"{self.fps:g} fps")
        if self.labels:
            words.append(f"labels: {self.labels}")
        if self.estimate is not None:
            words.append("joints estimated from video" if self.estimate else "joints as measured")
        if self.mirrored is not None:
            words.append("mirrored video" if self.mirrored else "video not mirrored")
        if self.seconds:
            words.append(f"seconds {self.seconds}")
        return ", ".join(filter(None, words))


_NOTHING = Override()


def typed(layout: str | os.PathLike[str] | None = None, **fields: Any) -> Override:
    """Make an override of a user's options. The layout is a name, or the path of a layout file."""
    if layout is not None and str(layout).lower() not in LAYOUTS and typed_path(str(layout)).is_file():
        layout = read_layout(typed_path(str(layout))).name
    for name in ("up", "handedness", "unit", "labels"):
        if isinstance(fields.get(name), str):
            fields[name] = fields[name].lower()
    return Override.of(layout=None if layout is None else str(layout), **fields)


def laid_over(first: Convention, second: Convention) -> Convention:
    """Fill one convention from another. An order of joints belongs to its layout, and does not pass to another."""
    behind = second.known()
    if first.layout not in (None, second.layout):
        behind.pop("joint_order", None)
    return Convention(**behind | first.known())


class Overrides:
    """The saved overrides as they are now, all under one that is only being tried."""

    def __init__(self, tried: Override | None = None) -> None:
        self._tried = tried or Override()
        self._inherited: dict[str, Override] = {}
        self._real_paths: dict[str, str] = {}

    @cached_property
    def _saved(self) -> dict[str, Override]:
        return _read()

    def at(self, place: Path) -> Override:
        """Give the override for a folder or a file. One that was saved for a nearer folder comes first."""
        if not self._saved:
            return self._tried
        # A data folder's parts are often links to other disks, so the folders above both ends of a link count.
        as_typed = self._along(os.path.abspath(place))  # noqa: PTH100 (it also removes "..")
        return self._tried.over(as_typed.over(self._along(self._real(str(place.absolute())))))

    def files_in(self, folder: Path) -> set[str]:
        """Name what has an override of its own directly in a folder."""
        real = self._real(str(folder.absolute())) if self._saved else ""
        return {name for parent, name in map(os.path.split, self._saved) if parent == real}

    def _along(self, place: str) -> Override:
        if place not in self._inherited:
            parent = os.path.dirname(place)  # noqa: PTH120
            above = Override() if parent == place else self._along(parent)
            real = self._real(place)
            own = self._saved.get(real if real == place else _key(Path(place)))
            self._inherited[place] = own.over(above) if own else above
        return self._inherited[place]

    def _real(self, place: str) -> str:
        """Resolve the links in an absolute path. Those above are resolved once for thousands of folders."""
        if place not in self._real_paths:
            parent, name = os.path.split(place)
            is_plain = name not in ("", "..") and not os.path.islink(place)  # noqa: PTH114
            real = os.path.join(self._real(parent), name) if is_plain else os.path.realpath(place)  # noqa: PTH118
            self._real_paths[place] = real
        return self._real_paths[place]


def store() -> Path:
    """Find the file that holds all of a user's overrides."""
    return user_data_path("viewshift") / "answers.json"


def save(place: Path, override: Override) -> None:
    """Save an override for a file, or for a folder and all below it. It replaces earlier ones on its points."""
    refuse_inside(store(), (str(place.absolute()),))
    with _locked():
        saved = _read()
        for key in _at_or_below(place, saved):
            saved[key] = override.over(saved[key])
        saved.setdefault(_key(place), override)
        _write(saved)


def forget(place: Path) -> int:
    """Delete the overrides saved for a file, or for a folder and all below it. Returns how many there were."""
    with _locked():
        saved = _read()
        keys = _at_or_below(place, saved)
        if keys:
            _write({key: override for key, override in saved.items() if key not in keys})
        return len(keys)


def withdraw(place: Path, points: Collection[str]) -> None:
    """Take some points, named as in `Override.known`, out of every saved override that reaches a file or folder."""
    with _locked():
        saved = _read()
        for above, override in saved_above(place).items():
            saved[str(above)] = Override.of(**{name: v for name, v in override.known().items() if name not in points})
        _write({key: override for key, override in saved.items() if override.known()})


def saved_above(place: Path) -> dict[Path, Override]:
    """Give the saved overrides that reach a file or folder by their places, the nearest first."""
    saved = _read()
    places = [place.absolute(), *place.absolute().parents, *place.resolve().parents]
    return {Path(key): saved[key] for key in map(_key, places) if key in saved}


def _key(place: Path) -> str:
    """Name a folder by its real path. A file keeps its own name, as it may be a link into a store of contents."""
    return os.path.realpath(place) if place.is_dir() else str(place.parent.resolve() / place.name)


def _at_or_below(place: Path, saved: dict[str, Override]) -> list[str]:
    top = _key(place)
    return [key for key in saved if Path(key).is_relative_to(top)]


def _locked() -> Any:
    from viewshift.locks import locked  # slow to import, and opening data saves nothing

    return locked(store().with_suffix(".lock"), wait=True)


def _read() -> dict[str, Override]:
    path = store()
    if not path.is_file():
        return {}
    try:
        content = json.loads(read_text(path))
        refuse_newer(path, content["version"], VERSION)
        return {place: Override.of(**fields) for place, fields in content["places"].items()}
    except BadFile:
        raise
    except (UserError, ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
        raise BadFile(path, f"damaged ({error}); mend it, or delete it and save your overrides again") from None


def _write(saved: dict[str, Override]) -> None:
    content = {"version": VERSION, "places": {place: override.known() for place, override in saved.items()}}
    write_whole(store(), json.dumps(content, indent=1).encode())
