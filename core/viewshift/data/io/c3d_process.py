"""The program that runs ezc3d for `c3d_file`. It imports nothing of viewshift, so that it starts quickly."""

import faulthandler
import os
import pickle
import sys
from contextlib import suppress
from itertools import count

import numpy as np

_MEMORY = 2 * 10**9  # bytes, and this many more for each byte of the file:
_MEMORY_A_BYTE = 100


def points_of(path: str) -> tuple[list[str], np.ndarray, float, str]:
    import ezc3d

    file = ezc3d.c3d(path)
    group = file["parameters"]["POINT"]
    labels = list(group["LABELS"]["value"])
    for part in count(2):  # a parameter holds at most 255
        if f"LABELS{part}" not in group:
            break
        labels += group[f"LABELS{part}"]["value"]
    places = file["data"]["points"][:3].T.astype(np.float32)
    unit = "".join(group["UNITS"]["value"][:1]) if "UNITS" in group else ""
    return labels, places, float(file["header"]["points"]["frame_rate"]), unit


def limit_memory(file_size: int) -> None:
    if sys.platform == "linux":
        import resource

        with suppress(ValueError):  # the user's own limit is lower
            most = resource.getrlimit(resource.RLIMIT_AS)[1]
            resource.setrlimit(resource.RLIMIT_AS, (_MEMORY + _MEMORY_A_BYTE * file_size, most))
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))


def serve() -> None:
    """Answer each request with a file's points or with an error's text, until the pipe closes."""
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # whatever the library prints must not get among the answers
    with suppress(EOFError):
        while True:
            path, seconds, size = pickle.load(sys.stdin.buffer)
            limit_memory(size)
            faulthandler.dump_traceback_later(seconds, exit=True)  # a timer that works while C++ code runs
            try:
                answer: object = points_of(path)
            except Exception as error:
                answer = str(error) or type(error).__name__
            faulthandler.cancel_dump_traceback_later()
            pickle.dump(answer, answers)
            answers.flush()


if __name__ == "__main__":
    serve()
