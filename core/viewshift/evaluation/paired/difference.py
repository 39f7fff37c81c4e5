"""The difference between two models on the same clips, with a 95% interval and a paired test.

The clips of a take are alike, so the take is the unit of both. Every array has an entry for each clip.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

LEVEL = 0.05  # the p-value below which a difference is more than noise


@dataclass(frozen=True)
class Difference:
    """A figure of model A and of model B, with the interval of B's less A's. One take gives no interval, but NaN."""

    a: float
    b: float
    low: float
    high: float
    p_value: float  # two-sided
    clips: int
    takes: int

    @property
    def value(self) -> float:
        """B's figure less A's."""
        return self.b - self.a

    @property
    def within_noise(self) -> bool:
        return self.p_value >= LEVEL


def of_accuracy(a_right: np.ndarray, b_right: np.ndarray, takes: np.ndarray) -> Difference:
    """Compare the shares of clips that two models get right.

    The test is exact: it swaps the two models within takes in every possible way. With one clip to a take that is
    McNemar's. The interval allows for one more clip fixed and one more broken, as Bonett and Price's does, so two
    models that happen to agree on a few clips are not called equal. It holds zero wherever the test allows that.
    """
    a, b, sizes = _by_take(takes, a_right, b_right, np.ones(len(takes)))
    variance = _jackknife_variance(a, sizes, b, sizes) + 2 / len(takes) ** 2
    found = _with_t_test(a.sum() / len(takes), b.sum() / len(takes), variance, sizes, len(takes))
    found = replace(found, p_value=_swap_test((b - a).astype(int)))
    low, high = np.clip([found.low, found.high], -1, 1).tolist()
    if found.within_noise:
        low, high = min(low, 0), max(high, 0)
    return replace(found, low=low, high=high)


def of_ratio(a: np.ndarray, a_base: np.ndarray, b: np.ndarray, b_base: np.ndarray, takes: np.ndarray) -> Difference:
    """Compare Σa / Σa_base with Σb / Σb_base. Bases must be positive, and bases of 1 make it a mean.

    The interval and the test are Student's, with the variance found by leaving out one take at a time. For a mean
    with one clip to a take, that is the paired t-test.
    """
    sums = _by_take(takes, a, a_base, b, b_base)
    variance = _jackknife_variance(*sums)
    return _with_t_test(a.sum() / a_base.sum(), b.sum() / b_base.sum(), variance, sums[1], len(takes))


def holm_adjusted(groups: Mapping[str, Difference]) -> dict[str, Difference]:
    """Raise the p-values of several groups by Holm's rule. Of 60 classes, three would else stand out by chance."""
    adjusted = {}
    highest = 0.0
    for rank, name in enumerate(sorted(groups, key=lambda name: groups[name].p_value)):
        highest = min(max(highest, (len(groups) - rank) * groups[name].p_value), 1)
        adjusted[name] = replace(groups[name], p_value=highest)
    return {name: adjusted[name] for name in groups}


def _by_take(takes: np.ndarray, *values: np.ndarray) -> list[np.ndarray]:
    """Sum each array within takes."""
    take = np.unique(takes, return_inverse=True)[1]
    return [np.bincount(take, one) for one in values]


def _jackknife_variance(a: np.ndarray, a_base: np.ndarray, b: np.ndarray, b_base: np.ndarray) -> float:
    """Estimate the variance of the difference of two ratios, from each take's sums."""
    if len(a) < 2:
        return np.nan
    without_each = (b.sum() - b) / (b_base.sum() - b_base) - (a.sum() - a) / (a_base.sum() - a_base)
    return float((len(a) - 1) * without_each.var())


def _with_t_test(a: float, b: float, variance: float, weights: np.ndarray, clips: int) -> Difference:
    """Add Student's interval and test. Where a few takes have most of the weight, they count as fewer (Kish)."""
    from scipy.special import stdtr, stdtrit  # not at launch

    takes = len(weights)
    freedom = max(weights.sum() ** 2 / np.square(weights).sum() - 1, 1)
    error = np.sqrt(variance)
    reach = float(stdtrit(freedom, 1 - LEVEL / 2) * error)
    can_tell = takes > 1 and not np.isclose(a, b, rtol=1e-6, atol=0)  # float32's rounding is no difference
    p_value = 2 * stdtr(freedom, -abs(b - a) / max(error, 1e-100)) if can_tell else 1
    return Difference(float(a), float(b), float(b - a) - reach, float(b - a) + reach, float(p_value), clips, takes)


def _swap_test(gains: np.ndarray) -> float:
    """Give the chance of a sum as far from zero as that of these whole numbers, if each one's sign were a coin's."""
    from scipy.special import gammaln

    chances = np.ones(1)  # of each sum of the sizes that come out positive
    for size, count in zip(*np.unique(np.abs(gains[gains != 0]), return_counts=True), strict=True):
        heads = np.arange(count + 1)
        own = np.zeros(size * count + 1)
        own[::size] = np.exp(gammaln(count + 1) - gammaln(heads + 1) - gammaln(count - heads + 1) - count * np.log(2))
        own[own < 1e-150] = 0  # products too small for a float are slow
        chances = np.convolve(chances, own)
    lesser_side = min(gains[gains > 0].sum(), -gains[gains < 0].sum())
    return min(2 * float(chances[: lesser_side + 1].sum()), 1)
