"""Clips, takes, data sets and tables of clips: plain frozen data, whose joints and pixels are read on demand."""

import hashlib
from collections.abc import Callable, Container, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from numbers import Real
from pathlib import Path
from typing import Any, Literal, Protocol, overload

import numpy as np

from viewshift.errors import BadFile, Unfit, UserError
from viewshift.geometry.anatomy import has_confidence_for_depth
from viewshift.geometry.cameras import ColourMap, Intrinsics
from viewshift.geometry.layout_record import Layout
from viewshift.geometry.layouts import LAYOUTS, layout_named, layout_with_joint_count
from viewshift.geometry.shape_fingerprint import nearby_shape_hashes, shape_hash
from viewshift.inline import PlaysInline

Modality = Literal["skeleton", "colour", "masked depth", "full depth", "infrared", "flow"]
MODALITIES: tuple[Modality, ...] = ("skeleton", "colour", "masked depth", "full depth", "infrared")
MAX_FRAMES = 20_000
_NEAREST = 0.4  # metres: no depth sensor tracks a body that is closer

NONE = np.iinfo(np.int64).min  # stands for None in a column of numbers
_NUMBERS = ("label", "performer", "camera", "setup")
_COLUMNS = ("name", "group", "dataset", "modalities", *_NUMBERS)

_FROM_JOINTS: Any = None  # a skeleton's field that a user leaves out

Masks = tuple[np.ndarray, np.ndarray]  # for each clip, whether it is on the training side, and on the test side


def as_numbers(name: str, given: Any) -> np.ndarray:
    """Make a float32 array of an array, of lists or of a tensor."""
    if hasattr(given, "detach"):  # a tensor, perhaps on a GPU or in a precision that NumPy lacks
        given = given.detach().cpu().float()
    try:
        return np.asarray(given, np.float32)
    except (TypeError, ValueError):
        raise UserError(f"{name!r} is not an array of numbers") from None


def with_people_axis(given: np.ndarray) -> np.ndarray:
    """Give a user's joints as (T, P, J, 3). They may also be (T, J, 3), or a batch of one."""
    joints = given[:, None] if given.ndim == 3 else given[0] if given.shape[:-4] == (1,) else given
    if joints.ndim != 4 or joints.shape[3] != 3 or joints.shape[1] > 2:
        wanted = "(frames, joints, 3) or (frames, 1 or 2 people, joints, 3)"
        raise UserError(f"the skeleton has shape {given.shape}, not {wanted}")
    if len(joints) > MAX_FRAMES:
        raise UserError(f"the skeleton has {len(joints)} frames; a clip may have {MAX_FRAMES} at most")
    return joints


@dataclass(frozen=True, eq=False, repr=False)
class Skeleton(PlaysInline):
    """The people of a clip, in the sensor's space: metres, y up, z away. The main actor is person 0.

    `clip.skeleton()` reads one, and `Skeleton(joints)` makes one of your own array, as `of` does. Edit its `joints` in
    place, and give it to a model's `predict`: the clip stays as it was. It plays inline in a notebook.

    Attributes:
        joints: (frames, people, joints, 3), and zero where a person is absent.
        present: (frames, people), whether each person is there.
        layout: Its `name`, and the names of its `joints` in their order.
        fps: Frames a second.
    """

    joints: np.ndarray  # (T, P, J, 3) float32, zero where absent
    present: np.ndarray = _FROM_JOINTS  # (T, P) bool
    layout: Layout = _FROM_JOINTS
    depth_pixels: np.ndarray | None = None  # (T, P, J, 2), NaN where unknown
    colour_pixels: np.ndarray | None = None
    ghosts: int = 0  # tracks that were left out as not being people
    lost: np.ndarray | None = None  # (T, P, J) bool: joints that the sensor lost, whose places are estimates
    as_stored: np.ndarray | None = None  # (T, P, J, 3): the joints before any lost ones were filled in
    inferred: np.ndarray | None = None  # (T, P, J) bool: joints that the tracker guessed, if it tells its confidence
    taken: str = ""  # how the file was read, in words, if it does not state that itself
    is_x_reversed: bool = False  # from the file's, so that views show the mirror image of an ordinary video
    is_approximate: bool = False  # picture landmarks, which were given the shape and the size of a person
    fps: float = 30  # `Clip.skeleton` sets it

    def __post_init__(self) -> None:
        if self.present is _FROM_JOINTS or self.layout is _FROM_JOINTS:
            made = Skeleton.of(self.joints, self.layout, self.fps)
            vars(self).update(joints=made.joints, present=made.present, layout=made.layout)

    @staticmethod
    def of(joints: Any, layout: str | Layout | None = None, fps: float = 30) -> "Skeleton":
        """Make a skeleton of a copy of your own joints.

        Args:
            joints: An array or a tensor, (frames, joints, 3) or (frames, people, joints, 3), in metres with y up.
                A person is absent from a frame in which all their joints are zero, or any is NaN.
            layout: Such as "ntu25" or "h36m17". It is needed only where several layouts have that many joints.
            fps: Frames a second.
        """
        joints = with_people_axis(as_numbers("joints", joints))
        count = joints.shape[2]
        fitting = [name for name, one in LAYOUTS.items() if len(one.joints) == count]
        if layout is None and len(fitting) > 1:
            raise UserError(f"{count} joints may be {' or '.join(fitting)}; say which by Skeleton(joints, layout=...)")
        if not isinstance(layout, Layout):
            layout = layout_with_joint_count(count) if layout is None else layout_named(str(layout))
        if len(layout.joints) != count:
            raise UserError(f"the skeleton has {count} joints, and the layout {layout.title} has {len(layout.joints)}")
        if not (isinstance(fps, Real) and 0 < float(fps) < np.inf):
            raise UserError(f"fps must be a number above 0, not {fps!r:.40}")
        present = np.isfinite(joints).all((2, 3)) & joints.any((2, 3))
        if not present[:, :1].any():
            raise UserError("the skeleton has its first person in no frame: each has a NaN, or only zeros")
        skeleton = Skeleton(np.where(present[..., None, None], joints, np.float32(0)), present, layout, fps=fps)
        if fault := skeleton.fault():
            raise UserError(f"the skeleton {fault}")
        return skeleton

    def __repr__(self) -> str:
        people = "1 person" if self.people == 1 else f"{self.people} people"
        return f"<Skeleton: {self.frames} frames of {people}, {self.layout.title}>"

    @property
    def frames(self) -> int:
        return self.joints.shape[0]

    @property
    def people(self) -> int:
        return self.joints.shape[1]

    @property
    def in_camera_space(self) -> bool:
        """Whether there are people and they are in front of the sensor, so that their joints land on its pictures.

        Centred joints are not: they put a body at the sensor itself, in the first frame or in all.
        """
        distances = self.joints[self.present][..., 2].mean(-1)
        return bool(len(distances) and distances.min() > _NEAREST)

    def only(self, people: list[int]) -> "Skeleton":
        """Keep just those people, in that order."""
        arrays = ("joints", "present", "depth_pixels", "colour_pixels", "lost", "as_stored", "inferred")
        return replace(self, **{n: getattr(self, n)[:, people] for n in arrays if getattr(self, n) is not None})

    def intrinsics(self) -> Intrinsics:
        """Fit the depth camera's intrinsics to the joints' pixels, or give the usual ones if the file has none."""
        if self.depth_pixels is None:
            return Intrinsics()
        return Intrinsics.fit(self.joints[self.present].reshape(-1, 3), self.depth_pixels[self.present].reshape(-1, 2))

    def colour_map(self) -> ColourMap:
        """Fit the map from depth to colour pixels, or give the usual one if the file has no pixels."""
        if self.depth_pixels is None or self.colour_pixels is None:
            return ColourMap()
        depth, colour = (p[self.present].reshape(-1, 2) for p in (self.depth_pixels, self.colour_pixels))
        return ColourMap.fit(depth, self.joints[self.present][..., 2].ravel(), colour)

    def fault(self) -> str | None:
        """Say why these joints cannot be people in metres, or give None if they can."""
        bodies = self.joints[self.present]
        if not len(bodies):
            return None
        bodies = bodies[:: 1 + len(bodies) // 16]
        size = float(np.median(np.ptp(bodies, axis=1).max(-1)))
        z = bodies[..., 2]
        if not np.ptp(z) or (size > 4 and z.min() >= 0 and z.max() <= 1):  # pixels, each with a confidence
            return "has no depth: these are 2D keypoints, and 3D joints are needed"
        if not 0.25 <= size <= 4:
            hint = ""
            if 400 < size < 4000:
                hint = ", as if in millimetres"
            elif 40 < size <= 400:
                hint = ", as if in centimetres"
            return f"is not in metres: a body measures {size:.4g} on its longest side{hint}"
        if has_confidence_for_depth(bodies, self.layout):
            return "has confidences from 0 to 1 in place of depth: these are 2D keypoints, and 3D joints are needed"
        return None

    def fingerprint(self) -> str:
        """Hash the joints as stored, which is equal for two exact copies of one recording."""
        as_stored = self.joints if self.as_stored is None else self.as_stored
        return hashlib.blake2b(as_stored[self.present].tobytes(), digest_size=6).hexdigest()

    def shape_fingerprint(self) -> str:
        """Hash the main actor's shape, so that `is_among` knows this recording however it is centred or turned."""
        return shape_hash(self._body(0), self.layout)

    def is_among(self, fingerprints: Container[str]) -> bool:
        """Whether these hold this recording's `fingerprint`, or the `shape_fingerprint` of any copy of it."""
        candidates = {self.fingerprint()}
        if self.lost is not None:  # 0.2.0 let lost joints choose the main actor
            candidates.add(self.only(list(reversed(range(self.people)))).fingerprint())
        for person in range(self.people):  # a copy may have another main actor
            candidates |= nearby_shape_hashes(self._body(person), self.layout)
        return any(candidate in fingerprints for candidate in candidates)

    def _body(self, person: int) -> np.ndarray:
        return self.joints[self.present[:, person], person]


@dataclass(frozen=True)
class DepthFormat:
    """How a data set stores a clip's depth. Both functions take the clip's depth file or folder."""

    intrinsics: Intrinsics  # of the frames as they are stored
    count_frames: Callable[[Path], int]
    read_frames: Callable[[Path], Iterator[np.ndarray]]  # (H, W) uint16 millimetres, 0 where there is no data


@dataclass(frozen=True)
class DataSet:
    """What the clips of one collection have in common. Code asks for these facts, and never which data set it has.

    Attributes:
        key: The name that cards store, and that picks a preset's `[for.<key>]` settings.
        title: The name that users see.
        classes: The names of the actions.
        fps: Frames a second.
        solo: The actions that one person performs alone.
        protocols: Its published splits, the usual one first.
        depth_format: How its depth is stored. None stands for NTU's folders of PNG pictures.
        cameras_in_step: Whether a frame's number means the same moment in all the cameras of a take.
        depth_may_keep_room: Whether full depth is used as it is, where no skeleton can cut the person out.
        tuned_on_odd_setups: Whether the bundled models' settings were chosen on its odd setups.
        is_demo: Whether it is the made-up motions that come with viewshift, which have no files.
        is_studio_output: Whether `viewshift studio` rendered it from other data, whose title it keeps.
        is_users_own: Whether it is a user's own skeletons, which may be copies from any data set.
        labels_are_guessed: Whether its classes are only the names of the user's folders or files.
        has_converted_forms: Whether one file may hold many of its clips, which other files may hold again.
        is_unsaved: Whether it is a recording that no file holds, of which no cache may keep anything.
    """

    key: str
    title: str
    classes: tuple[str, ...]
    fps: float
    solo: frozenset[int] = frozenset()
    protocols: tuple["SplitProtocol", ...] = field(default=(), compare=False, repr=False)
    depth_format: DepthFormat | None = field(default=None, compare=False, repr=False)
    cameras_in_step: bool = True
    depth_may_keep_room: bool = False
    tuned_on_odd_setups: bool = False
    is_demo: bool = False
    is_studio_output: bool = False
    is_users_own: bool = False
    labels_are_guessed: bool = False
    has_converted_forms: bool = False
    is_unsaved: bool = False


class SkeletonSource(Protocol):
    """Reads a clip whose file does not settle how it holds its joints. `data.autodetect` implements it."""

    @property
    def top_name(self) -> str: ...

    def skeleton(self) -> Skeleton: ...


@dataclass(frozen=True, eq=False, repr=False)
class Clip(PlaysInline):
    """One action as one camera recorded it. A catalogue gives it. It plays inline in a notebook, with faces hidden.

    Attributes:
        name: Its name in the catalogue.
        action: The name of its class, or "unlabelled".
        label: The number of that class, from 0, or None.
        performer: A number, or None if the data does not tell. So are `camera` and `setup`.
        modalities: What it has, of skeleton, colour, masked depth, full depth and infrared.
        take: The clips of the same performance, from every camera.
    """

    name: str
    dataset: DataSet
    take_name: str
    label: int | None  # index into dataset.classes
    files: Mapping[Modality, Path]
    read_skeleton: Callable[[], Skeleton] | None = None
    performer: int | None = None
    camera: int | None = None
    setup: int | None = None
    view: int | None = None  # index into VIEWS
    group: str | None = None  # SBU's pair, or the part ("train", "test") that a converted file puts the clip in
    rendered: bool = False
    aligned: bool = False  # already turned to face the camera, so view measures mean nothing
    note: str = ""  # what was done to the data before it got here
    split_key: str = ""  # names the take for a split, if other clips can change `take_name`
    source: SkeletonSource | None = None  # if its form is auto-detected, or overridden
    # Every take that was recorded with the cameras in the same places. The catalogue fills it in.
    neighbours: Mapping[str, "Take"] = field(default_factory=dict)

    def __repr__(self) -> str:
        return f"<Clip {self.name}: {self.action}; {', '.join(self.modalities)}>"

    @property
    def action(self) -> str:
        return "unlabelled" if self.label is None else self.dataset.classes[self.label]

    @property
    def camera_name(self) -> str:
        return f"C{self.camera or 1:03d}"

    @property
    def take(self) -> "Take":
        return self.neighbours.get(self.take_name) or Take(self.take_name, (self,))

    def has(self, modality: Modality) -> bool:
        return self.read_skeleton is not None if modality == "skeleton" else modality in self.files

    @property
    def modalities(self) -> tuple[Modality, ...]:
        return tuple(modality for modality in MODALITIES if self.has(modality))

    def skeleton(self) -> Skeleton:
        """Read the skeleton. It has no people if the sensor found none."""
        if self.read_skeleton is None:
            raise Unfit(f"{self.name} has no skeleton file")
        skeleton = self.read_skeleton()
        fault = skeleton.fault() if "skeleton" in self.files else None
        if fault:
            raise BadFile(self.files["skeleton"], f"{self.name} {fault}")
        return replace(skeleton, joints=skeleton.joints.copy(), fps=self.dataset.fps)  # the user may edit the joints

    def interpretation_key(self) -> str:
        """Describe what, besides its files, decides this clip's joints and label. A cache's key must hold it.

        A saved override, or the other files of its folder, can change how a file is read without touching it.
        """
        if self.source is None:
            return ""
        try:
            skeleton = self.skeleton()
        except UserError:
            return "unusable"
        return f"{skeleton.fingerprint()} {skeleton.layout.name} {self.dataset.fps} {self.action}"

    def bodies(self) -> Skeleton:
        """Read the skeleton, which must have someone in it."""
        skeleton = self.skeleton()
        if not skeleton.people:
            raise Unfit(f"{self.name} has no body in any frame")
        return skeleton


VIEWS = ("front", "left 45°", "right 45°", "left side", "right side")
_HEADINGS = np.array([0, 45, -45, 90, -90])


def nearest_view(heading: float) -> int:
    """Give the index into VIEWS for a person turned by that many degrees from facing the camera."""
    return int(np.abs(_HEADINGS - heading).argmin())


@dataclass(frozen=True, eq=False)
class Take:
    """One performance, as up to three cameras recorded it."""

    name: str
    clips: tuple[Clip, ...]

    def __iter__(self) -> Iterator[Clip]:
        return iter(self.clips)

    def __len__(self) -> int:
        return len(self.clips)


def bit(modality: Modality) -> int:
    """Give the bit that stands for a modality in the `modalities` column."""
    return 1 << MODALITIES.index(modality) if modality in MODALITIES else 0


def _number_column(clips: Sequence[Clip], field: str) -> np.ndarray:
    values = (getattr(clip, field) for clip in clips)
    return np.array([NONE if value is None else value for value in values], np.int64)


@dataclass(frozen=True, eq=False, repr=False)
class ClipTable(Sequence[Clip]):
    """A sequence of clips, with a column (N,) for each field that they are chosen by."""

    clip: Callable[[int], Clip]  # of a row
    datasets: tuple[DataSet, ...]
    name: np.ndarray
    group: np.ndarray  # "" for None
    dataset: np.ndarray  # index into datasets
    modalities: np.ndarray  # the sum of their bits
    label: np.ndarray
    performer: np.ndarray
    camera: np.ndarray
    setup: np.ndarray

    @staticmethod
    def of(clips: Iterable[Clip]) -> "ClipTable":
        if isinstance(clips, ClipTable):
            return clips
        made = tuple(clips)
        datasets = {id(clip.dataset): clip.dataset for clip in made}
        places = {key: place for place, key in enumerate(datasets)}
        return ClipTable(
            made.__getitem__,
            tuple(datasets.values()),
            np.array([clip.name for clip in made], str),
            np.array([clip.group or "" for clip in made], str),
            np.array([places[id(clip.dataset)] for clip in made], np.int64),
            np.array([sum(map(bit, clip.modalities)) for clip in made], np.int64),
            *(_number_column(made, field) for field in _NUMBERS),
        )

    def at(self, rows: np.ndarray) -> "ClipTable":
        """Keep those rows, in that order."""
        columns: dict[str, Any] = {name: getattr(self, name).take(rows) for name in _COLUMNS}
        return replace(self, clip=lambda row: self.clip(rows.item(row)), **columns)

    def where(self, mask: np.ndarray) -> "ClipTable":
        return self if mask.all() else self.at(np.flatnonzero(mask))

    def followed_by(self, other: "ClipTable") -> "ClipTable":
        if not self or not other:
            return self or other
        other = replace(other, dataset=other.dataset + len(self.datasets))
        columns: dict[str, Any] = {n: np.concatenate([getattr(self, n), getattr(other, n)]) for n in _COLUMNS}

        def clip(row: int) -> Clip:
            return self.clip(row) if row < len(self) else other.clip(row - len(self))

        return ClipTable(clip, self.datasets + other.datasets, **columns)

    def has(self, modality: Modality) -> np.ndarray:
        return self.modalities & bit(modality) > 0

    def row(self, clip: object) -> int | None:
        named = np.flatnonzero(self.name == clip.name).tolist() if isinstance(clip, Clip) else []
        return next((row for row in named if self.clip(row) is clip), None)

    def __len__(self) -> int:
        return len(self.name)

    @overload
    def __getitem__(self, at: int) -> Clip: ...
    @overload
    def __getitem__(self, at: slice) -> tuple[Clip, ...]: ...
    def __getitem__(self, at: int | slice) -> Clip | tuple[Clip, ...]:
        rows = range(len(self))
        return tuple(map(self.clip, rows[at])) if isinstance(at, slice) else self.clip(rows[at])

    def __iter__(self) -> Iterator[Clip]:
        return map(self.clip, range(len(self)))

    def __contains__(self, clip: object) -> bool:
        return self.row(clip) is not None

    def index(self, clip: Any, start: int = 0, stop: int | None = None) -> int:
        row = self.row(clip)
        if row is None or row not in range(len(self))[start:stop]:
            raise ValueError(f"{clip!r} is not among these clips")
        return row

    def __repr__(self) -> str:
        return f"<{len(self)} clips>"


@dataclass(frozen=True)
class SplitProtocol:
    """A named way to divide clips into a training and a test side.

    Clips carry their data set's protocols to other processes, so `divide` must not be a lambda or a local function.
    """

    name: str
    divide: Callable[[ClipTable, int], Masks]  # takes the clips and the fold, which counts from 1
    folds: int = 1
    classes: int | None = None  # how many of the data set's classes take part, where not all do
    leaves_out: tuple[str, ...] = ()  # the names of clips that its authors put on neither side
    needs_setups: bool = False  # it cannot split clips that a converter has stripped of their names


def tested_on(is_test: np.ndarray, takes_part: np.ndarray | bool = True) -> Masks:
    """Put the marked clips on the test side, and all others that take part on the training side."""
    return ~is_test & takes_part, is_test & takes_part


def even_performers_test(clips: ClipTable, fold: int) -> Masks:
    """Train on the performers with odd numbers, and test on those with even numbers."""
    return tested_on(clips.performer % 2 == 0)
