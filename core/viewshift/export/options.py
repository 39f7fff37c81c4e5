"""The options of figures, films and talks.

Each is one field of a settings class, annotated with an `Option`. The command's flag, the dialog's row and Python's
keyword are all made from that field. Type checkers cannot follow that, so `keywords.py` gives each its line too.
"""

import inspect
import re
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field, replace
from typing import Annotated, Any, Literal, Self, TypeVar, get_args, get_origin, get_type_hints

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from viewshift.checking import WrongArgument, choices, told
from viewshift.drawing.orbit_camera import OrbitCamera
from viewshift.drawing.palette import LIGHT
from viewshift.errors import UserError
from viewshift.panels.flow_painting import LEAST_GAIN, MOST_GAIN, FlowLook, FlowStyle

FunctionT = TypeVar("FunctionT", bound=Callable[..., Any])

# The features that an export may have, in the words with which help and warnings name them.
CLIPS = "figures of chosen clips"
DATA_SET = "plots of a data set"
MODELS = "figures that run a model"
ROWS = "figures with rows of frames"
VIEWS_3D = "3D views with a free angle"
PICTURES = "pictures"
DRAGGED_CAMERA = "the layout any-camera"
CAMERA_PICTURES = "the cameras' pictures"
FLOW = "scene flow"
AXES = "plots of lines or dots"
FLOW_PICTURES = "pictures of flow"
PAGE = "a PDF, SVG or PNG"
PNG = "a PNG"


@dataclass(frozen=True)
class Option:
    """How a setting is offered to the user."""

    label: str  # in the dialog
    help: str  # in --help, the dialog's tooltip and Python's docstring
    metavar: str = ""  # stands for its value in --help
    flag: str = ""  # if that is not the field's name. "--on/--off" gives a switch its opposite
    only_for: tuple[str, ...] = ()  # it changes nothing without one of these features, or kinds of figure
    repeatable: bool = False
    hint: str = ""  # in the dialog's field, while that is empty
    choices: Mapping[Any, str] = field(default_factory=dict)  # the values that the dialog lists, with their titles
    same_row: bool = False  # the dialog puts it beside the option before
    window: str = ""  # the field of `ViewState` that sets the same in the window
    in_talks: bool = False  # a film's option that a talk takes too
    # `SharedSettings.options` takes these from the field.
    type: Any = None
    default: Any = None

    def applies(self, features: Collection[str]) -> bool:
        """Tell whether it changes an export that has these features."""
        return not self.only_for or any(feature in features for feature in self.only_for)


def _printable(text: str) -> str:
    if re.search(r"[\x00-\x09\x0b-\x1f\x7f\ud800-\udfff]", text):
        raise ValueError(f"{text!r} has a character that cannot be printed")
    return text


def _read_colours(given: object) -> object:
    """Read colours that were typed, each as NAME=COLOUR."""
    if not isinstance(given, list | tuple):
        return given
    colours = {
        colour_name.strip().lower(): colour for colour_name, _, colour in (str(pair).partition("=") for pair in given)
    }
    if len(colours) < len(given):
        raise ValueError("gives one name two colours")
    return colours


def _known_colours(colours: dict[str, str]) -> dict[str, str]:
    for colour_name in colours.keys() - LIGHT.keys():
        raise ValueError(f"no colour is named {colour_name!r}; there are {', '.join(LIGHT)}")
    return colours


Label = Annotated[str, Field(max_length=200), AfterValidator(_printable)]
FilterText = Annotated[str, Field(max_length=20_000), AfterValidator(_printable)]  # it may list clips
Labels = Annotated[tuple[Label, ...], BeforeValidator(lambda given: (given,) if isinstance(given, str) else given)]
Word = Annotated[str, AfterValidator(lambda word: word.strip().lower())]
_Colours = Annotated[dict[Word, str], BeforeValidator(_read_colours), AfterValidator(_known_colours)]


class SharedSettings(BaseModel):
    """The settings that figures and films share."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    title: Annotated[Label | None, Option("Title", "Written at the top.", "TEXT", only_for=(PAGE,))] = None
    azimuth: Annotated[
        float | None,
        Option("Angle", "Look at the 3D views from this far round.", "DEG", only_for=(VIEWS_3D,), hint="Azimuth"),
    ] = None
    elevation: Annotated[
        float | None,
        Field(ge=-89, le=89),
        Option(
            "Elevation",
            "Look down on the 3D views at this angle.",
            "DEG",
            only_for=(VIEWS_3D,),
            hint="Elevation",
            same_row=True,
        ),
    ] = None
    colours: Annotated[
        _Colours,
        Option(
            "Colours",
            "Such as left=#d55e00.",
            "NAME=COLOUR",
            "--colour",
            (PAGE,),
            repeatable=True,
            hint="left=teal | right=#0072b2",
        ),
    ] = {}
    picture: Annotated[
        Literal["colour", "depth", "infrared"],
        Option("Pictures", "What the cameras show.", only_for=(CAMERA_PICTURES,), window="kind"),
    ] = "colour"
    depth: Annotated[
        Literal["auto", "rendered"],
        Option(
            "Flow from",
            "The depth that the flow comes from.",
            only_for=(FLOW,),
            choices={"auto": "Real depth if any", "rendered": "Rendered depth"},
            window="depth",
        ),
    ] = "auto"
    every_camera: Annotated[
        bool,
        Option(
            "Third camera",
            "Render a third camera even beside two that have real depth.",
            only_for=(FLOW,),
            same_row=True,
            window="every_camera",
        ),
    ] = False
    flow_style: Annotated[
        FlowStyle,
        Option(
            "Flow",
            "Paint flow on the person, or show its bare patches.",
            only_for=(FLOW_PICTURES,),
            choices={"person": "On the person", "patches": "Bare patches"},
            window="flow_style",
        ),
    ] = "person"
    gain: Annotated[
        float,
        Field(ge=LEAST_GAIN, le=MOST_GAIN),
        Option(
            "Gain", "Multiplies the strength of the flow's colours.", "N", only_for=(FLOW_PICTURES,), window="flow_gain"
        ),
    ] = 1.0
    arrows: Annotated[
        bool,
        Option("Arrows", "Add arrows to the flow.", only_for=(FLOW_PICTURES,), same_row=True, window="flow_arrows"),
    ] = False
    overlay: Annotated[
        bool,
        Option(
            "Skeleton",
            "Lay the skeleton over the pictures. On by default.",
            flag="--overlay/--no-overlay",
            only_for=(PICTURES,),
            window="overlay",
        ),
    ] = True
    hide_faces: Annotated[
        bool,
        Option(
            "Hide faces",
            "Blur all of a real picture but the tracked bodies. On by default.",
            flag="--hide-faces/--show-faces",
            only_for=(PICTURES,),
            in_talks=True,
        ),
    ] = True

    @classmethod
    def of(cls, **values: Any) -> Self:
        """Make the settings as the constructor does, but raise a UserError for a bad value."""
        for name in values.keys() - cls.model_fields.keys():
            raise WrongArgument(f"{name}: there is no such setting; {choices(name, cls.model_fields)}")
        try:
            return cls(**values)
        except ValidationError as error:
            first = error.errors()[0]
            name, fault = str(first["loc"][0]), first["msg"].removeprefix("Value error, ")
            if first["type"].endswith("_type"):
                fault += f", not {told(first['input'])}. {cls.options()[name].help}"
            raise UserError(f"{name}: {fault}") from None

    @classmethod
    def options(cls) -> dict[str, Option]:
        """Give the option of each field, by name: first those of this class, then the shared ones."""
        types = get_type_hints(cls)
        options = {}
        for name in sorted(cls.model_fields, key=lambda name: name in SharedSettings.model_fields):
            about = cls.model_fields[name]
            (option,) = [one for one in about.metadata if isinstance(one, Option)]
            values = get_args(types[name]) if get_origin(types[name]) is Literal else ()
            options[name] = replace(
                option,
                metavar=option.metavar or "|".join(values),
                flag=option.flag or f"--{name.replace('_', '-')}",
                choices=option.choices or {value: value.capitalize() for value in values},
                type=types[name],
                default=about.default,
            )
        return options

    def without_effect(self, given: Collection[str], features: Collection[str]) -> dict[str, tuple[str, ...]]:
        """Find the `given` settings that change nothing in an export with these features, with what each is for."""
        return {
            name: option.only_for
            for name, option in self.options().items()
            if name in given and getattr(self, name) != option.default and not option.applies(features)
        }

    @property
    def flow_look(self) -> FlowLook:
        return FlowLook(self.flow_style, self.gain, self.arrows)

    def angled(self, orbit_camera: OrbitCamera) -> OrbitCamera:
        """Turn an orbit camera to the azimuth and elevation that were asked for, if any were."""
        return replace(orbit_camera, **self.model_dump(include={"azimuth", "elevation"}, exclude_none=True))


def no_effect_warnings(only_for: Mapping[str, tuple[str, ...]]) -> list[str]:
    """Word the warning for each option that changes nothing, given what it is for."""
    return [f"{name} changes nothing here: it is for {' or '.join(uses)}" for name, uses in only_for.items()]


def with_keywords(options: Mapping[str, Option]) -> Callable[[FunctionT], FunctionT]:
    """Show a function's `**settings` as a typed keyword for each option, in its signature and its docstring."""

    def decorate(function: FunctionT) -> FunctionT:
        signature = inspect.signature(function)
        *own, _ = signature.parameters.values()
        added = {name: option for name, option in options.items() if name not in signature.parameters}
        keywords = [
            inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=option.default, annotation=option.type)
            for name, option in added.items()
        ]
        function.__signature__ = signature.replace(parameters=[*own, *keywords])  # type: ignore[attr-defined]
        lines = [f"    {name}: {option.help}" for name, option in added.items()]
        function.__doc__ = "\n".join([inspect.getdoc(function) or "", "", "Settings:", *lines])
        return function

    return decorate
