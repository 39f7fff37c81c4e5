"""What a user can choose of a film."""

import re
from pathlib import Path
from typing import Annotated, Literal

from pydantic import BeforeValidator, Field

from viewshift.errors import BadFile
from viewshift.export.options import DRAGGED_CAMERA, VIEWS_3D, Labels, Option, SharedSettings
from viewshift.workspaces.any_camera import CAMERA_ANGLE

FILM_SIZES = {".mp4": (1920, 1080), ".gif": (960, 540)}  # unless another is asked for

Side = Annotated[int, Field(ge=16, le=4096)]


def _read_size(given: object) -> object:
    """Read a size that was typed, such as 1280x720."""
    if not isinstance(given, str):
        return given
    sides = re.fullmatch(r"(\d{1,9}) *[x×X] *(\d{1,9})", given)
    if not sides:
        raise ValueError(f"{given!r} is not a width and a height, such as 1280x720")
    return sides.groups()


class FilmSettings(SharedSettings):
    """The settings of a film, or of a talk."""

    captions: Annotated[
        Labels,
        Option(
            "Caption", "Large words at the top: of all shots, or of each in turn.", "TEXT", "--caption", repeatable=True
        ),
    ] = ()
    slow: Annotated[
        float, Field(ge=1, le=20), Option("Times slower", "Smooth slow motion, from 1 to 20 times slower.", "N")
    ] = 1
    loops: Annotated[int, Field(ge=1, le=100), Option("Loops", "How often each clip is played.", "N")] = 1
    hold: Annotated[
        float, Field(ge=0, le=600), Option("Hold, seconds", "How long each clip's last frame stays.", "SECONDS")
    ] = 0
    orbit: Annotated[
        float,
        Option(
            "Orbit, degrees",
            "How far the 3D views turn over each shot. In Any camera, how far the camera goes round the person.",
            "DEG",
            only_for=(VIEWS_3D,),
        ),
    ] = 0
    camera_angle: Annotated[
        float,
        Option("Camera's angle", "Where the camera starts, from the source.", "DEG", only_for=(DRAGGED_CAMERA,)),
    ] = CAMERA_ANGLE.default
    flight: Annotated[
        bool, Option("Fly to the learned camera", "Fly from the real camera to the learned one, in the layout cameras.")
    ] = False
    fps: Annotated[
        float | None, Field(ge=1, le=120), Option("Frames a second", "Frames a second; the clip's own by default.", "N")
    ] = None
    size: Annotated[
        tuple[Side, Side] | None,
        BeforeValidator(_read_size),
        Option(
            "Size", "In pixels; 1920x1080 by default, and 960x540 for a GIF.", "WxH", hint="1920x1080", in_talks=True
        ),
    ] = None
    theme: Annotated[
        Literal["dark", "light"],
        Option("Theme", "A film is dark by default, and a talk has its session's.", in_talks=True),
    ] = "dark"
    other_classes: Annotated[
        bool, Option("Other classes", "Show scores over another data set's classes.", window="other_classes")
    ] = False

    def size_for(self, suffix: str) -> tuple[int, int]:
        """Give the size of such a file. An MP4's odd side gains a pixel, as yuv420p keeps colour in pairs."""
        width, height = self.size or FILM_SIZES[suffix]
        return (width + width % 2, height + height % 2) if suffix == ".mp4" else (width, height)

    def caption_of(self, shot: int) -> str:
        """Give the caption of the shot with that index."""
        if len(self.captions) > 1:
            return self.captions[shot]
        return self.captions[0] if self.captions else ""


def film_suffix(path: Path) -> str:
    """Give a film's suffix in lower case, or refuse a name that is not a film's."""
    if path.suffix.lower() not in FILM_SIZES:
        raise BadFile(path, f"a film's name ends in {' or '.join(FILM_SIZES)}")
    return path.suffix.lower()


def talk_options() -> dict[str, Option]:
    """Give the options of a film that a talk takes too. Its bookmarks decide the rest."""
    return {name: option for name, option in FilmSettings.options().items() if option.in_talks}
