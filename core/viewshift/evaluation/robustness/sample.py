"""The clips that all the models are tested on: a seeded sample of the test side that they share."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from viewshift import cache
from viewshift.clip import Clip
from viewshift.data.catalogue import Catalogue, Problem
from viewshift.data.discovery.takes import opened_with
from viewshift.errors import Unfit, UserError
from viewshift.evaluation import leakage
from viewshift.evaluation.clip_measures import take_key
from viewshift.evaluation.model_data import trained_on
from viewshift.evaluation.robustness.result import RobustnessOptions
from viewshift.evaluation.several_models import model_names, shared_sides
from viewshift.models.labels import true_class
from viewshift.models.model_input import ModelInput
from viewshift.models.protocols import Classifies
from viewshift.progress import Progress


@dataclass(frozen=True)
class Sample:
    """The clips that were drawn, with what each model is to them. The last three lists have an entry for each model."""

    takes: list[list[Clip]]  # in the order in which they were drawn
    test_side: int  # clips that could have been drawn
    split: str  # says which those are
    why_agreement: str  # why accuracy cannot be measured; empty if it can
    problems: list[Problem]
    model_names: list[str]  # distinct
    abouts: list[str]
    copies: list[leakage.Copies]


def draw_sample(
    models: Sequence[Classifies], catalogue: Catalogue, options: RobustnessOptions, progress: Progress
) -> Sample:
    """Draw the clips. Where accuracy is measured, those that lack one of every model's classes are left out."""
    side = shared_sides(models, catalogue, options.protocol, progress)[0]
    catalogue, clips = side.catalogue, side.clips
    split = side.title if len(clips) < len(catalogue) else "all clips"
    problems = [*catalogue.problems, *side.excluded]
    names = model_names(models)
    abouts, classes = _first_answers(models, clips, catalogue, progress)
    labelled = [
        {clip for clip in clips if true_class(model.card, own, clip)}
        for model, own in zip(models, classes, strict=True)
    ]
    why_agreement = _why_agreement(clips, names, labelled)
    if not why_agreement:
        scored = set.intersection(*labelled)
        for clip in clips:
            if clip not in scored:
                cause = f"{clip.name} is not tested: it has none of the model's classes ({clip.action})"
                problems.append(Problem(clip.name, cause))
        clips = [clip for clip in clips if clip in scored]
    takes = drawn_takes(clips, options.clips, options.seed)
    drawn = [clip for take in takes for clip in take]
    copies = [trained_on(model, drawn, opened_with(catalogue.clips), progress) for model in models]
    return Sample(takes, len(clips), split, why_agreement, problems, names, abouts, copies)


def drawn_takes(clips: Sequence[Clip], most: int | None, seed: int) -> list[list[Clip]]:
    """Draw whole takes until they have at least `most` clips, or with None all, and give each one's clips.

    A take's place follows from its name and the seed alone. So a larger sample begins with the smaller one, and a
    test that is stopped has a fair sample too.
    """
    takes = defaultdict(list)
    for clip in clips:
        takes[take_key(clip)].append(clip)
    drawn = []
    count = 0
    for key in sorted(takes, key=lambda key: cache.key(seed, key)):
        if most is not None and count >= most:
            break
        drawn.append(takes[key])
        count += len(takes[key])
    return drawn


def _first_answers(
    models: Sequence[Classifies], clips: Sequence[Clip], catalogue: Catalogue, progress: Progress
) -> tuple[list[str], list[tuple[str, ...]]]:
    """Learn what each model says of itself, and its classes, from the first clip that they all answer."""
    causes = []
    for clip in clips:
        progress("", 0, 0)
        given = ModelInput(clip)
        try:
            return [model.about(given) for model in models], [model.classify([given])[0].classes for model in models]
        except UserError as error:
            causes.append(str(error))
    raise Unfit(f"{catalogue.title}: no clip can be tested: {causes[0]}")


def _why_agreement(clips: Sequence[Clip], names: Sequence[str], labelled: Sequence[set[Clip]]) -> str:
    """Say why accuracy cannot be measured for all models. `labelled` has the clips whose label each model knows."""
    if all(clip.label is None for clip in clips):
        return "the clips have no labels"
    strangers = [name for name, own in zip(names, labelled, strict=True) if not own]
    if strangers:
        return f"the classes of {' and of '.join(strangers)} are not this data's"
    return "" if set.intersection(*labelled) else "the models have no class of these clips in common"
