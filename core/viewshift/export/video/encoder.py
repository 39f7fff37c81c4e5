"""Frames to an MP4 or a GIF, through ffmpeg."""

import subprocess
import tempfile
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path

import imageio_ffmpeg
import numpy as np

from viewshift.data.io.images import opencv
from viewshift.files import replacing
from viewshift.progress import Progress, tracked

GIF_FPS = 50  # browsers play anything faster at 10 frames a second
# OpenCV's YUV is BT.601. Without these tags a player takes a large film for BT.709, and shifts its colours.
_H264 = (
    "-vf setparams=colorspace=smpte170m:range=tv:color_primaries=bt709:color_trc=bt709 "
    "-c:v libx264 -preset ultrafast -crf 20 -pix_fmt yuv420p -movflags +faststart -f mp4"
)
_GIF = "-lavfi paletteuse=dither=none:diff_mode=rectangle -loop 0 -f gif"


def encode(
    paint: Callable[[int], np.ndarray], frames: int, size: tuple[int, int], fps: float, path: Path, progress: Progress
) -> None:
    """Encode the frames that `paint` gives as (H, W, 4) RGBA. `path` gets the whole film or nothing.

    An MP4 needs even sides.
    """
    painted = map(paint, tracked(range(frames), "Writing the film", progress))
    raw = ["-f", "rawvideo", "-video_size", "{}x{}".format(*size), "-pixel_format"]
    with replacing(path) as draft:
        folder = draft.parent
        if path.suffix.lower() == ".gif":
            # It is painted twice: choosing the colours in the same pass would hold the whole film in memory.
            # They go to what changes between frames, so the step from the last frame to the first counts too.
            samples = map(paint, tracked([*range(frames), 0], "Choosing the colours", progress))
            _ffmpeg([*raw, "rgb0", "-i", "-", "-vf", "palettegen=stats_mode=diff", "colours.png"], samples, folder)
            inputs = [*raw, "rgb0", "-framerate", str(min(fps, GIF_FPS)), "-i", "-", "-i", "colours.png"]
            _ffmpeg([*inputs, *_GIF.split(), draft.name], painted, folder)
        else:
            cv2 = opencv()
            planes = (cv2.cvtColor(frame, cv2.COLOR_RGBA2YUV_I420) for frame in painted)
            _ffmpeg([*raw, "yuv420p", "-framerate", str(fps), "-i", "-", *_H264.split(), draft.name], planes, folder)


def _ffmpeg(words: list[str], frames: Iterable[np.ndarray], folder: Path) -> None:
    command = [imageio_ffmpeg.get_ffmpeg_exe(), "-loglevel", "error", *words]
    with (
        tempfile.TemporaryFile() as log,
        subprocess.Popen(command, stdin=subprocess.PIPE, stderr=log, cwd=folder, pipesize=2**20) as process,
    ):
        assert process.stdin
        try:
            with suppress(BrokenPipeError):  # its log says why
                for frame in frames:
                    process.stdin.write(frame.data)
        except BaseException:
            process.kill()
            raise
        finally:
            process.communicate()
        if process.returncode:
            log.seek(0)
            raise OSError(f"ffmpeg stopped: {log.readline().decode(errors='replace').strip() or process.returncode}")
