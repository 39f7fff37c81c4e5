"""BlazePose's weights, which are Google's: where they are kept, and fetching them once the user has agreed."""

import hashlib
import os
from collections.abc import Callable
from contextvars import ContextVar
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

from platformdirs import user_data_path

from viewshift.errors import BadFile, UserError
from viewshift.files import typed_path, write_whole
from viewshift.progress import Progress, silent

VARIABLE = "VIEWSHIFT_POSE_MODELS"
ADDRESS = "https://storage.googleapis.com/mediapipe-assets/"
QUESTION = (
    "Estimating joints from video needs Google's BlazePose (9 MB, Apache-2.0). Download it from "
    "storage.googleapis.com? Your videos never leave this computer."
)
_TIMEOUT = 20  # seconds without an answer


class NotFetched(UserError):
    """The weights are missing, and a download would mend that."""


@dataclass(frozen=True)
class WeightFile:
    """One of the makers' files, as MediaPipe lists it."""

    name: str
    size: int
    sha256: str

    def matches(self, content: bytes) -> bool:
        return hashlib.sha256(content).hexdigest() == self.sha256


FILES = (
    WeightFile("pose_detection.tflite", 2_959_046, "9ba9dd3d42efaaba86b4ff0122b06f29c4122e756b329d89dca1e297fd8f866c"),
    WeightFile(
        "pose_landmark_full.tflite", 6_440_512, "e9a5c5cb17f736fafd4c2ec1da3b3d331d6edbe8a0d32395855aeb2cdfd64b9f"
    ),
)

# Called where the weights are missing. A program that can ask its user sets it to a function that asks and fetches.
offer: ContextVar[Callable[[], None]] = ContextVar("offer", default=lambda: None)


def folder() -> Path:
    """Find the folder of the weights: the one that VIEWSHIFT_POSE_MODELS names, or else the user's own."""
    named = os.environ.get(VARIABLE)
    return typed_path(named) if named else user_data_path("viewshift") / "pose"


def can_be_fetched() -> bool:
    """Whether a download is all that estimating lacks. A folder that the user has named is never written to."""
    return _has_runtime() and not os.environ.get(VARIABLE) and bool(_lacking())


def paths() -> list[Path]:
    """Give the detector's file and the landmark network's, with their hashes checked.

    Raises:
        UserError: If they, or the library that runs them, are missing. It says what to do.
    """
    if not _has_runtime():
        raise UserError("estimating joints from video needs a runtime: install it with `pip install ai-edge-litert`")
    if can_be_fetched():
        offer.get()()
    if lacking := _lacking():
        if os.environ.get(VARIABLE):
            cause = f"missing, or not the makers' file; copy it from {ADDRESS}{lacking[0].name}, or unset {VARIABLE}"
            raise BadFile(folder() / lacking[0].name, cause)
        raise NotFetched(
            "estimating joints from video needs BlazePose's weights (9 MB): fetch them with "
            f"`viewshift pose-weights` or viewshift.fetch_pose_weights(), or name their folder in {VARIABLE}"
        )
    return [folder() / file.name for file in FILES]


def fetch_pose_weights(progress: Progress = silent) -> None:
    """Download Google's BlazePose (9 MB), which estimates joints from plain video, unless it is there already.

    Nothing is sent. The files are checked against their hashes, and kept in the user's data folder.
    """
    for file in _lacking() if can_be_fetched() else ():
        content = _download(file, progress)
        if not file.matches(content):
            raise UserError(f"{ADDRESS}{file.name} did not give the expected file, so it was not kept; {_by_hand()}")
        write_whole(folder() / file.name, content)
    paths()


def _download(file: WeightFile, progress: Progress) -> bytes:
    from http.client import HTTPException
    from urllib.request import urlopen

    content = bytearray()
    try:
        with urlopen(ADDRESS + file.name, timeout=_TIMEOUT) as response:
            while len(content) <= file.size and (block := response.read(2**16)):
                content += block
                progress("Downloading BlazePose", min(len(content), file.size), file.size)
    except (OSError, HTTPException) as error:
        cause = getattr(error, "reason", error)
        raise UserError(f"BlazePose could not be downloaded ({cause}); try again online, or {_by_hand()}") from None
    return bytes(content)


def _by_hand() -> str:
    return f"copy {' and '.join(file.name for file in FILES)} from {ADDRESS} to {folder()}"


def _has_runtime() -> bool:
    return find_spec("ai_edge_litert") is not None


def _lacking() -> list[WeightFile]:
    def is_there(file: WeightFile) -> bool:
        path = folder() / file.name
        return path.is_file() and path.stat().st_size == file.size and file.matches(path.read_bytes())

    return [file for file in FILES if not is_there(file)]
