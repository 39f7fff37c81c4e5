"""See what view-invariant action models have learned.

clips = viewshift.open("demo")
result = viewshift.load_model("nucla-va").predict(clips["throw-p1-c1"])
viewshift.show("demo", clip="throw-p1-c1")
"""

from pathlib import Path
from typing import TYPE_CHECKING

from viewshift.data.catalogue import open_catalogue as open
from viewshift.errors import UserError
from viewshift.window import show

if TYPE_CHECKING:
    from viewshift.inference.loading import Model

__all__ = ["UserError", "load_model", "open", "show"]


def load_model(name: str | Path, device: str = "auto") -> "Model":
    """A bundled model, a run folder or a checkpoint, on CUDA where there is one. Imports torch."""
    from viewshift.inference import loading

    return loading.load_model(name, device)
