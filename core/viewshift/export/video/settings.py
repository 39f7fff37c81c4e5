"""What a user can choose of a film."""

from typing import Annotated, Literal

from pydantic import Field

from viewshift.export.shared_settings import SharedSettings

FILM_SIZES = {".mp4": (1920, 1080), ".gif": (960, 540)}  # unless another is asked for

Side = Annotated[int, Field(ge=16, le=4096)]


class FilmSettings(SharedSettings):
    """The settings of a film."""

    size: tuple[Side, Side] | None = None  # pixels
    fps: float | None = Field(default=None, ge=1, le=120)  # None is the clip's own
    orbit: float = 0  # degrees that the 3D views turn over the film
    flight: bool = False  # from the real camera to the learned one
    theme: Literal["dark", "light"] = "dark"
