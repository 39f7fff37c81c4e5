"""Choosing clips by what models make of them."""

from collections.abc import Sequence

import numpy as np

from viewshift.clip import Clip
from viewshift.data.catalogue import Catalogue
from viewshift.data.measure_names import Measured
from viewshift.data.selection import select
from viewshift.evaluation.data_set_inference import finished_results
from viewshift.evaluation.data_set_results import DataSetResults
from viewshift.models.references import ModelReference
from viewshift.progress import Progress, silent


def measures_of(results: DataSetResults, second: DataSetResults | None = None) -> Measured:
    """Give each of `measure_names.MEASURES`. All are of the first model but `change`, which needs a second."""
    numbers = results.numbers
    change = np.full(len(results.usable), np.nan)
    if second:
        change = np.where(results.unseen & second.unseen, _answers(second) - _answers(results), np.nan)
    return numbers | {
        "error": 100 * results.error,
        "confidence": 100 * results.confidence,
        "flow_error": numbers["flow_squares"] / numbers["flow_zero"],
        "next_frame_error": numbers["next_frame_squares"] / numbers["next_frame_zero"],
        "answer": _answers(results),
        "change": change,
        "seen": np.where(results.usable, ~results.unseen, np.nan),
    }


def _answers(results: DataSetResults) -> np.ndarray:
    return np.where(results.label >= 0, results.predicted == results.label, np.nan)


def select_by_models(
    catalogue: Catalogue, text: str, models: Sequence[ModelReference], progress: Progress = silent
) -> list[Clip]:
    """Give the clips that match a filter. If it names a measure, the models are run on those that match the rest."""

    def measure(rows: np.ndarray, names: set[str]) -> Measured:
        mates = {catalogue.row_of(mate) for clip in catalogue.clips.at(rows) for mate in clip.take}  # for spread
        whole_takes = np.array(sorted(row for row in mates if row is not None))
        needed = models[: 2 if "change" in names else 1]
        found = measures_of(*(finished_results(catalogue.clips.at(whole_takes), one, progress) for one in needed))
        measured = {name: np.full(len(catalogue), np.nan) for name in names}
        for name in names:
            measured[name][whole_takes] = found[name]
        return measured

    return select(catalogue, text, measure)
