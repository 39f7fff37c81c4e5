"""A model's results on a data set as charts. Each point, bar and cell knows its clips, by their rows."""

from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from viewshift.drawing.charts.bars import Bars
from viewshift.drawing.charts.chart import Chart
from viewshift.drawing.charts.matrix import Matrix
from viewshift.drawing.charts.scatter import Scatter
from viewshift.evaluation.data_set_results import DataSetResults
from viewshift.evaluation.metrics.accuracy import Accuracy, by_view
from viewshift.evaluation.paired.pairing import in_view_order
from viewshift.evaluation.robustness.report import clip_count
from viewshift.panels.contents import Shareable

T = TypeVar("T")
_HEADING_TITLE = "Viewpoint's angle by real view"  # a fixed scheme has one too, which is not learned
_FACING_TITLE = "Angle against facing"
_LEAST_TURN = 20  # degrees from the median heading, at which a body counts as turned
HEADING = (
    "Each point is a clip. Its angle is β, by which the viewpoint went round the person, in degrees, as "
    "the mean over frames. A model that undoes the view gives each real view an angle of its own."
)
FACING = (
    "Each point is a clip. Across is how far its tracked shoulders are turned from the real camera, and up is β, by "
    "which the viewpoint went round; both are means over frames. On the ideal line, the model undoes all the turn that "
    "the tracker measured, and shows everyone from one side."
)
MAP = (
    "Each point is a clip's encoding, along the two axes in which the encodings vary most (principal components). "
    "The axes have no unit; the percentage is each one's share of the variance."
)
ACCURACY = (
    "Accuracy: the percentage of clips whose label is the model's top class. Beside it stand what always answering "
    "the commonest class would give, and the mean over classes of each class's own accuracy."
)
_ALIKE = "It is taken for each class, then averaged over the classes that every view has: only the view differs."
_VIEW_ACCURACY = f"Accuracy: the percentage of clips whose label is the model's top class. {_ALIKE}"
_CONFIDENCE = f"Confidence: the score of the model's top class, in percent, as the mean over clips. {_ALIKE}"
_FLOW_ERROR = (
    f"The median over clips of the cross-view error, as a share of the error of predicting no motion. {_ALIKE}"
)
_OTHER_CLASSES = "The model's classes are not this data's, so nothing is right or wrong."
_MATRIX = "The percentage of an action's clips (a row) that have each of the model's classes (a column) on top."


@dataclass(frozen=True, eq=False)
class NoChart(Chart):
    """A chart that this model cannot fill on any data. It is left out."""


@dataclass(frozen=True, eq=False)
class Charts:
    """The charts, under a summary in sentences."""

    summary: str
    headings: Chart
    facing: Chart
    by_view: Chart
    confusion: Chart
    map: Chart


def charts(
    results: DataSetResults, by: str = "action", unseen_only: bool = False, other_classes: bool = False
) -> Charts:
    """Chart the usable clips, or those that the model was not trained on. `by` colours the map: "action" or "view".

    The charts of scores over another data set's classes need `other_classes`.
    """
    rows = np.flatnonzero(results.usable & (results.unseen | (not unseen_only)))
    if not len(rows):
        lacks = "The model was trained on all of these clips." if results.usable.any() else "No clip could be used."
        return no_charts(Shareable(lacks))
    views, view = _present(results.views, results.view[rows], in_view_order(results.views))
    numbered, action = _present(results.actions, results.action[rows], sorted(results.actions))
    actions = tuple(name for _, name in numbered)

    no_camera = "A flow model places no virtual camera." if results.flow else "This model places no virtual camera."
    headings: Chart = NoChart(_HEADING_TITLE, lacks=no_camera)
    facing: Chart = NoChart(_FACING_TITLE, lacks=no_camera)
    if "adapt" in results.capabilities:
        facing = _facing(results, rows, views, view)
        jitter = (rows * 0.6180339887 % 1 - 0.5) * 0.7  # even, and the same for a clip whatever else is shown
        points = np.stack([_unbroken(results.numbers["heading"][rows]), view + jitter], 1)
        axes = ("angle round the person β, °", "")
        headings = Scatter(
            headings.title, HEADING, points=points, rows=rows, groups=view, names=views, axes=axes, banded=True
        )
    encodings: Chart = NoChart("Map of the encodings", lacks="This model gives no encodings to map.")
    if "embed" in results.capabilities:
        encodings = Chart(encodings.title, lacks=Shareable("A map needs three clips."))
    if results.shares:
        names, groups = (views, view) if by == "view" else (actions, action)
        x, y = (f"axis {number}, {share:.0%} of the variance" for number, share in enumerate(results.shares, 1))
        points = results.places[rows]
        encodings = Scatter(encodings.title, MAP, points=points, rows=rows, groups=groups, names=names, axes=(x, y))
    bars = _by_view(results, rows, views, view)
    confusion = _confusion(results, rows, numbered, action)
    summary = _summary(results, rows)
    if results.other_classes_note and not other_classes:
        bars = NoChart(bars.title, lacks=results.other_classes_note)
        confusion = NoChart(confusion.title, lacks=results.other_classes_note)
    return Charts(summary, headings, facing, bars, confusion, encodings)


def no_charts(lacks: str) -> Charts:
    """Give empty charts that say why they are empty."""
    titles = (_HEADING_TITLE, _FACING_TITLE, "Accuracy by view", "Confusion", "Map of the encodings")
    return Charts("", *(Chart(title, lacks=lacks) for title in titles))


def accuracy(results: DataSetResults, rows: np.ndarray) -> Accuracy:
    """Score these rows, which must have one of the model's classes as their label."""
    return Accuracy.of(results.label[rows], results.predicted[rows])


def _present(names: list[T], indices: np.ndarray, order: list[T]) -> tuple[tuple[T, ...], np.ndarray]:
    """Give those of the names that occur, in that order, and the indices into them."""
    indices = np.array([order.index(name) for name in names])[indices]
    there = np.bincount(indices, minlength=len(order)) > 0
    return tuple(name for name, one in zip(order, there, strict=True) if one), (np.cumsum(there) - 1)[indices]


def _unbroken(degrees: np.ndarray) -> np.ndarray:
    """Cut the circle of angles where it is emptiest, so that a cluster about 180° stays whole."""
    cuts = np.arange(-360, 0, 30)
    crowd = np.histogram((degrees + 15) % 360, 12, (0, 360))[0]
    cut = cuts[np.lexsort((np.abs(cuts + 180), crowd))[0]]
    return (degrees - cut) % 360 + cut


def _facing(results: DataSetResults, rows: np.ndarray, views: tuple[str, ...], view: np.ndarray) -> Scatter:
    """Set the model's angle against the body's, and tell its share of any shortfall from the tracker's."""
    body = _unbroken(results.numbers["body_heading"][rows])
    beyond = _unbroken(results.numbers["heading"][rows] - body)
    usual = float(np.median(beyond))  # the side from which it likes to see people
    finding = f"The viewpoint is a median {np.median(np.abs(beyond - usual)):.0f}° off the ideal line."
    turn = body - np.median(body)
    if (is_turned := np.abs(turn) > _LEAST_TURN).any():
        share = 1 + np.median((beyond - usual)[is_turned] / turn[is_turned])
        finding += f" It follows {share:z.0%} of a tracked turn."
    angle = _unbroken(results.numbers["heading"][rows])
    usual += 360 * round(np.median(angle - body - usual) / 360)
    sides = np.array([name.endswith(" side") for name in views])[view]
    if sides.any():
        tracked, turned = (np.median(np.abs(one[sides])) for one in (body, angle - usual))
        finding += f" Side views, nominally 90°, are tracked at {tracked:.0f}° and turned by {turned:.0f}°."
    return Scatter(
        _FACING_TITLE,
        f"{FACING} {finding}",
        points=np.stack([body, angle], 1),
        rows=rows,
        groups=view,
        names=views,
        axes=("tracked body's heading, °", "viewpoint's angle β, °"),
        ideal=usual,
        finding=finding,
    )


def _summary(results: DataSetResults, rows: np.ndarray) -> str:
    """Sum the rows up. The accuracy that comes first is of the unseen ones, if there are any."""
    labelled = rows[results.label[rows] >= 0]
    rendered = " (rendered)" if results.rendered else ""
    if len(labelled):
        sentences = _accuracies(results, labelled, rendered)
        if unlabelled := len(rows) - len(labelled):
            sentences.append(f"Not scored, having none of the model's classes as a label: {clip_count(unlabelled)}.")
    else:
        lack = _OTHER_CLASSES if results.classes else "The model has no classifier."
        sentences = [f"{clip_count(len(rows))}{rendered}.", lack]
    if unusable := results.looked - int(results.usable.sum()):
        sentences.append(f"Left out, as the model cannot be run on them: {clip_count(unusable)}.")
    return " ".join(sentences)


def _accuracies(results: DataSetResults, labelled: np.ndarray, rendered: str) -> list[str]:
    """Give the accuracy on those of these rows that the model has not seen, and then that on the others."""
    unseen = labelled[results.unseen[labelled]]
    others = labelled[~results.unseen[labelled]]
    if not len(unseen):
        clips = f"{clip_count(len(others))}{rendered}"
        return [f"Accuracy {accuracy(results, others)} on {clips}.", "All of them are of its training data."]
    clips = clip_count(len(unseen))
    if results.traced:
        clips = clips.replace(" ", " unseen ")
    sentences = [f"Accuracy {accuracy(results, unseen)} on {clips}{rendered}."]
    if not results.traced:
        sentences.append("Which of them the model was trained on is not known.")
    if len(others):
        sentences.append(f"On {len(others):,} of its training data: {accuracy(results, others).value:.1%}.")
    return sentences


def _by_view(results: DataSetResults, rows: np.ndarray, views: tuple[str, ...], view: np.ndarray) -> Chart:
    """Compare the views on the classes that they all have, with equal weights, so that only the view differs."""
    labels = results.label[rows]
    actions = results.action[rows]
    scored = bool((labels >= 0).any())
    if scored:
        title = "Accuracy by view"
        about = _VIEW_ACCURACY
        form = "{:.1%}"
        compared = by_view((results.predicted[rows] == labels).astype(float), labels, view, len(views))
    elif results.classes:
        title = "Confidence by view"
        about = _CONFIDENCE
        form = "{:.1%}"
        compared = by_view(results.confidence[rows], actions, view, len(views))
    elif results.flow:
        title = "Cross-view error by source"
        about = _FLOW_ERROR
        form = "{:.2f} of no motion's"
        if not np.isfinite(results.error[rows]).any():
            return Chart(title, about, Shareable("No clip has a second camera with a true flow."))
        compared = by_view(results.error[rows], actions, view, len(views), np.median)
    else:
        return NoChart("Accuracy by view", lacks="This model has no classifier.")
    if not compared.classes:
        return Chart(title, about, Shareable("These views have no class in common, so they cannot be compared."))

    if compared.classes > 1:
        basis = [f"Mean over the {compared.classes} classes that every view has"]
    else:
        basis = ["On the one class that every view has"]
    if scored:
        basis.append(f"one answer for all gives {1 / compared.classes:.1%}")
    if uncounted := int((~compared.counted).sum()):
        basis.append(f"{clip_count(uncounted)} not counted")
    members = tuple(rows[compared.counted & (view == index)] for index in range(len(views)))
    texts = []
    for value, own in zip(compared.values, members, strict=True):
        seen = f", {results.seen[own].mean():.0%} trained on" if results.seen[own].any() else ""
        texts.append(f"{form.format(value) if np.isfinite(value) else 'none'} ({clip_count(len(own))}{seen})")
    heights = np.nan_to_num(compared.values)
    top = max(1.0, float(heights.max()))
    return Bars(
        title, about, names=views, values=heights, texts=tuple(texts), members=members, top=top, basis="; ".join(basis)
    )


def _confusion(
    results: DataSetResults, rows: np.ndarray, actions: tuple[tuple[int, str], ...], action: np.ndarray
) -> Chart:
    """Count the top classes: by label if the model's classes are the data's, and else by the data's actions."""
    scored = results.predicted[rows] >= 0
    if not scored.any():
        return NoChart("Confusion", lacks="This model has no classifier.")
    title = "Top class by action, %"
    classes = results.classes
    labelled = results.label[rows] >= 0
    if labelled.any():
        title = "Confusion: top class by label, %"
        scored = labelled
        actions = tuple(enumerate(classes, 1))
        action = results.label[rows]
    cells = action[scored] * len(classes) + results.predicted[rows[scored]]
    counts = np.bincount(cells, minlength=len(actions) * len(classes)).reshape(len(actions), -1)
    numbers, names = zip(*actions, strict=True)
    return Matrix(
        title, _MATRIX, actions=names, numbers=numbers, classes=classes, counts=counts, rows=rows[scored], cells=cells
    )
