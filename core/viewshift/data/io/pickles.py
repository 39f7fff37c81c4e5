"""Reading pickles of plain data and NumPy arrays, without running anything that they name.

Not even NumPy's own constructors are handed to the file: a forged dtype can make them take bytes for pointers.
The stand-ins here accept numbers, text and lists, and build the arrays themselves.
"""

import math
import pickle
import re
from collections.abc import Callable
from pathlib import Path
from typing import IO, Any

import numpy as np

from viewshift.errors import BadFile
from viewshift.files import reading


class _Dtype:
    def __init__(self, code: str, *flags: object) -> None:
        if not re.fullmatch(r"[biufSUO][0-9]{0,6}", code):
            raise ValueError(f"arrays of type {code!r} are not read")
        self.real = np.dtype("O" if code[0] == "O" else code)

    def __setstate__(self, state: Any) -> None:
        if state[1] in ("<", ">"):
            self.real = self.real.newbyteorder(state[1])


class _Array(np.ndarray):
    def __setstate__(self, state: Any) -> None:
        shape, dtype, fortran, data = state[-4:]
        real = _real(dtype)
        if not real.hasobject:
            data = _bytes(data)
        elif type(data) is not list:
            raise ValueError("an array of objects is not a list")
        if len(data) != math.prod(map(int, shape)) * (1 if real.hasobject else real.itemsize):
            raise ValueError("an array does not fill its shape")
        checked: Any = (1, shape, real, bool(fortran), data)
        super().__setstate__(checked)


def _real(dtype: object) -> np.dtype:
    if not isinstance(dtype, _Dtype):
        raise ValueError("an array has no type")
    return dtype.real


def _bytes(data: object = b"", encoding: str = "latin1") -> bytes:
    """Python 2, and protocol 2 since, keep bytes as Latin-1 text."""
    if isinstance(data, str) and encoding == "latin1":
        return data.encode("latin1")
    if isinstance(data, bytes | bytearray):
        return bytes(data)
    raise ValueError("an array's values are not bytes")


def _from_buffer(data: object, dtype: object, shape: Any, order: Any, axes: Any = None) -> np.ndarray:
    values = np.frombuffer(_bytes(data), _real(dtype))
    return values.reshape(shape, order=order) if axes is None else values.reshape(shape).transpose(axes)


_STAND_INS: dict[str, Callable[..., object]] = {
    "numpy.dtype": _Dtype,
    "numpy.ndarray": lambda: None,  # only ever an argument of _reconstruct
    "numpy.core.multiarray._reconstruct": lambda *_: _Array(0, np.uint8),
    "numpy.core.multiarray.scalar": lambda dtype, data: _from_buffer(data, dtype, (), "C").item(),
    "numpy.core.numeric._frombuffer": _from_buffer,
    "_codecs.encode": _bytes,
    "__builtin__.bytes": _bytes,
}


def _load_bytearray(reader: Any) -> None:
    reader.append(bytearray(reader.read(int.from_bytes(reader.read(8), "little"))))


class _Unpickler(pickle._Unpickler):
    """Not the one in C, which fills gigabytes of memory if a damaged file names a large enough place in its memo."""

    dispatch = {**pickle._Unpickler.dispatch, pickle.BYTEARRAY8[0]: _load_bytearray}  # noqa: RUF012 (it reads first)

    def __init__(self, file: IO[bytes], path: Path) -> None:
        super().__init__(file, encoding="latin1")
        self.path = path

    def find_class(self, module: str, name: str) -> Any:
        wanted = f"{module}.{name}"
        stand_in = _STAND_INS.get(wanted.replace("numpy._core.", "numpy.core."))
        if stand_in is None:
            raise BadFile(self.path, f"refused: the pickle asks for {wanted[:80]!r}, and only plain data is read")
        return lambda *arguments: stand_in(*arguments)  # a pickle can set attributes on what it is given


def read_pickle(path: Path, start: int = 0) -> Any:
    """What is pickled from byte `start` on. NumPy scalars come back as Python's; pass arrays through np.asarray."""
    with reading(path, "a pickle"), path.open("rb") as file:
        file.seek(start)
        return _Unpickler(file, path).load()
