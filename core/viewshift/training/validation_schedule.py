"""How often a run is validated, and on how many clips, so that a short run does not spend most of its time on that.

Costs are counted in training examples, not measured in seconds, so that a seed still fixes a run on any machine.
"""

import math

from viewshift.training.settings import Settings

USUAL_CHECKS = 20
FLOW_CLIP_COST = 15  # all of a take's frames from every camera, against one short window
_TRAINING_PER_VALIDATION = 3  # so validation takes a quarter of the time at most
_FEWEST_CLIPS = 4


def steps_between_checks(settings: Settings, steps: int, validation_cost: float) -> int:
    """Give the number of steps from one validation to the next. The last step is always validated."""
    if settings.checks != "auto":
        return math.ceil(steps / settings.checks)
    affordable = _TRAINING_PER_VALIDATION * validation_cost / settings.batch_size
    return math.ceil(max(steps / USUAL_CHECKS, affordable))


def affordable_clips(settings: Settings, most: int, clip_cost: float) -> int:
    """Count the clips to validate on: `most`, unless the run is too short to afford even one validation of those."""
    if settings.checks != "auto" or not settings.steps:
        return most
    affordable = settings.steps * settings.batch_size / (_TRAINING_PER_VALIDATION * clip_cost)
    return min(most, max(_FEWEST_CLIPS, int(affordable)))
