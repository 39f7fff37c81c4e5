"""A run's folder: config.toml, metrics.jsonl, the checkpoints, and the state that a resumed run starts from.

How far a run has come is read from its folder alone, which another process or machine may be writing.
"""

import json
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from viewshift.data.catalogue import Problem
from viewshift.data.io.text import read_text
from viewshift.errors import BadFile
from viewshift.files import reading, refuse_newer, require_empty, typed_path, write_whole
from viewshift.models.card import SUFFIX, Training, bundled, read_card
from viewshift.training.config import as_toml, read_preset, validated
from viewshift.training.settings import Settings

LEFT_OUT_VERSION = 1
_COLOUR = "colour.txt"  # holds the lowest number that no run beside it had when it began


@dataclass(frozen=True)
class RunFolder:
    """The places of a run's files, and the reading and writing of those that are not weights."""

    path: Path

    @property
    def config(self) -> Path:
        return self.path / "config.toml"

    @property
    def metrics(self) -> Path:
        return self.path / "metrics.jsonl"

    @property
    def last(self) -> Path:
        return self.path / "last.safetensors"

    @property
    def best(self) -> Path:
        return self.path / "best.safetensors"

    @property
    def state(self) -> Path:
        return self.path / "resume.state"

    @property
    def tensorboard(self) -> Path:
        return self.path / "tensorboard"

    @property
    def lock(self) -> Path:
        return self.path / ".lock"

    @property
    def _left_out(self) -> Path:
        return self.path / "left-out.json"

    def exists(self) -> bool:
        """Whether the folder holds a run."""
        return self.config.is_file() and self.metrics.is_file()

    def colour_number(self) -> int:
        """Give the number that picks the colour of the run's curves. A run that stores none goes by its name's rank."""
        stored = self._stored_colour()
        return sum(other.path.name < self.path.name for other in self._beside()) if stored is None else stored

    def _stored_colour(self) -> int | None:
        with suppress(OSError, ValueError):
            return int((self.path / _COLOUR).read_bytes())
        return None

    def _beside(self) -> list["RunFolder"]:
        """List the other runs in the folder that holds this one."""
        found = self.path.absolute().parent.glob(f"*/{self.metrics.name}")
        return [RunFolder(path.parent) for path in found if path.parent.name != self.path.name]

    def training(self) -> Training | None:
        """What the newest checkpoint says of the run, if there is one."""
        return read_card(self.last).training if self.last.is_file() else None

    def finished(self) -> bool:
        """Whether the newest checkpoint is of the run's last step."""
        training = self.training()
        return training is not None and training.step == training.steps

    def at(self, step: int) -> Path:
        """Give the place in steps/ of that step's checkpoint."""
        return self.path / "steps" / f"{step:07d}{SUFFIX}"

    def checkpoints(self) -> dict[int, Path]:
        """List the checkpoints by step, from the untrained one to the newest. Version 0.1 kept only best and last."""
        found = {int(path.stem): path for path in self.path.glob(f"steps/{'[0-9]' * 7}{SUFFIX}")}
        newest = {read_card(path).training.step: path for path in (self.best, self.last) if path.is_file()}
        return dict(sorted((newest | found).items()))  # a file under steps/ stays as it is while the run goes on

    def require_room(self, resume: bool) -> None:
        """Refuse to write over anything but a run, and over that only to carry it on."""
        if not self.config.is_file():
            require_empty(self.path, "run")
        elif not resume:
            remedy = "add --resume to carry it on (resume=True in Python), or choose another folder"
            raise BadFile(self.path, f"already holds a run; {remedy}")
        elif self.last.exists() and not self.state.exists():
            raise BadFile(self.state, "is missing, so this run cannot be resumed")

    def settings(self) -> Settings:
        """Read the settings that the run was made with."""
        return validated({k: v for k, v in read_preset(str(self.config)).items() if k != "for"}, str(self.config))

    def begin(self, settings: Settings, step: int, left_out: Sequence[Problem]) -> None:
        """Write the settings and what is left out, and forget the metrics of steps that will be taken again."""
        kept = [row for row in self.history() if row["step"] <= step]
        is_new = not self.exists()
        write_whole(self.config, as_toml(settings, self.path).encode())
        if is_new:
            taken = {other.colour_number() for other in self._beside()}
            write_whole(self.path / _COLOUR, b"%d\n" % min(set(range(len(taken) + 1)) - taken))
        record = {"version": LEFT_OUT_VERSION, "problems": [asdict(problem) for problem in left_out]}
        write_whole(self._left_out, json.dumps(record, indent=1).encode())
        write_whole(self.metrics, "".join(json.dumps(row) + "\n" for row in kept).encode())

    def left_out(self) -> list[Problem] | None:
        """The files and clips that the run was trained without. None for a run from before version 0.3."""
        if not self._left_out.is_file():
            return None
        with reading(self._left_out, "a list of what was left out"):
            record = json.loads(read_text(self._left_out))
            refuse_newer(self._left_out, record["version"], LEFT_OUT_VERSION)
            return [Problem(**problem) for problem in record["problems"]]

    def log(self, row: Mapping[str, Any]) -> None:
        """Add a row to metrics.jsonl."""
        try:
            with self.metrics.open("a", encoding="utf-8") as file:
                file.write(json.dumps(row) + "\n")
        except OSError as error:
            raise BadFile(self.metrics, f"cannot be written: {error.strerror}") from None

    def history(self) -> list[dict[str, Any]]:
        """The whole lines of metrics.jsonl. A kill can leave the last one unfinished."""
        lines = read_text(self.metrics).split("\n")[:-1] if self.metrics.is_file() else []
        try:
            rows = [json.loads(line) for line in lines if line.strip()]
            return [row | {"step": int(row["step"]), "loss": float(row["loss"])} for row in rows]
        except (ValueError, KeyError, TypeError):
            raise BadFile(self.metrics, "has a line that is not JSON with a step and a loss") from None


def run_of(model: str) -> RunFolder | None:
    """Find the run that a model is of, if the model is named by its run's folder or by a checkpoint in there."""
    if model in bundled():
        return None
    path = typed_path(model).absolute()
    with suppress(OSError):  # it may be too long for a path
        places = [path, *path.parents[:2]] if path.exists() else []
        return next((run for run in map(RunFolder, places) if run.exists()), None)
    return None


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
