"""Whether a frame archive still shows what its clip's files hold.

An archive's key has its files' sizes and times, which a replaced file may keep. So an archive also notes a checksum of
their contents. That is worked out again only once a file has been touched, as a change of its owner or rights does.
"""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from viewshift import cache
from viewshift.clip import Clip, Modality
from viewshift.data.io import images
from viewshift.errors import UserError
from viewshift.geometry.cameras import is_colour_cameras_picture
from viewshift.sceneflow.frame_archive import FrameArchive


@dataclass(frozen=True)
class SourceFiles:
    """The files of a clip that one archive is made from."""

    clip: Clip
    kinds: tuple[Modality, ...]

    @property
    def paths(self) -> list[Path]:
        return [self.clip.files[kind] for kind in self.kinds if kind in self.clip.files]

    def facts(self) -> dict[str, Any]:
        """Give what an archive notes of these files. Take it before reading them, not after."""
        return {"identity": self._identity(), "checksums": list(map(cache.checksum, self.paths))}

    def made(self, archive: FrameArchive) -> bool:
        """Whether the archive was made from what these files hold now."""
        if "checksums" not in archive.facts:
            return self._untouched_since(archive) and not self._was_misread()
        if archive.facts["identity"] == self._identity():
            return True
        return bool(archive.facts["checksums"] == list(map(cache.checksum, self.paths)))

    def _identity(self) -> str:
        return cache.key(list(map(cache.identity, self.paths)))

    def _untouched_since(self, archive: FrameArchive) -> bool:
        """Archives of 0.2.0 and before have no checksums, so only the time of their own file can vouch for them."""
        if not isinstance(archive.source, Path):
            return False
        return max(map(cache.last_touched, self.paths)) <= archive.source.stat().st_mtime_ns

    def _was_misread(self) -> bool:
        """0.2.0 took lost joints into the crop, and registered any colour as if it were the colour camera's."""
        with suppress(UserError):
            if self.clip.skeleton().lost is not None:
                return True
        with suppress(UserError):
            if "colour" in self.kinds:
                return not is_colour_cameras_picture(*images.picture_size(self.clip.files["colour"]))
        return False
