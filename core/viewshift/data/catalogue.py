"""The clips and takes of some folders."""

import shlex
from bisect import bisect
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, fields, replace
from difflib import get_close_matches
from functools import cached_property
from itertools import islice
from numbers import Integral
from os import PathLike
from pathlib import Path
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any, overload

import numpy as np

from viewshift import inline
from viewshift.checking import WrongArgument, checked, choices, told
from viewshift.clip import VIEWS, Clip, ClipTable, DataSet, Take
from viewshift.data.autodetect.conventions import Convention
from viewshift.data.autodetect.overrides import VIDEO_POINTS, Override, Overrides, save, typed
from viewshift.data.discovery import loose_files, plain_videos
from viewshift.data.discovery.duplicates import best_copies, converted_rivals, differing
from viewshift.data.discovery.scan import Found, holds_more, never_unpacked, scan
from viewshift.data.discovery.takes import Takes, take_numbers
from viewshift.data.formats import own, studio_folder
from viewshift.data.formats.ntu_files import NtuFiles
from viewshift.demo import clips as demo
from viewshift.errors import BadFile, UserError
from viewshift.files import typed_path

if TYPE_CHECKING:
    import pandas as pd

DEMO = "demo"
# What every table of clips says of each, with pandas' types.
CLIP_COLUMNS = {
    "clip": "str",
    "label": "str",
    "take": "str",
    "performer": "Int64",
    "camera": "Int64",
    "setup": "Int64",
    "view": "str",
}
_ROWS_SHOWN = 5  # in a notebook


class NoSuchClip(UserError, IndexError):
    """A catalogue has no clip of that name or number."""


def view_name(clip: Clip) -> str:
    """Name the side that a clip is seen from, or else its camera."""
    return clip.camera_name if clip.view is None else VIEWS[clip.view]


def clip_facts(clip: Clip) -> dict[str, Any]:
    """Give a clip's values of `CLIP_COLUMNS`."""
    label = None if clip.label is None else clip.action
    values = (clip.name, label, clip.take_name, clip.performer, clip.camera, clip.setup, view_name(clip))
    return dict(zip(CLIP_COLUMNS, values, strict=True))


@dataclass(frozen=True)
class Problem:
    """A clip or file that cannot be used as it is. The cause names the file."""

    clip: str
    cause: str


class Catalogue:
    """The clips that `viewshift.open` found, as a collection.

    It has a `len`, iterates over its clips, and tells whether a name or a clip is `in` it. A name or a number gives one
    clip. A slice, a list of names or numbers, or a mask such as `catalogue.table.camera == 2` gives a smaller
    catalogue, which every function takes as data.

    Attributes:
        clips: A sequence of the clips, take by take.
        problems: Each file that was left out, with its `clip` and `cause`.
    """

    def __init__(
        self,
        clips: Iterable[Clip] | Takes,
        problems: Iterable[Problem] = (),
        paths: Iterable[str] = (),
        passed_over: Iterable[str] = (),
    ) -> None:
        if not isinstance(clips, Takes):
            distinct = _distinct(clips)
            clips = Takes(ClipTable.of(distinct), take_numbers(distinct))
        self._takes = clips
        self._chosen: np.ndarray | slice = slice(None)  # the rows of `_takes` that a part of a catalogue has
        self.clips = replace(clips.table, clip=clips.clip)  # take by take; each is made when it is first asked for
        self._order = np.arange(len(self.clips))  # the rows of `clips`, as a user listed them
        self.paths = tuple(paths)
        self.problems = tuple(problems)
        self.passed_over = tuple(passed_over)  # sound files that hold no clips, each with what it holds

    def __iter__(self) -> Iterator[Clip]:
        return map(self.clips.clip, self._order.tolist())

    def __len__(self) -> int:
        return len(self.clips)

    def __contains__(self, clip: object) -> bool:
        name = clip.name if isinstance(clip, Clip) else clip
        return isinstance(name, str) and name.lower() in self._rows

    @overload
    def __getitem__(self, key: str | int) -> Clip: ...
    @overload
    def __getitem__(self, key: slice | Iterable[Any]) -> "Catalogue": ...
    def __getitem__(self, key: Any) -> "Clip | Catalogue":
        if isinstance(key, str) or not isinstance(key, slice | Iterable):
            return self.clips[self._row(key)]
        if isinstance(key, slice):
            if not all(isinstance(end, Integral | None) for end in (key.start, key.stop, key.step)) or key.step == 0:
                raise WrongArgument(f"a slice of a catalogue takes whole numbers, as in [:10], not {key}")
            return self._part(self._order[key])
        keys = list(key)
        if not keys or not all(isinstance(one, bool | np.bool_) for one in keys):
            return self._part(np.array(list(dict.fromkeys(map(self._row, keys))), int))
        if hasattr(key, "sort_index"):  # pandas matches a mask by its index, as that of a sorted table needs
            keys = list(key.sort_index())
        if len(keys) != len(self):
            raise UserError(f"{self.title}: has {len(self)} clips, and the mask has {len(keys)} values")
        return self._part(self._order[keys])

    @checked
    def where(self, terms: str = "", /, *, model: Any = None, **values: str | int) -> "Catalogue":
        """Keep the clips that match a filter, as `--where` does: `where("camera=2 throw")` or `where(camera=2)`.

        The fields are action, performer, camera, setup, split, modality, people and cameras. Other words are looked
        for in each clip's action and name. With a `model`, or a list of two, the terms may have its measures too, as
        in "swing>30 answer=wrong sort=-swing".

        Raises:
            UserError: If no clip matches. It says which values the data has.
        """
        text = " ".join([terms, *(f"{name}={shlex.quote(str(value))}" for name, value in values.items())])
        matching = resolve_name("viewshift.api.arguments:matching")  # by name, as filters are built on this module
        return self[matching(self, text.strip(), model)]

    @property
    def table(self) -> "pd.DataFrame":
        """A row for each clip: `clip`, `label`, `take`, `performer`, `camera`, `setup`, `view` and `modalities`."""
        import pandas as pd

        table = pd.DataFrame([clip_facts(clip) for clip in self], columns=list(CLIP_COLUMNS)).astype(CLIP_COLUMNS)
        return table.assign(modalities=[", ".join(clip.modalities) for clip in self])

    def by_itself(self) -> "Catalogue":
        """Give a catalogue whose takes have no clips but its own. That is this one, unless it is a part of another."""
        if len(self) == len(self._takes.table):
            return self
        return Catalogue(map(replace, self.clips), self.problems, self.paths, self.passed_over)

    def _row(self, key: object) -> int:
        """Find the row of a name, a number or a clip."""
        if isinstance(key, Integral):
            if not -len(self) <= int(key) < len(self):
                raise NoSuchClip(f"{self.title}: has {len(self)} clips, so there is no clip {key}")
            return self._order.item(int(key))
        name = key.name if isinstance(key, Clip) else key
        if not isinstance(name, str):
            raise WrongArgument(f"a catalogue takes a name, a number, a slice, a list or a mask, not {told(key)}")
        row = self._rows.get(name.lower())
        if row is not None:
            return row
        names = sorted(self._rows)
        place = bisect(names, name.lower())  # comparing with all of NTU's names would take seconds
        near = get_close_matches(name.lower(), names[max(place - 1000, 0) : place + 1000], 1)
        hint = f"; the nearest is {self[near[0]].name}" if near else ""
        raise NoSuchClip(f"{self.title}: no clip named {name!r}{hint}")

    def _part(self, rows: np.ndarray, left_out: Iterable[Problem] = ()) -> "Catalogue":
        """Keep some rows of `clips`. The clips are the same ones, and still know their whole takes."""
        part = Catalogue(self._takes, [*self.problems, *left_out], self.paths, self.passed_over)
        rows, part._order = np.unique(rows, return_inverse=True)
        part._chosen = np.arange(len(self._takes.table))[self._chosen][rows]
        part.clips = self.clips.at(rows)
        return part

    def row_of(self, clip: Clip) -> int | None:
        """Give a clip's place among `clips`, or None if it is not one of them."""
        return self._rows.get(clip.name.lower())

    def rows_named(self, names: Iterable[str]) -> list[int]:
        """Give the places of those of these clips that are here."""
        return [row for name in names if (row := self._rows.get(name.lower())) is not None]

    def __repr__(self) -> str:
        left_out = f"; {len(self.problems)} left out, see .problems" if self.problems else ""
        return f"<Catalogue of {self.title}: {len(self)} clips in {len(self._take_places())} takes{left_out}>"

    def _repr_html_(self) -> str:
        facts = [[*clip_facts(clip).values(), ", ".join(clip.modalities)] for clip in islice(self, _ROWS_SHOWN)]
        rows = [["" if value is None else str(value) for value in row] for row in facts]
        more = f"and {len(self) - len(rows):,} more; .table lists them all" if len(self) > len(rows) else ""
        return inline.html([repr(self)[1:-1], [[*CLIP_COLUMNS, "modalities"], *rows], more])

    def _take_places(self) -> list[int]:
        return np.unique(self._takes.places()[self._chosen]).tolist()

    @cached_property
    def _rows(self) -> dict[str, int]:
        return {name.lower(): row for row, name in enumerate(self.clips.name.tolist())}

    @cached_property
    def takes(self) -> tuple[Take, ...]:
        """The performances, each with its clips from every camera."""
        return tuple(map(self._takes.take, self._take_places()))

    def take_sizes(self) -> np.ndarray:
        """Count, for each clip, the cameras of its take. It makes no clip."""
        return self._takes.sizes()[self._chosen]

    @property
    def title(self) -> str:
        return ", ".join(self.paths) or "the data"

    @property
    def datasets(self) -> list[DataSet]:
        return list(dict.fromkeys(self.clips.datasets[i] for i in np.flatnonzero(np.bincount(self.clips.dataset))))

    @property
    def dataset(self) -> DataSet:
        """The one data set that is here. Training and evaluation cannot mix the classes of several."""
        first, *others = self.datasets
        if others:
            titles = "; ".join(self._with_example(dataset) for dataset in (first, *others))
            remedy = "give the folder or file of one, or move the others' files out"
            raise UserError(f"{self.title}: holds several data sets ({titles}); {remedy}")
        return first

    def _with_example(self, dataset: DataSet) -> str:
        clip = self.clips.where(self._belongs_to(dataset))[0]
        return f"{dataset.title}, such as {min(clip.files.values(), default=clip.name)}"

    def _belongs_to(self, dataset: DataSet) -> np.ndarray:
        return np.array([one == dataset for one in self.clips.datasets])[self.clips.dataset]

    def without_strays(self) -> "Catalogue":
        """Leave out, as problems, a user's own clips that state no labels and lie among those of one data set."""
        datasets = self.datasets
        kept = [dataset for dataset in datasets if dataset.classes or not dataset.is_users_own]
        kept = [dataset for dataset in kept if not dataset.labels_are_guessed] or kept
        if len(kept) != 1 or len(datasets) == 1:
            return self
        belongs = self._belongs_to(kept[0])
        cause = f"left out: it states no label, and is not a clip of {kept[0].title}"
        strays = [Problem(clip.name, f"{clip.files['skeleton']}: {cause}") for clip in self.clips.where(~belongs)]
        return self._part(np.flatnonzero(belongs), strays)


def gathered(clips: Iterable[Clip]) -> Catalogue:
    """Make a catalogue of copies of some clips, so that the clips themselves keep their own takes and setups."""
    copies = [replace(clip) for clip in clips]
    places = (path if clip.dataset.is_users_own else path.parent for clip in copies for path in clip.files.values())
    return Catalogue(copies, paths=dict.fromkeys(map(str, places)))


@checked
def open_catalogue(path: str | PathLike[str] | Iterable[str | PathLike[str]], *more: str | PathLike[str]) -> Catalogue:
    """List the clips at each path: a data folder, one clip's file or folder, or "demo". Reads no clip yet.

    Several paths may be given one by one, or as a list.
    """
    paths = [path, *more] if isinstance(path, str | PathLike) else [*path, *more]
    if not paths:
        raise UserError("nothing to open: the list of paths is empty")
    return open_with_override(Override(), *paths)


@checked
def save_answer(path: str | PathLike[str], **options: Any) -> None:
    """Save how to read a file, or all files in and below a folder, for every later use of them.

    The options are those of `viewshift info`: joints_in, layout, joint_order, axes, up, handedness, unit, fps and
    labels; and for videos mirrored, seconds and estimate.
    """
    known = [field.name for field in (*fields(Convention), *fields(Override)) if field.name != "convention"]
    for name in options.keys() - known:
        raise WrongArgument(f"save_answer() has no option {name!r}; {choices(name, known)}")
    override = typed(**options)
    if not override.known():
        raise UserError("save_answer() needs something to save, such as up='z' or fps=50")
    open_with_override(override, path)
    save(typed_path(str(path)), override)


def open_with_override(override: Override, path: str | PathLike[str], *more: str | PathLike[str]) -> Catalogue:
    """List the clips at each path, to be read by an override that comes before the saved ones.

    Raises:
        UserError: If the override can apply to none of the clips.
    """
    overrides = Overrides(override)
    # A Path named "demo" is a folder.
    paths = list(dict.fromkeys(f"./{p}" if p == Path(DEMO) else str(p) for p in (path, *more)))
    places = [typed_path(one) for one in paths if one != DEMO]
    found = scan(places, overrides)
    files, studios, namesakes = _ntu_files(found)
    takes, unused = _gather(
        found, files, studios, demo.clips() if DEMO in paths else [], _own_clips(found, overrides, places)
    )
    packed = [archive for archive in found.archives if not takes or holds_more(archive, files)]
    faults = [*found.faults, *map(never_unpacked, packed)]
    if not takes:
        hint = "".join(f"; {fault.path.name}: {fault.cause}" for fault in found.passed_over[:1])
        raise faults[0] if faults else BadFile(paths[0], f"holds no clips in a format that viewshift reads{hint}")
    _refuse_unused(override, found, paths)
    problems = [*(Problem(fault.path.name, str(fault)) for fault in faults), *namesakes, *unused]
    catalogue = Catalogue(takes, problems, paths, map(str, found.passed_over))
    if plain_videos.is_requested(places, overrides):
        return _with_estimated_joints(catalogue, overrides)
    if (override.seconds or override.mirrored is not None) and not found.video_clips:
        raise UserError(
            f"{catalogue.title}: no joints are estimated from video here, so {override.describe()} cannot apply"
        )
    return catalogue


def _with_estimated_joints(catalogue: Catalogue, overrides: Overrides) -> Catalogue:
    """Keep only the clips that have a video, with joints that are estimated from that."""
    filmed = plain_videos.estimated_on_request(catalogue.clips.where(catalogue.clips.has("colour")), overrides)
    if not filmed:
        remedy = "`viewshift info PATH --no-estimate --save` undoes the request"
        raise UserError(f"{catalogue.title}: holds no video to estimate joints from; {remedy}")
    problems = list(catalogue.problems)
    if unfilmed := len(catalogue) - len(filmed):
        problems.append(
            Problem("", f"{catalogue.title}: no video to estimate joints from for {unfilmed:,} of its clips")
        )
    return Catalogue(filmed, problems, catalogue.paths, catalogue.passed_over)


def _refuse_unused(override: Override, found: Found, paths: list[str]) -> None:
    has_own = any(clips[0].dataset.is_users_own for clips in found.collections.values())
    points = override.known().keys() - {"labels"}
    if points - set(VIDEO_POINTS) and not (found.loose or found.ntu.sources or has_own):
        raise UserError(
            f"{', '.join(paths)}: is in a format that fixes how it is read, so {override.describe()} cannot apply"
        )
    if override.labels and not (found.loose or found.video_clips):
        raise UserError(f"{', '.join(paths)}: its files state their labels, so those cannot come from elsewhere")


def _own_clips(found: Found, overrides: Overrides, places: list[Path]) -> list[Clip]:
    """Join the user's files that list their own clips into one data set. One with one clip gets its video."""
    listed = []
    for clips in found.collections.values():
        if clips[0].dataset.is_users_own:
            video = found.videos.beside(clips[0].files["skeleton"]) if len(clips) == 1 else None
            listed += [replace(clips[0], files={**clips[0].files, "colour": video})] if video else clips

    def top_of(file: Path) -> Path:
        return next((place for place in places if place in file.parents), file.parent)

    return own.unite(listed, overrides, top_of)


def _ntu_files(found: Found) -> tuple[NtuFiles, dict[Path, studio_folder.Studio], list[Problem]]:
    """Join NTU's files by their clips' names. Also give the folders that the studio wrote, and what was left out.

    The studio keeps the names of the clips that it renders. Joined with them, a real face would pass as rendered.
    """
    above = {folder: studio_folder.studio_above(folder) for folder in {folder for folder, _, _ in found.ntu.batches}}
    studios = {folder: studio for folder, studio in above.items() if studio}
    if not studios:
        return NtuFiles(found.ntu), studios, []
    converted = (clip.name for clips in found.collections.values() for clip in clips)
    finds, dropped = found.ntu.without_namesakes(studios, converted)
    cause = "left out: it is rendered, and a recorded clip has the same name; open the studio's folder by itself"
    return NtuFiles(finds), studios, [Problem(name, f"{path}: {cause}") for name, path in dropped.items()]


def _gather(
    found: Found, files: NtuFiles, studios: dict[Path, studio_folder.Studio], first: list[Clip], owned: list[Clip]
) -> tuple[Takes, list[Problem]]:
    """One clip for each name, and what that left out. NTU's plain clips, which may be very many, are not made yet."""
    listed = [clip for clips in found.collections.values() for clip in clips]
    converted = [clip for clip in listed if not clip.dataset.is_users_own]
    copies = best_copies(converted, files)
    plain = files.clips()
    free = ~np.isin(plain.name, [clip.name for clip in copies]) if copies else np.ones(len(plain), bool)
    in_studio = files.within(set(studios))
    marked = [studio_folder.marked(clip, studios) for clip in plain.where(free & in_studio)]
    candidates = [*found.clips.values(), *owned]
    others = [clip for clip in candidates if clip.name.upper() not in files]
    made = _distinct([*first, *marked, *copies, *others])
    kept = free & ~in_studio
    numbers = np.concatenate([files.takes()[kept], take_numbers(made)])
    rivals = [*files.rivals(), *found.rivals, *converted_rivals(converted, copies)]
    unused = [Problem(name, str(fault)) for name, fault in differing(rivals)]
    for clip in sorted(set(candidates).difference(made), key=lambda clip: clip.name):
        cause = f"left out: a clip of another data set is also named {clip.name}"
        unused.append(Problem(clip.name, f"{min(clip.files.values())}: {cause}"))
    table = plain.where(kept).followed_by(ClipTable.of(made))
    taken = {clip.name.lower() for clip in made}
    for listed_files in filter(None, (found.loose, found.video_clips)):
        loose = loose_files.clip_table(listed_files, found.videos, taken)
        if found.video_clips:
            taken.update(name.lower() for name in loose.name.tolist())
        table = table.followed_by(loose)
        numbers = np.concatenate([numbers, numbers.min(initial=0) - len(loose) + np.arange(len(loose))])
    return Takes(table, numbers), unused


def _distinct(clips: Iterable[Clip]) -> list[Clip]:
    """Keep the first clip of each name, whatever its case."""
    first: dict[str, Clip] = {}
    return [clip for clip in clips if first.setdefault(clip.name.lower(), clip) is clip]
