"""The one place where the core reaches for the window, and only when asked to."""

import os
import sys
from dataclasses import replace
from importlib.util import find_spec
from typing import Any

from viewshift.checking import checked, is_several
from viewshift.errors import UserError
from viewshift.inline import in_notebook
from viewshift.launch import launch_request
from viewshift.models.placement import device_name

_WITHOUT_DISPLAY = "`viewshift --help` lists what works without one"


@checked
def show(
    *things: Any,
    clip: str | None = None,
    models: Any = (),
    model: Any = None,
    flow: Any = None,
    device: str = "auto",
    **arrays: Any,
) -> None:
    """Open the window. With nothing to show, it opens on the last session.

    A script waits until it is closed. In a notebook this returns at once, and the window responds whenever no cell
    is running.

    `things` are paths, a catalogue, a clip or a skeleton; models; results of `predict`; or two arrays or tensors of
    joints, before and after a transform. `flow` is a predicted flow, and `arrays` are any others of `predict`, such as
    `target`. `device` is where the window runs the checkpoints that it opens.
    """
    if find_spec("viewshift_app") is None:
        raise UserError(
            "viewshift is installed without its window; `pip install .` in a new environment on a desktop gives it, "
            "and `viewshift --help` lists what works here"
        )
    device = device_name(device)
    models = list(models) if is_several(models) else [models]
    arrays |= {} if flow is None else {"predicted": flow}
    asked = launch_request(things, clip, models if model is None else [model, *models], arrays)
    is_notebook = in_notebook()
    if sys.platform == "linux" and not any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"))):
        instead = "a clip, a result or a figure that ends a cell shows inline" if is_notebook else _WITHOUT_DISPLAY
        raise UserError(f"there is no display to open a window on; {instead}")
    try:
        from viewshift_app.main import run

        if is_notebook:
            from viewshift_app.notebook import open_beside
    except ImportError as error:
        advice = "./run installs the libraries it needs; for libGL, Debian's libgl1 and libegl1 need no graphics card"
        raise UserError(f"the window cannot be loaded: {error}; {advice}") from None
    if is_notebook:
        open_beside(replace(asked, device=device))
    else:
        run(replace(asked, device=device))
