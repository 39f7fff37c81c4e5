"""A figure's recipe, which it carries in its metadata. It names clips and models, never a path."""

import json
import mmap
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated
from urllib.parse import quote, unquote

from pydantic import BaseModel, ConfigDict, Field, PositiveInt, ValidationError, ValidationInfo, field_validator

from viewshift.drawing.orbit_camera import OrbitCamera
from viewshift.errors import BadFile, UserError, first_fault
from viewshift.export.figure.kinds import KINDS
from viewshift.export.figure.settings import MAX_COLUMNS, FigureSettings
from viewshift.file_names import escaped
from viewshift.files import refuse_newer, typed_path
from viewshift.geometry import schemes
from viewshift.models.card import bundled
from viewshift.models.references import ModelReference, describe, loaded

VERSION = 3
SUFFIXES = (".pdf", ".svg", ".png")
# All three formats store these characters as they are, so one search finds the recipe in any of them.
_PLAIN = '{}[]:,"+ '
_FOUND = re.compile(rb"viewshift recipe (\{[ -~]{0,200000}?\});")
# Version 1 did not say whether a model was bundled. These were, in 0.2.0, the release that wrote such recipes.
_BUNDLED_IN_VERSION_1 = (("nucla-va", "ee0f1450ae3c"), ("sbu-va", "ae6c291ad74f"), ("studio-depth", "a44e5ed7daa4"))

_Frames = Annotated[tuple[PositiveInt, ...], Field(min_length=1, max_length=MAX_COLUMNS)]


class _RecipeSection(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class UsedModel(_RecipeSection):
    """A model that a figure was drawn with."""

    name: str  # on its card, or the title of a fixed scheme
    hash: str  # of its weights; empty if viewshift has none
    bundled: bool = False  # its name cannot tell, as a user's run may have the same


class FigureRecipe(_RecipeSection):
    """All that is needed to draw a figure again, given its data."""

    version: int = VERSION
    kind: str  # the name of one of `KINDS`
    dataset: str  # DataSet.key
    dataset_title: str
    clips: tuple[str, ...]  # for a plot of a data set, one by which that is found again; none for training curves
    frames: tuple[_Frames, ...]  # drawn of each clip, counted from 1; none in a plot
    models: tuple[UsedModel, ...]  # none if the model's row is left out
    eye: OrbitCamera | None  # of the 3D views
    settings: FigureSettings  # as they were asked for
    caption: str = ""  # the note at its foot, even if that is turned off

    @field_validator("kind")
    @classmethod
    def _known(cls, kind: str) -> str:
        if kind not in KINDS:
            raise ValueError(f"{kind!r} is not one of {', '.join(KINDS)}")
        return kind

    @field_validator("clips")
    @classmethod
    def _some(cls, clips: tuple[str, ...], info: ValidationInfo) -> tuple[str, ...]:
        if not clips and KINDS[info.data.get("kind", "views")].source != "runs":
            raise ValueError("needs a clip")
        return clips

    @field_validator("frames")
    @classmethod
    def _of_each_clip(cls, frames: tuple[_Frames, ...], info: ValidationInfo) -> tuple[_Frames, ...]:
        if not KINDS[info.data.get("kind", "views")].is_plot and len(frames) != len(info.data.get("clips", frames)):
            raise ValueError("needs a list for each clip")
        return frames

    def stamp(self) -> str:
        """Give the text for a file's metadata: JSON, with a URL's escapes."""
        text = json.dumps(self.model_dump(), separators=(",", ":"), ensure_ascii=False)
        return f"viewshift recipe {quote(escaped(text), _PLAIN)};"


def read_recipe(path: str | Path) -> FigureRecipe:
    """Read the recipe of a PDF, SVG or PNG that viewshift drew."""
    path = typed_path(path)
    try:
        with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
            found = _FOUND.search(content)
            text = found[1].decode() if found else ""
        fields = json.loads(unquote(text))
        refuse_newer(path, fields["version"], VERSION)
        if fields["version"] == 1:
            for model in fields["models"]:
                model["bundled"] = (model["name"], model["hash"]) in _BUNDLED_IN_VERSION_1
        recipe = FigureRecipe.model_validate(fields | {"version": VERSION})
        return recipe if fields["version"] >= 3 else _as_drawn_before_version_3(recipe)
    except OSError as error:
        raise BadFile(path, error.strerror or str(error)) from None
    except ValidationError as error:
        raise BadFile(path, f"bad recipe: {first_fault(error)}") from None
    except (KeyError, TypeError, ValueError, RecursionError):
        raise BadFile(path, "has no recipe: viewshift did not draw it, or another program saved it again") from None


def _as_drawn_before_version_3(recipe: FigureRecipe) -> FigureRecipe:
    """Spell out what a figure of flow showed then: always three cameras, bare patches, and no row of error."""
    changes: dict[str, object] = {}
    if recipe.kind in ("flow", "error"):
        changes["every_camera"] = True
    if recipe.kind == "flow":
        changes |= {"flow_style": "patches", "rows": KINDS["flow"].shown_rows(recipe.settings)}
    return recipe.model_copy(update={"settings": recipe.settings.model_copy(update=changes)})


@dataclass(frozen=True)
class FoundModel:
    """The model to draw a figure with again."""

    key: str  # a fixed scheme, a bundled name or a path
    retrained: bool = False  # it is the figure's bundled model, but has other weights today


def find_model(used: UsedModel, candidates: Sequence[str] = ()) -> FoundModel | None:
    """Look for a figure's model among the fixed schemes and `candidates`, and then among the bundled models."""
    for key in (*schemes.FIXED, *candidates):
        if _is_same(key, used):
            return FoundModel(key)
    if used.bundled and used.name in bundled():
        return FoundModel(used.name, retrained=not _is_same(used.name, used))
    return None


def has_name_of(reference: ModelReference, used: UsedModel) -> bool:
    """Tell whether a model has the name of a figure's model, without reading its weights."""
    try:
        return describe(reference).model_name == used.name
    except UserError:
        return False


def _is_same(key: str, used: UsedModel) -> bool:
    """Tell whether a model has that name and hash. Its weights are read only if the name is right."""
    try:
        return (
            bool(used.hash or key in schemes.FIXED) and has_name_of(key, used) and loaded(key).weights_hash == used.hash
        )
    except UserError:
        return False
