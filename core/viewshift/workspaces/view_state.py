"""Everything that a user can set about how a clip is shown."""

from dataclasses import dataclass
from typing import Annotated, Generic, Literal, Self, TypeVar, get_args

from pydantic import AliasChoices, BaseModel, ConfigDict, Field

from viewshift.models.references import AUTO, FLOW_MODEL, PAPER_FLOW_MODEL
from viewshift.panels.flow_painting import LEAST_GAIN, MOST_GAIN, FlowLook, FlowStyle

FLIGHT = "flight"
MOST_PINS = 3

ModelRole = Literal["view_model", "flow_model", "other_view_model", "other_flow_model"]
MODEL_ROLES: tuple[ModelRole, ...] = get_args(ModelRole)  # the fields of ViewState that name a model

_Angle = Annotated[float, Field(ge=-180, le=180)]
T = TypeVar("T", bool, int, float, str)
_Pin = tuple[str, Annotated[int, Field(ge=0)]]  # a clip's name and a frame


class ViewState(BaseModel):
    """The workspace, the models and the settings of the panels. Sessions store its fields under these names."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    workspace: str = "overview"  # the name of one in the registry
    # A model is named as `models.spelling` describes.
    view_model: str = AUTO
    flow_model: str = FLOW_MODEL
    other_view_model: str = "torso"  # what they are compared with
    other_flow_model: str = PAPER_FLOW_MODEL
    subject: Literal["view", "flow"] = "view"  # the kind of model that Compare and Data set show
    other_classes: bool = False  # whether scores are shown though they are over another data set's classes

    kind: Literal["colour", "depth", "infrared"] = "colour"  # the stream that the cameras' pictures show
    whole: bool = False  # whether the pictures are shown whole, not cropped to the people
    overlay: bool = True  # whether the skeleton is drawn over the pictures
    others: bool = False  # whether the overview's 3D views add the skeletons of the take's other cameras
    depth: Literal["auto", "rendered"] = "auto"  # the flow model reads real depth where there is any, or never
    every_camera: bool = False  # whether a third camera is rendered even beside two real ones
    flow_style: FlowStyle = "person"  # flow is painted on the person, or shown as its bare patches
    flow_gain: float = Field(default=1.0, ge=LEAST_GAIN, le=MOST_GAIN)  # multiplies the strength of its colours
    flow_arrows: bool = False
    # A camera that only the studio has, chosen as the source of the flow. Released sessions have the second key.
    studio_source: int | None = Field(default=None, validation_alias=AliasChoices("studio_source", "virtual_source"))
    through: str = ""  # the camera that Cameras looks through, by name; FLIGHT flies from the real to the learned one
    pins: tuple[_Pin, ...] = Field(default=(), max_length=MOST_PINS)
    hold_pins: bool = False  # whether each pinned clip stays at the frame at which it was pinned
    turn: _Angle = 0  # degrees that the real camera is moved round the person
    angles: tuple[_Angle, _Angle, _Angle] | None = None  # the virtual camera's, set by hand in What if
    colour_by: Literal["action", "view"] = "action"  # what colours the points in the map of encodings
    unseen_only: bool = False  # leave out the clips that the model was trained on
    selection: tuple[str, ...] | None = None  # the names of the clips that the list is narrowed to, in its order
    selection_name: str = ""  # what they have in common
    target: int | None = None  # the camera whose error is shown
    cloud: bool = True  # whether Cameras shows the clip's depth as points
    cloud_colouring: str = "error"  # the name of what colours the points in Flow error
    swapped: str = ""  # the name of a clip that the flow model reads in place of the source
    explained: str = ""  # the class that Explanation shows; by default the label, else the model's first choice
    robustness_clips: Annotated[int, Field(ge=1)] | Literal["quick", "all"] = "quick"  # that Robustness draws
    robustness_all_sides: bool = False  # whether it draws them from every clip, and not from the test side
    robustness_point: tuple[str, int | str] = ("pitch", 60)  # the change, and its amount, that the clip is shown under
    robustness_model: int = Field(default=0, ge=0, le=1)  # the place of the model whose point was chosen

    own: tuple[tuple[str, bool | int | float | str], ...] = ()  # the name and value of each `Setting` that was set

    @property
    def flow_look(self) -> FlowLook:
        return FlowLook(self.flow_style, self.flow_gain, self.flow_arrows)

    @property
    def shows_every_camera(self) -> bool:
        """Whether a third camera is rendered beside two real ones: it was asked for, or it is the source."""
        return self.every_camera or self.depth == "rendered" or self.studio_source is not None

    def model_key(self, role: ModelRole) -> str:
        """Give the name or path of the model in that role."""
        return getattr(self, role)

    def changed(self, **changes: object) -> Self:
        """Copy this state with other values in some fields. A name that is no field is a TypeError."""
        unknown = changes.keys() - type(self).model_fields.keys()
        if unknown:
            raise TypeError(f"ViewState has no field {', '.join(sorted(unknown))}")
        return self.model_copy(update=changes)

    def for_another_clip(self) -> Self:
        """Copy this state without the settings that make sense for one clip only."""
        return self.changed(studio_source=None, depth="auto", angles=None, swapped="", explained="")


@dataclass(frozen=True)
class Setting(Generic[T]):
    """A value that one workspace keeps in the view state, without a field there. Sessions store it by its name."""

    name: str
    default: T

    def of(self, state: ViewState) -> T:
        """Give its value. One of another type, which an edited session may hold, counts as not set."""
        value = dict(state.own).get(self.name)
        return value if isinstance(value, type(self.default)) else self.default

    def changes(self, state: ViewState, value: T) -> dict[str, object]:
        """Give the change of the view state's fields that sets it."""
        return {"own": tuple((dict(state.own) | {self.name: type(self.default)(value)}).items())}
