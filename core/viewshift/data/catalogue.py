"""The clips and takes of some folders."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from difflib import get_close_matches
from os import PathLike
from pathlib import Path

from viewshift.clip import Clip, DataSet, Take
from viewshift.data import ntu
from viewshift.data.rendered import mark_rendered
from viewshift.data.scan import Found, scan
from viewshift.demo import clips as demo
from viewshift.errors import BadFile, UserError
from viewshift.files import typed_path

DEMO = "demo"


@dataclass(frozen=True)
class Problem:
    """A clip or file that cannot be used as it is. The cause names the file."""

    clip: str
    cause: str


class Catalogue:
    """What was found under `paths`. Iterate it for clips, or index it by a clip's name."""

    def __init__(self, clips: Iterable[Clip], problems: Iterable[Problem] = (), paths: Iterable[str] = ()) -> None:
        self.paths = tuple(paths)
        self.problems = tuple(problems)
        takes: dict[tuple[str, int | None, str], list[Clip]] = defaultdict(list)
        self._by_name: dict[str, Clip] = {}
        for clip in clips:
            if self._by_name.setdefault(clip.name.lower(), clip) is clip:
                takes[clip.dataset.key, clip.setup, clip.take_name].append(clip)
        self.takes = tuple(Take(key[2], tuple(sorted(own, key=lambda c: c.camera or 0))) for key, own in takes.items())
        self.clips = tuple(clip for take in self.takes for clip in take)
        setups: dict[tuple[str, int | None], dict[str, Take]] = defaultdict(dict)
        for (dataset, setup, name), take in zip(takes, self.takes, strict=True):
            setups[dataset, setup][name] = take
            for clip in take:  # clips and takes refer to each other, so one link is set after the fact
                object.__setattr__(clip, "neighbours", setups[dataset, setup])

    def __iter__(self) -> Iterator[Clip]:
        return iter(self.clips)

    def __len__(self) -> int:
        return len(self.clips)

    def __getitem__(self, name: str) -> Clip:
        if clip := self._by_name.get(name.lower()):
            return clip
        near = get_close_matches(name.lower(), self._by_name, 1)
        hint = f"; the nearest is {self._by_name[near[0]].name}" if near else ""
        raise UserError(f"{self.title}: no clip named {name!r}{hint}")

    def __repr__(self) -> str:
        return f"<Catalogue of {self.title}: {len(self.clips)} clips in {len(self.takes)} takes>"

    @property
    def title(self) -> str:
        return ", ".join(self.paths) or "the data"

    @property
    def datasets(self) -> list[DataSet]:
        return list({id(clip.dataset): clip.dataset for clip in self.clips}.values())

    @property
    def dataset(self) -> DataSet:
        """The one data set that is here. Training and evaluation cannot mix the classes of several."""
        first, *others = dict.fromkeys(self.datasets)
        if others:
            titles = ", ".join(dataset.title for dataset in (first, *others))
            raise UserError(f"{self.title}: holds several data sets ({titles}); give the folder or file of one")
        return first


def open_catalogue(path: str | PathLike[str], *more: str | PathLike[str]) -> Catalogue:
    """List the clips at each path: a data folder, one clip's file or folder, or "demo". Reads no clip yet."""
    # A Path named "demo" is a folder.
    paths = list(dict.fromkeys(f"./{p}" if p == Path(DEMO) else str(p) for p in (path, *more)))
    found = Found()
    for one in paths:
        if one != DEMO:
            scan(typed_path(one), found)
    clips = [*(demo.clips() if DEMO in paths else ()), *mark_rendered(ntu.clips(found.ntu_files)), *found.clips]
    if not clips:
        raise found.faults[0] if found.faults else BadFile(paths[0], "holds no clips in a format that viewshift reads")
    return Catalogue(clips, (Problem(fault.path.name, str(fault)) for fault in found.faults), paths)
