"""How long loops tell a progress bar or a window where they are."""

from collections.abc import Iterator, Sequence
from contextvars import ContextVar
from typing import Protocol, TypeVar

T = TypeVar("T")


class Progress(Protocol):
    """A function that is told what a long loop is doing, and how many of its steps are done."""

    def __call__(self, what: str, done: int, total: int, /) -> None:
        """Report progress. It may raise, to end the loop."""


def silent(what: str, done: int, total: int) -> None:
    """Report progress to nobody."""


# Where slow work reports that no caller can hand a `Progress` to, such as estimating the joints of a clip that is read.
ambient: ContextVar[Progress] = ContextVar("ambient", default=silent)


def tracked(items: Sequence[T], what: str, progress: Progress) -> Iterator[T]:
    """Yield the items, and report how many of them are done."""
    for done, item in enumerate(items):
        progress(what, done, len(items))
        yield item
    progress(what, len(items), len(items))
