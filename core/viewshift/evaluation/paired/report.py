"""Paired models in words, as a table and as JSON."""

import math
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from viewshift import text_tables
from viewshift.errors import BadFile
from viewshift.evaluation.paired.difference import Difference
from viewshift.evaluation.paired.pairing import ACCURACY, NEXT_FRAME_ERROR, Compared, ComparedClips, Paired, Quantity
from viewshift.evaluation.robustness.report import clip_count
from viewshift.files import write_whole

TABLE_SUFFIXES = (".tex", ".md", ".csv")
_SMALL_LATEX = "{\\footnotesize\\setlength{\\tabcolsep}{3pt}\\noindent\n%s\\par}\n"  # so that it fits a page's width
_NAMED = 4  # classes that a note names
METHOD = (
    "Intervals are of 95%. They and the paired tests count a take as one unit. The p-values of classes and of views "
    "are adjusted by Holm's rule. All allow for the choice of clips, and not for the seed of training."
)


def signed(value: float, quantity: Quantity) -> str:
    """Write a difference with its sign, and no unit."""
    text = f"{quantity.factor * value:+.{quantity.decimals}f}"
    return text.replace("-", "−") if value else text[1:]


def plain(value: float, quantity: Quantity) -> str:
    """Write one model's figure, with no unit."""
    return f"{quantity.factor * value:.{quantity.decimals}f}"


def interval(difference: Difference, quantity: Quantity) -> str:
    if difference.takes < 2:
        return "one take"
    return f"{signed(difference.low, quantity)} to {signed(difference.high, quantity)}"


def p_text(difference: Difference) -> str:
    return "< 0.001" if difference.p_value < 0.001 else f"{difference.p_value:.{3 if difference.p_value < 0.1 else 2}f}"


def b_is_better(difference: Difference, quantity: Quantity) -> bool:
    """Tell whether B has the better figure, be that by chance or not."""
    return (difference.value > 0) == quantity.higher_is_better


def figures(paired: Paired, difference: Difference, quantity: Quantity) -> str:
    """Write B's figure beside A's, and the difference with its interval and p-value."""
    b, a = (plain(value, quantity) + quantity.unit for value in (difference.b, difference.a))
    change = signed(difference.value, quantity) + quantity.unit_of_difference
    p_value = p_text(difference) if difference.p_value < 0.001 else f"= {p_text(difference)}"
    both = f"{paired.names[1]} has {b} and {paired.names[0]} {a}"
    return f"{both}: {change} ({interval(difference, quantity)}, p {p_value})"


def verdict(paired: Paired, compared: Compared) -> str:
    """Say in one short sentence which model is better, or that these clips cannot tell."""
    difference = compared.whole.difference
    if difference.within_noise:
        return f"The difference in {compared.quantity.title} is within the noise."
    winner = paired.names[b_is_better(difference, compared.quantity)]
    return f"{winner} has the better {compared.quantity.title}, by more than the noise."


def finding(paired: Paired, compared: Compared) -> str:
    """Give the verdict on one quantity, and the figures behind it."""
    difference = compared.whole.difference
    basis = f"{clip_count(difference.clips)}{' (rendered)' if is_rendered(paired, compared.quantity) else ''}"
    return f"{verdict(paired, compared)} On {basis}, {figures(paired, difference, compared.quantity)}."


def findings(paired: Paired) -> list[str]:
    """Give a few sentences on each quantity."""
    lines = []
    for compared in paired.compared:
        counts = f" {paired.names[1]} fixed {len(compared.whole.better):,} and broke {len(compared.whole.worse):,}."
        lines.append(finding(paired, compared) + counts * (compared.quantity is ACCURACY))
    return lines or [why_nothing(paired)]


def is_rendered(paired: Paired, quantity: Quantity) -> bool:
    """Tell whether a figure is of rendered data. The next-frame error is only ever of real depth."""
    return (paired.a.rendered or paired.b.rendered) and quantity is not NEXT_FRAME_ERROR


def why_nothing(paired: Paired) -> str:
    """Say why the two models cannot be compared on any quantity."""
    if sum(map(len, paired.set_aside.values())) == len(paired.a.name):
        return "Nothing to compare: every clip is set aside."
    return (
        "Nothing to compare: that needs two classifiers of this data's classes, two viewpoints on takes that several "
        "cameras recorded in step, or two flow models."
    )


def caveats(paired: Paired) -> list[str]:
    """Count the clips that are set aside, and say of which model's training clips some may remain."""
    notes = []
    if paired.set_aside:
        notes.append(f"Set aside: {', '.join(f'{len(rows):,} {why}' for why, rows in paired.set_aside.items())}.")
    for compared in paired.compared[:1]:
        gone = [name for _, name in sorted(paired.a.actions) if name not in compared.by_class]
        if gone and compared.quantity is ACCURACY:
            more = f" and {len(gone) - _NAMED} more" if len(gone) > _NAMED else ""
            notes.append(f"Classes with no clip left: {', '.join(gone[:_NAMED])}{more}.")
    if paired.a.mixed or paired.b.mixed:
        notes.append("The flow error is from real depth to rendered cameras, as with evaluate's depth mixed.")
    if unsure := [name for name, one in zip(paired.names, (paired.a, paired.b), strict=True) if not one.traced]:
        notes.append(f"It cannot be told whether {' or '.join(unsure)} was trained on any of the clips compared.")
    return notes


def as_json(paired: Paired) -> dict[str, Any]:
    """Give one entry of an evaluation's `paired`. Its first quantity is at its top, and all are under `figures`."""

    def of_group(group: ComparedClips) -> dict[str, Any]:
        difference = group.difference
        return {
            "a": difference.a,
            "b": difference.b,
            "difference": difference.value,
            "interval": None if math.isnan(difference.low) else [difference.low, difference.high],
            "p_value": difference.p_value,
            "within_noise": difference.within_noise,
            "clips": difference.clips,
            "takes": difference.takes,
        }

    every = {
        compared.quantity.key: of_group(compared.whole)
        | {
            "rendered": is_rendered(paired, compared.quantity),
            "by_class": {name: of_group(group) for name, group in compared.by_class.items()},
            "by_view": {name: of_group(group) for name, group in compared.by_view.items()},
        }
        for compared in paired.compared
    }
    entry: dict[str, Any] = {"model": paired.names[1], "against": paired.names[0], "figure": next(iter(every), None)}
    entry |= {"fixed": None, "broken": None, "p_value": None}
    for first in paired.compared[:1]:
        entry |= of_group(first.whole)
        if first.quantity is ACCURACY:
            names = paired.a.name
            entry |= {"fixed": names[first.whole.better].tolist(), "broken": names[first.whole.worse].tolist()}
    return entry | {
        "figures": every,
        "rendered": any(one["rendered"] for one in every.values()),
        "set_aside": {why: paired.a.name[rows].tolist() for why, rows in paired.set_aside.items()},
        "notes": [*findings(paired), *caveats(paired)],
    }


def _lines(pairs: Sequence[Paired]) -> Iterator[tuple[Paired, Quantity, str, str, ComparedClips]]:
    """Yield the rows of the table, each with the kind and the name of its group."""
    for paired in pairs:
        for compared in paired.compared:
            yield paired, compared.quantity, "all", "all", compared.whole
            views = compared.by_view if len(compared.by_view) > 1 else {}
            classes = compared.by_class if len(compared.by_class) > 1 else {}
            for kind, groups in ("view", views), ("class", classes):
                for name, group in groups.items():
                    yield paired, compared.quantity, kind, name, group


def table(pairs: Sequence[Paired]) -> list[list[str]]:
    """Give the headings, then a row of text for all clips, each view and each class. All pairs have the same A."""
    only_accuracy = all(compared.quantity is ACCURACY for paired in pairs for compared in paired.compared)
    changes = ("fixed", "broken") if only_accuracy else ("better", "worse")
    rows = [["", "clips", "A", "B", "B − A", "95% interval", "p", *changes]]
    for paired, quantity, kind, name, group in _lines(pairs):
        found = group.difference
        title = ", ".join(filter(None, [quantity.title.capitalize(), quantity.unit.strip()]))
        if len(pairs) > 1 and group is paired.compared[0].whole:
            rows.append([f"B: {paired.names[1]}", *[""] * (len(rows[0]) - 1)])
        rows.append(
            [
                title if kind == "all" else f"{text_tables.INDENT}{name}",
                f"{found.clips:,}",
                plain(found.a, quantity),
                plain(found.b, quantity),
                signed(found.value, quantity),
                interval(found, quantity),
                p_text(found),
                f"{len(group.better):,}",
                f"{len(group.worse):,}",
            ]
        )
    return rows


def letters(pairs: Sequence[Paired]) -> str:
    """Say which models the table's A and B are. Names would make its columns too wide for a page."""
    a, b = pairs[0].names
    return f"A is {a}, and B is {b}." if len(pairs) == 1 else f"A is {a}."


def numbers(pairs: Sequence[Paired]) -> list[list[text_tables.Value]]:
    """Give the same table with one number to a cell, as the JSON has them."""
    figures = ["a", "b", "difference", "low", "high", "p_value", "clips", "takes", "better", "worse"]
    rows: list[list[text_tables.Value]] = [["model_a", "model_b", "figure", "by", "group", *figures, "rendered"]]
    for paired, quantity, kind, name, group in _lines(pairs):
        found = group.difference
        values = [found.a, found.b, found.value, found.low, found.high, found.p_value]
        counts = [found.clips, found.takes, len(group.better), len(group.worse)]
        rows.append([*paired.names, quantity.key, kind, name, *values, *counts, is_rendered(paired, quantity)])
    return rows


def notes(pairs: Sequence[Paired]) -> list[str]:
    """List the sentences that stand under a table or a figure."""
    return list(dict.fromkeys(note for paired in pairs for note in (*findings(paired), *caveats(paired))))


def require_table_name(path: Path) -> None:
    """Refuse a name that tells no format of a table."""
    if path.suffix.lower() not in TABLE_SUFFIXES:
        raise BadFile(path, f"a table's name ends in one of {', '.join(TABLE_SUFFIXES)}")


def write_table(pairs: Sequence[Paired], path: Path) -> None:
    """Write the table as LaTeX, Markdown or CSV, as the path's suffix says."""
    require_table_name(path)
    if path.suffix.lower() == ".csv":
        write_whole(path, text_tables.spreadsheet(numbers(pairs)))
        return
    under = [letters(pairs), *notes(pairs), METHOD]
    if path.suffix.lower() == ".tex":
        text = _SMALL_LATEX % text_tables.latex(table(pairs), under, names=1)
    else:
        text = text_tables.markdown(table(pairs), under)
    write_whole(path, text.encode(errors="backslashreplace"))
