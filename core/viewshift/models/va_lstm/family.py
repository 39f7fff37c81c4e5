"""VA-LSTM's record for the registry."""

from collections.abc import Mapping
from typing import Any

from viewshift.geometry.schemes import PAPER_SCHEMES
from viewshift.models.registry import Family, Lazy, Objective
from viewshift.models.va_lstm.settings import VaSettings
from viewshift.models.va_lstm.spec import VaSpec

# Zhang et al. (2017), Tables 1 to 4: accuracy in per cent, by protocol and scheme.
_ACCURACIES: dict[str, dict[str, float]] = {
    "ntu60-xsub": dict(zip(PAPER_SCHEMES, (66.3, 76.0, 75.1, 76.4, 75.0, 74.1, 77.7, 79.4, 79.4), strict=True)),
    "ntu60-xview": dict(zip(PAPER_SCHEMES, (73.4, 82.3, 80.5, 85.4, 85.1, 83.9, 84.9, 87.1, 87.6), strict=True)),
    "sbu-folds": {"va": 97.2},
    "sysu-1": {"va": 76.9},
    "sysu-2": {"va": 77.5},
}


def _published(settings: VaSettings, protocol: str, evaluation: Mapping[str, Any]) -> float | None:
    return _ACCURACIES.get(protocol, {}).get(settings.scheme)


FAMILY = Family(
    spec=VaSpec,
    network=Lazy("viewshift.models.va_lstm.network:VaLstm"),
    predictor=Lazy("viewshift.models.va_lstm.predictor:VaModel"),
    objectives=(
        Objective("VA-LSTM", VaSettings, Lazy("viewshift.models.va_lstm.task:make_task"), published=_published),
    ),
    spec_defaults={"scheme": "va", "people": 1, "hidden": 100, "gain": 1, "frames": 0, "mirror": False, "swap": False},
)
