"""Paired models as charts of differences: over all clips, by view and by class."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from viewshift.drawing.charts.differences import DifferenceRow, Differences
from viewshift.evaluation.paired import report
from viewshift.evaluation.paired.pairing import ACCURACY, Compared, ComparedClips, Paired, Quantity
from viewshift.evaluation.robustness.report import clip_count

DIFFERENCES = (
    "Each dot is a model's figure less the first model's, on clips that neither was trained on, with its interval. "
    f"Grey is within the noise. {report.METHOD}"
)


class Focus(NamedTuple):
    """One row of the charts."""

    model: int = 0  # the place of the pair
    quantity: str = ""  # its key
    group: str = ""  # the name of a class or a view; empty for all clips


def overall_charts(pairs: Sequence[Paired], chosen: Focus | None = None) -> list[Differences]:
    """Make a chart for each quantity, with a row for each model that is set against the first."""
    rows: dict[Quantity, list[DifferenceRow]] = {}
    for place, paired in enumerate(pairs):
        for compared in paired.compared:
            focus = Focus(place, compared.quantity.key)
            row = _row(paired, compared, compared.whole, focus, chosen)
            rows.setdefault(compared.quantity, []).append(row._replace(name=paired.names[1]))
    return [_chart(quantity.title.capitalize(), pairs, quantity, own) for quantity, own in rows.items()]


def group_charts(paired: Paired, compared: Compared, place: int = 0, chosen: Focus | None = None) -> list[Differences]:
    """Make the charts by view and by class, each if there are several. The classes go from B's best to its worst."""
    quantity = compared.quantity

    def rows(groups: Mapping[str, ComparedClips]) -> list[DifferenceRow]:
        return [_row(paired, compared, own, Focus(place, quantity.key, name), chosen) for name, own in groups.items()]

    classes = sorted(rows(compared.by_class), key=lambda row: row.value, reverse=quantity.higher_is_better)
    both = {"By view": rows(compared.by_view), "By class": classes}
    return [_chart(title, [paired], quantity, own) for title, own in both.items() if len(own) > 1]


def _chart(title: str, pairs: Sequence[Paired], quantity: Quantity, rows: Sequence[DifferenceRow]) -> Differences:
    ends = f"{pairs[0].names[0]} better", f"{pairs[0].names[1] if len(pairs) == 1 else 'other'} better"
    return Differences(
        title,
        DIFFERENCES,
        rows=tuple(rows),
        label=quantity.unit_of_difference.strip() or "difference",
        ends=ends if quantity.higher_is_better else ends[::-1],
        rendered=any(report.is_rendered(paired, quantity) for paired in pairs),
    )


def _row(paired: Paired, compared: Compared, clips: ComparedClips, focus: Focus, chosen: Focus | None) -> DifferenceRow:
    quantity = compared.quantity
    found = clips.difference
    colour_name = "correct" if report.b_is_better(found, quantity) else "wrong"
    better, worse = change_names(quantity)
    counts = f"{clip_count(found.clips)}: {len(clips.better):,} {better}, {len(clips.worse):,} {worse}"
    return DifferenceRow(
        focus.group,
        quantity.factor * found.value,
        quantity.factor * found.low,
        quantity.factor * found.high,
        "muted" if found.within_noise else colour_name,
        f"{report.plain(found.a, quantity)} → {report.plain(found.b, quantity)}{quantity.unit}",
        f"{report.figures(paired, found, quantity)}. {counts}.",
        focus,
        focus == chosen,
    )


def change_names(quantity: Quantity) -> tuple[str, str]:
    """Say what the clips are called on which B does better, and worse."""
    return ("fixed", "broken") if quantity is ACCURACY else ("better", "worse")
