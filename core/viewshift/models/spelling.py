"""How a model is named in a command, in the window's state and in a session. Nothing here opens or runs one.

A name is a fixed scheme, a bundled model, a path, FILE.py:NAME, or two of those as CLASSIFIER@CAMERA.
"""

import os
from collections.abc import Callable

from viewshift.files import typed_path
from viewshift.geometry.schemes import FIXED
from viewshift.models.card import bundled
from viewshift.models.external.python_files import CodeName, code_name

BEHIND = "@"


def is_built_in(name: str) -> bool:
    """Tell whether a name is that of a fixed scheme or a bundled model."""
    return name in FIXED or name in bundled()


def joined(classifier: str, camera: str) -> str:
    """Name a classifier behind a camera."""
    return f"{classifier}{BEHIND}{camera}"


def split_pair(name: str, move: Callable[[str], str] = str) -> tuple[str, str] | None:
    """Give the classifier and the camera that a name joins, or None if it is one model's.

    A path may hold an @ of its own. So a name that exists is never split, and any other is split where both sides
    exist, or else where one does. `move` gives another place at which a path may be.
    """

    def exists(part: str) -> bool:
        code = code_name(part)
        path = str(code.path) if code else part
        return is_built_in(part) or any(os.path.exists(typed_path(one)) for one in (path, move(path)))  # noqa: PTH110

    splits = [(name[:at], name[at + 1 :]) for at in range(1, len(name) - 1) if name[at] == BEHIND]
    if not splits or exists(name):
        return None
    for found in (all, any):
        for pair in reversed(splits):
            if found(map(exists, pair)):
                return pair
    return None


def parts(name: str) -> list[str]:
    """List the single models in a name: itself, or those of a pair."""
    pair = split_pair(name)
    return [*parts(pair[0]), *parts(pair[1])] if pair else [name]


def code_names(name: str) -> list[CodeName]:
    """List the models in a name that are in Python files."""
    return [code for code in map(code_name, parts(name)) if code]


def moved(name: str, move: Callable[[str], str]) -> str:
    """Apply `move` to every path in a name."""
    if is_built_in(name):
        return name
    if pair := split_pair(name, move):
        return joined(moved(pair[0], move), moved(pair[1], move))
    if code := code_name(name):
        return f"{move(name.removesuffix(f':{code.name}'))}:{code.name}"
    return move(name)
