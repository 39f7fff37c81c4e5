"""One clip for each NTU recording, however many converted copies of it and loose files there are."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from viewshift.clip import Clip, Modality
from viewshift.data.clip_names import PART, Names
from viewshift.data.differing_copies import Rival
from viewshift.data.formats.converted import DATA_FILE


def best_copies(converted: Sequence[Clip], loose: Mapping[str, Mapping[Modality, Path]]) -> list[Clip]:
    """The converted clips that no skeleton file in `loose` replaces, each with the videos of its name."""
    named = [clip for clip in converted if clip.setup is not None]
    beside = {clip.name: loose.get(clip.name, {}) for clip in named}
    replaced = {name for name, files in beside.items() if "skeleton" in files}
    # What is left of a split after mixing it with another, or after taking clips out, is not that split.
    keep_sides = not replaced and _one_split(named)
    best: dict[str, Clip] = {}
    for clip in sorted(named, key=lambda clip: (clip.name, clip.aligned, clip.group is None)):
        if clip.name not in replaced and clip.name not in best:
            files = {**beside[clip.name], **clip.files}
            group = clip.group if keep_sides else None
            is_same = len(files) == 1 and group == clip.group
            best[clip.name] = clip if is_same else replace(clip, files=files, group=group)
    made = list(best.values())
    names = Names()
    for clip in converted:
        if clip.setup is None:
            name = names.fresh(clip.name)
            made.append(replace(clip, name=name, take_name=name))
    return made


def converted_rivals(converted: Sequence[Clip], used: Sequence[Clip]) -> list[Rival]:
    """The converted clips that made way for one of the same name and form."""
    by_name = {clip.name: clip for clip in used}
    rivals = []
    for clip in converted:
        best = by_name.get(clip.name)
        if clip.setup is None or best is None or best.note != clip.note:
            continue
        if best.read_skeleton and clip.read_skeleton and best.read_skeleton is not clip.read_skeleton:
            readers = best.read_skeleton, clip.read_skeleton
            rivals.append(Rival(clip.name, best.files["skeleton"], clip.files["skeleton"], readers, is_shared=True))
    return rivals


def _one_split(clips: Sequence[Clip]) -> bool:
    """Whether each side comes from one place, and no clip is on both."""
    files: dict[str | None, set[Path]] = defaultdict(set)
    names: dict[str | None, set[str]] = defaultdict(set)
    for clip in clips:
        files[clip.group].add(clip.files["skeleton"])
        names[clip.group].add(clip.name)
    one_each = all(len({origin(path) for path in files[side]}) <= 1 for side in ("train", "test"))
    return one_each and not names["train"] & names["test"]


def origin(path: Path) -> tuple[Path, str]:
    """What the files of one converted split have in common: their folder, and their name less the part."""
    match = DATA_FILE.fullmatch(path.name)
    name = path.name if path.suffix.lower() == ".npz" else PART.sub("", match[1] if match else path.stem)
    return path.absolute().parent, name
