"""How long loops tell a progress bar or a window where they are."""

from collections.abc import Iterator, Sequence
from typing import Protocol, TypeVar

T = TypeVar("T")


class Progress(Protocol):
    def __call__(self, what: str, done: int, total: int, /) -> None:
        """May raise, to end the loop."""


def silent(what: str, done: int, total: int) -> None:
    pass


def tracked(items: Sequence[T], what: str, progress: Progress) -> Iterator[T]:
    for done, item in enumerate(items):
        progress(what, done, len(items))
        yield item
    progress(what, len(items), len(items))
