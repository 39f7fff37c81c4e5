"""How many CPU cores and worker processes this process may use."""

import os
import sys

MOST_PROCESSES = 61 if sys.platform == "win32" else 512  # on Windows, Python's process pool refuses more than 61


def cores() -> int:
    """Count the cores that this process may use. A scheduler or a container may grant fewer than the machine has."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
