"""One metric of some runs as a plot, and a run's validation in words."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from PySide6.QtWidgets import QSizePolicy

from viewshift.drawing.charts.lines import Line
from viewshift.panels.runs import baselines
from viewshift.training.history import ACCURACIES, History, is_loss, points, title
from viewshift_app.canvas.line_plot import LinePlot
from viewshift_app.widgets.titled import Titled

_VALIDATION = (
    "On performers that are set aside. Accuracy: clips whose label is the top class. Residual: the share of a turn of "
    "the input that is left after the transform. The flow errors are shares of the error of predicting no motion."
)
_TERM = "One term of the training loss, without its weight."
_TOTAL = "The weighted sum of a run's terms. It cannot rank runs that have other terms or weights."


class RunCurve(NamedTuple):
    """A run as it is plotted."""

    name: str
    history: History
    colour_name: str
    width: float = 2


class RunCurves(Titled):
    """Plots one metric of some runs by training step, beside its baseline."""

    def __init__(self) -> None:
        self.plot = LinePlot()
        super().__init__("", self.plot)
        self.plot.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Ignored)
        self.setMinimumHeight(140)

    def show_metric(self, runs: Sequence[RunCurve], metric: str) -> None:
        lines = [Line(points(run.history, metric), run.colour_name, False, run.width, run.name) for run in runs]
        levels = baselines([run.history for run in runs], metric)
        self.plot.show_lines([*levels, *lines], "Nothing has been reported yet.", logarithmic=is_loss(metric))
        about = _TOTAL if metric == "loss" else _TERM if is_loss(metric) else _VALIDATION
        self.set_title(title(metric) + (", log axis" if self.plot.logarithmic else ""), about)


def value_text(metric: str, value: float) -> str:
    return f"{value:.1f}%" if metric in ACCURACIES else f"{value:.3g}"


def validation_text(metrics: Mapping[str, float]) -> str:
    """Put all the metrics of one validation into words. An accuracy comes first, with what is needed to judge it."""
    parts = [f"{name.replace('_', ' ')} {value:.2f}" for name, value in metrics.items() if name not in ACCURACIES]
    if "accuracy" in metrics:
        beside = "this run stored no baseline; `viewshift evaluate` gives it"
        if "commonest_class" in metrics:
            beside = "always the commonest class {commonest_class:.1%}, mean over classes {class_mean:.1%}".format(
                **metrics
            )
        parts.insert(0, f"accuracy {metrics['accuracy']:.1%} ({beside})")
    return ", ".join(parts)
