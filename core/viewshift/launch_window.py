"""The one place where the core reaches for the window, and only when asked to."""

import os
import sys
from collections.abc import Sequence
from dataclasses import replace
from importlib.util import find_spec
from typing import Any

from viewshift.errors import UserError
from viewshift.launch import launch_request
from viewshift.models.placement import device_name


def show(
    *things: Any,
    clip: str | None = None,
    models: Sequence[Any] = (),
    model: Any = None,
    flow: Any = None,
    device: str = "auto",
    **arrays: Any,
) -> None:
    """Open the window, and return when it is closed. With nothing to show, it opens on the last session.

    `things` are paths, a catalogue or a clip; models; results of `predict`; or two arrays or tensors of joints, before
    and after a transform. `flow` is a predicted flow, and `arrays` are any others of `predict`, such as `target`.
    `device` is where the window runs the checkpoints that it opens.
    """
    if find_spec("viewshift_app") is None:
        raise UserError(
            "viewshift is installed without its window; `pip install .` in a new environment on a desktop gives it, "
            "and `viewshift --help` lists what works here"
        )
    device = device_name(device)
    models = [models] if isinstance(models, str | os.PathLike) else list(models)
    arrays |= {} if flow is None else {"predicted": flow}
    asked = launch_request(things, clip, models if model is None else [model, *models], arrays)
    if sys.platform == "linux" and not any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"))):
        raise UserError("there is no display to open a window on; `viewshift --help` lists what works without one")
    try:
        from viewshift_app.main import run
    except ImportError as error:
        advice = "./run installs the libraries it needs; for libGL, Debian's libgl1 and libegl1 need no graphics card"
        raise UserError(f"the window cannot be loaded: {error}; {advice}") from None
    run(replace(asked, device=device))
