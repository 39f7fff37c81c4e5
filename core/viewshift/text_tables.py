"""A table of text with its notes, written as Markdown, LaTeX or CSV. The first row has the headings."""

import csv
import io
import math
import re
from collections.abc import Sequence

from viewshift.file_names import printable

Value = str | int | float | bool | None

INDENT = "\N{NO-BREAK SPACE}" * 2  # before the name of a row that is a part of the one above

_LATEX = str.maketrans(
    {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"±": r"$\pm$", "−": "$-$", "°": r"$^\circ$", "\N{NO-BREAK SPACE}": "~"}
    | {sign: f"\\{sign}" for sign in "&%$#_{}"}
    | {sign: f"${sign}$" for sign in "<>|"}
)
_MARKDOWN = re.compile(r"[\\|*`<>\[\]$~]|&(?=#?\w+;)|^#|\b_+|_+\b")  # an underscore within a word is plain text
_FORMULA_STARTS = ("=", "+", "-", "@")


def markdown(rows: Sequence[Sequence[str]], notes: Sequence[str] = (), left_out: Sequence[str] = ()) -> str:
    """Write the table, a paragraph for each note, and a list of what was left out."""

    def plain(text: str) -> str:
        return _MARKDOWN.sub(lambda found: "".join(f"\\{sign}" for sign in found[0]), text)

    head, *body = ([plain(cell) for cell in row] for row in rows)
    text = "".join(f"| {' | '.join(row)} |\n" for row in [head, ["---"] * len(head), *body])
    text += "".join(f"\n{plain(note)}\n" for note in notes)
    if left_out:
        text += "\nLeft out:\n\n" + "".join(f"- {plain(cause)}\n" for cause in left_out)
    return text


def latex(rows: Sequence[Sequence[str]], notes: Sequence[str] = (), names: int = 2) -> str:
    """Write a tabular of some columns of `names` and any more of numbers, with the notes under it."""
    head, *body = (" & ".join(cell.translate(_LATEX) for cell in row) + r" \\" for row in rows)
    body = [f"{{}}{line}" if line.startswith(("[", "*")) else line for line in body]  # else an option of \\
    start = rf"\begin{{tabular}}{{{'l' * names}{'r' * (len(rows[0]) - names)}}}"
    under = [rf"\par{{\footnotesize {note.translate(_LATEX)}}}" for note in notes]
    return "\n".join([start, r"\hline", head, r"\hline", *body, r"\hline", r"\end{tabular}", *under, ""])


def spreadsheet(rows: Sequence[Sequence[Value]]) -> bytes:
    """Write CSV in UTF-8, with the mark that tells a spreadsheet so. Text is quoted, and numbers are not."""
    text = io.StringIO()
    writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC, lineterminator="\n")
    writer.writerows([_cell(value) for value in row] for row in rows)
    return text.getvalue().encode("utf-8-sig")


def _cell(value: Value) -> Value:
    """Round a number to six digits. Text that a spreadsheet would run as a formula gets an apostrophe before it."""
    if isinstance(value, float):
        return float(f"{value:.6g}") if math.isfinite(value) else None
    if isinstance(value, str):
        text = printable(value)
        return f"'{text}" if text.lstrip().startswith(_FORMULA_STARTS) else text
    return value
