"""Which videos are clips of their own, with estimated joints. No video is opened to tell.

A video that the user names is one, unless its skeleton lies beside it. A folder's videos are, if it holds no other
clips. A published data set's videos are only on request, so that estimated joints never mix with measured ones.
"""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

from viewshift.clip import Clip
from viewshift.data.autodetect.overrides import Overrides
from viewshift.data.discovery.loose_files import Batch
from viewshift.data.formats import ntu, video
from viewshift.errors import BadFile

# NTU's names; those of MSR, N-UCLA and UTD-MHAD; PKU-MMD's.
_OF_A_DATA_SET = re.compile(rf"{ntu.NAME.pattern}|a\d\d?_s\d\d?_[et]\d|(\d{{4}}|A\d\dN\d\d)-[LMR][._]", re.IGNORECASE)
_ON_REQUEST = "a data set's video, whose joints are estimated only on request: `viewshift info PATH --estimate --save`"
AMONG_OTHERS = "a video among other clips, without a skeleton of its name; open it by itself to estimate its joints"


def without_data_sets_videos(batches: Sequence[Batch], overrides: Overrides) -> tuple[list[Batch], list[BadFile]]:
    """Take out the videos that are named as a published data set's, unless the user has asked for their joints."""
    kept, refused = [], []
    for batch in batches:
        theirs = set(filter(_OF_A_DATA_SET.match, batch.names))
        if not overrides.at(batch.folder).estimate:
            theirs -= {name for name in overrides.files_in(batch.folder) if overrides.at(batch.folder / name).estimate}
            refused += [BadFile(batch.folder / name, _ON_REQUEST) for name in sorted(theirs)]
            batch = replace(batch, names=[name for name in batch.names if name not in theirs])
        if batch.names:
            kept.append(batch)
    return kept, refused


def is_requested(places: Sequence[Path], overrides: Overrides) -> bool:
    """Whether the user has asked that the videos at all these paths be estimated, in place of any measured joints."""
    return bool(places) and all(overrides.at(place).estimate for place in places)


def estimated_on_request(clips: Iterable[Clip], overrides: Overrides) -> list[Clip]:
    """Keep the clips that have a video, each with joints that are estimated from that."""
    dataset_for = cache(video.estimated_dataset)

    def estimated(clip: Clip) -> Clip:
        path = clip.files["colour"]
        override = overrides.at(path)
        is_kinects = not clip.dataset.is_users_own or bool(_OF_A_DATA_SET.match(path.name))
        is_mirrored = is_kinects if override.mirrored is None else override.mirrored
        source = video.source_of(clip) or video.VideoSource(path, span=override.span)
        clip = replace(clip, dataset=dataset_for(clip.dataset))
        return video.with_source(clip, replace(source, is_mirrored=is_mirrored))

    return [estimated(clip) for clip in clips if clip.has("colour") and not clip.files["colour"].is_dir()]
