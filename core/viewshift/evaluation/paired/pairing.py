"""Pairing two models' results on a data set, on the clips that neither of them was trained on."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from viewshift.clip import VIEWS
from viewshift.evaluation.data_set_results import DataSetResults
from viewshift.evaluation.paired.difference import Difference, holm_adjusted, of_accuracy, of_ratio


@dataclass(frozen=True)
class Quantity:
    """A figure that two models can be compared on."""

    key: str  # as `evaluate` names it
    title: str
    factor: float  # from its values to those that are shown
    decimals: int
    unit: str = ""
    unit_of_difference: str = ""
    higher_is_better: bool = False


ACCURACY = Quantity("accuracy", "accuracy", 100, 1, "%", " points", higher_is_better=True)
SPREAD = Quantity("spread_cm", "spread", 1, 1, " cm", " cm")
FLOW_ERROR = Quantity("cross_view", "flow error", 1, 3)
NEXT_FRAME_ERROR = Quantity("next_frame_cross_view", "next-frame error", 1, 3)


@dataclass(frozen=True, eq=False)
class ComparedClips:
    """The difference on some clips: all, or those of one class or view. Clips are given by their rows."""

    difference: Difference
    rows: np.ndarray
    better: np.ndarray  # in B than in A, by most first. For accuracy, those that B fixed
    worse: np.ndarray


@dataclass(frozen=True, eq=False)
class Compared:
    """Two models on one quantity. The p-values of the classes, and those of the views, are adjusted by Holm's rule."""

    quantity: Quantity
    whole: ComparedClips
    by_class: dict[str, ComparedClips]
    by_view: dict[str, ComparedClips]  # empty for spread, which is of all of a take's views at once


@dataclass(frozen=True, eq=False)
class Paired:
    """Model B against model A, from their results on the same clips."""

    names: tuple[str, str]
    a: DataSetResults
    b: DataSetResults

    @cached_property
    def set_aside(self) -> dict[str, np.ndarray]:
        """The rows of the clips that take no part, by a few words on why. Each clip is under one cause."""
        a, b = self.a, self.b
        seen = a.seen | b.seen
        side = a.training_side | b.training_side
        knows_sides = all(one.knows_split or not one.seen.any() for one in (a, b))
        causes = {
            "unusable": ~(a.usable & b.usable),
            "trained on": seen & side if knows_sides else False,
            "copies of training clips" if knows_sides else "training clips or their copies": seen,
            "others of the training side": side,
        }
        left = np.arange(len(seen)) < min(a.looked, b.looked)
        rows = {}
        for cause, has_it in causes.items():
            if (left & has_it).any():
                rows[cause] = np.flatnonzero(left & has_it)
                left[rows[cause]] = False
        return rows

    @cached_property
    def compared(self) -> list[Compared]:
        """The quantities that both models have on some fair clip, accuracy first."""
        a, b = self.a, self.b
        fair = a.usable & b.usable & a.unseen & b.unseen
        a_right, b_right = a.predicted == a.label, b.predicted == b.label
        found = self._compare(
            ACCURACY,
            fair & (a.label >= 0) & (b.label >= 0),
            b_right.astype(int) - a_right,
            lambda rows: of_accuracy(a_right[rows], b_right[rows], a.take[rows]),
        )
        pairs = np.minimum(a.numbers["spread_pairs"], b.numbers["spread_pairs"])
        whole_takes = ~np.isin(a.take, a.take[~fair])
        found += self._ratio(SPREAD, whole_takes, [(one.numbers["spread"] * pairs, pairs) for one in (a, b)])
        for quantity, name in (FLOW_ERROR, "flow"), (NEXT_FRAME_ERROR, "next_frame"):
            sums = [(one.numbers[f"{name}_squares"], one.numbers[f"{name}_zero"]) for one in (a, b)]
            found += self._ratio(quantity, fair, sums)
        return found

    def _ratio(self, quantity: Quantity, fair: np.ndarray, sums: list[tuple[np.ndarray, np.ndarray]]) -> list[Compared]:
        """Compare a ratio of pooled sums, of which less is better. `sums` has each model's values and their bases."""
        (a, a_base), (b, b_base) = sums
        with np.errstate(invalid="ignore", divide="ignore"):
            gains = a / a_base - b / b_base
        return self._compare(
            quantity,
            fair & np.isfinite(gains),
            gains,
            lambda rows: of_ratio(a[rows], a_base[rows], b[rows], b_base[rows], self.a.take[rows]),
        )

    def _compare(
        self, quantity: Quantity, counted: np.ndarray, gains: np.ndarray, measure: Callable[[np.ndarray], Difference]
    ) -> list[Compared]:
        """Measure the difference on the counted clips, if there are any, and on each class and view of them."""
        rows = np.flatnonzero(counted)
        if not len(rows):
            return []

        def group(own: np.ndarray, difference: Difference) -> ComparedClips:
            ordered = own[np.argsort(-np.abs(gains[own]), kind="stable")]
            return ComparedClips(difference, own, ordered[gains[ordered] > 0], ordered[gains[ordered] < 0])

        def groups(column: np.ndarray, indices: dict[str, int]) -> dict[str, ComparedClips]:
            members = {name: own for name, index in indices.items() if len(own := rows[column[rows] == index])}
            differences = holm_adjusted({name: measure(own) for name, own in members.items()})
            return {name: group(own, differences[name]) for name, own in members.items()}

        a = self.a
        classes = {name: a.actions.index((number, name)) for number, name in sorted(a.actions)}
        views = {name: a.views.index(name) for name in in_view_order(a.views) if quantity is not SPREAD}
        return [Compared(quantity, group(rows, measure(rows)), groups(a.action, classes), groups(a.view, views))]


def paired_with_first(names: Sequence[str], results: Sequence[DataSetResults]) -> list[Paired]:
    """Set each later model against the first."""
    return [Paired((names[0], name), results[0], own) for name, own in zip(names[1:], results[1:], strict=True)]


def in_view_order(views: Sequence[str]) -> list[str]:
    """Put NTU's five views in their usual order, and cameras by their names."""
    return sorted(views, key=lambda name: (VIEWS.index(name) if name in VIEWS else len(VIEWS), name))
