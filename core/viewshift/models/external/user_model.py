"""A model that is known only by its answers: a user's object with a `predict(clip)`, or what stands in for one."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from threading import Lock
from traceback import extract_tb
from typing import Any

import numpy as np

from viewshift.clip import Clip
from viewshift.data.catalogue import DEMO, open_catalogue
from viewshift.data.formats import own
from viewshift.errors import BadFile, Unfit, UserError
from viewshift.geometry.layouts import LAYOUTS, layout_named, layout_with_joint_count
from viewshift.models.card import Training
from viewshift.models.external.result_validation import as_result, numbered_classes
from viewshift.models.model_input import ClipLike, ModelInput, as_clip, computed_once
from viewshift.models.results import ClassScores, FlowPrediction, Prediction, ViewAdaptation
from viewshift.models.spec import Capability
from viewshift.progress import Progress, silent
from viewshift.sceneflow.crop_sources import Depth


class NoResult(Unfit):
    """Stored results do not cover a clip."""


class ExternalModel:
    """A model that is known only by its answers. Its capabilities are those that its first answer shows."""

    weights_hash = ""
    card = None
    crop_format = None

    def __init__(
        self,
        name: str,
        ask: Callable[[Clip], Any],
        first: Prediction | None = None,
        stored: bool = False,
        training: Training | None = None,
    ) -> None:
        self.name = name
        self.stored = stored
        self.training = training
        self._ask = ask
        self._first = first
        self._lock = Lock()  # the window asks from several threads

    @staticmethod
    def around(model: Any, name: str) -> "ExternalModel":
        """Wrap a user's object without running it. `name` is for one that has none of its own."""
        name = str(getattr(model, "name", name))
        if not callable(getattr(model, "predict", None)):
            raise UserError(f"{name} is not a model: it has no predict(clip)")
        return ExternalModel(name, model.predict)

    @staticmethod
    def of(model: Any, clip: Clip) -> "ExternalModel":
        """Wrap a user's object. It is run once here, so that a fault shows in the user's own traceback."""
        wrapped = ExternalModel.around(model, type(model).__name__)
        wrapped._first = _checked(model.predict(clip), wrapped.name, clip)
        return wrapped

    def __repr__(self) -> str:
        return f"<Model {self.name}>"

    @property
    def identity(self) -> str:
        """The name that its results carry."""
        return self._first_answer().model

    @property
    def capabilities(self) -> frozenset[Capability]:
        return _capabilities(self._first_answer())

    def about(self, given: ModelInput) -> str:
        result = self._answer(given)
        origin = "a stored result" if self.stored else "your own model"
        return ", ".join(words for words in (result.model, result.provenance, origin) if words)

    def predict(self, clip: ClipLike) -> Prediction:
        """Ask for the clip's result, and check its arrays."""
        clip = as_clip(clip)
        try:
            with self._lock:
                answer = self._ask(clip)
        except UserError:
            raise
        except Exception as error:  # the user's own code, which may fail on some clips only
            cause = f"{self.name} {raised(error, f'on {clip.name}')}"
            if isinstance(error, KeyError) and str(error) == "'skeleton'":
                cause += "; a changed clip has no file, so read the joints with clip.skeleton()"
            raise Unfit(cause) from error
        result = replace(_checked(answer, self.name, clip), fps=clip.dataset.fps)
        if self.stored and result.classes:  # code is also asked about changed clips, which have no file
            result = replace(result, classes=_named_classes(result.classes, clip))
        self._first = self._first or result
        return result

    def adapt(self, inputs: Sequence[ModelInput]) -> list[ViewAdaptation]:
        return [self._adaptation(given) for given in inputs]

    def classify(self, inputs: Sequence[ModelInput]) -> list[ClassScores]:
        return [self._scores(given) for given in inputs]

    def flow(self, given: ModelInput, depth: Depth = "auto", progress: Progress = silent) -> FlowPrediction:
        result = self._answer(given)
        if not isinstance(result, FlowPrediction):
            raise Unfit(f"{self.name} gives no flow for {given.clip.name}")
        return result

    def _first_answer(self) -> Prediction:
        """Give its first answer. One that has had no clip yet is tried on the demo."""
        return self._first or self.predict(open_catalogue(DEMO).clips[0])

    def _answer(self, given: ModelInput) -> Prediction:
        return computed_once(self, [given], lambda _: [self.predict(given.clip)])[0]

    def _scores(self, given: ModelInput) -> ClassScores:
        result = self._answer(given)
        if result.scores is None or not result.classes:
            raise Unfit(f"{self.name} gives no scores for {given.clip.name}, though it does for other clips")
        return ClassScores(result.model, result.scores, result.classes, provenance=result.provenance)

    def _adaptation(self, given: ModelInput) -> ViewAdaptation:
        """Give its result for as many people as the clip has. It may leave a second out, or pad with nobody."""
        result = self._answer(given)
        if not isinstance(result, ViewAdaptation):
            raise Unfit(f"{self.name} gives no transformed skeleton for {given.clip.name}")
        theirs = result.skeleton.shape
        ours = given.skeleton().joints.shape
        if (theirs[0], theirs[2]) != (ours[0], ours[2]):
            raise Unfit(f"{self.name} gives a skeleton of shape {theirs} for {given.clip.name}, whose own is {ours}")
        layout = given.skeleton().layout
        is_default = result.layout in LAYOUTS and result.layout == layout_with_joint_count(ours[2]).name
        if result.layout != layout.name and (layout.name in LAYOUTS or not is_default):
            title = layout_named(result.layout).title
            raise Unfit(f"{self.name} gives {title} joints for {given.clip.name}, which has {layout.title}")

        def fitted(array: np.ndarray) -> np.ndarray:
            return np.concatenate([array, np.zeros_like(array)], 1)[:, : ours[1]]

        return replace(
            result,
            layout=layout.name,
            skeleton=fitted(result.skeleton),
            transformed=fitted(result.transformed),
            present=fitted(result.present),
        )


def raised(error: BaseException, when: str) -> str:
    """Say what a user's code raised, when, and in which line."""
    place = extract_tb(error.__traceback__)[-1]
    if isinstance(error, SyntaxError):  # whose own text names the line
        return f"raised {type(error).__name__} {when}: {error}"
    return f"raised {type(error).__name__} {when} ({Path(place.filename).name}, line {place.lineno}): {error}"


def _checked(answer: Any, model: str, clip: Clip) -> Prediction:
    try:
        return as_result(answer, model, clip)
    except UserError as error:
        raise Unfit(f"{model}, on {clip.name}: {error}") from None


def _named_classes(classes: tuple[str, ...], clip: Clip) -> tuple[str, ...]:
    """Name classes that are only numbered as the clip's own numbered labels are: by the list beside its file."""
    if clip.dataset.is_users_own and "skeleton" in clip.files and classes == numbered_classes(len(classes)):
        with suppress(BadFile):  # the list is of another number of classes, so these are not the data's
            return own.numbered_classes(clip.files["skeleton"], range(len(classes))).classes[: len(classes)]
    return classes


def _capabilities(result: Prediction) -> frozenset[Capability]:
    found: set[Capability] = set()
    if isinstance(result, ViewAdaptation):
        found.add("adapt")
    if isinstance(result, FlowPrediction):
        found.add("flow")
    if result.classes:
        found.add("classify")
    return frozenset(found)
