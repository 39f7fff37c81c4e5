"""What a model needs of a camera's pictures."""

from dataclasses import dataclass
from typing import Literal

InputModality = Literal["depth", "colour", "flow"]


@dataclass(frozen=True)
class FootageFormat:
    """The crop, the span of a flow and the modality in which a model takes its footage."""

    size: int  # the side of the square crop, in pixels
    gap: int  # how many frames one flow spans
    input: InputModality = "depth"  # what the model reads of its source camera. Depth is always there
    poses: bool = False  # whether it uses where the real cameras stood, which takes seconds to find for a new setup
