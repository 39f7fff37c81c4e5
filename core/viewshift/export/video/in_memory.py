"""A film that a notebook can play."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from viewshift import inline
from viewshift.checking import checked
from viewshift.errors import BadFile
from viewshift.export.arguments import Place
from viewshift.export.video.shots import Filmed
from viewshift.files import refuse_existing, refuse_inside, typed_path, write_whole

INLINE_SIZE = (960, 540)  # of a film without a path, unless another is asked for
_MOST_INLINE_BYTES = 30 * 10**6  # a notebook keeps the film in its own file


class Video(Filmed):
    """What `viewshift.video` gives. It plays inline in a notebook.

    Attributes:
        frames: How many it has.
        seconds: How long it lasts.
        size: Its width and height in pixels.
        clips: The names of the clips that it shows.
    """

    _film: Path | bytes  # its file, or the MP4 itself if it has none
    _data: tuple[str, ...]

    @staticmethod
    def of(filmed: Filmed, film: Path | bytes, data: tuple[str, ...]) -> "Video":
        video = Video(*filmed)
        video._film = film
        video._data = data
        return video

    @checked
    def save(self, path: Place, overwrite: bool = False) -> None:
        """Write it to a file of its own format. One that was made without a path is an MP4."""
        file = typed_path(path)
        if file.suffix.lower() != self._suffix:
            raise BadFile(file, f"this film is a {self._suffix}; for another format, give video() the path")
        refuse_inside(file, self._data)
        refuse_existing(file, overwrite)
        write_whole(file, self._content())

    @property
    def _suffix(self) -> str:
        return ".mp4" if isinstance(self._film, bytes) else self._film.suffix.lower()

    def _content(self) -> bytes:
        return self._film if isinstance(self._film, bytes) else self._film.read_bytes()

    def _repr_html_(self) -> str:
        size = len(self._film) if isinstance(self._film, bytes) else self._film.stat().st_size
        if size > _MOST_INLINE_BYTES:
            return inline.html([repr(self), f"At {size / 1e6:.0f} MB it is too large to play here; open its file."])
        return inline.player(self._content(), self._suffix, min(self.size[0], INLINE_SIZE[0]))


@contextmanager
def temporary_mp4() -> Iterator[Path]:
    """Give a place for a film that is to be read back at once."""
    with tempfile.TemporaryDirectory(prefix="viewshift-") as folder:
        yield Path(folder, "film.mp4")
