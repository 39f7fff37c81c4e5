"""The file of an imported classifier: an ONNX graph of standard operators, with its card among the metadata.

The graph takes one clip: (1, T, P, J, 3) for each of the card's inputs. It gives the logits (1, classes) and, if the
card says so, the encoding (1, D).

The input is named `skeleton`, and `hpgnet` adds `motion`. The outputs are `logits` and `encoding`, which is the input
of the last layer if one linear layer or convolution gives the scores. The card is JSON under the key `viewshift`, with
its `version`, the classes, layout, stream, convention and split. onnxruntime runs the file on the CPU, with its
telemetry off. It runs no Python and holds no path, and a file that keeps its weights in other files is refused.
"""

# The ONNX libraries are slow to import, so each function imports what it needs.
import json
import os
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from pydantic import ValidationError

from viewshift.cores import cores
from viewshift.errors import BadFile
from viewshift.files import reading, refuse_newer
from viewshift.models.external.classifiers.card import VERSION, ClassifierCard, card_fault

if TYPE_CHECKING:
    from onnx import ModelProto

SUFFIX = ".onnx"
KEY = "viewshift"

_FORM = "an ONNX file"
_MOST_THREADS = 8
_MOST_BYTES = 2**31

# Without this, onnxruntime reports its use to its makers over the network. It reads the variable when it is imported.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")


class OnnxNetwork:
    """A graph that is ready to run on the CPU, from any thread."""

    def __init__(self, content: bytes) -> None:
        import onnxruntime

        onnxruntime.disable_telemetry_events()  # for a program that had imported it before
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = min(cores(), _MOST_THREADS)
        options.log_severity_level = 4  # a failure is raised, and need not be printed as well
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")  # idle threads leave their cores
        options.add_session_config_entry("session.load_model_format", "ONNX")
        self._session = onnxruntime.InferenceSession(content, options, providers=["CPUExecutionProvider"])
        self._names = [given.name for given in self._session.get_inputs()]

    def __call__(self, *inputs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Give the logits (N, classes) and the encodings (N, D) of a batch. D is 0 if the graph has none."""
        answers = [
            self._session.run(None, {name: array[None] for name, array in zip(self._names, clip, strict=True)})
            for clip in zip(*inputs, strict=True)
        ]
        logits, *encodings = (np.concatenate(outputs) for outputs in zip(*answers, strict=True))
        return logits, encodings[0] if encodings else logits[:, :0]


def file_content(model: "ModelProto", card: ClassifierCard) -> bytes:
    """Give the bytes of a file. The exporter's notes, which name the author's files and folders, are taken out."""
    for part in list(_parts(model)):
        for field in ("doc_string", "metadata_props"):
            if field in part.DESCRIPTOR.fields_by_name:
                part.ClearField(field)
    model.metadata_props.add(key=KEY, value=card.model_dump_json())
    return bytes(model.SerializeToString())


def read_card(path: Path) -> ClassifierCard:
    """Read a file's card, and check the graph against it."""
    return checked_card(path, _read(path))


def load_network(path: Path) -> OnnxNetwork:
    """Make a file's graph ready to run. No other file is read."""
    content = _read(path)
    checked_card(path, content)
    with reading(path, _FORM):
        return OnnxNetwork(content)


def checked_card(path: Path, content: bytes) -> ClassifierCard:
    """Give the card in a file's content, if the graph fits it and needs nothing from outside the file."""
    import onnx

    with reading(path, _FORM):
        model = onnx.load_model_from_string(content)
    card = _stored_card(path, model)
    for part in _parts(model):
        if isinstance(part, onnx.TensorProto) and (part.external_data or part.data_location == part.EXTERNAL):
            raise BadFile(path, "keeps weights in other files, which viewshift does not read; import it again")
        if isinstance(part, onnx.NodeProto) and part.domain not in ("", "ai.onnx"):
            raise BadFile(path, f"uses the operator {part.domain}.{part.op_type}, which is not one of ONNX's own")
    inputs = [_shape(value) for value in model.graph.input]
    outputs = [_shape(value) for value in model.graph.output]
    fits = inputs == [(1, *shape) for shape in card.input_shapes] and outputs[:1] == [(1, len(card.classes))]
    if not fits or len(outputs) != 1 + card.has_encoding:
        raise BadFile(path, f"its graph takes {inputs} and gives {outputs}, which is not what its card says")
    return card


def _read(path: Path) -> bytes:
    with reading(path, _FORM):
        if path.stat().st_size > _MOST_BYTES:
            raise BadFile(path, "is larger than the 2 GB that an ONNX file can have")
        return path.read_bytes()


def _stored_card(path: Path, model: "ModelProto") -> ClassifierCard:
    metadata = {entry.key: entry.value for entry in model.metadata_props}
    if KEY not in metadata:
        advice = "write it with `viewshift import` or viewshift.save_classifier"
        raise BadFile(path, f"has no viewshift card to say how a clip is prepared for it; {advice}")
    try:
        fields = json.loads(metadata[KEY])
        refuse_newer(path, fields["version"], VERSION)
        return ClassifierCard.model_validate(fields)
    except ValidationError as error:
        raise BadFile(path, f"bad card: {card_fault(error)}") from None
    except (KeyError, TypeError, ValueError):
        raise BadFile(path, "bad card: it is not a JSON object with a version") from None


def _shape(value: Any) -> tuple[int, ...]:
    return tuple(axis.dim_value for axis in value.type.tensor_type.shape.dim)


def _parts(message: Any) -> Iterator[Any]:
    """Yield a protobuf message and all those within it, such as the nodes of a branch and their constants."""
    yield message
    for field in message.DESCRIPTOR.fields:
        if not field.message_type:
            continue
        value = getattr(message, field.name)
        if not hasattr(value, "DESCRIPTOR"):  # a list of messages
            for child in value:
                yield from _parts(child)
        elif message.HasField(field.name):
            yield from _parts(value)
