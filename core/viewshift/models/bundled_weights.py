"""Which weights the bundled models have today, so that a saved session can tell that one was retrained."""

import hashlib
from collections.abc import Sequence
from functools import cache

from safetensors.numpy import load_file

from viewshift.models.card import bundled


@cache
def bundled_weights() -> dict[str, str]:
    """Give a hash of each bundled model's weights, by name. It needs no torch, and does not cover the card."""
    hashes = {}
    for name, path in bundled().items():
        digest = hashlib.sha256()
        for _, weights in sorted(load_file(path).items()):
            digest.update(weights.tobytes())
        hashes[name] = digest.hexdigest()[:12]
    return hashes


def retrained_note(names: Sequence[str], what: str) -> str:
    """Tell the user that `what`, a figure or a session, is not shown with the weights that it was saved with."""
    return f"Retrained since this {what} was saved: {', '.join(names)}. It is shown with today's weights."
