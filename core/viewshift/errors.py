"""The errors that are a user's to fix."""

from itertools import takewhile
from pathlib import Path
from traceback import extract_tb
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pydantic import ValidationError


def is_ours(source: str) -> bool:
    """Tell whether a file of source code is viewshift's, and not the user's."""
    return Path(source).is_relative_to(Path(__file__).parent)


class UserError(Exception):
    """Something about a file, a setting or a request. Its text is one line, fit to show as it is."""

    def _render_traceback_(self) -> list[str]:
        """Have a notebook show the user's own lines and the message, without the calls within viewshift."""
        calls = extract_tb(self.__traceback__)[1:]  # the first is IPython's
        own = takewhile(lambda call: not is_ours(call.filename), calls)
        return [*(f"line {call.lineno}: {call.line}" for call in own), f"UserError: {self}"]


class BadFile(UserError):
    """A file that cannot be used, and why."""

    def __init__(self, path: Path | str, cause: str) -> None:
        super().__init__(path, cause)
        self.path = Path(path)
        self.cause = cause

    def __str__(self) -> str:
        return f"{self.path}: {self.cause}"


class Unfit(UserError):
    """A clip lacks what a model or a panel needs."""


class FileWarning(UserWarning):
    """A fault in a file that the work went on in spite of."""


def first_fault(error: "ValidationError") -> str:
    """The field and what is wrong with it, in one line."""
    first = error.errors()[0]
    return f"{'.'.join(map(str, first['loc']))}: {first['msg'].removeprefix('Value error, ')}"
