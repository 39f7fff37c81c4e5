"""One pass of a model over the test clips' skeletons, which the accuracy and the table `per_clip` both come from."""

from collections.abc import Mapping, Sequence

from viewshift.clip import Clip, Skeleton
from viewshift.data.catalogue import Problem
from viewshift.errors import BadFile, Unfit
from viewshift.evaluation.clip_measures import view_rows
from viewshift.evaluation.data_set_inference import whole_takes
from viewshift.evaluation.metrics.baselines import ClipRows, answer_row
from viewshift.models.model_input import ModelInput
from viewshift.models.protocols import Model, can_adapt, can_classify
from viewshift.models.results import ViewAdaptation
from viewshift.progress import Progress

_AT_ONCE = 64  # clips


def skeleton_rows(
    model: Model, skeletons: Mapping[Clip, Skeleton], unusable: list[Problem], progress: Progress
) -> ClipRows:
    """Give each clip's answer and view measures. The clips that the model fails on are added to `unusable`."""
    rows: ClipRows = {}
    adapted: dict[ModelInput, ViewAdaptation] = {}

    def run(inputs: Sequence[ModelInput]) -> None:
        own = list(map(answer_row, model.classify(inputs))) if can_classify(model) else [{} for _ in inputs]
        if can_adapt(model):
            adapted.update(zip(inputs, model.adapt(inputs), strict=True))
        rows.update(zip((given.clip for given in inputs), own, strict=True))

    for chunk in whole_takes(list(skeletons), _AT_ONCE):
        progress("Running the model", len(rows), len(skeletons))
        inputs = [ModelInput(clip, skeletons[clip]) for clip in chunk]
        try:
            run(inputs)
        except (BadFile, Unfit):
            for given in inputs:
                try:
                    run([given])
                except (BadFile, Unfit) as error:
                    unusable.append(Problem(given.clip.name, str(error)))
        for clip, measures in view_rows(adapted).items():
            rows[clip] |= measures
        adapted.clear()
    progress("Running the model", len(skeletons), len(skeletons))
    return rows
