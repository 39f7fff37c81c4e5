"""Testing classifiers on changed clips, from the choice of clips to the result.

A model's answers are cached under the joints that they were given for.
"""

import json
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from importlib.metadata import version
from typing import Any

import numpy as np

from viewshift import cache
from viewshift.clip import Clip, Skeleton
from viewshift.data.catalogue import Catalogue, Problem
from viewshift.errors import Unfit, UserError
from viewshift.evaluation.clip_measures import take_key
from viewshift.evaluation.robustness.changes import Condition
from viewshift.evaluation.robustness.result import ModelAnswers, Robustness, RobustnessOptions
from viewshift.evaluation.robustness.retrieval import cross_camera_retrieval
from viewshift.evaluation.robustness.sample import draw_sample
from viewshift.models.behind_camera import with_controls
from viewshift.models.model_input import ModelInput
from viewshift.models.protocols import Classifies, Model, can_embed, skeleton_classifier
from viewshift.progress import Progress, silent, tracked

_USUAL = RobustnessOptions()
_TESTING = "Testing changed clips"

UNCHANGED = Condition("yaw", 0)
_STORE = cache.Cache("robustness", limit=10**9)
_ENTRY_VERSION = 2  # raise it when a change, or a model's preparing of a skeleton, computes something else
_BATCH = 17  # versions of a clip. A stop has to wait for one batch
_ENCODING = "encoding"


def measure_robustness(
    models: Sequence[Model], catalogue: Catalogue, options: RobustnessOptions = _USUAL, progress: Progress = silent
) -> Robustness:
    """Ask each model about the same test clips, unchanged and under every amount of each change in `options`.

    A classifier behind a learned camera is also tested behind a fixed rule, which comes after the given models.
    Answers are cached clip by clip, so a test that `progress` ends by raising goes on from there the next time.
    Raises a `UserError` for a model that cannot be given changed skeletons, or if no clip can be tested.
    """
    return deque(robustness_so_far(models, catalogue, options, progress), maxlen=1)[0]


def robustness_so_far(
    models: Sequence[Model], catalogue: Catalogue, options: RobustnessOptions, progress: Progress
) -> Iterator[Robustness]:
    """Do what `measure_robustness` does, and yield the result so far about once a second, and the whole at the end."""
    test = _Test([skeleton_classifier(model) for model in with_controls(models)], catalogue, options, progress)
    drawn = sum(map(len, test.sample.takes))
    started = time.monotonic()
    next_yield = started + 1
    for take in test.sample.takes:
        for clip in take:
            test.add(clip, partial(progress, _TESTING, test.looked, drawn))
        if not test.rows:
            continue
        now = time.monotonic()
        if options.seconds is not None and now - started > options.seconds:
            break
        if now > next_yield and test.looked < drawn:
            yield test.result(drawn)
            next_yield = time.monotonic() + max(1, 10 * (time.monotonic() - now))  # a large result is slow to show
    progress(_TESTING, drawn, drawn)
    if not test.rows:
        raise Unfit(f"{catalogue.title}: no clip can be tested: {test.problems[-1].cause}")
    yield test.finished_result(progress)


class _Test:
    """A test under way. A clip that any model fails on is left out for all, so that they can be compared."""

    def __init__(
        self, models: list[Classifies], catalogue: Catalogue, options: RobustnessOptions, progress: Progress
    ) -> None:
        self.sample = draw_sample(models, catalogue, options, progress)
        self.problems = list(self.sample.problems)
        self.not_in_retrieval: list[Problem] = []
        self.rows: dict[Clip, np.ndarray] = {}  # (models, 1 + conditions): the unchanged answer, then the others
        self.looked = 0
        self._models = models
        self._answers = [CachedAnswers(model) for model in models]
        self._options = options
        self._classes: dict[str, int] = {}  # a number for each label and answer that has occurred

    def add(self, clip: Clip, report: Callable[[], None]) -> None:
        """Put a clip through every model under every condition, or note why that cannot be done."""
        report()
        conditions = [UNCHANGED, *self._options.conditions]
        try:
            skeleton = clip.bodies()
            answers = [answers.top_classes(clip, skeleton, conditions, report) for answers in self._answers]
            self.rows[clip] = np.array([list(map(self._number_of, of_model)) for of_model in answers], np.int32)
        except UserError as error:
            self.problems.append(Problem(clip.name, str(error)))
        self.looked += 1

    def result(self, drawn: int) -> Robustness:
        """Give the unfinished result of the clips so far, out of `drawn`."""
        sample = self.sample
        clips = list(self.rows)
        answers = np.stack(list(self.rows.values()), 1)
        labels = [-1 if clip.label is None else self._number_of(clip.action) for clip in clips]
        take_numbers: dict[object, int] = {}
        takes = [take_numbers.setdefault(take_key(clip), len(take_numbers)) for clip in clips]
        models = tuple(
            ModelAnswers(
                name,
                about,
                model.weights_hash,
                unchanged=own[:, 0],
                changed=own[:, 1:],
                seen=np.array([clip in copies.found for clip in clips]),
                seen_doubt=copies.doubt,
            )
            for model, name, about, own, copies in zip(
                self._models, sample.model_names, sample.abouts, answers, sample.copies, strict=True
            )
        )
        return Robustness(
            self._options,
            data=clips[0].dataset.title,
            split=sample.split,
            test_side=sample.test_side,
            drawn=drawn,
            looked=self.looked,
            finished=False,
            measure="agreement" if sample.why_agreement else "accuracy",
            why_agreement=sample.why_agreement,
            rendered=any(clip.rendered for clip in clips),
            classes=tuple(self._classes),
            names=np.array([clip.name for clip in clips]),
            takes=np.array(takes),
            labels=np.array(labels),
            models=models,
            problems=(*self.problems, *self.not_in_retrieval),
            not_in_retrieval=tuple(self.not_in_retrieval),
        )

    def finished_result(self, progress: Progress) -> Robustness:
        """End the sample here, and add each model's retrieval."""
        encodings = self._encodings(progress)
        result = self.result(self.looked)
        models = []
        for place, model in enumerate(result.models):
            if place not in encodings:
                models.append(replace(model, no_retrieval="it gives no encodings"))
            elif retrieval := cross_camera_retrieval(list(self.rows), encodings[place]):
                models.append(replace(model, retrieval=retrieval))
            else:
                models.append(replace(model, no_retrieval="that needs several takes, and one from two cameras"))
        return replace(result, models=tuple(models), finished=True)

    def _encodings(self, progress: Progress) -> dict[int, dict[Clip, np.ndarray]]:
        """Encode all cameras of the tested takes, as a test side may have only one. The keys are the models' places."""
        places = [place for place, model in enumerate(self._models) if can_embed(model)]
        encodings: dict[int, dict[Clip, np.ndarray]] = {place: {} for place in places}
        if not places:
            return encodings
        left_out = {problem.clip for problem in self.problems}
        of_takes = dict.fromkeys(other for clip in self.rows for other in (clip, *clip.take))
        clips = [clip for clip in of_takes if clip.has("skeleton") and clip.name not in left_out]
        for clip in tracked(clips, "Encoding the clips of every camera", progress):
            try:
                skeleton = clip.bodies()
                vectors = [self._answers[place].encoding(clip, skeleton) for place in places]
            except UserError as error:
                self.not_in_retrieval.append(Problem(clip.name, f"{clip.name} is not in the retrieval: {error}"))
                continue
            for place, vector in zip(places, vectors, strict=True):
                encodings[place][clip] = vector
        return encodings

    def _number_of(self, name: str) -> int:
        return self._classes.setdefault(name, len(self._classes))


class CachedAnswers:
    """Asks one model. One without a hash of its weights, such as a user's own object, is asked anew every time."""

    def __init__(self, model: Classifies) -> None:
        self._model = model
        card = model.card.model_dump(mode="json") if model.card else None
        self._model_key = cache.key(version("viewshift"), _ENTRY_VERSION, model.name, model.weights_hash, card)

    def top_classes(
        self, clip: Clip, skeleton: Skeleton, conditions: Sequence[Condition], report: Callable[[], None]
    ) -> list[str]:
        """Give the model's top class for the clip under each condition. `report` is called before each batch."""
        key = self._key(clip, skeleton)
        entry = self._read(key)
        missing = list({one.title: one for one in conditions if one.title not in entry}.values())
        given = ModelInput(clip, skeleton)
        for start in range(0, len(missing), _BATCH):
            report()
            batch = missing[start : start + _BATCH]
            answers = self._model.classify([given.with_skeleton(one.applied(skeleton)) for one in batch])
            entry |= {one.title: answer.top_class for one, answer in zip(batch, answers, strict=True)}
            self._write(key, entry)
        return [entry[one.title] for one in conditions]

    def encoding(self, clip: Clip, skeleton: Skeleton) -> np.ndarray:
        """Give the unchanged clip's encoding (D,), of a model that has them."""
        assert can_embed(self._model)
        key = self._key(clip, skeleton)
        entry = self._read(key)
        if _ENCODING not in entry:
            entry[_ENCODING] = self._model.embed([ModelInput(clip, skeleton)])[0].tolist()
            self._write(key, entry)
        return np.array(entry[_ENCODING], np.float32)

    def _key(self, clip: Clip, skeleton: Skeleton) -> str:
        """Name the clip's entry in the cache, or give "" if it is to have none."""
        if clip.dataset.is_unsaved or not self._model.weights_hash:
            return ""
        arrays = (skeleton.joints, skeleton.present, skeleton.lost, skeleton.inferred, skeleton.as_stored)
        return cache.key(
            self._model_key, clip.dataset.key, clip.dataset.fps, clip.aligned, skeleton.layout.name, arrays
        )

    def _read(self, key: str) -> dict[str, Any]:
        stored = _STORE.get(key) if key else None
        return json.loads(stored) if stored else {}

    def _write(self, key: str, entry: dict[str, Any]) -> None:
        if key:
            _STORE.put(key, json.dumps(entry).encode())
