"""The figures that the two papers give."""

from collections.abc import Mapping, Sequence
from typing import Any

from viewshift.geometry.schemes import SCHEMES
from viewshift.training.config import FlowSettings, Settings, VaSettings

# Zhang et al. (2017), Tables 1 to 4: accuracy in per cent, by protocol and scheme.
_VA: dict[str, dict[str, float]] = {
    "ntu60-xsub": dict(zip(SCHEMES, (66.3, 76.0, 75.1, 76.4, 75.0, 74.1, 77.7, 79.4, 79.4), strict=True)),
    "ntu60-xview": dict(zip(SCHEMES, (73.4, 82.3, 80.5, 85.4, 85.1, 83.9, 84.9, 87.1, 87.6), strict=True)),
    "sbu-folds": {"va": 97.2},
    "sysu-1": {"va": 76.9},
    "sysu-2": {"va": 77.5},
}
# The clips on the training and the test side of each fold of the papers' protocols.
SIDES: dict[str, Sequence[tuple[int, int]]] = {
    "ntu60-xsub": [(40_091, 16_487)],
    "ntu60-xview": [(37_646, 18_932)],
    "sbu-folds": [(282 - test, test) for test in (55, 52, 56, 54, 65)],
    "sysu-1": [(240, 240)] * 30,
    "sysu-2": [(240, 240)] * 30,
    "msr-xsub": [(160, 160)],
    "nucla-view3": [(1020, 464)],
}

# Li et al. (2018). A row is named by the parts that were left out of the unsupervised training.
_NEITHER, _NO_ADVERSARY = ("reconstruction decoder", "view classifier"), ("view classifier",)
_INPUTS = ("colour", "depth", "flow")
_TABLE_1 = {  # cross-subject, then cross-view, each for the three inputs
    _NEITHER: (0.0267, 0.0244, 0.0201, 0.0265, 0.0238, 0.0199),
    _NO_ADVERSARY: (0.0259, 0.0235, 0.0198, 0.0252, 0.0223, 0.0194),
    (): (0.0254, 0.0229, 0.0193, 0.0248, 0.0220, 0.0193),
}
_TABLE_2 = {
    ("scratch", ()): (36.6, 42.3, 70.2, 29.2, 37.7, 72.6),
    ("fix", ()): (48.9, 60.8, 77.0, 40.7, 53.9, 78.8),
    ("fine-tune", _NEITHER): (51.1, 63.5, 79.7, 42.9, 57.0, 79.9),
    ("fine-tune", _NO_ADVERSARY): (53.4, 66.0, 80.3, 46.2, 60.1, 81.9),
    ("fine-tune", ()): (55.5, 68.1, 80.9, 49.3, 63.9, 83.4),
}
_TABLES_4_AND_5 = {
    "msr-xsub": {"scratch": 42.5, "fine-tune": 82.3},
    "nucla-view3": {"scratch": 35.8, "fine-tune": 62.5},
}


def whole_split(protocol: str, sides: Sequence[tuple[int, int]]) -> str | None:
    """The paper's protocol, if one seed's runs had all of it: `sides` are the clips that they used, fold by fold."""
    if protocol == "given":  # a converted file does not name its split, but the sizes of its sides give it away
        return next((name for name in ("ntu60-xsub", "ntu60-xview") if list(sides) == SIDES[name]), None)
    if protocol == "ntu60-xview-8to1":  # the paper does not say where it cut cross-view's training side
        whole = [sum(fold) for fold in sides] == [train for train, _ in SIDES["ntu60-xview"]]
    else:
        whole = list(sides) == SIDES.get(protocol)
    return protocol if whole else None


def published(settings: Settings, protocol: str, result: Mapping[str, Any]) -> float | None:
    """The paper's figure for a run with these settings, given its evaluation."""
    if isinstance(settings, VaSettings):
        return _VA.get(protocol, {}).get(settings.scheme)
    if isinstance(settings, FlowSettings):
        weights = settings.reconstruction, settings.adversarial
        without = tuple(part for part, weight in zip(_NEITHER, weights, strict=True) if not weight)
        row, protocols = _TABLE_1.get(without), ("ntu60-xsub", "ntu60-xview-8to1")
    else:
        without = () if settings.mode == "scratch" else tuple(result["untrained"])
        if protocol in _TABLES_4_AND_5 and settings.input == "depth" and not without:
            return _TABLES_4_AND_5[protocol].get(settings.mode)
        row, protocols = _TABLE_2.get((settings.mode, without)), ("ntu60-xsub", "ntu60-xview")
    return row[3 * protocols.index(protocol) + _INPUTS.index(settings.input)] if row and protocol in protocols else None
