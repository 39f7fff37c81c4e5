"""What every kind of figure is given, and what it gives back."""

from collections.abc import Callable, Hashable, MutableMapping, Sequence
from dataclasses import dataclass
from itertools import zip_longest
from typing import Any, TypeVar

from viewshift.clip import Clip, Skeleton
from viewshift.data.catalogue import Catalogue
from viewshift.drawing.orbit_camera import OrbitCamera
from viewshift.errors import UserError
from viewshift.evaluation.data_set_inference import finished_results
from viewshift.evaluation.data_set_results import DataSetResults
from viewshift.evaluation.several_models import distinct_names, model_names
from viewshift.export.figure import wording
from viewshift.export.figure.pictures.contents import PictureTable
from viewshift.export.figure.plots.contents import Plot
from viewshift.export.figure.settings import FigureSettings
from viewshift.models.model_input import ModelInput
from viewshift.models.protocols import Model
from viewshift.models.references import ModelReference, describe, flow_model, view_model
from viewshift.panels import builders
from viewshift.panels.camera_pictures import camera_picture
from viewshift.panels.contents import Picture, Views
from viewshift.panels.flows import FlowRun
from viewshift.panels.views import AdaptedTake
from viewshift.progress import Progress
from viewshift.sceneflow.crop_sources import Depth

T = TypeVar("T")
Memo = MutableMapping[Hashable, Any]  # the results of slow calls, by function and arguments


@dataclass(frozen=True, eq=False)
class FigureRequest:
    """What to draw, with nothing left open but the frames."""

    catalogue: Catalogue
    chosen: Sequence[Clip]  # for a plot of a data set, those of the filter, in its order
    clips: Sequence[Clip]  # for a plot of a data set, only its first with a skeleton
    frames: Sequence[Sequence[int]]  # for each clip, from 1; empty where they are to be picked
    rows: Sequence[str]
    models: Sequence[ModelReference]
    inches: float
    settings: FigureSettings
    is_redrawn: bool  # its clips and frames are those of a recipe
    progress: Progress
    memo: Memo  # a preview keeps it, so that a change of label or colour reads and runs nothing again

    def once(self, function: Callable[..., T], *arguments: Hashable, **unkeyed: Any) -> T:
        """Call a slow function, unless the memo has its result for these `arguments`. Either way it is noted there."""
        key = (function, *arguments)
        result = self.memo[key] if key in self.memo else function(*arguments, **unkeyed)
        self.memo[key] = result
        return result

    def skeleton(self, clip: Clip) -> Skeleton:
        return self.once(Clip.bodies, clip)

    def picture(self, clip: Clip) -> Picture:
        return self.once(camera_picture, clip, self.settings.picture)

    def views(self, clip: Clip, model: Model) -> Views:
        return self.once(_views, clip, model, skeleton=self.skeleton(clip))

    def take(self, clip: Clip, model: Model) -> AdaptedTake:
        return self.once(builders.adapt_take, clip, model)

    def flows(self, clip: Clip, model: Model) -> FlowRun:
        return self.once(_flows, clip, model, self.settings.depth, self.settings.every_camera, progress=self.progress)

    def view_models(self) -> list[Model]:
        """Load the models, which place a virtual camera, classify, or do both."""
        first = self.clips[0]
        return [view_model(reference, first, self.skeleton(first)) for reference in self.models]

    def flow_models(self) -> list[Model]:
        """Load the models, which predict flow. The memo goes by these, as a run that is going writes its file anew."""
        return [flow_model(reference) for reference in self.models]

    def any_models(self) -> list[Model]:
        """Load the models, of either kind."""
        first = self.clips[0]
        return [
            flow_model(one) if describe(one).category == "flow" else view_model(one, first, self.skeleton(first))
            for one in self.models
        ]

    def data_set_results(self, model: Model) -> DataSetResults:
        """Run a model on the chosen clips, in the order of their takes."""
        clips = self.chosen
        if self.settings.where:
            clips = tuple(sorted(clips, key=lambda clip: self.catalogue.row_of(clip) or 0))
        return self.once(finished_results, clips, model, progress=self.progress)

    def data_notes(self) -> list[str]:
        """Name the data, and any filter but a mere list of clips."""
        where = self.settings.where
        is_filtered = where and not where.startswith("clips=")
        return [*wording.data_notes(self.clips), *([f"Filter: {where}."] if is_filtered else [])]


def _views(clip: Clip, model: Model, skeleton: Skeleton) -> Views:
    return builders.input_views(model, ModelInput(clip, skeleton))


def _flows(clip: Clip, model: Model, depth: Depth, every_camera: bool, progress: Progress) -> FlowRun:
    *_, finished = builders.flows(clip, model, depth, progress=progress, every_camera=every_camera)
    return finished


@dataclass(frozen=True, eq=False)
class FigureContent:
    """What a figure shows, and the choices behind it that its recipe records."""

    body: PictureTable | Plot
    notes: Sequence[str]  # sentences on the data, the models and the measures
    models: Sequence[Model] = ()  # that ran
    frames: Sequence[Sequence[int]] = ()  # for each clip, from 0; none in a plot over time or of a data set
    orbit_camera: OrbitCamera | None = None  # of the 3D views
    faults: Sequence[str] = ()  # why each thing that had to be left out was
    clips: Sequence[Clip] = ()  # that it shows, if it added any to the request's


def model_labels(models: Sequence[Model], settings: FigureSettings) -> list[str]:
    """Give what a figure calls each model: the user's label, or its name."""
    return labelled(model_names(models), settings)


def labelled(names: Sequence[str], settings: FigureSettings) -> list[str]:
    """Put the user's labels in place of the first names of models or runs, and number the names that repeat."""
    given = settings.model_labels
    if len(given) > len(names):
        raise UserError(f"model_labels: {len(given)} are given, but this figure has places for {len(names)}")
    return [label or name for name, label in zip_longest(distinct_names(names), given)]
