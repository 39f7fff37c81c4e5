"""The controls of a workspace, as records. The window makes a widget of each, and an audience sees none."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from viewshift.data.catalogue import Problem
from viewshift.panels.sheets import Actions
from viewshift.workspaces.query import AnyQuery
from viewshift.workspaces.view_state import ModelRole, Setting, ViewState

Place = Literal["top", "top left", "top right", "bottom", "side"]  # of a bar, beside the cells


@dataclass(frozen=True)
class Bound:
    """A control that shows and changes one value of the view state."""

    field: str | Setting[Any]  # the name of a field of ViewState, or a workspace's own setting

    def value(self, state: ViewState) -> Any:
        return getattr(state, self.field) if isinstance(self.field, str) else self.field.of(state)

    def changes(self, state: ViewState, value: Any) -> dict[str, object]:
        """Give the changes of the view state that set the value."""
        return {self.field: value} if isinstance(self.field, str) else self.field.changes(state, value)


@dataclass(frozen=True)
class Choice(Bound):
    """A drop-down list."""

    about: str
    options: Sequence[tuple[str, Any]]  # texts and values
    shown: Any = None  # the value to select, if the field leaves it open
    characters: int = 0  # its width, if that is not to follow the options
    enabled: bool = True


@dataclass(frozen=True)
class Toggle(Bound):
    """A check box. It is ticked unless the value is `off`."""

    text: str
    about: str
    enabled: bool = True
    on: Callable[[Actions], Any] = lambda actions: True  # gives the value that a tick sets
    off: Any = False


@dataclass(frozen=True)
class Slider(Bound):
    """A slider of whole numbers, between its text and its value. It is disabled while the field is None."""

    text: str
    about: str
    low: int
    high: int
    pattern: str = "{:g}"  # writes the value
    index: int | None = None  # of the value, if the field is a tuple

    def value(self, state: ViewState) -> float | None:
        value = super().value(state)
        return value if self.index is None or value is None else value[self.index]

    def changes(self, state: ViewState, value: float) -> dict[str, object]:
        if self.index is None:
            return super().changes(state, value)
        values = list(super().value(state))
        values[self.index] = value
        return super().changes(state, tuple(values))


@dataclass(frozen=True)
class Button:
    """A button. With `checked`, it stays down while that is true."""

    text: str
    about: str
    action: Callable[[Actions], object]
    enabled: bool = True
    checked: bool | None = None


@dataclass(frozen=True)
class Label:
    """A few words that name the controls after them."""

    text: str
    about: str = ""


@dataclass(frozen=True)
class Heading:
    """The words that begin a top bar, and take up its spare room. By default they are the workspace's question."""

    text: str
    about: str = ""
    gloss: str = ""  # what it means, in plain words and fainter type


@dataclass(frozen=True)
class ModelChoice:
    """The badge of the model in a role, which lists the others. A plain classifier gets a second, of its camera."""

    role: ModelRole
    about: str = ""  # what the model was trained on; by default, what the workspace says of all its models


@dataclass(frozen=True)
class SecondModelChoice:
    """The list of classifiers that can be tested beside the first, with that one behind each bundled camera."""


@dataclass(frozen=True)
class ProgressBar:
    """How many clips a long query has done, with a button that stops it and takes it up again."""

    query: AnyQuery
    done: int
    total: int  # 0 if it is not known yet


@dataclass(frozen=True)
class LeftOutList:
    """A button that counts the clips that were left out, and names them when pressed."""

    problems: Sequence[Problem]
    action: Callable[[Actions], object] = lambda actions: None  # what else a press does


@dataclass(frozen=True)
class RunList:
    """The training runs with their curves, and a slider through the chosen one's checkpoints."""


@dataclass(frozen=True)
class Options:
    """A small button that opens a column of the less used controls."""

    controls: Sequence["Control"]


Control = (
    Choice
    | Toggle
    | Slider
    | Button
    | Label
    | Heading
    | ModelChoice
    | SecondModelChoice
    | ProgressBar
    | LeftOutList
    | RunList
    | Options
)


@dataclass(frozen=True)
class Bar:
    """A row of controls, in which None takes up the spare room."""

    controls: Sequence[Control | None]
    place: Place = "top"  # the bars of one place are stacked
