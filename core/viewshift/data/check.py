"""Looking into clips for what is wrong with them."""

from typing import Any

from viewshift.clip import Clip
from viewshift.data import pixels
from viewshift.data.catalogue import Problem
from viewshift.errors import UserError


def inspect(clip: Clip, decode: bool) -> tuple[dict[str, Any], list[Problem]]:
    """What the clip holds, and its faults. Pictures are only counted unless `decode` is set."""
    lengths: dict[str, int] = {}
    people = ghosts = 0
    problems = []
    for modality in clip.modalities:
        try:
            if modality == "skeleton":
                skeleton = clip.skeleton()
                lengths[modality], people, ghosts = skeleton.frames, skeleton.people, skeleton.ghosts
                if not people:
                    problems.append(Problem(clip.name, f"{clip.files.get(modality, clip.name)}: no body in any frame"))
            elif not decode:
                lengths[modality] = pixels.frame_count(clip.files[modality])
            elif modality.endswith("depth"):
                lengths[modality] = len(pixels.read_depth(clip.files[modality]))
            else:
                lengths[modality] = sum(1 for _ in pixels.colour_frames(clip.files[modality]))
        except UserError as error:
            problems.append(Problem(clip.name, str(error)))
    facts = {"clip": clip.name, "action": clip.action, "frames": max(lengths.values(), default=0), "people": people}
    return facts | {"ghosts": ghosts} | ({"note": clip.note} if clip.note else {}), problems
