"""Reading text files, and the numbers in them many times as fast as `float` would."""

import shlex
from codecs import BOM_UTF8
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from viewshift.errors import BadFile

MAX_BYTES = 200_000_000
MAX_WORDS = 13_000_000  # the longest NTU clip that is allowed, with two people, has 12.5 million
CSV = b',;"'  # what a spreadsheet puts between numbers
_WIDTH = 12  # characters, after the sign, of the longest number that is converted in bulk
_BLOCK = 16_384  # numbers converted at once: they stay in the processor's cache
_PLACES = np.arange(_WIDTH, dtype=np.uint8)[::-1, None].copy()  # from the end of a word
_DIVISORS = np.outer(10.0 ** np.arange(128), [1, -1]).ravel()  # by twice the decimal places, plus 1 if negative


def read_bytes(path: Path) -> bytes:
    try:
        if path.stat().st_size > MAX_BYTES:
            raise BadFile(path, f"larger than {MAX_BYTES // 10**6} MB, too large for one clip")
        return path.read_bytes()
    except OSError as error:
        raise BadFile(path, error.strerror or str(error)) from None


def read_start(path: Path, size: int) -> str:
    """Read the whole lines in the first `size` bytes of a file that are not blank."""
    lines = first_lines(path, size)
    return _decoded(path, b"\n".join(lines[:-1] or lines))


def read_text(path: Path) -> str:
    return _decoded(path, read_bytes(path)).replace("\r\n", "\n").replace("\r", "\n")


def first_lines(path: Path, size: int = 8192) -> list[bytes]:
    """Read the lines that are not blank in the first `size` bytes of a file. The last may be cut off."""
    try:
        with path.open("rb") as file:
            start = file.read(size)
    except OSError as error:
        raise BadFile(path, error.strerror or str(error)) from None
    return [line for line in start.removeprefix(BOM_UTF8).splitlines() if line.strip()]


def _decoded(path: Path, content: bytes) -> str:
    try:
        return content.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise BadFile(path, "not UTF-8 text") from None


def _plain(path: Path, separators: bytes) -> bytes:
    content = read_bytes(path).removeprefix(BOM_UTF8)
    if not content.isascii():
        content = _decoded(path, content).replace("\N{NO-BREAK SPACE}", " ").encode()
    return content.translate(bytes.maketrans(separators, b" " * len(separators))) if separators else content


class TextLines:
    """The lines of a file that are not blank, counted from 0. White space and `separators` divide them into words."""

    def __init__(self, path: Path, separators: bytes = b"") -> None:
        self.path = path
        self._text = b"".join((b" " * _WIDTH, _plain(path, separators), b" "))
        self._codes = codes = np.frombuffer(self._text, np.uint8)
        newline = "\n" if b"\n" in self._text else "\r"
        breaks = np.append(self._places(codes == ord(newline), MAX_WORDS), len(codes))
        inside = codes > ord(" ")
        # For each word, the place before it and that of its last character.
        self._bounds = self._places(inside[:-1] != inside[1:], 2 * MAX_WORDS).reshape(-1, 2)
        ends = self._bounds.ravel().searchsorted(breaks) // 2
        widths = np.diff(ends, prepend=0)
        self._numbers = np.flatnonzero(widths)
        if not len(self._numbers):
            raise BadFile(path, "the file is empty")
        self.widths = widths[self._numbers]  # words in each line
        self._firsts = ends[self._numbers] - self.widths

    def _places(self, marks: np.ndarray, most: int) -> np.ndarray:
        if len(marks) > most and np.count_nonzero(marks) > most:
            raise BadFile(self.path, f"has over {MAX_WORDS:,} values or lines, too many for one clip")
        return np.flatnonzero(marks)

    def __len__(self) -> int:
        return len(self.widths)

    def number(self, line: int) -> int:
        """Give a line's number as an editor shows it."""
        return int(self._numbers[line]) + 1

    def first_words(self, lines: Sequence[int] | np.ndarray) -> list[bytes]:
        return [self._text[before + 1 : last + 1] for before, last in self._bounds[self._firsts[lines]].tolist()]

    def count(self, line: int, what: str, place: int = 0, width: int = 1) -> int:
        """The whole number at `place` in a line that must have `width` words."""
        first = self._firsts.item(line)
        found = self.widths.item(line)
        word = self._word(first + place) if found == width else b""
        if word.isdigit() and len(word) < 10:
            return int(word)
        shown = b" ".join(self._word(first + at)[:30] for at in range(min(found, 9))).decode(errors="replace")
        raise BadFile(self.path, f"line {self.number(line)} should be the {what}, but is {shown[:30]!r}")

    def table(self, lines: Sequence[int] | np.ndarray, width: int, columns: Sequence[int]) -> np.ndarray:
        """(len(lines), len(columns)): the numbers in those columns of lines that must each have `width` words."""
        lines = np.asarray(lines, int).ravel()
        wrong = lines[self.widths[lines] != width]
        if len(wrong):
            raise BadFile(self.path, f"line {self.number(wrong[0])} has {self.widths[wrong[0]]} values, not {width}")
        words = np.add.outer(columns, self._firsts[lines]).ravel()  # column by column, for long runs
        values = np.empty(len(words))
        for start in range(0, len(words), _BLOCK):
            _decimals(self._codes, self._bounds.take(words[start : start + _BLOCK], 0), values[start : start + _BLOCK])
        for at in np.flatnonzero(np.isnan(values)).tolist():
            try:
                word = self._word(words.item(at))
                values[at] = float(word)
            except ValueError:
                line = self.number(lines[at % len(lines)])
                shown = word[:20].decode(errors="replace")
                raise BadFile(self.path, f"line {line} has {shown!r} where a number should be") from None
        return values.reshape(len(columns), -1).T

    def _word(self, at: int) -> bytes:
        return self._text[self._bounds.item(at, 0) + 1 : self._bounds.item(at, 1) + 1]


def _decimals(codes: np.ndarray, bounds: np.ndarray, out: np.ndarray) -> None:
    """Put in `out` the words such as -12.345, exactly as `float` gives them, and NaN for all others."""
    before, last = bounds.T
    negative = (codes[1:].take(before) == ord("-")).view(np.uint8)
    length = np.minimum(last - before, _WIDTH + 2).astype(np.uint8) - negative
    windows = np.ndarray(len(codes) - _WIDTH + 1, f"V{_WIDTH}", codes, strides=(1,))
    digits = windows[last - (_WIDTH - 1)].view(np.uint8).reshape(-1, _WIDTH).T.copy()  # a word to a column, flush right
    digits -= ord("0")
    digits *= (length > _PLACES).view(np.uint8)
    point = (digits == (ord(".") - ord("0")) % 256).view(np.uint8)
    digits *= point ^ 1
    points = point.sum(0, np.uint8)
    plain = (digits.max(0) < 10) & (points < 2) & (length > points) & (length <= _WIDTH)
    # Horner's rule on pairs of rows, then pairs of those, each in the narrowest type. The point is not a place.
    scale = 10 - 9 * point
    for kind in (np.uint8, np.uint16):
        digits = digits.astype(kind, copy=False)
        scale = scale.astype(kind, copy=False)
        digits = digits[::2] * scale[1::2] + digits[1::2]
        scale = scale[::2] * scale[1::2]
    whole = (digits[0].astype(np.uint32) * scale[1] + digits[1]).astype(float) * scale[2] + digits[2]
    # Both are whole numbers that a float holds exactly, so their quotient is rounded only once.
    np.divide(whole, _DIVISORS.take((point * _PLACES).sum(0, np.uint8) * 2 + negative), out)
    out[~plain] = np.nan


def split_words(text: str) -> list[str]:
    """Split text as a shell would, but keep backslashes, for Windows paths. An open quote is a ValueError."""
    lexer = shlex.shlex(text, posix=True)
    lexer.whitespace_split = True
    lexer.commenters = ""
    lexer.escape = ""
    return list(lexer)
