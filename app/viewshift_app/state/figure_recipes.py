"""From a figure's recipe back to its scene."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from viewshift.errors import UserError
from viewshift.geometry import schemes
from viewshift.models.bundled_weights import retrained_note
from viewshift.models.card import bundled
from viewshift.models.references import describe, loaded
from viewshift.session_file import SavedScene
from viewshift.training.run_folder import RunFolder
from viewshift.workspaces.view_state import ViewState
from viewshift_app.state.session import Data

if TYPE_CHECKING:
    from viewshift.export.figure.recipe import FigureRecipe


def figure_scene(
    recipe: "FigureRecipe", places: Sequence[Data | tuple[str, ...]], models: Sequence[str], runs: Sequence[Path]
) -> tuple[Data, SavedScene, str] | None:
    """In the first of `places` that has its clip, with a line for the user if its model is not at hand. Slow."""
    for place in places:
        with suppress(UserError):
            data = place if isinstance(place, Data) else Data.at(place)
            if data.catalogue[recipe.clips[0]].dataset.key == recipe.dataset:
                break
    else:
        return None
    settings, note = recipe.settings, ""
    choices: dict[str, Any] = {"kind": settings.picture, "overlay": settings.overlay, "depth": settings.depth}
    choices["workspace"] = "cameras" if recipe.kind == "camera" else "overview"
    for model in recipe.models[:1]:
        steps = [str(path) for run in runs for path in RunFolder(run).checkpoints().values()]
        role = "flow_model" if recipe.kind == "flow" else "view_model"
        if key := next((key for key in (*models, *steps) if _is(key, model.name, model.hash)), None):
            choices[role] = key
        elif model.bundled and model.name in bundled():
            choices[role] = model.name
            note = retrained_note([model.name], "figure")
        else:
            note = f"This is not the figure's model. It was drawn with {model.name} {model.hash}: File > Open model."
    first = recipe.frames[0][0] - 1
    scene = SavedScene(paths=data.catalogue.paths, clip=recipe.clips[0], frame=first, playing=False, eye=recipe.eye)
    return data, scene.model_copy(update={"choices": ViewState(**choices)}), note


def _is(key: str, name: str, digest: str) -> bool:
    if key in schemes.FIXED:
        return schemes.title(key) == name
    with suppress(UserError):
        card = describe(key)[2]
        return bool(card and card.name == name and getattr(loaded(key), "identity", "") == f"{name} {digest}")
    return False
