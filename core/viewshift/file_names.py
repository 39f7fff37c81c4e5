"""File names with bytes that are not UTF-8, such as those of an old Latin-1 disk.

Python keeps each such byte as a lone surrogate, which Qt drops, no font has, and UTF-8 cannot hold.
"""

import re


def escaped(text: str) -> str:
    r"""Write each undecodable byte as Python and JSON do, such as `\udce9`, for text that is stored or edited."""
    return text.encode(errors="backslashreplace").decode()


def unescaped(text: str) -> str:
    """Undo `escaped`."""
    return re.sub(r"\\u(dc[89a-f][0-9a-f])", lambda found: chr(int(found[1], 16)), text)


def printable(text: str) -> str:
    """Put the replacement character for each undecodable byte, so that the text can be drawn."""
    return re.sub("[\ud800-\udfff]", "\N{REPLACEMENT CHARACTER}", text)
