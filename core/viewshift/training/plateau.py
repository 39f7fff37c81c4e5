"""The schedule that lowers the learning rate when validation stops improving."""

from dataclasses import dataclass, replace

_CUT = 0.1
_COOLDOWN = 2  # validations after a cut that do not count as stalled, while the new rate takes effect


@dataclass(frozen=True)
class Plateau:
    """How long validation has stalled, and the learning-rate factor that earlier stalls have led to."""

    factor: float = 1.0
    best: float | None = None
    stalled: int = 0  # validations since the best; below 0 just after a cut

    def after(self, score: float, patience: int) -> "Plateau":
        """Take in a score, of which more is better. `patience` in a row without a new best cut the rate."""
        if self.best is None or score > self.best:
            return replace(self, best=score, stalled=min(self.stalled + 1, 0))
        if self.stalled + 1 < patience:
            return replace(self, stalled=self.stalled + 1)
        return replace(self, factor=self.factor * _CUT, stalled=-_COOLDOWN)
