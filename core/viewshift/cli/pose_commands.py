"""The command that fetches the pose estimator's weights, and what any command does when it must estimate joints."""

import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from typing import Annotated

import typer

from viewshift.cli.console import ProgressBars, say
from viewshift.errors import UserError
from viewshift.pose import weights
from viewshift.progress import ambient


def pose_weights(yes: Annotated[bool, typer.Option("--yes", help="Download without asking.")] = False) -> None:
    """Fetch Google's BlazePose, which estimates joints from plain video. Nothing is sent."""
    if weights.can_be_fetched():
        if not (yes or sys.stdin.isatty()):
            raise UserError(f"{weights.QUESTION} Add --yes to agree.")
        _fetch(ask=not yes)
    say(f"BlazePose's weights are in {weights.paths()[0].parent}")


@contextmanager
def attending_videos() -> Iterator[None]:
    """Show the progress of any estimate that a command starts, and at a terminal offer the weights, once."""
    own_bars = ExitStack()

    def report(what: str, done: int, total: int) -> None:
        bars = ProgressBars.showing or own_bars.enter_context(ProgressBars())
        bars(what, done, total)
        if done == total:
            own_bars.close()

    @cache
    def offer() -> None:
        if sys.stdin and sys.stdin.isatty() and sys.stderr.isatty():
            _fetch(ask=True)

    with own_bars, ExitStack() as settings:
        settings.callback(ambient.reset, ambient.set(report))
        settings.callback(weights.offer.reset, weights.offer.set(offer))
        yield


def _fetch(ask: bool) -> None:
    with ProgressBars.hidden():
        if not ask or typer.confirm(weights.QUESTION, err=True):
            with ProgressBars() as bars:
                weights.fetch_pose_weights(bars)


COMMANDS = (pose_weights,)
