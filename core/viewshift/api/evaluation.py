"""`viewshift.evaluate`, and its result."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from viewshift import inline, text_tables
from viewshift.api.arguments import DataLike, ModelLike, Place, as_catalogue, as_models
from viewshift.checking import checked
from viewshift.data.catalogue import CLIP_COLUMNS, Catalogue, Problem, clip_facts
from viewshift.errors import BadFile, UserError
from viewshift.evaluation.evaluate import Measured, measure_each
from viewshift.evaluation.metrics.baselines import has_one_of
from viewshift.evaluation.paired import report
from viewshift.evaluation.paired.pairing import Paired
from viewshift.evaluation.robustness.report import clip_count
from viewshift.files import refuse_existing, refuse_inside, typed_path, write_whole
from viewshift.models.behind_camera import with_controls
from viewshift.outcome import left_out_count
from viewshift.progress import Progress, shown

if TYPE_CHECKING:
    import pandas as pd

_TORSO = "torso: the same figure with a fixed rule in place of the camera, which turns each torso to the front."
_ANSWERS = {"answer": "str", "right": "boolean", "confidence": "float64"}
_VIEW_MEASURES = ("heading", "body_heading", "swing", "tilt", "facing", "spread")
_FLOW_MEASURES = {"flow_error": "flow", "next_frame_error": "next_frame"}  # each with the name of its sums in a row
_COLUMNS = {"model": "str", "clip": "str", "label": "str"} | _ANSWERS | {"view": "str"} | CLIP_COLUMNS
_COLUMNS |= {"seen": "boolean", "data": "str"}


@checked
def evaluate(
    model: ModelLike | Sequence[ModelLike],
    data: DataLike,
    *,
    protocol: str | None = None,
    depth: Literal["auto", "rendered", "recorded", "mixed"] = "auto",
    device: str = "auto",
    progress: Progress | None = None,
) -> "Evaluation":
    """Measure a model on held-out clips, or compare several on the same clips.

    Args:
        model: Whatever `--model` takes, a loaded model, or your own object with a `predict(clip)`. Given a list, each
            model is tested on the clips that are held out from them all, and paired with the first. A classifier
            behind a learned camera is then also tested behind the fixed rule `torso`, as a control.
        data: A path, several, "demo", a catalogue or a part of one.
        protocol: Another split than the model's own, or "all" for every clip.
        depth: What a model of pictures is shown. "mixed" renders the cameras that a real source lacks.
        device: Where the checkpoints that are named run: auto, cpu, cuda or cuda:N.
        progress: A function to call with what is under way, the steps done and their total. By default a notebook
            shows a bar.
    """
    catalogue = as_catalogue(data)
    models = as_models(model, device, catalogue.clips)
    if len(models) > 1:
        models = with_controls(models)
    with shown(progress) as progress:
        return Evaluation(*measure_each(models, catalogue, progress, protocol, depth), catalogue)


class Evaluation:
    """What `evaluate` measured. A notebook shows what the command prints, and the tables are pandas'.

    Every table has a column `model`, and with several models the rows of each in turn.
    `viewshift.figure("paired", data, model=[a, b])` draws two models' comparison.
    """

    def __init__(self, measured: dict[str, Measured], pairs: list[Paired], data: Catalogue) -> None:
        self._measured = measured
        self._pairs = pairs
        self._data = data

    @cached_property
    def summary(self) -> "pd.DataFrame":
        """A row for each `figure`, such as accuracy, with its `value`.

        Beside it are `torso`, its value with that fixed rule in place of the camera; the plain `baseline`, and
        `baseline_is` to say what that is; and any more numbers that the figure has.
        """
        import pandas as pd

        rows = [
            {"model": model, "figure": name, **figure}
            for model, own in self._measured.items()
            for name, figure in own.summary["figures"].items()
        ]
        columns = ["model", "figure", "value", "torso", "baseline", "baseline_is", *chain(*rows)]
        return pd.DataFrame(rows, columns=list(dict.fromkeys(columns)))

    @cached_property
    def per_clip(self) -> "pd.DataFrame":
        """A row for each clip that was measured, in the data's order.

        A value is missing where the model or the clip cannot give it.

        - `clip`, `label`, `view`, `take`, `performer`, `camera`, `setup`: as in the catalogue's table.
        - `answer`, `confidence`: the model's top class, and its score from 0 to 1.
        - `right`: whether that is the label. It is missing if the model's classes are another data set's.
        - `seen`: whether the model was trained on the clip or on a copy. It is missing if that cannot be told.
        - `data`: the data set's title, which says so if the joints are estimated or the measures are of renderings.

        A model with a virtual camera adds:

        - `heading`: degrees by which the virtual camera has moved round the person.
        - `body_heading`: the heading that would face the body as it was tracked.
        - `swing`: degrees by which the camera strays during the clip.
        - `tilt`, `facing`: degrees by which the transformed body is off upright, and off facing the viewer.
        - `spread`: centimetres between the transformed skeletons of the take's cameras.

        A flow model adds `flow_error` and `next_frame_error`: its cross-view error against the true flow, and against
        the later real depth, each as a share of that of predicting no motion.
        """
        import pandas as pd

        columns, rows = self._clip_table()
        return pd.DataFrame(rows, columns=list(columns)).astype(columns)

    @cached_property
    def per_class(self) -> "pd.DataFrame":
        """A row for each `label` that was scored, with its `accuracy` and its number of `clips`."""
        scored = self.per_clip.dropna(subset="right").astype({"right": bool})
        by_class = scored.groupby(["model", "label"], sort=False)["right"]
        return by_class.agg(accuracy="mean", clips="size").reset_index()

    @cached_property
    def paired(self) -> "pd.DataFrame":
        """Each later model (B) against the first (A): a row for each `figure`, on all clips and `by` view and class.

        It has both models' values, their `difference` with the 95% interval from `low` to `high`, the `p_value` of a
        paired test that counts a take as one unit, and the numbers of clips on which B is `better` and `worse`: for
        accuracy, those that it fixed and broke. With one model it is empty.
        """
        import pandas as pd

        columns, *rows = report.numbers(self._pairs)
        return pd.DataFrame(rows, columns=columns)

    @property
    def problems(self) -> list[Problem]:
        """Each clip or file that was left out, with its `clip` and `cause`."""
        problems = (Problem(**problem) for own in self._measured.values() for problem in own.summary["problems"])
        return list(dict.fromkeys(problems))

    def to_dict(self) -> dict[str, Any]:
        """Give what `--json` prints: the first model's figures, and with several also `models` and `paired`."""
        summaries = [own.summary for own in self._measured.values()]
        several = {"models": summaries, "paired": list(map(report.as_json, self._pairs))}
        return summaries[0] | (several if self._pairs else {})

    @checked
    def save_per_clip(self, path: Place, overwrite: bool = False) -> None:
        """Write `per_clip` as a CSV, as `--csv` does."""
        file = typed_path(path)
        check_outputs(file, None, len(self._measured), self._data.paths, overwrite)
        columns, rows = self._clip_table()
        write_whole(file, text_tables.spreadsheet([list(columns), *rows]))

    @checked
    def save_paired(self, path: Place, overwrite: bool = False) -> None:
        """Write `paired` as a table in LaTeX (.tex), Markdown (.md) or CSV, as `--table` does."""
        file = typed_path(path)
        check_outputs(None, file, len(self._measured), self._data.paths, overwrite)
        report.write_table(self._pairs, file)

    def _clip_table(self) -> tuple[dict[str, str], list[list[Any]]]:
        """Give the columns of `per_clip` with their types, and its rows."""
        rows = list(self._clip_rows())
        columns = dict(_COLUMNS)
        for measures in _VIEW_MEASURES, _FLOW_MEASURES:
            if any(name in row for row in rows for name in measures):
                columns |= dict.fromkeys(measures, "float64")
        return columns, [[row.get(column) for column in columns] for row in rows]

    def _clip_rows(self) -> Iterator[dict[str, Any]]:
        places = {clip.name: place for place, clip in enumerate(self._data)}
        for model, own in self._measured.items():
            for clip, row in sorted(own.rows.items(), key=lambda item: places.get(item[0].name, 0)):
                data = clip.dataset.title + (" (rendered)" if own.summary["rendered"] else "")
                values = {"model": model, "data": data, **clip_facts(clip), **row}
                if "answer" in row and has_one_of(clip, own.side.classes):
                    values["right"] = row["answer"] == clip.action
                for name, sums in _FLOW_MEASURES.items():
                    if f"{sums}_zero" in row:
                        values[name] = row[f"{sums}_squares"] / row[f"{sums}_zero"]
                yield values

    def report(self) -> list[inline.Block]:
        """Give the sentences and the tables that the command prints."""
        blocks: list[inline.Block] = []
        for own in self._measured.values():
            blocks += [*_report(own.summary, not self._pairs, _TORSO not in blocks), ""]
        if self._pairs:
            pairs = self._pairs
            blocks += [report.letters(pairs), "", report.table(pairs), "", *report.notes(pairs), report.METHOD, ""]
        return [*blocks[:-1], *([f"{left_out_count(self.problems)}."] if self.problems else [])]

    def __repr__(self) -> str:
        summaries = [own.summary for own in self._measured.values()]
        name = next(iter(summaries[0]["figures"]), "")
        values = [f"{one['figures'][name]['value']:.3f}" for one in summaries if name in one["figures"]]
        headline = f": {name} {', '.join(values)}" if values else ""
        clips = f"{clip_count(summaries[0]['clips'])} of {summaries[0]['data']}"
        return f"<Evaluation of {', '.join(self._measured)} on {clips}{headline}>"

    def _repr_html_(self) -> str:
        return inline.html(self.report())


def check_outputs(
    per_clip: Path | None, paired: Path | None, models: int, data: Sequence[str], overwrite: bool
) -> None:
    """Refuse the files that an evaluation's tables cannot go to. The command asks before it does the work."""
    if per_clip and per_clip.suffix.lower() != ".csv":
        raise BadFile(per_clip, "the table of clips is a CSV; give a name that ends in .csv")
    if paired:
        report.require_table_name(paired)
        if models < 2:
            raise UserError("the paired table compares models; give two or more")
        if per_clip and per_clip.resolve() == paired.resolve():
            raise BadFile(paired, "is given for both tables; give each its own name")
    for path in filter(None, (per_clip, paired)):
        refuse_inside(path, tuple(data))
        refuse_existing(path, overwrite)


def _report(result: dict[str, Any], by_class: bool, explains_torso: bool) -> Iterator[inline.Block]:
    """Word one model's evaluation."""
    clips = f"{result['clips']} clips"
    if result["clips"] < result["test_side"]:
        clips = f"{result['clips']} of {result['test_side']} clips"
    rendered = " (rendered)" if result["rendered"] else ""
    yield from (f"{result['model']} on {clips} of {result['data']}{rendered}; {result['split']}", "")
    beside = [(one["value"], one["torso"]) for one in result["figures"].values() if one.get("torso") is not None]
    has_torso = any(f"{value:.3f}" != f"{torso:.3f}" for value, torso in beside)  # else the model is that rule
    columns = ["value", "torso", "baseline"] if has_torso else ["value", "baseline"]
    rows = [["figure", *columns, "which is", ""]]
    for name, figure in result["figures"].items():
        others = {key: value for key, value in figure.items() if key not in (*columns, "torso", "baseline_is")}
        more = ", ".join(f"{key.replace('_', ' ')} {_number(value)}" for key, value in others.items())
        digits = 5 if name.endswith("loss") else 3
        numbers = ("" if figure.get(key) is None else f"{figure[key]:.{digits}f}" for key in columns)
        rows.append([name.replace("_", " "), *numbers, figure["baseline_is"], more])
    if result["figures"]:
        yield rows
    if by_class and "per_class" in result:
        shares = [[name, f"{share:.3f}"] for name, share in result["per_class"].items()]
        yield from ("", [["class", "accuracy"], *shares], "")
    if (copies := result.get("copies")) is not None:
        yield f"{'At least ' if result['copies_unknown'] else ''}{len(copies)} test clips are copies of training clips."
    if doubt := result["copies_unknown"]:
        yield f"Cannot tell whether {'other' if copies else 'any'} test clips were trained on: {doubt}."
    if has_torso and explains_torso:
        yield _TORSO
    yield from result["notes"]


def _number(value: float) -> str:
    """Write a count in full, and any other number to four digits."""
    return str(value) if isinstance(value, int) else f"{value:.4g}"
