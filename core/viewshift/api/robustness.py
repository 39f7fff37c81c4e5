"""`viewshift.robustness`, and its result."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from viewshift import inline
from viewshift.api.arguments import DataLike, ModelLike, as_catalogue, as_models
from viewshift.checking import checked
from viewshift.data.catalogue import Problem
from viewshift.errors import UserError
from viewshift.evaluation.robustness import report
from viewshift.evaluation.robustness.changes import CHANGES, Condition
from viewshift.evaluation.robustness.measure import measure_robustness
from viewshift.evaluation.robustness.result import DEFAULT_CLIPS, ModelAnswers, Robustness, RobustnessOptions
from viewshift.outcome import left_out_count
from viewshift.panels.robustness import loss_text
from viewshift.progress import Progress, shown

if TYPE_CHECKING:
    import pandas as pd

_CLASSES_SHOWN = 3


@checked
def robustness(
    model: ModelLike | Sequence[ModelLike],
    data: DataLike,
    *,
    changes: str | Sequence[str] = (),
    clips: int | Literal["all"] = DEFAULT_CLIPS,
    seed: int = 0,
    protocol: str | None = None,
    device: str = "auto",
    progress: Progress | None = None,
) -> "RobustnessTest":
    """Test classifiers of skeletons on clips that are turned, made noisy, robbed of a limb or of frames.

    Answers are cached, so a call that was interrupted carries on, and `figure("robustness", ...)` runs nothing again.

    Args:
        model: One or several, as for `evaluate`, as are `data`, `protocol`, `device` and `progress`.
        changes: Some of yaw, pitch, roll, noise, limb and frame-rate. By default, all.
        clips: The size of the sample of a larger test side, or "all".
        seed: Draws the sample.
    """
    names = dict.fromkeys(([changes] if isinstance(changes, str) else changes) or CHANGES)
    known = {str(name): name for name in CHANGES}
    for name in names.keys() - known.keys():
        raise UserError(f"changes: there is no {name!r}; there are {', '.join(CHANGES)}")
    if clips != "all" and clips < 1:
        raise UserError(f"clips is {clips}, but must be a whole number above 0, or 'all'")
    options = RobustnessOptions(
        tuple(known[name] for name in names), None if clips == "all" else int(clips), int(seed), protocol
    )
    catalogue = as_catalogue(data)
    models = as_models(model, device, catalogue.clips)
    with shown(progress) as progress:
        return RobustnessTest(measure_robustness(models, catalogue, options, progress))


class RobustnessTest:
    """What `robustness` measured. A notebook shows its curves, and the tables are pandas'.

    A hit is an answer that equals the label. If the model's classes are another data set's, it is one that equals the
    model's own answer to the unchanged clip, and the `measure` is then "agreement" in place of "accuracy".
    """

    def __init__(self, result: Robustness) -> None:
        self._result = result

    @cached_property
    def summary(self) -> "pd.DataFrame":
        """A row for each `model`, `change` and `amount`.

        It has the `measure`, its `value` from 0 to 1, the 95% interval from `low` to `high`, the `hits` among the
        `clips`, the value `without_copies` of training clips, and the `baseline` of always giving one answer.
        """
        import pandas as pd

        result = self._result
        rows = []
        for model, condition, names in self._points():
            share = result.share(model, condition)
            without = report.proportion_without_copies(result, model, condition)
            rows.append(
                names
                | {"measure": result.measure, "value": share.value, "low": share.low, "high": share.high}
                | {"hits": share.hits, "clips": share.clips, "without_copies": without.value if without else np.nan}
                | {"baseline": result.baseline(model)}
            )
        return pd.DataFrame(rows)

    @cached_property
    def per_clip(self) -> "pd.DataFrame":
        """A row for each `model`, `change`, `amount` and `clip`.

        It has the `label`, the `answer`, whether that is `right`, whether it has `changed` from the answer to the
        unchanged clip, and whether the model is known to have `seen` the clip in training.
        """
        import pandas as pd

        result = self._result
        classes = np.array([*result.classes, None], object)  # a clip without a label has -1
        tables = []
        for model, condition, names in self._points():
            answers = result.answers(model, condition)
            right = answers == result.labels if result.measure == "accuracy" else None
            own = {"clip": result.names, "label": classes[result.labels], "answer": classes[answers], "right": right}
            tables.append(pd.DataFrame(names | own | {"changed": answers != model.unchanged, "seen": model.seen}))
        return pd.concat(tables, ignore_index=True).astype({"right": "boolean"})

    @cached_property
    def per_class(self) -> "pd.DataFrame":
        """A row for each `model`, `change` and `class` that loses clips to it, those that break first at the top.

        `clips` are its hits when unchanged, `lost` is their share that miss, as a mean over the amounts, and
        `breaks_at` is the mildest amount that loses half of them.
        """
        import pandas as pd

        rows = [
            {"model": model["name"], "change": name, **loss}
            for model in self.to_dict()["models"]
            for name, change in model["changes"].items()
            for loss in change["classes"]
        ]
        return pd.DataFrame(rows, columns=["model", "change", "class", "clips", "lost", "breaks_at"])

    @property
    def problems(self) -> list[Problem]:
        """Each clip or file that was left out, with its `clip` and `cause`."""
        return list(self._result.problems)

    def to_dict(self) -> dict[str, Any]:
        """Give what `--json` prints."""
        return report.as_json(self._result)

    def report(self) -> list[inline.Block]:
        """Give the sentences and the tables that the command prints."""
        result = self._result
        blocks: list[inline.Block] = [report.summary(result), *(f"Model: {model.about}." for model in result.models)]
        blocks += ["In brackets: the 95% interval, which allows for the clips of one take being alike.", ""]
        conditions = {condition.title: condition for condition in result.options.conditions}
        rows = [["change", *(model.name for model in result.models)]]
        for condition in sorted(conditions.values(), key=lambda condition: not condition.is_neutral):
            rows.append([condition.title, *(_cell(result, model, condition) for model in result.models)])
        rows.append([report.BASELINES[result.measure], *(f"{result.baseline(model):.0%}" for model in result.models)])
        blocks += [rows, ""]
        for model in result.models:
            rows = [["change", f"the classes that break first for {model.name}"]]
            for name in result.options.changes:
                losses = [f"{loss.name}: {loss_text(loss)}" for loss in result.class_losses(model, name)]
                rows.append([name, "; ".join(losses[:_CLASSES_SHOWN]) or "none loses a clip"])
            blocks += [rows, ""]
        blocks += [*map(report.retrieval_note, result.models), *report.training_notes(result)]
        if result.drawn < result.test_side:
            blocks.append("--clips all tests the whole test side.")
        if result.problems:
            blocks.append(f"{left_out_count(result.problems)}.")
        return blocks

    def _points(self) -> Iterator[tuple[ModelAnswers, Condition, dict[str, Any]]]:
        for model in self._result.models:
            for condition in self._result.options.conditions:
                yield model, condition, {"model": model.name, "change": condition.change, "amount": condition.amount}

    def __repr__(self) -> str:
        result = self._result
        models = ", ".join(model.name for model in result.models)
        changes = ", ".join(result.options.changes)
        return f"<RobustnessTest of {models} on {len(result):,} clips of {result.data}: {changes}>"

    def _repr_html_(self) -> str:
        from viewshift.api.previews import robustness_curves

        summary, *details = self.report()
        tables = f"<details><summary>The numbers</summary>{inline.html(details)}</details>"
        notes = [summary, *report.training_notes(self._result)]
        return robustness_curves(self._result) + inline.html(notes) + tables


def _cell(result: Robustness, model: ModelAnswers, condition: Condition) -> str:
    share = result.share(model, condition)
    text = f"{share.hits} of {share.clips}, {share}"
    without = report.proportion_without_copies(result, model, condition)
    if without and model.seen.any():
        text += f"; without copies {without.hits} of {without.clips}"
    return text
