"""From the recipe that an exported figure carries, back to the scene that it shows."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from viewshift.errors import UserError
from viewshift.models.bundled import retrained_note
from viewshift.models.references import describe
from viewshift.session_file import SavedScene
from viewshift.training.run_folder import RunFolder
from viewshift.workspaces.view_state import ViewState
from viewshift_app.state.session import OpenData

if TYPE_CHECKING:
    from viewshift.export.recipe import FigureRecipe

DataPlace = OpenData | tuple[str, ...]  # data that is open, or the paths of some that is not


@dataclass(frozen=True)
class FigureScene:
    """The scene of a figure, with the data in which its clip was found."""

    data: OpenData
    scene: SavedScene
    note: str  # for the user, if the figure's model is not at hand


def figure_scene(
    recipe: "FigureRecipe", places: Sequence[DataPlace], models: Sequence[str], runs: Sequence[Path]
) -> FigureScene | None:
    """Rebuild a figure's scene in the first of `places` that has its clip, or give None if none has. Slow.

    Its models are looked for among `models` and the checkpoints of `runs`.
    """
    from viewshift.export.figure.kinds import KINDS  # which the window does without until it opens a figure
    from viewshift.export.recipe import find_model

    kind = KINDS[recipe.kind]
    if kind.source == "runs":
        raise UserError("Training curves have no scene to open. Open their runs, then use File > Make a figure.")
    data = _data_with_clip(recipe, places)
    if data is None:
        return None
    settings = recipe.settings
    shared = {one.window: getattr(settings, name) for name, one in settings.options().items() if one.window}
    state = ViewState(workspace=kind.workspace, **{name: value for name, value in shared.items() if value is not None})
    checkpoints = [str(path) for run in runs for path in RunFolder(run).checkpoints().values()]
    notes = []
    for prefix, used in zip(("", "other_"), recipe.models, strict=False):  # as the window's A and B
        found = find_model(used, [*models, *checkpoints])
        if found is None:
            notes.append(
                f"This is not the figure's model. It was drawn with {used.name} {used.hash}: File > Open model."
            )
            continue
        category = describe(found.key).category
        state = state.changed(**{f"{prefix}{category}_model": found.key}, subject=category)
        if found.retrained:
            notes.append(retrained_note([used.name], "figure"))
    scene = SavedScene(
        paths=data.catalogue.paths,
        clip=recipe.clips[0],
        frame=recipe.frames[0][0] - 1 if recipe.frames else 0,
        playing=False,
        choices=state,
        eye=recipe.eye,
    )
    return FigureScene(data, scene, " ".join(notes))


def _data_with_clip(recipe: "FigureRecipe", places: Sequence[DataPlace]) -> OpenData | None:
    for place in places:
        with suppress(UserError):
            data = place if isinstance(place, OpenData) else OpenData.at(place)
            if data.catalogue[recipe.clips[0]].dataset.key == recipe.dataset:
                return data
    return None
