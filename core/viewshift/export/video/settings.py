"""What a user can choose of a film."""

import re
from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field

from viewshift.errors import BadFile, UserError
from viewshift.export.shared_settings import Label, SharedSettings

FILM_SIZES = {".mp4": (1920, 1080), ".gif": (960, 540)}  # unless another is asked for

Side = Annotated[int, Field(ge=16, le=4096)]


class FilmSettings(SharedSettings):
    """The settings of a film."""

    size: tuple[Side, Side] | None = None  # pixels
    fps: float | None = Field(default=None, ge=1, le=120)  # None is the clip's own
    slow: float = Field(default=1, ge=1, le=20)  # frames of the film to each of the clip
    loops: int = Field(default=1, ge=1, le=100)  # times that each clip is played
    hold: float = Field(default=0, ge=0, le=600)  # seconds for which each clip's last frame stays
    captions: tuple[Label, ...] = ()  # one for all shots, or one for each
    orbit: float = 0  # degrees that the 3D views turn over each shot
    flight: bool = False  # from the real camera to the learned one
    other_classes: bool = False  # whether scores are shown though they are over another data set's classes
    theme: Literal["dark", "light"] = "dark"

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


def read_size(text: str) -> tuple[int, int]:
    """Read a size that was typed, such as 1280x720."""
    sides = re.fullmatch(r"(\d{1,9}) *[x×X] *(\d{1,9})", text)
    if not sides:
        raise UserError(f"size: {text!r} is not a width and a height, such as 1280x720")
    return int(sides[1]), int(sides[2])
