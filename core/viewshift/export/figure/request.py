"""What every kind of figure is given, and what it gives back."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from viewshift.clip import Clip
from viewshift.data.catalogue import Catalogue
from viewshift.data.selection import select
from viewshift.drawing.orbit_camera import OrbitCamera
from viewshift.errors import UserError
from viewshift.evaluation.data_set_inference import DataSetResults, infer_data_set
from viewshift.evaluation.robustness.measure import measure_robustness
from viewshift.evaluation.robustness.result import Robustness, RobustnessOptions
from viewshift.export.figure.plots.contents import Plot
from viewshift.export.figure.table import Table
from viewshift.export.settings import FigureSettings
from viewshift.models.model_input import ModelInput
from viewshift.models.protocols import Model
from viewshift.models.references import ModelReference, flow_model, view_model
from viewshift.panels import builders
from viewshift.panels.camera_pictures import camera_panels, camera_picture
from viewshift.panels.contents import Views
from viewshift.panels.explanation import ExplanationPanels, explanation_panels
from viewshift.panels.flows import FlowRun
from viewshift.progress import Progress, silent
from viewshift.sceneflow.footage_sources import Depth


class FigureCache:
    """What is slow to make. A preview keeps one, so that a change of label or colour reads and runs nothing again."""

    def __init__(self) -> None:
        self.progress: Progress = silent
        self.skeleton = lru_cache(32)(Clip.bodies)
        self.picture = lru_cache(8)(camera_picture)
        self.cameras = lru_cache(2)(camera_panels)
        self.views = lru_cache(128)(self._views)
        self.take = lru_cache(64)(builders.adapt_take)
        self.flows = lru_cache(8)(self._flows)
        self.data_set = lru_cache(8)(self._data_set)
        self.robustness = lru_cache(2)(self._robustness)
        self.explanation = lru_cache(32)(self._explanation)

    def _views(self, clip: Clip, model: Model) -> Views:
        return builders.input_views(model, ModelInput(clip, self.skeleton(clip)))

    def _flows(self, clip: Clip, model: Model, depth: Depth) -> FlowRun:
        *_, finished = builders.flows(clip, model, depth, progress=self.progress)
        return finished

    def _data_set(self, catalogue: Catalogue, where: str, model: Model) -> DataSetResults:
        for results in infer_data_set(chosen_clips(catalogue, where), model, self.progress):
            finished = results
        return finished

    def _robustness(self, catalogue: Catalogue, models: tuple[Model, ...], options: RobustnessOptions) -> Robustness:
        return measure_robustness(models, catalogue, options, self.progress)

    def _explanation(self, clip: Clip, model: Model, explained: str | None) -> ExplanationPanels:
        *_, finished = explanation_panels(model, clip, explained, other_classes=bool(explained), progress=self.progress)
        return finished


@dataclass(frozen=True, eq=False)
class FigureRequest:
    """What to draw, with nothing left open but the frames."""

    catalogue: Catalogue
    clips: Sequence[Clip]  # for a plot of a data set, only its first with a skeleton
    frames: Sequence[Sequence[int]]  # for each clip, from 1; empty where they are to be picked
    rows: Sequence[str]
    models: Sequence[ModelReference]
    inches: float
    settings: FigureSettings
    cache: FigureCache

    def view_models(self) -> list[Model]:
        """Load the models, which place a virtual camera, classify, or do both."""
        first = self.clips[0]
        return [view_model(reference, first, self.cache.skeleton(first)) for reference in self.models]

    def flow_models(self) -> list[Model]:
        """Load the models, which predict flow. A cache goes by these, as a run that is going writes its file anew."""
        return [flow_model(reference) for reference in self.models]


@dataclass(frozen=True, eq=False)
class FigureContent:
    """What a figure shows, and the choices behind it that its recipe records."""

    body: Table | Plot
    notes: Sequence[str]  # sentences on the data, the models and the measures
    models: Sequence[Model] = ()  # that ran
    frames: Sequence[Sequence[int]] = ()  # for each clip, from 0; none in a plot over time or of a data set
    orbit_camera: OrbitCamera | None = None  # of the 3D views
    faults: Sequence[str] = ()  # why each thing that had to be left out was


def chosen_clips(catalogue: Catalogue, where: str) -> Sequence[Clip]:
    """Give the clips of a filter, or all if it is empty."""
    return select(catalogue, where) if where else catalogue.clips


def model_labels(models: Sequence[Model], settings: FigureSettings) -> list[str]:
    """Give what a figure calls each model: the user's label, or its name. Checkpoints of one run add their step."""
    names = []
    for model in models:
        steps = {other.card.training.step for other in models if other.card and other.name == model.name}
        names.append(f"{model.name}, step {model.card.training.step}" if model.card and len(steps) > 1 else model.name)
    return labelled(names, settings)


def labelled(names: Sequence[str], settings: FigureSettings) -> list[str]:
    """Put the user's labels in place of the first names of models or runs, and number the names that repeat."""
    given = settings.model_labels
    if len(given) > len(names):
        raise UserError(f"model_labels: {len(given)} are given, but this figure has places for {len(names)}")
    uses = Counter[str]()
    labels = []
    for name, label in zip(names, [*given, *[""] * len(names)], strict=False):
        uses[name] += 1
        labels.append(label or (name if uses[name] == 1 else f"{name} ({uses[name]})"))
    return labels
