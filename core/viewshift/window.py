"""The one place where the core reaches for the window, and only when asked to."""

import os
import sys
from collections.abc import Sequence
from os import PathLike

from viewshift.card import locate, read_card
from viewshift.data.catalogue import open_catalogue
from viewshift.errors import UserError

Place = str | PathLike[str]


def show(*paths: Place, clip: str | None = None, models: Sequence[Place] = ()) -> None:
    """Open the window on some data, or with none on the last session, and return when it is closed."""
    names = [str(model) for model in models]
    for name in names:
        read_card(locate(name))
    catalogue = open_catalogue(*paths) if paths else None
    if catalogue and clip:
        clip = catalogue[clip].name
    if sys.platform == "linux" and not any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"))):
        raise UserError("there is no display to open a window on; `viewshift --help` lists what works without one")
    try:
        from viewshift_app.main import run
    except ImportError as error:
        raise UserError(f"the window cannot be loaded: {error}; ./run installs the libraries it needs") from None
    run(catalogue, clip, names)
