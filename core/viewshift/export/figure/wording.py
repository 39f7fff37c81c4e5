"""The words that several kinds of figure share: labels, models' answers, and the sentences of the note."""

import re
from collections.abc import Iterable, Sequence

from viewshift.clip import Clip
from viewshift.data.autodetect.clip_source import AutoDetected
from viewshift.data.catalogue import Problem
from viewshift.drawing.charts.bars import Scores
from viewshift.errors import UserError
from viewshift.export.figure.pictures.contents import Caption
from viewshift.models.protocols import Model
from viewshift.panels.contents import Picture

NO_ANSWER = Caption("no answer: its classes are others", "muted")
_APPROXIMATE = "The joints are approximate: picture landmarks, scaled to the shape and size of a person."
_MOST_CAUSES = 10
_BEHIND = "; behind "  # between what is said of a classifier and of the camera in front of it
_PERCENTAGE = re.compile(r"([\d.]+%)")


def times(frames: Sequence[int]) -> list[str]:
    """Label frames that are counted from 0."""
    return [f"t = {frame + 1}" for frame in frames]


def lettered(index: int, text: str) -> str:
    """Put (a), (b) and so on before a heading."""
    return f"({chr(ord('a') + index)}) {text}"


def picture_label(pictures: Sequence[Picture]) -> str:
    """Name what the pictures of a row are, if they are all alike."""
    kinds = {"rendered" if picture.rendered else picture.stream for picture in pictures}
    if len(kinds) != 1 or "" in kinds:
        return "Picture"
    return kinds.pop().capitalize()


def answer_lines(scores: Sequence[Scores | None]) -> list[list[Caption]]:
    """Give a line with a model's answer for each of some clips, or no line if it has no answer for any."""
    answers = [_answer(own) if own and own.top else NO_ANSWER for own in scores]
    return [] if all(one is NO_ANSWER for one in answers) else [answers]


def _answer(scores: Scores) -> Caption:
    """Give the top class, marked right or wrong if the clip's label is among the model's classes."""
    name, score = scores.top[0]
    text = f"{name} {score:.0%}" + (" (training clip)" if scores.seen else "")
    if scores.truth is None:
        return Caption(text)
    return Caption(f"✓ {text}", "correct") if name == scores.truth else Caption(f"✗ {text}", "wrong")


def model_notes(models: Sequence[Model], labels: Sequence[str], abouts: Sequence[str]) -> list[str]:
    """Say what each model is and what it was trained on, under the label that the figure gives it.

    A classifier or a camera that several models share is described once, and after that only named.
    """
    notes = []
    told: set[str] = set()
    for model, label, about in zip(models, labels, abouts, strict=True):
        parts = about.split(_BEHIND)
        names = model.name.split(" behind ")
        if len(names) == len(parts) and told.intersection(parts):
            about = " behind ".join(name if part in told else part for name, part in zip(names, parts, strict=True))
        told.update(parts)
        if label != model.name:
            notes.append(f"{label}: {about}.")
        elif about != model.name:
            notes.append(f"Model: {about}." if len(labels) == 1 else f"{about}.")
    return notes


def summary_notes(labels: Sequence[str], summaries: Sequence[str]) -> list[str]:
    """Give each model's summary under its label; or, if they differ only in their percentages, one for all."""
    if len(summaries) < 2:
        return list(summaries)
    pieces = [_PERCENTAGE.split(summary) for summary in summaries]  # words and percentages by turns
    if any(own[::2] != pieces[0][::2] for own in pieces):
        return [f"{label}: {summary}" for label, summary in zip(labels, summaries, strict=True)]
    merged = "".join(alike[0] if len(set(alike)) == 1 else " / ".join(alike) for alike in zip(*pieces, strict=True))
    return [merged.replace("The model ", "Each model ").replace(" it has ", " they have ")]


def left_out_of_plot(problems: Iterable[Problem]) -> list[str]:
    """Count the clips that a plot has to leave out, and give the causes of the first few."""
    causes = list(dict.fromkeys(problem.cause for problem in problems))
    if len(causes) > _MOST_CAUSES:
        return [f"left out of the plot: {len(causes):,}, of which these are the first", *causes[:_MOST_CAUSES]]
    return [f"left out of the plot: {len(causes):,}", *causes] if causes else []


def is_of_studio(clip: Clip) -> bool:
    """Tell whether a clip's skeleton comes from a rendered data set. The demo's is made up, as its note says."""
    return clip.rendered and not clip.dataset.is_demo


def rendered_notes(pictures: Sequence[Picture]) -> list[str]:
    """Say so if any of the pictures is rendered."""
    rendered = [picture.rendered for picture in pictures]
    if not any(rendered):
        return []
    return [f"{'Pictures' if all(rendered) else 'Mannequins'} are rendered from skeletons."]


def data_notes(clips: Sequence[Clip]) -> list[str]:
    """Name each data set that the clips come from."""
    examples = {_data_note(clip): clip for clip in clips}
    return [*examples, *[_APPROXIMATE] * any(map(_is_approximate, examples.values()))]


def _is_approximate(clip: Clip) -> bool:
    try:
        return isinstance(clip.source, AutoDetected) and clip.skeleton().is_approximate
    except UserError:  # which is reported as the skeleton's fault
        return False


def _data_note(clip: Clip) -> str:
    if clip.dataset.is_demo:
        return "Motion made from key poses, with a tracker's faults added."
    data = f"rendered {clip.dataset.title}" if clip.rendered else clip.dataset.title
    return f"Data: {data}, already turned." if clip.aligned else f"Data: {data}."
