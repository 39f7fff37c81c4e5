"""The compact form of a clip: each frame packed alone, so that a few can be read without the rest.

An archive's key has its files' sizes and times, which a replaced file may keep. So an archive also notes a checksum of
their contents. That is computed again only once a file has been touched, as a change of its owner or rights does.
"""

import io
import json
import zlib
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from viewshift import cache
from viewshift.clip import Clip, Modality
from viewshift.data.io import images
from viewshift.errors import BadFile, UserError
from viewshift.geometry.cameras import is_colour_cameras_picture


@dataclass(frozen=True, eq=False)
class FrameArchive:
    """Frames that can be read one by one: four bytes of length, a JSON header, and a zlib stream for each."""

    source: Path | bytes
    facts: dict[str, Any]
    starts: np.ndarray  # (T + 1,) of each frame, and the end

    @staticmethod
    def pack(frames: Iterable[bytes], **facts: Any) -> bytes:
        packed = [zlib.compress(frame, 4) for frame in frames]
        header = json.dumps({"sizes": list(map(len, packed)), **facts}).encode()
        return b"".join([len(header).to_bytes(4), header, *packed])

    @staticmethod
    def open(source: Path | bytes) -> "FrameArchive | None":
        """Read an archive's header, or give None for a file that is absent or not whole."""
        with suppress(OSError, ValueError, KeyError), _opened(source) as file:
            length = min(int.from_bytes(file.read(4)), 1 << 20)
            facts = json.loads(file.read(length))
            starts = np.cumsum([4 + length, *facts.pop("sizes")])
            if starts[-1] <= file.seek(0, io.SEEK_END):
                return FrameArchive(source, facts, starts)
        return None

    def __len__(self) -> int:
        return len(self.starts) - 1

    def read(self, frames: Iterable[int]) -> list[bytes]:
        unpacked = []
        try:
            with _opened(self.source) as file:
                for frame in frames:
                    file.seek(self.starts[frame])
                    unpacked.append(zlib.decompress(file.read(self.starts[frame + 1] - self.starts[frame])))
        except (FileNotFoundError, zlib.error):
            assert isinstance(self.source, Path)
            with suppress(OSError):
                self.source.unlink()
            raise BadFile(self.source, "this prepared clip was deleted or damaged; run again to make it anew") from None
        return unpacked


def _opened(source: Path | bytes) -> BinaryIO:
    return source.open("rb") if isinstance(source, Path) else io.BytesIO(source)


def pack_depth(depth: np.ndarray) -> bytes:
    """Pack (S, S) uint16 depth without loss: which pixels have any, then the small steps between those."""
    present = depth > 0
    steps = np.diff(depth[present], prepend=np.uint16(0)) + np.uint16(128)
    return np.packbits(present).tobytes() + steps.astype("<u2").view(np.uint8).reshape(-1, 2).T.tobytes()


def unpack_depth(packed: bytes, side: int) -> np.ndarray:
    content = np.frombuffer(packed, np.uint8)
    mask_size = -(-(side**2) // 8)
    low, high = content[mask_size:].reshape(2, -1).astype(np.uint16)
    depth = np.zeros(side**2, np.uint16)
    depth[np.unpackbits(content[:mask_size], count=side**2).view(bool)] = (256 * high + low - 128).cumsum(0, np.uint16)
    return depth.reshape(side, side)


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
