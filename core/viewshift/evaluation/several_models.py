"""What several models need to be set side by side: the same test clips, and names that tell them apart."""

from collections.abc import Sequence
from dataclasses import replace

from viewshift.data.catalogue import Catalogue
from viewshift.errors import UserError
from viewshift.evaluation.model_data import HeldOut, held_out, model_data
from viewshift.models.protocols import Model
from viewshift.progress import Progress


def shared_sides(
    models: Sequence[Model], catalogue: Catalogue, protocol: str | None, progress: Progress
) -> list[HeldOut]:
    """Give each model's test side, narrowed to the clips that are on those of all the others."""
    for model in models:
        catalogue = model_data(catalogue, model.training)
    sides = [held_out(model, catalogue, protocol, progress) for model in models]
    narrow = [side for side in sides if len(side.clips) < len(catalogue)]
    if not narrow:
        return sides
    common = set(narrow[0].clips).intersection(*(side.clips for side in narrow[1:]))
    title = ", and also the ".join(dict.fromkeys(side.title for side in narrow))
    if not common:
        remedy = "choose one split for all with --protocol (protocol= in Python)"
        raise UserError(f"{catalogue.title}: no clip is on the {title}; {remedy}")
    clips = [clip for clip in narrow[0].clips if clip in common]
    excluded = list(dict.fromkeys(problem for side in narrow for problem in side.excluded))
    return [replace(side, clips=clips, title=title, excluded=excluded) for side in sides]


def model_names(models: Sequence[Model]) -> list[str]:
    """Give each model a name of its own. Checkpoints of one run add their step."""
    names = []
    for model in models:
        steps = {other.card.training.step for other in models if other.card and other.name == model.name}
        names.append(f"{model.name}, step {model.card.training.step}" if model.card and len(steps) > 1 else model.name)
    return distinct_names(names)


def distinct_names(names: Sequence[str]) -> list[str]:
    """Put a number after each name that has come before."""
    return [f"{name} ({names[: at + 1].count(name)})" if name in names[:at] else name for at, name in enumerate(names)]
