"""The first block of a C3D file. ezc3d cannot read that alone, and overwrites its counts with what it finds."""

import os
import re
import struct
from dataclasses import dataclass
from pathlib import Path

from viewshift.errors import BadFile
from viewshift.files import reading

_BLOCK = 512  # bytes
_DEC, _MIPS = 85, 86  # the codes of processors other than Intel's
_RATE = re.compile(rb"(RATE..\x04(?:\x00|\x01\x01))(....)", re.DOTALL)  # a parameter of one float


@dataclass(frozen=True)
class Header:
    """What the start of a file promises."""

    frames: int
    fps: float
    analog_samples: int  # of each channel in a frame
    data_start: int  # bytes
    processor: int


def read_header(path: Path) -> Header:
    with reading(path, "a C3D file"), path.open("rb") as file:
        block = file.read(_BLOCK).lstrip(b"\0")
        if len(block) < 24 or block[1] != 0x50:
            raise BadFile(path, "is no C3D file, or is cut short")
        file.seek((block[0] - 1) * _BLOCK + 3)
        processor = int.from_bytes(file.read(1))
        size = file.seek(0, os.SEEK_END)
    first, last, data_block, samples = struct.unpack_from(f"{'>' if processor == _MIPS else '<'}HH6xHH", block, 6)
    data_start = max(data_block - 1, 0) * _BLOCK
    if size <= data_start:
        raise BadFile(path, "is cut short: it ends before its first frame")
    return Header(last - first + 1, _float(block[20:24], processor), samples, data_start, processor)


def with_analog_rate_rounded_up(content: bytes, header: Header) -> bytes:
    """Raise a file's analog rate by a trifle.

    ezc3d divides it by the frame rate and rounds down. For 899.1 and 59.94 it gets 14 samples a frame in place of 15,
    and then takes analog values for points.
    """
    exact = header.fps * header.analog_samples
    if header.analog_samples < 2 or not 0 < exact < 1e9:
        return content

    def raised(match: re.Match[bytes]) -> bytes:
        is_analog = abs(_float(match[2], header.processor) / exact - 1) < 1e-4
        return match[1] + _bytes(exact * (1 + 1e-5), header.processor) if is_analog else match[0]

    return _RATE.sub(raised, content[: header.data_start]) + content[header.data_start :]


def _float(raw: bytes, processor: int) -> float:
    if processor == _DEC:  # its floats have their halves swapped, and an exponent that is 2 higher
        return struct.unpack("<f", raw[2:] + raw[:2])[0] / 4
    return struct.unpack(">f" if processor == _MIPS else "<f", raw)[0]


def _bytes(value: float, processor: int) -> bytes:
    if processor == _DEC:
        raw = struct.pack("<f", 4 * value)
        return raw[2:] + raw[:2]
    return struct.pack(">f" if processor == _MIPS else "<f", value)
