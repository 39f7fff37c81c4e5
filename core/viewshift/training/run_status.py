"""How far a run has come, read from its folder alone, which another process or machine may be writing."""

import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from viewshift.data.catalogue import Problem
from viewshift.errors import BadFile
from viewshift.models.card import read_card
from viewshift.training.run_folder import RunFolder


@dataclass(frozen=True)
class RunStatus:
    """What a run's folder held at one moment."""

    folder: Path
    history: list[dict[str, Any]]  # the rows of metrics.jsonl
    steps: int  # that the run is to take; 0 until a checkpoint tells
    checkpoint: Path | None  # the newest
    checkpoint_step: int
    left_out: tuple[Problem, ...]
    quiet_seconds: float  # since the metrics last changed

    @property
    def step(self) -> int:
        """The newest step that the folder tells of."""
        return max([self.checkpoint_step, *(row["step"] for row in self.history[-1:])])

    @property
    def finished(self) -> bool:
        """Whether both the checkpoint and the metrics of the last step are there. A sync may bring either first."""
        return bool(self.history) and self.checkpoint_step == self.history[-1]["step"] == self.steps


def read_status(path: Path) -> RunStatus:
    """Read a run's folder, without writing to it or locking it. A file that is half copied raises `BadFile`."""
    folder = RunFolder(path)
    if not folder.metrics.is_file():
        raise BadFile(path, f"holds no run: it has no {folder.metrics.name}")
    checkpoints = folder.checkpoints()
    step = max(checkpoints, default=0)
    newest = checkpoints.get(step)
    steps = read_card(newest).training.steps if newest else 0
    quiet = max(0, time.time() - folder.metrics.stat().st_mtime)
    return RunStatus(path, folder.history(), steps, newest, step, tuple(folder.left_out() or ()), quiet)
