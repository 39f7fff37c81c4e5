"""How the commands talk: results on standard output, everything else on standard error.

rich is imported where it is used, so that opening the window does not wait for it.
"""

import json
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, redirect_stdout
from dataclasses import asdict
from typing import Any, ClassVar

from viewshift.data.catalogue import Problem
from viewshift.inline import Block
from viewshift.outcome import FolderOutcome, left_out_count
from viewshift.training.run import Report, process


def say(text: str) -> None:
    """Write a line on standard error. Users' text is never read as markup."""
    from rich.console import Console
    from rich.text import Text

    Console(stderr=True).print(Text(text), soft_wrap=True)


def model_output_aside() -> AbstractContextManager[object]:
    """Send whatever a user's own model prints to standard error, so that it cannot spoil a command's result."""
    return redirect_stdout(sys.stderr)


def print_json(content: Mapping[str, Any]) -> None:
    """Write one JSON object on standard output."""
    print(json.dumps(content, indent=1))


def say_left_out(problems: Sequence[Problem]) -> None:
    """Name each clip or file that was left out, on standard error."""
    if problems:
        say("\n".join(f"left out: {problem.cause}" for problem in problems))


def report_outcome(outcome: FolderOutcome, done: str, as_json: bool, **facts: str) -> None:
    """Say what was `done`, kept and left out; or print that, with the `facts`, as JSON."""
    if as_json:
        problems = list(map(asdict, outcome.problems))
        print_json({**facts, "written": outcome.written, "kept": outcome.kept, "problems": problems})
        return
    say_left_out(outcome.problems)
    if outcome.kept:
        done += f"; kept {len(outcome.kept)} from an earlier run"
    if outcome.problems:
        done += f"; {left_out_count(outcome.problems)}"
    say(done)


def print_table(rows: Sequence[Sequence[str]]) -> None:
    """Write a table on standard output. Its first row is the headings."""
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table(box=None, pad_edge=False)
    for heading in rows[0]:
        table.add_column(Text(heading), overflow="fold")
    for row in rows[1:]:
        table.add_row(*map(Text, row))
    console = Console()
    if not console.is_terminal:
        console = Console(width=200)
    console.print(table)


def print_report(blocks: Sequence[Block]) -> None:
    """Write a result's sentences and tables on standard output."""
    for block in blocks:
        if isinstance(block, str):
            print(block)
        else:
            print_table(block)


class ProgressBars:
    """A progress bar for each thing under way. Call it as a `Progress`."""

    showing: ClassVar["ProgressBars | None"] = None  # the innermost bars that are entered

    def __init__(self) -> None:
        from rich import progress
        from rich.console import Console

        console = Console(stderr=True)
        columns = (progress.BarColumn(), progress.MofNCompleteColumn(), progress.TimeRemainingColumn())
        label = progress.TextColumn("{task.description}", markup=False)
        hidden = not console.is_terminal or process()[0] > 0  # under torchrun the first process speaks for all
        self._display = progress.Progress(
            label, *columns, console=console, transient=True, redirect_stdout=False, disable=hidden
        )
        self._tasks: dict[str, progress.TaskID] = {}

    def __enter__(self) -> "ProgressBars":
        self._outer, ProgressBars.showing = ProgressBars.showing, self
        self._display.start()
        return self

    def __exit__(self, *_: object) -> None:
        ProgressBars.showing = self._outer
        if not self._display.disable:
            self._display.stop()

    @staticmethod
    @contextmanager
    def hidden() -> Iterator[None]:
        """Take any bars off the terminal for a while, as they would paint over a question."""
        bars = ProgressBars.showing
        if bars:
            bars.__exit__()
        try:
            yield
        finally:
            if bars:
                bars.__enter__()

    def __call__(self, what: str, done: int, total: int, detail: str = "") -> None:
        if what not in self._tasks:
            self._tasks[what] = self._display.add_task(what)
        self._display.update(self._tasks[what], completed=done, total=total, description=what + detail)
        if done == total:
            self._display.remove_task(self._tasks.pop(what))

    def say(self, text: str) -> None:
        """Write a line above the bars."""
        from rich.text import Text

        self._display.console.print(Text(text), soft_wrap=True)

    def training(self, report: Report, quiet: bool = False) -> None:
        """Move the training bar and, unless `quiet`, write the report's message and validation."""
        loss = "" if report.loss is None else f", loss {report.loss:.3f}"
        self("Training", report.step, report.steps, loss)
        if report.message and not quiet:
            self.say(report.message)
        if report.checkpoint and not quiet:
            figures = "".join(f", validation {name} {value:.3f}" for name, value in report.validation.items())
            self.say(f"step {report.step} of {report.steps}{loss}{figures}")
