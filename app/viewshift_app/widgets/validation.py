"""A run's validation figures in words."""

from collections.abc import Mapping

ACCURACIES = ("accuracy", "commonest_class", "class_mean")  # the figures that are never shown apart


def accuracy_text(figures: Mapping[str, float]) -> str:
    """Give the accuracy beside what is needed to judge it."""
    if "commonest_class" not in figures:
        return f"accuracy {figures['accuracy']:.1%} (this run stored no baseline; `viewshift evaluate` gives it)"
    accuracy, baseline, class_mean = (figures[name] for name in ACCURACIES)
    return f"accuracy {accuracy:.1%} (always the commonest class {baseline:.1%}, mean over classes {class_mean:.1%})"


def validation_text(figures: Mapping[str, float]) -> str:
    """Give all the figures of one check, the accuracy first."""
    parts = [f"{name.replace('_', ' ')} {value:.2f}" for name, value in figures.items() if name not in ACCURACIES]
    if "accuracy" in figures:
        parts.insert(0, accuracy_text(figures))
    return ", ".join(parts)
