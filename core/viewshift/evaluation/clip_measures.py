"""The few numbers that data-set inference keeps of each clip. They follow from the model's capabilities."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from itertools import groupby

import numpy as np

from viewshift import cache
from viewshift.clip import Clip
from viewshift.errors import UserError
from viewshift.evaluation.leakage import stored_fingerprints
from viewshift.evaluation.metrics import view_measures as measures
from viewshift.evaluation.metrics.crop_metrics import EvaluatedDepth, depth_of
from viewshift.evaluation.metrics.next_frame_error import by_next_frames
from viewshift.evaluation.metrics.squared_error import PooledError, ScoredTake
from viewshift.geometry.layout_record import Layout
from viewshift.geometry.rotations import unit
from viewshift.models.behind_camera import BehindCamera
from viewshift.models.fixed import FixedScheme
from viewshift.models.model_input import ModelInput
from viewshift.models.protocols import Model, can_adapt, can_carry_flow, can_classify, can_embed
from viewshift.models.results import ViewAdaptation
from viewshift.progress import Progress, tracked

# Some of `NUMBERS`, and of scores, encoding, seen, rendered and mixed. A clip that cannot be used has only a `fault`.
ClipRow = dict[str, np.ndarray | float | bool | str]

NUMBERS = (
    "body_heading",  # degrees by which the tracked body is turned from facing the real camera
    "heading",  # degrees, as `view_measures` defines this and the next three
    "swing",
    "tilt",
    "facing",
    "spread",  # centimetres, of its take
    "spread_pairs",  # its share of the take's pairs of cameras; 0 unless each camera has one body in every frame
    "flow_squares",  # m²: the summed cross-view error against the true flow
    "flow_zero",  # that of predicting no motion
    "next_frame_squares",  # likewise against the later depth, where that is real
    "next_frame_zero",
)


def take_key(clip: Clip) -> tuple[str, int | None, str]:
    """Give what the clips of one take have in common, and no others."""
    return clip.dataset.key, clip.setup, clip.take_name


def trained_parts(model: Model) -> list[Model]:
    """List the models that may have been trained in a model: itself, or the two of a pair. A fixed rule is none."""
    parts = [model.classifier, model.camera] if isinstance(model, BehindCamera) else [model]
    return [part for part in parts if not isinstance(part, FixedScheme)]


class ClipMeasurer:
    """Runs one model on some whole takes at a time."""

    def __init__(self, model: Model, depth: EvaluatedDepth) -> None:
        self.model = model
        self._depth = depth
        weights = model.name if isinstance(model, FixedScheme) else model.weights_hash
        card = model.card.model_dump(mode="json") if model.card else None
        self.key = cache.key(weights, card, depth) if weights else ""  # of all that its rows depend on but the clips
        cards = [part.card for part in trained_parts(model) if part.card]
        self._fingerprints = {one for card in cards for one in stored_fingerprints(card.training)}

    def measure(self, clips: Sequence[Clip], progress: Progress) -> list[ClipRow]:
        """Give a row for each clip. They must be in the order of their takes."""
        rows: dict[Clip, ClipRow] = {clip: {} for clip in clips}
        inputs = []
        for clip in tracked(clips, "", progress):
            with _noting_fault(rows[clip]):
                inputs.append(self._read(clip, rows[clip], progress))
        adapted: dict[ModelInput, ViewAdaptation] = {}
        try:
            if inputs:
                adapted = self._run(inputs, rows)
        except UserError:  # find the clips that it fails on
            for given in inputs:
                with _noting_fault(rows[given.clip]):
                    adapted |= self._run([given], rows)
        for clip, measured in view_rows(adapted).items():
            rows[clip] |= measured
        return list(rows.values())

    def _read(self, clip: Clip, row: ClipRow, progress: Progress) -> ModelInput:
        """Read what the model takes of a clip. A flow is measured here, while the whole take is at hand."""
        model = self.model
        given = ModelInput(clip)
        if model.crop_format is None:
            given.skeleton()
        else:
            take = given.read_take(model.crop_format, depth_of(clip, self._depth), progress)
            row["rendered"] = take[0].rendered
            if can_carry_flow(model):
                source = model.read_source(take[0])
                for name, scored in ("flow", ScoredTake.by_true_flow(take)), ("next_frame", by_next_frames(clip, take)):
                    pooled = PooledError()
                    pooled.add_clip(scored.cross_view(model, source))
                    if pooled.zero:
                        row |= {f"{name}_squares": pooled.error, f"{name}_zero": pooled.zero}
                row["rendered"] = any(view.rendered for view in take)
                row["mixed"] = row["rendered"] and not take[0].rendered
        if self._fingerprints:
            with suppress(UserError):  # a model of pictures can do without a skeleton
                row["seen"] = given.skeleton().is_among(self._fingerprints)
        return given

    def _run(self, inputs: Sequence[ModelInput], rows: dict[Clip, ClipRow]) -> dict[ModelInput, ViewAdaptation]:
        """Put the inputs' scores and vectors in their rows, and give their virtual cameras if the model has any."""
        model = self.model
        clips = [given.clip for given in inputs]
        if can_classify(model):
            for clip, result in zip(clips, model.classify(inputs), strict=True):
                rows[clip]["scores"] = result.scores
        if can_embed(model):
            for clip, vector in zip(clips, model.embed(inputs), strict=True):
                rows[clip]["encoding"] = vector
        if can_adapt(model):
            return dict(zip(inputs, model.adapt(inputs), strict=True))
        return {}


def view_rows(adapted: Mapping[ModelInput, ViewAdaptation]) -> dict[Clip, dict[str, float]]:
    """Measure each input's virtual camera. The inputs must be whole takes, in order."""
    rows = {}
    for given, result in adapted.items():
        layout = given.skeleton().layout
        rows[given.clip] = {
            "heading": measures.heading(result),
            "body_heading": _body_heading(result, layout),
            "swing": measures.swing([result]),
            "tilt": measures.tilt([result], layout),
            "facing": measures.facing([result], layout),
        }
    for _, group in groupby(adapted, lambda given: take_key(given.clip)):
        take = list(group)
        if len(take) > 1 and measures.in_step(take[0].clip) and not take[0].clip.aligned:
            spread = 100 * measures.spread([[adapted[given] for given in take]])
            is_clean = all(measures.has_one_body_throughout(given.skeleton()) for given in take)
            for given in take:
                rows[given.clip] |= {"spread": spread, "spread_pairs": is_clean * (len(take) - 1) / 2}
    return rows


def _body_heading(result: ViewAdaptation, layout: Layout) -> float:
    """Give the β in degrees that would face the body as it was tracked, from its shoulder line's mean direction."""
    left, right = layout.shoulders
    body = result.skeleton[result.present[:, 0], 0]
    x, z = unit((body[:, right] - body[:, left])[:, ::2]).mean(0)
    return float(np.degrees(np.arctan2(-z, x)))


@contextmanager
def _noting_fault(row: ClipRow) -> Iterator[None]:
    try:
        yield
    except UserError as error:
        row.clear()
        row["fault"] = str(error)
