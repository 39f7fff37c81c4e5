"""A saved session: what is on the screen, and the bookmarks that make a talk of it. One JSON file."""

import json
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator

from viewshift.clip import Clip
from viewshift.data.catalogue import DEMO, Catalogue
from viewshift.data.io.text import read_text
from viewshift.drawing.orbit_camera import OrbitCamera
from viewshift.errors import BadFile, UserError, first_fault
from viewshift.file_names import escaped
from viewshift.files import refuse_newer, typed_path, write_whole
from viewshift.geometry.schemes import FIXED
from viewshift.models import spelling
from viewshift.models.bundled import bundled_view_models, bundled_weights
from viewshift.models.card import bundled
from viewshift.models.references import AUTO
from viewshift.workspaces.registry import workspace_named
from viewshift.workspaces.view_state import MODEL_ROLES, ViewState

VERSION = 3  # 3 added the workspaces' `own` settings, and `enlarged`
SUFFIX = ".viewshift"
SPEEDS = (0.1, 0.25, 0.5, 1.0, 2.0, 4.0)  # at which a clip can be played, as shares of life's
FROM_SCRIPT = "python:"  # begins the key of a model or data that a script gave, and that no file holds

# Version 1 did not store the bundled models' weights. These are those of 0.2.0, the release that saved such sessions.
_WEIGHTS_OF_VERSION_1 = {"nucla-va": "c22abb0dea3b", "sbu-va": "1ddc54787b0f", "studio-depth": "74a86a496a9e"}


class SavedScene(BaseModel):
    """One moment of the window: the data, the clip, the frame and how they are shown. A bookmark is one of these."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    paths: tuple[str, ...] = Field(default=(DEMO,), min_length=1)
    clip: str | None = None
    frame: int = Field(default=0, ge=0)
    playing: bool = True
    choices: ViewState = ViewState()
    eye: OrbitCamera | None = None  # None frames the scene anew for the window's size
    enlarged: str = ""  # the name of the one cell that is shown, if not all are
    caption: str = Field(default="", max_length=2000)
    seconds: float | None = Field(default=None, gt=0, le=3600)  # after which a talk moves on by itself
    speed: float = 1  # one of SPEEDS, at which a talk plays it

    @field_validator("choices")
    @classmethod
    def _has_known_workspace(cls, state: ViewState) -> ViewState:
        try:
            workspace_named(state.workspace)
        except UserError as error:
            raise ValueError(str(error)) from None
        return state

    @field_validator("speed")
    @classmethod
    def _is_listed(cls, speed: float) -> float:
        if speed not in SPEEDS:
            raise ValueError(f"is not one of {', '.join(f'{one:g}' for one in SPEEDS)}")
        return speed

    @field_validator("eye")
    @classmethod
    def _can_see(cls, eye: OrbitCamera | None) -> OrbitCamera | None:
        if eye and not (eye.distance > 0 and 1 <= eye.field <= 170):
            raise ValueError("needs a distance above 0, and a field of 1 to 170 degrees")
        return eye

    def relocated(self, move: Callable[[str], str]) -> Self:
        """Copy this with `move` applied to every path in it."""
        models: dict[str, str] = {role: _moved(self.choices.model_key(role), move) for role in MODEL_ROLES}
        paths = tuple(path if path == DEMO or path.startswith(FROM_SCRIPT) else move(path) for path in self.paths)
        return self.model_copy(update={"paths": paths, "choices": self.choices.changed(**models)})

    def clip_in(self, catalogue: Catalogue) -> Clip:
        """Find its clip in its data. A scene that names none shows the first."""
        return catalogue[self.clip] if self.clip else catalogue.clips[0]

    @property
    def models(self) -> list[str]:
        """The keys of the models that it uses, but for those that come with viewshift."""
        keys = [self.choices.model_key(role) for role in MODEL_ROLES]
        return [key for key in keys if not _built_in(key)]

    @property
    def storable(self) -> bool:
        """Whether files hold all its data and models. What a script gave cannot be stored."""
        return not any(place.startswith(FROM_SCRIPT) for place in (*self.paths, *self.models))

    def without(self, models: set[str]) -> Self:
        """Copy this with the default model in place of each of these."""
        lost = [role for role in MODEL_ROLES if self.choices.model_key(role) in models]
        defaults: dict[str, str] = {role: ViewState().model_key(role) for role in lost}
        return self.model_copy(update={"choices": self.choices.changed(**defaults)})


class SessionFile(SavedScene):
    """A `.viewshift` file: the scene that was on the screen, with the theme, the listed models and the bookmarks."""

    version: int = VERSION
    theme: Literal["dark", "light"] = "dark"
    opened: tuple[str, ...] = ()  # the models and runs that are listed
    bookmarks: tuple[SavedScene, ...] = ()
    unsaved: bool = False  # in the last session: its bookmarks are in no other file
    weights: dict[str, str] = Field(default_factory=bundled_weights)  # of the bundled models, when it was saved

    def relocated(self, move: Callable[[str], str]) -> Self:
        opened = tuple(_moved(model, move) for model in self.opened)
        bookmarks = tuple(bookmark.relocated(move) for bookmark in self.bookmarks)
        return super().relocated(move).model_copy(update={"opened": opened, "bookmarks": bookmarks})

    def retrained(self) -> list[str]:
        """Name the bundled models that it uses, and whose weights have changed since it was saved."""
        used = {scene.choices.model_key(role) for scene in (self, *self.bookmarks) for role in MODEL_ROLES}
        used |= {part for key in used for part in spelling.parts(key)}
        if AUTO in used:
            used |= set(bundled_view_models())
        return [name for name, now in bundled_weights().items() if name in used and self.weights.get(name, now) != now]

    def missing_data(self) -> list[str]:
        """List the paths of its scenes' data that no longer exist."""
        paths = dict.fromkeys(path for scene in (self, *self.bookmarks) for path in scene.paths)
        on_disk = [path for path in paths if path != DEMO and not path.startswith(FROM_SCRIPT)]
        return [path for path in on_disk if not os.path.exists(path)]  # noqa: PTH110


def read_saved(path: Path) -> SessionFile:
    """Read a session of this or an earlier version, and make its paths absolute."""
    try:
        fields = json.loads(read_text(path))
        refuse_newer(path, fields["version"], VERSION)
        if fields["version"] == 1:
            fields = _from_version_1(fields)
        saved = SessionFile.model_validate(fields)
    except ValidationError as error:
        raise BadFile(path, f"bad session: {first_fault(error)}") from None
    except json.JSONDecodeError as error:
        raise BadFile(path, f"not a whole viewshift session: line {error.lineno}: {error.msg}") from None
    except (KeyError, TypeError, ValueError, RecursionError):
        raise BadFile(path, "not a whole viewshift session") from None
    return saved.relocated(lambda place: str(path.absolute().parent / typed_path(place)))


def write_saved(path: Path, saved: SessionFile) -> None:
    """Write a session. What lies in or below the file's folder is named from there, so the folder can be copied."""
    folder = path.absolute().parent

    def stored(place: str) -> str:
        whole = typed_path(place).absolute()
        return f"./{whole.relative_to(folder).as_posix()}" if whole.is_relative_to(folder) else str(whole)

    text = json.dumps(saved.relocated(stored).model_dump(), indent=1, ensure_ascii=False)
    write_whole(path, escaped(text).encode())


def _from_version_1(fields: dict[str, Any]) -> dict[str, Any]:
    """Fill in what a session of version 1 took for granted: the bundled weights, and the default flow model."""

    def with_flow_model(scene: dict[str, Any]) -> dict[str, Any]:
        return {**scene, "choices": {"flow_model": "studio-depth", **scene.get("choices", {})}}

    bookmarks = [with_flow_model(bookmark) for bookmark in fields.get("bookmarks", ())]
    return with_flow_model(fields) | {"version": VERSION, "weights": _WEIGHTS_OF_VERSION_1, "bookmarks": bookmarks}


def _built_in(model: str) -> bool:
    return model in (AUTO, *FIXED) or model in bundled()


def _moved(model: str, move: Callable[[str], str]) -> str:
    return model if model == AUTO or model.startswith(FROM_SCRIPT) else spelling.moved(model, move)
