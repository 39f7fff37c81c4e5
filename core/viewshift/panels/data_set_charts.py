"""The survey of a data set as four charts. Each mark knows its clips, as rows of the catalogue."""

from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from viewshift.clip import VIEWS
from viewshift.evaluation.data_set_inference import DataSetResults
from viewshift.evaluation.metrics.accuracy import Accuracy, by_view

T = TypeVar("T")
HEADING = (
    "Each point is a clip. Its learned angle is β, by which the virtual camera went round the person, in degrees, as "
    "the mean over frames. A model that undoes the view gives each real view an angle of its own."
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
_MATRIX = "The percentage of an action's clips (a row) that have each of the model's classes (a column) on top."


@dataclass(frozen=True, eq=False)
class Chart:
    title: str
    about: str = ""
    lacks: str = ""  # why it is empty


@dataclass(frozen=True, eq=False, kw_only=True)
class Scatter(Chart):
    points: np.ndarray  # (N, 2)
    rows: np.ndarray  # (N,)
    groups: np.ndarray  # (N,) index into `names`, which gives the colour
    names: tuple[str, ...]
    axes: tuple[str, str]
    banded: bool = False  # each group has a band of its own, at y = its index


@dataclass(frozen=True, eq=False, kw_only=True)
class Bars(Chart):
    names: tuple[str, ...]
    values: np.ndarray
    texts: tuple[str, ...]
    members: tuple[np.ndarray, ...]
    top: float
    basis: str  # the classes and clips that the values are of, and their baseline


@dataclass(frozen=True, eq=False, kw_only=True)
class Matrix(Chart):
    actions: tuple[str, ...]
    numbers: tuple[int, ...]  # of the actions, in their data set
    classes: tuple[str, ...]
    counts: np.ndarray  # (actions, classes)
    rows: np.ndarray  # (N,)
    cells: np.ndarray  # (N,) index into the flattened counts


@dataclass(frozen=True, eq=False)
class Charts:
    summary: str
    headings: Chart
    by_view: Chart
    confusion: Chart
    map: Chart


def charts(survey: DataSetResults, by: str = "action", unseen_only: bool = False) -> Charts:
    """`by` is "action" or "view": what colours the map."""
    rows = np.flatnonzero(survey.usable & ~(survey.seen & unseen_only))
    if not len(rows):
        lacks = "The model was trained on all of these clips." if survey.usable.any() else "No clip could be used."
        return no_charts(lacks)
    order = sorted(survey.views, key=lambda name: (VIEWS.index(name) if name in VIEWS else len(VIEWS), name))
    views, view = _present(survey.views, survey.view[rows], order)
    numbered, action = _present(survey.actions, survey.action[rows], sorted(survey.actions))
    actions = tuple(name for _, name in numbered)

    no_camera = "A flow model places no virtual camera." if survey.flow else "This model places no virtual camera."
    headings: Chart = Chart("Learned angle by real view", lacks=no_camera)
    if "adapt" in survey.capabilities:
        jitter = (rows * 0.6180339887 % 1 - 0.5) * 0.7  # even, and the same for a clip whatever else is shown
        points, axes = np.stack([_unbroken(survey.heading[rows]), view + jitter], 1), ("learned angle β, °", "")
        headings = Scatter(
            headings.title, HEADING, points=points, rows=rows, groups=view, names=views, axes=axes, banded=True
        )
    encodings: Chart = Chart("Map of the encodings", lacks="This model gives no encodings to map.")
    if survey.shares:
        names, groups = (views, view) if by == "view" else (actions, action)
        x, y = (f"axis {number}, {share:.0%} of the variance" for number, share in enumerate(survey.shares, 1))
        points = survey.places[rows]
        encodings = Scatter(encodings.title, MAP, points=points, rows=rows, groups=groups, names=names, axes=(x, y))
    bars, confusion = _by_view(survey, rows, views, view), _confusion(survey, rows, numbered, action)
    return Charts(_summary(survey, rows), headings, bars, confusion, encodings)


def no_charts(lacks: str) -> Charts:
    titles = ("Learned angle by real view", "Accuracy by view", "Confusion", "Map of the encodings")
    return Charts("", *(Chart(title, lacks=lacks) for title in titles))


def accuracy(survey: DataSetResults, rows: np.ndarray) -> Accuracy:
    """Score these rows, which must have one of the model's classes as their label."""
    return Accuracy.of(survey.label[rows], survey.predicted[rows])


def _present(names: list[T], indices: np.ndarray, order: list[T]) -> tuple[tuple[T, ...], np.ndarray]:
    """Those of the names that occur, in that order, and the indices into them."""
    indices = np.array([order.index(name) for name in names])[indices]
    there = np.bincount(indices, minlength=len(order)) > 0
    return tuple(name for name, one in zip(order, there, strict=True) if one), (np.cumsum(there) - 1)[indices]


def _unbroken(degrees: np.ndarray) -> np.ndarray:
    """The circle is cut where it is emptiest, so that a cluster about 180° stays whole."""
    cuts = np.arange(-360, 0, 30)
    crowd = np.histogram((degrees + 15) % 360, 12, (0, 360))[0]
    cut = cuts[np.lexsort((np.abs(cuts + 180), crowd))[0]]
    return (degrees - cut) % 360 + cut


def _clips(count: int) -> str:
    return f"{count:,} clip{'s' * (count != 1)}"


def _summary(survey: DataSetResults, rows: np.ndarray) -> str:
    labelled = rows[survey.label[rows] >= 0]
    rendered = " (rendered)" if survey.rendered else ""
    if len(labelled):
        sentences = [f"Accuracy {accuracy(survey, labelled)} on {_clips(len(labelled))}{rendered}."]
        sentences += _on_training(survey, labelled)
        if unlabelled := len(rows) - len(labelled):
            sentences.append(f"Not scored, having none of the model's classes as a label: {_clips(unlabelled)}.")
    else:
        lack = "The model's classes are not this data's, so nothing is right or wrong."
        sentences = [f"{_clips(len(rows))}{rendered}.", lack if survey.classes else "The model has no classifier."]
    if unusable := survey.looked - int(survey.usable.sum()):
        sentences.append(f"Left out, as the model cannot be run on them: {_clips(unusable)}.")
    return " ".join(sentences)


def _on_training(survey: DataSetResults, labelled: np.ndarray) -> list[str]:
    """Say which of these rows the model was trained on, and how it does on the others."""
    seen, others = int(survey.seen[labelled].sum()), labelled[~survey.seen[labelled]]
    if not survey.traced and len(others):
        if seen:
            return [f"The model was trained on at least {seen:,} of them; its card cannot tell of the others."]
        return ["Which of them the model was trained on is not known."]
    if not seen:
        return []
    rest = f"; on the other {len(others):,} it has {accuracy(survey, others)}" if len(others) else ""
    return [f"The model was trained on {seen:,} of them{rest}."]


def _by_view(survey: DataSetResults, rows: np.ndarray, views: tuple[str, ...], view: np.ndarray) -> Chart:
    """Compare the views on the classes that they all have, with equal weights, so that only the view differs."""
    labels, actions = survey.label[rows], survey.action[rows]
    scored = bool((labels >= 0).any())
    if scored:
        title, about, form = "Accuracy by view", _VIEW_ACCURACY, "{:.1%}"
        compared = by_view((survey.predicted[rows] == labels).astype(float), labels, view, len(views))
    elif survey.classes:
        title, about, form = "Confidence by view", _CONFIDENCE, "{:.1%}"
        compared = by_view(survey.confidence[rows], actions, view, len(views))
    elif survey.flow:
        title, about, form = "Cross-view error by source", _FLOW_ERROR, "{:.2f} of no motion's"
        if not np.isfinite(survey.error[rows]).any():
            return Chart(title, about, "No clip has a second camera with a true flow.")
        compared = by_view(survey.error[rows], actions, view, len(views), np.median)
    else:
        return Chart("Accuracy by view", lacks="This has no classifier.")
    if not compared.classes:
        return Chart(title, about, "These views have no class in common, so they cannot be compared.")

    if compared.classes > 1:
        basis = [f"Mean over the {compared.classes} classes that every view has"]
    else:
        basis = ["On the one class that every view has"]
    if scored:
        basis.append(f"one answer for all gives {1 / compared.classes:.1%}")
    if uncounted := int((~compared.counted).sum()):
        basis.append(f"{_clips(uncounted)} not counted")
    members = tuple(rows[compared.counted & (view == index)] for index in range(len(views)))
    texts = []
    for value, own in zip(compared.values, members, strict=True):
        seen = f", {survey.seen[own].mean():.0%} trained on" if survey.seen[own].any() else ""
        texts.append(f"{form.format(value) if np.isfinite(value) else 'none'} ({_clips(len(own))}{seen})")
    heights = np.nan_to_num(compared.values)
    top = max(1.0, float(heights.max()))
    return Bars(
        title, about, names=views, values=heights, texts=tuple(texts), members=members, top=top, basis="; ".join(basis)
    )


def _confusion(
    survey: DataSetResults, rows: np.ndarray, actions: tuple[tuple[int, str], ...], action: np.ndarray
) -> Chart:
    if not (scored := survey.predicted[rows] >= 0).any():
        return Chart("Confusion", lacks="This has no classifier.")
    title, classes = "Top class by action, %", survey.classes
    if (labelled := survey.label[rows] >= 0).any():
        title, scored, actions, action = (
            "Confusion: top class by label, %",
            labelled,
            tuple(enumerate(classes, 1)),
            survey.label[rows],
        )
    cells = action[scored] * len(classes) + survey.predicted[rows[scored]]
    counts = np.bincount(cells, minlength=len(actions) * len(classes)).reshape(len(actions), -1)
    numbers, names = zip(*actions, strict=True)
    return Matrix(
        title, _MATRIX, actions=names, numbers=numbers, classes=classes, counts=counts, rows=rows[scored], cells=cells
    )
