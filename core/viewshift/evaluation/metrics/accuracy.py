"""Accuracy with the figures that keep it from misleading where some classes are much commoner than others."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike


@dataclass(frozen=True)
class Accuracy:
    """A classifier's accuracy on some clips, as shares from 0 to 1.

    A model that always gives one answer reaches `baseline` at best, and has `chance` as its `class_mean`.
    """

    value: float
    baseline: float  # the accuracy of always answering the commonest class
    class_mean: float  # the mean over classes of each class's accuracy
    classes: int  # that the clips have
    clips: int

    @staticmethod
    def of(labels: ArrayLike, guesses: ArrayLike) -> "Accuracy":
        """Score one or more clips, from a label and a guess for each."""
        right = np.asarray(labels) == np.asarray(guesses)
        _, own_class, counts = np.unique(np.asarray(labels), return_inverse=True, return_counts=True)
        class_mean = np.mean(np.bincount(own_class, right) / counts)
        return Accuracy(
            float(right.mean()), float(counts.max() / len(right)), float(class_mean), len(counts), len(right)
        )

    @property
    def chance(self) -> float:
        return 1 / self.classes

    def __str__(self) -> str:
        mean = f"mean over {self.classes} classes {self.class_mean:.1%}" if self.classes > 1 else "one class only"
        return f"{self.value:.1%} (always the commonest class {self.baseline:.1%}, {mean})"

    def figures(self) -> dict[str, float]:
        """Give the three shares under the names that a run's validation figures have."""
        return {"accuracy": self.value, "commonest_class": self.baseline, "class_mean": self.class_mean}


@dataclass(frozen=True, eq=False)
class ByView:
    """A figure for each view, from the same classes with the same weights, so that the views can be compared."""

    values: np.ndarray  # (views,) NaN for a view with no clip, and for all if they share no class
    classes: int  # how many classes every view has
    counted: np.ndarray  # (clips,) whether each clip took part


def by_view(
    values: np.ndarray,
    classes: np.ndarray,
    views: np.ndarray,
    view_count: int,
    average: Callable[[np.ndarray], float] = np.mean,
) -> ByView:
    """Average a value within each class and view, then take each view's mean over the classes that all views have.

    The arrays have an entry for each clip. One whose value is NaN, or whose class is negative, takes no part.
    """
    counted = np.isfinite(values) & (classes >= 0)
    present = np.unique(views[counted])
    shared = np.unique(classes[counted])
    for view in present:
        shared = np.intersect1d(shared, classes[counted & (views == view)])
    counted &= np.isin(classes, shared)
    means = np.full(view_count, np.nan)
    for view in present if len(shared) else ():
        own = counted & (views == view)
        own_values = values[own]
        own_classes = classes[own]
        means[view] = np.mean([average(own_values[own_classes == one]) for one in shared])
    return ByView(means, len(shared), counted)
