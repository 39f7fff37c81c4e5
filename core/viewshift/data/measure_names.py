"""The measures of a clip that a filter can name, such as `swing` in `swing>30`. A model's results give their values."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

Measured = Mapping[str, np.ndarray]  # by name: a value for each clip of a catalogue, NaN where there is none


@dataclass(frozen=True)
class ClipMeasure:
    """Something that a model's results tell of each clip."""

    about: str
    needs: str  # for any clip to have it
    order: str = ""  # names the more telling of its two orders; empty if it is not offered for sorting
    pattern: str = "{:.0f}°"  # writes a value
    falling: bool = True  # that order has the greatest first
    words: Mapping[str, float] = field(default_factory=dict)  # that stand for its values, if it is no number

    @property
    def unit(self) -> str:
        """What follows its numbers, if anything does."""
        return self.pattern.partition("}")[2].strip()


_LABELS = "a classifier of this data's classes, and labels"
_CAMERA = "a model that places a virtual camera"
MEASURES = {
    "error": ClipMeasure(
        "Error: 100% less the score of the clip's label. For a flow model, its cross-view error as a percentage of "
        "that of predicting no motion.",
        _LABELS,
        "Highest error",
        "{:.0f}%",
    ),
    "confidence": ClipMeasure(
        "Confidence: the score of the top class.", "a classifier", "Lowest confidence", "{:.0f}%", falling=False
    ),
    "spread": ClipMeasure(
        "Spread: centimetres between the same joint as two cameras of the clip's take saw it, after the transform.",
        "a skeleton model, and cameras recorded in step",
        "Widest spread",
        "{:.1f} cm",
    ),
    "swing": ClipMeasure(
        "Swing: the farthest that the virtual camera turns from where it was in the third frame.",
        _CAMERA,
        "Widest swing",
    ),
    "tilt": ClipMeasure("Tilt: how far the mean spine leans after the transform.", _CAMERA, "Greatest tilt"),
    "facing": ClipMeasure(
        "Facing: how far the body is turned from the viewer after the transform.", _CAMERA, "Most turned away"
    ),
    "heading": ClipMeasure("Heading: the mean of β, by which the viewpoint went round the person.", _CAMERA),
    "body_heading": ClipMeasure("Body heading: how far the tracked body is turned from the real camera.", _CAMERA),
    "flow_error": ClipMeasure(
        "Flow error: the cross-view error against the true flow, as a share of that of predicting no motion.",
        "a flow model, and a second camera with a true flow",
        "Highest flow error",
        "{:.2f}",
    ),
    "next_frame_error": ClipMeasure(
        "Next-frame error: how far the cross-view flow misses the later depth, as a share of how far no motion does.",
        "a flow model, and real depth from two cameras",
        "Highest next-frame error",
        "{:.2f}",
    ),
    "answer": ClipMeasure("Whether the model's top class is the label.", _LABELS, words={"right": 1, "wrong": 0}),
    "change": ClipMeasure(
        "Whether the second model is right where the first is wrong, or the reverse, on a clip that neither has seen.",
        "two classifiers of this data's classes, and clips that neither was trained on",
        words={"fixed": 1, "broken": -1, "none": 0},
    ),
    "seen": ClipMeasure(
        "Whether the clip, or a copy, is of the model's training data.", "a model", words={"yes": 1, "no": 0}
    ),
}


def lacking(name: str) -> str:
    """Say why no clip has a measure."""
    return f"No {name.replace('_', ' ')}: that needs {MEASURES[name].needs}"
