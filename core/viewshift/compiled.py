"""Compiling hot loops with numba. Importing this takes a third of a second, so import it where it is first needed."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., Any])


def compiled(function: Function) -> Function:
    """Compile a function on its first call. It then runs without the interpreter's lock, beside other threads."""
    options: dict[str, Any] = {"nogil": True, "error_model": "numpy", "fastmath": True}
    try:  # the machine code is kept beside the source, or else in the user's cache folder
        return cast(Function, numba.njit(cache=True, **options)(function))
    except RuntimeError:  # neither can be written
        return cast(Function, numba.njit(**options)(function))
