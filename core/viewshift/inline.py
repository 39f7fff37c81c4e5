"""What objects need to show themselves in a notebook. Users' text is escaped here, and IPython is never imported."""

import base64
import sys
from collections.abc import Iterable, Sequence
from html import escape
from pkgutil import resolve_name
from typing import Any

from viewshift.file_names import printable

Table = Sequence[Sequence[str]]  # its first row is the headings
Block = str | Table  # a part of a report, which the console and a notebook both show


def in_notebook() -> bool:
    """Tell whether this runs in a Jupyter kernel."""
    ipython = sys.modules.get("IPython")
    return hasattr(ipython and ipython.get_ipython(), "kernel")


def text(words: str) -> str:
    """Escape text for HTML. Jupyter would read what stands between two dollar signs as a formula."""
    return escape(printable(words)).replace("$", "<span>$</span>")


def html(blocks: Iterable[Block]) -> str:
    """Write a report's sentences as paragraphs, and its tables."""
    return "".join(f"<p>{text(block)}</p>" if isinstance(block, str) else _table(block) for block in blocks if block)


def _table(rows: Table) -> str:
    def line(row: Sequence[str], tag: str) -> str:
        return "<tr>" + "".join(f'<{tag} style="text-align:left">{text(cell)}</{tag}>' for cell in row) + "</tr>"

    body = "".join(line(row, "td") for row in rows[1:])
    return f'<table style="margin:1em 0"><thead>{line(rows[0], "th")}</thead><tbody>{body}</tbody></table>'


def player(film: bytes, suffix: str, width: int) -> str:
    """Give the HTML that holds an MP4 or a GIF, and plays it in a loop."""
    if suffix == ".gif":
        return f"<img {_embedded(film, 'image/gif', width)}>"
    return f"<video {_embedded(film, 'video/mp4', width)} autoplay loop muted playsinline controls></video>"


def sharp_png(png: bytes) -> tuple[bytes, dict[str, Any]]:
    """Give a PNG as `_repr_png_` does, to be shown at half its width, which is sharp on any screen."""
    return png, {"width": int.from_bytes(png[16:20]) // 2}


def picture(png: bytes, about: dict[str, Any]) -> str:
    """Give the HTML that holds what a `_repr_png_` gave."""
    return f"<img {_embedded(png, 'image/png', about['width'])}>"


def _embedded(content: bytes, kind: str, width: int) -> str:
    return f'src="data:{kind};base64,{base64.b64encode(content).decode()}" width="{width}" style="max-width:100%"'


class PlaysInline:
    """A clip, a skeleton or a prediction, which plays as a short film when it ends a notebook's cell."""

    def _repr_html_(self) -> str:
        # Found by name, as films are made far above these plain records.
        return resolve_name("viewshift.api.previews:preview")(self)
