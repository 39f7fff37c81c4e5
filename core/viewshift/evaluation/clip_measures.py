"""The few numbers that data-set inference keeps of each clip. They follow from the model's capabilities."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import groupby

import numpy as np

from viewshift.clip import Clip
from viewshift.errors import UserError
from viewshift.evaluation.leakage import stored_fingerprints
from viewshift.evaluation.metrics import view_measures as measures
from viewshift.evaluation.metrics.squared_error import PooledError, ScoredTake
from viewshift.models.model_input import ModelInput
from viewshift.models.protocols import Model, can_adapt, can_carry_flow, can_classify, can_embed
from viewshift.models.results import ViewAdaptation
from viewshift.progress import Progress, tracked

# Some of: scores, encoding, heading, spread, error, seen, rendered. A clip that cannot be used has a `fault`.
ClipRow = dict[str, np.ndarray | float | bool | str]


def take_key(clip: Clip) -> tuple[str, int | None, str]:
    """Give what the clips of one take have in common, and no others."""
    return clip.dataset.key, clip.setup, clip.take_name


class ClipMeasurer:
    """Runs one model on some whole takes at a time."""

    def __init__(self, model: Model) -> None:
        self._model = model
        self._fingerprints = stored_fingerprints(model.card.training) if model.card else set()

    def measure(self, clips: Sequence[Clip], progress: Progress) -> list[ClipRow]:
        """Give a row for each clip. They must be in the order of their takes."""
        rows: dict[Clip, ClipRow] = {clip: {} for clip in clips}
        inputs = []
        for clip in tracked(clips, "", progress):
            with _noting_fault(rows[clip]):
                inputs.append(self._read(clip, rows[clip], progress))
        adapted: dict[Clip, ViewAdaptation] = {}
        try:
            if inputs:
                adapted = self._run(inputs, rows)
        except UserError:  # find the clips that it fails on
            for given in inputs:
                with _noting_fault(rows[given.clip]):
                    adapted |= self._run([given], rows)
        _add_view_measures(adapted, rows)
        return list(rows.values())

    def _read(self, clip: Clip, row: ClipRow, progress: Progress) -> ModelInput:
        """Read what the model takes of a clip. A flow is measured here, while the whole take is at hand."""
        model = self._model
        given = ModelInput(clip)
        if model.crop_format is None:
            given.skeleton()
        else:
            take = given.read_take(model.crop_format, "auto", progress)
            row["rendered"] = take[0].rendered
            if can_carry_flow(model):
                pooled = PooledError()
                pooled.add_clip(ScoredTake.by_true_flow(take).cross_view(model, model.read_source(take[0])))
                row["error"] = pooled.relative if pooled.zero else np.nan
                row["rendered"] = any(view.rendered for view in take)
        if self._fingerprints:
            with suppress(UserError):  # a model of pictures can do without a skeleton
                row["seen"] = given.skeleton().is_among(self._fingerprints)
        return given

    def _run(self, inputs: Sequence[ModelInput], rows: dict[Clip, ClipRow]) -> dict[Clip, ViewAdaptation]:
        """Put the inputs' scores and vectors in their rows, and give their virtual cameras if the model has any."""
        model = self._model
        clips = [given.clip for given in inputs]
        if can_classify(model):
            for clip, result in zip(clips, model.classify(inputs), strict=True):
                rows[clip]["scores"] = result.scores
        if can_embed(model):
            for clip, vector in zip(clips, model.embed(inputs), strict=True):
                rows[clip]["encoding"] = vector
        if can_adapt(model):
            return dict(zip(clips, model.adapt(inputs), strict=True))
        return {}


def _add_view_measures(adapted: dict[Clip, ViewAdaptation], rows: dict[Clip, ClipRow]) -> None:
    for _, group in groupby(adapted, take_key):
        take = list(group)
        spread = np.nan
        if len(take) > 1 and measures.in_step(take[0]) and not take[0].aligned:
            spread = 100 * measures.spread([[adapted[clip] for clip in take]])
        for clip in take:
            rows[clip] |= {"heading": measures.heading(adapted[clip]), "spread": spread}


@contextmanager
def _noting_fault(row: ClipRow) -> Iterator[None]:
    try:
        yield
    except UserError as error:
        row.clear()
        row["fault"] = str(error)
