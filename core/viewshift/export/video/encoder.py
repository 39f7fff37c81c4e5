"""Frames to an MP4 or a GIF, through ffmpeg.

Each segment is encoded once, to a file of its own. ffmpeg then joins the files, and a loop is one that is listed again.
"""

import subprocess
import tempfile
from collections.abc import Callable, Iterable
from contextlib import suppress
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import imageio_ffmpeg
import numpy as np

from viewshift.data.io.images import opencv
from viewshift.export.video.gif_palette import MOVING_COLOURS, colour_counts, complete_palette
from viewshift.files import replacing
from viewshift.progress import Progress

GIF_FPS = 50  # browsers play anything faster at 10 frames a second
# OpenCV's YUV is BT.601. Without these tags a player takes a large film for BT.709, and shifts its colours.
# This preset stores frames in the order in which they are shown, so a segment can be cut after any of them.
_H264 = (
    "-vf setparams=colorspace=smpte170m:range=tv:color_primaries=bt709:color_trc=bt709 "
    "-c:v libx264 -preset ultrafast -crf 20 -pix_fmt yuv420p"
)
_LOSSLESS = "-c:v qtrle -pix_fmt rgb24 -g 100000"  # it stores only what has changed since the frame before
_JOINED = "-f concat -i segments.txt"
_PATIENCE = 0.2  # seconds between two chances to cancel, while ffmpeg works alone


class Segment(NamedTuple):
    """A stretch of a film."""

    frames: Iterable[np.ndarray]  # (H, W, 4) RGBA; each is used before the next is asked for
    length: int  # frames of the film. The painted ones are repeated until they fill it


def encode(segments: Iterable[Segment], size: tuple[int, int], fps: float, path: Path, progress: Progress) -> int:
    """Encode a film, and count its frames. `path` gets the whole film or nothing. An MP4 needs even sides."""
    is_gif = path.suffix.lower() == ".gif"
    raw = ["-f", "rawvideo", "-video_size", "{}x{}".format(*size), "-framerate", str(fps), "-pixel_format"]
    cv2 = opencv()

    def report() -> None:
        progress("Encoding", 0, 1)

    with replacing(path) as draft:
        folder = draft.parent
        listing = []
        samples = []
        total = 0
        for index, segment in enumerate(segments):
            name = f"{index}.mov"
            frames = iter(segment.frames)
            if is_gif:
                first = next(frames)
                samples.append(colour_counts(first))
                count = _ffmpeg([*raw, "rgb0", "-i", "-", *_LOSSLESS.split(), name], folder, chain([first], frames))
            else:
                planes = (cv2.cvtColor(frame, cv2.COLOR_RGBA2YUV_I420) for frame in frames)
                count = _ffmpeg([*raw, "yuv420p", "-i", "-", *_H264.split(), name], folder, planes)
            for start in range(0, segment.length, count):
                shown = min(count, segment.length - start)
                listing.append(f"file {name}\nduration {shown / fps:.6f}\noutpoint {(shown - 0.5) / fps:.6f}\n")
            total += segment.length
        (folder / "segments.txt").write_text("".join(listing))

        if is_gif:
            # A frame's colours count once the next has replaced them, so the last is given one to follow it.
            choose = f"{_JOINED} -vf tpad=stop=1,palettegen=stats_mode=diff:max_colors={MOVING_COLOURS} colours.png"
            _ffmpeg(choose.split(), folder, meanwhile=report)
            complete_palette(folder / "colours.png", samples)
            finish = "-i colours.png -lavfi paletteuse=dither=none:diff_mode=rectangle -loop 0 -f gif"
        else:
            finish = "-c copy -movflags +faststart -f mp4"
        _ffmpeg([*_JOINED.split(), *finish.split(), draft.name], folder, meanwhile=report)
        progress("Encoding", 1, 1)
    return total


def _ffmpeg(
    words: list[str], folder: Path, frames: Iterable[np.ndarray] = (), meanwhile: Callable[[], None] = lambda: None
) -> int:
    """Run ffmpeg in a folder with those frames as its input, and count them. `meanwhile` may raise to end it."""
    command = [imageio_ffmpeg.get_ffmpeg_exe(), "-loglevel", "error", *words]
    count = 0
    with (
        tempfile.TemporaryFile() as log,
        subprocess.Popen(command, stdin=subprocess.PIPE, stderr=log, cwd=folder, pipesize=2**20) as process,
    ):
        assert process.stdin
        try:
            with suppress(BrokenPipeError), process.stdin:  # its log says why
                for frame in frames:
                    process.stdin.write(frame.data)
                    count += 1
            while process.returncode is None:
                meanwhile()
                with suppress(subprocess.TimeoutExpired):
                    process.wait(_PATIENCE)
        except BaseException:
            process.kill()
            raise
        if process.returncode:
            log.seek(0)
            raise OSError(f"ffmpeg stopped: {log.readline().decode(errors='replace').strip() or process.returncode}")
    return count
