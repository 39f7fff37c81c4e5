"""Looking into clips for what is wrong with them, and reading those that can be used."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import combinations
from typing import Any

from viewshift.clip import Clip, Modality, Skeleton
from viewshift.data import pictures
from viewshift.data.catalogue import Problem
from viewshift.data.formats import video
from viewshift.errors import UserError
from viewshift.progress import Progress, tracked


def inspect(clip: Clip, decode: bool) -> tuple[dict[str, Any], list[Problem]]:
    """Describe what a clip holds, and list its faults. Pictures are only counted unless `decode` is set."""
    lengths: dict[Modality, int] = {}
    people = ghosts = lost = 0
    taken = ""
    problems = []
    remarks = []
    for modality in clip.modalities:
        try:
            if modality == "skeleton":
                skeleton = clip.skeleton()
                lengths[modality] = skeleton.frames
                people = skeleton.people
                taken = skeleton.taken
                ghosts = skeleton.ghosts
                lost = 0 if skeleton.lost is None else int(skeleton.lost.sum())
                remarks = source.remarks() if (source := video.source_of(clip)) else []
                if not people:
                    problems.append(Problem(clip.name, f"{clip.files.get(modality, clip.name)}: no body in any frame"))
            else:
                lengths[modality] = _count_pictures(clip, modality, decode)
        except UserError as error:
            problems.append(Problem(clip.name, str(error)))
    fault = _mismatch(clip, lengths)
    if fault:
        problems.append(Problem(clip.name, fault))
    facts = {"clip": clip.name, "action": clip.action, "frames": max(lengths.values(), default=0), "people": people}
    facts |= {"ghosts": ghosts, "lost_joints": lost}
    if taken:
        facts["read_as"] = taken
    if clip.note:
        facts["note"] = clip.note
    if remarks:
        facts["remarks"] = " ".join(remarks)
    return facts, list(dict.fromkeys(problems))  # a video is both the skeleton's file and the colour's


def picture_faults(clips: Iterable[Clip]) -> tuple[str, ...]:
    """List the faults of the clips that have pictures, which a drawing would hide behind a mannequin."""
    filmed = (clip for clip in dict.fromkeys(clips) if set(clip.modalities) - {"skeleton"})
    return tuple(problem.cause for clip in filmed for problem in inspect(clip, decode=False)[1])


def out_of_step(clip: Clip) -> str | None:
    """Say so in one line if a clip's modalities differ in length. Unreadable files are passed over."""
    lengths: dict[Modality, int] = {}
    for modality in clip.modalities if len(clip.modalities) > 1 else ():
        with suppress(UserError):
            is_skeleton = modality == "skeleton"
            lengths[modality] = clip.skeleton().frames if is_skeleton else pictures.frame_count(clip, modality)
    return _mismatch(clip, lengths)


def _count_pictures(clip: Clip, modality: Modality, decode: bool) -> int:
    is_depth = modality.endswith("depth")
    frames = pictures.depth_frames(clip, modality) if is_depth else pictures.colour_frames(clip, modality)
    if decode:
        return sum(1 for _ in frames)
    if is_depth:
        next(frames)  # one frame shows how all were saved
    return pictures.frame_count(clip, modality)


def _mismatch(clip: Clip, lengths: dict[Modality, int]) -> str | None:
    def spare(modality: Modality) -> bool:
        """A video's header often counts one frame too many."""
        return modality in ("colour", "infrared") and not clip.files[modality].is_dir()

    for first, second in combinations(lengths, 2):
        if not -spare(first) <= lengths[second] - lengths[first] <= spare(second):
            other = f"the {first} in {clip.files[first].name} has {lengths[first]}"
            if pictures.has_users_video(clip):
                seconds = [f"{lengths[modality] / clip.dataset.fps:.1f} s" for modality in (second, first)]
                other = f"{clip.files[first].name} lasts {seconds[1]} at {clip.dataset.fps:g} fps"
                remedy = "if the skeleton has another rate, save that with `viewshift info --fps`"
                return f"{clip.files[second]}: lasts {seconds[0]}, but {other}; they may be out of step: {remedy}"
            return f"{clip.files[second]}: has {lengths[second]} frames, but {other}; they are out of step"
    return None


def read_bodies(clips: Sequence[Clip], progress: Progress) -> tuple[dict[Clip, Skeleton], list[Problem]]:
    """The joints of each clip that has someone in it, and why the others were left out."""
    skeletons = {}
    problems = []
    for clip in tracked(clips, "Reading skeletons", progress):
        try:
            skeletons[clip] = replace(clip.bodies(), depth_pixels=None, colour_pixels=None)
        except UserError as error:
            problems.append(Problem(clip.name, str(error)))
    return skeletons, problems
