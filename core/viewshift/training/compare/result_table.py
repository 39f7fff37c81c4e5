"""A comparison's results as a table. A paper's figure stands only beside a row that had the paper's whole split."""

import csv
import io
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from itertools import chain, count
from pathlib import Path
from typing import Any

import numpy as np

from viewshift import text_tables
from viewshift.data.catalogue import Problem
from viewshift.files import write_whole
from viewshift.locks import locked
from viewshift.models.registry import objective_of
from viewshift.training.compare.execution import ComparisonOutcome, FinishedRun
from viewshift.training.compare.manifest import LOCK
from viewshift.training.compare.study import PlannedRow, title

# The clips on the training and the test side of each fold of the papers' protocols.
SIDES: dict[str, Sequence[tuple[int, int]]] = {
    "ntu60-xsub": [(40_091, 16_487)],
    "ntu60-xview": [(37_646, 18_932)],
    "sbu-folds": [(282 - test, test) for test in (55, 52, 56, 54, 65)],
    "sysu-1": [(240, 240)] * 30,
    "sysu-2": [(240, 240)] * 30,
    "msr-xsub": [(160, 160)],
    "nucla-view3": [(1020, 464)],
}

# The figures that a table shows: heading, factor, decimals.
_COLUMNS = {
    "accuracy": ("accuracy, %", 100, 1),
    "commonest_class": ("commonest class, %", 100, 1),
    "class_mean": ("mean over classes, %", 100, 1),
    "accuracy_without_copies": ("without copies, %", 100, 1),
    "residual": ("residual", 1, 2),
    "travel_kept": ("travel kept", 1, 2),
    "spread_cm": ("spread, cm", 1, 1),
    "cross_view": ("cross-view error", 1, 3),
    "wrong_source": ("wrong source", 1, 3),
    "view_probe": ("view probe, %", 100, 1),
    "view_chance": ("chance, %", 100, 1),
    "cross_view_loss": ("loss", 1, 4),
    "zero_loss": ("loss of zero flow", 1, 4),
}
# Columns that show another part of a figure than its value.
_PARTS = {
    "commonest_class": ("accuracy", "baseline"),
    "class_mean": ("accuracy", "class_mean"),
    "view_chance": ("view_probe", "baseline"),
    "zero_loss": ("cross_view_loss", "baseline"),
}
_NAMED = 5  # how many of the left-out clips a note names


def whole_split(protocol: str, sides: Sequence[tuple[int, int]]) -> str | None:
    """Name the paper's protocol if one seed's runs had all of it. `sides` count the clips that each fold used."""
    if protocol == "given":  # a converted file does not name its split, but the sizes of its sides give it away
        return next((name for name in ("ntu60-xsub", "ntu60-xview") if list(sides) == SIDES[name]), None)
    if protocol == "ntu60-xview-8to1":  # the paper does not say where it cut cross-view's training side
        whole = [sum(fold) for fold in sides] == [train for train, _ in SIDES["ntu60-xview"]]
    else:
        whole = list(sides) == SIDES.get(protocol)
    return protocol if whole else None


@dataclass(frozen=True)
class TableRow:
    """One setting under one protocol, averaged over its finished runs."""

    setting: str
    protocol: str
    seeds: int  # whose folds are all done
    folds: int
    figures: dict[str, tuple[float, float | None]]  # mean and sample deviation over the seeds' means of folds
    paper: float | None
    rendered: bool
    problems: tuple[Problem, ...]  # the files and clips that any of its runs left out
    notes: tuple[str, ...]


def summarise(outcome: ComparisonOutcome) -> list[TableRow]:
    """Average each planned row's runs."""
    return [_line(cell, outcome) for cell in outcome.cells]


def _line(cell: PlannedRow, outcome: ComparisonOutcome) -> TableRow:
    seeds = [seed for seed in cell.runs if all(run.out in outcome.results for run in seed)]
    done = [[outcome.results[run.out] for run in seed] for seed in seeds]
    every = list(chain.from_iterable(done))
    figures = _figures([[result.evaluation for result in seed] for seed in done])
    problems = tuple(dict.fromkeys(problem for result in every for problem in result.problems))
    notes = list(outcome.notes)
    if problems:
        names = list(dict.fromkeys(problem.clip for problem in problems))
        more = f" and {len(names) - _NAMED} more" if len(names) > _NAMED else ""
        notes.append(f"{cell.protocol}: {len(names)} left out ({', '.join(names[:_NAMED])}{more}).")
    if unnamed := max((result.unnamed for result in every), default=0):
        notes.append(f"{cell.protocol}: runs of an earlier version left out up to {unnamed} training clips, unnamed.")
    if any(result.evaluation.get("copies_unknown") for result in every):
        notes.append(f"{cell.protocol}: it cannot be told whether test clips are copies of training clips.")
    paper = None
    if done:
        paper, why_not = _paper(cell, done)
        notes += why_not
    if not figures.keys() & {"accuracy", "cross_view_loss"}:  # it would have nothing to stand beside
        paper = None
    rendered = any(result.evaluation["rendered"] for result in every)
    setting = title(cell.row, cell.settings, objective_of(cell.settings))
    return TableRow(
        setting, cell.protocol, len(done), len(cell.runs[0]), figures, paper, rendered, problems, tuple(notes)
    )


def _figures(seeds: Sequence[Sequence[dict[str, Any]]]) -> dict[str, tuple[float, float | None]]:
    """Give the mean and deviation of each metric that all the evaluations have. Those are by seed, then fold."""
    every = list(chain.from_iterable(seeds))
    figures = {}
    for name, (_, factor, _) in _COLUMNS.items():
        if name == "accuracy_without_copies" and not any(one.get("copies") for one in every):
            continue
        source, part = _PARTS.get(name, (name, "value"))
        if every and all(part in one["figures"].get(source, {}) for one in every):
            means = [factor * np.mean([one["figures"][source][part] for one in seed]) for seed in seeds]
            figures[name] = float(np.mean(means)), float(np.std(means, ddof=1)) if len(means) > 1 else None
    return figures


def _paper(cell: PlannedRow, seeds: Sequence[Sequence[FinishedRun]]) -> tuple[float | None, list[str]]:
    """Give the paper's figure if every seed had the paper's whole split, and else a note that says so."""
    published = objective_of(cell.settings).published
    if published is None:
        return None, []
    for seed in seeds:
        sides = [(result.trained, result.evaluation["clips"]) for result in seed]
        protocol = whole_split(cell.protocol, sides)
        if protocol is None:
            if published(cell.settings, cell.protocol, seed[0].evaluation) is None:
                return None, []
            train, test = np.sum(sides, 0)
            had = f"{train} training and {test} test clips"
            if len(sides) > 1:
                had += f", summed over {len(sides)} folds,"
            return None, [f"{cell.protocol}: the paper's figure is not shown, as {had} are not its whole split."]
    return published(cell.settings, protocol or cell.protocol, seeds[0][0].evaluation), []


def notes(lines: Sequence[TableRow]) -> list[str]:
    """List the sentences that stand under the table."""
    return list(dict.fromkeys(note for line in lines for note in line.notes))


def left_out(lines: Sequence[TableRow]) -> list[Problem]:
    """List the files and clips that any run left out."""
    return list(dict.fromkeys(problem for line in lines for problem in line.problems))


def as_json(lines: Sequence[TableRow]) -> dict[str, Any]:
    """Give the table as `compare --json` prints it."""
    rows = []
    for line in lines:
        figures = {name: {"mean": mean, "deviation": deviation} for name, (mean, deviation) in line.figures.items()}
        rows.append(asdict(line) | {"figures": figures})
    return {"rows": rows, "notes": notes(lines), "problems": [asdict(problem) for problem in left_out(lines)]}


def _names(lines: Sequence[TableRow]) -> list[str]:
    return [name for name in _COLUMNS if any(name in line.figures for line in lines)]


def grid(lines: Sequence[TableRow]) -> list[list[str]]:
    """Give the headings, then a row of text for each line."""
    names = _names(lines)

    def text(line: TableRow, name: str) -> str:
        if name not in line.figures:
            return ""
        mean, deviation = line.figures[name]
        decimals = _COLUMNS[name][2]
        return f"{mean:.{decimals}f}" + ("" if deviation is None else f" ± {deviation:.{decimals}f}")

    rows = [["setting", "protocol", "seeds", "folds", *(_COLUMNS[name][0] for name in names)]]
    for line in lines:
        protocol = f"{line.protocol} (rendered)" if line.rendered else line.protocol
        rows.append([line.setting, protocol, str(line.seeds), str(line.folds), *(text(line, name) for name in names)])
    if any(line.paper is not None for line in lines):
        # Beside the figure that the paper gives.
        heading, place = ("paper, %", 5) if "accuracy" in names else ("paper's loss", len(rows[0]) - 1)
        for row, figure in zip(rows, [heading, *(f"{line.paper or ''}" for line in lines)], strict=True):
            row.insert(place, figure)
    return rows


def markdown(lines: Sequence[TableRow]) -> str:
    """Write the table, its notes and what was left out as Markdown."""
    return text_tables.markdown(grid(lines), notes(lines), [problem.cause for problem in left_out(lines)])


def latex(lines: Sequence[TableRow]) -> str:
    """Write the table and its notes as LaTeX."""
    return text_tables.latex(grid(lines), notes(lines))


def as_csv(lines: Sequence[TableRow]) -> str:
    """Write the table as CSV, with the mean and the deviation in columns of their own."""
    names = _names(lines)
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    figures = [f"{name}_{part}" for name in names for part in ("mean", "deviation")]
    writer.writerow(["setting", "protocol", "seeds", "folds", "rendered", *figures, "paper", "left_out", "notes"])
    for line in lines:
        values = [v if v is None else round(v, 4) for name in names for v in line.figures.get(name, (None, None))]
        last = [line.paper, len({problem.clip for problem in line.problems}), " ".join(line.notes)]
        writer.writerow([line.setting, line.protocol, line.seeds, line.folds, line.rendered, *values, *last])
    return text.getvalue()


def write_tables(lines: Sequence[TableRow], folder: Path) -> Path:
    """Write table.md, .csv and .tex, or table-2 and so on where another table is there. Returns the Markdown."""
    forms = {".md": markdown(lines), ".csv": as_csv(lines), ".tex": latex(lines)}
    texts = {suffix: text.encode(errors="backslashreplace") for suffix, text in forms.items()}  # for files' names
    with locked(folder / LOCK, wait=True):
        for stem in chain(["table"], (f"table-{number}" for number in count(2))):
            files = {folder / f"{stem}{suffix}": text for suffix, text in texts.items()}
            if all(not path.exists() or path.read_bytes() == text for path, text in files.items()):
                break
        for path, text in files.items():
            write_whole(path, text)
    return next(iter(files))
