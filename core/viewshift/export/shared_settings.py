"""What a user can choose of both figures and films."""

import re
from dataclasses import replace
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationError, field_validator

from viewshift.drawing.orbit_camera import OrbitCamera
from viewshift.drawing.palette import LIGHT
from viewshift.errors import UserError


def _printable(text: str) -> str:
    if re.search(r"[\x00-\x09\x0b-\x1f\x7f\ud800-\udfff]", text):
        raise ValueError(f"{text!r} has a character that cannot be printed")
    return text


Label = Annotated[str, Field(max_length=200), AfterValidator(_printable)]
Word = Annotated[str, AfterValidator(lambda word: word.strip().lower())]


class SharedSettings(BaseModel):
    """The settings that figures and films share."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    title: Label | None = None
    azimuth: float | None = None  # degrees; None is the window's own angle
    elevation: float | None = Field(default=None, ge=-89, le=89)
    colours: dict[Word, str] = {}  # an ink, and what matplotlib calls a colour
    picture: Literal["colour", "depth", "infrared"] = "colour"
    depth: Literal["auto", "rendered"] = "auto"  # that the flow comes from
    overlay: bool = True  # the skeleton on the pictures
    hide_faces: bool = True

    @classmethod
    def of(cls, **values: Any) -> Self:
        """Make the settings as the constructor does, but raise a UserError for a bad value."""
        try:
            return cls(**values)
        except ValidationError as error:
            first = error.errors()[0]
            raise UserError(f"{first['loc'][0]}: {first['msg'].removeprefix('Value error, ')}") from None

    def angled(self, orbit_camera: OrbitCamera) -> OrbitCamera:
        """Turn an orbit camera to the azimuth and elevation that were asked for, if any were."""
        return replace(orbit_camera, **self.model_dump(include={"azimuth", "elevation"}, exclude_none=True))

    @field_validator("colours")
    @classmethod
    def _known(cls, colours: dict[str, str]) -> dict[str, str]:
        for ink in colours.keys() - LIGHT.keys():
            raise ValueError(f"no ink is named {ink!r}; there are {', '.join(LIGHT)}")
        return colours
