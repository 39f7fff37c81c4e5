"""The settings of a body-parts run."""

from typing import Literal

from pydantic import Field

from viewshift.training.settings import RenderedMotionSettings


class BodyPartsSettings(RenderedMotionSettings):
    """A body-parts network's shape, and the weights of its losses."""

    model: Literal["body-parts"] = "body-parts"
    width: int = Field(64, ge=8, le=1024, multiple_of=8, description="Features of a token, a multiple of 8.")
    part_blocks: int = Field(4, ge=1, le=24, description="Attention blocks that find the body's parts.")
    motion_blocks: int = Field(2, ge=1, le=24, description="Attention blocks that read the motion.")
    gap: int = Field(1, ge=1, le=30, description="Frames that one flow spans.")
    quiet: float = Field(
        0.02, gt=0, description="The mean square of flow below which a window's weight in the loss stops growing."
    )
    shares: float = Field(0.05, gt=0, description="Weight of the cross-entropy of each patch's body parts.")
    pose: float = Field(
        0.03,
        gt=0,
        description="Weight of the error in each person's centre and directions, which tell people apart and give the "
        "turn between cameras.",
    )
