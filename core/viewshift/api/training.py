"""`viewshift.train` and `viewshift.compare`, and their results."""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

from viewshift import inline
from viewshift.api.arguments import DataLike, Place, as_catalogue, as_paths
from viewshift.checking import checked
from viewshift.data.catalogue import Problem
from viewshift.errors import UserError
from viewshift.evaluation.model_data import model_data
from viewshift.files import typed_path
from viewshift.geometry.schemes import PAPER_SCHEMES
from viewshift.outcome import left_out_count
from viewshift.progress import Progress, shown, stop_on_signal
from viewshift.training.config import as_change, preset_objective
from viewshift.training.run import Report, Run
from viewshift.training.run_folder import RunFolder

if TYPE_CHECKING:
    import pandas as pd

    from viewshift.training.compare.result_table import TableRow

Changes = Mapping[str, Any] | Sequence[str]


@checked
def train(
    preset: Place,
    data: DataLike,
    out: Place,
    *,
    steps: int | None = None,
    epochs: int | None = None,
    seed: int | None = None,
    device: str | None = None,
    settings: Changes = (),
    resume: bool = False,
    progress: Progress | None = None,
    report: Callable[[Report], None] | None = None,
    stop: Callable[[], bool] | None = None,
) -> "TrainingRun":
    """Train a model into the folder `out`.

    An interrupt saves a checkpoint and then raises `KeyboardInterrupt`. The same call with `resume=True` carries on.

    Args:
        preset: A preset's name, such as "va", or a TOML file.
        data: As for `evaluate`, as is `progress`.
        out: The run's folder, which must be new or empty unless the run is resumed.
        steps: In place of the preset's setting. So are `epochs`, `seed` and `device`.
        settings: Any others, as a dict such as `{"scheme": "torso"}`, or as the "key=value" texts of `--set`.
        resume: Carry on the run that is in the folder.
        report: A function that is given each row of the metrics, with its `step`, `loss` and `validation`.
        stop: A function that is asked after each step. Once it gives True, the run is saved and returned unfinished.
            Interrupts are then left to you.
    """
    changes = _changes(settings, steps=steps, epochs=epochs, seed=seed, device=device)
    folder = RunFolder(typed_path(out))
    catalogue = model_data(as_catalogue(data).by_itself(), folder.training())
    run = Run(os.fspath(preset), catalogue.paths, folder.path, changes, resume)
    from viewshift.training import loop

    reports: list[Report] = []
    with _attended(progress, report, stop, reports) as (tell, asked, progress):
        result = TrainingRun(folder, loop.train(run, tell, asked, progress, catalogue), reports)
    if not stop and asked():
        raise KeyboardInterrupt(f"saved at step {result.step} of {result.steps}; resume=True carries on")
    return result


class TrainingRun(os.PathLike[str]):
    """What `train` gives. It stands for its folder, so give it as a model, or as the data of `figure("training")`.

    Attributes:
        folder: The run's folder.
        step: The steps that it has taken, of its `steps`.
        checkpoint: The file that was written last.
        validation: The figures of the last validation, by name.
        notes: Sentences that you should not miss, such as a setting that changed nothing.
        problems: Each clip or file that was left out, with its `clip` and `cause`.
    """

    def __init__(self, folder: RunFolder, last: Report, reports: Sequence[Report]) -> None:
        self.folder = folder.path
        self.step = last.step
        self.steps = last.steps
        self.checkpoint = last.checkpoint
        self.validation = last.validation
        self.notes = [note for report in reports for note in report.notes]
        self.problems = [problem for report in reports for problem in report.problems]

    @property
    def history(self) -> "pd.DataFrame":
        """A row for each logged `step`, with its `loss`, and the validation's figures where there was one."""
        import pandas as pd

        return pd.DataFrame(RunFolder(self.folder).history())

    def to_dict(self) -> dict[str, Any]:
        """Give what `--json` prints."""
        ending = {"step": self.step, "steps": self.steps, "checkpoint": str(self.checkpoint)}
        problems = list(map(asdict, self.problems))
        return ending | {"validation": self.validation, "notes": self.notes, "problems": problems}

    def __fspath__(self) -> str:
        return str(self.folder)

    def __str__(self) -> str:
        return str(self.folder)

    def __repr__(self) -> str:
        first = "".join(f"; validation {name} {value:.3f}" for name, value in list(self.validation.items())[:1])
        return f"<TrainingRun in {self.folder}: step {self.step:,} of {self.steps:,}{first}>"

    def _repr_html_(self) -> str:
        from viewshift.export.figure.api import figure

        curves = inline.picture(*figure("training", self)._repr_png_())
        left_out = f"{left_out_count(self.problems)}; see .problems." if self.problems else ""
        return curves + inline.html([repr(self)[1:-1], *self.notes, left_out])


@checked
def compare(
    preset: Place,
    data: Place | Sequence[Place],
    out: Place,
    *,
    rows: Sequence[str] = (),
    schemes: bool = False,
    ablations: bool = False,
    encoders: Place | None = None,
    protocols: Sequence[str] = (),
    seeds: int = 3,
    folds: Sequence[int] = (),
    settings: Changes = (),
    progress: Progress | None = None,
    report: Callable[[Report], None] | None = None,
    stop: Callable[[], bool] | None = None,
) -> "Comparison":
    """Train and evaluate settings over seeds and folds, and write their table to `out`. Call it again to carry on.

    Args:
        preset: As for `train`, as are `settings`, `progress`, `report` and `stop`.
        data: A path, several, or "demo".
        out: The folder of the runs and the table.
        rows: The rows of the table, each such as "scheme=torso lr=0.001".
        schemes: Add a row for each of the paper's nine schemes.
        ablations: Add the cross-view method and its two ablations.
        encoders: The folder of a comparison of ablations. It adds scratch, fix and fine-tune on its runs.
        protocols: By default, the data's first.
        seeds: How many seeds.
        folds: By default, every fold.
    """
    if seeds < 1:
        raise UserError(f"seeds is {seeds}, but must be 1 or more")
    from viewshift.training.compare import result_table, study
    from viewshift.training.compare.execution import carry_out

    name, folder, changes = os.fspath(preset), typed_path(out), _changes(settings)
    encoded = None if encoders is None else typed_path(encoders)
    objective = preset_objective(name, changes)
    chosen = [f"scheme={scheme}" for scheme in PAPER_SCHEMES] if schemes else []
    if ablations:
        chosen += study.ablations(objective)
    if encoded:
        chosen += study.on_encoders(objective, encoded)
    paths = as_paths(data)
    plan = study.Study(name, paths, folder, [*chosen, *rows] or [""], changes, protocols, seeds, folds, encoded)
    with _attended(progress, report, stop, []) as (tell, asked, progress):
        outcome = carry_out(plan, tell, asked, progress)
    if not stop and asked():
        raise KeyboardInterrupt("the runs are saved; the same call carries on")
    lines = result_table.summarise(outcome)
    return Comparison(lines, None if outcome.elsewhere else result_table.write_tables(lines, folder), outcome.elsewhere)


class Comparison:
    """What `compare` gives. A notebook shows its table.

    Attributes:
        table: The Markdown file that was written, with a .csv and a .tex beside it. None while runs are `elsewhere`.
        elsewhere: The folders of the runs that other processes are still working on.
        notes: The sentences that stand under the table.
        problems: Each clip or file that any run left out, with its `clip` and `cause`.
    """

    def __init__(self, lines: Sequence["TableRow"], table: Path | None, elsewhere: list[Path]) -> None:
        from viewshift.training.compare import result_table

        self.table = table
        self.elsewhere = elsewhere
        self.notes = result_table.notes(lines)
        self.problems: list[Problem] = result_table.left_out(lines)
        self._grid = result_table.grid(lines)
        self._json = result_table.as_json(lines)

    @property
    def summary(self) -> "pd.DataFrame":
        """A row for each `setting`, `protocol` and `figure`, with its `mean` and `deviation` over the `seeds`."""
        import pandas as pd

        rows = [
            row | {"figure": name, **figure} for row in self._json["rows"] for name, figure in row["figures"].items()
        ]
        return pd.DataFrame(rows, columns=["setting", "protocol", "figure", "mean", "deviation", "seeds", "folds"])

    def to_dict(self) -> dict[str, Any]:
        """Give what `--json` prints."""
        return self._json | {"table": self.table and str(self.table), "elsewhere": list(map(str, self.elsewhere))}

    def report(self) -> list[inline.Block]:
        """Give the table that the command prints."""
        return [self._grid]

    def __repr__(self) -> str:
        return f"<Comparison of {len(self._json['rows'])} rows{f', in {self.table}' if self.table else ''}>"

    def _repr_html_(self) -> str:
        return inline.html([*self.report(), *self.notes, f"{left_out_count(self.problems)}." if self.problems else ""])


def _changes(settings: Changes, **named: object) -> tuple[str, ...]:
    """Write settings as the key=value changes of `--set`."""
    given = [as_change(*pair) for pair in settings.items()] if isinstance(settings, Mapping) else settings
    return (*given, *(as_change(key, value) for key, value in named.items() if value is not None))


@contextmanager
def _attended(
    progress: Progress | None,
    report: Callable[[Report], None] | None,
    stop: Callable[[], bool] | None,
    reports: list[Report],
) -> Iterator[tuple[Callable[[Report], None], Callable[[], bool], Progress]]:
    """Give the `report`, `stop` and `progress` for the training loop. Its reports are added to `reports`."""
    with shown(progress) as bar:

        def tell(latest: Report) -> None:
            reports.append(latest)
            if report:
                report(latest)
            if not (report and progress):  # a caller who gives both has the steps from its reports
                bar("Training", latest.step, latest.steps)

        if stop:
            yield tell, stop, bar
        else:
            with stop_on_signal(bar) as (asked, interruptible):
                yield tell, asked, interruptible
