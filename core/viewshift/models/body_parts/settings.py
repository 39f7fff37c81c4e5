"""The settings of a body-parts run. docs/training.md describes each key."""

from typing import Literal

from pydantic import Field

from viewshift.training.settings import RenderedMotionSettings


class BodyPartsSettings(RenderedMotionSettings):
    """A body-parts network's shape, and the weights of its losses."""

    model: Literal["body-parts"] = "body-parts"
    width: int = Field(64, ge=8, le=1024, multiple_of=8)
    part_blocks: int = Field(4, ge=1, le=24)
    motion_blocks: int = Field(2, ge=1, le=24)
    gap: int = Field(1, ge=1, le=30)
    quiet: float = Field(0.02, gt=0)
    shares: float = Field(0.05, gt=0)
    pose: float = Field(0.03, gt=0)
