"""A request to train, and the reports that come back. Free of torch, so that the window can use them at once."""

import os
from dataclasses import dataclass, field
from pathlib import Path

from viewshift.data.catalogue import Problem
from viewshift.training import config


@dataclass(frozen=True)
class Run:
    """A request to train: with which settings, on which data, and into which folder."""

    preset: str  # a preset's name or a TOML file
    data: tuple[str, ...]
    out: Path
    changes: tuple[str, ...] = ()  # key=value
    resume: bool = False
    kept: tuple[str, ...] = ()  # those of the changes that only keep a preset's values as stored work had them

    @property
    def typed(self) -> tuple[str, ...]:
        """The changes that the user gave."""
        return tuple(change for change in self.changes if change not in self.kept)

    @property
    def command(self) -> str:
        """The shell line that does the same."""
        line = config.command(self.preset, self.changes, self.data, str(self.out))
        return f"{line} --resume" if self.resume else line


@dataclass(frozen=True)
class Report:
    """How far a run has come. One is sent at its start, and one with each row of its metrics."""

    step: int
    steps: int
    loss: float | None = None  # mean since the report before
    seconds_left: float | None = None
    validation: dict[str, float] = field(default_factory=dict)
    checkpoint: Path | None = None  # set when one has just been written
    message: str = ""
    problems: tuple[Problem, ...] = ()  # in a run's first report: the files and clips that it leaves out
    notes: tuple[str, ...] = ()  # sentences that the user should not miss
    losses: dict[str, float] = field(default_factory=dict)  # the loss and its terms, as a row of metrics names them


def process() -> tuple[int, int, int]:
    """Give this process's rank under `torchrun`, the number of processes, and its rank on its own machine."""
    if int(os.environ.get("WORLD_SIZE", 1)) == 1:
        return 0, 1, 0
    return int(os.environ["RANK"]), int(os.environ["WORLD_SIZE"]), int(os.environ.get("LOCAL_RANK", 0))


def local_processes() -> int:
    """Count the processes that `torchrun` has started on this machine. Without it there is one."""
    return int(os.environ.get("LOCAL_WORLD_SIZE", 1))
