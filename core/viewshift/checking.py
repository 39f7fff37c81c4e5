"""Checking the arguments of a public function against its annotations, so that a wrong one gets a plain answer."""

import inspect
from collections.abc import Callable, Iterable, Mapping
from difflib import get_close_matches
from functools import wraps
from numbers import Integral, Real
from os import PathLike
from types import NoneType, UnionType
from typing import Any, Literal, ParamSpec, TypeGuard, TypeVar, Union, get_args, get_origin

import numpy as np

from viewshift.errors import UserError

P = ParamSpec("P")
R = TypeVar("R")

_CLASS_WORDS = {"Mapping": "dict", "Predicts": "model with a predict(clip)"}
_ALIKE: dict[Any, Any] = {int: Integral, float: Real, bool: bool | np.bool_}
_WORDS = {
    str: "text",
    int: "a whole number",
    float: "a number",
    bool: "True or False",
    PathLike: "a path",
    np.ndarray: "an array",
}


class WrongArgument(UserError, TypeError):
    """An argument of a kind that a function does not take."""


def checked(function: Callable[P, R]) -> Callable[P, R]:
    """Refuse a call with a missing, unknown or wrongly typed argument, and say what was expected.

    What is annotated `Any`, or by a name in quotes, is left to the function, as are `**keywords`.
    """
    signature = inspect.signature(function)

    @wraps(function)
    def call(*arguments: P.args, **keywords: P.kwargs) -> R:
        called = f"{function.__name__}()"
        try:
            bound = signature.bind(*arguments, **keywords)
        except TypeError as error:
            names = [name for name in signature.parameters if name != "self"]
            raise WrongArgument(f"{called}: {error}; it takes {', '.join(names)}") from None
        for name, given in bound.arguments.items():
            parameter = signature.parameters[name]
            for value in given if parameter.kind is parameter.VAR_POSITIONAL else [given]:
                if parameter.kind is not parameter.VAR_KEYWORD and not _fits(value, parameter.annotation):
                    raise WrongArgument(f"{called}: {name} must be {_words(parameter.annotation)}, not {told(value)}")
        return function(*arguments, **keywords)

    return call


def is_several(given: object) -> TypeGuard[Iterable[Any]]:
    """Tell whether an argument is a list or the like, and not one name or one model, which may be iterable too."""
    return isinstance(given, Iterable) and not isinstance(given, str) and not hasattr(given, "predict")


def told(value: object) -> str:
    """Describe a wrong value in a few words."""
    if isinstance(value, str | Real | None):
        return f"{value!r:.60}"
    if isinstance(value, list | tuple) and value:
        return f"a {type(value).__name__} with {' and '.join(dict.fromkeys(map(told, value[:3])))}"
    return _WORDS.get(type(value)) or _one(type(value).__name__)


def choices(given: str, known: Iterable[str]) -> str:
    """Name the choice that was probably meant, or else all of them."""
    known = list(known)
    near = get_close_matches(given, known, 1)
    return f"did you mean {near[0]!r}?" if near else f"there are {', '.join(known)}"


def _fits(value: Any, annotation: Any) -> bool:
    kind, parts = get_origin(annotation) or annotation, get_args(annotation)
    if kind in (Union, UnionType):
        return any(_fits(value, part) for part in parts)
    if kind is Literal:
        return isinstance(value, str) and value in parts
    if getattr(kind, "_is_protocol", False):
        return all(hasattr(value, name) for name in vars(kind) if name == "__call__" or not name.startswith("_"))
    if kind in (Any, inspect.Parameter.empty) or not isinstance(kind, type):
        return True
    if _is_list(kind):
        return isinstance(value, Iterable) and not isinstance(value, str | Mapping) and _all_fit(value, parts[0])
    return isinstance(value, _ALIKE.get(kind, kind))


def _all_fit(values: Iterable[Any], annotation: Any) -> bool:
    """Check the items of a list. Those of a generator cannot be looked at without using them up."""
    return iter(values) is values or all(_fits(value, annotation) for value in values)


def _is_list(kind: type) -> bool:
    return kind.__name__ in ("Sequence", "Iterable")


def _words(annotation: Any, follows_its_items: bool = False) -> str:
    kind, parts = get_origin(annotation) or annotation, get_args(annotation)
    if kind in (Union, UnionType):
        *others, last = dict.fromkeys(_words(part, parts[0] is str) for part in parts if part is not NoneType)
        return f"{', '.join(others)} or {last}" if others else last
    if kind is Literal:
        return " or ".join(map(repr, parts))
    if _is_list(kind):
        return "a list of such" if follows_its_items else f"a list, each item {_words(parts[0])}"
    if "__call__" in vars(kind):
        return "a function"
    return _WORDS.get(kind) or _one(_CLASS_WORDS.get(kind.__name__, kind.__name__))


def _one(name: str) -> str:
    return f"{'an' if name[0] in 'aeiouAEIOU' else 'a'} {name}"
