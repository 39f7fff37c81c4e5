"""The rows and the figures of the tables in Li et al. (2018)."""

from collections.abc import Mapping, Sequence
from typing import Any

from viewshift.models.cross_view.settings import ActionSettings, FlowSettings
from viewshift.models.registry import NamedRow

ABLATION_ROWS = {  # Table 1
    "cross-view-only": NamedRow(("reconstruction=0", "adversarial=0")),
    "no-adversary": NamedRow(("adversarial=0",)),
    "full-method": NamedRow(()),
}
RECOGNITION_ROWS = {  # Table 2
    "scratch": NamedRow(("mode=scratch",), encoder_row="full-method"),
    "fix": NamedRow(("mode=fix",), encoder_row="full-method"),
    "fine-tune-cross-view-only": NamedRow(("mode=fine-tune",), encoder_row="cross-view-only"),
    "fine-tune-no-adversary": NamedRow(("mode=fine-tune",), encoder_row="no-adversary"),
    "fine-tune": NamedRow(("mode=fine-tune",), encoder_row="full-method"),
}
# Camera 1, the classifier's test side, has no mate to be judged against, so the encoder has a split of its own.
ENCODER_PROTOCOLS = {"ntu60-xview": "ntu60-xview-8to1"}

# A row of figures is found by the parts that were left out of the unsupervised training.
_NEITHER = ("reconstruction decoder", "view classifier")
_NO_ADVERSARY = ("view classifier",)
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


def published_loss(settings: FlowSettings, protocol: str, evaluation: Mapping[str, Any]) -> float | None:
    """Give the paper's cross-view loss for a run with these settings, if it has one."""
    weights = (settings.reconstruction, settings.adversarial)
    untrained = tuple(part for part, weight in zip(_NEITHER, weights, strict=True) if not weight)
    return _cell(_TABLE_1.get(untrained), ("ntu60-xsub", "ntu60-xview-8to1"), protocol, settings.input)


def published_accuracy(settings: ActionSettings, protocol: str, evaluation: Mapping[str, Any]) -> float | None:
    """Give the paper's accuracy in per cent for a classifier with these settings and that evaluation, if it has one."""
    untrained = () if settings.mode == "scratch" else tuple(evaluation["untrained"])
    if protocol in _TABLES_4_AND_5 and settings.input == "depth" and not untrained:
        return _TABLES_4_AND_5[protocol].get(settings.mode)
    return _cell(_TABLE_2.get((settings.mode, untrained)), ("ntu60-xsub", "ntu60-xview"), protocol, settings.input)


def _cell(row: Sequence[float] | None, protocols: Sequence[str], protocol: str, modality: str) -> float | None:
    if row is None or protocol not in protocols:
        return None
    return row[len(_INPUTS) * protocols.index(protocol) + _INPUTS.index(modality)]
