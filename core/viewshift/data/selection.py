"""Choosing the clips of a catalogue by their fields and measures, in the window and on the command line."""

import operator
import re
import shlex
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from viewshift.clip import MODALITIES, NONE, Clip, DataSet
from viewshift.data import splits
from viewshift.data.catalogue import Catalogue
from viewshift.data.io.text import split_words
from viewshift.data.measure_names import MEASURES, Measured, lacking
from viewshift.errors import UserError
from viewshift.progress import Progress, silent, tracked

FIELDS = ("action", "performer", "camera", "setup", "split", "modality", "people", "cameras")
_LETTERS = {"performer": "P", "camera": "C", "setup": "S"}
_COUNTS = ("people", "cameras")
_PEOPLE = [("One person", 1), ("Two people", 2)]
_CAMERAS = {1: "One camera", 2: "Two cameras", 3: "Three cameras"}
_UNCOUNTED = -1
_SIGNS = {">=": operator.ge, "<=": operator.le, ">": operator.gt, "<": operator.lt, "=": operator.eq}
_SIGN = re.compile(f"({'|'.join(_SIGNS)})")
_SPACED_SIGN = re.compile(r"""("[^"]*"|'[^']*')| *([<>]=?) *| +(=) *""")  # what is quoted keeps its spaces


class Threshold(NamedTuple):
    """A condition on one of `MEASURES`, such as `swing>30` or `answer=wrong`."""

    measure: str
    sign: str
    value: float

    @staticmethod
    def parse(measure: str, sign: str, value: str) -> "Threshold":
        """Read a condition's three parts, or raise a ValueError that says what is wrong with them."""
        if words := MEASURES[measure].words:
            if sign != "=" or value.lower() not in words:
                raise ValueError(f"write {' or '.join(f'{measure}={word}' for word in words)}")
            return Threshold(measure, sign, words[value.lower()])
        unit = MEASURES[measure].unit
        number = value.removesuffix(unit)
        if sign == "=" or not re.fullmatch(r"[+-]?(\d+\.?\d*|\.\d+)", number):
            raise ValueError(f"compare {measure} with a number, as in {measure}>{10 if unit else 0.5}")
        if unit == "%" and number == value and 0 < float(number) < 1:
            raise ValueError(f"{measure} is in percent; write {100 * float(number):g}, or else {number}%")
        return Threshold(measure, sign, float(number))

    def __str__(self) -> str:
        words = {value: word for word, value in MEASURES[self.measure].words.items()}
        number = np.format_float_positional(self.value, trim="-") + "%" * (MEASURES[self.measure].unit == "%")
        return f"{self.measure}{self.sign}{words.get(self.value) or number}"


@dataclass(frozen=True)
class Filter:
    """A choice of clips: those that have every field that is set, and every word in their action or name."""

    action: str | None = None  # an action's name, or else a part of the names of any number of them
    performer: int | None = None
    camera: int | None = None
    setup: int | None = None
    split: str | None = None  # as in ntu60-xsub:test, or with a fold sbu-folds:2:train
    modality: str | None = None
    people: int | None = None  # 1, or 2 for more than one. The action tells, where the data set says who performs it
    cameras: int | None = None  # of the clip's take that are in the data
    words: str = ""
    clips: tuple[str, ...] = ()  # names, in the order that is wanted
    thresholds: tuple[Threshold, ...] = ()
    sort: str = ""  # a measure, with a minus before it if its greatest comes first

    @property
    def measures(self) -> set[str]:
        """The measures that it names, which only a model's results can give."""
        return {threshold.measure for threshold in self.thresholds} | {self.sort.removeprefix("-")} - {""}

    @staticmethod
    def parse(text: str) -> "Filter":
        """Read a filter from text such as `action="hand waving" camera=2 swing>30 sort=-swing some words`."""
        try:
            terms = split_words(_SPACED_SIGN.sub(r"\1\2\3", text))
        except ValueError:
            raise UserError(f"filter {text!r}: a quotation mark is not closed") from None
        fields: dict[str, Any] = {}
        thresholds = []
        try:
            for name, sign, value in (_SIGN.split(term, 1) for term in terms if _SIGN.search(term)):
                name = name.lower()
                if name in MEASURES:
                    thresholds.append(Threshold.parse(name, sign, value))
                else:
                    fields[name] = _field_value(name, value if sign == "=" and name not in fields else "")
        except ValueError as error:
            raise UserError(f"filter {text!r}: {error}") from None
        words = " ".join(term for term in terms if not _SIGN.search(term))
        return Filter(**fields, words=words, thresholds=tuple(thresholds))

    def __str__(self) -> str:
        values = {name: getattr(self, name) for name in FIELDS}
        values |= {"clips": ",".join(self.clips) or None, "sort": self.sort or None}
        fields = [f"{name}={shlex.quote(str(value))}" for name, value in values.items() if value is not None]
        return " ".join([*fields, *map(str, self.thresholds), *map(shlex.quote, self.words.split())])

    def by_measures(self, rows: np.ndarray, measured: Measured) -> np.ndarray:
        """Keep the rows that pass its thresholds, and sort them as it says. Clips without a value come last."""
        for measure, sign, value in self.thresholds:
            rows = rows[_SIGNS[sign](measured[measure][rows], value)]
        if self.sort:
            values = measured[self.sort.removeprefix("-")][rows]
            rows = rows[np.argsort(-values if self.sort.startswith("-") else values, kind="stable")]
        return rows


def _field_value(name: str, value: str) -> Any:
    """Read the value of one of a filter's fields, or raise a ValueError that says what is wrong with it."""
    if name not in (*FIELDS, "clips", "sort"):
        known = f"the fields are {', '.join(FIELDS)}, clips and sort, and the measures {', '.join(MEASURES)}"
        raise ValueError(f"there is no field {name!r}; {known}")
    if not value:
        raise ValueError(f"give {name} one value, after =")
    if name == "clips":
        return tuple(value.split(","))
    if name == "sort":
        if value.lower().removeprefix("-") not in MEASURES:
            raise ValueError(f"sort by one of {', '.join(MEASURES)}, with a minus before it for the greatest first")
        return value.lower()
    try:
        return int(value.upper().removeprefix(_LETTERS.get(name, ""))) if name in (*_LETTERS, *_COUNTS) else value
    except ValueError:
        raise ValueError(f"{name} must be a number, not {value!r}") from None


class FilterIndex:
    """An index of a catalogue that answers filters at once. Making it is slow, so the window uses a worker."""

    def __init__(self, catalogue: Catalogue) -> None:
        self._catalogue = catalogue
        self._clips = clips = catalogue.clips
        names = [name.lower() for name in clips.name.tolist()]
        self._names = np.array(names, str)
        self.longest_name = str(clips.name[np.strings.str_len(clips.name).argmax()]) if clips else ""
        # Every data set's classes in a row, each after an entry for its unlabelled clips.
        self._actions = [action for dataset in clips.datasets for action in ("unlabelled", *dataset.classes)]
        starts = np.cumsum([0, *(1 + len(dataset.classes) for dataset in clips.datasets)])
        self._action = starts[clips.dataset] + clips.label.clip(-1) + 1
        self._options: dict[str, list[tuple[str, Any]]] = {
            "action": [(name, name) for name in sorted({self._actions[i] for i in np.unique(self._action)})],
            "modality": [(f"With {modality}", modality) for modality in MODALITIES if clips.has(modality).any()],
        }
        for field, letter in _LETTERS.items():
            values = np.unique(getattr(clips, field)).tolist()
            self._options[field] = [(f"{letter}{value:03d}", value) for value in values if value != NONE]
        self._cameras = catalogue.take_sizes()
        sizes = np.unique(self._cameras).tolist()
        self._options["cameras"] = [(_CAMERAS.get(size, f"{size} cameras"), size) for size in sizes]
        by_action = [count for dataset in clips.datasets for count in (_UNCOUNTED, *_people_by_action(dataset))]
        self._people = np.array(by_action, int)[self._action]
        self._people[(self._people == _UNCOUNTED) & ~clips.has("skeleton")] = 0
        self._options["people"] = [one for one in _PEOPLE if self.uncounted or one[1] in self._people]
        self._sides: dict[str, np.ndarray] = defaultdict(lambda: np.zeros(len(clips), bool))
        self._refused: dict[str, str] = {}
        labels: dict[str, str] = {}
        for key in dict.fromkeys(dataset.key for dataset in catalogue.datasets):
            labels |= self._add_splits(np.array([dataset.key == key for dataset in clips.datasets])[clips.dataset])
        self._options["split"] = [(label, value) for value, label in labels.items()]

    def _add_splits(self, mask: np.ndarray) -> dict[str, str]:
        """Compute every split of one data set's clips. Returns their labels by value."""
        own = self._clips.where(mask)
        labels: dict[str, str] = {}
        for protocol in splits.protocols(own):
            for fold in range(1, protocol.folds + 1):
                name = f"{protocol.name} {fold}" if protocol.folds > 1 else protocol.name
                values = {f"{name.replace(' ', ':')}:{side}": f"{name}: {side}" for side in ("train", "test")}
                labels |= values
                try:
                    for value, side in zip(values, protocol.divide(own, fold), strict=True):
                        self._sides[value][mask] = side
                except UserError as error:
                    self._refused |= dict.fromkeys(values, str(error))
        return labels

    def options(self, field: str) -> list[tuple[str, Any]]:
        """The label and the value of each choice that this data has for one of FIELDS."""
        return self._options[field]

    @property
    def uncounted(self) -> int:
        """The number of clips that a filter by people passes over, until `count_people` has read them."""
        return int((self._people == _UNCOUNTED).sum())

    def count_people(self, progress: Progress = silent) -> Iterator[int]:
        """Read the skeletons whose action does not tell how many people they have. One that cannot be read has none.

        Yields `uncounted` about once a second, and at the end. Another thread may filter meanwhile.
        """
        last_yield = time.monotonic()
        for row in tracked(np.flatnonzero(self._people == _UNCOUNTED).tolist(), "Counting people", progress):
            try:
                self._people[row] = min(self._clips[row].skeleton().people, 2)
            except UserError:
                self._people[row] = 0
            if time.monotonic() - last_yield > 1:
                yield self.uncounted
                last_yield = time.monotonic()
        yield self.uncounted

    def row(self, clip: Clip) -> int | None:
        return self._clips.row(clip)

    def rows(self, wanted: Filter) -> np.ndarray:
        """The rows of the clips that match all but its measures: rising, unless it lists clips in another order."""
        kept = np.ones(len(self._clips), bool)
        for field in FIELDS:
            value = getattr(wanted, field)
            if value is not None:
                kept &= self._having(field, value)
        rows = np.flatnonzero(kept)
        if wanted.clips:
            named = np.array([self.row(self._catalogue[name]) for name in dict.fromkeys(wanted.clips)])
            rows = named[kept[named]]
        for word in set(wanted.words.lower().split()):
            in_action = np.array([word in action.lower() for action in self._actions], bool)[self._action[rows]]
            rows = rows[in_action | (np.strings.find(self._names.take(rows), word) >= 0)]
        return rows

    def _having(self, field: str, value: Any) -> np.ndarray | bool:
        if field in _LETTERS:
            return getattr(self._clips, field) == value
        if field == "people":
            return (self._people == value) & (value > 0)
        if field == "cameras":
            return self._cameras == value
        value = value.lower()
        if field == "modality":  # "depth" is either kind
            return np.any([self._clips.has(kind) for kind in MODALITIES if value in (kind, *kind.split())], axis=0)
        if field == "split":
            if value in self._refused:
                raise UserError(self._refused[value])
            return self._sides.get(value, False)
        exact = any(value == name.lower() for name, _ in self._options["action"])
        return np.array([value == a.lower() if exact else value in a.lower() for a in self._actions], bool)[
            self._action
        ]


def _people_by_action(dataset: DataSet) -> list[int]:
    """Give the number of people who perform each of a data set's actions, if it says."""
    if not dataset.solo:
        return [_UNCOUNTED] * len(dataset.classes)
    return [1 if label in dataset.solo else 2 for label in range(len(dataset.classes))]


def select(
    catalogue: Catalogue, text: str, measure: Callable[[np.ndarray, set[str]], Measured] | None = None
) -> list[Clip]:
    """The clips that match a filter's text. There must be some.

    If it names measures, `measure` is given the rows that match the rest of it, and those names.
    """
    index = FilterIndex(catalogue)
    wanted = Filter.parse(text)
    if wanted.people is not None:
        list(index.count_people())
    rows = index.rows(wanted)
    if wanted.measures and len(rows):
        if measure is None:
            raise UserError(f"filter {text!r}: {min(wanted.measures)} is a model's result, and there is no model here")
        measured = measure(rows, wanted.measures)
        for name in sorted(wanted.measures):
            if np.isnan(measured[name][rows]).all():
                raise UserError(f"filter {text!r}: {lacking(name)}")
        rows = wanted.by_measures(rows, measured)
    if len(rows):
        return list(catalogue.clips.at(rows))
    for field in FIELDS:
        value = getattr(wanted, field)
        if value is not None and not len(index.rows(Filter(**{field: value}))):
            known = [str(value) for _, value in index.options(field)]
            shown = ", ".join(known[:12])
            if len(known) > 12:
                shown += ", ..."
            raise UserError(f"{catalogue.title}: no clip has {field} {value!r}; it has {shown or 'none'}")
    raise UserError(f"{catalogue.title}: no clip matches {text!r}")
