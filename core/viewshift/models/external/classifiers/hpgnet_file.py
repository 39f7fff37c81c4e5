"""Knowing HPGNet's published checkpoints, without torch and without unpickling anything."""

import hashlib
from pathlib import Path

from viewshift.data.formats.ntu import NTU
from viewshift.errors import BadFile
from viewshift.files import reading
from viewshift.geometry.layouts import NTU25
from viewshift.models.external.classifiers.card import ClassifierCard

FRAMES = 200
CLASSES = NTU.classes[:60]

# The name and the protocol of each published file, by the start of its SHA-256.
_PUBLISHED = {
    "aabf8646d5b29e3b": ("hpgnet-xview", "ntu60-xview"),
    "3bfe47886cf7145e": ("hpgnet-complement-xview", "ntu60-xview"),
    "4f8aeb2843192bc1": ("hpgnet-xsub", "ntu60-xsub"),
    "8453bc53667a52a6": ("hpgnet-complement-xsub", "ntu60-xsub"),
}
_SPLITS = {"ntu60-xview": "the cross-view split", "ntu60-xsub": "the cross-subject split"}
_MOST_BYTES = 4_000_000  # the published files have 2.6 MB
_TORCH_STARTS = (b"PK", b"\x80")  # a zip, or the pickle that torch wrote before 1.6
# A checkpoint spells out its tensors' names. The published ones have the first, and those of the later source both.
_OWN_TENSOR = b"fusion_net.motion_net.0.gcn.dw_gcn_weight"
_LATER_TENSOR = b"fusion_net.motion_net.0.gcn.bn.weight"


def needs_import(path: Path) -> BadFile:
    """Make the answer to a checkpoint whose network viewshift does not have."""
    command = f"viewshift import CONFIG.yaml --weights {path.name} -o MODEL.onnx"
    return BadFile(path, f"holds weights without their network; in its repository, run `{command}`, and open that file")


def read_card(path: Path) -> ClassifierCard:
    """Describe one of HPGNet's checkpoints. Any other file is answered with the `import` command."""
    with reading(path, "a checkpoint"), path.open("rb") as file:
        content = file.read(_MOST_BYTES)
    if not content.startswith(_TORCH_STARTS):
        raise BadFile(path, "is not a torch checkpoint; if it was saved from a web page, download the raw file instead")
    if len(content) == _MOST_BYTES or _OWN_TENSOR not in content or _LATER_TENSOR in content:
        raise needs_import(path)
    name, protocol = _PUBLISHED.get(hashlib.sha256(content).hexdigest()[:16], (path.stem, ""))
    if protocol:
        provenance = f"trained on {_SPLITS[protocol]} of {NTU.title} 60"
    else:
        provenance = f"an HPGNet that is not a published file; its classes are taken to be those of {NTU.title} 60"
    return ClassifierCard(
        name=name,
        classes=CLASSES,
        layout=NTU25.name,
        convention="hpgnet",
        frames=FRAMES,
        people=2,
        has_encoding=True,
        dataset=NTU.key,
        protocol=protocol,
        provenance=provenance,
    )
