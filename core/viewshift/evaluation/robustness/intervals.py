"""A share of some clips, with an interval that allows for the clips of one take being alike."""

from dataclasses import dataclass

import numpy as np

_Z = 1.96  # standard deviations that hold 95%
_ENOUGH_TAKES = 10  # with a hit, and with a miss, to tell how alike the clips of a take are


@dataclass(frozen=True)
class Proportion:
    """How many of some clips are hits, with the 95% interval of that share."""

    hits: int
    clips: int
    low: float
    high: float

    @property
    def value(self) -> float:
        """The share, from 0 to 1."""
        return self.hits / self.clips

    def __str__(self) -> str:
        return f"{self.value:.0%} ({self.low:.0%} to {self.high:.0%})"

    @staticmethod
    def of(hits: np.ndarray, takes: np.ndarray) -> "Proportion":
        """Count the hits among one or more clips. Both arrays have an entry for each: a bool, and its take's number.

        The interval is Wilson's, for as many independent clips as would vary as much as these takes do (Kish's
        effective sample size). That is no more than there are clips, and no fewer than if each take's were all alike,
        which is assumed where hits or misses are too rare to tell.
        """
        _, take, sizes = np.unique(takes, return_inverse=True, return_counts=True)
        clips = len(hits)
        share = float(hits.mean())
        fewest = clips**2 / float(np.sum(sizes**2))
        effective = fewest
        hits_of_take = np.bincount(take, hits)
        if min(np.sum(hits_of_take > 0), np.sum(hits_of_take < sizes)) >= _ENOUGH_TAKES:
            residuals = hits_of_take - share * sizes
            variance = np.sum(residuals**2) / clips**2 * len(sizes) / (len(sizes) - 1)
            effective = float(np.clip(share * (1 - share) / max(variance, 1e-12), fewest, clips))
        weight = _Z**2 / effective
        middle = (share + weight / 2) / (1 + weight)
        reach = float(np.sqrt(weight * share * (1 - share) + weight**2 / 4)) / (1 + weight)
        return Proportion(
            int(hits.sum()), clips, float(np.clip(middle - reach, 0, share)), float(np.clip(middle + reach, share, 1))
        )
